/* Decides where stretches end. A processor overlaps the turns of a loop only while their unfinished
 * instructions fit in its scheduler. So a stretch grows for as long as a rough model says that they do, and
 * is then cut where the fewest values have to go through memory. */
#include "exec/codegen/machine.h"

enum { DIVIDER_SLOTS = 4 * SLOTS_PER_CYCLE };
/* Measured on Zen 3. Its scheduler has more, but the model leaves out loads and stores. */
enum { SCHEDULER_ENTRIES = 20 };
/* A shorter one costs more in stores and turns than it gains. */
enum { MIN_STRETCH = 12 };

/* The most ops from `first` on that make one stretch. */
static int find_limit(const struct machine *machine, int first)
{
    int done[MAX_STRETCH], waited = 0, divider = 0, count = 0;
    for (; count < MAX_STRETCH && machine_is_arithmetic(&machine->ops.items[first + count]); count++) {
        const struct machine_op *op = &machine->ops.items[first + count];
        const struct x86_description *description = &x86_descriptions[op->instruction];
        int ready = count;
        for (int k = 0; k < 3; k++) {
            int made = machine->values.items[op->args[k]].made;
            ready = made >= first ? MAX(ready, done[made - first]) : ready;
        }
        done[count] = ready + machine_latency(op);
        divider += description->flags & X86_DIVIDES ? DIVIDER_SLOTS : 0;
        waited += ready - count;
        /* By Little's law, the entries in use are the time waited over the time that a turn takes. */
        if (count >= MIN_STRETCH && waited > SCHEDULER_ENTRIES * MAX(count, divider))
            break;
    }
    return count;
}

static bool ends_soon(const struct machine *machine, int at)
{
    for (int i = 0; i <= MIN_STRETCH / 2; i++)
        if (!machine_is_arithmetic(&machine->ops.items[at + i]))
            return true;
    return false;
}

int machine_find_stretch(const struct machine *machine, int first)
{
    const struct machine_op *ops = machine->ops.items;
    const int limit = find_limit(machine, first);
    int end = first + limit;
    if (ends_soon(machine, end)) {
        while (machine_is_arithmetic(&ops[end]))
            end++;
        return end;
    }

    /* A stretch costs about as much as this many stores besides. */
    enum { OVERHEAD = 2 };
    int ending[MAX_STRETCH] = {0}, cost = OVERHEAD, best = 0, best_cost = 1;
    for (int i = 0; i < limit; i++) {
        const struct machine_value *value = &machine->values.items[ops[first + i].result];
        if (ops[first + i].result && !value->lasting && value->last_use > first + i) {
            cost++;
            if (value->last_use < end)
                ending[value->last_use - first]++;
        }
        cost -= ending[i];
        if ((i + 1) * best_cost >= best * cost) {
            best = i + 1;
            best_cost = cost;
        }
    }
    return first + best;
}
