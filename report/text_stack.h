/* Stacks in the text report: the user's frames, with the frameworks' folded away. */
#ifndef GPUCRASH_REPORT_TEXT_STACK_H
#define GPUCRASH_REPORT_TEXT_STACK_H

#include "model/incident.h"
#include "report/terminal.h"

/* Where a row's value starts, after its name. */
enum { TEXT_VALUE_COLUMN = 10 };

/* The device stack, unless it says no more than the location; with `all_frames`, unfolded and with the host's. */
void text_stack_of_incident(struct arena *arena, const struct terminal *terminal, bool all_frames,
                            const struct incident *incident);

#endif
