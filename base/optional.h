/* Numbers that may be unknown. A zeroed one is unknown, so a zeroed record claims nothing. */
#ifndef GPUCRASH_BASE_OPTIONAL_H
#define GPUCRASH_BASE_OPTIONAL_H

#include <stdbool.h>
#include <stdint.h>

struct opt_i64 {
    bool known;
    int64_t value;
};

struct opt_u64 {
    bool known;
    uint64_t value;
};

static inline struct opt_i64 known_i64(int64_t value) {
    return (struct opt_i64){true, value};
}

static inline struct opt_u64 known_u64(uint64_t value) {
    return (struct opt_u64){true, value};
}

#endif
