/* A file that appears whole or not at all: it is written beside its place, and renamed when it is done. One that is
 * not committed goes with its arena. */
#ifndef GPUCRASH_BASE_NEW_FILE_H
#define GPUCRASH_BASE_NEW_FILE_H

#include <stdio.h>

#include "base/error.h"

struct new_file {
    FILE *stream;
    const char *path, *temporary_path;
};

/* Refuses to take the place of anything but a regular file. */
struct new_file *new_file_create(struct arena *arena, const char *path, struct error *error);
bool new_file_commit(struct new_file *file, struct error *error);

#endif
