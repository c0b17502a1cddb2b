/* What a program allocated and freed, in the order in which it happened.
 *
 * Allocations nest (driver block, pool block, view) and addresses are reused, so the table keeps the freed ones too.
 * A pid of 0 means not known, and matches every process. A zeroed table is empty. */
#ifndef GPUCRASH_MODEL_ALLOCATION_H
#define GPUCRASH_MODEL_ALLOCATION_H

#include "base/map.h"
#include "model/incident.h"

struct allocation {
    uint64_t base, size;
    const char *label; /* may be null */
    const char *noun;  /* as in struct allocation_match; may be null */
    bool on_host;      /* plain host memory, which a kernel cannot reach */
    int64_t pid;
    const struct site *allocated_at, *freed_at; /* may be null */
    uint64_t freed_order;                       /* 0 while it is live; larger for later frees */
    size_t shadowed;                            /* the table's own: 1 + the index of the live one before it at `base` */
};

struct allocation_table {
    struct VEC(struct allocation) all; /* oldest first */
    struct map live;
    uint64_t frees;
};

/* The strings and sites are not copied. */
void allocation_table_add(struct arena *arena, struct allocation_table *table, struct allocation allocation);
/* Frees the newest live allocation at `base`, and returns it; null if there is none. */
struct allocation *allocation_table_free(struct allocation_table *table, int64_t pid, uint64_t base);

/* The innermost live allocation that holds `address`, else the last one freed there, else null. */
const struct allocation *allocation_table_find(const struct allocation_table *table, int64_t pid, uint64_t address);

/* Describes an access to `address`, if that is known, as one that was meant for `allocation`. */
struct allocation_match allocation_describe(const struct allocation *allocation, enum match match,
                                            struct opt_u64 address);

#endif
