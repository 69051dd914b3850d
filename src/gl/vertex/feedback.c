#include "gl/vertex/feedback.h"

#include "util/fpu.h"

static void add_hit(struct gl_selection *selection, float depth)
{
    depth = CLAMP(depth, 0, 1);
    selection->min_depth = selection->hit ? MIN(selection->min_depth, depth) : depth;
    selection->max_depth = selection->hit ? MAX(selection->max_depth, depth) : depth;
    selection->hit = true;
}

static void select_primitive(struct pipe_feedback *pipe, const struct pipe_vertex *vertices, int count,
                             UNUSED bool stipple_reset)
{
    for (int i = 0; i < count; i++)
        add_hit(&CONTAINER_OF(pipe, struct gl_receiver, pipe)->state->selection, vertices[i].position[2]);
}

void gl_select_hit(struct gl_context *context, float depth)
{
    if (context->vertex.render_mode == GL_SELECT)
        add_hit(&context->vertex.selection, depth);
}

static void write_word(struct gl_selection *selection, GLuint word)
{
    if (selection->used < (size_t)selection->size)
        selection->buffer[selection->used] = word;
    selection->used++;
}

static void write_hit_record(struct gl_selection *selection)
{
    if (!selection->hit)
        return;
    uint64_t fpu_mode = fpu_enter();
    write_word(selection, selection->depth);
    write_word(selection, (GLuint)((double)selection->min_depth * UINT32_MAX + 0.5));
    write_word(selection, (GLuint)((double)selection->max_depth * UINT32_MAX + 0.5));
    fpu_leave(fpu_mode);
    for (int i = 0; i < selection->depth; i++)
        write_word(selection, selection->names[i]);
    selection->hits++;
    selection->hit = false;
}

/* Returns NULL outside selection mode, where the name stack's commands are ignored. */
static struct gl_selection *change_names(struct gl_context *context)
{
    if (context->vertex.render_mode != GL_SELECT)
        return NULL;
    gl_flush_vertices(context);
    write_hit_record(&context->vertex.selection);
    return &context->vertex.selection;
}

void gl_InitNames(struct gl_context *context)
{
    struct gl_selection *selection = change_names(context);
    if (selection)
        selection->depth = 0;
}

void gl_LoadName(struct gl_context *context, GLuint name)
{
    if (context->vertex.render_mode == GL_SELECT && context->vertex.selection.depth == 0)
        return gl_error(context, GL_INVALID_OPERATION, "the name stack is empty");
    struct gl_selection *selection = change_names(context);
    if (selection)
        selection->names[selection->depth - 1] = name;
}

void gl_PushName(struct gl_context *context, GLuint name)
{
    if (context->vertex.selection.depth == GL_VERTEX_MAX_NAMES)
        return gl_error(context, GL_STACK_OVERFLOW, "the name stack is full");
    struct gl_selection *selection = change_names(context);
    if (selection)
        selection->names[selection->depth++] = name;
}

void gl_PopName(struct gl_context *context)
{
    if (context->vertex.render_mode == GL_SELECT && context->vertex.selection.depth == 0)
        return gl_error(context, GL_STACK_UNDERFLOW, "the name stack is empty");
    struct gl_selection *selection = change_names(context);
    if (selection)
        selection->depth--;
}

void gl_SelectBuffer(struct gl_context *context, GLsizei size, GLuint *buffer)
{
    if (context->vertex.render_mode == GL_SELECT)
        return gl_error(context, GL_INVALID_OPERATION, "the buffer is in use");
    if (size < 0 || (size && !buffer))
        return gl_error(context, GL_INVALID_VALUE, "the size is negative, or the buffer is NULL");
    context->vertex.selection = (struct gl_selection){.buffer = buffer, .size = size, .given = true};
}

static void write_floats(struct gl_feedback *feedback, const float *values, int count)
{
    for (int i = 0; i < count; i++, feedback->used++)
        if (feedback->used < (size_t)feedback->size)
            feedback->buffer[feedback->used] = values[i];
}

static void write_float(struct gl_feedback *feedback, float value) { write_floats(feedback, &value, 1); }

