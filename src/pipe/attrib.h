/* The types of vertex attributes, and the one rule that turns them into floats. */
#pragma once

#include "util/half.h"
#include "util/macros.h"

#include <stdbool.h>

enum pipe_type {
    PIPE_FLOAT,
    PIPE_DOUBLE,
    PIPE_INT8,
    PIPE_UINT8,
    PIPE_INT16,
    PIPE_UINT16,
    PIPE_INT32,
    PIPE_UINT32,
    PIPE_HALF,
    PIPE_FIXED, /* with 16 bits of fraction */
    PIPE_BGRA8, /* four of PIPE_UINT8, with the first and third exchanged */
    PIPE_TYPE_COUNT,
};

/* Of one component. */
ALWAYS_INLINE size_t pipe_type_size(enum pipe_type type)
{
    static const uint8_t sizes[PIPE_TYPE_COUNT] = {
        [PIPE_FLOAT] = 4, [PIPE_DOUBLE] = 8, [PIPE_INT8] = 1,  [PIPE_UINT8] = 1,
        [PIPE_INT16] = 2, [PIPE_UINT16] = 2, [PIPE_INT32] = 4, [PIPE_UINT32] = 4,
        [PIPE_HALF] = 2,  [PIPE_FIXED] = 4,  [PIPE_BGRA8] = 1,
    };
    return sizes[type];
}

/* Signed values are normalised as in OpenGL 4.2, which keeps zero exact. Today's drivers all do so, and
 * programs that pack normals count on it. */
static inline float pipe_normalize_byte(int8_t value) { return MAX((float)value / INT8_MAX, -1); }
static inline float pipe_normalize_ubyte(uint8_t value) { return (float)value / UINT8_MAX; }
static inline float pipe_normalize_short(int16_t value) { return MAX((float)value / INT16_MAX, -1); }
static inline float pipe_normalize_ushort(uint16_t value) { return (float)value / UINT16_MAX; }
static inline float pipe_normalize_int(int32_t value) { return (float)((double)value / INT32_MAX); }
static inline float pipe_normalize_uint(uint32_t value) { return (float)((double)value / UINT32_MAX); }

/* One component of the vertex at this address, which need not be aligned. */
ALWAYS_INLINE float pipe_read_component(const void *vertex, int component, enum pipe_type type,
                                        bool normalized)
{
    union {
        float single;
        double wide;
        int8_t int8;
        uint8_t uint8;
        int16_t int16;
        uint16_t uint16;
        int32_t int32;
        uint32_t uint32;
    } value;
    if (type == PIPE_BGRA8 && component % 2 == 0)
        component = 2 - component;
    const char *at = (const char *)vertex + component * pipe_type_size(type);
#define READ(member) (memcpy(&value.member, at, sizeof value.member), value.member)
    switch (type) {
    case PIPE_DOUBLE: return (float)READ(wide);
    case PIPE_INT8: return normalized ? pipe_normalize_byte(READ(int8)) : (float)READ(int8);
    case PIPE_BGRA8:
    case PIPE_UINT8: return normalized ? pipe_normalize_ubyte(READ(uint8)) : (float)READ(uint8);
    case PIPE_INT16: return normalized ? pipe_normalize_short(READ(int16)) : (float)READ(int16);
    case PIPE_UINT16: return normalized ? pipe_normalize_ushort(READ(uint16)) : (float)READ(uint16);
    case PIPE_INT32: return normalized ? pipe_normalize_int(READ(int32)) : (float)READ(int32);
    case PIPE_UINT32: return normalized ? pipe_normalize_uint(READ(uint32)) : (float)READ(uint32);
    case PIPE_HALF: return half_to_float(READ(uint16));
    case PIPE_FIXED: return (float)READ(int32) / 65536;
    default: return READ(single);
    }
#undef READ
}

/* All of a vertex, padded with 0, 0, 0, 1. */
static inline void pipe_read_vertex(float values[4], const void *vertex, int size, enum pipe_type type,
                                    bool normalized)
{
    for (int i = 0; i < 4; i++)
        values[i] = i < size ? pipe_read_component(vertex, i, type, normalized) : (float)(i == 3);
}
