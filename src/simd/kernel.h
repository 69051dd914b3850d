/* Kernel sources are compiled once for each instruction set. KERNEL gives their external names its suffix. */
#pragma once

#define KERNEL_JOIN(name, suffix) name##_##suffix
#define KERNEL_SUFFIXED(name, suffix) KERNEL_JOIN(name, suffix)
#define KERNEL(name) KERNEL_SUFFIXED(name, SIMD_NAME)

/* After a declaration: suffixes the symbol only, so that other kernel code can use the plain name. */
#define KERNEL_QUOTE(text) #text
#define KERNEL_QUOTED(text) KERNEL_QUOTE(text)
#define KERNEL_SYMBOL(name) __asm__(KERNEL_QUOTED(KERNEL(name)))
