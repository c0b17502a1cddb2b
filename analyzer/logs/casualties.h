/* Who reported a fault, where only the launcher says so: srun and mpirun name the rank, pid or host that died. */
#ifndef GPUCRASH_ANALYZER_LOGS_CASUALTIES_H
#define GPUCRASH_ANALYZER_LOGS_CASUALTIES_H

#include "analyzer/logs/findings.h"

/* Later ones are ignored. */
enum { CASUALTIES_MAX = 4096 };

void casualties_add(struct findings *findings, const struct log_casualty *casualty);
/* Completes the processes of the findings, once the log has been read. */
void casualties_apply(struct findings *findings);

#endif
