/* Measures the critical path for FIREFLY_DEBUG=parallelism, as Cilkview does.
 *
 * A chain is the CPU time, in nanoseconds, that had to pass before a point in the work, however many cores
 * there were. Work that waits for several things continues the longest of their chains. */
#pragma once

#include "raster/sched/workers.h"
#include "util/macros.h"

#include <stdbool.h>

/* Nothing else here may be called without this. */
extern HIDDEN bool chains_are_measured;

/* Starts measuring, and prints the result at exit. */
void chains_measure(void);

/* Stops the calling thread's clock, and returns its chain. */
int64_t chain_pause(void);
/* Starts the clock, at the end of that chain. */
void chain_resume(int64_t chain);
/* Makes the thread's chain at least this long, and returns it. The clock goes on. */
int64_t chain_join(int64_t chain);

/* These two need the scheduler's lock. A fence that is long past has a chain of 0. */
void chain_note_fence(uint64_t fence, int64_t chain);
int64_t chain_of_fence(uint64_t fence);

/* Has `run` do the loop, and continues the thread's chain from its longest item. */
typedef void loop_runner(struct scratch *scratch, int count, int64_t pixels, workers_item *item, void *data);
void chain_run_loop(loop_runner *run, struct scratch *scratch, int count, int64_t pixels, workers_item *item,
                    void *data);
