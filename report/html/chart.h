/* The page's charts. They are made of plain elements, so that their text keeps its size on any screen. */
#ifndef GPUCRASH_REPORT_HTML_CHART_H
#define GPUCRASH_REPORT_HTML_CHART_H

#include <stdio.h>

#include "model/bug.h"

/* Failed and other runs for each step, with the arrival of bugs marked. */
void html_chart_runs(struct arena *arena, FILE *stream, const struct answer *answer);
void html_chart_sparkline(FILE *stream, const struct timeline *timeline, const struct group *group);

#endif
