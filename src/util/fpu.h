/* The program may unmask floating-point traps or change the rounding mode. Arithmetic on its threads
 * goes between fpu_enter and fpu_leave: traps masked, round to nearest, denormals flushed to zero. */
#pragma once

#include <stdint.h>

#if defined(__x86_64__)
enum { FPU_DRIVER_MODE = 0x9fc0, FPU_DEFAULT_MODE = 0x1f80, FPU_STATUS_BITS = 0x3f };

static inline uint64_t fpu_read(void) { return __builtin_ia32_stmxcsr(); }
static inline void fpu_write(uint64_t mode) { __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
#elif defined(__aarch64__)
enum { FPU_DRIVER_MODE = 1 << 24, FPU_DEFAULT_MODE = 0, FPU_STATUS_BITS = 0 };

static inline uint64_t fpu_read(void)
{
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void fpu_write(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
#error "Firefly runs on x86-64 and AArch64"
#endif

static inline uint64_t fpu_enter(void)
{
    uint64_t saved = fpu_read();
    if ((saved & ~(uint64_t)FPU_STATUS_BITS) != FPU_DRIVER_MODE)
        fpu_write(FPU_DRIVER_MODE | (saved & FPU_STATUS_BITS));
    return saved;
}

/* For a little arithmetic on state, where denormals do no harm. Changing the mode would cost more than the
 * work, so C's default mode is left as it is. */
static inline uint64_t fpu_enter_briefly(void)
{
    return (fpu_read() & ~(uint64_t)FPU_STATUS_BITS) == FPU_DEFAULT_MODE ? FPU_DRIVER_MODE : fpu_enter();
}

static inline void fpu_leave(uint64_t saved)
{
    if ((saved & ~(uint64_t)FPU_STATUS_BITS) != FPU_DRIVER_MODE)
        fpu_write(saved);
}
