#include "symbolize/inline_scopes.h"

#include "base/map.h"
#include "base/sandbox.h"
#include "symbolize/dwarf_access.h"
#include "symbolize/line_table.h"

enum { MAX_NESTING = 2 * MAX_INLINE_DEPTH, MAX_REFERENCES = 8 };

/* One stretch of an inlined call's code. */
struct stretch {
    struct address_range range;
    size_t scope;
};

struct scope {
    Dwarf_Off entry;
    size_t parent; /* from 1; 0 if it lies directly in its function */
};

struct unit {
    Dwarf_Off entry;
    Dwarf_Addr base;
    Dwarf_Half version;
    bool walked, corrupt;
    struct VEC(struct scope) scopes;
    struct VEC(struct stretch) stretches; /* a scope's come before those of the scopes inside it */
};

struct inline_scopes {
    struct arena *arena;
    const struct elf_image *image;
    const uint64_t *section_addresses;
    struct sandbox sandbox;
    /* The rest is the child's. */
    Dwarf_Debug debug;
    Dwarf_Error error;
    bool listed, corrupt;
    struct map unit_positions; /* by offset in .debug_line */
    struct VEC(struct unit) units;
};

/* A constant or an offset into another section; 0 if the entry has no such attribute. */
static uint64_t number_of(struct inline_scopes *self, Dwarf_Die entry, Dwarf_Half name) {
    Dwarf_Attribute attribute;
    Dwarf_Unsigned number = 0;
    Dwarf_Off offset = 0;
    if (dwarf_attr(entry, name, &attribute, &self->error) != DW_DLV_OK)
        return 0;
    if (dwarf_formudata(attribute, &number, &self->error) != DW_DLV_OK &&
        dwarf_global_formref(attribute, &offset, &self->error) == DW_DLV_OK)
        number = offset;
    dwarf_dealloc_attribute(attribute);
    return number;
}

static const char *text_of(struct inline_scopes *self, Dwarf_Die entry, Dwarf_Half name) {
    char *text = NULL;
    return dwarf_die_text(entry, name, &text, &self->error) == DW_DLV_OK ? text : NULL;
}

static Dwarf_Die entry_at(struct inline_scopes *self, Dwarf_Off offset) {
    Dwarf_Die entry = NULL;
    return dwarf_offdie_b(self->debug, offset, true, &entry, &self->error) == DW_DLV_OK ? entry : NULL;
}

static void list_units(struct inline_scopes *self) {
    self->listed = true;
    self->debug = dwarf_access_open(self->arena, self->image, self->section_addresses);
    int status = self->debug ? DW_DLV_OK : DW_DLV_ERROR;
    while (status == DW_DLV_OK) {
        struct unit unit = {0};
        Dwarf_Unsigned length, type_offset, next;
        Dwarf_Off abbreviations;
        Dwarf_Half address_size, offset_size, extension_size, type;
        Dwarf_Sig8 signature;
        Dwarf_Die entry;
        status =
            dwarf_next_cu_header_d(self->debug, true, &length, &unit.version, &abbreviations, &address_size,
                                   &offset_size, &extension_size, &signature, &type_offset, &next, &type, &self->error);
        if (status != DW_DLV_OK || type == DW_UT_type ||
            dwarf_siblingof_b(self->debug, NULL, true, &entry, &self->error) != DW_DLV_OK)
            continue;
        dwarf_dieoffset(entry, &unit.entry, &self->error);
        dwarf_lowpc(entry, &unit.base, &self->error);
        const uint64_t lines = number_of(self, entry, DW_AT_stmt_list);
        size_t *position = map_insert(self->arena, &self->unit_positions, &lines, sizeof lines);
        VEC_PUSH(self->arena, &self->units, unit);
        *position = *position ? *position : self->units.count;
        dwarf_dealloc_die(entry);
    }
    self->corrupt = status == DW_DLV_ERROR;
}

static void add_stretch(struct inline_scopes *self, struct unit *unit, uint64_t start, uint64_t end) {
    VEC_PUSH(self->arena, &unit->stretches, (struct stretch){{start, end}, unit->scopes.count});
}

