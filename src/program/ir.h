/* A checked program in four-component instructions: what every assembler makes, and lower.c consumes. */
#pragma once

#include "compiler/assemble.h"
#include "util/table.h"

enum ir_opcode {
    /* As the ARB specifications define them. */
    IR_ABS,
    IR_ADD,
    IR_ARL,
    IR_CMP,
    IR_COS,
    IR_DP3,
    IR_DP4,
    IR_DPH,
    IR_DST,
    IR_EX2,
    IR_EXP,
    IR_FLR,
    IR_FRC,
    IR_KIL,
    IR_LG2,
    IR_LIT,
    IR_LOG,
    IR_LRP,
    IR_MAD,
    IR_MAX,
    IR_MIN,
    IR_MOV,
    IR_MUL,
    IR_POW,
    IR_RCP,
    IR_RSQ,
    IR_SCS,
    IR_SGE,
    IR_SIN,
    IR_SLT,
    IR_SUB,
    IR_TEX,
    IR_TXB,
    IR_TXP,
    IR_XPD,

    /* These two set the status flags. */
    IR_LITP,
    IR_COMPARE,

    IR_NOP,
    IR_JUMP, /* to `target`, if the condition holds */
    IR_CALL, /* the same; the subroutine's IR_RETURN is `partner` */
    IR_RETURN,
    IR_LOOP,       /* the source holds the count, start and step; its IR_REPEAT is `partner` */
    IR_REPEAT,     /* `partner` is the IR_LOOP, and an IR_LEAVE_LOOP follows */
    IR_LEAVE_LOOP, /* `partner` is the IR_LOOP */
    IR_END,
};

enum ir_file { IR_NO_FILE, IR_TEMPORARY, IR_INPUT, IR_PARAMETER, IR_OUTPUT, IR_ADDRESS };
enum ir_indexing { IR_DIRECT, IR_BY_ADDRESS_X, IR_BY_ADDRESS_Y, IR_BY_LOOP };

/* Swizzles beyond x, y, z and w. */
enum { IR_ZERO = 4, IR_ONE };
enum { IR_ALL_COMPONENTS = 15 };

struct ir_source {
    enum ir_file file;
    int index; /* of the register; with indexing, of the array */
    enum ir_indexing indexing;
    int offset; /* added to the indexing register */
    uint8_t swizzle[4];
    uint8_t negate; /* a bit for each component, after the swizzle */
};

struct ir_destination {
    enum ir_file file;
    int index;
    unsigned mask;
};

enum ir_test { IR_ALWAYS, IR_EITHER_STATUS, IR_BOTH_STATUSES, IR_STATUS_0, IR_STATUS_1, IR_SOURCE_SET };

struct ir_condition {
    enum ir_test test;
    bool expected[2]; /* of the status flags */
    bool invert;
};

enum ir_comparison { IR_EQUAL, IR_NOT_EQUAL, IR_LESS, IR_LESS_EQUAL, IR_GREATER, IR_GREATER_EQUAL };

struct ir_instruction {
    enum ir_opcode opcode;
    int position; /* in the text */
    struct ir_destination destination;
    struct ir_source sources[3];
    bool saturate;
    int unit;
    enum ir_comparison comparisons[2];
    struct ir_condition condition;
    int target, partner; /* instructions */
    bool marker;         /* costs no step */
};

/* Parameters that are indexed at run time. */
struct ir_array {
    int first, count;
};

struct ir {
    struct program header; /* what the text declares; the rest is found from the optimised code */
    LIST(struct ir_instruction) instructions;
    LIST(struct program_binding) parameters;
    LIST(struct ir_array) arrays;
    int entry; /* no path runs off the end, from here or from any target */
    /* For each component in header.output_masks: the output lane, 4 * register + component, that it takes. */
    uint8_t output_lanes[PROGRAM_SLOTS][4];

    bool vertex_unit; /* its exceptional values, its indexing and its step budget apply */
    /* What only running can tell. A vertex that breaks one of these is dropped. */
    uint64_t lanes_to_write, lanes_not_to_rewrite;
    bool check_input_read;
};

static inline bool ir_is_sampling(enum ir_opcode opcode)
{
    return opcode == IR_TEX || opcode == IR_TXB || opcode == IR_TXP;
}

static inline uint64_t ir_output_lanes(const struct ir_instruction *instruction)
{
    const struct ir_destination *destination = &instruction->destination;
    return destination->file == IR_OUTPUT ? (uint64_t)destination->mask << 4 * destination->index : 0;
}

static inline bool ir_reads_input(const struct ir_instruction *instruction)
{
    const struct ir_source *sources = instruction->sources;
    return sources[0].file == IR_INPUT || sources[1].file == IR_INPUT || sources[2].file == IR_INPUT;
}

void arb_parse(struct compilation *compilation, enum program_stage stage, struct ir *ir);
void unit_parse(struct compilation *compilation, struct ir *ir);
