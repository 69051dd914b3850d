#pragma once

#include <stdint.h>
#include <time.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

static inline int64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

/* Monotonic time in nanoseconds. */
static inline int64_t clock_now(void) { return clock_nanoseconds(CLOCK_MONOTONIC); }
/* The CPU time that the calling thread has used. */
static inline int64_t clock_of_thread(void) { return clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID); }