static void add_old_ranges(struct inline_scopes *self, struct unit *unit, Dwarf_Die entry, uint64_t offset) {
    Dwarf_Ranges *ranges;
    Dwarf_Signed count;
    Dwarf_Off real_offset;
    Dwarf_Unsigned size;
    if (dwarf_get_ranges_b(self->debug, offset, entry, &real_offset, &ranges, &count, &size, &self->error) != DW_DLV_OK)
        return;
    Dwarf_Addr base = unit->base;
    for (const Dwarf_Ranges *range = ranges; range < ranges + count; range++) {
        if (range->dwr_type == DW_RANGES_ADDRESS_SELECTION)
            base = range->dwr_addr2;
        else if (range->dwr_type == DW_RANGES_ENTRY)
            add_stretch(self, unit, base + range->dwr_addr1, base + range->dwr_addr2);
    }
}

static void add_range_list(struct inline_scopes *self, struct unit *unit, Dwarf_Attribute attribute, uint64_t number) {
    Dwarf_Half form;
    Dwarf_Rnglists_Head list;
    Dwarf_Unsigned count, offset;
    if (dwarf_whatform(attribute, &form, &self->error) != DW_DLV_OK ||
        dwarf_rnglists_get_rle_head(attribute, form, number, &list, &count, &offset, &self->error) != DW_DLV_OK)
        return;
    for (Dwarf_Unsigned i = 0; i < count; i++) {
        unsigned size, code;
        Dwarf_Unsigned first, second, start, end;
        Dwarf_Bool unresolved = false;
        if (dwarf_get_rnglists_entry_fields_a(list, i, &size, &code, &first, &second, &unresolved, &start, &end,
                                              &self->error) == DW_DLV_OK &&
            !unresolved && code != DW_RLE_end_of_list && code != DW_RLE_base_address && code != DW_RLE_base_addressx)
            add_stretch(self, unit, start, end);
    }
    dwarf_dealloc_rnglists_head(list);
}

static void add_scope(struct inline_scopes *self, struct unit *unit, Dwarf_Die entry, size_t parent) {
    struct scope scope = {.parent = parent};
    dwarf_dieoffset(entry, &scope.entry, &self->error);
    VEC_PUSH(self->arena, &unit->scopes, scope);
    Dwarf_Addr low, high;
    Dwarf_Half form;
    enum Dwarf_Form_Class class;
    Dwarf_Attribute ranges;
    if (dwarf_lowpc(entry, &low, &self->error) == DW_DLV_OK &&
        dwarf_highpc_b(entry, &high, &form, &class, &self->error) == DW_DLV_OK) {
        add_stretch(self, unit, low, class == DW_FORM_CLASS_CONSTANT ? low + high : high);
    } else if (dwarf_attr(entry, DW_AT_ranges, &ranges, &self->error) == DW_DLV_OK) {
        if (unit->version >= 5)
            add_range_list(self, unit, ranges, number_of(self, entry, DW_AT_ranges));
        else
            add_old_ranges(self, unit, entry, number_of(self, entry, DW_AT_ranges));
        dwarf_dealloc_attribute(ranges);
    }
}

static void walk_children(struct inline_scopes *self, struct unit *unit, Dwarf_Die parent, size_t scope,
                          unsigned depth) {
    Dwarf_Die entry = NULL;
    int status = depth < MAX_NESTING ? dwarf_child(parent, &entry, &self->error) : DW_DLV_ERROR;
    while (status == DW_DLV_OK) {
        Dwarf_Half tag = 0;
        dwarf_tag(entry, &tag, &self->error);
        if (tag == DW_TAG_inlined_subroutine) {
            add_scope(self, unit, entry, scope);
            walk_children(self, unit, entry, unit->scopes.count, depth + 1);
        } else {
            walk_children(self, unit, entry, tag == DW_TAG_subprogram ? 0 : scope, depth + 1);
        }
        Dwarf_Die done = entry;
        status = dwarf_siblingof_b(self->debug, done, true, &entry, &self->error);
        dwarf_dealloc_die(done);
    }
    unit->corrupt |= status == DW_DLV_ERROR;
}

