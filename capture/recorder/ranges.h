/* What each thread says that it is doing: its open NVTX ranges and Kokkos regions, and its open Kokkos kernel. The
 * names are kept in the thread, and reach the journal only with an allocation or a launch. */
#ifndef GPUCRASH_CAPTURE_RECORDER_RANGES_H
#define GPUCRASH_CAPTURE_RECORDER_RANGES_H

#include <stddef.h>

/* Ranges nest within their domain only. A domain is any address, or null. */
void range_push(const void *domain, const char *name);
void range_pop(const void *domain);
/* The innermost one's name, or "". */
const char *range_current(void);

/* Null closes it. */
void range_set_kernel(const char *label);
const char *range_kernel(void);

/* Copies as much of `text` as fits with its NUL. Null counts as "". */
void copy_name(char *buffer, size_t size, const char *text);

#endif
