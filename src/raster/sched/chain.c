#include "raster/sched/chain.h"

#include "util/clock.h"
#include "util/log.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { RECENT_FENCES = 1021 }; /* a prime, since fences of different queues differ in their high bits */

bool chains_are_measured;

static _Thread_local struct {
    int64_t chain, resumed; /* the second is 0 until the thread's clock has run */
} thread __attribute__((tls_model("initial-exec")));

static _Atomic int64_t all_work;

static struct {
    uint64_t fence;
    int64_t chain;
} recent[RECENT_FENCES];

/* The totals at the end of the latest pass, and of the last two whose numbers were powers of two. */
static struct totals {
    _Atomic int64_t work, chain;
} latest, checkpoints[2];
static uint64_t passes;

int64_t chain_pause(void)
{
    if (!thread.resumed)
        return latest.chain;
    int64_t elapsed = clock_of_thread() - thread.resumed;
    all_work += elapsed;
    return thread.chain + elapsed;
}

void chain_resume(int64_t chain)
{
    thread.chain = chain;
    thread.resumed = clock_of_thread();
}

int64_t chain_join(int64_t chain)
{
    int64_t own = chain_pause();
    chain_resume(MAX(own, chain));
    return thread.chain;
}

static void copy_totals(struct totals *to, const struct totals *from)
{
    to->work = from->work;
    to->chain = from->chain;
}

void chain_note_fence(uint64_t fence, int64_t chain)
{
    recent[fence % RECENT_FENCES].fence = fence;
    recent[fence % RECENT_FENCES].chain = chain;
    latest.work = all_work;
    if (chain > latest.chain)
        latest.chain = chain;
    passes++;
    if (!(passes & (passes - 1))) {
        copy_totals(&checkpoints[0], &checkpoints[1]);
        copy_totals(&checkpoints[1], &latest);
    }
}

int64_t chain_of_fence(uint64_t fence)
{
    return recent[fence % RECENT_FENCES].fence == fence ? recent[fence % RECENT_FENCES].chain : 0;
}

struct timed_loop {
    workers_item *item;
    void *data;
    int64_t start;
    _Atomic int64_t end;
};

static void run_timed_item(struct scratch *scratch, void *data, int index)
{
    struct timed_loop *loop = data;
    chain_resume(loop->start);
    loop->item(scratch, loop->data, index);
    int64_t chain = chain_pause(), end = loop->end;
    while (end < chain && !atomic_compare_exchange_weak(&loop->end, &end, chain)) {
    }
}

void chain_run_loop(loop_runner *run, struct scratch *scratch, int count, int64_t pixels, workers_item *item,
                    void *data)
{
    int64_t start = chain_pause();
    struct timed_loop loop = {item, data, start, start};
    run(scratch, count, pixels, run_timed_item, &loop);
    chain_resume(loop.end);
}

/* From the earlier checkpoint, which leaves out the program's loading. */
static void print_parallelism(void)
{
    int64_t work = latest.work - checkpoints[0].work, chain = latest.chain - checkpoints[0].chain;
    if (chain <= 0)
        return;
    /* In integers, since the program's locale may have a decimal comma. */
    int64_t hundredths = 100 * work / chain;
    log_line("parallelism %" PRId64 ".%02" PRId64, hundredths / 100, hundredths % 100);
}

void chains_measure(void) { chains_are_measured = atexit(print_parallelism) == 0; }
