#include "base/bytes.h"

const char *bytes_string(struct bytes bytes, uint64_t offset) {
    if (!bytes_has(bytes, offset, 1))
        return NULL;
    /* String tables end in a NUL, which saves searching. */
    const bool ends = bytes.data[bytes.size - 1] == 0 || memchr(bytes.data + offset, 0, bytes.size - offset);
    return ends ? (const char *)bytes.data + offset : NULL;
}

struct bytes cursor_take(struct cursor *cursor, uint64_t size) {
    if (cursor->failed || !bytes_has(cursor->bytes, cursor->position, size)) {
        cursor->failed = true;
        return (struct bytes){0};
    }
    cursor->position += size;
    return (struct bytes){cursor->bytes.data + cursor->position - size, size};
}

uint64_t cursor_uint(struct cursor *cursor, size_t size) {
    return bytes_uint(cursor_take(cursor, size), 0, size);
}

static uint64_t read_leb(struct cursor *cursor, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = cursor_uint(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        if (is_signed && (byte & 0x40) && shift + 7 < 64)
            value |= UINT64_MAX << (shift + 7);
        return cursor->failed ? 0 : value;
    }
    cursor->failed = true;
    return 0;
}

uint64_t cursor_uleb(struct cursor *cursor) {
    return read_leb(cursor, false);
}

int64_t cursor_sleb(struct cursor *cursor) {
    return (int64_t)read_leb(cursor, true);
}

const char *cursor_string(struct cursor *cursor) {
    const char *text = cursor->failed ? NULL : bytes_string(cursor->bytes, cursor->position);
    if (!text) {
        cursor->failed = true;
        return "";
    }
    cursor->position += strlen(text) + 1;
    return text;
}
