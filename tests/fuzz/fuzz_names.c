#include "model/names.h"
#include "symbolize/owner.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena *arena = arena_create();
    const char *name = arena_strndup(arena, size ? (const char *)data : "", size);
    name_shorten(arena, name);
    name_of_kernel(arena, name);
    owner_of(arena, &(struct owner_rules){0}, &(struct frame){.function = name, .file = name, .module = name});
    arena_destroy(arena);
    return 0;
}
