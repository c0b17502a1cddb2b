#include "base/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>
/* Where the library has it, this picks the widest vector instructions. The hashes are the same. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

struct hasher {
    XXH3_state_t state;
};

static struct digest spell(XXH128_hash_t hash) {
    struct digest digest;
    snprintf(digest.hex, sizeof digest.hex, "%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64, (uint64_t)hash.low64);
    return digest;
}

struct hasher *hasher_create(struct arena *arena) {
    /* The state needs a stricter alignment than an arena gives. */
    const size_t alignment = _Alignof(struct hasher);
    char *memory = arena_alloc(arena, 1, sizeof(struct hasher) + alignment);
    struct hasher *hasher = (void *)(memory + (alignment - (uintptr_t)memory % alignment));
    XXH3_128bits_reset(&hasher->state);
    return hasher;
}

void hasher_add(struct hasher *hasher, const void *data, size_t size) {
    if (size)
        XXH3_128bits_update(&hasher->state, data, size);
}

void hasher_add_text(struct hasher *hasher, const char *text) {
    hasher_add(hasher, text ? text : "", text ? strlen(text) + 1 : 1);
}

struct digest hasher_digest(const struct hasher *hasher) {
    return spell(XXH3_128bits_digest(&hasher->state));
}

struct digest digest_of(const void *data, size_t size) {
    return spell(XXH3_128bits(data, size));
}
