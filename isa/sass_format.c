#include "isa/sass_format.h"

#include "base/strbuf.h"

static void put_location(struct strbuf *text, unsigned location) {
    if (location == SASS_NOWHERE)
        strbuf_puts(text, "RZ");
    else if (location >= SASS_UP)
        strbuf_printf(text, "UP%u", location - SASS_UP);
    else if (location >= SASS_P)
        strbuf_printf(text, "P%u", location - SASS_P);
    else if (location >= SASS_UR)
        strbuf_printf(text, "UR%u", location - SASS_UR);
    else
        strbuf_printf(text, "R%u", location);
}

static void put_word(struct strbuf *text, struct sass_operand operand) {
    if (operand.source == SASS_REGISTER)
        put_location(text, operand.value);
    else if (operand.source == SASS_CONSTANT)
        strbuf_printf(text, "c[0x%x][0x%x]", operand.bank, operand.value);
    else if (operand.source == SASS_IMMEDIATE)
        strbuf_printf(text, "0x%x", operand.value);
    else if (operand.value == SASS_LANE)
        strbuf_puts(text, "SR_LANEID");
    else if (operand.value < SASS_BLOCK_X)
        strbuf_printf(text, "SR_TID.%c", 'X' + (int)operand.value - SASS_THREAD_X);
    else
        strbuf_printf(text, "SR_CTAID.%c", 'X' + (int)operand.value - SASS_BLOCK_X);
}

static void put_predicate(struct strbuf *text, struct sass_operand operand) {
    if (operand.source == SASS_IMMEDIATE) {
        strbuf_puts(text, operand.value ? "PT" : "!PT");
        return;
    }
    strbuf_puts(text, operand.negated ? "!" : "");
    put_location(text, operand.value);
}

static void put_address(struct strbuf *text, const struct sass_access *access) {
    const char *separator = "";
    if (access->space == SASS_CONSTANT_BANK)
        strbuf_printf(text, "c[0x%x]", access->bank);
    strbuf_putc(text, '[');
    if (access->base[0].source == SASS_REGISTER) {
        put_word(text, access->base[0]);
        if (access->wide)
            strbuf_puts(text, access->base[1].source == SASS_REGISTER ? ".64" : ".U32");
        if (access->scale > 1)
            strbuf_printf(text, ".X%u", access->scale);
        separator = "+";
    }
    if (access->uniform[0].source == SASS_REGISTER) {
        strbuf_puts(text, separator);
        put_word(text, access->uniform[0]);
        separator = "+";
    }
    if (access->offset < 0)
        strbuf_printf(text, "-0x%x", -(uint32_t)access->offset);
    else if (access->offset || !*separator)
        strbuf_printf(text, "%s0x%x", separator, (uint32_t)access->offset);
    strbuf_putc(text, ']');
}

static void put_access(struct strbuf *text, const struct sass_instruction *instruction) {
    static const char *const ops[] = {[SASS_READ] = "LD", [SASS_WRITE] = "ST", [SASS_ATOMIC] = "ATOM"};
    static const char *const spaces[] = {
        [SASS_GENERIC] = "", [SASS_GLOBAL] = "G", [SASS_SHARED] = "S", [SASS_LOCAL] = "L", [SASS_CONSTANT_BANK] = "C"};
    const struct sass_access *access = &instruction->access;
    strbuf_printf(text, "%s%s", ops[access->op], spaces[access->space]);
    if (access->op == SASS_READ && instruction->writes_memory)
        strbuf_puts(text, "STS");
    if (access->size != 4)
        strbuf_printf(text, ".%s%u", access->size > 4 ? "" : access->sign_extends ? "S" : "U", 8 * access->size);
    strbuf_putc(text, ' ');
    if (instruction->writes[0].count && instruction->writes[0].first < SASS_P) {
        put_location(text, instruction->writes[0].first);
        strbuf_puts(text, ", ");
    }
    put_address(text, access);
    if (access->op == SASS_WRITE && access->data != SASS_NOWHERE) {
        strbuf_puts(text, ", ");
        put_location(text, access->data);
    }
}

/* A mnemonic, and the operands after the results: a, b and c are words, A, B, C and p predicates, x the carries of an
 * extended operation, and d the detail. */
static const struct {
    const char *name, *operands;
} spellings[] = {
    [SASS_MOV] = {"MOV", "b"},
    [SASS_IADD3] = {"IADD3", "abcx"},
    [SASS_IADD] = {"IADD", "abx"},
    [SASS_IMAD] = {"IMAD", "abcx"},
    [SASS_IMAD_WIDE] = {"IMAD.WIDE", "abcx"},
    [SASS_IMAD_HI] = {"IMAD.HI", "abcx"},
    [SASS_LEA] = {"LEA", "abdx"},
    [SASS_SHF] = {"SHF", "abc"},
    [SASS_LOP3] = {"LOP3", "abcd"},
    [SASS_PLOP3] = {"PLOP3", "ABCd"},
    [SASS_SEL] = {"SEL", "abp"},
    [SASS_ISETP] = {"ISETP", "abp"},
    [SASS_IMNMX] = {"IMNMX", "abp"},
    [SASS_IABS] = {"IABS", "b"},
    [SASS_POPC] = {"POPC", "b"},
    [SASS_PRMT] = {"PRMT", "abc"},
    [SASS_SGXT] = {"SGXT", "ab"},
};