static void write_vertex(struct gl_feedback *feedback, const struct pipe_vertex *vertex)
{
    GLenum type = feedback->type;
    write_floats(feedback, vertex->position, type == GL_2D ? 2 : type == GL_4D_COLOR_TEXTURE ? 4 : 3);
    if (type >= GL_3D_COLOR)
        write_floats(feedback, vertex->color, 4);
    if (type >= GL_3D_COLOR_TEXTURE)
        write_floats(feedback, vertex->texcoords[0], 4);
}

static void feed_back_primitive(struct pipe_feedback *pipe, const struct pipe_vertex *vertices, int count,
                                bool stipple_reset)
{
    struct gl_feedback *feedback = &CONTAINER_OF(pipe, struct gl_receiver, pipe)->state->feedback;
    if (count == 1) {
        write_float(feedback, GL_POINT_TOKEN);
    } else if (count == 2) {
        write_float(feedback, stipple_reset ? GL_LINE_RESET_TOKEN : GL_LINE_TOKEN);
    } else {
        write_float(feedback, GL_POLYGON_TOKEN);
        write_float(feedback, count);
    }
    for (int i = 0; i < count; i++)
        write_vertex(feedback, &vertices[i]);
}

struct gl_receiver gl_feedback_receiver(struct gl_context *context)
{
    struct gl_vertex_state *state = &context->vertex;
    if (state->render_mode == GL_SELECT)
        return (struct gl_receiver){{.positions_only = true, .emit = select_primitive}, state};
    return (struct gl_receiver){
        {.positions_only = state->feedback.type < GL_3D_COLOR, .emit = feed_back_primitive}, state};
}

/* Returns false outside feedback mode. */
static bool write_token(struct gl_context *context, GLenum token)
{
    if (context->vertex.render_mode != GL_FEEDBACK)
        return false;
    gl_flush_vertices(context);
    write_float(&context->vertex.feedback, token);
    return true;
}

void gl_feedback_pixels(struct gl_context *context, GLenum token)
{
    if (write_token(context, token))
        write_vertex(&context->vertex.feedback, &context->vertex.current.raster.vertex);
}

void gl_PassThrough(struct gl_context *context, GLfloat token)
{
    if (write_token(context, GL_PASS_THROUGH_TOKEN))
        write_float(&context->vertex.feedback, token);
}

void gl_FeedbackBuffer(struct gl_context *context, GLsizei size, GLenum type, GLfloat *buffer)
{
    if (context->vertex.render_mode == GL_FEEDBACK)
        return gl_error(context, GL_INVALID_OPERATION, "the buffer is in use");
    if (size < 0 || (size && !buffer))
        return gl_error(context, GL_INVALID_VALUE, "the size is negative, or the buffer is NULL");
    if (type < GL_2D || type > GL_4D_COLOR_TEXTURE)
        return gl_error_enum(context, "feedback type", type);
    context->vertex.feedback =
        (struct gl_feedback){.buffer = buffer, .size = size, .type = type, .given = true};
}

GLint gl_RenderMode(struct gl_context *context, GLenum mode)
{
    struct gl_selection *selection = &context->vertex.selection;
    struct gl_feedback *feedback = &context->vertex.feedback;
    if (mode != GL_RENDER && mode != GL_SELECT && mode != GL_FEEDBACK) {
        gl_error_enum(context, "render mode", mode);
        return 0;
    }
    if ((mode == GL_SELECT && !selection->given) || (mode == GL_FEEDBACK && !feedback->given)) {
        gl_error(context, GL_INVALID_OPERATION, "this mode has no buffer yet");
        return 0;
    }

    GLint result = 0;
    if (context->vertex.render_mode == GL_SELECT) {
        write_hit_record(selection);
        result = selection->used > (size_t)selection->size ? -1 : selection->hits;
        selection->used = selection->hits = selection->depth = 0;
    } else if (context->vertex.render_mode == GL_FEEDBACK) {
        result = feedback->used > (size_t)feedback->size ? -1 : (GLint)feedback->used;
        feedback->used = 0;
    }
    context->vertex.render_mode = mode;
    return result;
}
