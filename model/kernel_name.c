/* A framework's kernel is a template whose arguments hold the user's functor or lambda. This finds it. */
#include "model/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/vec.h"

/* Deeper or longer searches end with what they have, so the cost stays linear in the name's length. */
enum { MAX_DEPTH = 12, MAX_ARGUMENTS = 64 };

static const struct launcher {
    const char *scope;  /* that the kernel's name starts with */
    const char *marker; /* that it holds, if any */
    const char *phrase;
    bool functor_is_first; /* among the template arguments that follow the marker */
} launchers[] = {
    {"Kokkos::", "Kokkos::Impl::CombinedFunctorReducer<", "Kokkos parallel_reduce", true},
    {"Kokkos::", "Kokkos::Impl::ParallelReduce<", "Kokkos parallel_reduce", true},
    {"Kokkos::", "Kokkos::Impl::ParallelScanWithTotal<", "Kokkos parallel_scan", true},
    {"Kokkos::", "Kokkos::Impl::ParallelScan<", "Kokkos parallel_scan", true},
    {"Kokkos::", "Kokkos::Impl::ParallelFor<", "Kokkos parallel_for", true},
    {"alpaka::", "Kernel<", "alpaka kernel", true},
    {"RAJA::", "forall", "RAJA forall", false},
    {"RAJA::", "launch", "RAJA launch", false},
    {"RAJA::", "", "RAJA kernel", false},
    {"amrex::launch_global", "", "AMReX launch", false},
    {"cub::", "for_each", "Thrust/CUB for_each", false},
    {"cub::", "transform_kernel", "Thrust/CUB transform", false},
    {"cub::", "DeviceReduce", "Thrust/CUB reduce", false},
    {"cub::", "DeviceScan", "Thrust/CUB scan", false},
    {"cub::", "Sort", "Thrust/CUB sort", false},
    {"thrust::", "for_each", "Thrust for_each", false},
    {"thrust::", "transform", "Thrust transform", false},
    {"thrust::", "", "Thrust kernel", false},
};

/* The template arguments of the list that opens at `open`. */
static struct strings split_arguments(struct arena *arena, const char *open) {
    struct strings arguments = {0};
    const char *start = open + 1;
    for (const char *at = start; arguments.count < MAX_ARGUMENTS;) {
        if (*at && strchr("<([{", *at)) {
            at = name_skip_group(at);
        } else if (*at && *at != ',' && *at != '>') {
            at++;
        } else {
            start += strspn(start, " ");
            VEC_PUSH(arena, &arguments, arena_strndup(arena, start, (size_t)(at - start)));
            if (*at != ',')
                break;
            start = ++at;
        }
    }
    return arguments;
}

/* Host code sees an extended lambda as `__nv_dl_wrapper_t<__nv_dl_tag<TYPE, &(FUNCTION), N>, ...>`. */
static const char *describe_functor(struct arena *arena, const char *type) {
    const char *tag = text_starts_with(type, "__nv_") ? strstr(type, "__nv_dl_tag<") : NULL;
    const struct strings parts = tag ? split_arguments(arena, strchr(tag, '<')) : (struct strings){0};
    if (parts.count != 3)
        return name_shorten(arena, type);
    const char *function = parts.items[1] + strspn(parts.items[1], "&(");
    const char *number = parts.items[2] + strcspn(parts.items[2], "0123456789");
    return arena_printf(arena, "lambda %lu in %s", strtoul(number, NULL, 10), name_shorten(arena, function));
}

static bool is_frameworks(const char *scoped) {
    static const char *const scopes[] = {"std::", "cuda::", "camp::", "rocprim::"};
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        if (text_starts_with(scoped, scopes[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (strncmp(scoped, launchers[i].scope, strcspn(launchers[i].scope, ":") + 2) == 0)
            return true;
    return false;
}

/* Numbers, built-in types and pointers. */
static bool is_plain_data(const char *type) {
    static const char *const starts[] = {"unsigned", "signed", "long", "short", "int",   "uint",   "char",       "bool",
                                         "float",    "double", "void", "true",  "false", "__half", "__nv_bfloat"};
    type += text_starts_with(type, "const ") ? strlen("const ") : 0;
    if (!*type || strchr("(-", *type) ? !text_starts_with(type, "(anon") : isdigit((unsigned char)*type))
        return true;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(type, starts[i]) && !isalpha((unsigned char)type[strlen(starts[i])]) &&
            type[strlen(starts[i])] != '_')
            return true;
    return text_ends_with(type, "*") || text_ends_with(type, "&");
}

/* Collects the distinct types of the user's in the template arguments of `name`, leaving out element types. */
static void find_functors(struct arena *arena, const char *name, unsigned depth, struct strings *found) {
    const char *open = strchr(name, '<');
    const struct strings arguments = open && depth < MAX_DEPTH ? split_arguments(arena, open) : (struct strings){0};
    VEC_EACH (argument, &arguments) {
        if (is_plain_data(*argument) || found->count > 1)
            continue;
        const char *scoped = name_normalize(arena, *argument);
        if (is_frameworks(scoped)) {
            if (!strstr(scoped, "iterator") && !strstr(scoped, "_ptr") && !strstr(scoped, "pointer") &&
                !strstr(scoped, "policy"))
                find_functors(arena, *argument, depth + 1, found);
            continue;
        }
        const char *functor = describe_functor(arena, *argument);
        if (!found->count || !text_equal(found->items[0], functor))
            VEC_PUSH(arena, found, functor);
    }
}

const char *name_of_kernel(struct arena *arena, const char *kernel) {
    const char *scoped = name_normalize(arena, kernel);
    for (const struct launcher *launcher = launchers; launcher < launchers + COUNT_OF(launchers); launcher++) {
        const char *marker = text_starts_with(scoped, launcher->scope) ? strstr(kernel, launcher->marker) : NULL;
        if (!marker)
            continue;
        struct strings functors = {0};
        if (launcher->functor_is_first) {
            const struct strings arguments = split_arguments(arena, marker + strlen(launcher->marker) - 1);
            if (arguments.count && *arguments.items[0])
                VEC_PUSH(arena, &functors, describe_functor(arena, arguments.items[0]));
        } else {
            find_functors(arena, kernel, 0, &functors);
        }
        return functors.count == 1 ? arena_printf(arena, "%s of %s", launcher->phrase, functors.items[0])
                                   : launcher->phrase;
    }
    return name_shorten(arena, kernel);
}

bool kernel_is_warps(const char *kernel) {
    return text_contains(kernel, "_cuda_kernel_");
}

bool kernel_is_numbas(const char *kernel) {
    return text_starts_with(kernel, "cudapy::") || text_contains(kernel, "[abi:v");
}
