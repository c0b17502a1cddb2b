#include "base/memory_stream.h"

#include <stdio_ext.h>
#include <stdlib.h>

static ssize_t append(void *buffer, const char *data, size_t size) {
    strbuf_append(buffer, data, size);
    return (ssize_t)size;
}

/* open_memstream would drop text in silence when memory runs out. */
FILE *memory_stream_open(struct strbuf *buffer) {
    FILE *stream = fopencookie(buffer, "w", (cookie_io_functions_t){.write = append});
    if (!stream) {
        perror("gpucrash");
        _Exit(2);
    }
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
}
