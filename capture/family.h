/* A program and the processes that it has started, as /proc shows them. They share the caller's process group, so that
 * the terminal works as usual, and have to be found one by one. */
#ifndef GPUCRASH_CAPTURE_FAMILY_H
#define GPUCRASH_CAPTURE_FAMILY_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/vec.h"

/* An id is used again after its process has ended, but never with the same start. */
struct member {
    pid_t pid;
    unsigned long long start;
};

struct family VEC(struct member);

/* Adds `root`, and the descendants of it and of every member. A member stays one when its parent has ended. */
void family_gather(struct arena *arena, struct family *family, pid_t root);
bool member_is_alive(const struct member *member);
/* Whether it has loaded a library whose path holds `name`. */
bool member_has_loaded(const struct member *member, const char *name);
/* Does nothing to one that has ended. */
void member_signal(const struct member *member, int signal_number);

#endif
