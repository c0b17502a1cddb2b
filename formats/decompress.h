/* gzip, xz and zstd behind one interface. Streams that were concatenated read as one. */
#ifndef GPUCRASH_FORMATS_DECOMPRESS_H
#define GPUCRASH_FORMATS_DECOMPRESS_H

#include "base/bytes.h"

enum { COMPRESSION_MAGIC_SIZE = 6 };

enum inflation {
    INFLATION_GOING,  /* it needs more input, or more room */
    INFLATION_AT_END, /* of a stream: the input may end here */
    INFLATION_CORRUPT,
    INFLATION_TOO_BIG, /* it needs more memory than is allowed or free */
};

struct decompressor;

/* A decompressor for data that starts with `head`; null if that is not compressed. */
struct decompressor *decompressor_create(struct bytes head);
void decompressor_destroy(struct decompressor *decompressor);
const char *decompressor_name(const struct decompressor *decompressor);

/* Takes from the front of `input` and writes up to `capacity` bytes. */
enum inflation decompressor_step(struct decompressor *decompressor, struct bytes *input, void *output, size_t capacity,
                                 size_t *size_out);

#endif
