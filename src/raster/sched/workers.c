#include "raster/sched/workers.h"

#include "util/fpu.h"
#include "util/pool.h"
#include "util/signals.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

enum {
    MAX_QUEUED_PASSES = 256,
    MAX_QUEUED_BYTES = 64 << 20,
    MAX_QUEUED_SEGMENTS = 256,
    PIXELS_WORTH_A_THREAD = 48 << 10,
    PIXELS_IN_A_RANGE = 8 << 10,
    MAX_SHARES = 64,
    MAX_ITEMS_TAKEN = 4,
    STACK_BYTES = 1 << 20,
    SPIN_ROUNDS = 1500, /* some tens of microseconds: about what sleeping and waking cost */
};

/* A loop's items are dealt out in one share for each CPU, so that a tile tends to stay in the cache that had
 * it last frame. A thread takes its own share from the front, and then the others' from the back. */
struct loop {
    struct loop *next;
    workers_item *item;
    void *data;
    int share_count, helpers;
    bool drained;
    struct share {
        _Alignas(64) _Atomic uint64_t items; /* the first in the low half, and the end in the high */
    } shares[MAX_SHARES];
};

/* Just before each scratch area. Those are never freed. */
struct scratch_header {
    void *allocation;
    struct scratch_header *next_spare;
};

/* Threads that wait for news. They spin on `news` for a moment before they sleep. */
struct room {
    pthread_cond_t door;
    atomic_int spinning; /* may be read without the lock, as a hint */
    int sleeping;
    int called; /* how many sleepers to wake, once the lock is free for them */
    _Alignas(64) atomic_uint news;
};

static struct {
    const struct kernels *kernels;
    int max_threads, cpus;

    pthread_mutex_t lock; /* over all that follows */
    int threads;
    struct room idle, waiting; /* workers without work; threads that wait for work to finish */
    struct scratch_header *spares;

    struct pipe_segment *segments, *last_segment;
    int queued_segments;
    int unfinished_jobs; /* segments, frames that are being sent, and writes in place */
    struct pipe_pass *passes, *last_pass;
    size_t queued_bytes;
    bool pass_running;
    bool halted;        /* no work is expected after what is queued, so spinning for it would be waste */
    struct loop *loops; /* the running pass's, and those of the program's threads */
    uint64_t submitted;

    _Alignas(64) _Atomic uint64_t finished;
} crew = {
    .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
    .idle.door = PTHREAD_COND_INITIALIZER,
    .waiting.door = PTHREAD_COND_INITIALIZER,
};

static void lock(void) { pthread_mutex_lock(&crew.lock); }

static void wake(struct room *room, int called, int sleeping)
{
    if (called && called >= sleeping)
        pthread_cond_broadcast(&room->door);
    else
        for (int i = 0; i < called; i++)
            pthread_cond_signal(&room->door);
}

static void unlock(void)
{
    int idle = crew.idle.called, idle_sleeping = crew.idle.sleeping, waiting = crew.waiting.called;
    crew.idle.called = crew.waiting.called = 0;
    pthread_mutex_unlock(&crew.lock);
    wake(&crew.waiting, waiting, waiting);
    wake(&crew.idle, idle, idle_sleeping);
}

/* All the static functions below are entered and left with the lock held. */

static struct scratch *create_scratch(void)
{
    enum { ALIGNMENT = 64 };
    struct scratch_header *header;
    /* calloc leaves the pages untouched, and most of them always stay so. */
    void *allocation = calloc(1, sizeof *header + ALIGNMENT + crew.kernels->scratch_bytes);
    if (!allocation)
        return NULL;
    header = (struct scratch_header *)ALIGN_UP((uintptr_t)allocation + sizeof *header, ALIGNMENT) - 1;
    header->allocation = allocation;
    return (struct scratch *)(header + 1);
}

static struct scratch *borrow_scratch(void)
{
    struct scratch_header *header = crew.spares;
    if (!header)
        return create_scratch();
    crew.spares = header->next_spare;
    return (struct scratch *)(header + 1);
}

static void return_scratch(struct scratch *scratch)
{
    if (!scratch)
        return;
    struct scratch_header *header = (struct scratch_header *)scratch - 1;
    header->next_spare = crew.spares;
    crew.spares = header;
}

