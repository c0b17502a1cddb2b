#include "formats/dump_excerpt.h"

#include <elf.h>

#include "base/strbuf.h"
#include "formats/dump_index.h"

enum { NAMES_SECTION = 1, MAX_CHILDREN = 4 };

static const enum dump_section_type children_of[][MAX_CHILDREN] = {
    [DUMP_DEVICES] = {DUMP_CONTEXTS, DUMP_GRIDS, DUMP_SMS},
    [DUMP_CONTEXTS] = {DUMP_MODULES},
    [DUMP_MODULES] = {DUMP_RELOCATED_IMAGE},
    [DUMP_GRIDS] = {DUMP_PARAMETERS, DUMP_CONSTANT_BANKS},
    [DUMP_SMS] = {DUMP_BLOCKS},
    [DUMP_BLOCKS] = {DUMP_SHARED_MEMORY, DUMP_WARPS},
    [DUMP_WARPS] = {DUMP_UNIFORM_REGISTERS, DUMP_UNIFORM_PREDICATES, DUMP_BARRIERS, DUMP_LANES},
    [DUMP_LANES] = {DUMP_LOCAL_MEMORY, DUMP_REGISTERS, DUMP_PREDICATES, DUMP_BACKTRACE},
};

struct excerpt {
    struct arena *arena;
    const struct dump_reads *reads;
    const struct dump_index *index;
    bool with_thread_memory;
    FILE *stream;
    struct VEC(Elf64_Shdr) headers;
    struct strbuf names;
    struct excerpt_contents contents;
    uint64_t budget; /* sections may overlap in a corrupt dump, and the excerpt must not outgrow it for that */
};

static void put(struct excerpt *excerpt, struct bytes bytes) {
    if (bytes.size)
        fwrite(bytes.data, 1, bytes.size, excerpt->stream);
    excerpt->contents.size += bytes.size;
}

static void put_content(struct excerpt *excerpt, struct bytes bytes) {
    if (excerpt->contents.size + bytes.size > excerpt->budget)
        return;
    put(excerpt, bytes);
    VEC_LAST(&excerpt->headers)->sh_size += bytes.size;
}

/* `header` needs no name, offset or size. Returns the section's number. */
static uint32_t begin_section(struct excerpt *excerpt, const char *name, Elf64_Shdr header) {
    header.sh_name = (uint32_t)excerpt->names.length;
    header.sh_offset = excerpt->contents.size;
    strbuf_append(&excerpt->names, name, strlen(name) + 1);
    VEC_PUSH(excerpt->arena, &excerpt->headers, header);
    return (uint32_t)excerpt->headers.count - 1;
}

static bool was_used(const struct excerpt *excerpt, const struct dump_section *table, uint32_t row) {
    const struct dump_row key = {table->index, row};
    return map_find(&excerpt->reads->rows, &key, sizeof key) != NULL;
}

static bool keeps_row(const struct excerpt *excerpt, const struct dump_section *table, uint32_t row) {
    const bool chosen = table->type == DUMP_MODULES || table->type == DUMP_BLOCKS || table->type == DUMP_WARPS;
    return !chosen || was_used(excerpt, table, row);
}

static void count(struct excerpt_contents *contents, const struct dump_section *section) {
    contents->threads += section->type == DUMP_LANES ? dump_row_count(section) : 0;
    contents->code_objects += section->type == DUMP_RELOCATED_IMAGE;
    contents->code += section->type == DUMP_RELOCATED_IMAGE ? section->size : 0;
    contents->parameters += section->type == DUMP_PARAMETERS ? section->size : 0;
    if (section->type == DUMP_SHARED_MEMORY || section->type == DUMP_LOCAL_MEMORY)
        contents->thread_memory += section->size;
}

/* Copies the child of `from` that has `type`, with all below it, as a child of `to`. */
static void copy_tree(struct excerpt *excerpt, struct dump_row from, struct dump_row to, enum dump_section_type type) {
    const struct dump_section section = dump_find_child(excerpt->index, from, type);
    const bool is_thread_memory = type == DUMP_SHARED_MEMORY || type == DUMP_LOCAL_MEMORY;
    if (!section.bytes.data || (is_thread_memory && !excerpt->with_thread_memory))
        return;
    const uint32_t number = begin_section(excerpt, dump_section_name(excerpt->index, &section),
                                          (Elf64_Shdr){.sh_type = DUMP_TYPE_BASE + type,
                                                       .sh_addr = section.address,
                                                       .sh_link = to.section,
                                                       .sh_info = to.row,
                                                       .sh_entsize = section.row_size});
    count(&excerpt->contents, &section);
    if (type >= COUNT_OF(children_of) || !children_of[type][0]) {
        put_content(excerpt, section.bytes);
        return;
    }
    for (uint32_t row = 0; row < dump_row_count(&section); row++)
        if (keeps_row(excerpt, &section, row))
            put_content(excerpt, dump_row_bytes(&section, row));
    const uint64_t written = section.row_size ? excerpt->headers.items[number].sh_size / section.row_size : 0;
    for (uint32_t row = 0, kept = 0; row < dump_row_count(&section) && kept < written; row++) {
        if (!keeps_row(excerpt, &section, row))
            continue;
        /* Every grid's row stays, as a dump's identity rests on it; its parameters need not. */
        const bool has_children = type != DUMP_GRIDS || was_used(excerpt, &section, row);
        for (size_t i = 0; has_children && i < MAX_CHILDREN && children_of[type][i]; i++)
            copy_tree(excerpt, (struct dump_row){section.index, row}, (struct dump_row){number, kept},
                      children_of[type][i]);
        kept++;
    }
}

