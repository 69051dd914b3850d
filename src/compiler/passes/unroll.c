/* Unrolling is tried on every loop: its body is translated again and again, until a break folds to true. If
 * the lanes part or the code grows too long, all that is taken back, and the loop is kept. A loop fails only
 * once, so nested loops do not multiply the work. */
#include "compiler/passes/ssa.h"

enum {
    MAX_TURNS = 128,
    MAX_NODES = 3000,     /* that one loop may become */
    MAX_VISITS = 1 << 16, /* the work for one loop, which counts what folds away */
    MAX_ALL_VISITS = 1 << 22,
};

static bool has_room(const struct ssa *ssa)
{
    return ssa->work < MAX_ALL_VISITS && ssa->b->nodes.count < IR_MAX_NODES / 8;
}

void ssa_begin_unrolling(struct ssa *ssa, int label)
{
    if (ssa->labels[label]->keeps_loop || !has_room(ssa)) {
        ssa_begin_loop(ssa, label);
        return;
    }
    ssa_begin_block(ssa, FRAME_UNROLLED, label);
    ssa_top(ssa)->first_node = ssa->b->nodes.count;
    ssa_top(ssa)->first_work = ssa->work;
}

void ssa_end_turn(struct ssa *ssa)
{
    struct frame *loop = ssa_top(ssa);
    const int label = loop->start;
    if (ir_has_bits(ssa->b, ssa->mask, 0)) {
        ssa_end_block(ssa);
        return;
    }
    ssa->at = label + 1;
    if (ssa->mask == loop->entry && ++loop->turns <= MAX_TURNS && has_room(ssa) &&
        ssa->b->nodes.count - loop->first_node <= MAX_NODES && ssa->work - loop->first_work <= MAX_VISITS)
        return;
    ssa_undo(ssa, loop->mark);
    ssa->b->nodes.count = loop->first_node;
    ssa->mask = loop->entry;
    ssa->frames.count--;
    ssa->labels[label]->keeps_loop = true;
    ssa_begin_loop(ssa, label);
}
