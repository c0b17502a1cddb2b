#include "model/allocation.h"

void allocation_table_add(struct arena *arena, struct allocation_table *table, struct allocation allocation) {
    const uint64_t key[] = {(uint64_t)allocation.pid, allocation.base};
    if (allocation.freed_order > table->frees)
        table->frees = allocation.freed_order;
    if (!allocation.freed_order) {
        size_t *newest = map_insert(arena, &table->live, key, sizeof key);
        allocation.shadowed = *newest;
        *newest = table->all.count + 1;
    }
    VEC_PUSH(arena, &table->all, allocation);
}

struct allocation *allocation_table_newest(struct allocation_table *table, int64_t pid, uint64_t base) {
    const uint64_t key[] = {(uint64_t)pid, base};
    const size_t *newest = map_find(&table->live, key, sizeof key);
    return newest && *newest ? &table->all.items[*newest - 1] : NULL;
}

struct allocation *allocation_table_free(struct allocation_table *table, int64_t pid, uint64_t base) {
    const uint64_t key[] = {(uint64_t)pid, base};
    size_t *newest = map_find(&table->live, key, sizeof key);
    if (!newest || !*newest)
        return NULL;
    struct allocation *allocation = &table->all.items[*newest - 1];
    allocation->freed_order = ++table->frees;
    *newest = allocation->shadowed;
    return allocation;
}

struct allocation_table allocation_table_as_of(struct arena *arena, const struct allocation_table *table,
                                               struct opt_i64 time) {
    bool has_later = false;
    VEC_EACH (entry, &table->all)
        has_later |= time.known && (entry->allocated_time > time.value || entry->freed_time > time.value);
    if (!has_later)
        return *table;
    struct allocation_table earlier = {0};
    VEC_EACH (entry, &table->all) {
        struct allocation copy = *entry;
        if (copy.freed_time > time.value)
            copy.freed_order = 0, copy.freed_at = NULL, copy.freed_time = 0;
        if (copy.allocated_time <= time.value)
            VEC_PUSH(arena, &earlier.all, copy);
    }
    return earlier;
}

const struct allocation *allocation_table_find(const struct allocation_table *table, int64_t pid, uint64_t address) {
    const struct allocation *live = NULL, *freed = NULL;
    VEC_EACH (entry, &table->all) {
        if (address - entry->base >= entry->size || !allocation_is_of(entry, pid))
            continue;
        if (!entry->freed_order && (!live || entry->size < live->size || (entry->size == live->size && !entry->is_pool)))
            live = entry;
        else if (entry->freed_order > (freed ? freed->freed_order : 0))
            freed = entry;
    }
    return live ? live : freed;
}

struct allocation_match allocation_describe(const struct allocation *allocation, enum match match,
                                            struct opt_u64 address) {
    struct allocation_match result = {.match = match,
                                      .label = allocation->label,
                                      .noun = allocation->noun,
                                      .base = known_u64(allocation->base),
                                      .size = known_u64(allocation->size)};
    if (allocation->allocated_at)
        result.allocated_at = *allocation->allocated_at;
    if (allocation->freed_at)
        result.freed_at = *allocation->freed_at;
    if (address.known) {
        const uint64_t offset = address.value - allocation->base;
        result.offset = known_i64((int64_t)offset);
        result.relation = offset < allocation->size ? RELATION_INSIDE
                          : result.offset.value < 0 ? RELATION_BEFORE
                                                    : RELATION_AFTER;
    }
    if (allocation->freed_order)
        result.relation = RELATION_FREED;
    return result;
}
