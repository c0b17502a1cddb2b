/* The GPU code objects inside a host executable, library or object file: the cubins of NVIDIA's fat binaries, and the
 * AMD code objects of Clang's offload bundles. */
#ifndef GPUCRASH_SYMBOLIZE_EMBEDDED_CODE_H
#define GPUCRASH_SYMBOLIZE_EMBEDDED_CODE_H

#include "base/bytes.h"
#include "base/optional.h"
#include "base/vec.h"
#include "model/vocabulary.h"

enum { EMBEDDED_MAX_OBJECTS = 64 * 1024, EMBEDDED_MAX_UNPACKED = 1024 * 1024 * 1024 };

struct embedded_code {
    enum vendor vendor;
    const char *target;    /* "sm_90", "gfx90a" */
    struct opt_u64 offset; /* in the host file; not known for one that was compressed */
    struct bytes file;     /* for code_object_open */
};

struct embedded_codes {
    struct embedded_code *items;
    size_t count, capacity;
    size_t left_out; /* corrupt, or past a limit */
};

/* With a `mention`, only the objects that hold that text, such as part of a symbol; this
 * keeps a large library's other objects out of memory. */
struct embedded_codes embedded_code_list(struct arena *arena, struct bytes host_file, const char *mention);

#endif
