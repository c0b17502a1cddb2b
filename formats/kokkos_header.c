#include "formats/kokkos_header.h"

#include "base/text.h"

bool kokkos_header_may_start(struct bytes start) {
    const uint64_t record = bytes_u64(start, 0);
    return record % 8 == 0 && record >> 20 && !(record >> 48);
}

const char *kokkos_header_label(struct bytes header) {
    const char *label = kokkos_header_may_start(header) ? bytes_string(header, 8) : NULL;
    if (!label || !*label)
        return NULL;
    for (size_t at = 0, length = strlen(label); at < length;) {
        uint32_t character;
        const size_t size = utf8_decode(label + at, length - at, &character);
        if (!size || character < ' ' || character == 0x7f)
            return NULL;
        at += size;
    }
    return label;
}
