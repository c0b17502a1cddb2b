#include "symbolize/line_program.h"

#include <dwarf.h>

enum { NVIDIA_SET_CONTEXT = 0x90, NVIDIA_SET_NAME = 0x91 };

bool line_unit_read(struct bytes section, uint64_t offset, struct line_unit *unit_out) {
    struct line_unit *unit = unit_out;
    *unit = (struct line_unit){.offset = offset, .offset_size = 4};
    struct cursor outer = {section, offset};
    uint64_t length = cursor_uint(&outer, 4);
    if (length == UINT32_MAX) {
        unit->offset_size = 8;
        length = cursor_uint(&outer, 8);
    }
    struct cursor body = {cursor_take(&outer, length)};
    unit->next_offset = outer.failed ? 0 : outer.position;
    unit->version = (unsigned)cursor_uint(&body, 2);
    if (unit->version >= 5)
        cursor_take(&body, 2); /* the sizes of an address and of a segment */
    struct cursor header = {cursor_take(&body, cursor_uint(&body, unit->offset_size))};
    unit->program = cursor_take(&body, cursor_left(&body));
    unit->instruction_size = (unsigned)cursor_uint(&header, 1);
    cursor_take(&header, unit->version >= 4 ? 2 : 1); /* operations per instruction, and the default of is_stmt */
    const int line_base = (int)cursor_uint(&header, 1);
    unit->line_base = line_base < 128 ? line_base : line_base - 256;
    unit->line_range = (unsigned)cursor_uint(&header, 1);
    unit->opcode_base = (unsigned)cursor_uint(&header, 1);
    unit->operand_counts = cursor_take(&header, (uint64_t)unit->opcode_base - 1);
    unit->tables = cursor_take(&header, cursor_left(&header));
    return !header.failed && unit->version >= 2 && unit->version <= 5 && unit->line_range;
}

static const char *directory_at(const struct strings *directories, uint64_t number) {
    return number < directories->count ? directories->items[number] : NULL;
}

static void read_old_tables(struct arena *arena, struct cursor *tables, struct line_files *files) {
    struct strings directories = {0};
    VEC_PUSH(arena, &directories, NULL); /* the compiler's working folder, which only .debug_info names */
    for (const char *name; *(name = cursor_string(tables));)
        VEC_PUSH(arena, &directories, name);
    VEC_PUSH(arena, &files->by_number, (struct line_file){0});
    for (const char *name; *(name = cursor_string(tables));) {
        struct line_file file = {directory_at(&directories, cursor_uleb(tables)), name};
        file.modified = cursor_uleb(tables);
        file.size = cursor_uleb(tables);
        if (!tables->failed)
            VEC_PUSH(arena, &files->by_number, file);
    }
    files->name_base = cursor_uint(tables, 4);
}

struct value {
    const char *text;
    uint64_t number;
};

static struct value read_form(const struct line_sections *sections, const struct line_unit *unit, struct cursor *tables,
                              uint64_t form) {
    switch (form) {
    case DW_FORM_string:
        return (struct value){cursor_string(tables)};
    case DW_FORM_line_strp:
        return (struct value){bytes_string(sections->line_strings, cursor_uint(tables, unit->offset_size))};
    case DW_FORM_strp:
        return (struct value){bytes_string(sections->strings, cursor_uint(tables, unit->offset_size))};
    case DW_FORM_udata:
        return (struct value){NULL, cursor_uleb(tables)};
    case DW_FORM_data1:
        return (struct value){NULL, cursor_uint(tables, 1)};
    case DW_FORM_data2:
        return (struct value){NULL, cursor_uint(tables, 2)};
    case DW_FORM_data4:
        return (struct value){NULL, cursor_uint(tables, 4)};
    case DW_FORM_data8:
        return (struct value){NULL, cursor_uint(tables, 8)};
    case DW_FORM_data16:
        cursor_take(tables, 16);
        break;
    case DW_FORM_block:
        cursor_take(tables, cursor_uleb(tables));
        break;
    default:
        tables->failed = true;
    }
    return (struct value){0};
}

