#include "raster/sched/queue.h"

#include "raster/sched/chain.h"
#include "raster/sched/sched.h"
#include "util/fpu.h"
#include "util/pool.h"

#include <assert.h>

enum {
    MAX_QUEUES = 1024,
    FENCE_COUNT_BITS = 48,
    /* Past these, in one queue, the program waits. */
    MAX_QUEUED_PASSES = 256,
    MAX_QUEUED_BYTES = 64 << 20,
    MAX_QUEUED_SEGMENTS = 256,
    ANY_JOBS = INT32_MAX,
};

static struct pipe_queue queues[MAX_QUEUES];
static int queue_count;
/* Those that may have work. The one that was served last comes last. */
static TAILQ_HEAD(, pipe_queue) listed = TAILQ_HEAD_INITIALIZER(listed);

/* While a fork waits for the work that is queued, no more is let in. */
static int forks;
static struct wait_queue fork_waiters;
static struct interruptions before_the_fork;

_Thread_local struct pipe_queue *current_queue;

static struct pipe_queue *queue_of(uint64_t fence) { return &queues[fence >> FENCE_COUNT_BITS]; }
static bool is_done(uint64_t fence) { return queue_of(fence)->finished >= fence; }
static bool is_idle(const struct pipe_queue *queue) { return queue->finished == queue->submitted; }

static bool pass_is_ready(const struct pipe_queue *queue)
{
    const struct queued_pass *pass = STAILQ_FIRST(&queue->passes);
    return pass && !queue->pass_running && !pass->unfinished_segments && is_done(pass->after);
}

static bool has_work(const struct pipe_queue *queue)
{
    return queue->queued_segments || pass_is_ready(queue) || loop_has_items(queue);
}

static void set_listed(struct pipe_queue *queue, bool is_listed)
{
    if (queue->is_listed && !is_listed)
        TAILQ_REMOVE(&listed, queue, link);
    if (!queue->is_listed && is_listed)
        TAILQ_INSERT_TAIL(&listed, queue, link);
    queue->is_listed = is_listed;
}

void queue_announce(struct pipe_queue *queue, int wanted)
{
    wanted -= wake_all(&queue->waiters);
    /* News of work that is done would keep workers spinning, and taking the lock, for nothing. */
    if (has_work(queue)) {
        set_listed(queue, true);
        wake_workers(wanted);
    }
}

static void signal_fence(struct pipe_queue *queue, uint64_t fence, bool thread_goes_on)
{
    assert(queue->pass_running && fence == queue->finished + 1);
    queue->pass_running = false;
    queue->finished = fence;
    queue_announce(queue, !thread_goes_on && pass_is_ready(queue));
    if (!queue->has_dependents)
        return;
    struct pipe_queue *other;
    TAILQ_FOREACH (other, &listed, link)
        if (pass_is_ready(other) && STAILQ_FIRST(&other->passes)->after == fence)
            queue_announce(other, 1);
}

static bool run_pass(struct pipe_queue *queue, struct scratch *scratch)
{
    if (!pass_is_ready(queue))
        return false;
    struct queued_pass *pass = STAILQ_FIRST(&queue->passes);
    STAILQ_REMOVE_HEAD(&queue->passes, link);
    queue->pass_running = true;
    if (UNLIKELY(chains_are_measured))
        chain_resume(MAX(pass->chain, MAX(chain_of_fence(pass->fence - 1), chain_of_fence(pass->after))));
    sched_unlock();

    worker_pool.kernels->run_pass(scratch, &pass->base);
    const uint64_t fence = pass->fence;
    const size_t bytes = pass->bytes;
    const bool halts = pass->base.halts;
    struct pipe_presenter *presenter = pass->base.output.presenter;
    presenter = presenter && presenter->send ? ref_take(presenter) : NULL;
    pipe_pass_destroy(&pass->base);

    sched_lock();
    if (UNLIKELY(chains_are_measured))
        chain_note_fence(fence, chain_pause());
    queue->queued_bytes -= bytes;
    worker_pool.halted = halts && fence == queue->submitted && !queue->queued_segments;
    signal_fence(queue, fence, !presenter);
    if (presenter) {
        queue->unfinished_jobs++;
        sched_unlock();
        presenter->send(presenter);
        ref_drop(presenter);
        sched_lock();
        queue->unfinished_jobs--;
        queue_announce(queue, 0);
    }
    return true;
}

static void lengthen_chain(struct queued_pass *pass, int64_t chain) { pass->chain = MAX(pass->chain, chain); }

