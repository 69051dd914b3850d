/* From directions to the faces of a cube map. */
#pragma once

#include "simd/simd.h"

struct direction {
    vf v[3];
};

struct face {
    vi is_x, is_y, sign;
};

ALWAYS_INLINE struct face find_face(struct direction d)
{
    vf x = vf_abs(d.v[0]), y = vf_abs(d.v[1]), z = vf_abs(d.v[2]);
    vi is_x = (x >= y) & (x > z), is_y = ~is_x & (y > z);
    return (struct face){is_x, is_y,
                         vi_select(is_x, (vi)d.v[0], vi_select(is_y, (vi)d.v[1], (vi)d.v[2])) & INT32_MIN};
}

ALWAYS_INLINE vi face_number(struct face face)
{
    return 4 - (face.is_x & 4) - (face.is_y & 2) - (face.sign >> 31);
}

/* The specification's sc, tc and |ma|. */
ALWAYS_INLINE struct direction towards(struct face face, struct direction d)
{
    vi x = (vi)d.v[0], y = (vi)d.v[1], z = (vi)d.v[2];
    return (struct direction){
        {(vf)vi_select(face.is_x, z ^ face.sign ^ INT32_MIN, x ^ (face.sign & ~face.is_y)),
         (vf)vi_select(face.is_y, z ^ face.sign, y ^ INT32_MIN),
         (vf)(vi_select(face.is_x, x, vi_select(face.is_y, y, z)) ^ face.sign)}};
}

/* The coordinates on a face, from its centre; and third, what sc and tc were multiplied by. */
ALWAYS_INLINE struct direction project_on(struct face face, struct direction d)
{
    d = towards(face, d);
    vf scale = 0.5F / d.v[2];
    return (struct direction){{d.v[0] * scale, d.v[1] * scale, scale}};
}
