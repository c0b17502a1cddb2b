#include "symbolize/owner.h"

#include <fnmatch.h>

#include "base/bytes.h"
#include "base/text.h"
#include "model/names.h"
#include "symbolize/owner_table.h"

enum { MAX_PATTERN = 128, MAX_PATH_LENGTH = 4096 };

/* The owner of a frame that one of the user's --framework patterns matches. */
static const char owner_by_rule[] = "framework";

/* Whether `pattern` matches `path` from the start of any component to the end of any component. */
static bool path_matches(const char *pattern, const char *path) {
    for (const char *tail = path; tail; tail = path_after_first(tail))
        if ((*tail == *pattern || strchr("*?[\\", *pattern)) &&
            fnmatch(pattern, tail, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static bool table_path_matches(char *pattern, const char *path) {
    const size_t length = strlen(pattern);
    if (pattern[length - 1] != '/') {
        /* A file pattern must not match a folder that is named like it. */
        if (!strchr(pattern, '/'))
            return fnmatch(pattern, path_base_name(path), 0) == 0;
    } else {
        memcpy(pattern + length, "*", 2);
    }
    return path_matches(pattern, path);
}

static bool list_matches(const char *list, const char *text, bool is_path) {
    while (list && *list) {
        char pattern[MAX_PATTERN];
        const size_t length = strcspn(list, " ");
        if (length + 2 <= sizeof pattern && (is_path || *list == *text || *list == '*')) {
            memcpy(pattern, list, length);
            pattern[length] = '\0';
            if (is_path ? table_path_matches(pattern, text) : fnmatch(pattern, text, 0) == 0)
                return true;
        }
        list += length + (list[length] == ' ');
    }
    return false;
}

static bool rules_match(struct arena *arena, const struct strings *patterns, const char *path, const char *name) {
    VEC_EACH (pattern, patterns) {
        if (name && fnmatch(*pattern, name, 0) == 0)
            return true;
        if (name && text_ends_with(*pattern, "::") && text_starts_with(name, *pattern))
            return true;
        if (path && **pattern && path_matches(path_normalize(arena, *pattern), path))
            return true;
    }
    return false;
}

static const struct framework *framework_of_name(const char *name, bool on_host) {
    for (size_t i = 0; name && i < framework_count; i++)
        if (list_matches(frameworks[i].names, name, false) ||
            (on_host && list_matches(frameworks[i].host_names, name, false)))
            return &frameworks[i];
    return NULL;
}

static bool is_header(const char *path) {
    return !list_matches("*.cu *.cpp *.cc *.cxx *.c *.C *.hip *.py *.jl *.[fF] *.[fF][0-9][0-9] *.cuf", path, false);
}

static bool is_python_library(const char *path) {
    return text_starts_with(path, "<frozen ") || (path_matches("lib*/python3*/*", path) && !strstr(path, "-packages/"));
}

static const char *owner_by_file(const char *path, const struct framework *by_name) {
    for (size_t i = 0; i < framework_count; i++)
        if (list_matches(frameworks[i].paths, path, true))
            return frameworks[i].owner;
    if (is_python_library(path))
        return "system";
    /* A base name says nothing about where a header lies, and a vendored copy may lie anywhere. */
    if (by_name && is_header(path) && (!strchr(path, '/') || list_matches(by_name->folders, path, true)))
        return by_name->owner;
    return OWNER_USER;
}

static const char *owner_by_module(const char *module) {
    for (size_t i = 0; module && i < framework_count; i++)
        if (list_matches(frameworks[i].modules, path_base_name(module), false))
            return frameworks[i].owner;
    return NULL;
}

const char *owner_of(struct arena *arena, const struct owner_rules *rules, const struct frame *frame) {
    const char *name = frame->function && *frame->function ? name_normalize(arena, frame->function) : NULL;
    const bool has_path = frame->file && *frame->file && strlen(frame->file) <= MAX_PATH_LENGTH;
    const char *path = has_path ? path_normalize(arena, frame->file) : NULL;
    if (rules_match(arena, &rules->user, path, name))
        return OWNER_USER;
    if (rules_match(arena, &rules->framework, path, name))
        return owner_by_rule;
    const struct framework *by_name = framework_of_name(name, frame->module != NULL);
    /* nvcc attributes its launch stubs to the user's file. */
    if (by_name && text_contains(name, "__device_stub_"))
        return by_name->owner;
    const char *by_module = owner_by_module(frame->module);
    if (path) {
        const char *owner = owner_by_file(path, by_name);
        return by_module && text_equal(owner, OWNER_USER) ? by_module : owner;
    }
    if (by_name)
        return by_name->owner;
    return by_module || !name ? by_module : OWNER_USER;
}

void owners_assign(struct arena *arena, const struct owner_rules *rules, struct frames *frames) {
    VEC_EACH (frame, frames)
        if (!frame->owner)
            frame->owner = owner_of(arena, rules, frame);
}
