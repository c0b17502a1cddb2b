/* Demangled function names, reduced for hashing, for classifying and for reading. They take the spellings of
 * the demangler and of compute-sanitizer, and survive a name that was cut. */
#ifndef GPUCRASH_MODEL_NAMES_H
#define GPUCRASH_MODEL_NAMES_H

#include <stdbool.h>

#include "base/arena.h"

/* The qualified name alone: no return type, parameters, template arguments, version namespaces or hashes, and
 * `{lambda#N}` for a lambda. */
const char *name_normalize(struct arena *arena, const char *name);
/* For reading: `PairForce::operator()`, `lambda 1 in main`. */
const char *name_shorten(struct arena *arena, const char *name);
/* A kernel in its user's terms: `Kokkos parallel_for of PairForce`. Any other is shortened like a function. */
const char *name_of_kernel(struct arena *arena, const char *kernel);

/* Whether a kernel has the name of one that Warp, or Numba, generated. Null is allowed. */
bool kernel_is_warps(const char *kernel);
bool kernel_is_numbas(const char *kernel);

/* The end of the bracketed group that opens at `text`, or of the text if it was cut. */
const char *name_skip_group(const char *text);

#endif
