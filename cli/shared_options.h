/* Options that several commands take. */
#ifndef GPUCRASH_CLI_SHARED_OPTIONS_H
#define GPUCRASH_CLI_SHARED_OPTIONS_H

#include "analyzer/explain.h"
#include "cli/command.h"
#include "report/text.h"

/* --user, --framework, --source-dir, --source-map, --labels, --code. */
extern const struct option_spec analysis_options[];
/* Reads them, and the nearest `.gpucrash` file. */
bool analysis_options_read(const struct invocation *call, struct explain_options *options_out, struct error *error);

/* --frames, --verbose. */
extern const struct option_spec text_report_options[];
struct text_options text_report_options_read(const struct invocation *call);

#endif
