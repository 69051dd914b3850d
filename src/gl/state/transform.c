/* The matrix stacks and the user's clip planes. */
#include "gl/state/translate.h"
#include "util/angle.h"
#include "util/matrix.h"

#include <math.h>
#include <stdlib.h>

static uint32_t matrix_dirty(enum matrix_name name)
{
    return name < MATRIX_TEXTURE0 ? DIRTY_TRANSFORM : name < MATRIX_PROGRAM0 ? DIRTY_TEXGEN : DIRTY_CONSTANTS;
}

/* The enum matrix_name for a valid mode; negative after raising an error. */
static inline int select_matrix(struct gl_context *context, GLenum mode)
{
    if (LIKELY(mode == GL_MODELVIEW || mode == GL_PROJECTION))
        return mode == GL_MODELVIEW ? MATRIX_MODELVIEW : MATRIX_PROJECTION;
    if (mode != GL_TEXTURE)
        return MATRIX_PROGRAM0 + (int)(mode - GL_MATRIX0_ARB);
    if (context->texture.active < PIPE_MAX_TEXCOORDS)
        return MATRIX_TEXTURE0 + context->texture.active;
    gl_error(context, GL_INVALID_OPERATION, "texture unit %d has no matrix", context->texture.active);
    return -1;
}

static inline int current_matrix(struct gl_context *context)
{
    return select_matrix(context, context->transform.matrix_mode);
}

void gl_MatrixMode(struct gl_context *context, GLenum mode)
{
    if ((mode >= GL_MODELVIEW && mode <= GL_TEXTURE) || mode - GL_MATRIX0_ARB < PROGRAM_MAX_MATRICES)
        context->transform.matrix_mode = mode;
    else if (mode >= GL_MATRIX0_ARB && mode <= GL_MATRIX31_ARB)
        gl_error(context, GL_INVALID_OPERATION, "there are only %d program matrices", PROGRAM_MAX_MATRICES);
    else
        gl_error_enum(context, "matrix mode", mode);
}

/* Programs change a matrix several times between draws, and only the first change needs comparing. */
ALWAYS_INLINE void store_matrix(struct gl_context *context, enum matrix_name name, const float matrix[16])
{
    float *top = context->matrices[name].top;
    if (context->dirty & matrix_dirty(name) && !gl_vertex_pending(&context->vertex))
        memcpy(top, matrix, sizeof(float[16]));
    else
        gl_store(context, matrix_dirty(name), top, matrix, sizeof(float[16]));
}

void gl_PushMatrix(struct gl_context *context)
{
    int name = current_matrix(context);
    if (name < 0)
        return;
    struct matrix_stack *stack = &context->matrices[name];
    if (stack->saved_count + 1 == MATRIX_STACK_DEPTH)
        return gl_error(context, GL_STACK_OVERFLOW, "the stack holds at most %d matrices",
                        MATRIX_STACK_DEPTH);
    if (!stack->saved && !(stack->saved = malloc(MATRIX_STACK_DEPTH * sizeof(stack->top))))
        return gl_error_memory(context);
    memcpy(stack->saved[stack->saved_count++], stack->top, sizeof(stack->top));
}

void gl_PopMatrix(struct gl_context *context)
{
    int name = current_matrix(context);
    if (name < 0)
        return;
    struct matrix_stack *stack = &context->matrices[name];
    if (stack->saved_count == 0)
        return gl_error(context, GL_STACK_UNDERFLOW, "no matrix has been pushed");
    store_matrix(context, name, stack->saved[--stack->saved_count]);
}

void gl_LoadMatrix(struct gl_context *context, const GLfloat *matrix)
{
    int name = current_matrix(context);
    if (name >= 0)
        store_matrix(context, name, matrix);
}

void gl_MultMatrix(struct gl_context *context, const GLfloat *matrix)
{
    int name = current_matrix(context);
    if (name < 0)
        return;
    float product[16];
    matrix_multiply(product, context->matrices[name].top, matrix);
    store_matrix(context, name, product);
}

void gl_LoadIdentity(struct gl_context *context) { gl_LoadMatrix(context, matrix_identity); }

