/* The raster position. */
#include "gl/vertex/feedback.h"
#include "gl/vertex/immediate.h"

static void take_position(struct pipe_feedback *pipe, const struct pipe_vertex *vertices, UNUSED int count,
                          UNUSED bool stipple_reset)
{
    struct gl_current *current = &CONTAINER_OF(pipe, struct gl_receiver, pipe)->state->current;
    current->raster = (struct gl_raster_position){vertices[0], current->index, true};
}

void gl_RasterPos(struct gl_context *context, GLfloat x, GLfloat y, GLfloat z, GLfloat w)
{
    if (!gl_validate(context))
        return;
    const float position[] = {x, y, z, w};
    const struct pipe_array array = {.pointer = position, .stride = sizeof(position), .size = 4};
    const struct pipe_draw draw = {.enabled = 1U << PIPE_ATTRIB_POSITION,
                                   .arrays = &array,
                                   .inputs = gl_inputs(context, 1U << PIPE_ATTRIB_POSITION),
                                   .ranges = &(struct pipe_range){PIPE_POINTS, 0, 1},
                                   .range_count = 1};
    struct gl_receiver receiver = {{.emit = take_position}, &context->vertex};
    struct gl_raster_position *raster = &context->vertex.current.raster;
    raster->valid = false;
    pipe_feedback(context->pipe, &draw, &receiver.pipe);
    if (raster->valid)
        gl_select_hit(context, raster->vertex.position[2]);
}

void gl_WindowPos(struct gl_context *context, GLfloat x, GLfloat y, GLfloat z, GLfloat w)
{
    struct gl_current *current = &context->vertex.current;
    const double *range = context->viewport.depth_range;
    float depth = range[0] + CLAMP(z, 0, 1) * (range[1] - range[0]);
    float fog = context->fog.source == GL_FOG_COORD ? current->attribs[PIPE_ATTRIB_FOG][0] : 0;
    current->raster =
        (struct gl_raster_position){{.position = {x, y, depth, w}, .fog = fog}, current->index, true};

    struct pipe_vertex *vertex = &current->raster.vertex;
    for (int i = 0; i < 4; i++) {
        vertex->color[i] = CLAMP(current->attribs[PIPE_ATTRIB_COLOR][i], 0, 1);
        vertex->secondary[i] = CLAMP(current->attribs[PIPE_ATTRIB_SECONDARY][i], 0, 1);
    }
    memcpy(vertex->texcoords, &current->attribs[PIPE_ATTRIB_TEXCOORD0], sizeof(vertex->texcoords));
    gl_select_hit(context, depth);
}
