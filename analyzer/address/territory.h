/* What is known of the global address space: the dump's memory map, the labelled allocations, and where a process
 * keeps things. */
#ifndef GPUCRASH_ANALYZER_ADDRESS_TERRITORY_H
#define GPUCRASH_ANALYZER_ADDRESS_TERRITORY_H

#include "formats/cuda_dump.h"
#include "model/allocation.h"

/* The driver maps memory in pages of this size, so an overrun that stays in one does not fault. */
enum { TERRITORY_PAGE_SIZE = 2 << 20, TERRITORY_NULL_SIZE = 64 << 10 };

struct extent {
    uint64_t first, last;
};

struct extents VEC(struct extent);

struct territory {
    const struct allocation_table *allocations;
    int64_t pid;
    bool has_map;
    struct extents mapped, labelled;       /* apart and in order; the second is of the live allocations' pages */
    uint64_t device_address, host_address; /* one of the code, and one of the host's heap or 0 */
    struct opt_u64 last_sought;
    const struct allocation *last_found;
    uint64_t work; /* allocations looked at */
};

/* How much a number looks like a pointer, from least to most. */
enum standing { STANDING_WILD, STANDING_NULL, STANDING_POOL, STANDING_HOST, STANDING_NEAR_DEVICE, STANDING_OWNED };

struct territory territory_of(struct arena *arena, const struct cuda_dump *dump, const struct dump_context *context,
                              uint64_t pc, const struct allocation_table *allocations, int64_t pid);

/* A range that shares an address with `first` to `last`, or null. */
const struct extent *extents_meet(const struct extents *ranges, uint64_t first, uint64_t last);
enum standing territory_standing(const struct territory *territory, uint64_t address);
bool territory_on_host_stack(const struct territory *territory, uint64_t address);
/* Whether an address in the pools' range is far from any pool, in a run whose frees were recorded. */
bool territory_is_deserted(const struct territory *territory, uint64_t address);
/* allocation_table_find, which is quick when asked the same again. */
const struct allocation *territory_allocation(struct territory *territory, uint64_t address);

static inline uint64_t address_distance(uint64_t one, uint64_t other) {
    return one > other ? one - other : other - one;
}

#endif
