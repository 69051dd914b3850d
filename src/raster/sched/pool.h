/* The inside of the scheduler: its one lock, its threads, and their scratch memory.
 *
 * The lock is taken a few times for each segment and pass, and never for a draw or a tile. Unless it says
 * otherwise, each function here is entered and left with the lock held. */
#pragma once

#include "raster/sched/kernels.h"

#include <pthread.h>
#include <signal.h>

/* Threads that wait for something to change. They spin on `generation` for a moment before they sleep. */
struct wait_queue {
    atomic_int spinning; /* may be read without the lock, as a hint */
    int sleeping;
    _Alignas(64) atomic_uint generation;
};

struct worker_pool {
    const struct kernels *kernels;
    int cpus;
    void (*work)(struct scratch *scratch); /* what a worker runs; it never returns */
    int workers;                           /* by the settings */

    _Alignas(64) pthread_mutex_t lock;
    int threads, max_threads;
    bool halted; /* no work is expected, so spinning for it would be waste */
    struct scratch_header *spares;
    /* Sleepers are woken only once the lock is free for them. */
    int workers_to_wake;
    struct wait_queue *waiters_to_wake;
    struct wait_queue idle; /* workers without work */
};

extern HIDDEN struct worker_pool worker_pool;

static inline void sched_lock(void) { pthread_mutex_lock(&worker_pool.lock); }
void sched_unlock(void);

/* These wait until the generation changes, or for no reason, so the caller must check again. */
void wait_as_worker(void);
struct wait_options {
    const sigset_t *signals; /* the thread's mask while it sleeps; NULL leaves it as it is */
    bool briefly;            /* for something that nobody announces */
};
void wait_on(struct wait_queue *queue, struct wait_options options);
/* Returns how many threads were waiting. */
int wake_all(struct wait_queue *queue);
/* Tells spinning workers of new work, and wakes or starts others until `wanted` are on their way. */
void wake_workers(int wanted);

/* Prefers the scratch that `user` gave back last, which is still in its cache. NULL when memory runs out. */
struct scratch *scratch_borrow(const void *user);
void scratch_return(struct scratch *scratch, const void *user);

/* A program's thread that was cancelled while it works would leave the work half done for ever. So would a
 * signal handler that shuts GL down, as games' handlers do. These two need no lock. */
struct interruptions {
    sigset_t signals;
    int cancel_state;
};

void interruptions_hold(struct interruptions *before);
void interruptions_allow(const struct interruptions *before);
