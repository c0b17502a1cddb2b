/* From an address to its source lines, by `.debug_line`. The section is indexed once; the rows of a sequence and the
 * files of a unit are kept only when an address falls in them. */
#ifndef GPUCRASH_SYMBOLIZE_LINE_TABLE_H
#define GPUCRASH_SYMBOLIZE_LINE_TABLE_H

#include "symbolize/line_program.h"

enum { MAX_INLINE_DEPTH = 512 };

/* What the compiler recorded of a source file; 0 where it recorded nothing. */
struct source_stamp {
    uint64_t modified, size;
};

struct source_place {
    uint32_t file, line; /* `file` is a number of the chain's unit */
    const char *symbol;  /* of an inlined function; null for the outermost place, or if it cannot be trusted */
};

/* Innermost first. */
struct source_places VEC(struct source_place);

struct line_chain {
    struct table_unit *unit;
    uint64_t unit_offset; /* in .debug_line, by which .debug_info knows the unit */
    struct source_places places;
};

struct line_table;

/* `by_nvidia` has the known mistakes of NVIDIA's assembler and linker put right. */
struct line_table *line_table_index(struct arena *arena, const struct line_sections *sections, bool by_nvidia);
bool line_table_is_damaged(const struct line_table *table);

/* False if no row of `function` covers the address. */
bool line_table_chain(struct line_table *table, uint64_t address, struct address_range function,
                      struct line_chain *chain_out);
/* The path of one of the unit's files, or null. A relative one is put under `build_folder`, unless that is null. */
const char *line_table_path(struct line_table *table, struct table_unit *unit, uint32_t file, const char *build_folder);
/* The stamp of a path that line_table_path has given. */
struct source_stamp line_table_stamp(const struct line_table *table, const char *path);

#endif
