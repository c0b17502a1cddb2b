/* What each thread says that it is doing: its open NVTX ranges and Kokkos regions, and its open Kokkos kernel. The
 * names are kept in the thread, and reach the journal only with an allocation or a launch. */
#ifndef GPUCRASH_CAPTURE_RECORDER_RANGES_H
#define GPUCRASH_CAPTURE_RECORDER_RANGES_H

#include "capture/recorder/journal_layout.h"

/* Ranges nest within their domain only. A domain is any address, or null. */
void range_push(const void *domain, const char *name);
void range_pop(const void *domain);
/* The innermost one's name, or "". */
const char *range_current(void);

/* Null closes it. */
void range_set_kernel(const char *label);

/* Writes the open kernel's label and the innermost range's name into a launch. */
void range_describe_launch(struct journal_launch *launch);

#endif
