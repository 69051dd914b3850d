#pragma once

#include "raster/kernels.h"
#include "simd/kernel.h"

void pass_run(struct scratch *scratch, struct pipe_pass *pass) KERNEL_SYMBOL(pass_run);