/* Ranges that touch become one section, so that every read that was made is whole in one again. */
static void copy_memory(struct excerpt *excerpt) {
    struct dump_memories ranges = excerpt->reads->ranges;
    VEC_SORT_BY(&ranges, address);
    uint64_t end = 0;
    VEC_EACH (range, &ranges) {
        if (range == ranges.items || range->address > end) {
            const struct dump_section source = dump_section_at(excerpt->index, range->section);
            begin_section(excerpt, dump_section_name(excerpt->index, &source),
                          (Elf64_Shdr){.sh_type = DUMP_TYPE_BASE + source.type, .sh_addr = range->address});
            end = range->address;
        }
        const struct bytes fresh = bytes_slice(range->bytes, end - range->address, range->address + range->size - end);
        put_content(excerpt, fresh);
        excerpt->contents.global_memory += fresh.size;
        end += fresh.size;
    }
}

/* A damaged dump may lack mappings, and a list that looked whole would make their addresses seem unmapped. */
static void put_bounds(struct excerpt *excerpt) {
    const struct cuda_dump *dump = excerpt->reads->dump;
    begin_section(excerpt, ".gpucrash.mappings", (Elf64_Shdr){.sh_type = DUMP_TYPE_BASE + DUMP_MAPPING_BOUNDS});
    for (size_t i = 0; i < dump->mappings.count && !dump->lost_sections; i++) {
        const uint64_t bounds[] = {dump->mappings.items[i].address, dump->mappings.items[i].size};
        put_content(excerpt, (struct bytes){(const uint8_t *)bounds, sizeof bounds});
    }
}

static void put_section_table(struct excerpt *excerpt, Elf64_Ehdr *header) {
    Elf64_Shdr *headers = excerpt->headers.items;
    headers[NAMES_SECTION].sh_offset = excerpt->contents.size;
    headers[NAMES_SECTION].sh_size = excerpt->names.length;
    put(excerpt, (struct bytes){(const uint8_t *)excerpt->names.data, excerpt->names.length});
    const bool extended = excerpt->headers.count >= SHN_LORESERVE;
    headers[0] = (Elf64_Shdr){.sh_size = extended ? excerpt->headers.count : 0};
    header->e_shoff = excerpt->contents.size;
    header->e_shentsize = sizeof *headers;
    header->e_shnum = extended ? 0 : (uint16_t)excerpt->headers.count;
    header->e_shstrndx = NAMES_SECTION;
    put(excerpt, (struct bytes){(const uint8_t *)headers, excerpt->headers.count * sizeof *headers});
}

bool dump_excerpt_write(struct arena *arena, const struct dump_reads *reads, bool with_thread_memory, FILE *stream,
                        struct excerpt_contents *contents_out) {
    const struct cuda_dump *dump = reads->dump;
    struct excerpt excerpt = {arena, reads, dump->index, with_thread_memory, stream, .budget = 2 * dump->file.size};
    Elf64_Ehdr header;
    memcpy(&header, dump->file.data, sizeof header);
    put(&excerpt, bytes_slice(dump->file, 0, sizeof header));
    begin_section(&excerpt, "", (Elf64_Shdr){0});
    begin_section(&excerpt, ".shstrtab", (Elf64_Shdr){.sh_type = SHT_STRTAB});
    begin_section(&excerpt, ".strtab", (Elf64_Shdr){.sh_type = SHT_STRTAB});
    put_content(&excerpt, dump_section_at(dump->index, dump->index->strings).bytes);
    copy_tree(&excerpt, (struct dump_row){0}, (struct dump_row){0}, DUMP_METADATA);
    copy_memory(&excerpt);
    copy_tree(&excerpt, (struct dump_row){0}, (struct dump_row){0}, DUMP_DEVICES);
    put_bounds(&excerpt);
    put_section_table(&excerpt, &header);
    strbuf_deinit(&excerpt.names);
    *contents_out = excerpt.contents;
    return fseek(stream, 0, SEEK_SET) == 0 && fwrite(&header, sizeof header, 1, stream) == 1 && fflush(stream) == 0 &&
           !ferror(stream);
}
