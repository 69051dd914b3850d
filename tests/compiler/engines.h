/* exec_run for each instruction set that was built, in the order of cpu.h. */
#pragma once

#include "exec/batch.h"

typedef void run_function(const struct program *program, struct exec_batch *batch);
run_function exec_run_baseline, exec_run_avx2, exec_run_avx512;

static run_function *const engines[] = {
    exec_run_baseline,
#ifdef FIREFLY_WIDE_KERNELS
    exec_run_avx2,
    exec_run_avx512,
#endif
};
