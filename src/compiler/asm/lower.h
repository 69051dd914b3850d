/* What the assemblers share in lowering a listing to the IR: registers, parameters and arithmetic. */
#pragma once

#include "compiler/asm/listing.h"
#include "compiler/ir/builder.h"

struct asm_lowering {
    struct compilation *compilation;
    const struct listing *listing;
    /* Infinity times zero is zero, NaN passes through every instruction, and -0 is negative. */
    bool exact;
    /* Gives an index into an array, from the value of the indexing register and the source's offset. */
    ir_value (*index)(struct ir_builder *b, ir_value address, int offset);

    struct ir_builder *b;
    ir_variable temporaries, outputs, addresses; /* the last is by enum asm_indexing, from a0.x */
    LIST(struct program_binding) bindings;
    struct table slots; /* from bindings to their places */
    int *array_slots;   /* the first constant vector of each array */
};

/* The first four members must be set. */
void asm_begin(struct asm_lowering *lowering);

ir_value asm_read(struct asm_lowering *lowering, const struct asm_source *source, int component);
/* After swizzling and negation. */
void asm_read_sources(struct asm_lowering *lowering, const struct asm_instruction *instruction,
                      ir_value sources[3][4]);
/* Computes an arithmetic or texture instruction, from the values of its sources. */
void asm_calculate(const struct asm_lowering *lowering, const struct asm_instruction *instruction,
                   ir_value sources[3][4], ir_value result[4]);
/* The same, and writes the destination. */
void asm_execute(struct asm_lowering *lowering, const struct asm_instruction *instruction,
                 ir_value sources[3][4]);

/* Where `fault` is true, the position becomes NaN, which drops the vertex's primitives. */
struct program *asm_finish(struct asm_lowering *lowering, ir_value fault);
