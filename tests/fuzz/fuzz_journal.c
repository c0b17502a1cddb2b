/* A journal, and what the analysis makes of it for a fault in each of its first few allocations. */
#include "analyzer/recording.h"
#include "tests/fuzz/fuzz.h"

enum { FAULTS = 16 };

static void add_faults(struct arena *arena, struct run *run) {
    for (size_t i = 0; i < run->allocations.all.count && i < FAULTS; i++) {
        const struct allocation *array = &run->allocations.all.items[i];
        struct incident fault = {.kind = KIND_ILLEGAL_ADDRESS,
                                 .cause = CAUSE_USE_AFTER_FREE,
                                 .kernel = i % 4 ? "scatter(float*, int const*, float const*, int)" : NULL,
                                 .address = known_u64(array->base + 8)};
        fault.allocation = allocation_describe(array, MATCH_POINTER, fault.address);
        VEC_PUSH(arena, &run->incidents, fault);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena *arena = arena_create();
    struct run run = {0};
    static const struct explain_options options;
    struct evidence evidence = {.arena = arena, .options = &options, .run = &run};
    struct error error;
    struct input *input = input_open(arena, fuzz_file(data, size), NULL, &error);
    if (input && recording_read_journal(&evidence, input, &error)) {
        recording_annotate(&evidence);
        add_faults(arena, &run);
        recording_annotate(&evidence);
    }
    arena_destroy(arena);
    return 0;
}
