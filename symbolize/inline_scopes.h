/* The inlined calls around an address, by `.debug_info`: for `nvcc -G`, AMD and host code. libdwarf reads it, in a
 * sandbox. */
#ifndef GPUCRASH_SYMBOLIZE_INLINE_SCOPES_H
#define GPUCRASH_SYMBOLIZE_INLINE_SCOPES_H

#include "symbolize/elf_image.h"

struct inline_call {
    const char *callee;  /* mangled where the compiler recorded that; may be null */
    uint32_t file, line; /* of the call; `file` is a number of the line table's unit */
};

struct inline_calls {
    const char *build_folder;              /* may be null */
    struct VEC(struct inline_call) nested; /* innermost first */
};

struct inline_scopes;

/* Null if the file has no .debug_info. `section_addresses` is as for debug_section_load. */
struct inline_scopes *inline_scopes_open(struct arena *arena, const struct elf_image *image,
                                         const uint64_t *section_addresses);
/* Looks in the unit whose lines are at `line_unit` in .debug_line; a unit with no entry has no calls. False if the
 * information is corrupt. */
bool inline_scopes_at(struct inline_scopes *scopes, uint64_t line_unit, uint64_t address,
                      struct inline_calls *calls_out);

#endif
