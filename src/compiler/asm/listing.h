/* A checked program in four-component instructions: what every assembler makes, and then lowers to the IR. */
#pragma once

#include "compiler/assemble.h"
#include "util/table.h"

enum { ASM_SLOTS = 16 }; /* of inputs and of outputs */

enum asm_opcode {
    /* As the ARB specifications define them. */
    ASM_ABS,
    ASM_ADD,
    ASM_ARL,
    ASM_CMP,
    ASM_COS,
    ASM_DP3,
    ASM_DP4,
    ASM_DPH,
    ASM_DST,
    ASM_EX2,
    ASM_EXP,
    ASM_FLR,
    ASM_FRC,
    ASM_KIL,
    ASM_LG2,
    ASM_LIT,
    ASM_LOG,
    ASM_LRP,
    ASM_MAD,
    ASM_MAX,
    ASM_MIN,
    ASM_MOV,
    ASM_MUL,
    ASM_POW,
    ASM_RCP,
    ASM_RSQ,
    ASM_SCS,
    ASM_SGE,
    ASM_SIN,
    ASM_SLT,
    ASM_SUB,
    ASM_TEX,
    ASM_TXB,
    ASM_TXP,
    ASM_XPD,

    /* These two set the status flags. */
    ASM_LITP,
    ASM_COMPARE,

    ASM_NOP,
    ASM_JUMP, /* to `target`, if the condition holds */
    ASM_CALL, /* the same; the subroutine's ASM_RETURN is `partner` */
    ASM_RETURN,
    ASM_LOOP,       /* the source holds the count, start and step; its ASM_REPEAT is `partner` */
    ASM_REPEAT,     /* `partner` is the ASM_LOOP, and an ASM_LEAVE_LOOP follows */
    ASM_LEAVE_LOOP, /* `partner` is the ASM_LOOP */
    ASM_END,
};

enum asm_file { ASM_NO_FILE, ASM_TEMPORARY, ASM_INPUT, ASM_PARAMETER, ASM_OUTPUT, ASM_ADDRESS };
enum asm_indexing { ASM_DIRECT, ASM_BY_ADDRESS_X, ASM_BY_ADDRESS_Y, ASM_BY_LOOP };

/* Swizzles beyond x, y, z and w. */
enum { ASM_ZERO = 4, ASM_ONE };
enum { ASM_ALL_COMPONENTS = 15 };

struct asm_source {
    enum asm_file file;
    int index; /* of the register; with indexing, of the array */
    enum asm_indexing indexing;
    int offset; /* added to the indexing register */
    uint8_t swizzle[4];
    uint8_t negate; /* a bit for each component, after the swizzle */
};

struct asm_destination {
    enum asm_file file;
    int index;
    unsigned mask;
};

enum asm_test {
    ASM_ALWAYS,
    ASM_EITHER_STATUS,
    ASM_BOTH_STATUSES,
    ASM_STATUS_0,
    ASM_STATUS_1,
    ASM_SOURCE_SET
};

struct asm_condition {
    enum asm_test test;
    bool expected[2]; /* of the status flags */
    bool invert;
};

enum asm_comparison { ASM_EQUAL, ASM_NOT_EQUAL, ASM_LESS, ASM_LESS_EQUAL, ASM_GREATER, ASM_GREATER_EQUAL };

struct asm_instruction {
    enum asm_opcode opcode;
    int position; /* in the text */
    struct asm_destination destination;
    struct asm_source sources[3];
    bool saturate;
    int unit;
    enum asm_comparison comparisons[2];
    struct asm_condition condition;
    int target, partner; /* instructions */
    bool marker;         /* costs no step */
};

/* Parameters that are indexed at run time. */
struct asm_array {
    int first, count;
};

struct listing {
    struct program header; /* what the text declares; the rest is found from the optimised code */
    LIST(struct asm_instruction) instructions;
    LIST(struct program_binding) parameters;
    LIST(struct asm_array) arrays;
    int entry; /* no path runs off the end, from here or from any target */
    /* For each component in header.output_masks: the output lane, 4 * register + component, that it takes. */
    uint8_t output_lanes[ASM_SLOTS][4];

    /* The vertex unit's rules that only running can check. A vertex that breaks one of these is dropped. */
    uint64_t lanes_to_write, lanes_not_to_rewrite;
    bool check_input_read;
};

static inline bool asm_is_sampling(enum asm_opcode opcode)
{
    return opcode == ASM_TEX || opcode == ASM_TXB || opcode == ASM_TXP;
}

static inline uint64_t asm_output_lanes(const struct asm_instruction *instruction)
{
    const struct asm_destination *destination = &instruction->destination;
    return destination->file == ASM_OUTPUT ? (uint64_t)destination->mask << 4 * destination->index : 0;
}

static inline bool asm_reads_input(const struct asm_instruction *instruction)
{
    const struct asm_source *sources = instruction->sources;
    return sources[0].file == ASM_INPUT || sources[1].file == ASM_INPUT || sources[2].file == ASM_INPUT;
}
