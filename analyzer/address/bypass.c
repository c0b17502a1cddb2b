#include "analyzer/address/bypass.h"

enum { MAX_FETCHES = PROGRAM_MAX_FETCHES / 8 };

/* The quick and common case: the function that holds the stop has no other way to it. */
static bool focus_is_unavoidable(const struct trace *trace, const struct flow_plan *onward) {
    const uint64_t focus = trace_focus(trace)->leg.pc;
    const struct code_function *function = code_function_at(trace->program->code, focus);
    if (!function || onward->goal != FLOW_TO_PC || code_function_at(trace->program->code, onward->to) != function)
        return false;
    const struct flow *around = flow_explore(
        trace->program,
        &(struct flow_plan){.from = function->address, .goal = FLOW_TO_PC, .to = onward->to, .avoid = {true, focus}});
    return around && !flow_reaches_goal(around);
}

static bool starts_with_kernel(const struct trace *trace) {
    const uint64_t first = trace->steps.items[0].leg.pc;
    const struct code_function *function = code_function_at(trace->program->code, first);
    return function && function->is_kernel && function->address == first;
}

static bool add_fork(struct trace *trace, uint32_t step, struct flow *detours) {
    struct trace_fork fork = {.step = step};
    if (trace->fork_count == TRACE_MAX_FORKS || trace->steps.items[step].leg.turn == FLOW_ANY_WAY)
        return false;
    flow_add_effects_on_the_way(detours, &fork.effects);
    trace->forks[trace->fork_count++] = fork;
    return true;
}

/* Fails if there may be a detour that no one branch decides. */
static bool find_forks(struct trace *trace, struct flow_plan plan) {
    const uint64_t last_fetch = trace->program->fetches + MAX_FETCHES;
    bool is_decided = starts_with_kernel(trace), stops_short = false;
    plan.busy_scoreboard = 0;
    plan.avoid = known_u64(trace_focus(trace)->leg.pc);
    for (uint32_t i = trace->focus; i--;) {
        const struct trace_step *step = &trace->steps.items[i];
        const bool is_choice = sass_is_jump(&step->instruction) && step->instruction.guarded;
        stops_short |= step[1].leg.pc == plan.to;
        if (!step->leg.is_gap && (step[1].leg.is_gap || (is_choice && step->instruction.class != SASS_EXIT))) {
            plan.from = step->leg.pc;
            struct flow *detours = trace->program->fetches < last_fetch ? flow_explore(trace->program, &plan) : NULL;
            if (!detours)
                return false;
            const bool is_bypass = flow_reaches_goal(detours) || (stops_short && flow_comes_round(detours));
            if (is_bypass && !(is_choice && add_fork(trace, i, detours)))
                is_decided = false;
        }
        if (!step->leg.is_gap)
            plan.avoid = known_u64(step->leg.pc);
    }
    /* A thread that turned off in every earlier round of a loop may now stand on the way to the focus. */
    return is_decided && !(stops_short && trace->fork_count);
}

void bypass_find(struct trace *trace, struct flow_plan onward) {
    trace->has_blind_bypass = !focus_is_unavoidable(trace, &onward) && !find_forks(trace, onward);
}
