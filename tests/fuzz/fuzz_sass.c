/* Decodes, spells and computes any bytes as instructions of every architecture. */
#include <stdlib.h>

#include "isa/sass_compute.h"
#include "isa/sass_format.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_INSTRUCTIONS = 256 };

/* What is worked out backward from a result must give that result again. */
static void check_arithmetic(const struct sass_arithmetic *arithmetic, struct bytes numbers) {
    struct sass_word inputs[SASS_INPUTS], outputs[SASS_OUTPUTS];
    for (size_t i = 0; i < SASS_INPUTS; i++)
        inputs[i] = sass_known(bytes_u32(numbers, 4 * i));
    sass_compute(arithmetic, inputs, outputs);
    for (enum sass_output output = SASS_LOW; output <= SASS_HIGH; output++) {
        for (enum sass_input input = SASS_A; input < SASS_IN_P && outputs[output].known; input++) {
            const struct sass_word solved = sass_solve(arithmetic, inputs, input, output, outputs[output].value);
            if (solved.known && solved.value != inputs[input].value)
                abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint32_t architectures[] = {70, 75, 86, 90, 100, 120};
    struct arena *arena = arena_create();
    struct sass_instruction instruction;
    for (size_t at = 0; at < size && at < MAX_INSTRUCTIONS * SASS_INSTRUCTION_SIZE; at += SASS_INSTRUCTION_SIZE) {
        const struct bytes code = {data + at, size - at};
        /* The last byte of an instruction is not decoded, so it may choose the architecture. */
        if (sass_decode(architectures[bytes_uint(code, 15, 1) % COUNT_OF(architectures)], code, at, &instruction)) {
            sass_format(arena, &instruction);
            check_arithmetic(&instruction.arithmetic, (struct bytes){data, size});
        }
    }
    arena_destroy(arena);
    return 0;
}
