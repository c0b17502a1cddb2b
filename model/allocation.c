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

const struct allocation *allocation_table_find(const struct allocation_table *table, int64_t pid, uint64_t address) {
    const struct allocation *live = NULL, *freed = NULL;
    VEC_EACH (entry, &table->all) {
        if (address - entry->base >= entry->size || (pid && entry->pid && entry->pid != pid))
            continue;
        if (!entry->freed_order && (!live || entry->size <= live->size))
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
