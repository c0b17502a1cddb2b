/* One incident from many witnesses. */
#ifndef GPUCRASH_ANALYZER_WITNESSES_H
#define GPUCRASH_ANALYZER_WITNESSES_H

#include "analyzer/evidence.h"

/* Merges the testimonies into the run's incidents, the first fault first. */
void witnesses_merge(struct evidence *evidence);

#endif