/* The mangled name if the entry or one that it stands for has one, else the plain name. */
static const char *callee_of(struct inline_scopes *self, Dwarf_Die entry) {
    const char *plain = NULL;
    for (int step = 0; entry && step < MAX_REFERENCES; step++) {
        const char *mangled = text_of(self, entry, DW_AT_linkage_name);
        if (mangled || (mangled = text_of(self, entry, DW_AT_MIPS_linkage_name)))
            return mangled;
        plain = plain ? plain : text_of(self, entry, DW_AT_name);
        uint64_t next = number_of(self, entry, DW_AT_abstract_origin);
        next = next ? next : number_of(self, entry, DW_AT_specification);
        entry = next ? entry_at(self, next) : NULL;
    }
    return plain;
}

static void put_text(struct strbuf *reply, const char *text) {
    strbuf_append(reply, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* The reply is the build folder, then a file, a line and a name for each call. It is empty if the unit is corrupt. */
static void describe_calls(struct inline_scopes *self, struct unit *unit, uint64_t address, struct strbuf *reply) {
    Dwarf_Die top = entry_at(self, unit->entry);
    if (top && !unit->walked)
        walk_children(self, unit, top, 0, 0);
    unit->walked = true;
    if (!top || unit->corrupt)
        return;
    put_text(reply, text_of(self, top, DW_AT_comp_dir));
    size_t innermost = 0;
    VEC_EACH (stretch, &unit->stretches)
        if (stretch->range.start <= address && address < stretch->range.end)
            innermost = stretch->scope;
    for (size_t number = innermost; number; number = unit->scopes.items[number - 1].parent) {
        Dwarf_Die entry = entry_at(self, unit->scopes.items[number - 1].entry);
        const uint32_t site[2] = {(uint32_t)number_of(self, entry, DW_AT_call_file),
                                  (uint32_t)number_of(self, entry, DW_AT_call_line)};
        strbuf_append(reply, site, sizeof site);
        put_text(reply, callee_of(self, entry));
    }
}

static void serve(void *context, struct bytes request, struct strbuf *reply) {
    struct inline_scopes *self = context;
    if (!self->listed)
        list_units(self);
    const size_t *position = map_find(&self->unit_positions, request.data, sizeof(uint64_t));
    if (position)
        describe_calls(self, &self->units.items[*position - 1], bytes_u64(request, sizeof(uint64_t)), reply);
    else if (!self->corrupt)
        put_text(reply, NULL);
}

struct inline_scopes *inline_scopes_open(struct arena *arena, const struct elf_image *image,
                                         const uint64_t *section_addresses) {
    const struct elf_section *section = elf_section_named(image, ".debug_info");
    if (!section || !section->bytes.size)
        return NULL;
    struct inline_scopes *scopes = ARENA_NEW(arena, struct inline_scopes);
    *scopes = (struct inline_scopes){arena, image, section_addresses, {serve, scopes, .cpu_seconds = 10}};
    arena_defer(arena, sandbox_stop, &scopes->sandbox);
    return scopes;
}

static const char *take_text(struct arena *arena, struct cursor *reply) {
    const char *text = cursor_string(reply);
    return *text ? arena_strdup(arena, text) : NULL;
}

bool inline_scopes_at(struct inline_scopes *scopes, uint64_t line_unit, uint64_t address,
                      struct inline_calls *calls_out) {
    const uint64_t request[] = {line_unit, address};
    struct strbuf buffer = {0};
    const bool answered =
        sandbox_call(&scopes->sandbox, (struct bytes){(const uint8_t *)request, sizeof request}, &buffer);
    struct cursor reply = {{(const uint8_t *)buffer.data, answered ? buffer.length : 0}};
    struct inline_calls calls = {take_text(scopes->arena, &reply)};
    while (cursor_left(&reply) && calls.nested.count < MAX_INLINE_DEPTH) {
        struct inline_call call = {.file = (uint32_t)cursor_uint(&reply, 4)};
        call.line = (uint32_t)cursor_uint(&reply, 4);
        call.callee = take_text(scopes->arena, &reply);
        VEC_PUSH(scopes->arena, &calls.nested, call);
    }
    const bool whole = !reply.failed && !cursor_left(&reply);
    strbuf_deinit(&buffer);
    if (whole)
        *calls_out = calls;
    return whole;
}
