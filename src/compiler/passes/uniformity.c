/* Finds the values that are the same in all lanes. */
#include "compiler/passes/passes.h"

/* Each round carries what is known through one more phi. Real loops settle in two or three. */
enum { MAX_ROUNDS = 6 };

static bool follows_arguments(const struct ir_node *node)
{
    return node->kind <= IR_CONSTANT || node->kind == IR_GATHER || node->kind == IR_PART;
}

bool is_uniform(const struct ir_builder *b, const struct ir_node *node)
{
    bool uniform = follows_arguments(node);
    for (int k = 0; k < node->count; k++)
        uniform &= ir_node(b, node->args[k])->uniform;
    return uniform;
}

/* Returns true if nothing changed. */
static bool propagate(const struct ir_builder *ssa, bool *coherent, bool through_phis)
{
    bool settled = true;
    for (int i = 1; i < ssa->nodes.count; i++) {
        const struct ir_node *node = ir_node(ssa, i);
        bool same = follows_arguments(node) || (node->kind == IR_PHI && through_phis) ||
                    (node->kind == IR_MERGE && coherent[ir_node(ssa, node->value)->args[0]]);
        for (int k = 0; k < node->count; k++)
            same &= coherent[node->args[k]];
        settled &= same == coherent[i];
        coherent[i] = same;
    }
    return settled;
}

bool *find_coherent(const struct ir_builder *ssa)
{
    bool *coherent = compilation_allocate(ssa->compilation, ssa->nodes.count, sizeof *coherent);
    memset(coherent, true, ssa->nodes.count);
    for (int round = 0; round < MAX_ROUNDS; round++)
        if (propagate(ssa, coherent, true))
            return coherent;
    propagate(ssa, coherent, false);
    return coherent;
}
