/* Runs the stream on a pool of threads. A thread that has to wait for some work joins in with that work. */
#pragma once

#include "raster/sched/kernels.h"

/* Once in a process. Fills in the screen's sizes, and its hooks for queues and fences. */
void sched_init(struct pipe_screen *screen, const struct kernels *kernels, int threads, int cpus);
