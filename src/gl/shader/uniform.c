/* The values of uniforms. */
#include "gl/shader/uniform.h"

#include "gl/shader/object.h"

enum { MAX_COMPONENTS = 16 };

static const struct glsl_uniform *uniform_at(const struct gl_executable *executable, GLuint location)
{
    return &executable->linked->uniforms[executable->linked->location_uniforms[location]];
}

static void find_units(struct gl_executable *executable)
{
    uint8_t targets[GLSL_MAX_COMBINED_SAMPLERS] = {0};
    executable->conflict = -1;
    for (enum program_stage stage = 0; stage < PROGRAM_STAGE_COUNT; stage++) {
        const struct glsl_stage *linked = &executable->linked->stages[stage];
        struct executable_stage *values = &executable->stages[stage];
        FOR_EACH_BIT (sampler, linked->program ? linked->program->textures : 0) {
            int unit = values->words[linked->samplers[sampler].offset].i;
            values->units[sampler] = unit;
            targets[unit] |= 1 << linked->samplers[sampler].target;
            if (targets[unit] & (targets[unit] - 1))
                executable->conflict = unit;
        }
    }
}

void uniform_find_locations(struct gl_executable *executable)
{
    for (GLuint i = 0; i < executable->location_count; i++) {
        const struct glsl_uniform *uniform = uniform_at(executable, i);
        struct glsl_shape shape = uniform->shape;
        int element = (int)i - uniform->location;
        struct uniform_location *location = &executable->locations[i];
        location->type = uniform_type(shape.base, shape.columns, shape.rows);
        location->elements = uniform->count - element;
        for (enum program_stage stage = 0; stage < PROGRAM_STAGE_COUNT; stage++)
            location->offsets[stage] = uniform->offsets[stage] < 0
                                           ? -1
                                           : uniform->offsets[stage] + element * shape.columns * shape.rows;
    }
    find_units(executable);
}

static bool check_location(struct gl_context *context, const struct gl_executable *executable, GLint location)
{
    bool valid = (GLuint)location < executable->location_count;
    if (!valid)
        gl_error(context, GL_INVALID_OPERATION, "the program has no uniform at location %d", location);
    return valid;
}

static bool check_values(struct gl_context *context, const struct glsl_uniform *uniform,
                         const struct uniform_values *given)
{
    struct glsl_shape shape = uniform->shape;
    enum glsl_base base = shape.base == GLSL_SAMPLER ? GLSL_INT : shape.base;
    if (given->count > 1 && !uniform->is_array)
        gl_error(context, GL_INVALID_OPERATION, "%s is not an array", uniform->name);
    else if (given->transpose && gl_is(context, IN_ES))
        gl_error(context, GL_INVALID_VALUE, "OpenGL ES does not transpose");
    else if (shape.columns != given->columns || shape.rows != given->rows ||
             (base != given->base && base != GLSL_BOOL))
        gl_error(context, GL_INVALID_OPERATION, "the command does not suit the type of %s", uniform->name);
    else
        return true;
    return false;
}

static void set_samplers(struct gl_context *context, const struct uniform_location *location,
                         const GLint *units, int count)
{
    for (int i = 0; i < count; i++)
        if ((GLuint)units[i] >= GLSL_MAX_COMBINED_SAMPLERS)
            return gl_error(context, GL_INVALID_VALUE, "there is no texture unit %d", units[i]);
    struct gl_executable *executable = context->shader.executable;
    enum program_stage stage = location->offsets[PROGRAM_FRAGMENT] < 0 ? PROGRAM_VERTEX : PROGRAM_FRAGMENT;
    if (memcmp(executable->stages[stage].words + location->offsets[stage], units, count * sizeof(*units)) ==
        0)
        return;
    gl_change(context, DIRTY_TEXTURES);
    uniform_store(context, location, units, count * sizeof(*units));
    find_units(executable);
    if (executable->conflict >= 0)
        context->dirty |= DIRTY_PROGRAMS;
}

/* Transposes a matrix, or makes bools. Comparing bits cannot trap. */
static void set_converted(struct gl_context *context, const struct uniform_location *location,
                          const struct uniform_values *given, const int32_t *from)
{
    int32_t words[MAX_COMPONENTS];
    int columns = given->columns, rows = given->rows;
    for (int i = 0; i < columns * rows; i++)
        words[i] = given->transpose ? from[i % rows * columns + i / rows]
                                    : (from[i] & (given->base == GLSL_FLOAT ? INT32_MAX : -1)) != 0;
    uniform_store(context, location, words, sizeof(*words) * columns * rows);
}

void uniform_set_slowly(struct gl_context *context, GLint location, const struct uniform_values *given)
{
    const struct gl_executable *executable = context->shader.executable;
    if (!executable)
        return gl_error(context, GL_INVALID_OPERATION, "no program is in use");
    if (given->count < 0)
        return gl_error(context, GL_INVALID_VALUE, "the count, %d, is negative", given->count);
    if (location == -1 || !check_location(context, executable, location))
        return;
    const struct glsl_uniform *uniform = uniform_at(executable, location);
    if (!check_values(context, uniform, given) || !given->values)
        return;

    const struct uniform_location *first = &executable->locations[location];
    int count = MIN(given->count, first->elements);
    size_t components = (size_t)given->columns * given->rows;
    if (uniform->shape.base == GLSL_SAMPLER)
        return set_samplers(context, first, given->values, count);
    if (uniform->shape.base != GLSL_BOOL && !given->transpose)
        return uniform_store(context, first, given->values, count * components * sizeof(union glsl_word));
    for (int i = 0; i < count; i++)
        set_converted(context, first + i, given, (const int32_t *)given->values + i * components);
}

void gl_GetUniform(struct gl_context *context, GLuint program, GLint location, struct gl_result result)
{
    const struct gl_executable *executable = gl_find_executable(context, program);
    if (!executable || !check_location(context, executable, location))
        return;
    struct glsl_shape shape = uniform_at(executable, location)->shape;
    const int *offsets = executable->locations[location].offsets;
    enum program_stage stage = offsets[PROGRAM_VERTEX] < 0 ? PROGRAM_FRAGMENT : PROGRAM_VERTEX;
    const union glsl_word *words = executable->stages[stage].words + offsets[stage];
    if (shape.base == GLSL_FLOAT)
        return gl_return_floats(result, &words->f, shape.columns * shape.rows);
    for (int i = 0; i < shape.rows; i++)
        gl_return_at(result, i, words[i].i);
}

GLint gl_GetUniformLocation(struct gl_context *context, GLuint program, const GLchar *name)
{
    const struct gl_executable *executable = gl_find_executable(context, program);
    return executable && name ? glsl_uniform_location(executable->linked, name) : -1;
}
