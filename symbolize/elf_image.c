#include "symbolize/elf_image.h"

#include <gelf.h>

#include "base/sandbox.h"

enum { MAX_SECTIONS = 4 * 1000 * 1000, MAX_SYMBOLS = 16 * 1000 * 1000 };

/* The child's reply: this, then the section headers, then the symbols. */
struct listing {
    GElf_Ehdr header;
    size_t sections, symbols, section_names, symbol_names;
    char problem[128];
};

struct listed_symbol {
    GElf_Sym symbol;
    Elf32_Word section;
};

static void list_symbols(Elf_Scn *table, Elf_Scn *extension, struct listing *listing, struct strbuf *reply) {
    Elf_Data *symbols = elf_getdata(table, NULL), *indices = elf_getdata(extension, NULL);
    struct listed_symbol listed = {0};
    while (listing->symbols < MAX_SYMBOLS &&
           gelf_getsymshndx(symbols, indices, (int)listing->symbols, &listed.symbol, &listed.section)) {
        if (listed.symbol.st_shndx != SHN_XINDEX)
            listed.section = listed.symbol.st_shndx < SHN_LORESERVE ? listed.symbol.st_shndx : 0;
        strbuf_append(reply, &listed, sizeof listed);
        listing->symbols++;
    }
}

static void list_contents(Elf *elf, struct listing *listing, struct strbuf *reply) {
    Elf_Scn *table = NULL, *extension = NULL;
    GElf_Shdr header;
    for (Elf_Scn *section; listing->sections < MAX_SECTIONS && (section = elf_getscn(elf, listing->sections)) &&
                           gelf_getshdr(section, &header);
         listing->sections++) {
        strbuf_append(reply, &header, sizeof header);
        if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !table)) {
            table = section;
            listing->symbol_names = header.sh_link;
        } else if (header.sh_type == SHT_SYMTAB_SHNDX) {
            extension = section;
        }
    }
    if (table)
        list_symbols(table, extension, listing, reply);
}

static void serve(void *context, struct bytes request, struct strbuf *reply) {
    (void)request;
    const struct bytes *file = context;
    /* libelf takes a writable pointer, but only reads through it here. */
    const union {
        const uint8_t *constant;
        char *writable;
    } image = {file->data};
    struct listing listing = {0};
    strbuf_extend(reply, sizeof listing);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(image.writable, file->size);
    if (elf && gelf_getehdr(elf, &listing.header) && elf_getshdrstrndx(elf, &listing.section_names) == 0)
        list_contents(elf, &listing, reply);
    if (!listing.sections) {
        const char *problem = elf_errmsg(0);
        strncpy(listing.problem, problem ? problem : "its section table is missing or cut off",
                sizeof listing.problem - 1);
    }
    memcpy(reply->data, &listing, sizeof listing);
    elf_end(elf);
}

static const char *name_in(const struct elf_image *image, size_t table, uint64_t offset) {
    const struct bytes names = table < image->sections.count ? image->sections.items[table].bytes : (struct bytes){0};
    /* Searching a table that does not end in a NUL would cost its size for every name. */
    const char *name = names.size && !names.data[names.size - 1] ? bytes_string(names, offset) : NULL;
    return name ? name : "";
}

static void take_sections(struct arena *arena, const struct listing *listing, struct bytes headers,
                          struct elf_image *image) {
    for (size_t at = 0; at < headers.size; at += sizeof(GElf_Shdr)) {
        GElf_Shdr header;
        memcpy(&header, headers.data + at, sizeof header);
        const bool has_bytes = header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL;
        VEC_PUSH(arena, &image->sections,
                 (struct elf_section){"", header.sh_type, header.sh_link, header.sh_info, header.sh_flags,
                                      header.sh_addr, header.sh_size,
                                      has_bytes ? bytes_slice(image->file, header.sh_offset, header.sh_size)
                                                : (struct bytes){0}});
    }
    for (size_t i = 0; i < image->sections.count; i++)
        image->sections.items[i].name =
            name_in(image, listing->section_names, bytes_u32(headers, i * sizeof(GElf_Shdr)));
}

static void take_symbols(struct arena *arena, const struct listing *listing, struct bytes symbols,
                         struct elf_image *image) {
    for (size_t at = 0; at < symbols.size; at += sizeof(struct listed_symbol)) {
        struct listed_symbol listed;
        memcpy(&listed, symbols.data + at, sizeof listed);
        VEC_PUSH(arena, &image->symbols,
                 (struct elf_symbol){name_in(image, listing->symbol_names, listed.symbol.st_name),
                                     listed.symbol.st_value, listed.symbol.st_size,
                                     listed.section < image->sections.count ? listed.section : 0,
                                     GELF_ST_TYPE(listed.symbol.st_info), listed.symbol.st_other});
    }
}

static bool take_reply(struct arena *arena, const char *name, const struct strbuf *reply, struct elf_image *image,
                       struct error *error) {
    struct cursor cursor = {{(const uint8_t *)reply->data, reply->length}};
    struct listing listing;
    const struct bytes start = cursor_take(&cursor, sizeof listing);
    if (!start.data)
        return FAIL(error, "%s: is too corrupt for libelf to read", name);
    memcpy(&listing, start.data, sizeof listing);
    if (!listing.sections || listing.sections > MAX_SECTIONS || listing.symbols > MAX_SYMBOLS)
        return FAIL(error, "%s: is not a whole ELF file: %.*s", name, (int)sizeof listing.problem, listing.problem);
    if (listing.header.e_ident[EI_CLASS] != ELFCLASS64 || listing.header.e_ident[EI_DATA] != ELFDATA2LSB)
        return FAIL(error, "%s: is not a 64-bit little-endian ELF file", name);
    image->machine = listing.header.e_machine;
    image->type = listing.header.e_type;
    image->abi_version = listing.header.e_ident[EI_ABIVERSION];
    image->flags = listing.header.e_flags;
    take_sections(arena, &listing, cursor_take(&cursor, listing.sections * sizeof(GElf_Shdr)), image);
    take_symbols(arena, &listing, cursor_take(&cursor, listing.symbols * sizeof(struct listed_symbol)), image);
    return true;
}

bool elf_image_read(struct arena *arena, const char *name, struct bytes file, struct elf_image *image_out,
                    struct error *error) {
    struct strbuf reply = {0};
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION /* where a fork takes most of the time */
    serve(&file, (struct bytes){0}, &reply);
#else
    struct sandbox sandbox = {.serve = serve, .context = &file, .cpu_seconds = 10};
    if (!sandbox_call(&sandbox, (struct bytes){0}, &reply))
        strbuf_truncate(&reply, 0);
    sandbox_stop(&sandbox);
#endif
    *image_out = (struct elf_image){.file = file};
    const bool taken = take_reply(arena, name, &reply, image_out, error);
    strbuf_deinit(&reply);
    return taken;
}

const struct elf_section *elf_section_named(const struct elf_image *image, const char *name) {
    VEC_EACH (section, &image->sections)
        if (strcmp(section->name, name) == 0)
            return section;
    return NULL;
}

bool elf_relocation_at(const struct elf_section *section, size_t index, struct elf_relocation *relocation_out) {
    const size_t size = section->type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    if ((section->type != SHT_RELA && section->type != SHT_REL) || index >= section->bytes.size / size)
        return false;
    const struct bytes entry = bytes_slice(section->bytes, index * size, size);
    *relocation_out = (struct elf_relocation){bytes_u64(entry, 0), bytes_u32(entry, 8), bytes_u32(entry, 12),
                                              (int64_t)bytes_u64(entry, 16)};
    return true;
}
