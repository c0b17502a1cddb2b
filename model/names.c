#include "model/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/strbuf.h"
#include "base/text.h"

#define LAMBDA "{lambda#"

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || (character & 0x80) || (character && strchr("_$~.", character));
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    /* Julia's `nudge!`, but not C++'s `operator!`, which is no identifier. */
    return length + (length && text[length] == '!' && text[length + 1] != '=');
}

static bool is_word(const char *text, const char *word) {
    return text_starts_with(text, word) && !is_name_character(text[strlen(word)]);
}

/* The length of the symbol in `operator<<` or `operator()`; 0 for a conversion or `new`. */
static size_t operator_length(const char *text) {
    static const char *const symbols[] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "->",
                                          "<<", ">>", "++",  "--",  "&&",  "||"};
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (text_starts_with(text, symbols[i]))
            return strlen(symbols[i]);
    return *text && strchr("<>=!+-*/%^&|~,", *text) ? 1 + (text[1] == '=') : 0;
}

const char *name_skip_group(const char *text) {
    /* Inside other brackets an angle may be a comparison, so angles count only outside them. */
    size_t angles = 0, others = 0;
    do {
        if (*text == 'o' && is_word(text, "operator")) {
            text += strlen("operator");
            text += others ? 0 : operator_length(text);
            continue;
        }
        if (*text == '-' && text[1] == '>')
            text++;
        else if (*text == '(' || *text == '[' || *text == '{')
            others++;
        else if (others && (*text == ')' || *text == ']' || *text == '}'))
            others--;
        else if (!others && *text == '<')
            angles++;
        else if (!others && angles && *text == '>')
            angles--;
        text += *text != '\0';
    } while (*text && (angles || others));
    return text;
}