static bool run_segment(struct pipe_queue *queue, struct scratch *scratch)
{
    struct queued_segment *segment = STAILQ_FIRST(&queue->segments);
    if (!segment)
        return false;
    STAILQ_REMOVE_HEAD(&queue->segments, link);
    queue->queued_segments--;
    sched_unlock();
    if (UNLIKELY(chains_are_measured))
        chain_resume(segment->chain);
    worker_pool.kernels->run_segment(scratch, &segment->base);
    sched_lock();
    struct queued_pass *pass = (struct queued_pass *)segment->base.pass;
    if (UNLIKELY(chains_are_measured))
        lengthen_chain(pass, chain_pause());
    pass->unfinished_segments--;
    queue->unfinished_jobs--;
    queue_announce(queue, 0);
    return true;
}

/* The oldest work goes first, except for the geometry of the next pass: with that done early, one pass
 * follows another at once. */
static bool help(struct pipe_queue *queue, struct scratch *scratch)
{
    const struct queued_segment *segment = STAILQ_FIRST(&queue->segments);
    bool geometry_first = queue->pass_running && segment &&
                          (struct queued_pass *)segment->base.pass == STAILQ_FIRST(&queue->passes);
    current_queue = queue;
    bool helped = (!geometry_first && (loop_help(queue, scratch) || run_pass(queue, scratch))) ||
                  run_segment(queue, scratch);
    current_queue = NULL;
    return helped;
}

/* Takes turns among the queues, so that a busy one starves no other. */
static struct pipe_queue *choose_queue(void)
{
    for (struct pipe_queue *queue = TAILQ_FIRST(&listed), *next; queue; queue = next) {
        next = TAILQ_NEXT(queue, link);
        if (has_work(queue)) {
            set_listed(queue, false);
            set_listed(queue, true);
            return queue;
        }
        set_listed(queue, !is_idle(queue));
    }
    return NULL;
}

static void work_for_ever(struct scratch *scratch)
{
    for (struct pipe_queue *last = NULL, *queue;; last = queue) {
        queue = choose_queue();
        /* Nobody was woken for what this worker would have gone on to. */
        if (last && last != queue && has_work(last))
            wake_workers(1);
        if (queue)
            help(queue, scratch);
        else
            wait_as_worker();
    }
}

/* The queue whose work holds this one up: itself, unless its next pass waits for another's. A pass waits only
 * for one that was submitted before it, so there is no cycle. */
static struct pipe_queue *find_blocker(struct pipe_queue *queue)
{
    for (;;) {
        const struct queued_pass *pass = STAILQ_FIRST(&queue->passes);
        if (!pass || queue->pass_running || has_work(queue) || is_done(pass->after))
            return queue;
        queue = queue_of(pass->after);
    }
}

static bool has_reached(const struct pipe_queue *queue, uint64_t fence, int jobs_left)
{
    return queue->finished >= fence && queue->unfinished_jobs <= jobs_left;
}

/* Others may have left work to this thread. */
static void leave(struct pipe_queue *queue)
{
    if (has_work(queue))
        queue_announce(queue, pass_is_ready(queue) + queue->queued_segments + loop_has_items(queue));
}

/* Has the program's thread work until the queue's passes up to `fence` are done and few enough jobs are left.
 * It does no other work, which might take any time. Signals reach it only while it sleeps. */
static void help_until(struct pipe_queue *queue, uint64_t fence, int jobs_left)
{
    if (has_reached(queue, fence, jobs_left))
        return;
    const int64_t chain = UNLIKELY(chains_are_measured) ? chain_pause() : 0;
    struct interruptions interruptions;
    sched_unlock();
    interruptions_hold(&interruptions);
    uint64_t fpu = fpu_enter();
    sched_lock();
    struct scratch *scratch = NULL;
    struct pipe_queue *helped = queue;
    while (!has_reached(queue, fence, jobs_left)) {
        struct pipe_queue *blocker = queue->finished < fence ? find_blocker(queue) : queue;
        if (blocker != helped)
            leave(helped);
        helped = blocker;
        scratch = scratch ?: scratch_borrow(queue);
        if (!scratch || !help(helped, scratch))
            wait_on(&helped->waiters, (struct wait_options){&interruptions.signals, .briefly = !scratch});
    }
    scratch_return(scratch, queue);
    leave(helped);
    if (helped != queue)
        leave(queue);
    sched_unlock();
    fpu_leave(fpu);
    if (UNLIKELY(chains_are_measured))
        chain_resume(chain);
    interruptions_allow(&interruptions);
    sched_lock();
}

