/* Blocks, loops, and the breaks that leave them. */
#include "compiler/passes/ssa.h"

void ssa_begin_block(struct ssa *ssa, enum frame_kind kind, int label)
{
    const struct label *exits = ssa->labels[label];
    ssa_push(ssa, kind, label, ir_node(ssa->source, label)->value);
    ssa_spend(ssa, exits->carried.count);
    ssa_set(ssa, exits->left, ir_bool(ssa->b, false));
    /* A lane that runs out of turns comes out as it went in. */
    for (int i = 0; i < exits->carried.count; i++)
        ssa_set(ssa, exits->left + 1 + i, ssa->values[exits->carried.items[i]]);
}

static const struct frame *frame_of(struct ssa *ssa, int label)
{
    const struct frame *frame = ssa_top(ssa);
    for (; frame->kind < FRAME_BLOCK || frame->start != label; frame--)
        ssa_spend(ssa, 1);
    return frame;
}

static void leave(struct ssa *ssa, const struct label *label, ir_value lanes)
{
    ssa_set(ssa, label->left, ir_binary(ssa->b, IR_OR, ssa->values[label->left], lanes));
    ssa->mask = ir_binary(ssa->b, IR_ANDNOT, lanes, ssa->mask);
}

void ssa_break(struct ssa *ssa, int label)
{
    struct ir_builder *b = ssa->b;
    const struct label *exits = ssa->labels[label];
    /* The first lanes to leave have no others to make room for. */
    bool first = ir_has_bits(b, ssa->values[exits->left], 0) && frame_of(ssa, label)->region == b->region;
    ssa_spend(ssa, exits->carried.count);
    for (int i = 0; i < exits->carried.count; i++) {
        ir_value value = ssa->values[exits->carried.items[i]];
        ir_variable exit = exits->left + 1 + i;
        ssa_set(ssa, exit, first ? value : ir_select(b, ssa->mask, value, ssa->values[exit]));
    }
    leave(ssa, exits, ssa->mask);
    ssa_top(ssa)->escape = MIN(ssa_top(ssa)->escape, label);
}

/* The lanes that left the frame's label join the active ones again. */
static void rejoin(struct ssa *ssa, const struct frame *frame)
{
    struct ir_builder *b = ssa->b;
    const struct label *exits = ssa->labels[frame->start];
    const ir_value left = ssa->values[exits->left];
    bool all_left = frame->kind == FRAME_LOOP || ir_has_bits(b, ssa->mask, 0);
    for (int i = 0; i < exits->carried.count; i++) {
        ir_variable variable = exits->carried.items[i];
        ir_value exit = ssa->values[exits->left + 1 + i];
        ssa_set(ssa, variable, all_left ? exit : ir_select(b, left, exit, ssa->values[variable]));
    }
    ssa->mask = frame->escape < frame->start ? ir_binary(b, IR_OR, ssa->mask, left) : frame->entry;
}

void ssa_end_block(struct ssa *ssa)
{
    const struct frame frame = ssa_pop(ssa);
    rejoin(ssa, &frame);
}

static ir_value add_phi(struct ir_builder *b, ir_value loop, ir_value first)
{
    return ir_append(
        b, (struct ir_node){
               .kind = IR_PHI, .type = ir_node(b, first)->type, .count = 2, .value = loop, .args = {first}});
}

void ssa_begin_loop(struct ssa *ssa, int label)
{
    struct ir_builder *b = ssa->b;
    ssa_begin_block(ssa, FRAME_LOOP, label);
    struct frame *loop = ssa_top(ssa);
    ssa_survey_loop(ssa, loop);
    ssa->loop_depth++;
    loop->opener =
        ir_append(b, (struct ir_node){.kind = IR_LOOP, .value = loop->counts_turns ? 0 : b->loop_budget});
    loop->seen = ssa->mask = add_phi(b, loop->opener, ssa->mask);
    for (int i = 0; i < loop->looped.count; i++)
        ssa_set(ssa, loop->looped.items[i], add_phi(b, loop->opener, ssa->values[loop->looped.items[i]]));
}

void ssa_test_loop(struct ssa *ssa)
{
    struct frame *loop = ssa_top(ssa);
    loop->tested = ssa->mask;
    loop->mark = ssa->journal.count;
    ir_append(ssa->b,
              (struct ir_node){.kind = IR_WHILE, .count = 1, .value = loop->opener, .args = {ssa->mask}});
    ir_open_region(ssa->b);
}

/* Each lane counts its own turns, so that where it stops does not depend on the lanes beside it. */
static void stop_lanes(struct ssa *ssa, const struct frame *loop)
{
    struct ir_builder *b = ssa->b;
    ir_value stopped = loop->discards ? ssa->values[ssa->killed] : ir_bool(b, false);
    if (loop->counts_turns) {
        ir_value turns = ir_binary(b, IR_IADD, ssa->values[ssa->turns], ssa->mask);
        ssa_set(ssa, ssa->turns, turns);
        stopped = ir_binary(b, IR_OR, stopped, ir_binary(b, IR_ILT, turns, ir_int(b, -b->loop_budget)));
    }
    leave(ssa, ssa->labels[loop->start], ir_binary(b, IR_AND, ssa->mask, stopped));
}

void ssa_end_loop(struct ssa *ssa)
{
    struct ir_builder *b = ssa->b;
    if (!ssa_top(ssa)->tested)
        ssa_test_loop(ssa);
    stop_lanes(ssa, ssa_top(ssa));
    const struct frame loop = ssa_pop(ssa);
    struct ir_node *phis = &b->nodes.items[loop.opener + 1];
    for (int i = 0; i <= loop.looped.count; i++) {
        phis[i].args[1] = i ? ssa->values[loop.looped.items[i - 1]] : ssa->mask;
        if (phis[i].type == IR_BOOL)
            phis[i].type = ir_node(b, phis[i].args[1])->type;
    }
    ir_close_region(b);
    ir_append(b, (struct ir_node){.kind = IR_END_LOOP, .value = loop.opener});
    ssa->loop_depth--;

    ssa_undo(ssa, loop.mark);
    ssa->mask = loop.tested;
    rejoin(ssa, &loop);
}
