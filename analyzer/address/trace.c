#include "analyzer/address/trace_values.h"

enum { MAX_SEARCH = 256 };

static bool find_route(struct program *program, const struct flow_plan *plan, size_t max_legs,
                       struct flow_route *route_out) {
    struct flow *flow = flow_explore(program, plan);
    return flow && flow_route(flow, max_legs, route_out);
}

/* A warp does not pass the first use of a faulting load's result, which rules out most ways. One that stops outside
 * every function was diverted by the driver at a fence. */
static bool route_to_stop(struct program *program, uint64_t focus, const struct sass_instruction *access,
                          const struct trace_stop *stop, struct flow_route *route_out) {
    struct flow_plan plan = {.from = focus,
                             .after = true,
                             .goal = code_function_at(program->code, stop->pc) ? FLOW_TO_PC : FLOW_TO_FENCE,
                             .to = stop->pc,
                             .crosses_functions = true,
                             .busy_scoreboard = access->writes[0].count ? access->result_scoreboard : 0};
    if (find_route(program, &plan, TRACE_MAX_AFTER, route_out))
        return !route_out->is_cut;
    /* Callers that cannot be listed do not matter to a thread that has only run on in a straight line. */
    *route_out = (struct flow_route){.repeats = true};
    for (uint64_t pc = focus + SASS_INSTRUCTION_SIZE; pc != stop->pc; pc += SASS_INSTRUCTION_SIZE) {
        struct sass_instruction next;
        if (route_out->legs.count == TRACE_MAX_AFTER || !program_fetch(program, pc, &next) ||
            (next.class != SASS_OTHER && next.class != SASS_ACCESS))
            return false;
        VEC_PUSH(program->arena, &route_out->legs, (struct flow_leg){.pc = pc});
    }
    return true;
}

static bool may_call(struct program *program, uint64_t site, const struct code_function *function) {
    struct sass_instruction call;
    return site % SASS_INSTRUCTION_SIZE == 0 && program_fetch(program, site, &call) && call.class == SASS_CALL &&
           (call.through_register || (call.target.known && call.target.value == function->address));
}

/* The call that entered `function`: the one before `return_address` if that fits, else the only one. */
static struct opt_u64 caller_of(struct program *program, const struct code_function *function,
                                uint64_t return_address) {
    struct addresses sites;
    if (function->is_kernel)
        return (struct opt_u64){0};
    if (may_call(program, return_address - SASS_INSTRUCTION_SIZE, function))
        return known_u64(return_address - SASS_INSTRUCTION_SIZE);
    return program_call_sites(program, function, &sites) && sites.count == 1 ? known_u64(sites.items[0])
                                                                             : (struct opt_u64){0};
}

/* Appends the way to `pc`, from as far up the stack as can be told. */
static void append_way_to(struct trace *trace, uint64_t pc, const uint64_t *returns, size_t levels, size_t max_legs) {
    const struct code_function *function = code_function_at(trace->program->code, pc);
    struct flow_route route;
    if (!function || !find_route(trace->program,
                                 &(struct flow_plan){.from = function->address, .goal = FLOW_TO_PC, .to = pc},
                                 max_legs, &route))
        return;
    if (levels && !route.is_cut && route.legs.count < max_legs) {
        const struct opt_u64 call = caller_of(trace->program, function, *returns);
        if (call.known) {
            append_way_to(trace, call.value, returns + 1, levels - 1, max_legs - route.legs.count);
            trace_append(trace, &(struct flow_leg){.pc = call.value, .turn = FLOW_TAKEN});
        }
    }
    VEC_EACH (leg, &route.legs)
        trace_append(trace, leg);
}

/* The return addresses that were on the stack at the focus. The backtrace is that of the stop, and serves only if
 * the thread has not left the function; if it has, the way shows where it returned to. */
static void find_returns(struct program *program, uint64_t focus, const struct trace_stop *stop,
                         const struct flow_route *route, uint64_t returns_out[TRACE_MAX_CALLERS]) {
    if (!route->may_return && code_function_at(program->code, stop->pc) == code_function_at(program->code, focus)) {
        memcpy(returns_out, stop->returns, sizeof stop->returns);
        return;
    }
    for (size_t i = 0, level = 0; i < route->legs.count && level < TRACE_MAX_CALLERS; i++) {
        const struct flow_leg *leg = &route->legs.items[i];
        struct sass_instruction instruction;
        if (leg->is_gap || !program_fetch(program, leg->pc, &instruction))
            return;
        if (instruction.class == SASS_RETURN && !instruction.guarded && i + 1 < route->legs.count && !leg[1].is_gap)
            returns_out[level++] = leg[1].pc;
    }
}

