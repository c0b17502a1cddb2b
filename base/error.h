/* A function that can fail returns false or null and leaves one sentence in a caller's `struct error`. The sentence
 * names the file and the cause, starts in lower case and has no full stop. The command line prints it, once. */
#ifndef GPUCRASH_BASE_ERROR_H
#define GPUCRASH_BASE_ERROR_H

#include <stdbool.h>

#include "base/arena.h"

struct error {
    char message[2048];
};

/* Sets the message, which may quote the previous one. */
PRINTF_LIKE(2, 3) void error_set(struct error *error, const char *format, ...);

/* error_set as an expression that is false: `return FAIL(error, "%s: is empty", path);`. */
#define FAIL(error, ...) (error_set((error), __VA_ARGS__), false)

#endif
