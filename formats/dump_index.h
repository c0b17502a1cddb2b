/* The section table of a CUDA core dump, walked in place.
 *
 * A child section names its parent table in sh_link and the row in sh_info. Lanes own 19 in 20 of a million sections
 * and few are ever asked for, so theirs are indexed only as runs of neighbours. */
#ifndef GPUCRASH_FORMATS_DUMP_INDEX_H
#define GPUCRASH_FORMATS_DUMP_INDEX_H

#include "formats/cuda_dump.h"

/* 100 times what a full H100 writes. */
enum { DUMP_MAX_SECTIONS = 100 * 1000 * 1000 };

#define DUMP_TYPE_BASE 0x80000000U

struct dump_section {
    uint32_t index; /* 0 if there is no such section */
    uint32_t type;  /* enum dump_section_type; 0 for a standard ELF section */
    struct dump_row parent;
    uint64_t address, size, row_size;
    struct bytes bytes; /* absent if they lie outside the file */
};

struct dump_index {
    struct bytes file, headers;
    size_t header_size;
    uint32_t count, names, strings; /* `names` and `strings` are .shstrtab and .strtab, or 0 */
    uint64_t lost;
    struct VEC(struct dump_run) runs;
};

bool dump_index_read(struct arena *arena, const char *path, struct bytes file, struct dump_index *index_out,
                     struct error *error);

struct dump_section dump_section_at(const struct dump_index *index, uint32_t number);
/* The row's first child of that type. The row {0, 0} is the parent of the top-level sections. */
struct dump_section dump_find_child(const struct dump_index *index, struct dump_row parent,
                                    enum dump_section_type type);
/* The child of the same row and type that follows `section`. Not for the children of lanes. */
struct dump_section dump_next_sibling(const struct dump_index *index, const struct dump_section *section);

/* "" if it has none. */
const char *dump_section_name(const struct dump_index *index, const struct dump_section *section);

uint32_t dump_row_count(const struct dump_section *table);
/* Absent past the last row. */
struct bytes dump_row_bytes(const struct dump_section *table, uint32_t row);

#endif
