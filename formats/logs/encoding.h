/* The encodings in which logs are saved. */
#ifndef GPUCRASH_FORMATS_LOGS_ENCODING_H
#define GPUCRASH_FORMATS_LOGS_ENCODING_H

#include "base/bytes.h"

struct encoding {
    const char *name; /* for iconv; null for UTF-8 and other supersets of ASCII, which are read as they are */
    size_t unit;      /* bytes in a code unit */
    size_t mark;      /* bytes in the byte-order mark, if there is one */
    bool big_endian;
};

/* By the byte-order mark; UTF-16 without one by where its zero bytes fall. */
struct encoding encoding_of(struct bytes head);

#endif