void gl_LoadTransposeMatrix(struct gl_context *context, const GLfloat *matrix)
{
    float transposed[16];
    matrix_transpose(transposed, matrix);
    gl_LoadMatrix(context, transposed);
}

void gl_MultTransposeMatrix(struct gl_context *context, const GLfloat *matrix)
{
    float transposed[16];
    matrix_transpose(transposed, matrix);
    gl_MultMatrix(context, transposed);
}

void gl_Translate(struct gl_context *context, GLfloat x, GLfloat y, GLfloat z)
{
    int name = current_matrix(context);
    if (name < 0)
        return;
    float moved[16];
    memcpy(moved, context->matrices[name].top, sizeof(moved));
    matrix_transform(moved + 12, moved, (float[]){x, y, z, 1});
    store_matrix(context, name, moved);
}

void gl_Scale(struct gl_context *context, GLfloat x, GLfloat y, GLfloat z)
{
    int name = current_matrix(context);
    if (name < 0)
        return;
    const matrix_column *top = (const matrix_column *)context->matrices[name].top;
    const matrix_column scaled[4] = {top[0] * x, top[1] * y, top[2] * z, top[3]};
    store_matrix(context, name, (const float *)scaled);
}

void gl_Rotate(struct gl_context *context, GLfloat degrees, GLfloat x, GLfloat y, GLfloat z)
{
    double length = sqrt((double)x * x + (double)y * y + (double)z * z);
    /* The specification gives no meaning to a zero axis. Programs expect nothing to happen. */
    if (length == 0)
        return gl_MultMatrix(context, matrix_identity);
    double axis[3] = {x / length, y / length, z / length};
    struct sine_cosine angle = angle_sine_cosine(degrees);

    float matrix[16] = {[15] = 1};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        double symmetric = axis[i] * axis[j] * (1 - angle.cosine), skew = axis[k] * angle.sine;
        matrix[i * 5] = (float)(axis[i] * axis[i] + (1 - axis[i] * axis[i]) * angle.cosine);
        matrix[i * 4 + j] = (float)(symmetric + skew);
        matrix[j * 4 + i] = (float)(symmetric - skew);
    }
    gl_MultMatrix(context, matrix);
}

static bool check_volume(struct gl_context *context, double width, double height, double depth)
{
    if (width != 0 && height != 0 && depth != 0)
        return true;
    gl_error(context, GL_INVALID_VALUE, "the volume has no %s",
             width == 0    ? "width"
             : height == 0 ? "height"
                           : "depth");
    return false;
}

void gl_Frustum(struct gl_context *context, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top,
                GLdouble near, GLdouble far)
{
    double width = right - left, height = top - bottom, depth = far - near;
    if (near <= 0 || far <= 0)
        return gl_error(context, GL_INVALID_VALUE, "the near and far distances must be positive");
    if (check_volume(context, width, height, depth))
        gl_MultMatrix(context, (float[16]){
                                   [0] = (float)(2 * near / width),
                                   [5] = (float)(2 * near / height),
                                   [8] = (float)((right + left) / width),
                                   [9] = (float)((top + bottom) / height),
                                   [10] = (float)(-(far + near) / depth),
                                   [11] = -1,
                                   [14] = (float)(-2 * far * near / depth),
                               });
}

void gl_Ortho(struct gl_context *context, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top,
              GLdouble near, GLdouble far)
{
    double width = right - left, height = top - bottom, depth = far - near;
    if (check_volume(context, width, height, depth))
        gl_MultMatrix(context, (float[16]){
                                   [0] = (float)(2 / width),
                                   [5] = (float)(2 / height),
                                   [10] = (float)(-2 / depth),
                                   [12] = (float)(-(right + left) / width),
                                   [13] = (float)(-(top + bottom) / height),
                                   [14] = (float)(-(far + near) / depth),
                                   [15] = 1,
                               });
}

static float *find_clip_plane(struct gl_context *context, GLenum plane)
{
    if (plane - GL_CLIP_PLANE0 < PIPE_MAX_CLIP_PLANES)
        return context->transform.clip_planes[plane - GL_CLIP_PLANE0];
    gl_error_enum(context, "clip plane", plane);
    return NULL;
}

