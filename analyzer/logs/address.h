/* What the address in a log's report shows: its place among the allocations, and from that the cause. */
#ifndef GPUCRASH_ANALYZER_LOGS_ADDRESS_H
#define GPUCRASH_ANALYZER_LOGS_ADDRESS_H

#include "model/allocation.h"

/* 0 inside the range, and 1 for the first byte on either side. */
uint64_t range_distance(uint64_t address, uint64_t base, uint64_t size);
bool ranges_overlap(uint64_t base, uint64_t size, uint64_t other_base, uint64_t other_size);

/* Relates the address to the allocation that the log names, and sets the cause where that shows it. */
void address_judge(struct arena *arena, struct incident *incident);
/* Does so again with the allocations that the run's other inputs know, which have labels and remember frees. */
void address_look_up(struct arena *arena, const struct allocation_table *table, struct incident *incident);

#endif
