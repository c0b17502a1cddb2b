/* Reads back what `explain --json` prints. Fields that it does not know are passed over, as a later release may add
 * them; a known field of the wrong type is an error that names it. */
#ifndef GPUCRASH_FORMATS_REPORT_JSON_H
#define GPUCRASH_FORMATS_REPORT_JSON_H

#include "base/bytes.h"
#include "base/error.h"
#include "model/run.h"

/* Of a file. Parsing takes about ten times as much memory. */
enum { REPORT_JSON_MAX_SIZE = 256 << 20 };

/* Reads the report at the start of `text`, and moves `text` past it and the white space after it: several may follow
 * one another. `name` is for messages. */
bool report_json_read(struct arena *arena, const char *name, struct bytes *text, struct run *run_out,
                      struct error *error);

#endif
