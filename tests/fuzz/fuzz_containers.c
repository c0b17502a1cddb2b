/* The small binary readers beside the logs: fat binaries, offload bundles and AMD's core file. */
#include "formats/amd_core.h"
#include "symbolize/embedded_code.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct bytes file = {data, size};
    struct arena *arena = arena_create();
    embedded_code_list(arena, file, "kernel");
    amd_core_read(file);
    arena_destroy(arena);
    return 0;
}
