/* What the row kernels share. The general path takes a row in chunks: bytes to 32-bit elements, elements to
 * planes of floats, the transfer operations, and planes to words; packing runs the other way. */
#pragma once

#include "gl/pixel/rows.h"
#include "simd/kernel.h"
#include "util/half.h"

#include <GL/glext.h>
#include <string.h>

enum { CHUNK = 256 };

typedef uint16_t unaligned_16 __attribute__((aligned(1)));
typedef uint32_t unaligned_32 __attribute__((aligned(1)));

union elements {
    uint32_t bits[CHUNK * 4];
    int32_t integers[CHUNK * 4];
    float floats[CHUNK * 4];
};

/* Whether a row of the program's pixels can stand in for their elements, which saves a copy. */
static inline bool row_is_elements(const struct pixel_array *array, const uint8_t *row)
{
    return array->type->size == sizeof(uint32_t) && !array->swap_bytes &&
           (uintptr_t)row % sizeof(uint32_t) == 0;
}

void KERNEL(pixel_unpack)(const struct pixel_array *array, enum pixel_kind kind, const uint8_t *row,
                          int count, uint32_t *words);
void KERNEL(pixel_pack)(const struct pixel_array *array, enum pixel_kind kind, uint8_t *row, int total,
                        const uint32_t *words);

/* Halves of those, for up to CHUNK pixels from `first` on. The first two deal in the floats of the array's
 * own components, so not with packed types. The others may change the planes. */
void KERNEL(pixel_load_floats)(const struct pixel_array *array, const uint8_t *row, size_t first, int count,
                               union elements *elements);
void KERNEL(pixel_store_floats)(const struct pixel_array *array, uint8_t *row, size_t first, int count,
                                union elements *elements);
void KERNEL(pixel_load_colors)(const struct pixel_array *array, const uint8_t *row, size_t first, int count,
                               float planes[4][CHUNK]);
void KERNEL(pixel_store_colors)(const struct pixel_array *array, uint8_t *row, size_t first, int count,
                                float planes[4][CHUNK]);

/* A pixel of GL_FLOAT_32_UNSIGNED_INT_24_8_REV is two elements. Each is converted as if the array had only
 * it. */
static inline bool has_two_words(const struct pixel_array *array)
{
    return array->type->name == GL_FLOAT_32_UNSIGNED_INT_24_8_REV;
}

static inline struct pixel_array one_of_two_words(const struct pixel_array *array, bool stencil)
{
    struct pixel_array one = stencil ? pixel_array_tight(GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, NULL, 0, 0)
                                     : pixel_array_tight(GL_DEPTH_COMPONENT, GL_FLOAT, NULL, 0, 0);
    one.swap_bytes = array->swap_bytes;
    one.transfer = array->transfer;
    return one;
}

/* Scales, biases and maps colours. They still need clamping. */
void KERNEL(pixel_transfer_colors)(const struct pixel_state *state, float planes[4][CHUNK], int count);
/* Shifts and offsets indices, and looks them up in `map` unless it is NULL. */
void KERNEL(pixel_transfer_indices)(const struct pixel_state *state, const struct pixel_map *map,
                                    uint32_t *indices, int count);

static inline const struct pixel_map *stencil_map(const struct pixel_state *state)
{
    return state->transfer.map_stencil ? &state->maps[PIXEL_MAP_S_TO_S] : NULL;
}

/* For a `maximum` below 2^23. */
ALWAYS_INLINE int32_t quantize(float value, float maximum)
{
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is never negative. */
    return (int32_t)(saturate(value) * maximum + 0.5f);
}

/* The largest value of an unsigned element of this type's size. */
static inline double type_range(const struct pixel_type *type)
{
    return (double)(UINT32_MAX >> (32 - 8 * type->size));
}

ALWAYS_INLINE uint32_t swap_red_blue(uint32_t word)
{
    return (word & 0xff00ff00) | (word >> 16 & 0xff) | (word & 0xff) << 16;
}

static inline int bit_in_byte(const struct pixel_array *array, size_t bit)
{
    return array->lsb_first ? (int)(bit % 8) : 7 - (int)(bit % 8);
}
