/* Carries out one modelled instruction on words that may be unknown. */
#ifndef GPUCRASH_ISA_SASS_COMPUTE_H
#define GPUCRASH_ISA_SASS_COMPUTE_H

#include "isa/sass.h"

struct sass_word {
    bool known;
    uint32_t value;
};

static inline struct sass_word sass_known(uint32_t value) {
    return (struct sass_word){true, value};
}

/* `inputs` are the operands as they lie in their registers, before any negation. A result is known if the inputs
 * that it depends on are: the low word of a wide sum needs no high word. */
void sass_compute(const struct sass_arithmetic *arithmetic, const struct sass_word inputs[SASS_INPUTS],
                  struct sass_word outputs_out[SASS_OUTPUTS]);

/* The low word that it gives, if all of its operands are immediates. */
struct opt_u64 sass_loaded_number(const struct sass_arithmetic *arithmetic);

/* The inputs, a bit each, that `output` takes over unscaled: by a copy, a choice or an addition. */
unsigned sass_added_inputs(const struct sass_arithmetic *arithmetic, enum sass_output output);

/* The value that the unknown `input` must have had for `output` to be `result`. It is known only where the input was
 * copied, added or subtracted. */
struct sass_word sass_solve(const struct sass_arithmetic *arithmetic, const struct sass_word inputs[SASS_INPUTS],
                            enum sass_input input, enum sass_output output, uint32_t result);

#endif
