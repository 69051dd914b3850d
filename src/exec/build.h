/* From the SSA form to the executable form. schedule.c orders the nodes, lower.c makes instructions of them,
 * allocate.c gives their operands places, and package.c cuts them into phases and makes the program. */
#pragma once

#include "exec/code.h"

/* What the caller will do for the program, beyond what every caller does. */
struct exec_options {
    bool affine_samples;
    int color_ports[4]; /* as for find_color_code */
};

/* Completes a copy of `declared`. NULL is for no options. */
struct program *exec_build_with(struct ir_builder *ssa, const struct program *declared,
                                const struct exec_options *options);

static inline struct program *exec_build(struct ir_builder *ssa, const struct program *declared)
{
    return exec_build_with(ssa, declared, NULL);
}

typedef LIST(ir_value) value_list;
typedef LIST(struct exec_instruction) instruction_list;

/* Until allocate.c has run, a value that needs a place is an EXEC_VARIABLE with a number of its own. Of
 * control flow, `value` is a place in `body`, and `group` is true for what is a step. */
struct exec_builder {
    struct compilation *compilation;
    const struct ir_builder *ssa;
    const int *uses;
    struct program header;
    struct exec_layout layout;
    int value_count, scalar_count;
    LIST(uint32_t) literals;
    LIST(int32_t) constants;
    instruction_list prologue, body;
    LIST(struct exec_sample) samples;
    LIST(struct color_node) colors;
    LIST(struct ir_node) kept; /* the SSA form before any change for the options */
    uint8_t read_masks[PROGRAM_MAX_SLOTS];
};

/* The live nodes that are computed for each lane, without parts. */
value_list exec_schedule(const struct ir_builder *ssa, const int *uses);
void exec_lower(struct exec_builder *builder);
void exec_allocate(struct exec_builder *builder);

static inline bool exec_is_flow(const struct exec_instruction *instruction)
{
    return instruction->op >= EXEC_IF && instruction->op <= EXEC_END_LOOP;
}

static inline bool exec_is_step(const struct exec_instruction *instruction)
{
    return instruction->op == EXEC_SAMPLE || (exec_is_flow(instruction) && instruction->group);
}
