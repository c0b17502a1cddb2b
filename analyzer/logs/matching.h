/* Finds the findings that tell of one fault, and has the most telling of them absorb the others. */
#ifndef GPUCRASH_ANALYZER_LOGS_MATCHING_H
#define GPUCRASH_ANALYZER_LOGS_MATCHING_H

#include "analyzer/logs/findings.h"

/* Returns those that are left: one for each fault of each process, in no order. */
struct finding_list findings_match(struct arena *arena, const struct finding_list *findings);

#endif
