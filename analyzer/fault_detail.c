#include "analyzer/fault_detail.h"

#include <inttypes.h>

#include "analyzer/abort_site.h"
#include "analyzer/address/array.h"
#include "analyzer/address/working.h"
#include "analyzer/assert_text.h"

enum { EXCEPTION_UNMAPPED = 14 };

static void set_space(struct arena *arena, const struct fault *fault, enum sass_space space,
                      struct incident *incident) {
    static const enum memory_space spaces[] = {[SASS_GLOBAL] = SPACE_GLOBAL,
                                               [SASS_SHARED] = SPACE_SHARED,
                                               [SASS_LOCAL] = SPACE_LOCAL,
                                               [SASS_CONSTANT_BANK] = SPACE_CONSTANT};
    incident->access.space = spaces[space];
    if (space == SASS_GENERIC && fault->exception == EXCEPTION_UNMAPPED) {
        incident->access.space = SPACE_GLOBAL;
        incident_derive(arena, incident, "access.space", CERTAINTY_LIKELY, "only global memory gives this exception");
    }
}

static void set_access(struct inquiry *inquiry, struct incident *incident) {
    static const enum access_op ops[] = {[SASS_READ] = OP_READ, [SASS_WRITE] = OP_WRITE, [SASS_ATOMIC] = OP_ATOMIC};
    incident->access = (struct access){.op = ops[inquiry->access.access.op], .size = inquiry->access.access.size};
    struct derivation *derivation =
        incident_derive(inquiry->arena, incident, "access", CERTAINTY_EXACT, "decoded from the faulting instruction");
    VEC_PUSH(inquiry->arena, &derivation->steps, working_instruction(&inquiry->program, inquiry->fault->pc.value));
}

static void set_thread(struct arena *arena, const struct guilt *guilt, struct incident *incident) {
    incident->block = guilt->first->thread.warp->block;
    incident->thread = guilt->first->thread.lane.thread;
    incident->guilty_threads = guilt->threads;
    incident_derive(arena, incident, "thread", guilt->is_likely ? CERTAINTY_LIKELY : CERTAINTY_EXACT, guilt->how);
    if (guilt->is_partial)
        incident_derive(arena, incident, "guilty_threads", CERTAINTY_LIKELY, "not every thread could be judged");
}

static void set_address(struct arena *arena, const struct guilt *guilt, struct incident *incident) {
    const struct suspect *suspect = guilt->first;
    const struct trace *trace = suspect->replay->trace;
    const bool is_likely = suspect->address.is_likely || trace->may_repeat || guilt->is_likely;
    incident->address = whole_address(suspect->address);
    const char *how = trace->may_repeat            ? "from the loop's latest round, which may have come after the fault"
                      : suspect->address.is_likely ? "a lost value was read again from the dump's memory"
                                                   : "worked out from the thread's registers";
    struct derivation *derivation =
        incident_derive(arena, incident, "address", is_likely ? CERTAINTY_LIKELY : CERTAINTY_EXACT, how);
    working_steps(suspect->replay, trace_focus(trace)->inputs, SASS_INPUTS, &derivation->steps);
    VEC_PUSH(arena, &derivation->steps,
             arena_printf(arena, "%-*s at 0x%" PRIx64, WORKING_INSTRUCTION_WIDTH,
                          working_instruction(trace->program, trace_focus(trace)->leg.pc), incident->address.value));
}

/* In a loop, the registers may be those of a later round, in which the thread did nothing wrong. */
static bool address_holds(const struct guilt *guilt) {
    const struct suspect *suspect = guilt->first;
    return suspect && guilt->threads && whole_address(suspect->address).known &&
           (!suspect->replay->trace->may_repeat || suspect->blame > BLAME_NONE || guilt->suspects > 1);
}

static void explain_loss(const struct inquiry *inquiry, const struct guilt *guilt, struct incident *incident) {
    const struct suspect *suspect = guilt->first;
    const char *what = guilt->threads ? "the address is lost" : "the address is lost, and with it the thread", *why;
    enum loss loss = LOSS_OTHER;
    if (!suspect)
        why = "no thread that is left shows signs of having run the access";
    else if (!suspect->replay)
        why = "the code that ran after the fault cannot be followed";
    else if (suspect->replay->contradicts)
        why = "the thread's registers do not fit the code as gpucrash reads it";
    else if (!whole_address(suspect->address).known)
        why = working_loss(suspect->replay, &loss);
    else if (suspect->blame >= BLAME_LIKELY)
        why = "several threads hold a bad address, and the dump does not show which of them used it";
    else if (suspect->replay->trace->may_repeat)
        why = "the warp ran on in a loop, and its registers are those of a later round";
    else if (inquiry->territory.has_map || suspect->space != SASS_GLOBAL)
        why = "no thread that is left has a bad address";
    else
        why = "this dump does not show which addresses are mapped", loss = LOSS_NOT_DUMPED;
    incident_note(inquiry->arena, incident, "%s: %s", what, why);
    if (loss == LOSS_NOT_DUMPED)
        incident_advise(inquiry->arena, incident, "a dump that includes memory may show the address",
                        "gpucrash run --full -- PROGRAM");
    else
        incident_advise(inquiry->arena, incident,
                        "compute-sanitizer shows the address and the thread of every bad access",
                        "gpucrash run --capture sanitizer -- PROGRAM");
}

void fault_detail_access(struct evidence *evidence, const struct fault *fault, struct incident *incident) {
    struct arena *arena = evidence->arena;
    struct inquiry inquiry;
    const struct allocation_table allocations =
        allocation_table_as_of(arena, &evidence->run->allocations, incident->origin.time);
    if (!inquiry_init(&inquiry, arena, fault, &allocations, incident->origin.pid.value)) {
        if (fault->code && !sass_supports(fault->device->architecture))
            incident_note(arena, incident, "the address is not known: gpucrash cannot decode the code of sm_%" PRIu32,
                          fault->device->architecture);
        else if (fault->code)
            incident_note(arena, incident, "the address is not known: gpucrash cannot decode the faulting instruction");
        return;
    }
    set_access(&inquiry, incident);
    const struct guilt guilt = guilt_find(&inquiry);
    const bool shows_space = guilt.first && (guilt.threads || guilt.shares_pointer);
    set_space(arena, fault, shows_space ? guilt.first->space : inquiry.access.access.space, incident);
    if (guilt.first && guilt.threads)
        set_thread(arena, &guilt, incident);
    if (address_holds(&guilt))
        set_address(arena, &guilt, incident);
    else if (fault->warps.count)
        explain_loss(&inquiry, &guilt, incident);
    array_describe(&inquiry, &guilt, incident);
}

void fault_detail_assert(struct evidence *evidence, const struct fault *fault, struct incident *incident) {
    struct program program = {evidence->arena, fault->code, fault->device->architecture};
    assert_text_find(&program, fault, incident);
    if (fault->code && fault->pc.known)
        abort_site_correct(evidence, &program, fault, incident);
}
