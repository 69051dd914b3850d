/* Brings pipe/ up to date before a draw. */
#include "gl/state/translate.h"
#include "util/fpu.h"

/* The groups whose state a program's constants may follow. */
enum {
    DIRTY_BINDINGS = DIRTY_CONSTANTS | DIRTY_VIEWPORT | DIRTY_TRANSFORM | DIRTY_CLIP | DIRTY_LIGHTING |
                     DIRTY_TEXGEN | DIRTY_RASTERIZER | DIRTY_ENVIRONMENTS | DIRTY_FRAGMENT,
};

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

static bool validate_programs(struct gl_context *context)
{
    context->dirty |= translate_programs(context);
    for (enum program_stage stage = 0; stage < PROGRAM_STAGE_COUNT; stage++) {
        if (context->program.stages[stage].enabled && !running_program(context, stage)) {
            gl_error(context, GL_INVALID_OPERATION,
                     "%s programs are enabled, but the bound one has no valid text",
                     stage == PROGRAM_VERTEX ? "vertex" : "fragment");
            return false;
        }
    }
    return true;
}

static void translate_textures(struct gl_context *context, bool environments)
{
    const struct program *program = running_program(context, PROGRAM_FRAGMENT);
    texture_translate(context, environments, program ? program->textures : 0,
                      program ? program->texture_targets : NULL, NULL);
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
    for (enum program_stage stage = 0; stage < PROGRAM_STAGE_COUNT; stage++) {
        if (dirty & DIRTY_BINDINGS && running_program(context, stage)) {
            translate_constants(context, stage);
            if (context->program.stages[stage].materials_read)
                context->dirty |= DIRTY_CONSTANTS;
        }
    }
}

bool gl_validate_dirty(struct gl_context *context)
{
    /* Primitives buffered under a program that reads the materials were given the old ones. */
    gl_flush_vertices(context);
    if (!gl_validate_targets(context) || (context->dirty & DIRTY_PROGRAMS && !validate_programs(context)))
        return false;
    uint32_t dirty = context->dirty;
    context->dirty = 0;
    uint64_t fpu_mode = fpu_enter();
    translate_groups(context, dirty);
    fpu_leave(fpu_mode);
    return true;
}
