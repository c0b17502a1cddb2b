#include "base/real_path.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

char *path_resolve(struct arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return arena_strdup(arena, realpath(path, resolved));
}

bool paths_are_one_file(const char *path, const char *other) {
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
