/* A growable string on the heap. It may hold NULs, and always ends in one more. A zeroed one is empty. */
#ifndef GPUCRASH_BASE_STRBUF_H
#define GPUCRASH_BASE_STRBUF_H

#include "base/arena.h"

struct strbuf {
    char *data;
    size_t length, capacity;
};

void strbuf_deinit(struct strbuf *buffer);
/* Adds `length` bytes for the caller to fill, and returns them. */
NEVER_NULL char *strbuf_extend(struct strbuf *buffer, size_t length);
void strbuf_append(struct strbuf *buffer, const void *data, size_t length);
void strbuf_puts(struct strbuf *buffer, const char *text);
void strbuf_putc(struct strbuf *buffer, char character);
PRINTF_LIKE(2, 3) void strbuf_printf(struct strbuf *buffer, const char *format, ...);
/* Shortens to at most `length` bytes. */
void strbuf_truncate(struct strbuf *buffer, size_t length);
NEVER_NULL const char *strbuf_text(const struct strbuf *buffer);
/* Moves the text into an arena and leaves the buffer empty, with nothing to free. */
NEVER_NULL char *strbuf_finish(struct strbuf *buffer, struct arena *arena);

#endif
