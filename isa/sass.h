/* One instruction of NVIDIA's machine code (SASS), sm_70 to sm_120.
 *
 * The encoding is not documented, so the decoder claims only what was checked against the disassembler. Any 16 bytes
 * decode: what is not understood is SASS_OTHER, computes nothing, and may write every register. */
#ifndef GPUCRASH_ISA_SASS_H
#define GPUCRASH_ISA_SASS_H

#include "base/bytes.h"
#include "base/optional.h"

enum { SASS_INSTRUCTION_SIZE = 16 };

/* Every register of a thread and its warp has one number, its location: a file's start plus its index. */
enum {
    SASS_R = 0,
    SASS_STACK_POINTER = SASS_R + 1,
    SASS_NOWHERE = 255, /* a result that is discarded */
    SASS_UR = 256,
    SASS_P = 512,
    SASS_UP = 520,
    SASS_LOCATIONS = 528,
};

enum sass_class {
    SASS_OTHER,
    SASS_ACCESS, /* see `access` */
    SASS_BRANCH, /* indirect if `target` is not known */
    SASS_CALL,   /* `target` is known for a relative call; an absolute one is in a register or a relocation */
    SASS_RETURN,
    SASS_EXIT,
    SASS_TRAP,
    SASS_BLOCK_BARRIER,
    SASS_WARP_SYNC,    /* WARPSYNC and BSYNC */
    SASS_SYSTEM_FENCE, /* MEMBAR of system scope */
};

enum sass_source { SASS_IMMEDIATE, SASS_REGISTER, SASS_CONSTANT, SASS_SPECIAL };

enum sass_special { SASS_LANE = 0x00, SASS_THREAD_X = 0x21, SASS_BLOCK_X = 0x25 }; /* y and z follow x */

/* One 32-bit word or one predicate (0 or 1) that is read. The zero register and the true predicate are immediates,
 * so a zeroed operand is the number 0. */
struct sass_operand {
    enum sass_source source;
    uint32_t value; /* the number, the location, the byte offset in `bank`, or the enum sass_special */
    uint8_t bank;
    bool negated; /* of a predicate: not. Of a word: minus, or bitwise not in an extended operation */
};

enum sass_op { SASS_READ, SASS_WRITE, SASS_ATOMIC };
enum sass_space { SASS_GENERIC, SASS_GLOBAL, SASS_SHARED, SASS_LOCAL, SASS_CONSTANT_BANK };

/* The spaces, a bit each, through which the same memory can be reached. */
static inline unsigned sass_overlapping_spaces(enum sass_space space) {
    return space == SASS_GENERIC ? ~(1U << SASS_CONSTANT_BANK) : 1U << space | 1U << SASS_GENERIC;
}

/* The address is base * scale + uniform + offset, where base and uniform have a low and a high word. */
struct sass_access {
    enum sass_op op;
    enum sass_space space;
    uint32_t size; /* in bytes; 0 if not understood */
    bool wide;     /* the address has 64 bits */
    struct sass_operand base[2], uniform[2];
    uint32_t scale;
    int32_t offset;
    uint8_t bank;         /* of SASS_CONSTANT_BANK */
    bool sign_extends;    /* a read of 1 or 2 bytes */
    bool extra_predicate; /* there is a second predicate, which may keep a thread from making the access */
    uint16_t data;        /* the first register that a plain read fills or a write stores; else SASS_NOWHERE */
};

enum sass_function {
    SASS_NOT_MODELLED,
    SASS_MOV,       /* B */
    SASS_IADD3,     /* A + B + C, with carries P and Q in and out */
    SASS_IADD,      /* A + B */
    SASS_IMAD,      /* A * B + C */
    SASS_IMAD_WIDE, /* the same in 64 bits */
    SASS_IMAD_HI,   /* the high word of that */
    SASS_LEA,       /* (A << detail) + B */
    SASS_SHF,       /* the pair C:A shifted by B */
    SASS_LOP3,      /* the truth table `detail` of A, B and C */
    SASS_PLOP3,     /* the same of predicates */
    SASS_SEL,       /* P ? A : B */
    SASS_ISETP,     /* A compared with B by `detail` (1 less, 2 equal, 4 greater), joined with P */
    SASS_IMNMX,     /* P ? the less : the greater of A + C and B */
    SASS_IABS,      /* |B| */
    SASS_POPC,      /* the set bits of B */
    SASS_PRMT,      /* bytes of C:A, chosen by B */
    SASS_SGXT,      /* the low B bits of A, extended */
};

enum sass_input { SASS_A, SASS_A_HIGH, SASS_B, SASS_B_HIGH, SASS_C, SASS_C_HIGH, SASS_IN_P, SASS_IN_Q, SASS_INPUTS };
enum sass_output { SASS_LOW, SASS_HIGH, SASS_OUT_P, SASS_OUT_Q, SASS_OUTPUTS };
enum sass_join { SASS_AND, SASS_OR, SASS_XOR };

/* Integer arithmetic, as far as addresses and their guards are made of it. */
struct sass_arithmetic {
    enum sass_function function;
    struct sass_operand inputs[SASS_INPUTS];
    uint16_t outputs[SASS_OUTPUTS]; /* locations, or SASS_NOWHERE */
    uint8_t detail;
    enum sass_join join;
    bool is_signed;
    bool extended;     /* continues an operation on a lower word */
    bool pairs;        /* works on 64 bits */
    bool high;         /* LEA and SHF: gives the high word */
    bool right, wraps; /* SHF */
};

struct sass_range {
    uint16_t first, count;
};

struct sass_instruction {
    enum sass_class class;
    uint16_t opcode; /* bits 0 to 11 */
    struct sass_operand guard;
    bool guarded; /* some threads may skip it, or for a branch, not take it */
    /* It also hangs on something besides `guard`, so a true guard does not show that a branch was taken. */
    bool other_condition;
    bool through_register;               /* a call or a branch */
    struct sass_operand target_register; /* of such a call */
    struct opt_u64 target;
    struct sass_access access;
    struct sass_arithmetic arithmetic;
    /* All the locations that it may write; a called function's are not among them. */
    struct sass_range writes[4];
    bool writes_anything;
    bool writes_memory; /* or may do so */
    /* Scoreboards, a bit each: the one that stays busy until the result has come, and those that are waited for. */
    uint8_t result_scoreboard, awaited_scoreboards;
};

static inline bool sass_is_jump(const struct sass_instruction *instruction) {
    return instruction->class >= SASS_BRANCH && instruction->class <= SASS_EXIT;
}

/* `architecture` is 90 for sm_90. */
bool sass_supports(uint32_t architecture);

/* Decodes the start of `code`, which lies at `address`. Fails only if it is too short, or the architecture is not
 * supported. */
bool sass_decode(uint32_t architecture, struct bytes code, uint64_t address, struct sass_instruction *instruction_out);

#endif
