/* The host stack of the calling thread, as a record of the journal.
 *
 * Unwinding costs more than a kernel launch does. So a stack is remembered together with the places in memory where
 * its return addresses lay; a later call with the same stack pointer finds the same addresses in those places if,
 * and only if, it came the same way. */
#ifndef GPUCRASH_CAPTURE_RECORDER_STACKS_H
#define GPUCRASH_CAPTURE_RECORDER_STACKS_H

#include <stdint.h>

enum stack_effort {
    STACK_ALWAYS,
    STACK_IF_CHEAP, /* gives 0 once unwinding has become frequent */
};

/* Needs journal_lock, which it may give up for a while: call it before anything else. `hint` is any number that
 * tends to differ between call sites. Returns 0 if there is no stack. */
uint32_t stack_here(uint64_t hint, enum stack_effort effort);

#endif
