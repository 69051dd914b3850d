/* Reorders arithmetic. The executable form has one chain after another, which suits the interpreter. A
 * processor wants several chains side by side, as many as its registers can hold. This is list scheduling. */
#include "exec/codegen/machine.h"

#include <limits.h>

/* The time to order a group grows with the square of its size at worst. */
enum { MAX_GROUP = 1024 };

/* A new chain is begun only if it is within this many slots of the longest that is left. */
enum { SLACK = 60 };
/* For arguments that come from memory. */
enum { RESERVED_REGISTERS = 5 };

/* An op of the group at hand. */
struct task {
    int height;      /* the slots from its start to the end of the longest chain after it */
    int ready;       /* when its arguments are done */
    int waits;       /* for so many arguments */
    int first_user;  /* a use is 4 * task + argument, plus 1 */
    int next_use[4]; /* of the same value */
};

struct scheduler {
    struct machine *machine;
    int *uses_left; /* by value, in the group */
    int first, count;
    int now, live;
    struct task *tasks;
    int *candidates, candidate_count;
    struct machine_op *ordered;
};

static const struct machine_op *op_of(const struct scheduler *scheduler, int task)
{
    return &scheduler->machine->ops.items[scheduler->first + task];
}

/* Negative if the value comes from before the group. */
static int maker_of(const struct scheduler *scheduler, int value)
{
    return scheduler->machine->values.items[value].made - scheduler->first;
}

static void find_tasks(struct scheduler *scheduler)
{
    struct task *tasks = memset(scheduler->tasks, 0, scheduler->count * sizeof *tasks);
    for (int i = scheduler->count - 1; i >= 0; i--) {
        const struct machine_op *op = op_of(scheduler, i);
        tasks[i].height += machine_latency(op);
        for (int k = 0; k < 4; k++) {
            const int value = k < 3 ? op->args[k] : op->replaces, maker = maker_of(scheduler, value);
            scheduler->uses_left[value] += k < 3;
            if (maker < 0)
                continue;
            tasks[i].waits++;
            tasks[i].next_use[k] = tasks[maker].first_user;
            tasks[maker].first_user = 4 * i + k + 1;
            tasks[maker].height = MAX(tasks[maker].height, tasks[i].height);
        }
        if (!tasks[i].waits)
            scheduler->candidates[scheduler->candidate_count++] = i;
    }
}

static int times_used(const struct machine_op *op, int value)
{
    return (op->args[0] == value) + (op->args[1] == value) + (op->args[2] == value);
}

/* How many more registers are in use after the op than before it. */
static int growth(const struct scheduler *scheduler, const struct machine_op *op)
{
    int more = scheduler->uses_left[op->result] > 0;
    for (int k = 0; k < 3; k++)
        more -= maker_of(scheduler, op->args[k]) >= 0 && (k < 1 || op->args[k] != op->args[0]) &&
                (k < 2 || op->args[k] != op->args[1]) &&
                scheduler->uses_left[op->args[k]] == times_used(op, op->args[k]);
    return more;
}

/* Returns a place among the candidates. */
static int choose(const struct scheduler *scheduler)
{
    const bool full = scheduler->live >= x86_vector_registers(&scheduler->machine->x86) - RESERVED_REGISTERS;
    int top = 0, best = 0;
    for (int i = 0; i < scheduler->candidate_count; i++)
        top = MAX(top, scheduler->tasks[scheduler->candidates[i]].height);
    int64_t least = INT64_MAX;
    for (int i = 0; i < scheduler->candidate_count; i++) {
        const int number = scheduler->candidates[i];
        const struct task *task = &scheduler->tasks[number];
        const struct machine_op *op = op_of(scheduler, number);
        if (op->replaces && scheduler->uses_left[op->replaces] > times_used(op, op->replaces))
            continue;
        /* The soonest to start, and then the longest chain. When registers are short, the first order is
         * thrifty. */
        int64_t cost = (int64_t)MAX(task->ready - scheduler->now, 0) * INT_MAX +
                       (int64_t)(top - task->height) * MAX_GROUP + number;
        if ((full || top - task->height > SLACK) && growth(scheduler, op) > 0)
            cost = INT64_MAX / 2 + (full ? number : cost);
        if (cost < least) {
            least = cost;
            best = i;
        }
    }
    return best;
}

static void order_group(struct scheduler *scheduler)
{
    struct task *tasks = scheduler->tasks;
    scheduler->now = scheduler->live = 0;
    find_tasks(scheduler);
    for (int i = 0; i < scheduler->count; i++) {
        int *chosen = &scheduler->candidates[choose(scheduler)];
        const struct task *task = &tasks[*chosen];
        const struct machine_op *op = op_of(scheduler, *chosen);
        *chosen = scheduler->candidates[--scheduler->candidate_count];
        scheduler->ordered[i] = *op;
        scheduler->live += growth(scheduler, op);
        for (int k = 0; k < 3; k++)
            scheduler->uses_left[op->args[k]]--;
        const int start = MAX(scheduler->now, task->ready);
        scheduler->now = start + 1;
        for (int use = task->first_user - 1; use >= 0; use = tasks[use / 4].next_use[use % 4] - 1) {
            tasks[use / 4].ready = MAX(tasks[use / 4].ready, start + machine_latency(op));
            if (!--tasks[use / 4].waits)
                scheduler->candidates[scheduler->candidate_count++] = use / 4;
        }
    }
    memcpy(&scheduler->machine->ops.items[scheduler->first], scheduler->ordered,
           scheduler->count * sizeof *scheduler->ordered);
}

static void find_lives(struct machine *machine)
{
    for (int i = 0; i < machine->ops.count; i++) {
        const struct machine_op *op = &machine->ops.items[i];
        for (int k = 0; k < 3; k++)
            machine->values.items[op->args[k]].last_use = i;
        if (op->result)
            machine->values.items[op->result].made = i;
    }
}

void machine_order(struct machine *machine)
{
    struct compilation *compilation = machine->compilation;
    const int most = MIN(machine->ops.count, MAX_GROUP);
    struct scheduler scheduler = {
        .machine = machine,
        .uses_left = compilation_allocate(compilation, machine->values.count, sizeof(int)),
        .tasks = compilation_allocate(compilation, most, sizeof(struct task)),
        .candidates = compilation_allocate(compilation, most, sizeof(int)),
        .ordered = compilation_allocate(compilation, most, sizeof(struct machine_op)),
    };
    find_lives(machine);
    for (; scheduler.first < machine->ops.count; scheduler.first += MAX(scheduler.count, 1)) {
        for (scheduler.count = 0; scheduler.count < most && op_of(&scheduler, scheduler.count)->result;)
            scheduler.count++;
        order_group(&scheduler);
    }
    find_lives(machine);
}
