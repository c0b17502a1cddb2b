/* The next steps that follow from what an incident still lacks, whichever input it came from. */
#ifndef GPUCRASH_ANALYZER_ADVICE_H
#define GPUCRASH_ANALYZER_ADVICE_H

#include "analyzer/evidence.h"

/* Also names the incident's framework, if its frames or its kernel show one. */
void advise(const struct evidence *evidence, struct incident *incident);

#endif