/* One of DWARF 5's two tables, whose entries follow a format that the table starts with. */
static struct line_files read_described_table(struct arena *arena, const struct line_sections *sections,
                                              const struct line_unit *unit, struct cursor *tables,
                                              const struct strings *directories) {
    const uint64_t fields = cursor_uint(tables, 1);
    const struct cursor format = *tables;
    for (uint64_t i = 0; i < fields * 2; i++)
        cursor_uleb(tables);
    struct line_files files = {0};
    for (uint64_t count = cursor_uleb(tables); count && fields && !tables->failed; count--) {
        struct line_file file = {0};
        struct cursor field = format;
        for (uint64_t i = 0; i < fields; i++) {
            const uint64_t content = cursor_uleb(&field);
            const struct value value = read_form(sections, unit, tables, cursor_uleb(&field));
            if (content == DW_LNCT_path)
                file.name = value.text;
            else if (content == DW_LNCT_directory_index)
                file.directory = directory_at(directories, value.number);
            else if (content == DW_LNCT_size)
                file.size = value.number;
        }
        if (!tables->failed)
            VEC_PUSH(arena, &files.by_number, file);
    }
    return files;
}

struct line_files line_unit_files(struct arena *arena, const struct line_sections *sections,
                                  const struct line_unit *unit) {
    struct cursor tables = {unit->tables};
    struct line_files files = {0};
    if (unit->version < 5) {
        read_old_tables(arena, &tables, &files);
        return files;
    }
    struct strings directories = {0};
    files = read_described_table(arena, sections, unit, &tables, &directories);
    VEC_EACH (directory, &files.by_number)
        VEC_PUSH(arena, &directories, directory->name);
    return read_described_table(arena, sections, unit, &tables, &directories);
}

static uint32_t read_small(struct cursor *cursor) {
    const uint64_t value = cursor_uleb(cursor);
    return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

enum effect { NO_ROW, EMIT_ROW, END_SEQUENCE };

static enum effect run_extended(struct cursor *program, struct line_row *row) {
    struct cursor operands = {cursor_take(program, cursor_uleb(program))};
    switch (cursor_uint(&operands, 1)) {
    case DW_LNE_end_sequence:
        return END_SEQUENCE;
    case DW_LNE_set_address:
        row->address = cursor_uint(&operands, cursor_left(&operands));
        break;
    case NVIDIA_SET_CONTEXT:
        row->context = read_small(&operands);
        row->name = read_small(&operands);
        break;
    case NVIDIA_SET_NAME:
        row->name = read_small(&operands);
        break;
    default:
        break;
    }
    return NO_ROW;
}

static enum effect run_opcode(const struct line_unit *unit, struct cursor *program, struct line_row *row) {
    const unsigned opcode = (unsigned)cursor_uint(program, 1);
    if (opcode >= unit->opcode_base) {
        const unsigned special = opcode - unit->opcode_base;
        row->address += (uint64_t)(special / unit->line_range) * unit->instruction_size;
        row->line += (uint32_t)(unit->line_base + (int)(special % unit->line_range));
        return EMIT_ROW;
    }
    switch (opcode) {
    case 0:
        return run_extended(program, row);
    case DW_LNS_copy:
        return EMIT_ROW;
    case DW_LNS_advance_pc:
        row->address += cursor_uleb(program) * unit->instruction_size;
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)cursor_sleb(program);
        break;
    case DW_LNS_set_file:
        row->file = read_small(program);
        row->file_was_set = true;
        break;
    case DW_LNS_const_add_pc:
        row->address += (uint64_t)((255 - unit->opcode_base) / unit->line_range) * unit->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += cursor_uint(program, 2);
        break;
    default:
        for (uint64_t operands = bytes_uint(unit->operand_counts, opcode - 1, 1); operands; operands--)
            cursor_uleb(program);
    }
    return NO_ROW;
}

bool line_sequence_read(struct arena *arena, const struct line_unit *unit, struct cursor *program,
                        struct line_rows *rows, uint64_t *end_out) {
    struct line_row row = {.file = 1, .line = 1, .name = LINE_NO_NAME};
    rows->count = 0;
    while (cursor_left(program)) {
        const enum effect effect = run_opcode(unit, program, &row);
        if (effect == END_SEQUENCE) {
            *end_out = row.address;
            return true;
        }
        if (effect == EMIT_ROW) {
            VEC_PUSH(arena, rows, row);
            row.file_was_set = false;
        }
    }
    return false;
}
