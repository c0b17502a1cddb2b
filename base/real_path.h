/* Which file a path names. Unlike the operations of text.h, these look at the disk. */
#ifndef GPUCRASH_BASE_REAL_PATH_H
#define GPUCRASH_BASE_REAL_PATH_H

#include <stdbool.h>

#include "base/arena.h"

/* Absolute, and with links resolved. Null if that fails; then errno has the cause. */
char *path_resolve(struct arena *arena, const char *path);
/* Whether both exist and are one file. */
bool paths_are_one_file(const char *path, const char *other);

#endif
