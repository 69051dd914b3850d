#include "util/matrix.h"

#include <string.h>

const float matrix_identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};

void matrix_multiply(float result[16], const float left[16], const float right[16])
{
    float product[16];
#pragma GCC unroll 4
    for (int i = 0; i < 16; i += 4)
        matrix_transform(product + i, left, right + i);
    memcpy(result, product, sizeof(product));
}

void matrix_transpose(float result[16], const float matrix[16])
{
    float transposed[16];
    for (int i = 0; i < 16; i++)
        transposed[i] = matrix[i % 4 * 4 + i / 4];
    memcpy(result, transposed, sizeof(transposed));
}

/* The determinant of what is left without one column and one row. */
static double minor_determinant(const float matrix[16], int without_column, int without_row)
{
    static const int others[4][3] = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}};
    const int *columns = others[without_column], *rows = others[without_row];
    double m[3][3];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            m[i][j] = matrix[columns[i] * 4 + rows[j]];
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
           m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

bool matrix_invert(float result[16], const float matrix[16])
{
    double adjugate[16], determinant = 0;
    for (int i = 0; i < 16; i++)
        adjugate[i] = ((i / 4 + i) % 2 ? -1 : 1) * minor_determinant(matrix, i % 4, i / 4);
    for (int i = 0; i < 4; i++)
        determinant += matrix[i] * adjugate[i * 4];
    for (int i = 0; i < 16; i++)
        result[i] = determinant != 0 ? (float)(adjugate[i] / determinant) : matrix_identity[i];
    return determinant != 0;
}

void matrix_transform_plane(float result[4], const float matrix[16], const float plane[4])
{
    float inverse[16];
    matrix_invert(inverse, matrix);
    matrix_transpose(inverse, inverse);
    matrix_transform(result, inverse, plane);
}
