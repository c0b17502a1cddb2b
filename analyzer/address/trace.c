#include "analyzer/address/bypass.h"
#include "analyzer/address/trace_values.h"

static bool find_route(struct program *program, const struct flow_plan *plan, size_t max_legs,
                       struct flow_route *route_out) {
    struct flow *flow = flow_explore(program, plan);
    return flow && flow_route(flow, max_legs, route_out);
}

/* A warp does not pass the first use of a faulting load's result, which rules out most ways. One that stops outside
 * every function was diverted by the driver at a fence. */
static struct flow_plan plan_to_stop(const struct program *program, uint64_t focus,
                                     const struct sass_instruction *access, uint64_t stop) {
    return (struct flow_plan){.from = focus,
                              .after = true,
                              .goal = code_function_at(program->code, stop) ? FLOW_TO_PC : FLOW_TO_FENCE,
                              .to = stop,
                              .crosses_functions = true,
                              .busy_scoreboard = access->writes[0].count ? access->result_scoreboard : 0};
}

static bool route_to_stop(struct program *program, const struct flow_plan *plan, struct flow_route *route_out) {
    if (find_route(program, plan, TRACE_MAX_AFTER, route_out))
        return !route_out->is_cut;
    /* Callers that cannot be listed do not matter to a thread that has only run on in a straight line. */
    *route_out = (struct flow_route){.repeats = true};
    for (uint64_t pc = plan->from + SASS_INSTRUCTION_SIZE; pc != plan->to; pc += SASS_INSTRUCTION_SIZE) {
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
    if (!function ||
        !find_route(trace->program, &(struct flow_plan){.from = function->address, .goal = FLOW_TO_PC, .to = pc},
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

static bool rests_on_gap(const struct trace *trace) {
    VEC_EACH (value, &trace->values)
        if (value->is_wanted && (value->origin == VALUE_EARLIER || trace->steps.items[value->step].leg.is_gap))
            return true;
    return false;
}

/* The high word of an address is its pointer's, give or take a carry, however a loop has moved it along. */
static struct sass_operands find_high_constants(struct program *program, uint64_t focus,
                                                const struct sass_access *access) {
    const struct code_function *function = code_function_at(program->code, focus);
    struct flow *flow =
        function
            ? flow_explore(program, &(struct flow_plan){.from = function->address, .goal = FLOW_TO_PC, .to = focus})
            : NULL;
    return flow ? flow_added_constants(flow, (const struct sass_operand[]){access->base[1], access->uniform[1]}, 2)
                : (struct sass_operands){0};
}

struct sass_word trace_required_guard(const struct trace *trace, const struct trace_step *step) {
    if (step == trace_focus(trace) || step->leg.turn == FLOW_TAKEN)
        return sass_known(1);
    return (struct sass_word){step->leg.turn == FLOW_NOT_TAKEN && !step->instruction.other_condition, 0};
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

static void choose_values(struct trace *trace) {
    want_address(trace, trace_focus(trace));
    for (size_t i = 0; i < trace->fork_count; i++)
        trace->values.items[trace->steps.items[trace->forks[i].step].guard].is_wanted = true;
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
    if (!program_fetch(program, focus, &access))
        return NULL;
    const struct flow_plan onward = plan_to_stop(program, focus, &access, stop->pc);
    if (!stop->before_focus && !route_to_stop(program, &onward, &route))
        return NULL;
    struct trace *trace = trace_create(program);
    find_returns(program, focus, stop, &route, returns);
    append_way_to(trace, focus, returns, TRACE_MAX_CALLERS, TRACE_MAX_BEFORE);
    trace->focus = (uint32_t)trace->steps.count;
    /* To run again, an access that has a result would have to wait for the faulting one's. */
    trace->may_repeat = route.repeats && !access.writes[0].count;
    if (stop->before_focus)
        stop_before(trace, &access);
    trace_append(trace, &(struct flow_leg){.pc = focus});
    VEC_EACH (leg, &route.legs) {
        trace_append(trace, leg);
        const struct sass_instruction *last = &VEC_LAST(&trace->steps)->instruction;
        trace->may_split |= leg->is_gap || (sass_is_jump(last) && last->guarded);
    }
    trace->may_split |= trace->may_repeat;
    if (!code_function_at(program->code, stop->pc))
        append_stub(trace, stop->pc);
    if (!stop->before_focus) {
        trace_mark_survivors(trace);
        bypass_find(trace, onward);
    }
    choose_values(trace);
    if (rests_on_gap(trace))
        trace->high_constants = find_high_constants(program, focus, &access.access);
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