void gl_ClipPlane(struct gl_context *context, GLenum plane, const GLdouble *equation)
{
    float *stored = find_clip_plane(context, plane);
    if (!stored)
        return;
    float eye[4] = {(float)equation[0], (float)equation[1], (float)equation[2], (float)equation[3]};
    matrix_transform_plane(eye, context->matrices[MATRIX_MODELVIEW].top, eye);
    gl_store(context, DIRTY_CLIP, stored, eye, sizeof(eye));
}

void gl_GetClipPlane(struct gl_context *context, GLenum plane, GLdouble *equation)
{
    const float *stored = find_clip_plane(context, plane);
    if (stored)
        gl_return_floats((struct gl_result){equation, RESULT_DOUBLE}, stored, 4);
}

void translate_transform(struct gl_context *context)
{
    struct pipe_transform transform;
    memcpy(transform.modelview, context->matrices[MATRIX_MODELVIEW].top, sizeof(transform.modelview));
    memcpy(transform.projection, context->matrices[MATRIX_PROJECTION].top, sizeof(transform.projection));
    pipe_set_transform(context->pipe, &transform);
}

void translate_clip(struct gl_context *context)
{
    const struct program *program = running_program(context, PROGRAM_VERTEX);
    struct pipe_clip clip = {0};
    for (int i = 0; i < PIPE_MAX_CLIP_PLANES; i++) {
        if (!context->transform.clip_enabled[i])
            continue;
        float *plane = clip.planes[clip.count++];
        memcpy(plane, context->transform.clip_planes[i], sizeof(clip.planes[0]));
        if (program && !program->position_invariant && !(program->outputs >> VARYING_CLIP_VERTEX & 1))
            matrix_transform_plane(plane, context->matrices[MATRIX_PROJECTION].top, plane);
    }
    pipe_set_clip(context->pipe, &clip);
}

void translate_texgen(struct gl_context *context)
{
    for (int unit = 0; unit < PIPE_MAX_TEXCOORDS; unit++) {
        ZEROED(struct pipe_texgen, texgen);
        texture_translate_generation(context, unit, &texgen);
        const float *matrix = context->matrices[MATRIX_TEXTURE0 + unit].top;
        for (int i = 0; i < 16; i++)
            texgen.has_matrix |= matrix[i] != matrix_identity[i];
        memcpy(texgen.matrix, matrix, sizeof(texgen.matrix));
        pipe_set_texgen(context->pipe, unit, &texgen);
    }
}

/* What each matrix mode's state is called. The last row is for whichever mode is current. */
static const struct matrix_names {
    GLenum mode, matrix, transposed, depth;
} matrix_names[] = {
    {GL_MODELVIEW, GL_MODELVIEW_MATRIX, GL_TRANSPOSE_MODELVIEW_MATRIX, GL_MODELVIEW_STACK_DEPTH},
    {GL_PROJECTION, GL_PROJECTION_MATRIX, GL_TRANSPOSE_PROJECTION_MATRIX, GL_PROJECTION_STACK_DEPTH},
    {GL_TEXTURE, GL_TEXTURE_MATRIX, GL_TRANSPOSE_TEXTURE_MATRIX, GL_TEXTURE_STACK_DEPTH},
    {0, GL_CURRENT_MATRIX_ARB, GL_TRANSPOSE_CURRENT_MATRIX_ARB, GL_CURRENT_MATRIX_STACK_DEPTH_ARB},
};

static void get_matrix_state(struct gl_context *context, GLenum pname, struct gl_result result)
{
    const struct matrix_names *names = matrix_names;
    while (pname != names->matrix && pname != names->transposed && pname != names->depth)
        names++;
    int name = names->mode ? select_matrix(context, names->mode) : current_matrix(context);
    if (name < 0)
        return;
    const struct matrix_stack *stack = &context->matrices[name];
    if (pname == names->depth)
        return gl_return(result, stack->saved_count + 1);
    float transposed[16];
    if (pname == names->transposed)
        matrix_transpose(transposed, stack->top);
    gl_return_floats(result, pname == names->transposed ? transposed : stack->top, 16);
}

