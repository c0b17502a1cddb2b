#include "base/map.h"

#include <string.h>
#include <xxhash.h>

struct map_entry {
    size_t value, key_size;
    unsigned char key[];
};

struct map_slot {
    uint64_t hash;
    struct map_entry *entry;
};

/* Seeded by an address, which differs from run to run, so that an input cannot be made of colliding keys. */
static uint64_t hash_key(const void *key, size_t key_size) {
    static const char seed;
    return XXH3_64bits_withSeed(key, key_size, (uintptr_t)&seed);
}

static struct map_slot *probe(const struct map *map, uint64_t hash, const void *key, size_t key_size) {
    for (size_t at = hash;; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->entry ||
            (slot->hash == hash && slot->entry->key_size == key_size && memcmp(slot->entry->key, key, key_size) == 0))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map) {
    const struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = arena_alloc(arena, map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (!old.slots[i].entry)
            continue;
        size_t at = old.slots[i].hash;
        while (map->slots[at & (map->capacity - 1)].entry)
            at++;
        map->slots[at & (map->capacity - 1)] = old.slots[i];
    }
}

size_t *map_find(const struct map *map, const void *key, size_t key_size) {
    struct map_entry *entry = map->count ? probe(map, hash_key(key, key_size), key, key_size)->entry : NULL;
    return entry ? &entry->value : NULL;
}

size_t *map_insert(struct arena *arena, struct map *map, const void *key, size_t key_size) {
    if (map->count * 4 >= map->capacity * 3)
        grow(arena, map);
    const uint64_t hash = hash_key(key, key_size);
    struct map_slot *slot = probe(map, hash, key, key_size);
    if (!slot->entry) {
        struct map_entry *entry = arena_alloc(arena, 1, sizeof *entry + key_size);
        entry->key_size = key_size;
        memcpy(entry->key, key, key_size);
        slot->hash = hash;
        slot->entry = entry;
        map->count++;
    }
    return &slot->entry->value;
}
