/* What expanding packed texels shares with fetching and filtering them. */
#pragma once

#include "raster/image/image.h"

/* From the low byte or two of each lane. */
ALWAYS_INLINE vi expand_texels(enum pipe_format format, vu bytes)
{
    vu twice = (vu)((vus)(bytes & 255) * 257);
    switch (format) {
    case PIPE_FORMAT_L8: return (vi)(twice | twice << 16 | OPAQUE_ALPHA);
    case PIPE_FORMAT_A8: return (vi)(bytes << 24);
    case PIPE_FORMAT_I8: return (vi)(twice | twice << 16);
    case PIPE_FORMAT_R8: return (vi)((bytes & 255) | OPAQUE_ALPHA);
    case PIPE_FORMAT_RG8: return (vi)((bytes & 0xffff) | OPAQUE_ALPHA);
    default: return (vi)(twice | bytes << 16);
    }
}

/* Runs a statement with `format` as a constant, if it is packed. */
#define WITH_PACKED_FORMAT(value, statement)                                                                 \
    switch (value) {                                                                                         \
        FORMAT_CASE(L8, statement)                                                                           \
        FORMAT_CASE(A8, statement)                                                                           \
        FORMAT_CASE(I8, statement)                                                                           \
        FORMAT_CASE(LA8, statement)                                                                          \
        FORMAT_CASE(R8, statement)                                                                           \
        FORMAT_CASE(RG8, statement)                                                                          \
        FORMAT_CASE(DXT1_RGB, statement)                                                                     \
        FORMAT_CASE(DXT1_RGBA, statement)                                                                    \
        FORMAT_CASE(DXT3, statement)                                                                         \
        FORMAT_CASE(DXT5, statement)                                                                         \
    default: break;                                                                                          \
    }
#define FORMAT_CASE(name, statement)                                                                         \
    case PIPE_FORMAT_##name: {                                                                               \
        const enum pipe_format format = PIPE_FORMAT_##name;                                                  \
        statement;                                                                                           \
    } break;