static void put_modifiers(struct strbuf *text, const struct sass_arithmetic *op) {
    static const char *const comparisons[] = {"F", "LT", "EQ", "LE", "GT", "NE", "GE", "T"};
    static const char *const joins[] = {[SASS_AND] = "AND", [SASS_OR] = "OR", [SASS_XOR] = "XOR"};
    const enum sass_function function = op->function;
    const bool has_sign =
        function == SASS_IMAD_WIDE || function == SASS_IMAD_HI || function == SASS_IMNMX || function == SASS_SGXT;
    const char sign = op->is_signed ? 'S' : 'U';
    const int width = op->pairs ? 64 : 32;
    if (function == SASS_ISETP)
        strbuf_printf(text, ".%s.%c%d.%s", comparisons[op->detail], sign, width, joins[op->join]);
    else if (function == SASS_SHF)
        strbuf_printf(text, ".%c%s.%c%d", op->right ? 'R' : 'L', op->wraps ? ".W" : "", sign, width);
    else if (op->pairs)
        strbuf_puts(text, ".64");
    strbuf_puts(text, has_sign && !op->is_signed ? ".U32" : "");
    strbuf_puts(text, op->high ? ".HI" : "");
    if (op->extended)
        strbuf_puts(text, function == SASS_ISETP ? ".EX" : ".X");
    strbuf_puts(text, function == SASS_LEA && op->is_signed ? ".SX32" : "");
}

static void put_operand(struct strbuf *text, const struct sass_arithmetic *op, char letter) {
    if (letter == 'x') {
        for (enum sass_input carry = SASS_IN_P; carry <= SASS_IN_Q; carry++) {
            if (op->inputs[carry].source != SASS_IMMEDIATE || op->inputs[carry].value) {
                strbuf_puts(text, ", ");
                put_predicate(text, op->inputs[carry]);
            }
        }
        return;
    }
    strbuf_puts(text, ", ");
    if (letter == 'd') {
        strbuf_printf(text, "0x%x", op->detail);
    } else if (letter == 'p' || letter == 'q') {
        put_predicate(text, op->inputs[letter == 'p' ? SASS_IN_P : SASS_IN_Q]);
    } else if (letter < 'a') {
        put_predicate(text, op->inputs[SASS_A + 2 * (letter - 'A')]);
    } else {
        const struct sass_operand operand = op->inputs[SASS_A + 2 * (letter - 'a')];
        strbuf_puts(text, !operand.negated ? "" : op->extended ? "~" : "-");
        put_word(text, operand);
    }
}

static void put_arithmetic(struct strbuf *text, const struct sass_arithmetic *op) {
    const char *name = spellings[op->function].name, *operands = spellings[op->function].operands;
    if (op->function == SASS_LEA && op->high && !op->is_signed)
        operands = "abcdx";
    if (op->function == SASS_ISETP && op->extended)
        operands = "abpq";
    if (op->function == SASS_IMNMX && (op->inputs[SASS_C].source != SASS_IMMEDIATE || op->inputs[SASS_C].value))
        name = "IADDMNMX", operands = "acbp";
    strbuf_puts(text, name);
    put_modifiers(text, op);
    const char *separator = " ";
    for (enum sass_output output = SASS_LOW; output < SASS_OUTPUTS; output++) {
        if (output != SASS_HIGH && op->outputs[output] != SASS_NOWHERE) {
            strbuf_puts(text, separator);
            put_location(text, op->outputs[output]);
            separator = ", ";
        }
    }
    strbuf_puts(text, *separator == ' ' ? " RZ" : "");
    if (op->function == SASS_MOV && op->pairs && op->inputs[SASS_B].source == SASS_IMMEDIATE) {
        strbuf_printf(text, ", 0x%llx",
                      (unsigned long long)op->inputs[SASS_B_HIGH].value << 32 | op->inputs[SASS_B].value);
        return;
    }
    for (const char *letter = operands; *letter; letter++)
        put_operand(text, op, *letter);
}

static void put_other(struct strbuf *text, const struct sass_instruction *instruction) {
    static const char *const names[] = {[SASS_BRANCH] = "BRA",     [SASS_CALL] = "CALL",
                                        [SASS_RETURN] = "RET",     [SASS_EXIT] = "EXIT",
                                        [SASS_TRAP] = "BPT.TRAP",  [SASS_BLOCK_BARRIER] = "BAR",
                                        [SASS_WARP_SYNC] = "SYNC", [SASS_SYSTEM_FENCE] = "MEMBAR.SYS"};
    if (names[instruction->class])
        strbuf_puts(text, names[instruction->class]);
    else
        strbuf_printf(text, "opcode 0x%03x", instruction->opcode);
    if (instruction->target.known)
        strbuf_printf(text, " 0x%llx", (unsigned long long)instruction->target.value);
}

const char *sass_format(struct arena *arena, const struct sass_instruction *instruction) {
    struct strbuf text = {0};
    if (instruction->guard.source != SASS_IMMEDIATE || !instruction->guard.value) {
        strbuf_putc(&text, '@');
        put_predicate(&text, instruction->guard);
        strbuf_putc(&text, ' ');
    }
    if (instruction->class == SASS_ACCESS)
        put_access(&text, instruction);
    else if (instruction->arithmetic.function != SASS_NOT_MODELLED)
        put_arithmetic(&text, &instruction->arithmetic);
    else
        put_other(&text, instruction);
    return strbuf_finish(&text, arena);
}

const char *sass_location_name(struct arena *arena, unsigned location) {
    struct strbuf text = {0};
    put_location(&text, location);
    return strbuf_finish(&text, arena);
}
