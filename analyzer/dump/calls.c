#include "analyzer/dump/calls.h"

#include "base/text.h"

enum { MAX_SITES = 4096, OPERATION_MASK = 0x1ff, ABSOLUTE_CALL = 0x143 };

static enum call_answer answer_for(const struct sass_instruction *instruction, struct code_point call,
                                   const struct code_function *callee) {
    if (instruction->class != SASS_CALL)
        return CALL_NO;
    if (instruction->target.known)
        return instruction->target.value == callee->address ? CALL_YES : CALL_NO;
    const char *symbol = instruction->through_register ? NULL : code_object_symbol_used_at(call.code, call.address);
    return !symbol ? CALL_PERHAPS : text_equal(symbol, callee->symbol) ? CALL_YES : CALL_NO;
}

enum call_answer call_leads_to(const struct images *images, struct code_point call,
                               const struct code_function *callee) {
    struct sass_instruction instruction;
    return images_decode(images, call, &instruction) ? answer_for(&instruction, call, callee) : CALL_NO;
}

const struct code_function *kernel_around(struct code_point point) {
    if (point.function->is_kernel)
        return point.function;
    for (const struct code_function *function = point.function;
         function > code_object_functions(point.code)->items && function[-1].section == point.function->section;)
        if ((--function)->is_kernel)
            return function;
    return NULL;
}

struct call_sites calls_to(struct arena *arena, const struct images *images, struct code_point callee,
                           struct code_point stop) {
    const struct code_function *kernel = kernel_around(callee), *searched = kernel ? kernel : stop.function;
    struct call_sites sites = {0};
    struct code_point point = {searched ? searched->address : 0, kernel ? callee.code : stop.code};
    struct sass_instruction instruction;
    for (; searched && point.address - searched->address < searched->size && images_decode(images, point, &instruction);
         point.address += SASS_INSTRUCTION_SIZE) {
        const enum call_answer answer = answer_for(&instruction, point, callee.function);
        /* Within a kernel's section calls are relative; an absolute one goes to the driver's assert or printf. */
        if (answer == CALL_NO || (kernel && (instruction.opcode & OPERATION_MASK) == ABSOLUTE_CALL))
            continue;
        if (answer == CALL_PERHAPS || sites.points.count == MAX_SITES)
            return (struct call_sites){0};
        point.function = code_function_at(point.code, point.address);
        if (point.function == callee.function)
            sites.recurses = true;
        else
            VEC_PUSH(arena, &sites.points, point);
    }
    return sites;
}
