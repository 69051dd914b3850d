#pragma once

#include "util/signals.h"

#include <pthread.h>
#include <stdbool.h>

/* Starts a detached thread, which gets none of the program's signals. */
static inline bool thread_start(void *(*run)(void *argument), void *argument)
{
    sigset_t before;
    block_signals(&before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}
