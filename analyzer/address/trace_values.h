/* Turns a route into a trace's steps and values. */
#ifndef GPUCRASH_ANALYZER_ADDRESS_TRACE_VALUES_H
#define GPUCRASH_ANALYZER_ADDRESS_TRACE_VALUES_H

#include "analyzer/address/trace.h"

struct trace *trace_create(struct program *program);
void trace_append(struct trace *trace, const struct flow_leg *leg);
/* The value that `location` holds after the last step. */
uint32_t trace_read(struct trace *trace, unsigned location);
uint32_t trace_read_operand(struct trace *trace, struct sass_operand operand);
/* Declares that the thread stopped after the last step. */
void trace_mark_survivors(struct trace *trace);
/* Extends `is_wanted` to what those values depend on, and sets `is_relevant`. */
void trace_slice(struct trace *trace);

#endif
