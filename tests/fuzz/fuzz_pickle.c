#include "formats/torch_snapshot.h"
#include "tests/fuzz/fuzz.h"

static bool is_users(void *context, const struct frame *frame) {
    (void)context;
    return frame->line % 2 == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena *arena = arena_create();
    struct allocation_table table = {0};
    struct error error;
    torch_snapshot_read(arena, "fuzz", (struct bytes){data, size}, (struct frame_judge){is_users}, &table, &error);
    arena_destroy(arena);
    return 0;
}
