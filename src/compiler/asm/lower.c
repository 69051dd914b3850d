#include "compiler/asm/lower.h"

static int add_slot(struct asm_lowering *lowering, const struct program_binding *binding)
{
    int slot = LIST_APPEND(lowering->compilation, lowering->bindings, *binding);
    if (table_find(&lowering->slots, binding, sizeof *binding) < 0)
        table_add(lowering->compilation, &lowering->slots, binding, sizeof *binding, slot);
    return slot;
}

void asm_begin(struct asm_lowering *lowering)
{
    const struct listing *listing = lowering->listing;
    struct ir_builder *b = lowering->b = ir_builder_create(lowering->compilation);
    if (lowering->exact)
        ir_set_exact(b);
    lowering->temporaries = ir_variables(b, 4 * PROGRAM_MAX_TEMPORARIES);
    lowering->outputs = ir_variables(b, 4 * ASM_SLOTS);
    lowering->addresses = ir_variables(b, 4);
    lowering->array_slots = compilation_allocate(lowering->compilation, listing->arrays.count, sizeof(int));
    for (int i = 0; i < listing->arrays.count; i++) {
        lowering->array_slots[i] = lowering->bindings.count;
        for (int k = 0; k < listing->arrays.items[i].count; k++)
            add_slot(lowering, &listing->parameters.items[listing->arrays.items[i].first + k]);
    }
}

static ir_value read_parameter(struct asm_lowering *lowering, int parameter, int component)
{
    const struct program_binding *binding = &lowering->listing->parameters.items[parameter];
    if (binding->kind == BINDING_LITERAL)
        return ir_float(lowering->b, binding->value[component]);
    int slot = table_find(&lowering->slots, binding, sizeof *binding);
    return ir_constant(lowering->b, IR_FLOAT,
                       4 * (slot < 0 ? add_slot(lowering, binding) : slot) + component);
}

/* An index outside its array reads the nearer end. */
static ir_value read_indexed(struct asm_lowering *lowering, const struct asm_source *source, int component)
{
    struct ir_builder *b = lowering->b;
    struct asm_array array = lowering->listing->arrays.items[source->index];
    ir_value address = ir_load(b, IR_FLOAT, lowering->addresses + (int)source->indexing - ASM_BY_ADDRESS_X);
    ir_value index = lowering->index(b, address, source->offset);
    uint32_t known;
    if (ir_is_literal(b, index, &known))
        return read_parameter(lowering, array.first + CLAMP((int32_t)known, 0, array.count - 1), component);
    return ir_constant_element(
        b, IR_FLOAT,
        (struct ir_element){4 * lowering->array_slots[source->index] + component, 4, array.count, index});
}

ir_value asm_read(struct asm_lowering *lowering, const struct asm_source *source, int component)
{
    if (component >= ASM_ZERO)
        return ir_float(lowering->b, component == ASM_ONE);
    if (source->file == ASM_TEMPORARY)
        return ir_load(lowering->b, IR_FLOAT, lowering->temporaries + 4 * source->index + component);
    if (source->file == ASM_INPUT)
        return ir_input(lowering->b, IR_FLOAT, source->index, component);
    return source->indexing ? read_indexed(lowering, source, component)
                            : read_parameter(lowering, source->index, component);
}

void asm_read_sources(struct asm_lowering *lowering, const struct asm_instruction *instruction,
                      ir_value sources[3][4])
{
    memset(sources, 0, 3 * sizeof *sources);
    for (int i = 0; i < 3 && instruction->sources[i].file; i++) {
        const struct asm_source *source = &instruction->sources[i];
        for (int c = 0; c < 4; c++) {
            ir_value value = asm_read(lowering, source, source->swizzle[c]);
            sources[i][c] = source->negate >> c & 1 ? ir_unary(lowering->b, IR_FNEG, value) : value;
        }
    }
}

void asm_execute(struct asm_lowering *lowering, const struct asm_instruction *instruction,
                 ir_value sources[3][4])
{
    const struct asm_destination *destination = &instruction->destination;
    ir_variable first = destination->file == ASM_TEMPORARY ? lowering->temporaries
                        : destination->file == ASM_OUTPUT  ? lowering->outputs
                                                           : lowering->addresses;
    ir_value result[4];
    asm_calculate(lowering, instruction, sources, result);
    FOR_EACH_BIT (c, destination->mask)
        ir_store(lowering->b, first + 4 * destination->index + (int)c, result[c]);
}

struct program *asm_finish(struct asm_lowering *lowering, ir_value fault)
{
    struct ir_builder *b = lowering->b;
    struct program declared = lowering->listing->header;
    if (declared.stage == PROGRAM_FRAGMENT)
        declared.output_masks[RESULT_DEPTH] &= 1 << 2;
    for (int slot = 0; slot < ASM_SLOTS; slot++)
        FOR_EACH_BIT (c, declared.output_masks[slot]) {
            ir_value value =
                ir_load(b, IR_FLOAT, lowering->outputs + lowering->listing->output_lanes[slot][c]);
            ir_output(b, slot, (int)c, slot == VARYING_POSITION ? ir_binary(b, IR_OR, value, fault) : value);
        }
    ir_discard_if(b, fault);
    declared.bindings = lowering->bindings.items;
    declared.constant_count = lowering->bindings.count;
    return ir_compile(b, &declared);
}
