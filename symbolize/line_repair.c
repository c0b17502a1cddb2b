#include "symbolize/line_repair.h"

static bool same_place(const struct line_row *row, const struct line_row *other) {
    return row->file == other->file && row->line == other->line && row->context == other->context;
}

void line_repair_numbering(struct line_rows *rows) {
    size_t kept = 0;
    VEC_EACH (row, rows) {
        const struct line_row *last = kept ? &rows->items[kept - 1] : NULL;
        if (!last || last->address != row->address || !same_place(last, row) || last->name != row->name)
            rows->items[kept++] = *row;
    }
    rows->count = kept;
}

uint32_t line_repair_file(const struct line_rows *rows, struct address_range function, size_t index) {
    (void)function;
    return rows->items[index].file;
}

uint32_t line_repair_name(const struct line_rows *rows, size_t index) {
    return rows->items[index].name;
}
