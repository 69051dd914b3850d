/* Kernel sources are compiled once for each instruction set. KERNEL gives their external names its suffix. */
#pragma once

#define KERNEL_JOIN(name, suffix) name##_##suffix
#define KERNEL_SUFFIXED(name, suffix) KERNEL_JOIN(name, suffix)
#define KERNEL(name) KERNEL_SUFFIXED(name, SIMD_NAME)
