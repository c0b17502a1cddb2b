#include "analyzer/address/working.h"

#include <inttypes.h>

#include "base/strbuf.h"
#include "isa/sass_format.h"

struct narration {
    const struct replay *replay;
    const struct trace *trace;
    struct arena *arena;
    bool *told; /* by value */
    struct strings lines;
};

static uint64_t offset_in_function(const struct program *program, uint64_t pc) {
    const struct code_function *function = code_function_at(program->code, pc);
    return function ? pc - function->address : pc;
}

static const char *spell(const struct program *program, uint64_t pc, const struct sass_instruction *instruction) {
    return arena_printf(program->arena, "+0x%04" PRIx64 "  %s", offset_in_function(program, pc),
                        sass_format(program->arena, instruction));
}

const char *working_instruction(struct program *program, uint64_t pc) {
    struct sass_instruction instruction = {0};
    program_fetch(program, pc, &instruction);
    return spell(program, pc, &instruction);
}

static const char *spell_step(const struct narration *narration, const struct trace_step *step) {
    return spell(narration->trace->program, step->leg.pc, &step->instruction);
}

static const char *assignment(const struct narration *narration, uint32_t value) {
    return arena_printf(narration->arena, "%s = 0x%" PRIx32,
                        sass_location_name(narration->arena, narration->trace->values.items[value].location),
                        narration->replay->facts[value].word);
}

static void tell(struct narration *narration, uint32_t value);

static void tell_inputs(struct narration *narration, const struct trace_step *step) {
    for (size_t i = 0; i < SASS_INPUTS; i++)
        tell(narration, step->inputs[i]);
}

static void tell_computed(struct narration *narration, uint32_t value) {
    const struct trace *trace = narration->trace;
    const struct trace_step *step = &trace->steps.items[trace->values.items[value].step];
    const struct sass_arithmetic *op = &step->instruction.arithmetic;
    tell_inputs(narration, step);
    if (op->function == SASS_MOV && op->inputs[SASS_B].source == SASS_REGISTER &&
        op->inputs[SASS_B].value == op->outputs[SASS_LOW])
        return;
    struct strbuf results = {0};
    for (size_t i = 0; i < SASS_OUTPUTS; i++) {
        if (narration->replay->facts[step->results[i]].source == FACT_COMPUTED) {
            narration->told[step->results[i]] = true;
            strbuf_printf(&results, "%s%s", results.length ? ", " : "", assignment(narration, step->results[i]));
        }
    }
    if (step->instruction.class == SASS_ACCESS && step->instruction.access.space != SASS_CONSTANT_BANK)
        strbuf_printf(&results, ", read again at 0x%" PRIx64,
                      whole_address(replay_address(narration->replay, step)).value);
    VEC_PUSH(narration->arena, &narration->lines,
             arena_printf(narration->arena, "%-*s %s", WORKING_INSTRUCTION_WIDTH, spell_step(narration, step),
                          strbuf_finish(&results, narration->arena)));
}

static void tell(struct narration *narration, uint32_t value) {
    const struct replay_fact fact = narration->replay->facts[value];
    const struct trace *trace = narration->trace;
    if (narration->told[value])
        return;
    narration->told[value] = true;
    const char *line = NULL;
    if (fact.source == FACT_DUMPED || fact.source == FACT_ASSUMED) {
        line = arena_printf(narration->arena, "%s, %s", assignment(narration, value),
                            fact.source == FACT_DUMPED ? "as in the dump" : "or the thread would not have come here");
    } else if (fact.source == FACT_COMPUTED) {
        tell_computed(narration, value);
    } else if (fact.source == FACT_COPIED) {
        tell(narration, trace->steps.items[trace->values.items[value > fact.from ? value : fact.from].step].guard);
        tell(narration, fact.from);
    } else if (fact.source == FACT_SOLVED) {
        const struct trace_step *step = &trace->steps.items[trace->values.items[fact.from].step];
        tell(narration, fact.from);
        tell_inputs(narration, step);
        line = arena_printf(narration->arena, "%-*s %s before it", WORKING_INSTRUCTION_WIDTH,
                            spell_step(narration, step), assignment(narration, value));
    }
    if (line)
        VEC_PUSH(narration->arena, &narration->lines, line);
}

