/* Adds what one witness knows to another's account of the same fault. */
#ifndef GPUCRASH_ANALYZER_LOGS_ABSORB_H
#define GPUCRASH_ANALYZER_LOGS_ABSORB_H

#include "analyzer/logs/findings.h"

/* A field is taken where the fault lacks it, or is less sure of it, and its evidence comes along. An echo gives only
 * where it was noticed, and the process. */
void finding_absorb(struct arena *arena, struct finding *fault, struct finding *witness);

#endif
