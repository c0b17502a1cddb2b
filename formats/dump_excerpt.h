/* Writes the parts of a CUDA dump that an explanation used as a dump of their own, which cuda-gdb opens too. The
 * bounds of every mapping go into a section of our own type, which other readers skip. */
#ifndef GPUCRASH_FORMATS_DUMP_EXCERPT_H
#define GPUCRASH_FORMATS_DUMP_EXCERPT_H

#include <stdio.h>

#include "formats/cuda_dump.h"

/* What was written. The last four are in bytes. */
struct excerpt_contents {
    uint64_t size, threads, code_objects;
    uint64_t code, parameters, global_memory, thread_memory;
};

/* `with_thread_memory` keeps the shared and local memory of the warps too. `stream` must be a new file. False if it
 * could not be written; then errno has the cause. */
bool dump_excerpt_write(struct arena *arena, const struct dump_reads *reads, bool with_thread_memory, FILE *stream,
                        struct excerpt_contents *contents_out);

#endif
