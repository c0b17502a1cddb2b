#include <stdlib.h>

#include "formats/labels.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena *arena = arena_create();
    struct run run = {0};
    struct error error;
    labels_read(arena, "fuzz", (struct bytes){data, size}, &run, &error);
    const struct allocation *last = run.allocations.all.count ? VEC_LAST(&run.allocations.all) : NULL;
    if (last && last->size && !allocation_table_find(&run.allocations, last->pid, last->base + last->size - 1))
        abort();
    arena_destroy(arena);
    return 0;
}
