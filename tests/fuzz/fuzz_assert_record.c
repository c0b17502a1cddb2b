/* The driver's record of an assert, the bounds message in it, and a Kokkos header. */
#include "formats/assert_record.h"
#include "formats/kokkos_header.h"
#include "model/bounds_message.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena *arena = arena_create();
    struct assert_record record;
    const struct bytes bytes = {data, size};
    const bool is_record = assert_record_read(arena, bytes, &record);
    bounds_message_apply(
        arena,
        &(struct incident){.message = is_record ? record.message : arena_strndup(arena, (const char *)data, size)});
    kokkos_header_label(bytes_slice(bytes, 0, KOKKOS_HEADER_SIZE));
    arena_destroy(arena);
    return 0;
}
