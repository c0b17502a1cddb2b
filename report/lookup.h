/* What lived at an address. */
#ifndef GPUCRASH_REPORT_LOOKUP_H
#define GPUCRASH_REPORT_LOOKUP_H

#include "model/allocation.h"
#include "report/terminal.h"

/* Both list the allocations that held `address`, the one that counts first: live ones from the innermost out, then
 * freed ones from the latest back. With none, they name the closest one that lies below. A pid of 0 stands for any. */
void lookup_print_text(struct arena *arena, const struct terminal *terminal, const struct allocation_table *table,
                       int64_t pid, uint64_t address);
void lookup_print_json(struct arena *arena, FILE *stream, const struct allocation_table *table, int64_t pid,
                       uint64_t address);

#endif
