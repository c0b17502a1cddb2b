/* One bug on the page: its source, facts, stack and next steps. */
#ifndef GPUCRASH_REPORT_HTML_CARD_H
#define GPUCRASH_REPORT_HTML_CARD_H

#include <stdio.h>

#include "model/bug.h"

/* The card's id is "bug-" and the signature. */
void html_card(struct arena *arena, FILE *stream, const struct bug *bug);
void html_status(FILE *stream, enum bug_status status);

#endif
