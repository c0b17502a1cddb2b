/* C++ demangling that survives any input. */
#ifndef GPUCRASH_SYMBOLIZE_DEMANGLE_H
#define GPUCRASH_SYMBOLIZE_DEMANGLE_H

#include "base/arena.h"

enum { DEMANGLE_MAX_INPUT = 64 * 1024, DEMANGLE_MAX_OUTPUT = 1024 * 1024 };

/* The demangled name; `symbol` itself if it is not mangled, is malformed or passes a limit. Null gives null. Of
 * `$kernel$callee` it names the callee. Results are cached, so repeating a name is cheap. */
const char *demangle(struct arena *arena, const char *symbol);

#endif