static void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

static void await_news(struct room *room)
{
    unsigned seen = room->news;
    int rounds = crew.cpus > 1 && !(crew.halted && crew.finished == crew.submitted) ? SPIN_ROUNDS : 0;
    room->spinning++;
    unlock();
    for (; rounds && atomic_load_explicit(&room->news, memory_order_relaxed) == seen; rounds--)
        cpu_relax();
    lock();
    room->spinning--;
    if (room->news == seen) {
        room->sleeping++;
        pthread_cond_wait(&room->door, &crew.lock);
        room->sleeping--;
    }
}

static void *run_worker(void *scratch);

static bool start_thread(void)
{
    /* Never the last spare: a forked child has no workers to give it back. */
    struct scratch *scratch = crew.spares && crew.spares->next_spare ? borrow_scratch() : create_scratch();
    pthread_attr_t attributes;
    if (!scratch || pthread_attr_init(&attributes) != 0) {
        return_scratch(scratch);
        return false;
    }
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    /* The program's signals must go to its own threads. */
    sigset_t before;
    block_signals(&before);
    pthread_t thread;
    bool started = pthread_create(&thread, &attributes, run_worker, scratch) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!started)
        return_scratch(scratch);
    return started;
}

static bool pass_is_ready(void)
{
    return crew.passes && !crew.pass_running && !crew.passes->unfinished_segments;
}

/* Tells waiting threads that something has changed, and finds up to `wanted` more threads for new work. */
static void announce(int wanted)
{
    crew.waiting.news++;
    /* News of work that is done would keep workers spinning, and taking the lock, for nothing. */
    if (crew.loops || crew.segments || pass_is_ready())
        crew.idle.news++;
    crew.waiting.called = crew.waiting.sleeping;
    wanted -= crew.idle.spinning + crew.waiting.spinning + crew.waiting.sleeping;
    crew.idle.called = MIN(crew.idle.called + MAX(wanted, 0), crew.idle.sleeping);
    for (wanted -= crew.idle.sleeping; wanted > 0 && crew.threads < crew.max_threads; wanted--) {
        if (start_thread())
            crew.threads++;
        else
            crew.max_threads = crew.threads;
    }
}

struct taken {
    uint32_t first, end;
};

/* A few at a time while many are left, since each turn waits for all of the thread's stores. */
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
    unsigned home = (unsigned)sched_getcpu() % loop->share_count;
    for (int step = 0; step < loop->share_count; step++) {
        struct share *share = &loop->shares[(home + step) % loop->share_count];
        for (struct taken taken; (taken = take_items(share, !step)).end;)
            for (uint32_t index = taken.first; index < taken.end; index++)
                loop->item(scratch, loop->data, (int)index);
    }
}

static bool help_with_loop(struct scratch *scratch)
{
    struct loop *loop = crew.loops;
    while (loop && loop->drained)
        loop = loop->next;
    if (!loop)
        return false;
    loop->helpers++;
    unlock();
    run_items(scratch, loop);
    lock();
    loop->drained = true;
    if (--loop->helpers == 0)
        announce(0);
    return true;
}

static bool run_pass(struct scratch *scratch)
{
    if (!pass_is_ready())
        return false;
    struct pipe_pass *pass = crew.passes;
    uint64_t fence = pass->fence;
    size_t bytes = pass->queued_bytes;
    crew.passes = pass->next_queued;
    crew.pass_running = true;
    unlock();
    crew.kernels->run_pass(scratch, pass);
    struct pipe_presenter *presenter = pass->output.presenter;
    presenter = presenter && presenter->send ? ref_take(presenter) : NULL;
    pipe_pass_destroy(pass);
    lock();
    crew.pass_running = false;
    crew.queued_bytes -= bytes;
    crew.finished = fence;
    announce(presenter && pass_is_ready());
    if (presenter) {
        crew.unfinished_jobs++;
        unlock();
        presenter->send(presenter);
        ref_drop(presenter);
        lock();
        crew.unfinished_jobs--;
        announce(0);
    }
    return true;
}

static bool run_segment(struct scratch *scratch)
{
    struct pipe_segment *segment = crew.segments;
    if (!segment)
        return false;
    crew.segments = segment->next_queued;
    crew.queued_segments--;
    unlock();
    crew.kernels->run_segment(scratch, segment);
    lock();
    segment->pass->unfinished_segments--;
    crew.unfinished_jobs--;
    announce(0);
    return true;
}

