/* The files under the paths that a user named. */
#ifndef GPUCRASH_CLI_STORE_WALK_H
#define GPUCRASH_CLI_STORE_WALK_H

#include <stdbool.h>

#include "base/vec.h"

enum { WALK_MAX_DEPTH = 256 };

struct found_file {
    const char *path;
    const char *problem; /* why it cannot be read; may be null */
    bool was_named;      /* rather than found in a folder */
    bool is_regular;     /* else a stream, or a folder that `gpucrash run` wrote */
    bool is_small;       /* a regular file that is read in a moment */
};

struct found_files VEC(struct found_file);

/* In the order of the paths, and by name within a folder. Links are followed, and each folder is entered once. Left
 * out are the database at `own_database`, and in folders hidden names, special files and SQLite's journals. */
struct found_files walk(struct arena *arena, const struct strings *paths, const char *own_database);

#endif
