/* Shares the items of a loop among the threads that are free. */
#include "raster/sched/chain.h"
#include "raster/sched/queue.h"
#include "raster/sched/workers.h"

#include <assert.h>
#include <sched.h>

enum {
    PIXELS_WORTH_A_THREAD = 48 << 10,
    PIXELS_IN_A_RANGE = 8 << 10,
    MAX_SHARES = 64,
    MAX_ITEMS_TAKEN = 4,
};

/* The items are dealt out in one share for each CPU, so that a tile tends to stay in the cache that had it
 * last frame. A thread takes its own share from the front, and then the others' from the back. */
struct loop {
    struct loop *next;
    const struct loop *outer; /* the one whose item started it */
    workers_item *item;
    void *data;
    int share_count, helpers;
    bool drained;
    struct share {
        _Alignas(64) _Atomic uint64_t items; /* the first in the low half, and the end in the high */
    } shares[MAX_SHARES];
};

static _Thread_local const struct loop *current_loop __attribute__((tls_model("initial-exec")));

struct taken {
    uint32_t first, end;
};

/* Takes a few at a time while many are left, since an atomic operation waits for all of the thread's stores.
 */
static struct taken take_items(struct share *share, bool own)
{
    uint64_t items = atomic_load_explicit(&share->items, memory_order_relaxed);
    for (uint32_t first, end; (first = (uint32_t)items) < (end = items >> 32);) {
        uint64_t count = CLAMP((end - first) / 16, 1, MAX_ITEMS_TAKEN);
        if (atomic_compare_exchange_weak(&share->items, &items, own ? items + count : items - (count << 32)))
            return own ? (struct taken){first, first + count} : (struct taken){end - count, end};
    }
    return (struct taken){0};
}

/* Without the lock. */
static void run_items(struct scratch *scratch, struct loop *loop)
{
    const struct loop *outer = current_loop;
    current_loop = loop;
    unsigned home = (unsigned)sched_getcpu() % loop->share_count;
    for (int step = 0; step < loop->share_count; step++) {
        struct share *share = &loop->shares[(home + step) % loop->share_count];
        for (struct taken taken; (taken = take_items(share, !step)).end;)
            for (uint32_t index = taken.first; index < taken.end; index++)
                loop->item(scratch, loop->data, (int)index);
    }
    current_loop = outer;
}

/* Any loop, or else one that an item of `outer` has started. */
static struct loop *find_loop(const struct pipe_queue *queue, const struct loop *outer)
{
    struct loop *loop = queue->loops;
    while (loop && (loop->drained || (outer && loop->outer != outer)))
        loop = loop->next;
    return loop;
}

bool loop_has_items(const struct pipe_queue *queue) { return find_loop(queue, NULL); }

static bool help_with(struct pipe_queue *queue, struct scratch *scratch, struct loop *loop)
{
    if (!loop)
        return false;
    loop->helpers++;
    sched_unlock();
    run_items(scratch, loop);
    sched_lock();
    loop->drained = true;
    if (--loop->helpers == 0)
        wake_all(&queue->loop_owners);
    return true;
}

bool loop_help(struct pipe_queue *queue, struct scratch *scratch)
{
    return help_with(queue, scratch, find_loop(queue, NULL));
}

static void share_loop(struct pipe_queue *queue, struct scratch *scratch, struct loop *loop, int wanted)
{
    sched_lock();
    loop->next = queue->loops;
    queue->loops = loop;
    queue_announce(queue, wanted);
    if (loop->outer)
        wake_all(&queue->loop_owners);
    sched_unlock();
    run_items(scratch, loop);
    sched_lock();
    struct loop **link = &queue->loops;
    while (*link != loop)
        link = &(*link)->next;
    *link = loop->next;
    /* As this thread takes only its own loop's work, it must not count as one of the queue's waiters. */
    while (loop->helpers)
        if (!help_with(queue, scratch, find_loop(queue, loop)))
            wait_on(&queue->loop_owners, (struct wait_options){0});
    sched_unlock();
}

int workers_count(void) { return worker_pool.workers + 1; }

static void run_loop(struct scratch *scratch, int count, int64_t pixels, workers_item *item, void *data)
{
    /* A worker that is still spinning costs nothing to wake. */
    int64_t spinning = MIN(pixels / PIXELS_IN_A_RANGE,
                           atomic_load_explicit(&worker_pool.idle.spinning, memory_order_relaxed));
    int wanted = (int)MIN(count - 1, MAX(pixels / PIXELS_WORTH_A_THREAD, spinning));
    if (wanted <= 0 || !worker_pool.workers || !current_queue) {
        for (int index = 0; index < count; index++)
            item(scratch, data, index);
        return;
    }
    /* Not all of it is initialised, since few of the shares are used. */
    struct loop loop;
    loop.outer = current_loop;
    loop.item = item;
    loop.data = data;
    loop.share_count = MIN(MIN(worker_pool.cpus, count), MAX_SHARES);
    loop.helpers = 0;
    loop.drained = false;
    for (int64_t share = 0; share < loop.share_count; share++)
        atomic_init(&loop.shares[share].items,
                    share * count / loop.share_count | (share + 1) * count / loop.share_count << 32);
    share_loop(current_queue, scratch, &loop, wanted);
}

void workers_for(struct scratch *scratch, int count, int64_t pixels, workers_item *item, void *data)
{
    if (UNLIKELY(chains_are_measured) && pixels >= PIXELS_IN_A_RANGE)
        chain_run_loop(run_loop, scratch, count, pixels, item, data);
    else
        run_loop(scratch, count, pixels, item, data);
}

struct filling {
    const struct pipe_writer *writer;
    struct pipe_memory to;
    int64_t rows, ranges;
};

static void fill_range(UNUSED struct scratch *scratch, void *data, int index)
{
    const struct filling *filling = data;
    int first = (int)(index * filling->rows / filling->ranges);
    struct pipe_memory to = filling->to;
    to.pixels = (char *)to.pixels + first * to.stride;
    filling->writer->fill(filling->writer->data, first, (int)((index + 1) * filling->rows / filling->ranges),
                          to);
}

void loop_fill(const struct pipe_writer *writer, int rows, struct pipe_memory to)
{
    assert(rows > 0);
    struct filling filling = {writer, to, rows, CLAMP(writer->effort / PIXELS_IN_A_RANGE, 1, rows)};
    workers_for(NULL, (int)filling.ranges, writer->effort, fill_range, &filling);
}

void sched_fill(struct pipe_queue *queue, const struct pipe_writer *writer, int rows, struct pipe_memory to)
{
    if (writer->effort < PIXELS_WORTH_A_THREAD || worker_pool.cpus == 1 || !worker_pool.workers) {
        writer->fill(writer->data, 0, rows, to);
        return;
    }
    struct interruptions interruptions;
    interruptions_hold(&interruptions);
    current_queue = queue;
    loop_fill(writer, rows, to);
    current_queue = NULL;
    interruptions_allow(&interruptions);
}
