/* The stack frames that LLVM's sanitizers and its offload runtime print. */
#ifndef GPUCRASH_FORMATS_LOGS_LLVM_FRAMES_H
#define GPUCRASH_FORMATS_LOGS_LLVM_FRAMES_H

#include "formats/logs/dialect.h"

/* Adds `#N 0xPC [in] FUNCTION [at] FILE:LINE:COLUMN`, `... (MODULE+0xOFFSET)` or `(inlined by) ...` to `frames`.
 * False if the line is none of these. */
bool llvm_frame_read(struct log_parser *parser, struct frames *frames, const struct log_line *line);

#endif
