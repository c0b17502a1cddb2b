#include "formats/logs/lines.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

#include "formats/logs/encoding.h"

enum {
    CHUNK_SIZE = 96 * 1024, /* small enough to be scanned while it is still in the cache */
    WIDE_CHUNK_SIZE = CHUNK_SIZE / 2,
    BUFFER_SIZE = LOG_MAX_LINE + CHUNK_SIZE,
    CUT_MARGIN = 4096, /* of text kept before a needle when a line is cut */
    CUT_TAIL = 64 * 1024,
};

struct line_reader {
    struct input *input;
    const struct prefilter *filter;
    struct error *error;
    char *buffer;
    char *next, *complete, *end; /* whole lines lie from `next` to `complete`, and a partial one from there */
    size_t mark_left;            /* of the byte-order mark, still to be skipped */
    bool at_end, failed;

    iconv_t converter;
    size_t unit;
    char *wide; /* what was read but not yet converted; null if the input needs no converting */
    size_t wide_size;
};

static void close_converter(void *reader) {
    iconv_close(((struct line_reader *)reader)->converter);
}

struct line_reader *line_reader_open(struct arena *arena, struct input *input, const struct prefilter *filter,
                                     struct error *error) {
    const struct encoding encoding = encoding_of(input->head);
    struct line_reader *reader = ARENA_NEW(arena, struct line_reader);
    *reader = (struct line_reader){.input = input, .filter = filter, .error = error, .unit = encoding.unit};
    /* Not from the arena, which would zero all of it for the smallest log. */
    reader->buffer = heap_resize(NULL, BUFFER_SIZE + 2 + PREFILTER_PADDING, 1);
    arena_defer(arena, free, reader->buffer);
    reader->next = reader->complete = reader->end = reader->buffer;
    reader->mark_left = encoding.mark;
    if (encoding.name) {
        reader->converter = iconv_open("UTF-8", encoding.name);
        if ((intptr_t)reader->converter == -1) {
            error_set(error, "%s: is in %s, which this system cannot convert", input->path, encoding.name);
            return NULL;
        }
        arena_defer(arena, close_converter, reader);
        reader->wide = arena_alloc(arena, WIDE_CHUNK_SIZE, 1);
    }
    return reader;
}

static size_t read_bytes(struct line_reader *reader, char *to, size_t capacity) {
    size_t size = 0;
    reader->failed = !input_read(reader->input, to, capacity, &size, reader->error);
    reader->at_end = reader->failed || !size;
    if (reader->at_end)
        return 0;
    const size_t mark = reader->mark_left < size ? reader->mark_left : size;
    if (mark)
        memmove(to, to + mark, size - mark);
    reader->mark_left -= mark;
    return size - mark;
}

/* UTF-8 is at most half as long again, so a chunk always fits. What is not valid is skipped. */
static size_t read_converted(struct line_reader *reader, char *to) {
    reader->wide_size += read_bytes(reader, reader->wide + reader->wide_size, WIDE_CHUNK_SIZE - reader->wide_size);
    char *from = reader->wide;
    size_t room = CHUNK_SIZE;
    while (iconv(reader->converter, &from, &reader->wide_size, &to, &room) == (size_t)-1 && errno == EILSEQ &&
           reader->wide_size >= reader->unit) {
        from += reader->unit;
        reader->wide_size -= reader->unit;
    }
    memmove(reader->wide, from, reader->wide_size);
    return CHUNK_SIZE - room;
}

/* Browsers paste spaces as no-break spaces, which would hide a needle. Returns the new end. */
static char *soften_spaces(char *start, char *end) {
    char *to = memchr(start, '\xc2', (size_t)(end - start));
    if (!to)
        return end;
    for (const char *from = to; from < end;) {
        const bool is_hard = from + 1 < end && from[1] == '\xa0';
        *to++ = is_hard ? ' ' : *from;
        from += is_hard ? 2 : 1;
        const char *next = memchr(from, '\xc2', (size_t)(end - from));
        const size_t plain = (size_t)((next ? next : end) - from);
        memmove(to, from, plain);
        to += plain;
        from += plain;
    }
    return to;
}

/* Ends a line that has outgrown the buffer: at a carriage return if it has one, else well ahead of any needle. */
static void cut_long_line(struct line_reader *reader) {
    char *cut = reader->end - CUT_TAIL;
    char *carriage_return = memrchr(cut, '\r', CUT_TAIL);
    if (carriage_return) {
        cut = carriage_return;
    } else if (prefilter_find(reader->filter, cut - CUT_MARGIN, cut + CUT_MARGIN)) {
        cut -= 2 * CUT_MARGIN;
    }
    memmove(cut + 1, cut, (size_t)(reader->end - cut) + PREFILTER_PADDING);
    reader->end++;
    *cut = '\n';
    reader->complete = cut + 1;
}

/* Reads on until the buffer holds a whole line. */
static bool refill(struct line_reader *reader) {
    const size_t partial = (size_t)(reader->end - reader->complete);
    memmove(reader->buffer, reader->complete, partial);
    reader->next = reader->complete = reader->buffer;
    reader->end = reader->buffer + partial;
    while (reader->complete == reader->buffer && !reader->at_end) {
        char *fresh = reader->end;
        reader->end += reader->wide ? read_converted(reader, fresh) : read_bytes(reader, fresh, CHUNK_SIZE);
        reader->end = soften_spaces(fresh - (fresh > reader->buffer), reader->end);
        if (reader->at_end && reader->end > reader->buffer)
            *reader->end++ = '\n';
        memset(reader->end, 0, PREFILTER_PADDING);
        char *line_feed = memrchr(fresh, '\n', (size_t)(reader->end - fresh));
        if (line_feed)
            reader->complete = line_feed + 1;
        else if (reader->end - reader->buffer >= LOG_MAX_LINE)
            cut_long_line(reader);
    }
    return reader->complete > reader->buffer && !reader->failed;
}

char *line_reader_next(struct line_reader *reader, bool only_hits, size_t *length_out) {
    while (reader->next < reader->complete || refill(reader)) {
        const char *hit = only_hits ? prefilter_find(reader->filter, reader->next, reader->complete) : reader->next;
        if (!hit) {
            reader->next = reader->complete;
            continue;
        }
        char *before = memrchr(reader->next, '\n', (size_t)(hit - reader->next));
        char *line = before ? before + 1 : reader->next;
        char *end = rawmemchr(hit, '\n');
        *end = '\0';
        reader->next = end + 1;
        *length_out = (size_t)(end - line);
        return line;
    }
    return NULL;
}

bool line_reader_failed(const struct line_reader *reader) {
    return reader->failed;
}