/* The oldest work first, but for the geometry of passes that are complete: with that done early, one pass
 * follows another at once. */
static bool help(struct scratch *scratch)
{
    if (crew.pass_running && crew.segments && crew.segments->pass == crew.passes)
        return run_segment(scratch);
    return help_with_loop(scratch) || run_pass(scratch) || run_segment(scratch);
}

static void *run_worker(void *scratch)
{
    pthread_setname_np(pthread_self(), "firefly");
    fpu_enter();
    lock();
    for (;;)
        if (!help(scratch))
            await_news(&crew.idle);
    return NULL;
}

/* A program's thread that was cancelled while it works would leave the work half done for ever. So would a
 * signal handler that shuts GL down, as games' handlers do. These two need no lock. */
struct interruptions {
    sigset_t signals;
    int cancel_state;
};

static void hold_interruptions(struct interruptions *before)
{
    block_signals(&before->signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before->cancel_state);
}

static void allow_interruptions(const struct interruptions *before)
{
    pthread_setcancelstate(before->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &before->signals, NULL);
}

/* Has the program's thread work until the passes up to `fence` are done and few enough jobs are left. */
static void help_until(uint64_t fence, int jobs_left)
{
    if (crew.finished >= fence && crew.unfinished_jobs <= jobs_left)
        return;
    struct interruptions interruptions;
    hold_interruptions(&interruptions);
    uint64_t fpu = fpu_enter();
    struct scratch *scratch = borrow_scratch();
    while (crew.finished < fence || crew.unfinished_jobs > jobs_left) {
        if (!scratch || !help(scratch))
            await_news(&crew.waiting);
        if (!scratch)
            scratch = borrow_scratch();
    }
    return_scratch(scratch);
    /* Others may have left work to this thread, or be waiting for its scratch memory. */
    announce(pass_is_ready() + crew.queued_segments);
    fpu_leave(fpu);
    unlock();
    allow_interruptions(&interruptions);
    lock();
}

bool workers_reserve(void)
{
    lock();
    struct scratch *scratch = borrow_scratch();
    return_scratch(scratch);
    unlock();
    return scratch;
}

void workers_submit_segment(struct pipe_segment *segment, bool wait_follows)
{
    lock();
    *(crew.segments ? &crew.last_segment->next_queued : &crew.segments) = segment;
    crew.last_segment = segment;
    crew.halted = false;
    crew.queued_segments++;
    crew.unfinished_jobs++;
    segment->pass->unfinished_segments++;
    if (!wait_follows) {
        announce(1);
        help_until(0, crew.threads ? MAX_QUEUED_SEGMENTS : 0);
    }
    unlock();
}

uint64_t workers_submit_pass(struct pipe_pass *pass, bool wait_follows)
{
    lock();
    uint64_t fence = pass->fence = ++crew.submitted;
    *(crew.passes ? &crew.last_pass->next_queued : &crew.passes) = pass;
    crew.last_pass = pass;
    crew.halted = pass->halts;
    pipe_pass_count_writes(pass);
    crew.queued_bytes += pass->queued_bytes = pass->arena.bytes + pass->result_bytes;
    if (!wait_follows)
        announce(pass_is_ready());
    if (wait_follows || !crew.threads)
        help_until(fence, INT32_MAX);
    while (crew.finished + 1 < fence &&
           (fence - crew.finished > MAX_QUEUED_PASSES || crew.queued_bytes > MAX_QUEUED_BYTES))
        help_until(crew.finished + 1, INT32_MAX);
    unlock();
    return fence;
}

bool workers_fence_done(uint64_t fence) { return crew.finished >= fence; }

void workers_fence_wait(uint64_t fence)
{
    if (workers_fence_done(fence))
        return;
    lock();
    help_until(fence, INT32_MAX);
    unlock();
}

static bool is_idle(void) { return crew.finished == crew.submitted && !crew.pass_running; }

/* One tile is too little for workers_for to take the lock again. */
bool workers_read_if_idle(const struct pipe_output *output)
{
    lock();
    bool done = is_idle() && crew.kernels->read_one_tile(output);
    unlock();
    return done;
}

