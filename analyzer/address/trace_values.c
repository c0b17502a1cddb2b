#include "analyzer/address/trace_values.h"

static uint32_t add_value(struct trace *trace, struct trace_value value) {
    VEC_PUSH(trace->program->arena, &trace->values, value);
    return (uint32_t)trace->values.count - 1;
}

struct trace *trace_create(struct program *program) {
    struct trace *trace = ARENA_NEW(program->arena, struct trace);
    trace->program = program;
    add_value(trace, (struct trace_value){0});
    return trace;
}

/* A gap overwrites many locations that nobody reads, so their values are made on demand. */
static uint32_t value_in(struct trace *trace, unsigned location) {
    struct trace_value value = {.origin = VALUE_EARLIER, .location = (uint16_t)location};
    if (trace->overwritten_by[location]) {
        value.origin = VALUE_OVERWRITTEN;
        value.step = trace->overwritten_by[location] - 1;
    } else if (trace->current[location]) {
        return trace->current[location];
    }
    trace->overwritten_by[location] = 0;
    return trace->current[location] = add_value(trace, value);
}

uint32_t trace_read(struct trace *trace, unsigned location) {
    const uint32_t value = value_in(trace, location);
    struct trace_value *values = trace->values.items;
    uint32_t arrived = value;
    for (; values[arrived].origin == VALUE_CHOICE; arrived = values[arrived].previous)
        values[values[arrived].chosen].is_pending = false;
    values[arrived].is_pending = false;
    return value;
}

uint32_t trace_read_operand(struct trace *trace, struct sass_operand operand) {
    if (operand.source == SASS_REGISTER)
        return trace_read(trace, operand.value % SASS_LOCATIONS);
    if (operand.source == SASS_IMMEDIATE && !operand.value)
        return 0;
    return add_value(trace, (struct trace_value){.origin = VALUE_OPERAND, .operand = operand});
}

static void read_inputs(struct trace *trace, struct trace_step *step) {
    const struct sass_instruction *instruction = &step->instruction;
    step->guard = trace_read_operand(trace, instruction->guard);
    for (size_t i = 0; i < SASS_INPUTS && instruction->arithmetic.function != SASS_NOT_MODELLED; i++)
        step->inputs[i] = trace_read_operand(trace, instruction->arithmetic.inputs[i]);
    for (size_t i = 0; i < 2 && instruction->class == SASS_ACCESS; i++) {
        step->inputs[TRACE_BASE + i] = trace_read_operand(trace, instruction->access.base[i]);
        step->inputs[TRACE_UNIFORM + i] = trace_read_operand(trace, instruction->access.uniform[i]);
    }
}

static void overwrite(struct trace *trace, const struct effects *effects) {
    for (unsigned word = 0; word < COUNT_OF(effects->locations); word++) {
        for (uint64_t bits = effects->locations[word]; bits; bits &= bits - 1) {
            const unsigned location = 64 * word + (unsigned)__builtin_ctzll(bits);
            if (location >= SASS_LOCATIONS)
                return;
            trace->overwritten_by[location] = (uint32_t)trace->steps.count + 1;
        }
    }
}

/* Which of the step's results goes to `location`; SASS_OUTPUTS if none that is modelled. */
static unsigned part_in(const struct sass_instruction *instruction, unsigned location) {
    const struct sass_access *access = &instruction->access;
    if (instruction->class == SASS_ACCESS) {
        const bool is_loaded = access->op == SASS_READ && access->data != SASS_NOWHERE;
        return is_loaded && location - access->data < SASS_OUTPUTS ? location - access->data : SASS_OUTPUTS;
    }
    unsigned found = SASS_OUTPUTS;
    for (unsigned part = 0; part < SASS_OUTPUTS && instruction->arithmetic.function != SASS_NOT_MODELLED; part++) {
        if (instruction->arithmetic.outputs[part] == location && found != SASS_OUTPUTS)
            return SASS_OUTPUTS;
        if (instruction->arithmetic.outputs[part] == location)
            found = part;
    }
    return found;
}

