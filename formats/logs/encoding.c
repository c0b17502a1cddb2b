#include "formats/logs/encoding.h"

#include "base/arena.h"

enum { UNITS_TO_JUDGE = 256, LEAST_UNITS = 4 };

static const struct {
    const char *mark;
    struct encoding encoding;
} marks[] = {
    {"\xef\xbb\xbf", {NULL, 1, 3, false}},      {"\xff\xfe\0\0", {"UTF-32LE", 4, 4, false}},
    {"\0\0\xfe\xff", {"UTF-32BE", 4, 4, true}}, {"\xff\xfe", {"UTF-16LE", 2, 2, false}},
    {"\xfe\xff", {"UTF-16BE", 2, 2, true}},
};

/* Whether most pairs of bytes are an ASCII character, at `low`, and a zero. */
static bool is_wide_ascii(struct bytes head, size_t low) {
    const size_t units = head.size / 2 < UNITS_TO_JUDGE ? head.size / 2 : UNITS_TO_JUDGE;
    size_t fitting = 0;
    for (size_t i = 0; i < units; i++) {
        const uint8_t character = head.data[2 * i + low];
        fitting += character >= '\t' && character < 0x7f && head.data[2 * i + 1 - low] == 0;
    }
    return units >= LEAST_UNITS && fitting * 4 >= units * 3;
}

struct encoding encoding_of(struct bytes head) {
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (bytes_has(head, 0, marks[i].encoding.mark) && memcmp(head.data, marks[i].mark, marks[i].encoding.mark) == 0)
            return marks[i].encoding;
    if (is_wide_ascii(head, 0))
        return (struct encoding){"UTF-16LE", 2, 0, false};
    if (is_wide_ascii(head, 1))
        return (struct encoding){"UTF-16BE", 2, 0, true};
    return (struct encoding){.unit = 1};
}
