/* Folds the faults of one kind at one site, in whatever process, into one incident. */
#ifndef GPUCRASH_ANALYZER_LOGS_FOLDING_H
#define GPUCRASH_ANALYZER_LOGS_FOLDING_H

#include "analyzer/logs/findings.h"

/* Returns the first of each site, the earliest first. Its incident has its origin, and counts the others. */
struct finding_list findings_fold(struct arena *arena, const struct finding_list *faults);

#endif