static void write_location(struct trace *trace, struct trace_step *step, unsigned location) {
    const struct sass_instruction *instruction = &step->instruction;
    const unsigned part = part_in(instruction, location);
    struct trace_value value = {.origin = part < SASS_OUTPUTS ? VALUE_RESULT : VALUE_OVERWRITTEN,
                                .step = (uint32_t)trace->steps.count,
                                .location = (uint16_t)location,
                                .part = (uint8_t)part,
                                .is_pending = instruction->result_scoreboard != 0};
    /* Loads that finish in order share the last one's scoreboard. */
    value.is_pending |= instruction->class == SASS_ACCESS && location < SASS_UR;
    uint32_t written = add_value(trace, value);
    if (part < SASS_OUTPUTS)
        step->results[part] = written;
    if (instruction->guarded) {
        value.origin = VALUE_CHOICE;
        value.chosen = written;
        value.previous = value_in(trace, location);
        value.is_pending = false;
        written = add_value(trace, value);
    }
    trace->current[location] = written;
    trace->overwritten_by[location] = 0;
}

void trace_append(struct trace *trace, const struct flow_leg *leg) {
    struct trace_step step = {.leg = *leg};
    if (!leg->is_gap && !program_fetch(trace->program, leg->pc, &step.instruction))
        step.instruction = (struct sass_instruction){.writes_anything = true};
    if (!leg->is_gap) {
        read_inputs(trace, &step);
        effects_add(&step.leg.effects, &step.instruction);
    }
    step.first_write = (uint32_t)trace->values.count;
    if (leg->is_gap || step.instruction.writes_anything) {
        overwrite(trace, &step.leg.effects);
    } else {
        for (const struct sass_range *range = step.instruction.writes;
             range < step.instruction.writes + COUNT_OF(step.instruction.writes); range++)
            for (unsigned i = 0; i < range->count && range->first + i < SASS_LOCATIONS; i++)
                write_location(trace, &step, range->first + i);
    }
    step.end_write = (uint32_t)trace->values.count;
    VEC_PUSH(trace->program->arena, &trace->steps, step);
}

void trace_mark_survivors(struct trace *trace) {
    for (unsigned location = 0; location < SASS_LOCATIONS; location++) {
        struct trace_value *value = &trace->values.items[trace->current[location]];
        value->survives = trace->current[location] && !trace->overwritten_by[location] && !value->is_pending;
    }
}

static bool *flag_of(struct trace *trace, uint32_t value, bool wanted) {
    return wanted ? &trace->values.items[value].is_wanted : &trace->values.items[value].is_relevant;
}

/* Extends a flag to the values that the flagged ones are made from, all of which come before them. */
static void spread_to_sources(struct trace *trace, bool wanted) {
    for (uint32_t i = (uint32_t)trace->values.count; --i;) {
        const struct trace_value *value = &trace->values.items[i];
        if (!*flag_of(trace, i, wanted))
            continue;
        *flag_of(trace, value->previous, wanted) = *flag_of(trace, value->chosen, wanted) = true;
        if (value->origin != VALUE_RESULT && value->origin != VALUE_CHOICE)
            continue;
        struct trace_step *step = &trace->steps.items[value->step];
        step->is_relevant = *flag_of(trace, step->guard, wanted) = true;
        for (size_t k = 0; k < SASS_INPUTS && value->origin == VALUE_RESULT; k++)
            *flag_of(trace, step->inputs[k], wanted) = true;
    }
}

/* Whether a relevant value could be worked out backward from `value`. */
static bool keeps_relevant(const struct trace *trace, const struct trace_value *value) {
    const struct trace_value *values = trace->values.items;
    if (value->origin == VALUE_CHOICE)
        return values[value->chosen].is_relevant || values[value->previous].is_relevant;
    if (value->origin != VALUE_RESULT)
        return false;
    const struct trace_step *step = &trace->steps.items[value->step];
    const unsigned added = sass_added_inputs(&step->instruction.arithmetic, (enum sass_output)value->part);
    for (size_t i = 0; i < SASS_INPUTS; i++)
        if ((added >> i & 1) && values[step->inputs[i]].is_relevant && values[step->inputs[i]].origin != VALUE_OPERAND)
            return true;
    return false;
}

void trace_slice(struct trace *trace) {
    spread_to_sources(trace, true);
    VEC_EACH (value, &trace->values)
        value->is_relevant = value->is_wanted || keeps_relevant(trace, value);
    spread_to_sources(trace, false);
}
