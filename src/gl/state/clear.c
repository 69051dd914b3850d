/* glClear and its values. */
#include "gl/state/translate.h"

void gl_ClearColor(struct gl_context *context, GLclampf red, GLclampf green, GLclampf blue, GLclampf alpha)
{
    const float color[4] = {red, green, blue, alpha};
    memcpy(context->color.clear, color, sizeof(color));
}

void gl_ClearIndex(struct gl_context *context, GLfloat index) { context->color.clear_index = index; }
void gl_ClearDepth(struct gl_context *context, GLclampd depth) { context->depth.clear = CLAMP(depth, 0, 1); }
void gl_ClearStencil(struct gl_context *context, GLint stencil) { context->stencil.clear = stencil; }

void gl_Clear(struct gl_context *context, GLbitfield mask)
{
    GLbitfield unknown = mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT |
                                  (gl_is(context, IN_GL) ? GL_ACCUM_BUFFER_BIT : 0));
    if (unknown)
        return gl_error(context, GL_INVALID_VALUE, "the bits 0x%X name no buffer", unknown);
    if (!gl_validate_targets(context) || context->vertex.render_mode != GL_RENDER)
        return;

    struct pipe_clear clear = {
        .color_mask = mask & GL_COLOR_BUFFER_BIT ? color_mask_bits(&context->color) : 0,
        .stencil_mask =
            mask & GL_STENCIL_BUFFER_BIT ? (uint8_t)context->stencil.faces[PIPE_FRONT].write_mask : 0,
        .clear_depth = mask & GL_DEPTH_BUFFER_BIT && context->depth.write,
        .stencil = (uint8_t)context->stencil.clear,
        .depth = context->depth.clear,
    };
    copy_clamped(clear.color, context->color.clear, 4, !context->framebuffer.view.has_float_color);
    if (clear.color_mask || clear.stencil_mask || clear.clear_depth)
        pipe_clear(context->pipe, &clear);
    if (mask & GL_ACCUM_BUFFER_BIT)
        accum_clear(context);
}
