/* The notes and advice that depend on what sort of log told of a fault. */
#ifndef GPUCRASH_ANALYZER_LOGS_NEXT_STEPS_H
#define GPUCRASH_ANALYZER_LOGS_NEXT_STEPS_H

#include "analyzer/logs/findings.h"

/* Call it once the witnesses are merged, since a better one may have made a step needless. */
void next_steps_add(const struct evidence *evidence, struct finding *finding);

#endif