void working_steps(const struct replay *replay, const uint32_t *values, size_t count, struct strings *lines) {
    struct arena *arena = replay->trace->program->arena;
    struct narration narration = {replay, replay->trace, arena,
                                  arena_alloc(arena, replay->trace->values.count, sizeof *narration.told)};
    for (size_t i = 0; i < count; i++)
        tell(&narration, values[i]);
    const size_t skipped = narration.lines.count > WORKING_MAX_LINES ? narration.lines.count - WORKING_MAX_LINES : 0;
    if (skipped)
        VEC_PUSH(arena, lines, arena_printf(arena, "(%zu earlier steps)", skipped));
    for (size_t i = skipped; i < narration.lines.count; i++)
        VEC_PUSH(arena, lines, narration.lines.items[i]);
}

static uint32_t lost_input(const struct replay *replay, const struct trace_step *step) {
    for (size_t i = 0; i < SASS_INPUTS; i++)
        if (!replay_word(replay, step->inputs[i]).known)
            return step->inputs[i];
    return 0;
}

/* The lost value that `value` was made from; 0 if it is where the loss begins. */
static uint32_t lost_source(const struct replay *replay, uint32_t value) {
    const struct trace_value *lost = &replay->trace->values.items[value];
    const struct trace_step *step = &replay->trace->steps.items[lost->step];
    if (lost->origin == VALUE_RESULT)
        return lost_input(replay, step);
    if (lost->origin != VALUE_CHOICE)
        return 0;
    const struct sass_word guard = replay_guard(replay, step);
    return !guard.known ? step->guard : guard.value ? lost->chosen : lost->previous;
}

static const char *loss_of_load(const struct replay *replay, const struct trace_step *load, enum loss *loss_out) {
    const struct sass_access *access = &load->instruction.access;
    const struct place place =
        thread_resolve(replay->thread, access, whole_address(replay_address(replay, load)).value);
    if (replay->overwritten[load - replay->trace->steps.items])
        return "it was made from a value in memory that may have changed since";
    if (place.space != SASS_GLOBAL || !dump_has_memory_map(replay->thread->dump))
        *loss_out = LOSS_NOT_DUMPED;
    return "it was made from a value in memory that the dump does not hold";
}

const char *working_loss(const struct replay *replay, enum loss *loss_out) {
    const struct trace *trace = replay->trace;
    struct arena *arena = trace->program->arena;
    uint32_t value = lost_input(replay, trace_focus(trace));
    while (lost_source(replay, value))
        value = lost_source(replay, value);
    const struct trace_value *lost = &trace->values.items[value];
    const struct trace_step *step = &trace->steps.items[lost->step];
    *loss_out = LOSS_OTHER;
    if (lost->origin == VALUE_OPERAND) {
        *loss_out = dump_has_memory_map(replay->thread->dump) ? LOSS_OTHER : LOSS_NOT_DUMPED;
        return "it was made from a constant that the dump does not hold";
    }
    if (lost->survives)
        return "the dump does not hold the thread's registers";
    if (lost->origin == VALUE_RESULT && step->instruction.class == SASS_ACCESS)
        return loss_of_load(replay, step, loss_out);
    const char *name = sass_location_name(arena, lost->location);
    if (lost->origin == VALUE_EARLIER)
        return arena_printf(arena, "%s was overwritten, and was set before the code that can be followed", name);
    if (step->leg.is_gap)
        return arena_printf(arena, "%s was overwritten, and was set %s", name,
                            step->leg.is_loop ? "in a loop" : "in a branch or a call");
    return arena_printf(arena, "%s was overwritten, and came from an instruction that cannot be replayed (%s)", name,
                        spell(trace->program, step->leg.pc, &step->instruction));
}
