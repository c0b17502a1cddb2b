/* One self-contained page about the stored bugs. It loads nothing, and reads whole without its script, which only
 * sorts and filters. */
#ifndef GPUCRASH_REPORT_HTML_PAGE_H
#define GPUCRASH_REPORT_HTML_PAGE_H

#include <stdio.h>

#include "model/bug.h"

/* `answer` is grouped by bug. */
void html_page(struct arena *arena, FILE *stream, const char *title, const struct answer *answer);

#endif