static bool is_version_namespace(const char *name) {
    static const char *const patterns[] = {"_INTERNAL_*",   "_GLOBAL__N_*", "_NV_ANON_NAMESPACE",
                                           "THRUST_[0-9]*", "CUB_[0-9]*",   "ROCPRIM_[0-9]*",
                                           "HIPCUB_[0-9]*", "_V_[0-9]*",    "_V[0-9]",
                                           "__[0-9]",       "__cxx11"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (name[0] == patterns[i][0] && fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

/* Removes, in place, the hashes and line numbers that code generators put into a name. */
static void drop_generated_parts(char *name) {
    char *suffix = name + 1 + strcspn(name + 1, ".$");
    if (!text_starts_with(suffix, ".."))
        *suffix = '\0';
    char *warp = strstr(name, "_cuda_kernel_");
    if (warp && (strcmp(warp, "_cuda_kernel_forward") == 0 || strcmp(warp, "_cuda_kernel_backward") == 0)) {
        const char *direction = text_ends_with(warp, "_backward") ? "_backward" : "";
        if (warp - name > 9 && warp[-9] == '_' && strspn(warp - 8, "0123456789abcdef") == 8)
            warp -= 9;
        memcpy(warp, direction, strlen(direction) + 1);
    } else if (fnmatch("__omp_offloading_*_*_*_l[0-9]*", name, 0) == 0) {
        char *device = name + strlen("__omp_offloading_");
        const char *function = strchr(strchr(device, '_') + 1, '_') + 1;
        memmove(device, function, strlen(function) + 1);
        for (char *line = device + strlen(device) - 3; line >= device; line--)
            if (line[0] == '_' && line[1] == 'l' && isdigit((unsigned char)line[2])) {
                *line = '\0';
                break;
            }
    }
}

/* A name being reduced to its scopes. */
struct reduction {
    const char *at;
    struct strbuf result;
};

static void add_scope(struct reduction *reduction, const char *scope) {
    if (reduction->result.length)
        strbuf_puts(&reduction->result, "::");
    strbuf_puts(&reduction->result, scope);
}

/* `{lambda(int)#2}`, `[lambda(int) (instance 2)]`, `<lambda(int)>` and LLVM's `'lambda0'(int)`. */
static void take_lambda(struct reduction *reduction) {
    const char *start = reduction->at;
    unsigned long number = 1;
    if (*start == '\'') {
        const char *digits = start + strlen("'lambda");
        number = isdigit((unsigned char)*digits) ? strtoul(digits, NULL, 10) + 2 : 1;
        reduction->at = digits + strspn(digits, "0123456789'");
    } else {
        reduction->at = name_skip_group(start);
        const char *digits = reduction->at - 1;
        while (digits > start && strchr(")]}", *digits))
            digits--;
        while (digits > start && isdigit((unsigned char)*digits))
            digits--;
        if ((*digits == '#' || *digits == ' ') && isdigit((unsigned char)digits[1]))
            number = strtoul(digits + 1, NULL, 10);
    }
    add_scope(reduction, LAMBDA);
    strbuf_printf(&reduction->result, "%lu}", number);
}

static void take_operator(struct reduction *reduction) {
    const char *symbol = reduction->at + strlen("operator");
    symbol += strspn(symbol, " ");
    size_t length = operator_length(symbol);
    add_scope(reduction, length || !*symbol ? "operator" : "operator ");
    if (!length)
        length = strcspn(symbol, "(<");
    strbuf_append(&reduction->result, symbol, length);
    reduction->at = symbol + length;
    if (text_starts_with(reduction->at, " <"))
        reduction->at++;
}

static void take_identifier(struct arena *arena, struct reduction *reduction) {
    const size_t length = name_length(reduction->at);
    char *name = arena_strndup(arena, reduction->at, length);
    reduction->at += length;
    if (strcmp(name, "decltype") == 0) {
        reduction->at += strspn(reduction->at, " ");
        if (*reduction->at == '(')
            reduction->at = name_skip_group(reduction->at);
    } else if (!(*reduction->at == ':' && is_version_namespace(name))) {
        drop_generated_parts(name);
        add_scope(reduction, name);
    }
}

/* Skips a parameter list and its qualifiers. True if the name goes on, with something local to that function. */
static bool skip_parameters(struct reduction *reduction) {
    const char *at = name_skip_group(reduction->at);
    for (;;) {
        at += strspn(at, " &");
        if (is_word(at, "const") || is_word(at, "volatile") || is_word(at, "mutable"))
            at += name_length(at);
        else
            break;
    }
    reduction->at = at;
    return text_starts_with(at, "::");
}

/* Whether the space, star or ampersand at `at` ends a return type, and not the name itself. */
static bool name_follows(const char *at) {
    at += strspn(at, " *&");
    return is_name_character(*at) || text_starts_with(at, "(anonymous") || text_starts_with(at, "<unnamed>");
}

const char *name_normalize(struct arena *arena, const char *name) {
    struct reduction reduction = {.at = name};
    while (*reduction.at) {
        const char *at = reduction.at;
        if (strchr("{[<'", *at) && text_starts_with(at + 1, "lambda") && !isalpha((unsigned char)at[7]) &&
            (at == name || !is_name_character(at[-1]))) {
            take_lambda(&reduction);
        } else if (is_word(at, "operator")) {
            take_operator(&reduction);
        } else if (is_name_character(*at)) {
            take_identifier(arena, &reduction);
        } else if (strchr("<[{", *at) || text_starts_with(at, "(anonymous")) {
            reduction.at = name_skip_group(at);
        } else if (*at == '(') {
            if (!skip_parameters(&reduction) && reduction.result.length)
                break;
        } else if (strchr(" *&", *at)) {
            if (name_follows(at))
                strbuf_truncate(&reduction.result, 0);
            reduction.at += strspn(at, " *&");
        } else {
            reduction.at++;
        }
    }
    const char *result = strbuf_finish(&reduction.result, arena);
    return *result ? result : name;
}

const char *name_shorten(struct arena *arena, const char *name) {
    /* What Numba puts around a Python function, and OpenMP around a target region. */
    static const char *const wrappers[] = {"cudapy::", "__main__::", "__omp_offloading_"};
    /* A phrase that is no C++ name, such as `omp target in main @ 12`, is short already. */
    if (strchr(name, ' ') && !strpbrk(name, "(<"))
        return name;
    const char *reduced = name_normalize(arena, name);
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (text_starts_with(reduced, wrappers[i]) && reduced[strlen(wrappers[i])])
            reduced += strlen(wrappers[i]);
    const char *first = strstr(reduced, "::" LAMBDA), *last = first;
    if (!first)
        return reduced;
    for (const char *next; (next = strstr(last + 1, "::" LAMBDA));)
        last = next;
    const char *number = last + strlen("::" LAMBDA), *rest = number + strspn(number, "0123456789");
    if (strcmp(rest, "}") != 0 && strcmp(rest, "}::operator()") != 0)
        return reduced;
    return arena_printf(arena, "%slambda %.*s in %.*s", last == first ? "" : "nested ", (int)(rest - number), number,
                        (int)(first - reduced), reduced);
}
