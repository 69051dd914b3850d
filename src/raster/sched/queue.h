/* The inside of a queue, which holds the work of one group of contexts that share textures.
 *
 * A queue's passes run in order, one at a time, so textures need no locks. Different queues run side by side.
 * They can still meet at a drawable's images or at a presenter: each of those notes the fence of its last
 * use, and a pass of another queue starts only after that.
 *
 * A fence is a queue's number and a count of its passes. Queues are never freed, and a reused one goes on
 * counting, so a fence stays valid for ever. */
#pragma once

#include "raster/sched/pool.h"

#include <sys/queue.h>

struct queued_segment {
    struct pipe_segment base;
    STAILQ_ENTRY(queued_segment) link;
    int64_t chain; /* that it continues, as in chain.h */
};

struct queued_pass {
    struct pipe_pass base;
    STAILQ_ENTRY(queued_pass) link;
    uint64_t fence;
    uint64_t after; /* a fence of another queue, or 0 */
    int unfinished_segments;
    size_t bytes;
    int64_t chain; /* the longest of its segments' and its submitter's */
};

struct pipe_queue {
    int contexts;
    bool is_listed;      /* among the queues that workers look at */
    bool has_dependents; /* a pass of another queue has had to wait for this one */
    TAILQ_ENTRY(pipe_queue) link;

    STAILQ_HEAD(, queued_segment) segments;
    int queued_segments;
    int unfinished_jobs; /* segments, and frames that are being sent */
    STAILQ_HEAD(, queued_pass) passes;
    size_t queued_bytes;
    bool pass_running;
    struct loop *loops; /* the running pass's, and those of the program's threads */

    uint64_t submitted;
    _Atomic uint64_t finished;     /* may be read without the lock */
    struct wait_queue waiters;     /* for a fence; they help with any work */
    struct wait_queue loop_owners; /* for their helpers */
};

/* The queue whose work the thread is doing, for the loops that the work starts. */
extern HIDDEN _Thread_local struct pipe_queue *current_queue __attribute__((tls_model("initial-exec")));

/* queue.c. Tells the queue's waiters that it has changed, and finds up to `wanted` more threads for it. */
void queue_announce(struct pipe_queue *queue, int wanted);

/* loop.c */
bool loop_has_items(const struct pipe_queue *queue);
/* Does items of one of the queue's loops, and returns false if none has any left. */
bool loop_help(struct pipe_queue *queue, struct scratch *scratch);
/* For the current queue. Without the lock, and with interruptions held. */
void loop_fill(const struct pipe_writer *writer, int rows, struct pipe_memory to);
/* The screen's hook. */
void sched_fill(struct pipe_queue *queue, const struct pipe_writer *writer, int rows, struct pipe_memory to);
