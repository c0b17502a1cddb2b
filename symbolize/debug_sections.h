/* A code object's DWARF sections, ready to read: decompressed, and relocated if it is a plain cubin. */
#ifndef GPUCRASH_SYMBOLIZE_DEBUG_SECTIONS_H
#define GPUCRASH_SYMBOLIZE_DEBUG_SECTIONS_H

#include "symbolize/elf_image.h"

/* `section_addresses` is null for a file with addresses of its own; else it has one for each section, and the
 * relocations are applied to a copy. Absent bytes if there is no such section, or it cannot be decompressed. */
struct bytes debug_section_load(struct arena *arena, const struct elf_image *image, const uint64_t *section_addresses,
                                const char *name);

#endif
