/* What a folder holds. */
#ifndef GPUCRASH_BASE_LISTING_H
#define GPUCRASH_BASE_LISTING_H

#include "base/vec.h"

/* The names of its entries but `.` and `..`, with numbers in their order (rank-2 before rank-10). None if it cannot
 * be read. */
struct strings folder_listing(struct arena *arena, const char *folder);

#endif
