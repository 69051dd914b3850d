/* Loops over rows of pixels. They are plain C that the compiler vectorises for each instruction set. */
#pragma once

#include "gl/pixel/array.h"

enum { ACCUM_ONE = INT16_MAX };

struct pixel_rows {
    /* Converts `count` (at least 1) pixels from `row` into words of this kind: RGBA8, Z24, Z32F, S8, colour
     * indices, or a mask. */
    void (*unpack)(const struct pixel_array *array, enum pixel_kind kind, const uint8_t *row, int count,
                   uint32_t *words);
    /* The reverse. Where a pixel holds depth and stencil, the other part stays. */
    void (*pack)(const struct pixel_array *array, enum pixel_kind kind, uint8_t *row, int count,
                 const uint32_t *words);
    /* Converts colours from one array's row to another's, in floats. The swizzle, which may be NULL, comes
     * after the first array's transfer operations and before the second's. */
    void (*convert)(const struct pixel_array *from, const uint8_t *from_row, const enum pipe_swizzle *swizzle,
                    const struct pixel_array *to, uint8_t *to_row, int count);
    void (*expand)(struct pixel_expansion expansion, uint32_t *words, size_t count);
    /* The accumulation buffer's operations. They count components, and saturate. */
    void (*add_colors)(int16_t *sums, const uint8_t *colors, int count, float weight);
    void (*scale_sums)(int16_t *sums, int count, float scale, float bias);
    void (*return_sums)(uint8_t *colors, const int16_t *sums, int count, float weight);
};

extern const struct pixel_rows pixel_rows_baseline, pixel_rows_avx2;

/* The fastest set that the CPU and the settings allow. */
const struct pixel_rows *pixel_rows(void);
