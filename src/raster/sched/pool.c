#include "raster/sched/pool.h"

#include "util/fpu.h"
#include "util/signals.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    STACK_BYTES = 1 << 20,
    SPIN_ROUNDS = 1500, /* some tens of microseconds: about what sleeping and waking cost */
    BRIEF_NANOSECONDS = 1000000,
};

/* Just before each scratch area. Those are never freed. */
struct scratch_header {
    void *allocation; /* so that a leak checker finds it */
    struct scratch_header *next_spare;
    const void *last_user;
};

struct worker_pool worker_pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

/* A condition variable would not do: a signal handler that interrupts the sleep may call the driver again. */
static void futex(struct wait_queue *queue, int operation, unsigned value, const struct timespec *timeout)
{
    syscall(SYS_futex, &queue->generation, operation, value, timeout, NULL, 0);
}

void sched_unlock(void)
{
    int workers = worker_pool.workers_to_wake;
    struct wait_queue *waiters = worker_pool.waiters_to_wake;
    worker_pool.workers_to_wake = 0;
    worker_pool.waiters_to_wake = NULL;
    pthread_mutex_unlock(&worker_pool.lock);
    if (waiters)
        futex(waiters, FUTEX_WAKE_PRIVATE, INT_MAX, NULL);
    if (workers)
        futex(&worker_pool.idle, FUTEX_WAKE_PRIVATE, workers, NULL);
}

static void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

/* Returns whether the generation has moved on from `seen`. */
static bool spin(struct wait_queue *queue, unsigned seen)
{
    int rounds = worker_pool.cpus > 1 && !worker_pool.halted ? SPIN_ROUNDS : 0;
    queue->spinning++;
    sched_unlock();
    for (; rounds && atomic_load_explicit(&queue->generation, memory_order_relaxed) == seen; rounds--)
        cpu_relax();
    sched_lock();
    queue->spinning--;
    return queue->generation != seen;
}

void wait_as_worker(void)
{
    struct wait_queue *idle = &worker_pool.idle;
    unsigned seen = idle->generation;
    if (spin(idle, seen))
        return;
    idle->sleeping++;
    sched_unlock();
    futex(idle, FUTEX_WAIT_PRIVATE, seen, NULL);
    sched_lock();
    idle->sleeping--;
}

void wait_on(struct wait_queue *queue, struct wait_options options)
{
    unsigned seen = queue->generation;
    if (spin(queue, seen))
        return;
    /* The waker clears this count, because a signal handler may jump out and never come back here. */
    queue->sleeping++;
    sched_unlock();
    sigset_t held;
    if (options.signals)
        pthread_sigmask(SIG_SETMASK, options.signals, &held);
    futex(queue, FUTEX_WAIT_PRIVATE, seen,
          options.briefly ? &(struct timespec){.tv_nsec = BRIEF_NANOSECONDS} : NULL);
    if (options.signals)
        pthread_sigmask(SIG_SETMASK, &held, NULL);
    sched_lock();
    queue->sleeping -= queue->generation == seen;
}

int wake_all(struct wait_queue *queue)
{
    int waiting = queue->spinning + queue->sleeping;
    queue->generation++;
    if (queue->sleeping && worker_pool.waiters_to_wake)
        futex(queue, FUTEX_WAKE_PRIVATE, INT_MAX, NULL);
    else if (queue->sleeping)
        worker_pool.waiters_to_wake = queue;
    queue->sleeping = 0;
    return waiting;
}

static struct scratch *create_scratch(void)
{
    enum { ALIGNMENT = 64 };
    struct scratch_header *header;
    /* calloc leaves the pages untouched, and most of them always stay so. */
    void *allocation = calloc(1, sizeof *header + ALIGNMENT + worker_pool.kernels->scratch_bytes);
    if (!allocation)
        return NULL;
    header = (struct scratch_header *)ALIGN_UP((uintptr_t)allocation + sizeof *header, ALIGNMENT) - 1;
    header->allocation = allocation;
    worker_pool.kernels->init_scratch((struct scratch *)(header + 1));
    return (struct scratch *)(header + 1);
}

struct scratch *scratch_borrow(const void *user)
{
    struct scratch_header **link = &worker_pool.spares;
    while (*link && (*link)->last_user != user)
        link = &(*link)->next_spare;
    link = *link ? link : &worker_pool.spares;
    struct scratch_header *header = *link;
    if (!header)
        return create_scratch();
    *link = header->next_spare;
    return (struct scratch *)(header + 1);
}

void scratch_return(struct scratch *scratch, const void *user)
{
    if (!scratch)
        return;
    struct scratch_header *header = (struct scratch_header *)scratch - 1;
    header->last_user = user;
    header->next_spare = worker_pool.spares;
    worker_pool.spares = header;
}

static void *run_worker(void *scratch)
{
    pthread_setname_np(pthread_self(), "firefly");
    fpu_enter();
    sched_lock();
    worker_pool.work(scratch);
    return NULL;
}

static bool start_thread(void)
{
    /* Never the last spare: a forked child has no workers to give it back. */
    bool can_borrow = worker_pool.spares && worker_pool.spares->next_spare;
    struct scratch *scratch = can_borrow ? scratch_borrow(NULL) : create_scratch();
    pthread_attr_t attributes;
    if (!scratch || pthread_attr_init(&attributes) != 0) {
        scratch_return(scratch, NULL);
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
        scratch_return(scratch, NULL);
    return started;
}

void wake_workers(int wanted)
{
    struct worker_pool *pool = &worker_pool;
    pool->idle.generation++;
    wanted -= pool->idle.spinning;
    pool->workers_to_wake = MIN(pool->workers_to_wake + MAX(wanted, 0), pool->idle.sleeping);
    for (wanted -= pool->idle.sleeping; wanted > 0 && pool->threads < pool->max_threads; wanted--) {
        if (start_thread())
            pool->threads++;
        else
            pool->max_threads = pool->threads;
    }
}

void interruptions_hold(struct interruptions *before)
{
    block_signals(&before->signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before->cancel_state);
}

void interruptions_allow(const struct interruptions *before)
{
    pthread_setcancelstate(before->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &before->signals, NULL);
}
