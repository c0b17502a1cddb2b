/* A stream whose output becomes a string. */
#ifndef GPUCRASH_BASE_MEMORY_STREAM_H
#define GPUCRASH_BASE_MEMORY_STREAM_H

#include <stdio.h>

#include "base/strbuf.h"

/* What is written is appended to `buffer`, which is complete once the stream has been closed. */
NEVER_NULL FILE *memory_stream_open(struct strbuf *buffer);

#endif
