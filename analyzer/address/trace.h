/* What a thread ran around one instruction, the focus, up to where it stopped; and every value that passed through
 * its registers on the way, each defined once.
 *
 * A trace holds no numbers, so one serves all the threads that stopped at one place. It is true of any thread that
 * ran the focus, counted from the last time that it did. */
#ifndef GPUCRASH_ANALYZER_ADDRESS_TRACE_H
#define GPUCRASH_ANALYZER_ADDRESS_TRACE_H

#include "analyzer/address/flow.h"
#include "isa/sass_compute.h"

enum { TRACE_MAX_BEFORE = 1024, TRACE_MAX_AFTER = 1024, TRACE_MAX_CALLERS = 8, TRACE_MAX_FORKS = 8 };

enum value_origin {
    VALUE_OPERAND,     /* a number, a constant or a thread's index */
    VALUE_EARLIER,     /* from before the trace */
    VALUE_OVERWRITTEN, /* may come from `step`, which is a gap or is not modelled */
    VALUE_RESULT,      /* of `step` */
    VALUE_CHOICE,      /* `chosen` if the guard of `step` was true, else `previous` */
};

/* Values are named by their index. Value 0 is the number 0. */
struct trace_value {
    enum value_origin origin;
    struct sass_operand operand;
    uint32_t step;
    uint32_t chosen, previous;
    uint16_t location;
    uint8_t part;     /* which of its step's results it is */
    bool is_pending;  /* comes late, and nothing has waited for it, so it may never have reached its register */
    bool survives;    /* it is what the location holds at the stop */
    bool is_wanted;   /* the answer may depend on it */
    bool is_relevant; /* it is wanted, or a wanted one may be worked out from it */
};

/* The inputs of an access: the words of its register pair, and of its uniform pair. */
enum { TRACE_BASE = SASS_A, TRACE_BASE_HIGH = SASS_A_HIGH, TRACE_UNIFORM = SASS_B, TRACE_UNIFORM_HIGH = SASS_B_HIGH };

struct trace_step {
    struct flow_leg leg;
    struct sass_instruction instruction; /* zero for a gap */
    uint32_t guard, inputs[SASS_INPUTS];
    uint32_t results[SASS_OUTPUTS];  /* by enum sass_output, or the words of a load; 0 where there is none */
    uint32_t first_write, end_write; /* the values that it defines */
    bool is_relevant;
};

/* How a thread stopped. */
struct trace_stop {
    uint64_t pc;
    bool before_focus;                   /* it stands at the focus and has not run it */
    uint64_t returns[TRACE_MAX_CALLERS]; /* its backtrace, unchecked; 0 past the end */
};

/* A branch at which a thread can turn off, and come to the stop without running the focus. */
struct trace_fork {
    uint32_t step;
    struct effects effects; /* of the ways that it then has */
};

struct trace {
    struct program *program;
    struct VEC(struct trace_step) steps;
    struct VEC(struct trace_value) values;
    uint32_t focus;
    bool may_repeat;       /* the focus may have run again since it faulted */
    bool may_split;        /* threads may have parted or exited after the focus */
    bool has_blind_bypass; /* a thread may have come to the stop without the focus, by a way that no fork shows */
    struct trace_fork forks[TRACE_MAX_FORKS];
    size_t fork_count;
    struct sass_operands high_constants; /* that went into the high word of its address, on any way */
    uint32_t current[SASS_LOCATIONS], overwritten_by[SASS_LOCATIONS]; /* the builder's own */
};

/* Null if no way leads from the focus to the stop. Wanted are the focus's address and what decides whether it ran. */
struct trace *trace_to_stop(struct program *program, uint64_t focus, const struct trace_stop *stop);
/* The way to a call, where nothing survives. Wanted are `count` registers from `first`, as `values_out`. */
struct trace *trace_to_call(struct program *program, uint64_t call, const uint64_t returns[TRACE_MAX_CALLERS],
                            unsigned first, unsigned count, uint32_t values_out[]);

static inline const struct trace_step *trace_focus(const struct trace *trace) {
    return &trace->steps.items[trace->focus];
}

/* What the guard of the focus or of a fork must have been, after its negation, for a thread that ran the focus. */
struct sass_word trace_required_guard(const struct trace *trace, const struct trace_step *step);

#endif
