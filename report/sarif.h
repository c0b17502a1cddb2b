/* SARIF 2.1.0, as GitHub's code scanning takes it: a rule for each kind, and a result for each incident or bug. Paths
 * under the current folder are written relative to it, which is how a repository knows them. */
#ifndef GPUCRASH_REPORT_SARIF_H
#define GPUCRASH_REPORT_SARIF_H

#include <stdio.h>

#include "model/run.h"

struct sarif_result {
    const struct incident *incident;
    const char *input;  /* stands in for the location where no line of the user's is known; may be null */
    const char *status; /* of its bug; may be null */
    uint64_t count;
};

struct sarif_results VEC(struct sarif_result);

void sarif_report(struct arena *arena, FILE *stream, const struct sarif_results *results);
void sarif_report_run(struct arena *arena, FILE *stream, const struct run *run);

#endif
