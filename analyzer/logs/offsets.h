/* Turns the offsets that a log leaves into lines, with the code objects and executables that were given as inputs. */
#ifndef GPUCRASH_ANALYZER_LOGS_OFFSETS_H
#define GPUCRASH_ANALYZER_LOGS_OFFSETS_H

#include "analyzer/logs/findings.h"

/* Replaces the device frames by their inline chains, where the code is at hand and fits the report. */
void offsets_resolve_device(struct findings *findings, struct log_report *report);
/* Likewise for the frames of a host stack that lie in one of the executables. */
void offsets_resolve_host(struct findings *findings, struct frames *frames);

#endif