static bool can_skip(struct program *program, uint64_t focus, const struct trace_stop *stop,
                     const struct flow_route *route) {
    const struct code_function *function = code_function_at(program->code, focus);
    if (stop->before_focus)
        return false;
    if (stop->may_have_skipped || route->may_return || !function)
        return true;
    const bool at_fence = !code_function_at(program->code, stop->pc);
    /* Every later place is reached through this one, the last that the thread passed in the function. */
    uint64_t last = at_fence ? focus : stop->pc;
    if (code_function_at(program->code, stop->pc) != function)
        VEC_EACH (leg, &route->legs)
            last = code_function_at(program->code, leg->pc) == function ? leg->pc : last;
    if (last == focus || code_function_at(program->code, last) != function)
        return true;
    const struct flow *around = flow_explore(
        program, &(struct flow_plan){.from = function->address, .goal = FLOW_TO_PC, .to = last, .avoid = {true, focus}});
    return !around || flow_reaches_goal(around);
}

static bool is_jump(const struct sass_instruction *instruction) {
    return instruction->class == SASS_BRANCH || instruction->class == SASS_CALL || instruction->class == SASS_RETURN ||
           instruction->class == SASS_EXIT;
}

struct sass_word trace_required_guard(const struct trace *trace, const struct trace_step *step) {
    const struct sass_instruction *instruction = &step->instruction;
    if (step == trace_focus(trace))
        return sass_known(1);
    if (step > trace_focus(trace) || !trace->may_be_skipped || !instruction->guarded || !is_jump(instruction))
        return (struct sass_word){0};
    if (step->leg.turn == FLOW_NOT_TAKEN && !instruction->other_condition)
        return sass_known(0);
    return (struct sass_word){step->leg.turn == FLOW_TAKEN, 1};
}

static void want_address(struct trace *trace, const struct trace_step *step) {
    trace->values.items[step->guard].is_wanted = true;
    for (size_t i = 0; i < SASS_INPUTS; i++)
        trace->values.items[step->inputs[i]].is_wanted = true;
}

/* A value that is read again from memory holds only if no store since then went to the same place. */
static void want_later_stores(struct trace *trace) {
    unsigned loaded = 0;
    VEC_EACH (step, &trace->steps) {
        const enum sass_space space = step->instruction.access.space;
        if (step->instruction.class != SASS_ACCESS || space == SASS_CONSTANT_BANK)
            continue;
        if (step->instruction.access.op != SASS_READ && (loaded & sass_overlapping_spaces(space)))
            want_address(trace, step);
        if (step->is_relevant)
            loaded |= 1U << space;
    }
}

/* Whether each round of the loop that overwrites `value` only adds to what its location held. */
static bool loop_advances(const struct trace *trace, uint32_t value) {
    const struct trace_value *carried = &trace->values.items[value];
    const struct flow_leg *loop = &trace->steps.items[carried->step].leg;
    const struct flow_plan plan = {.from = loop->pc, .after = true, .goal = FLOW_TO_PC, .to = loop->pc};
    struct flow_route route;
    if (carried->origin != VALUE_OVERWRITTEN || !loop->is_loop ||
        !find_route(trace->program, &plan, TRACE_MAX_AFTER, &route) || route.is_cut)
        return false;
    struct trace *round = trace_create(trace->program);
    const uint32_t first = trace_read(round, carried->location);
    trace_append(round, &(struct flow_leg){.pc = loop->pc});
    VEC_EACH (leg, &route.legs)
        trace_append(round, leg);
    const uint32_t last = trace_read(round, carried->location);
    round->values.items[first].is_wanted = true;
    trace_spread_to_sums(round);
    return round->values.items[last].is_relevant;
}

