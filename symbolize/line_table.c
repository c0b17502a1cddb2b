#include "symbolize/line_table.h"

#include "base/map.h"
#include "base/text.h"
#include "symbolize/line_repair.h"

struct table_unit {
    struct line_unit header;
    struct line_files files;
    bool has_files;
    bool has_names, names_are_lost;
    uint32_t last_name;
    uint64_t name_base;
};

struct sequence {
    struct address_range range;
    struct table_unit *unit;
    size_t position; /* in the unit's program */
    struct line_rows rows;
};

struct line_table {
    struct arena *arena;
    struct line_sections sections;
    bool by_nvidia, damaged;
    struct VEC(struct sequence) sequences; /* by address */
    struct map stamp_positions;
    struct VEC(struct source_stamp) stamps;
};

static const struct line_files *files_of(struct line_table *table, struct table_unit *unit) {
    if (!unit->has_files)
        unit->files = line_unit_files(table->arena, &table->sections, &unit->header);
    unit->has_files = true;
    return &unit->files;
}

static bool starts_string(struct bytes strings, uint64_t offset) {
    return offset < strings.size && (!offset || !strings.data[offset - 1]);
}

/* The device linker joins the units' names and leaves every base at 0, so a unit's names begin where those of the
 * units before it end. */
static void choose_name_base(struct line_table *table, struct table_unit *unit, uint64_t names_end) {
    unit->name_base = files_of(table, unit)->name_base;
    if (!unit->name_base && names_end < table->sections.strings.size)
        unit->name_base = names_end;
    unit->has_names = true;
}

static void check_names(struct line_table *table, struct table_unit *unit, const struct line_rows *rows,
                        uint64_t names_end) {
    VEC_EACH (row, rows) {
        if (!row->context || row->name == LINE_NO_NAME)
            continue;
        if (!unit->has_names)
            choose_name_base(table, unit, names_end);
        unit->names_are_lost |= !starts_string(table->sections.strings, unit->name_base + row->name);
        if (row->name > unit->last_name)
            unit->last_name = row->name;
    }
}

static void index_unit(struct line_table *table, struct table_unit *unit, struct line_rows *rows, uint64_t *names_end) {
    for (struct cursor program = {unit->header.program}; cursor_left(&program);) {
        struct sequence sequence = {.unit = unit, .position = program.position};
        if (!line_sequence_read(table->arena, &unit->header, &program, rows, &sequence.range.end)) {
            table->damaged |= rows->count > 0;
            break;
        }
        check_names(table, unit, rows, *names_end);
        /* Code that was never loaded, or that the linker dropped, stays at 0. */
        sequence.range.start = rows->count ? rows->items[0].address : 0;
        if (sequence.range.start && sequence.range.start < sequence.range.end)
            VEC_PUSH(table->arena, &table->sequences, sequence);
    }
    const uint64_t last = unit->name_base + unit->last_name;
    if (unit->has_names && last >= *names_end) {
        const char *name = bytes_string(table->sections.strings, last);
        *names_end = name ? last + strlen(name) + 1 : table->sections.strings.size;
    }
}

struct line_table *line_table_index(struct arena *arena, const struct line_sections *sections, bool by_nvidia) {
    struct line_table *table = ARENA_NEW(arena, struct line_table);
    *table = (struct line_table){.arena = arena, .sections = *sections, .by_nvidia = by_nvidia};
    struct line_rows rows = {0};
    uint64_t names_end = 0;
    for (uint64_t offset = 0; bytes_has(sections->line, offset, 4);) {
        struct line_unit header;
        if (line_unit_read(sections->line, offset, &header)) {
            struct table_unit *unit = ARENA_NEW(arena, struct table_unit);
            unit->header = header;
            index_unit(table, unit, &rows, &names_end);
        } else {
            table->damaged |= bytes_u32(sections->line, offset) != 0; /* zeros are a linker's padding */
        }
        if (!header.next_offset)
            break;
        offset = header.next_offset;
    }
    VEC_SORT_BY(&table->sequences, range.start);
    return table;
}

