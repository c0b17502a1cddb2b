/* Three mistakes that NVIDIA's assembler makes in the rows of a sequence. Its disassembler and compute-sanitizer
 * repeat them, and each can hand a user's frame to a framework. */
#ifndef GPUCRASH_SYMBOLIZE_LINE_REPAIR_H
#define GPUCRASH_SYMBOLIZE_LINE_REPAIR_H

#include "symbolize/line_program.h"

/* A row that was emitted twice was counted once, so later contexts are off by one. Drops the twin. */
void line_repair_numbering(struct line_rows *rows);

/* A row that exists only as an outermost call site can lack its change of file. Gives the file of row `index`. */
uint32_t line_repair_file(const struct line_rows *rows, struct address_range function, size_t index);

/* Where a level is missing from a chain, the row below it can bear that level's name. Gives the name of row `index`. */
uint32_t line_repair_name(const struct line_rows *rows, size_t index);

#endif
