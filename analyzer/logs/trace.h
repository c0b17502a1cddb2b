/* What an AMD_LOG_LEVEL trace shows of each process: its allocations, and the kernels that may still be running. */
#ifndef GPUCRASH_ANALYZER_LOGS_TRACE_H
#define GPUCRASH_ANALYZER_LOGS_TRACE_H

#include "analyzer/logs/findings.h"

enum {
    TRACE_MAX_PROCESSES = 1024,
    TRACE_MAX_ADDRESSES = 64 * 1024, /* at which something was allocated */
    TRACE_MAX_NAME_BYTES = 4 * 1024 * 1024,
    TRACE_MAX_LOOKUPS = 1024, /* faults whose address is looked up */
};

void trace_add(struct findings *findings, const struct log_trace_event *event);
/* Adds the kernel, the allocation and the pid to a fault, as the trace stands now. Returns false if the trace does not
 * show which of its processes had it. With `dry_run` it only tells that. */
bool trace_apply(const struct findings *findings, struct finding *finding, bool dry_run);
/* Whether it passed a limit. */
bool trace_is_incomplete(const struct trace *trace);

#endif
