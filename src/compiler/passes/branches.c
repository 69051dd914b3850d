/* Branches. A short one always runs. A long one gets an IF, so that it is skipped when no lane takes it. An
 * else is a second branch, on the opposite condition. */
#include "compiler/passes/ssa.h"

/* The most operations that are cheaper to run than to test for. A uniform test is always predicted. */
enum { MAX_UNGUARDED = 24, MAX_UNGUARDED_UNIFORM = 6 };

static bool is_worth_skipping(const struct ssa *ssa, int end, ir_value condition)
{
    int cost = ssa->costs[end] - ssa->costs[ssa->at - 1];
    return ir_node(ssa->b, condition)->kind != IR_LITERAL &&
           cost > (ir_is_uniform(ssa->b, condition) ? MAX_UNGUARDED_UNIFORM : MAX_UNGUARDED);
}

void ssa_begin_branch(struct ssa *ssa, enum frame_kind kind, int end, ir_value condition)
{
    struct ir_builder *b = ssa->b;
    struct frame *frame = ssa_push(ssa, kind, ssa->at, end);
    frame->condition = condition;
    ssa->mask = ir_binary(b, IR_AND, ssa->mask, condition);
    if (!ir_has_bits(b, ssa->mask, 0) && is_worth_skipping(ssa, end, condition)) {
        ir_value test = ssa->mask;
        if (ir_is_uniform(b, condition)) {
            test = condition;
            ssa->mask = frame->entry;
        }
        frame->opener = ir_append(b, (struct ir_node){.kind = IR_IF, .count = 1, .args = {test}});
        ir_open_region(b);
    }
    frame->seen = ssa->mask;
}

void ssa_guard_rest(struct ssa *ssa)
{
    if (is_worth_skipping(ssa, ssa_top(ssa)->end, ssa->mask))
        ssa_begin_branch(ssa, FRAME_REST, ssa_top(ssa)->end, ssa->mask);
}

/* Leaves in `changes` only those that are of use after the branch. */
static void keep_live_changes(struct ssa *ssa, const struct frame *frame)
{
    bool all_left = ir_has_bits(ssa->b, ssa->mask, 0);
    int kept = 0;
    for (int i = 0; i < ssa->changes.count; i++) {
        struct change change = ssa->changes.items[i];
        if (ssa->last_loads.items[change.variable] >= frame->end &&
            (!all_left || ssa_is_added(ssa, change.variable)))
            ssa->changes.items[kept++] = change;
    }
    ssa->changes.count = kept;
}

static bool is_inside(const struct ssa *ssa, ir_value value, int region)
{
    return ir_node(ssa->b, value)->region == region;
}

/* After the END_IF: `inside` where the branch was taken, and otherwise `outside`. */
static ir_value merge(struct ssa *ssa, ir_value opener, int region, ir_value inside, ir_value outside)
{
    struct ir_builder *b = ssa->b;
    if (!is_inside(ssa, inside, region))
        return ir_select(b, ir_node(b, opener)->args[0], inside, outside);
    return ir_append(b, (struct ir_node){.kind = IR_MERGE,
                                         .type = ir_node(b, inside)->type,
                                         .count = 2,
                                         .value = opener,
                                         .args = {inside, outside}});
}

/* Returns the lanes that reach the end of the branch. */
static ir_value end_guard(struct ssa *ssa, const struct frame *frame)
{
    struct ir_builder *b = ssa->b;
    const int region = b->region;
    const ir_value test = ir_node(b, frame->opener)->args[0];
    for (int i = 0; i < ssa->changes.count && !ir_is_uniform(b, test); i++) {
        struct change *change = &ssa->changes.items[i];
        if (!ssa_is_added(ssa, change->variable) && is_inside(ssa, change->value, region))
            change->value = ir_select(b, test, change->value, ssa->values[change->variable]);
    }
    ir_close_region(b);
    ir_append(b, (struct ir_node){.kind = IR_END_IF, .value = frame->opener});
    for (int i = 0; i < ssa->changes.count; i++) {
        struct change *change = &ssa->changes.items[i];
        change->value = merge(ssa, frame->opener, region, change->value, ssa->values[change->variable]);
    }
    return merge(ssa, frame->opener, region, ssa->mask, ir_bool(b, false));
}

void ssa_end_branch(struct ssa *ssa)
{
    struct ir_builder *b = ssa->b;
    const struct frame frame = ssa_pop(ssa);
    ssa_undo(ssa, frame.mark);
    keep_live_changes(ssa, &frame);
    ir_value stayed = frame.opener ? end_guard(ssa, &frame) : ssa->mask;
    for (int i = 0; i < ssa->changes.count; i++) {
        struct change change = ssa->changes.items[i];
        if (!frame.opener && !ssa_is_added(ssa, change.variable))
            change.value = ir_select(b, frame.condition, change.value, ssa->values[change.variable]);
        ssa_set(ssa, change.variable, change.value);
    }
    ssa->mask = frame.entry;
    if (frame.escape < frame.start)
        ssa->mask = ir_binary(b, IR_OR, ir_binary(b, IR_ANDNOT, frame.condition, frame.entry), stayed);

    const struct ir_node *end = ir_node(ssa->source, frame.end);
    if (frame.kind == FRAME_BRANCH && end->kind == IR_ELSE)
        ssa_begin_branch(ssa, FRAME_BRANCH, end->value, ir_not(b, frame.condition));
}
