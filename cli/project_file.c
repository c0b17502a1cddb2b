#include "cli/project_file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { MAX_FILE_SIZE = 64 * 1024 };

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && strchr(" \t\r", text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static const char *from_folder(struct arena *arena, const char *folder, const char *path) {
    return path[0] == '/' ? path : arena_printf(arena, "%s/%s", folder, path);
}

/* Returns what is wrong with the line, or null. */
static const char *apply_line(struct arena *arena, const char *folder, char *line, struct explain_options *options) {
    char *equals = strchr(line, '=');
    if (!equals || !*trim(equals + 1))
        return "expected KEY = VALUE";
    *equals = '\0';
    const char *key = trim(line), *value = trim(equals + 1), *target = strchr(value, '=');
    if (text_equal(key, "user"))
        VEC_PUSH(arena, &options->owners.user, value);
    else if (text_equal(key, "framework"))
        VEC_PUSH(arena, &options->owners.framework, value);
    else if (text_equal(key, "source-dir"))
        VEC_PUSH(arena, &options->sources.directories, from_folder(arena, folder, value));
    else if (!text_equal(key, "source-map"))
        return arena_printf(arena, "unknown key '%s'; the keys are user, framework, source-dir and source-map", key);
    else if (!target)
        return "source-map takes OLD=NEW";
    else
        VEC_PUSH(arena, &options->sources.maps,
                 arena_printf(arena, "%.*s=%s", (int)(target - value), value, from_folder(arena, folder, target + 1)));
    return NULL;
}

static bool apply_file(struct arena *arena, const char *folder, const char *path, struct explain_options *options,
                       struct error *error) {
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(error, "%s: %s", path, strerror(errno));
    char *text = arena_alloc(arena, MAX_FILE_SIZE + 2, 1);
    const size_t size = fread(text, 1, MAX_FILE_SIZE + 1, file);
    fclose(file);
    if (size > MAX_FILE_SIZE || strlen(text) != size)
        return FAIL(error, "%s: must be UTF-8 text of at most %s", path, text_of_size(arena, MAX_FILE_SIZE));
    text += text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    for (unsigned number = 1; text; number++) {
        char *line = trim(strsep(&text, "\n"));
        const char *problem = *line && *line != '#' ? apply_line(arena, folder, line, options) : NULL;
        if (problem)
            return FAIL(error, "%s:%u: %s", path, number, problem);
    }
    return true;
}

bool project_file_apply(struct arena *arena, struct explain_options *options, struct error *error) {
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder))
        return true;
    for (;;) {
        const char *path = arena_printf(arena, "%s/.gpucrash", folder);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return apply_file(arena, folder, path, options, error);
        char *slash = strrchr(folder, '/');
        if (!slash)
            return true;
        *slash = '\0';
    }
}
