/* The record that the driver's assert handler leaves in device memory, one for each thread that failed.
 *
 * The format is not documented, so every step is checked. A record is made of chunks that each start with a mark. */
#ifndef GPUCRASH_FORMATS_ASSERT_RECORD_H
#define GPUCRASH_FORMATS_ASSERT_RECORD_H

#include "base/bytes.h"
#include "model/incident.h"

enum { ASSERT_CHUNK_SIZE = 256, ASSERT_MARK_SIZE = 8, ASSERT_RECORD_MAX_SIZE = 64 << 10 };

struct assert_record {
    const char *message, *file, *function; /* may be empty */
    uint32_t line;
    struct triple block, thread;
};

enum assert_chunk { ASSERT_NO_CHUNK, ASSERT_FIRST_CHUNK, ASSERT_LATER_CHUNK };

/* What starts with these ASSERT_MARK_SIZE bytes. */
enum assert_chunk assert_chunk_kind(struct bytes mark);
/* `bytes` is one whole record. */
bool assert_record_read(struct arena *arena, struct bytes bytes, struct assert_record *record_out);

#endif
