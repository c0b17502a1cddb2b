/* From the stacks of a report to the user's lines in them. */
#ifndef GPUCRASH_ANALYZER_LOGS_STACKS_H
#define GPUCRASH_ANALYZER_LOGS_STACKS_H

#include "analyzer/logs/findings.h"

/* Demangles and symbolizes the frames and gives them owners. Then sets the location, and the host lines that launched,
 * noticed, allocated and freed. */
void stacks_resolve(struct findings *findings, struct log_report *report);

/* Gives the device frames owners, and makes the user's innermost one the location unless there is one. */
void stacks_locate(const struct evidence *evidence, struct incident *incident);

#endif
