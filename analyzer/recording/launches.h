/* What the latest launches say of an incident. They hold only the last few hundred, and the GPU may lag behind them,
 * so a launch is never more than likely. */
#ifndef GPUCRASH_ANALYZER_RECORDING_LAUNCHES_H
#define GPUCRASH_ANALYZER_RECORDING_LAUNCHES_H

#include "analyzer/recording/journals.h"

/* The numbers of the first and the last launch that may have been the faulting one; 0 if none is known. */
struct launch_window {
    uint64_t first, last;
};

/* Adds the launch of the incident's kernel or, if that is not known, the last kernels that were launched. */
struct launch_window launches_annotate(struct evidence *evidence, struct recorded_process *process,
                                       struct incident *incident);

#endif