static bool init(struct gl_context *context)
{
    context->transform.matrix_mode = GL_MODELVIEW;
    for (int i = 0; i < MATRIX_COUNT; i++)
        memcpy(context->matrices[i].top, matrix_identity, sizeof(matrix_identity));
    return true;
}

static void finish(struct gl_context *context)
{
    for (int i = 0; i < MATRIX_COUNT; i++)
        free(context->matrices[i].saved);
}

static const struct gl_row rows[] = {
    GET(GL_MATRIX_MODE, transform.matrix_mode),
    GET_FUNCTION(GL_MODELVIEW_MATRIX, get_matrix_state),
    GET_FUNCTION(GL_PROJECTION_MATRIX, get_matrix_state),
    GET_FUNCTION(GL_TEXTURE_MATRIX, get_matrix_state),
    GET_FUNCTION(GL_CURRENT_MATRIX_ARB, get_matrix_state),
    GET_FUNCTION(GL_TRANSPOSE_MODELVIEW_MATRIX, get_matrix_state),
    GET_FUNCTION(GL_TRANSPOSE_PROJECTION_MATRIX, get_matrix_state),
    GET_FUNCTION(GL_TRANSPOSE_TEXTURE_MATRIX, get_matrix_state),
    GET_FUNCTION(GL_TRANSPOSE_CURRENT_MATRIX_ARB, get_matrix_state),
    GET_FUNCTION(GL_MODELVIEW_STACK_DEPTH, get_matrix_state),
    GET_FUNCTION(GL_PROJECTION_STACK_DEPTH, get_matrix_state),
    GET_FUNCTION(GL_TEXTURE_STACK_DEPTH, get_matrix_state),
    GET_FUNCTION(GL_CURRENT_MATRIX_STACK_DEPTH_ARB, get_matrix_state),
    ENABLE(GL_NORMALIZE, transform.normalize, DIRTY_LIGHTING),
    ENABLE(GL_RESCALE_NORMAL, transform.rescale_normal, DIRTY_LIGHTING),
    ENABLE(GL_CLIP_PLANE0, transform.clip_enabled[0], DIRTY_CLIP),
    ENABLE(GL_CLIP_PLANE1, transform.clip_enabled[1], DIRTY_CLIP),
    ENABLE(GL_CLIP_PLANE2, transform.clip_enabled[2], DIRTY_CLIP),
    ENABLE(GL_CLIP_PLANE3, transform.clip_enabled[3], DIRTY_CLIP),
    ENABLE(GL_CLIP_PLANE4, transform.clip_enabled[4], DIRTY_CLIP),
    ENABLE(GL_CLIP_PLANE5, transform.clip_enabled[5], DIRTY_CLIP),
    GET_CONSTANT(GL_MAX_CLIP_PLANES, PIPE_MAX_CLIP_PLANES, IN_ALL), /* Mesa answers in ES, and programs ask */
    GET_CONSTANT(GL_MAX_MODELVIEW_STACK_DEPTH, MATRIX_STACK_DEPTH),
    GET_CONSTANT(GL_MAX_PROJECTION_STACK_DEPTH, MATRIX_STACK_DEPTH),
    GET_CONSTANT(GL_MAX_TEXTURE_STACK_DEPTH, MATRIX_STACK_DEPTH),
    GET_CONSTANT(GL_MAX_PROGRAM_MATRIX_STACK_DEPTH_ARB, MATRIX_STACK_DEPTH),
    GET_CONSTANT(GL_MAX_PROGRAM_MATRICES_ARB, PROGRAM_MAX_MATRICES),
};

static const struct gl_group groups[] = {
    GROUP(GL_TRANSFORM_BIT, transform, DIRTY_CLIP | DIRTY_LIGHTING | DIRTY_VIEWPORT | DIRTY_RASTERIZER)};

const struct gl_topic gl_transform_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init,
                                            .finish = finish};
