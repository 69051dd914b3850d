/* Walks the source form. ssa.h has the method. */
#include "compiler/passes/ssa.h"

#include <assert.h>
#include <limits.h>

/* Deep nesting multiplies the work by the number of variables. This stops that within a second. */
enum { MAX_WORK = 1 << 25 };

void ssa_spend(struct ssa *ssa, int work)
{
    ssa->work += work;
    if (ssa->work > MAX_WORK)
        compilation_fail(ssa->compilation, ssa->compilation->length,
                         "the program's control flow is too complex");
}

void ssa_set(struct ssa *ssa, ir_variable variable, ir_value value)
{
    if (ssa->frames.count && ssa->values[variable] != value)
        LIST_APPEND(ssa->compilation, ssa->journal, (struct change){variable, ssa->values[variable]});
    ssa->values[variable] = value;
}

void ssa_undo(struct ssa *ssa, int mark)
{
    ssa_spend(ssa, ssa->journal.count - mark);
    ssa->changes.count = 0;
    ssa->stamp++;
    while (ssa->journal.count > mark) {
        struct change before = ssa->journal.items[--ssa->journal.count];
        if (ssa->stamps[before.variable] != ssa->stamp)
            LIST_APPEND(ssa->compilation, ssa->changes,
                        (struct change){before.variable, ssa->values[before.variable]});
        ssa->stamps[before.variable] = ssa->stamp;
        ssa->values[before.variable] = before.value;
    }
}

struct frame *ssa_push(struct ssa *ssa, enum frame_kind kind, int start, int end)
{
    LIST_APPEND(ssa->compilation, ssa->frames,
                (struct frame){.kind = kind,
                               .start = start,
                               .end = end,
                               .entry = ssa->mask,
                               .seen = ssa->mask,
                               .escape = INT_MAX,
                               .mark = ssa->journal.count,
                               .region = ssa->b->region});
    return ssa_top(ssa);
}

struct frame ssa_pop(struct ssa *ssa)
{
    struct frame frame = ssa->frames.items[--ssa->frames.count];
    if (ssa->frames.count && frame.escape < frame.start)
        ssa_top(ssa)->escape = MIN(ssa_top(ssa)->escape, frame.escape);
    /* What ends a FRAME_REST ends the frame around it too. */
    ssa->at = frame.end + (frame.kind != FRAME_REST);
    return frame;
}

static ir_value copy_sample(struct ssa *ssa, const struct ir_node *node)
{
    struct ir_node sample = *node;
    for (int k = 0; k < SAMPLE_MASK; k++)
        sample.args[k] = ssa->copies[node->args[k]];
    sample.args[SAMPLE_MASK] = ir_is_uniform(ssa->b, ssa->mask) ? 0 : ssa->mask;
    return ir_emit(ssa->b, sample);
}

static void output(struct ssa *ssa, int port, ir_value value)
{
    ir_append(ssa->b, (struct ir_node){.kind = IR_OUTPUT, .count = 1, .value = port, .args = {value}});
}

static void step(struct ssa *ssa)
{
    struct ir_builder *b = ssa->b;
    const int at = ssa->at++;
    const struct ir_node *node = ir_node(ssa->source, at);
    const ir_value argument = ssa->copies[node->args[0]];
    switch (node->kind) {
    case IR_LOAD:
    case IR_STORE:
    case IR_LOAD_ELEMENT:
    case IR_STORE_ELEMENT: ssa->copies[at] = ssa_access(ssa, node); break;
    case IR_IF: ssa_begin_branch(ssa, FRAME_BRANCH, node->value, argument); break;
    case IR_BLOCK: ssa_begin_block(ssa, FRAME_BLOCK, at); break;
    case IR_LOOP: ssa_begin_unrolling(ssa, at); break;
    case IR_BREAK: ssa_break(ssa, node->value); break;
    case IR_OUTPUT: output(ssa, node->value, argument); break;
    case IR_SAMPLE: ssa->copies[at] = copy_sample(ssa, node); break;
    case IR_DISCARD:
        ssa_set(ssa, ssa->killed,
                ir_binary(b, IR_OR, ssa->values[ssa->killed], ir_binary(b, IR_AND, ssa->mask, argument)));
        break;
    default:
        if (!ir_floats(node))
            ssa->copies[at] = ir_copy(b, node, ssa->copies);
    }
}

static bool no_lanes(const struct ssa *ssa) { return ir_has_bits(ssa->b, ssa->mask, 0); }

static void end_frame(struct ssa *ssa)
{
    switch (ssa_top(ssa)->kind) {
    case FRAME_BRANCH:
    case FRAME_REST: ssa_end_branch(ssa); break;
    case FRAME_BLOCK: ssa_end_block(ssa); break;
    case FRAME_UNROLLED: ssa_end_turn(ssa); break;
    case FRAME_LOOP: ssa_end_loop(ssa); break;
    }
    if (!ssa->frames.count || no_lanes(ssa) || ssa->mask == ssa_top(ssa)->seen)
        return;
    /* Some lanes have left. */
    struct frame *top = ssa_top(ssa);
    top->seen = ssa->mask;
    if (top->kind == FRAME_UNROLLED)
        ssa_end_turn(ssa);
    else if (top->kind == FRAME_LOOP && !top->tested)
        ssa_test_loop(ssa);
    else
        ssa_guard_rest(ssa);
}

static void translate(struct ssa *ssa)
{
    const struct ir_builder *source = ssa->source;
    struct ir_builder *b = ssa->b = ir_builder_create(ssa->compilation);
    b->exact = source->exact;
    b->loop_budget = source->loop_budget;
    for (int i = 0; i < source->arrays.count; i++) {
        ssa->memory_words[i] = b->element_words;
        b->element_words += ssa->in_memory[i] ? source->arrays.items[i].count : 0;
    }
    ssa->mask = ir_bool(b, true);
    ir_value zero = ir_bool(b, false);
    for (int i = 0; i < ssa->last_loads.count; i++)
        ssa->values[i] = zero;
    /* These may first appear in a branch that is never taken. */
    for (int i = 1; i < source->nodes.count; i++)
        if (ir_floats(ir_node(source, i)))
            ssa->copies[i] = ir_copy(b, ir_node(source, i), ssa->copies);

    ssa->journal.count = 0;
    for (ssa->at = 1; ssa->at < source->nodes.count; ssa_spend(ssa, 1))
        if (ssa->frames.count && (ssa->at == ssa_top(ssa)->end || no_lanes(ssa)))
            end_frame(ssa);
        else
            step(ssa);
    if (!ir_has_bits(b, ssa->values[ssa->killed], 0))
        output(ssa, IR_DISCARD_PORT, ssa->values[ssa->killed]);
}

struct ir_builder *make_ssa(const struct ir_builder *source)
{
    assert(!source->open.count);
    struct compilation *compilation = source->compilation;
    struct ssa ssa = {
        .compilation = compilation,
        .source = source,
        .in_memory = compilation_allocate(compilation, source->arrays.count, sizeof(bool)),
        .memory_words = compilation_allocate(compilation, source->arrays.count, sizeof(int)),
        .copies = compilation_allocate(compilation, source->nodes.count, sizeof(ir_value)),
    };
    ssa_survey(&ssa);
    ssa.values = compilation_allocate(compilation, ssa.last_loads.count, sizeof *ssa.values);
    /* Only translating tells which arrays keep an unknown index. */
    do {
        ssa.memory_grew = false;
        translate(&ssa);
        ssa_spend(&ssa, ssa.memory_grew ? 32 * ssa.b->nodes.count : 0);
    } while (ssa.memory_grew);
    return ssa.b;
}
