/* The passes over the IR. The first three act on each node as it is made. */
#pragma once

#include "compiler/ir/ir.h"

/* fold.c. Returns an equal value that costs less, or 0. It may put the node's arguments in order. */
ir_value fold(struct ir_builder *b, struct ir_node *node);

/* common.c. Returns the place of an equal value that can be used here. If that holds 0, the caller puts the
 * new node there. */
ir_value *find_common(struct ir_builder *b, const struct ir_node *node);

/* uniformity.c. A uniform node is hoisted: it is computed once, and not for each lane. */
bool is_uniform(const struct ir_builder *b, const struct ir_node *node);
/* For each node: true if all lanes have one value, which may still change with each turn of a loop. */
bool *find_coherent(const struct ir_builder *ssa);

/* ssa.c. Makes the SSA form from the source form. */
struct ir_builder *make_ssa(const struct ir_builder *source);

/* affine.c. It appends uniform nodes, which then come after their users. */
void find_affine_samples(struct ir_builder *ssa);

/* dead_code.c. For each node of the SSA form: how many live nodes use it, or 0 if it is dead. */
int *count_uses(const struct ir_builder *ssa);
/* Renumbers the nodes. Dead parts of a live whole stay. */
void remove_dead_code(struct ir_builder *ssa);