static struct pipe_queue *find_unused_queue(void)
{
    struct pipe_queue *least = queues;
    for (struct pipe_queue *queue = queues; queue < queues + queue_count && least->contexts; queue++)
        least = queue->contexts < least->contexts ? queue : least;
    /* Sharing a queue is always right, and only slower. */
    if (queue_count == MAX_QUEUES || (queue_count && !least->contexts))
        return least;
    struct pipe_queue *queue = &queues[queue_count];
    STAILQ_INIT(&queue->segments);
    STAILQ_INIT(&queue->passes);
    queue->finished = queue->submitted = (uint64_t)queue_count << FENCE_COUNT_BITS;
    queue_count++;
    return queue;
}

static struct pipe_queue *acquire_queue(UNUSED struct pipe_screen *screen, struct pipe_queue *shared)
{
    sched_lock();
    /* With one scratch area in the process, waiting ends even when memory has run out. */
    struct scratch *scratch = scratch_borrow(NULL);
    scratch_return(scratch, NULL);
    struct pipe_queue *queue = !scratch ? NULL : shared ?: find_unused_queue();
    if (queue)
        queue->contexts++;
    sched_unlock();
    return queue;
}

static void release_queue(struct pipe_queue *queue)
{
    sched_lock();
    if (--queue->contexts == 0) {
        assert(is_idle(queue));
        set_listed(queue, false);
        queue->has_dependents = false;
    }
    sched_unlock();
}

static void wait_for_forks(void)
{
    while (UNLIKELY(forks))
        wait_on(&fork_waiters, (struct wait_options){0});
}

static void submit_segment(struct pipe_queue *queue, struct pipe_segment *segment, bool wait_follows)
{
    if (UNLIKELY(chains_are_measured))
        ((struct queued_segment *)segment)->chain = chain_join(0);
    sched_lock();
    wait_for_forks();
    STAILQ_INSERT_TAIL(&queue->segments, (struct queued_segment *)segment, link);
    worker_pool.halted = false;
    queue->queued_segments++;
    queue->unfinished_jobs++;
    ((struct queued_pass *)segment->pass)->unfinished_segments++;
    if (!wait_follows) {
        queue_announce(queue, 1);
        help_until(queue, 0, worker_pool.threads ? MAX_QUEUED_SEGMENTS : 0);
    }
    sched_unlock();
}

/* The unfinished uses, by other queues, of what a pass names. */
struct foreign_uses {
    const struct pipe_queue *queue;
    uint64_t latest;  /* in the first such queue */
    uint64_t another; /* in any other */
};

static void find_foreign_use(void *data, uint64_t *last_use)
{
    struct foreign_uses *uses = data;
    if (queue_of(*last_use) == uses->queue || is_done(*last_use))
        return;
    if (!uses->latest || queue_of(uses->latest) == queue_of(*last_use))
        uses->latest = MAX(uses->latest, *last_use);
    else
        uses->another = *last_use;
}

static void note_use(void *fence, uint64_t *last_use) { *last_use = *(const uint64_t *)fence; }

/* Returns the fence that the pass must follow. There is seldom more than one, and the caller waits for those.
 */
static uint64_t find_dependency(const struct pipe_queue *queue, const struct pipe_pass *pass)
{
    for (;;) {
        wait_for_forks();
        struct foreign_uses uses = {.queue = queue};
        pipe_pass_visit_uses(pass, find_foreign_use, &uses);
        if (!uses.another)
            return uses.latest;
        help_until(queue_of(uses.another), uses.another, ANY_JOBS);
    }
}

static uint64_t submit_pass(struct pipe_queue *queue, struct pipe_pass *base, bool wait_follows)
{
    struct queued_pass *pass = (struct queued_pass *)base;
    sched_lock();
    if (UNLIKELY(chains_are_measured))
        lengthen_chain(pass, chain_join(0));
    pass->after = find_dependency(queue, base);
    if (pass->after)
        queue_of(pass->after)->has_dependents = true;
    uint64_t fence = pass->fence = ++queue->submitted;
    pipe_pass_visit_uses(base, note_use, &fence);
    pipe_pass_count_writes(base);
    STAILQ_INSERT_TAIL(&queue->passes, pass, link);
    set_listed(queue, true);
    worker_pool.halted = false;
    queue->queued_bytes += pass->bytes = pipe_pass_bytes(base);

    if (!wait_follows)
        queue_announce(queue, pass_is_ready(queue));
    if (wait_follows || !worker_pool.threads)
        help_until(queue, fence, ANY_JOBS);
    while (queue->finished + 1 < fence &&
           (fence - queue->finished > MAX_QUEUED_PASSES || queue->queued_bytes > MAX_QUEUED_BYTES))
        help_until(queue, queue->finished + 1, ANY_JOBS);
    if (UNLIKELY(chains_are_measured) && wait_follows)
        chain_join(chain_of_fence(fence));
    sched_unlock();
    return fence;
}

