#pragma once

#include <stddef.h>
#include <string.h>

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* NaN becomes `low`. */
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define DIVIDE_UP(value, divisor) (((value) + (divisor)-1) / (divisor))
#define ALIGN_UP(value, alignment) (DIVIDE_UP(value, alignment) * (alignment))
#define SWAP(a, b)                                                                                           \
    do {                                                                                                     \
        __typeof__(a) swapped = (a);                                                                         \
        (a) = (b);                                                                                           \
        (b) = swapped;                                                                                       \
    } while (0)
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NEVER_INLINE static __attribute__((noinline))
/* On a declaration of data: lets the compiler address it directly. */
#define HIDDEN __attribute__((visibility("hidden")))
#define UNUSED __attribute__((unused))

#ifdef FIREFLY_SANITIZED
/* Every copy of the code would have to be instrumented, which takes minutes. */
#define ALWAYS_INLINE static inline
#define UNROLLED
enum { SANITIZED = 1 };
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* Before a short loop with a constant count, so that its arrays stay in registers. */
#define UNROLLED _Pragma("GCC unroll 16")
enum { SANITIZED = 0 };
#endif

/* NaN becomes 0. */
ALWAYS_INLINE float saturate(float value)
{
    value = value > 0 ? value : 0;
    return value < 1 ? value : 1;
}

/* Visits the index of each set bit, lowest first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `bit` is declared here. */
#define FOR_EACH_BIT(bit, mask)                                                                              \
    for (__typeof__((mask) + 0U) bit##_rest = (mask), bit = 0;                                               \
         bit##_rest && (bit = __builtin_ctzll(bit##_rest), 1); bit##_rest &= bit##_rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For what is compared or hashed as bytes: an initializer may leave the padding unset. */
#define ZEROED(type, name)                                                                                   \
    type name;                                                                                               \
    memset(&(name), 0, sizeof(name))
