/* The line table alone, in this process: a dump's code objects go through sandboxes, which hide them from the fuzzer.
 */
#include "symbolize/line_table.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { MAX_LOOKUPS = 64 };
    struct arena *arena = arena_create();
    const struct bytes section = {data, size};
    struct line_table *table = line_table_index(arena, &(struct line_sections){section, section, section}, true);
    struct line_unit unit;
    struct line_rows rows = {0};
    uint64_t end;
    size_t lookups = 0;
    struct cursor program = {line_unit_read(section, 0, &unit) ? unit.program : (struct bytes){0}};
    while (lookups < MAX_LOOKUPS && line_sequence_read(arena, &unit, &program, &rows, &end)) {
        for (size_t i = 0; i < rows.count && lookups < MAX_LOOKUPS; i++, lookups++) {
            struct line_chain chain = {0};
            line_table_chain(table, rows.items[i].address, (struct address_range){0, end}, &chain);
            VEC_EACH (place, &chain.places)
                line_table_path(table, chain.unit, place->file, "/build");
        }
    }
    arena_destroy(arena);
    return 0;
}
