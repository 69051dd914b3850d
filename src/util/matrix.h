/* Column-major 4x4 matrices. Results are the same on every machine. A result may be one of the inputs. */
#pragma once

#include <math.h>
#include <stdbool.h>

extern const float matrix_identity[16];

typedef float matrix_column __attribute__((vector_size(16), aligned(4)));

/* matrix * vector */
static inline void matrix_transform(float result[4], const float matrix[16], const float vector[4])
{
    const matrix_column *columns = (const matrix_column *)matrix;
    *(matrix_column *)result =
        columns[0] * vector[0] + columns[1] * vector[1] + columns[2] * vector[2] + columns[3] * vector[3];
}

/* Zero stays zero. */
static inline void vector_normalize(float result[3], float x, float y, float z)
{
    float length = sqrtf(x * x + y * y + z * z), scale = length > 0 ? 1 / length : 0;
    result[0] = x * scale;
    result[1] = y * scale;
    result[2] = z * scale;
}

void matrix_multiply(float result[16], const float left[16], const float right[16]);
void matrix_transpose(float result[16], const float matrix[16]);
/* A singular matrix gives the identity, and false. */
bool matrix_invert(float result[16], const float matrix[16]);

/* plane * inverse(matrix): the plane, carried into the space that the matrix leads to. */
void matrix_transform_plane(float result[4], const float matrix[16], const float plane[4]);
