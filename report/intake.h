/* The summary of an `ingest`: what was stored, and which bugs are new. */
#ifndef GPUCRASH_REPORT_INTAKE_H
#define GPUCRASH_REPORT_INTAKE_H

#include "model/bug.h"
#include "report/terminal.h"

void intake_print_text(struct arena *arena, const struct terminal *terminal, const struct intake *intake);
/* With the examples of the bugs that are not ignored. */
void intake_print_markdown(struct arena *arena, FILE *stream, const struct intake *intake);

#endif
