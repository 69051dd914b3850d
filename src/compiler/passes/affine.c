/* Finds the samples whose coordinates the rasterizer can work out for itself, a block at a time: each is one
 * interpolated input, with a uniform scale and offset, or all are inputs over one more input. */
#include "compiler/passes/passes.h"

enum { MAX_STEPS = 8 };

struct term {
    ir_value input, scale, offset;
};

static bool is_interpolated(const struct ir_node *node)
{
    const int slot = node->value / 4;
    return node->kind == IR_INPUT &&
           (slot == VARYING_POSITION ? node->value < 2
                                     : slot >= VARYING_TEXCOORD0 && slot <= VARYING_POINT_COORD);
}

/* Its input is 0 if the value is no such term. */
static struct term find_term(struct ir_builder *b, ir_value value, int steps)
{
    const struct ir_node node = *ir_node(b, value);
    if (is_interpolated(&node))
        return (struct term){value, ir_float(b, 1), ir_float(b, 0)};
    const bool swapped = node.kind == IR_FSUB && ir_is_uniform(b, node.args[0]);
    const bool scales = node.kind == IR_FMUL || node.kind == IR_FDIV,
               shifts = node.kind == IR_FADD || node.kind == IR_FSUB;
    const ir_value other = node.args[!swapped];
    if (!steps || !(scales || shifts || node.kind == IR_FNEG) || !ir_is_uniform(b, other))
        return (struct term){0};
    struct term term = find_term(b, node.args[swapped], steps - 1);
    if (!term.input)
        return term;
    if (swapped || node.kind == IR_FNEG) {
        term.scale = ir_unary(b, IR_FNEG, term.scale);
        term.offset = ir_unary(b, IR_FNEG, term.offset);
    }
    if (scales)
        term.scale = ir_binary(b, node.kind, term.scale, other);
    if (other)
        term.offset = ir_binary(b, swapped ? IR_FADD : node.kind, term.offset, other);
    return term;
}

/* If the value is an input times the reciprocal of another, returns the first and sets the second. */
static ir_value find_projected(const struct ir_builder *b, ir_value value, ir_value *projector)
{
    const struct ir_node *product = ir_node(b, value);
    for (int k = 0; k < 2 && product->kind == IR_FMUL; k++) {
        const struct ir_node *factor = ir_node(b, product->args[k]);
        float one;
        if (factor->kind == IR_FDIV && ir_is_float(b, factor->args[0], &one) && one == 1 &&
            is_interpolated(ir_node(b, factor->args[1])) && is_interpolated(ir_node(b, product->args[!k]))) {
            *projector = factor->args[1];
            return product->args[!k];
        }
    }
    return 0;
}

static bool make_affine(struct ir_builder *b, struct ir_node *sample)
{
    for (int axis = 0; axis < 3; axis++) {
        ir_value *coordinate = &sample->args[SAMPLE_COORDS + axis], projector = 0;
        if (!*coordinate)
            continue;
        ir_value projected = find_projected(b, *coordinate, &projector);
        struct term term = find_term(b, projected ?: *coordinate, MAX_STEPS);
        if (!term.input || (axis && projector != sample->args[SAMPLE_PROJECTOR]))
            return false;
        sample->args[SAMPLE_PROJECTOR] = projector;
        if (term.input != (projected ?: *coordinate)) {
            sample->args[SAMPLE_SCALES + axis] = term.scale;
            sample->args[SAMPLE_OFFSETS + axis] = term.offset;
        }
        *coordinate = term.input;
    }
    sample->affine = true;
    return true;
}

void find_affine_samples(struct ir_builder *ssa)
{
    for (int i = 1, count = ssa->nodes.count; i < count; i++) {
        struct ir_node node = *ir_node(ssa, i);
        if (node.kind == IR_SAMPLE && !node.args[SAMPLE_LOD] && !node.args[SAMPLE_DDX] &&
            make_affine(ssa, &node))
            ssa->nodes.items[i] = node;
    }
}
