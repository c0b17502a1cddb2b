/* From a log to its incidents. */
#ifndef GPUCRASH_ANALYZER_LOGS_H
#define GPUCRASH_ANALYZER_LOGS_H

#include "analyzer/evidence.h"

/* Reads a log to its end, or an AMD core file, and adds its testimony to `evidence`. */
bool logs_testify(struct evidence *evidence, struct input *input, struct error *error);

#endif
