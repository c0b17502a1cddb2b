/* The `.gpucrash` file: a project's standing options, as `key = value` lines (docs/explain.md). */
#ifndef GPUCRASH_CLI_PROJECT_FILE_H
#define GPUCRASH_CLI_PROJECT_FILE_H

#include "analyzer/explain.h"

/* Adds the settings of the nearest such file, in the working folder or above it, if there is one. */
bool project_file_apply(struct arena *arena, struct explain_options *options, struct error *error);

#endif
