#include "symbolize/debug_sections.h"

#include <elf.h>
#include <zlib.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZLIB = 1, COMPRESSED_WITH_ZSTD = 2 };
/* DWARF shrinks to about a fifth. A header that promises far more is corrupt. */
enum { MAX_RATIO = 200, MAX_DECOMPRESSED_SIZE = 2000 * 1000 * 1000 };
enum { R_CUDA_32 = 1, R_CUDA_64 = 2, R_CUDA_G32 = 3, R_CUDA_G64 = 4 };

static struct bytes decompress(struct arena *arena, struct bytes section) {
    const struct bytes packed = bytes_slice(section, sizeof(Elf64_Chdr), section.size - sizeof(Elf64_Chdr));
    const uint32_t method = bytes_u32(section, offsetof(Elf64_Chdr, ch_type));
    const uint64_t size = bytes_u64(section, offsetof(Elf64_Chdr, ch_size));
    if (!packed.data || size > MAX_DECOMPRESSED_SIZE || size / MAX_RATIO > packed.size)
        return (struct bytes){0};
    uint8_t *data = arena_alloc(arena, size, 1);
    uLongf length = size;
    const bool whole =
        method == COMPRESSED_WITH_ZLIB
            ? uncompress(data, &length, packed.data, packed.size) == Z_OK && length == size
            : method == COMPRESSED_WITH_ZSTD && ZSTD_decompress(data, size, packed.data, packed.size) == size;
    return whole ? (struct bytes){data, size} : (struct bytes){0};
}

static void apply(const struct elf_image *image, const uint64_t *section_addresses, const struct elf_section *table,
                  uint8_t *data, size_t size) {
    const struct bytes target = {data, size};
    struct elf_relocation relocation;
    for (size_t i = 0; elf_relocation_at(table, i, &relocation); i++) {
        const size_t width = relocation.type == R_CUDA_64 || relocation.type == R_CUDA_G64   ? 8
                             : relocation.type == R_CUDA_32 || relocation.type == R_CUDA_G32 ? 4
                                                                                             : 0;
        if (!width || relocation.symbol >= image->symbols.count || !bytes_has(target, relocation.offset, width))
            continue;
        const struct elf_symbol *symbol = &image->symbols.items[relocation.symbol];
        const uint64_t addend =
            table->type == SHT_RELA ? (uint64_t)relocation.addend : bytes_uint(target, relocation.offset, width);
        const uint64_t value = section_addresses[symbol->section] + symbol->value + addend;
        memcpy(data + relocation.offset, &value, width);
    }
}

struct bytes debug_section_load(struct arena *arena, const struct elf_image *image, const uint64_t *section_addresses,
                                const char *name) {
    const struct elf_section *section = elf_section_named(image, name);
    if (!section)
        return (struct bytes){0};
    const struct bytes content = section->flags & SHF_COMPRESSED ? decompress(arena, section->bytes) : section->bytes;
    if (!section_addresses || !content.size)
        return content;
    uint8_t *copy = memcpy(arena_alloc(arena, content.size, 1), content.data, content.size);
    size_t tables_left = 2; /* one with addends and one without */
    VEC_EACH (table, &image->sections) {
        if ((table->type == SHT_REL || table->type == SHT_RELA) && table->info == section - image->sections.items &&
            tables_left) {
            apply(image, section_addresses, table, copy, content.size);
            tables_left--;
        }
    }
    return (struct bytes){copy, content.size};
}
