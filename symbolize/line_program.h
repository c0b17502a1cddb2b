/* Decodes `.debug_line`: DWARF 2 to 5, with NVIDIA's extension for inlining, which no DWARF library reads rightly.
 *
 * The extension gives each row a context: the number, from 1 and in order of emission within its sequence, of the
 * row that is its call site. So rows must never be sorted. */
#ifndef GPUCRASH_SYMBOLIZE_LINE_PROGRAM_H
#define GPUCRASH_SYMBOLIZE_LINE_PROGRAM_H

#include "base/bytes.h"
#include "base/vec.h"

struct address_range {
    uint64_t start, end;
};

struct line_sections {
    struct bytes line, line_strings, strings; /* .debug_line, .debug_line_str, .debug_str */
};

struct line_unit {
    uint64_t offset, next_offset;
    unsigned version, offset_size;
    unsigned instruction_size, line_range, opcode_base;
    int line_base;
    struct bytes operand_counts;
    struct bytes tables; /* directories and files, and NVIDIA's name base */
    struct bytes program;
};

struct line_file {
    const char *directory, *name; /* either may be null */
    uint64_t modified, size;
};

struct line_files {
    struct VEC(struct line_file) by_number;
    uint64_t name_base; /* added to a row's name */
};

#define LINE_NO_NAME UINT32_MAX

struct line_row {
    uint64_t address;
    uint32_t file, line;
    uint32_t context;  /* 0 unless it was inlined */
    uint32_t name;     /* of the inlined function, as an offset into .debug_str */
    bool file_was_set; /* since the row before */
};

struct line_rows VEC(struct line_row);

/* False if the header is corrupt. `next_offset` is set even then, and is 0 if no unit can follow. */
bool line_unit_read(struct bytes section, uint64_t offset, struct line_unit *unit_out);
/* As many files as can be read. */
struct line_files line_unit_files(struct arena *arena, const struct line_sections *sections,
                                  const struct line_unit *unit);
/* Replaces `rows` with the sequence at the cursor, which reads the unit's program, and gives the address at which it
 * ends. False if the program stops before the sequence does. */
bool line_sequence_read(struct arena *arena, const struct line_unit *unit, struct cursor *program,
                        struct line_rows *rows, uint64_t *end_out);

#endif
