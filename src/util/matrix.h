/* Column-major 4x4 matrices. Results are the same on every machine. A result may be one of the inputs. */
#pragma once

#include <stdbool.h>

extern const float matrix_identity[16];

void matrix_multiply(float result[16], const float left[16], const float right[16]);
void matrix_transpose(float result[16], const float matrix[16]);
/* A singular matrix gives the identity, and false. */
bool matrix_invert(float result[16], const float matrix[16]);

/* matrix * vector */
void matrix_transform(float result[4], const float matrix[16], const float vector[4]);
/* plane * inverse(matrix): the plane, carried into the space that the matrix leads to. */
void matrix_transform_plane(float result[4], const float matrix[16], const float plane[4]);
