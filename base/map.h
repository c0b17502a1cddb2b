/* A hash map from byte strings to numbers (usually an index into an array). It lives in an arena, copies its keys
 * and never removes one. A zeroed map is empty. */
#ifndef GPUCRASH_BASE_MAP_H
#define GPUCRASH_BASE_MAP_H

#include <stdint.h>

#include "base/arena.h"

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

/* The key's value, or null. */
size_t *map_find(const struct map *map, const void *key, size_t key_size);
/* The key's value, which starts as 0 if the key is new. The pointer stays valid as long as the arena. */
NEVER_NULL size_t *map_insert(struct arena *arena, struct map *map, const void *key, size_t key_size);

#endif
