/* Failures that no dump or log reports: an error that the program did not print, and a time limit that it passed. */
#ifndef GPUCRASH_ANALYZER_RECORDING_UNREPORTED_H
#define GPUCRASH_ANALYZER_RECORDING_UNREPORTED_H

#include "analyzer/recording/journals.h"

/* Adds them as incidents, unless another witness shows a kernel's failure, which they would only repeat. */
void unreported_add(struct evidence *evidence);
/* Gives an incident that has no line the host line at which its process first got the error. */
void unreported_add_notice(struct evidence *evidence, struct recorded_process *process, struct incident *incident);

#endif