/* Loops often step a pointer along its array. Follows the sums behind `value` to such pointers. */
static void find_advanced(struct trace *trace, uint32_t value, unsigned *budget) {
    enum { COST_OF_A_LOOP = 32 };
    struct trace_value *sum = &trace->values.items[value];
    if (!value || *budget < COST_OF_A_LOOP)
        return;
    --*budget;
    if (sum->origin == VALUE_OVERWRITTEN && sum->previous && !sum->is_advanced) {
        *budget -= COST_OF_A_LOOP - 1;
        sum->is_advanced = loop_advances(trace, value);
    }
    if (sum->origin == VALUE_CHOICE || sum->is_advanced)
        find_advanced(trace, sum->origin == VALUE_CHOICE ? sum->chosen : sum->previous, budget);
    if (sum->origin != VALUE_RESULT)
        return;
    const struct trace_step *step = &trace->steps.items[sum->step];
    const unsigned added = sass_added_inputs(&step->instruction.arithmetic, (enum sass_output)sum->part);
    for (size_t i = 0; i < SASS_INPUTS; i++)
        if (added >> i & 1)
            find_advanced(trace, step->inputs[i], budget);
}

static void choose_values(struct trace *trace) {
    for (size_t i = 0; i < SASS_INPUTS; i++)
        find_advanced(trace, trace_focus(trace)->inputs[i], &(unsigned){MAX_SEARCH});
    want_address(trace, trace_focus(trace));
    VEC_EACH (step, &trace->steps)
        if (trace_required_guard(trace, step).known && step->instruction.class != SASS_EXIT)
            trace->values.items[step->guard].is_wanted = true;
    trace_slice(trace);
    want_later_stores(trace);
    trace_slice(trace);
}

/* The driver's stub for a fence uses R2 and R3. */
static void append_stub(struct trace *trace, uint64_t pc) {
    struct flow_leg stub = {.pc = pc, .is_gap = true};
    effects_add_location(&stub.effects, SASS_R + 2);
    effects_add_location(&stub.effects, SASS_R + 3);
    trace_append(trace, &stub);
}

static void stop_before(struct trace *trace, const struct sass_instruction *access) {
    const struct sass_operand operands[] = {access->guard, access->access.base[0], access->access.base[1],
                                            access->access.uniform[0], access->access.uniform[1]};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        trace_read_operand(trace, operands[i]);
    trace_mark_survivors(trace);
}

struct trace *trace_to_stop(struct program *program, uint64_t focus, const struct trace_stop *stop) {
    struct sass_instruction access;
    struct flow_route route = {0};
    uint64_t returns[TRACE_MAX_CALLERS] = {0};
    if (!program_fetch(program, focus, &access) ||
        (!stop->before_focus && !route_to_stop(program, focus, &access, stop, &route)))
        return NULL;
    struct trace *trace = trace_create(program);
    find_returns(program, focus, stop, &route, returns);
    append_way_to(trace, focus, returns, TRACE_MAX_CALLERS, TRACE_MAX_BEFORE);
    trace->focus = (uint32_t)trace->steps.count;
    /* To run again, an access that has a result would have to wait for the faulting one's. */
    trace->may_repeat = route.repeats && !access.writes[0].count;
    trace->may_be_skipped = can_skip(program, focus, stop, &route);
    if (stop->before_focus)
        stop_before(trace, &access);
    trace_append(trace, &(struct flow_leg){.pc = focus});
    VEC_EACH (leg, &route.legs) {
        trace_append(trace, leg);
        const struct sass_instruction *last = &VEC_LAST(&trace->steps)->instruction;
        trace->may_split |= leg->is_gap || (is_jump(last) && last->guarded);
    }
    trace->may_split |= trace->may_repeat;
    if (!code_function_at(program->code, stop->pc))
        append_stub(trace, stop->pc);
    if (!stop->before_focus)
        trace_mark_survivors(trace);
    choose_values(trace);
    return trace;
}

struct trace *trace_to_call(struct program *program, uint64_t call, const uint64_t returns[TRACE_MAX_CALLERS],
                            unsigned first, unsigned count, uint32_t values_out[]) {
    struct trace *trace = trace_create(program);
    append_way_to(trace, call, returns, TRACE_MAX_CALLERS, TRACE_MAX_BEFORE);
    trace->focus = (uint32_t)trace->steps.count;
    trace_append(trace, &(struct flow_leg){.pc = call});
    for (unsigned i = 0; i < count; i++) {
        values_out[i] = trace_read(trace, first + i);
        trace->values.items[values_out[i]].is_wanted = true;
    }
    trace_slice(trace);
    return trace;
}
