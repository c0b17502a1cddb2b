/* Python's pickle format, protocols 2 to 5, as plain data: containers, strings and numbers.
 *
 * Nothing is run. A pickle that would import or call something is refused. Values may be shared and may hold
 * themselves, so a reader must not walk them without a bound. */
#ifndef GPUCRASH_FORMATS_PICKLE_H
#define GPUCRASH_FORMATS_PICKLE_H

#include "base/bytes.h"
#include "base/error.h"

enum { PICKLE_MAX_VALUES = 32000000, PICKLE_MAX_ITEMS = 128000000, PICKLE_MAX_STACK = 1000000, PICKLE_MAX_KEYS = 64 };

enum pickle_type {
    PICKLE_OTHER, /* None, a float, or an integer beyond 64 bits */
    PICKLE_INTEGER,
    PICKLE_STRING, /* or bytes */
    PICKLE_LIST,   /* or a tuple or a set */
    PICKLE_DICT,
};

struct pickle_value {
    enum pickle_type type;
    uint32_t count, capacity; /* of items, where a dict has its keys and values in turn; or a string's length */
    union {
        uint64_t integer; /* two's complement */
        const char *text; /* in the file, and not terminated */
        struct pickle_value **items;
    };
};

/* The values lie in the arena and refer to `file`. */
const struct pickle_value *pickle_read(struct arena *arena, const char *path, struct bytes file, struct error *error);

/* In these, `value` may be null or of another type. */
bool pickle_is_text(const struct pickle_value *value, const char *text);
/* The entry for `key` among a dict's first PICKLE_MAX_KEYS, if it has that type; else null. */
const struct pickle_value *pickle_get(const struct pickle_value *value, const char *key, enum pickle_type type);

#endif
