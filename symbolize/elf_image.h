/* The sections and symbols of a 64-bit ELF file in memory. libelf reads them in a sandbox, and every range is
 * checked against the file afterwards. */
#ifndef GPUCRASH_SYMBOLIZE_ELF_IMAGE_H
#define GPUCRASH_SYMBOLIZE_ELF_IMAGE_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/vec.h"

struct elf_section {
    const char *name; /* never null */
    uint32_t type, link, info;
    uint64_t flags, address, size;
    struct bytes bytes; /* absent for SHT_NOBITS, or if it lies outside the file */
};

struct elf_symbol {
    const char *name; /* never null */
    uint64_t value, size;
    uint32_t section; /* 0 unless it is a valid index */
    uint8_t type, other;
};

struct elf_image {
    struct bytes file;
    uint16_t machine, type;
    uint8_t abi_version;
    uint32_t flags;
    struct VEC(struct elf_section) sections; /* by index */
    struct VEC(struct elf_symbol) symbols;   /* by index, of .symtab or else .dynsym */
};

struct elf_relocation {
    uint64_t offset;
    uint32_t type, symbol;
    int64_t addend; /* 0 in a SHT_REL section, where it is in place */
};

bool elf_image_read(struct arena *arena, const char *name, struct bytes file, struct elf_image *image_out,
                    struct error *error);
/* The first section of exactly that name, or null. */
const struct elf_section *elf_section_named(const struct elf_image *image, const char *name);
/* Entry `index` of a SHT_REL or SHT_RELA section, whose `info` is the section that it patches; false past the end,
 * and for any other section. */
bool elf_relocation_at(const struct elf_section *section, size_t index, struct elf_relocation *relocation_out);

#endif
