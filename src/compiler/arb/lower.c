#include "compiler/asm/lower.h"
#include "compiler/arb/arb.h"

static ir_value find_index(struct ir_builder *b, ir_value address, int offset)
{
    return ir_binary(b, IR_IADD, ir_unary(b, IR_F2I, address), ir_int(b, offset));
}

struct program *arb_lower(struct compilation *compilation, const struct listing *listing)
{
    struct asm_lowering lowering = {.compilation = compilation, .listing = listing, .index = find_index};
    asm_begin(&lowering);
    struct ir_builder *b = lowering.b;
    for (const struct asm_instruction *instruction = listing->instructions.items;
         instruction->opcode != ASM_END; instruction++) {
        ir_value sources[3][4];
        asm_read_sources(&lowering, instruction, sources);
        if (instruction->opcode != ASM_KIL)
            asm_execute(&lowering, instruction, sources);
        for (int c = 0; c < 4 && instruction->opcode == ASM_KIL; c++)
            ir_discard_if(b, ir_binary(b, IR_FLT, sources[0][c], ir_float(b, 0)));
    }
    return asm_finish(&lowering, ir_bool(b, false));
}
