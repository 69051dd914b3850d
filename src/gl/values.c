#include "gl/values.h"

#include <math.h>
#include <string.h>

GLint gl_round(double value) { return isnan(value) ? 0 : (GLint)CLAMP(round(value), INT32_MIN, INT32_MAX); }

void gl_param_floats(const struct gl_params *params, GLfloat *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = (GLfloat)params->values[i];
}

void gl_param_color(const struct gl_params *params, GLfloat color[4])
{
    for (int i = 0; i < 4; i++)
        color[i] = params->integer ? gl_normalize_int((GLint)params->values[i]) : (GLfloat)params->values[i];
}

void gl_param_clamped_color(const struct gl_params *params, GLfloat color[4])
{
    gl_param_color(params, color);
    for (int i = 0; i < 4; i++)
        color[i] = CLAMP(color[i], 0.0f, 1.0f);
}

void gl_return_at(struct gl_result result, int index, double value)
{
    if (!result.values)
        return;
    switch (result.type) {
    case RESULT_BOOLEAN: ((GLboolean *)result.values)[index] = value != 0; break;
    case RESULT_INT: ((GLint *)result.values)[index] = gl_round(value); break;
    case RESULT_UINT: ((GLuint *)result.values)[index] = (GLuint)CLAMP(round(value), 0, UINT32_MAX); break;
    case RESULT_INT64:
        ((GLint64 *)result.values)[index] = (GLint64)CLAMP(round(value), -0x1p62, 0x1p62);
        break;
    case RESULT_FLOAT: ((GLfloat *)result.values)[index] = (GLfloat)value; break;
    case RESULT_DOUBLE: ((GLdouble *)result.values)[index] = value; break;
    }
}

void gl_return_floats(struct gl_result result, const GLfloat *values, int count)
{
    if (result.values && result.type == RESULT_FLOAT) {
        memcpy(result.values, values, count * sizeof(*values));
        return;
    }
    for (int i = 0; i < count; i++)
        gl_return_at(result, i, values[i]);
}

void gl_return_normalized_at(struct gl_result result, int index, double value)
{
    if (result.type == RESULT_INT || result.type == RESULT_INT64)
        value = trunc((UINT32_MAX * value - 1) / 2);
    gl_return_at(result, index, value);
}

void gl_return_normalized(struct gl_result result, const GLfloat *values, int count)
{
    for (int i = 0; i < count; i++)
        gl_return_normalized_at(result, i, values[i]);
}
