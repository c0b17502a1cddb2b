#include <stdlib.h>

#include "formats/manifest.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena *arena = arena_create();
    struct manifest manifest;
    struct error error;
    if (manifest_read(arena, "manifest", (struct bytes){data, size}, &manifest, &error) && manifest.best_rerun &&
        strchr(manifest.best_rerun, '/'))
        abort();
    arena_destroy(arena);
    return 0;
}
