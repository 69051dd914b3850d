/* Brings pipe/ up to date before a draw. */
#include "gl/state/translate.h"
#include "util/fpu.h"

enum { DIRTY_UNIFORMS = DIRTY_VERTEX_UNIFORMS | DIRTY_FRAGMENT_UNIFORMS };

bool gl_validate_targets(struct gl_context *context)
{
    if (context->dirty & DIRTY_FRAMEBUFFER) {
        framebuffer_translate(context);
        if (context->framebuffer.view.status != GL_FRAMEBUFFER_COMPLETE) {
            context->dirty |= DIRTY_FRAMEBUFFER;
            gl_error(context, GL_INVALID_FRAMEBUFFER_OPERATION,
                     "the draw framebuffer is incomplete (status 0x%04X)", context->framebuffer.view.status);
            return false;
        }
        context->dirty |= DIRTY_RASTERIZER | DIRTY_FRAGMENT | DIRTY_BLEND; /* these depend on the targets */
    }
    if (context->dirty & DIRTY_SCISSOR)
        translate_scissor(context);
    context->dirty &= ~(DIRTY_FRAMEBUFFER | DIRTY_SCISSOR);
    /* Showing the front buffer marks the framebuffer dirty, so the next draw comes here again. */
    context->framebuffer.front_drawn |= context->framebuffer.view.front;
    return true;
}

static void translate_groups(struct gl_context *context, uint32_t dirty)
{
    if (dirty & DIRTY_VIEWPORT)
        translate_viewport(context);
    if (dirty & DIRTY_TRANSFORM)
        translate_transform(context);
    if (dirty & DIRTY_CLIP || (dirty & DIRTY_TRANSFORM && running_program(context, PROGRAM_VERTEX)))
        translate_clip(context);
    if (dirty & DIRTY_LIGHTING)
        translate_lighting(context);
    if (dirty & DIRTY_TEXGEN)
        translate_texgen(context);
    if (dirty & DIRTY_RASTERIZER)
        translate_rasterizer(context);
    if (dirty & DIRTY_STIPPLE)
        pipe_set_polygon_stipple(context->pipe, &context->pixel.stipple);
    if (dirty & (DIRTY_TEXTURES | DIRTY_ENVIRONMENTS))
        translate_textures(context, dirty & DIRTY_ENVIRONMENTS);
    if (dirty & DIRTY_FRAGMENT)
        translate_fragment(context);
    if (dirty & DIRTY_DEPTH_STENCIL)
        translate_depth_stencil(context);
    if (dirty & DIRTY_BLEND)
        translate_blend(context);
}

static void translate_all_constants(struct gl_context *context, uint32_t dirty)
{
    for (enum program_stage stage = 0; stage < PROGRAM_STAGE_COUNT; stage++) {
        const struct program_stage_state *state = &context->program.stages[stage];
        if (state->running && dirty & (state->needs.dirty | DIRTY_VERTEX_UNIFORMS << stage))
            translate_constants(context, stage);
    }
}

bool gl_validate_dirty(struct gl_context *context)
{
    /* Primitives buffered under a program that reads the materials were given the old ones. */
    gl_flush_vertices(context);
    if (!gl_validate_targets(context) || (context->dirty & DIRTY_PROGRAMS && !translate_programs(context)))
        return false;
    uint32_t dirty = context->dirty;
    context->dirty = 0;
    /* Between most draws of a GLSL program only uniforms change, and copying them is no arithmetic. */
    const struct program_stage_state *stages = context->program.stages;
    if (!(dirty & ~(DIRTY_UNIFORMS | DIRTY_PROGRAMS)) && !stages[PROGRAM_VERTEX].needs.dirty &&
        !stages[PROGRAM_FRAGMENT].needs.dirty) {
        translate_all_constants(context, dirty);
        return true;
    }
    uint64_t fpu_mode = fpu_enter();
    translate_groups(context, dirty);
    translate_all_constants(context, dirty);
    fpu_leave(fpu_mode);
    return true;
}
