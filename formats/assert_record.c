#include "formats/assert_record.h"

#include "base/strbuf.h"

enum { SIZE_AT = 12, FILE_AT = 40, LINE_AT = 48, FUNCTION_AT = 56, BLOCK_AT = 64, THREAD_AT = 88, MESSAGE_AT = 112 };
enum { FORMAT_AT = 120, LATER_CHUNK = 0x80 };

enum assert_chunk assert_chunk_kind(struct bytes mark) {
    /* The three bytes after the magic number look like a version, and are not relied on. */
    if (!bytes_has(mark, 0, ASSERT_MARK_SIZE) || bytes_u32(mark, 0) != 0xefcaf420)
        return ASSERT_NO_CHUNK;
    return mark.data[ASSERT_MARK_SIZE - 1] & LATER_CHUNK ? ASSERT_LATER_CHUNK : ASSERT_FIRST_CHUNK;
}

static uint64_t skip_mark(uint64_t at) {
    return at % ASSERT_CHUNK_SIZE < ASSERT_MARK_SIZE ? at - at % ASSERT_CHUNK_SIZE + ASSERT_MARK_SIZE : at;
}

static const char *read_text(struct arena *arena, struct bytes bytes, uint64_t at) {
    struct strbuf text = {0};
    for (at = skip_mark(at); at < bytes.size; at = skip_mark(at + 1)) {
        if (!bytes.data[at])
            return strbuf_finish(&text, arena);
        strbuf_putc(&text, (char)bytes.data[at]);
    }
    strbuf_deinit(&text);
    return NULL;
}

/* A string's field gives the offset of the byte before its text. */
static const char *read_string(struct arena *arena, struct bytes bytes, size_t field) {
    const uint64_t offset = bytes_u64(bytes, field);
    return offset >= FORMAT_AT && offset < bytes.size ? read_text(arena, bytes, skip_mark(offset) + 1) : NULL;
}

static struct triple read_triple(struct bytes bytes, size_t field) {
    return (struct triple){true, bytes_u32(bytes, field), bytes_u32(bytes, field + 8), bytes_u32(bytes, field + 16)};
}

bool assert_record_read(struct arena *arena, struct bytes bytes, struct assert_record *record_out) {
    if (bytes.size < ASSERT_CHUNK_SIZE || bytes.size > ASSERT_RECORD_MAX_SIZE ||
        bytes_u32(bytes, SIZE_AT) != bytes.size)
        return false;
    for (size_t at = 0; at < bytes.size; at += ASSERT_CHUNK_SIZE)
        if (assert_chunk_kind(bytes_slice(bytes, at, ASSERT_MARK_SIZE)) !=
            (at ? ASSERT_LATER_CHUNK : ASSERT_FIRST_CHUNK))
            return false;
    const char *format = read_text(arena, bytes, FORMAT_AT);
    const struct assert_record record = {.message = read_string(arena, bytes, MESSAGE_AT),
                                         .file = read_string(arena, bytes, FILE_AT),
                                         .function = read_string(arena, bytes, FUNCTION_AT),
                                         .line = bytes_u32(bytes, LINE_AT),
                                         .block = read_triple(bytes, BLOCK_AT),
                                         .thread = read_triple(bytes, THREAD_AT)};
    if (!format || !strstr(format, "Assertion") || !record.message || !record.file || !record.function)
        return false;
    *record_out = record;
    return true;
}