unsigned workers_feedback(const struct pipe_command *command, struct pipe_feedback *feedback)
{
    lock();
    struct scratch *scratch = borrow_scratch();
    unlock();
    if (!scratch)
        return PIPE_FAULT_MEMORY;
    uint64_t fpu = fpu_enter();
    unsigned faults = crew.kernels->feedback(scratch, command, feedback);
    fpu_leave(fpu);
    lock();
    return_scratch(scratch);
    if (crew.waiting.sleeping || crew.waiting.spinning)
        announce(0);
    unlock();
    return faults;
}

void workers_for(struct scratch *scratch, int count, int64_t pixels, workers_item *item, void *data)
{
    /* A worker that is still spinning costs nothing to wake. */
    int64_t spinning =
        MIN(pixels / PIXELS_IN_A_RANGE, atomic_load_explicit(&crew.idle.spinning, memory_order_relaxed));
    int wanted = (int)MIN(count - 1, MAX(pixels / PIXELS_WORTH_A_THREAD, spinning));
    if (wanted <= 0) {
        for (int index = 0; index < count; index++)
            item(scratch, data, index);
        return;
    }
    struct loop loop;
    loop.item = item;
    loop.data = data;
    loop.share_count = MIN(MIN(crew.cpus, count), MAX_SHARES);
    loop.helpers = 0;
    loop.drained = false;
    for (int64_t share = 0; share < loop.share_count; share++)
        atomic_init(&loop.shares[share].items,
                    share * count / loop.share_count | (share + 1) * count / loop.share_count << 32);
    lock();
    loop.next = crew.loops;
    crew.loops = &loop;
    announce(wanted);
    unlock();
    run_items(scratch, &loop);
    lock();
    struct loop **link = &crew.loops;
    while (*link != &loop)
        link = &(*link)->next;
    *link = loop.next;
    while (loop.helpers)
        await_news(&crew.waiting);
    unlock();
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

static void share_filling(const struct pipe_writer *writer, int rows, struct pipe_memory to)
{
    struct filling filling = {writer, to, rows, CLAMP(writer->effort / PIXELS_IN_A_RANGE, 1, rows)};
    workers_for(NULL, (int)filling.ranges, writer->effort, fill_range, &filling);
}

void workers_fill(const struct pipe_writer *writer, int rows, struct pipe_memory to)
{
    if (writer->effort < PIXELS_WORTH_A_THREAD || crew.cpus == 1) {
        writer->fill(writer->data, 0, rows, to);
        return;
    }
    struct interruptions interruptions;
    hold_interruptions(&interruptions);
    share_filling(writer, rows, to);
    allow_interruptions(&interruptions);
}

/* The write stands in for a running pass, so none starts meanwhile. */
bool workers_write_if_idle(struct pipe_image *image, const struct pipe_box *box,
                           const struct pipe_writer *writer)
{
    struct interruptions interruptions;
    hold_interruptions(&interruptions);
    struct pipe_memory to = {0};
    lock();
    if (is_idle()) {
        crew.pass_running = true;
        crew.unfinished_jobs++;
        unlock();
        to = crew.kernels->open_box(image, box);
        if (to.pixels)
            share_filling(writer, pipe_format_units(image->desc.format, box->height), to);
        lock();
        crew.pass_running = false;
        crew.unfinished_jobs--;
        announce(pass_is_ready());
    }
    unlock();
    allow_interruptions(&interruptions);
    return to.pixels;
}

/* A child has no workers, so nothing may be half done when it is made. */
static void before_fork(void)
{
    lock();
    while (crew.finished < crew.submitted || crew.unfinished_jobs)
        help_until(crew.submitted, 0);
    pool_lock();
}

static void after_fork_in_parent(void)
{
    pool_unlock();
    unlock();
}

static void after_fork_in_child(void)
{
    crew.threads = 0;
    crew.loops = NULL;
    crew.idle = crew.waiting = (struct room){.door = PTHREAD_COND_INITIALIZER};
    after_fork_in_parent();
}

void workers_init(const struct kernels *kernels, int threads, int cpus)
{
    crew.kernels = kernels;
    crew.max_threads = threads;
    crew.cpus = cpus;
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
