/* Orders the nodes so that few values are alive at once: most are computed just before their first user, the
 * longest chain first. A segment is what lies between two samples or pieces of control flow. */
#include "exec/build.h"

#include <limits.h>

/* A longer chain is cut. This bounds the recursion, and how long a shared value waits for its other users. */
enum { MAX_CHAIN = 32 };

/* A value may wait for its users across this many samples. A sum of texels then stays in registers for
 * several terms, while the texels that wait for it still fit in the cache. */
enum { MAX_DEFERRAL = 3 };

struct place {
    int segment;
    int run;    /* counts only the control flow before it */
    int needed; /* the first segment with a user */
    int depth;  /* of the chain of values that are computed for its sake */
    bool forced, done;
    ir_value next; /* in its segment */
};

struct scheduler {
    const struct ir_builder *ssa;
    const int *uses;
    struct place *places;
    value_list order;
};

static bool is_flow(const struct ir_node *node)
{
    return node->kind >= IR_IF && node->kind != IR_PHI && node->kind != IR_MERGE;
}

static bool is_movable(const struct ir_node *node) { return node->kind < IR_SAMPLE; }

static bool is_scheduled(const struct scheduler *scheduler, ir_value value)
{
    const struct ir_node *node = ir_node(scheduler->ssa, value);
    return scheduler->uses[value] && !ir_floats(node) && node->kind != IR_PART;
}

/* A part is computed with its whole. */
static ir_value producer(const struct scheduler *scheduler, const struct ir_node *user, int argument)
{
    const struct ir_node *node = ir_node(scheduler->ssa, user->args[argument]);
    return node->kind == IR_PART ? node->args[0] : user->args[argument];
}

/* Returns the number of segments. `runs` gets the run of each. */
static int find_segments(struct scheduler *scheduler, int *runs)
{
    int segment = 0, run = 0;
    for (int i = 1; i < scheduler->ssa->nodes.count; i++) {
        const struct ir_node *node = ir_node(scheduler->ssa, i);
        if (!is_scheduled(scheduler, i))
            continue;
        scheduler->places[i] = (struct place){.segment = segment, .run = run, .needed = INT_MAX};
        run += is_flow(node);
        if (is_flow(node) || node->kind == IR_SAMPLE)
            runs[++segment] = run;
    }
    return segment + 1;
}

static void defer(struct scheduler *scheduler, const int *runs)
{
    for (int i = scheduler->ssa->nodes.count - 1; i > 0; i--) {
        const struct ir_node *node = ir_node(scheduler->ssa, i);
        struct place *place = &scheduler->places[i];
        if (!is_scheduled(scheduler, i))
            continue;
        if (is_movable(node) && !place->forced && place->needed != INT_MAX &&
            runs[place->needed] == place->run && place->needed - place->segment <= MAX_DEFERRAL)
            place->segment = place->needed;
        place->forced |= !is_movable(node) || place->needed != place->segment;
        for (int k = 0; k < node->count; k++) {
            struct place *argument = &scheduler->places[producer(scheduler, node, k)];
            if (node->kind != IR_PHI || k == 0)
                argument->needed = MIN(argument->needed, place->segment);
        }
    }
}

static void cut_chains(struct scheduler *scheduler)
{
    for (int i = 1; i < scheduler->ssa->nodes.count; i++) {
        const struct ir_node *node = ir_node(scheduler->ssa, i);
        struct place *place = &scheduler->places[i];
        if (!is_scheduled(scheduler, i))
            continue;
        for (int k = 0; k < node->count && node->kind != IR_PHI; k++) {
            ir_value value = producer(scheduler, node, k);
            const struct place *argument = &scheduler->places[value];
            if (is_scheduled(scheduler, value) && !argument->forced && argument->segment == place->segment)
                place->depth = MAX(place->depth, argument->depth + 1);
        }
        place->forced |= place->depth >= MAX_CHAIN;
    }
}

static bool is_pending(const struct scheduler *scheduler, ir_value value)
{
    return is_scheduled(scheduler, value) && !scheduler->places[value].done;
}

/* A product that only this sum needs is computed just before it, so that the interpreter can do both at once.
 */
static ir_value find_product(const struct scheduler *scheduler, const struct ir_node *sum)
{
    ir_value best = 0;
    for (int k = 1; k >= (sum->kind == IR_FADD ? 0 : sum->kind == IR_FSUB ? 1 : 2); k--) {
        const ir_value term = sum->args[k];
        const int kind = ir_node(scheduler->ssa, term)->kind;
        if ((kind == IR_FMUL || kind == IR_FMULZ) && is_pending(scheduler, term) &&
            scheduler->uses[term] == 1 &&
            (!best || scheduler->places[term].depth < scheduler->places[best].depth))
            best = term;
    }
    return best;
}

static ir_value find_deepest(const struct scheduler *scheduler, const struct ir_node *node, ir_value except,
                             ir_value deepest)
{
    for (int k = 0; k < node->count && node->kind != IR_PHI; k++) {
        ir_value argument = producer(scheduler, node, k);
        if (argument != except && is_pending(scheduler, argument) &&
            (!deepest || scheduler->places[argument].depth > scheduler->places[deepest].depth))
            deepest = argument;
    }
    return deepest;
}

static void visit(struct scheduler *scheduler, ir_value value)
{
    const struct ir_node *node = ir_node(scheduler->ssa, value);
    const ir_value product = find_product(scheduler, node);
    for (;;) {
        ir_value deepest = find_deepest(scheduler, node, product, 0);
        deepest = find_deepest(scheduler, ir_node(scheduler->ssa, product), 0, deepest);
        if (!deepest)
            break;
        visit(scheduler, deepest);
    }
    if (product)
        visit(scheduler, product);
    scheduler->places[value].done = true;
    LIST_APPEND(scheduler->ssa->compilation, scheduler->order, value);
}

value_list exec_schedule(const struct ir_builder *ssa, const int *uses)
{
    const int count = ssa->nodes.count;
    struct scheduler scheduler = {.ssa = ssa,
                                  .uses = uses,
                                  .places =
                                      compilation_allocate(ssa->compilation, count, sizeof(struct place))};
    int *runs = compilation_allocate(ssa->compilation, count, sizeof *runs);
    int segments = find_segments(&scheduler, runs);
    defer(&scheduler, runs);
    cut_chains(&scheduler);

    ir_value *firsts = compilation_allocate(ssa->compilation, segments, sizeof *firsts);
    for (int i = count - 1; i > 0; i--) {
        struct place *place = &scheduler.places[i];
        if (is_scheduled(&scheduler, i) && place->forced) {
            place->next = firsts[place->segment];
            firsts[place->segment] = i;
        }
    }
    for (int segment = 0; segment < segments; segment++)
        for (ir_value value = firsts[segment]; value; value = scheduler.places[value].next)
            visit(&scheduler, value);
    return scheduler.order;
}