static bool fence_done(UNUSED struct pipe_screen *screen, uint64_t fence) { return is_done(fence); }

static void fence_wait(UNUSED struct pipe_screen *screen, uint64_t fence)
{
    if (is_done(fence) && !chains_are_measured)
        return;
    sched_lock();
    help_until(queue_of(fence), fence, ANY_JOBS);
    if (UNLIKELY(chains_are_measured))
        chain_join(chain_of_fence(fence));
    sched_unlock();
}

/* Work on the spot counts as a running pass, so that none starts on the image meanwhile. Returns its fence,
 * or 0 if something else comes first. */
static uint64_t begin_on_the_spot(struct pipe_queue *queue, struct pipe_image *image)
{
    uint64_t fence = 0;
    sched_lock();
    if (is_idle(queue) && is_done(image->last_use) && !forks) {
        if (UNLIKELY(chains_are_measured))
            chain_join(chain_of_fence(queue->finished));
        queue->pass_running = true;
        fence = image->last_use = ++queue->submitted;
    }
    sched_unlock();
    return fence;
}

static void end_on_the_spot(struct pipe_queue *queue, uint64_t fence)
{
    sched_lock();
    signal_fence(queue, fence, false);
    sched_unlock();
}

static bool read_if_idle(struct pipe_queue *queue, const struct pipe_output *output)
{
    uint64_t fence = begin_on_the_spot(queue, output->source.image);
    if (!fence)
        return false;
    bool done = worker_pool.kernels->read_at_once(output);
    end_on_the_spot(queue, fence);
    return done;
}

static bool write_if_idle(struct pipe_queue *queue, struct pipe_image *image, const struct pipe_box *box,
                          const struct pipe_writer *writer)
{
    struct interruptions interruptions;
    interruptions_hold(&interruptions);
    struct pipe_memory to = {0};
    uint64_t fence = begin_on_the_spot(queue, image);
    if (fence) {
        current_queue = queue;
        to = worker_pool.kernels->open_box(image, box);
        if (to.pixels)
            loop_fill(writer, pipe_format_units(image->desc.format, box->height), to);
        current_queue = NULL;
        end_on_the_spot(queue, fence);
    }
    interruptions_allow(&interruptions);
    return to.pixels;
}

static unsigned run_feedback(struct pipe_queue *queue, const struct pipe_command *command,
                             struct pipe_feedback *feedback)
{
    sched_lock();
    struct scratch *scratch = scratch_borrow(queue);
    sched_unlock();
    if (!scratch)
        return PIPE_FAULT_MEMORY;
    uint64_t fpu = fpu_enter();
    unsigned faults = worker_pool.kernels->feedback(scratch, command, feedback);
    fpu_leave(fpu);
    sched_lock();
    scratch_return(scratch, queue);
    sched_unlock();
    return faults;
}

/* A child has no workers, so nothing may be half done when it is made. */
static void before_fork(void)
{
    /* A handler that drew would wait for this fork. */
    struct interruptions interruptions;
    interruptions_hold(&interruptions);
    sched_lock();
    forks++;
    for (struct pipe_queue *queue = queues; queue < queues + queue_count; queue++)
        help_until(queue, queue->submitted, 0);
    pool_lock();
    before_the_fork = interruptions;
}

static void after_fork_in_parent(void)
{
    struct interruptions interruptions = before_the_fork;
    pool_unlock();
    forks--;
    wake_all(&fork_waiters);
    sched_unlock();
    interruptions_allow(&interruptions);
}

static void after_fork_in_child(void)
{
    worker_pool.threads = 0;
    worker_pool.idle = fork_waiters = (struct wait_queue){0};
    for (struct pipe_queue *queue = queues; queue < queues + queue_count; queue++) {
        queue->loops = NULL;
        queue->waiters = queue->loop_owners = (struct wait_queue){0};
    }
    forks = 1;
    after_fork_in_parent();
}

void sched_init(struct pipe_screen *screen, const struct kernels *kernels, int threads, int cpus)
{
    worker_pool.kernels = kernels;
    worker_pool.cpus = cpus;
    worker_pool.work = work_for_ever;
    worker_pool.workers = worker_pool.max_threads = threads;
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);

    screen->pass_size = sizeof(struct queued_pass);
    screen->segment_size = sizeof(struct queued_segment);
    screen->acquire_queue = acquire_queue;
    screen->release_queue = release_queue;
    screen->submit_segment = submit_segment;
    screen->submit_pass = submit_pass;
    screen->fence_done = fence_done;
    screen->fence_wait = fence_wait;
    screen->fill = sched_fill;
    screen->read_if_idle = read_if_idle;
    screen->write_if_idle = write_if_idle;
    screen->feedback = run_feedback;
}
