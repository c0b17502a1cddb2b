/* The answer to a query, as a table: for a terminal, a spreadsheet or a job summary. */
#ifndef GPUCRASH_REPORT_ANSWER_H
#define GPUCRASH_REPORT_ANSWER_H

#include "model/bug.h"
#include "report/terminal.h"

void answer_print_text(struct arena *arena, const struct terminal *terminal, const struct answer *answer);
/* Every value in full, under the names that JSON has for it. */
void answer_print_csv(struct arena *arena, FILE *stream, const struct answer *answer);
/* The table, and then the bugs that have an example. */
void answer_print_markdown(struct arena *arena, FILE *stream, const struct answer *answer);

#endif