bool line_table_is_damaged(const struct line_table *table) {
    return table->damaged;
}

static struct sequence *sequence_at(struct line_table *table, uint64_t address) {
    const size_t low = VEC_COUNT_UP_TO(&table->sequences, range.start, address);
    struct sequence *sequence = low ? &table->sequences.items[low - 1] : NULL;
    if (!sequence || address >= sequence->range.end)
        return NULL;
    if (!sequence->rows.count) {
        struct cursor program = {sequence->unit->header.program, sequence->position};
        line_sequence_read(table->arena, &sequence->unit->header, &program, &sequence->rows, &sequence->range.end);
        if (table->by_nvidia)
            line_repair_numbering(&sequence->rows);
    }
    return sequence;
}

static struct source_place place_of(struct line_table *table, const struct sequence *sequence,
                                    struct address_range function, size_t index) {
    const struct line_row *row = &sequence->rows.items[index];
    struct source_place place = {row->file, row->line};
    if (!table->by_nvidia)
        return place;
    place.file = line_repair_file(&sequence->rows, function, index);
    if (!row->context || sequence->unit->names_are_lost)
        return place;
    const struct repaired_name repaired = line_repair_name(&sequence->rows, index);
    /* A function lies in one file, unless #line maps generated code to Python. */
    const struct line_files *files = files_of(table, sequence->unit);
    const bool in_python =
        place.file < files->by_number.count && text_ends_with(files->by_number.items[place.file].name, ".py");
    if (repaired.name != LINE_NO_NAME && (!repaired.from_other_file || in_python))
        place.symbol = bytes_string(table->sections.strings, sequence->unit->name_base + repaired.name);
    return place;
}

bool line_table_chain(struct line_table *table, uint64_t address, struct address_range function,
                      struct line_chain *chain_out) {
    const struct sequence *sequence = sequence_at(table, address);
    size_t number = sequence ? VEC_COUNT_UP_TO(&sequence->rows, address, address) : 0;
    /* A routine that the assembler appends to a kernel has no rows, and the kernel's last one is not its line. */
    if (!number || sequence->rows.items[number - 1].address < function.start)
        return false;
    struct line_chain chain = {sequence->unit, sequence->unit->header.offset};
    while (number) {
        const size_t caller = sequence->rows.items[number - 1].context;
        if (caller >= number || chain.places.count == MAX_INLINE_DEPTH) {
            table->damaged = true;
            return false;
        }
        VEC_PUSH(table->arena, &chain.places, place_of(table, sequence, function, number - 1));
        number = caller;
    }
    *chain_out = chain;
    return true;
}

static const char *path_under(struct arena *arena, const char *folder, const char *path) {
    const bool absolute = path[0] == '/' || (path[0] && path[1] == ':');
    return absolute || !folder || !*folder ? path : arena_printf(arena, "%s/%s", folder, path);
}

const char *line_table_path(struct line_table *table, struct table_unit *unit, uint32_t file,
                            const char *build_folder) {
    enum { MAX_PART = 4096 };
    const struct line_files *files = files_of(table, unit);
    const struct line_file *entry = file < files->by_number.count ? &files->by_number.items[file] : NULL;
    if (!entry || !entry->name || strnlen(entry->name, MAX_PART) == MAX_PART ||
        (entry->directory && strnlen(entry->directory, MAX_PART) == MAX_PART))
        return NULL;
    struct arena *arena = table->arena;
    const char *path =
        path_normalize(arena, path_under(arena, build_folder, path_under(arena, entry->directory, entry->name)));
    size_t *position = map_insert(arena, &table->stamp_positions, path, strlen(path));
    if (!*position) {
        VEC_PUSH(arena, &table->stamps, (struct source_stamp){entry->modified, entry->size});
        *position = table->stamps.count;
    }
    return path;
}

struct source_stamp line_table_stamp(const struct line_table *table, const char *path) {
    const size_t *position = map_find(&table->stamp_positions, path, strlen(path));
    return position ? table->stamps.items[*position - 1] : (struct source_stamp){0};
}
