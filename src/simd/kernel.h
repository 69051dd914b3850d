/* Kernel sources are compiled once for each instruction set. The build hides each set's symbols from the
 * others, except those that KERNEL has given the set's suffix. */
#pragma once

#define KERNEL_JOIN(name, suffix) name##_##suffix
#define KERNEL_SUFFIXED(name, suffix) KERNEL_JOIN(name, suffix)
#define KERNEL(name) KERNEL_SUFFIXED(name, SIMD_NAME)
