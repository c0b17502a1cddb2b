/* GitHub's flavour of Markdown, short enough for a job summary. */
#ifndef GPUCRASH_REPORT_MARKDOWN_H
#define GPUCRASH_REPORT_MARKDOWN_H

#include <stdio.h>

#include "model/run.h"

/* GitHub takes 1 MiB a step, so incidents past either limit are only counted. */
enum { MARKDOWN_MAX_INCIDENTS = 25, MARKDOWN_MAX_INCIDENT_BYTES = 512 * 1024 };

void markdown_report_incidents(struct arena *arena, FILE *stream, const struct incidents *incidents);
void markdown_report_run(struct arena *arena, FILE *stream, const struct run *run);

#endif
