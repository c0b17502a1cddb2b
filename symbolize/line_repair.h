/* Three mistakes that NVIDIA's assembler makes in the rows of a sequence. Its disassembler and compute-sanitizer
 * repeat them, and each can hand a user's frame to a framework. */
#ifndef GPUCRASH_SYMBOLIZE_LINE_REPAIR_H
#define GPUCRASH_SYMBOLIZE_LINE_REPAIR_H

#include "symbolize/line_program.h"

/* A row that was emitted twice was counted once, so later contexts are off by one. Drops the twin. */
void line_repair_numbering(struct line_rows *rows);

/* A row that exists only as an outermost call site can lack its change of file. Gives the file of row `index`. */
uint32_t line_repair_file(const struct line_rows *rows, struct address_range function, size_t index);

struct repaired_name {
    uint32_t name;
    bool from_other_file; /* it was carried over from a row of another file, and no row confirms it */
};

/* A name is written only when the context changes, so a second function that is called from the same line keeps the
 * first one's; and where a level is missing, the row that makes the context has that level's. Gives the name of row
 * `index`, whose context must be a row before it, by the other rows of its line. */
struct repaired_name line_repair_name(const struct line_rows *rows, size_t index);

#endif
