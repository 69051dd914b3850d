/* A context's life, and its dealings with the window system. */
#include "gl/topic.h"

#include "model/model.h"
#include "util/settings.h"

#include <stdlib.h>

_Thread_local struct gl_context *gl_current;

/* clang-format off */
const struct gl_topic *const gl_topics[] = {
    &gl_vertex_topic,
    &gl_list_topic,
    &gl_texture_topic,
    &gl_sampler_topic,
    &gl_pixel_topic,
    &gl_framebuffer_topic,
    &gl_debug_topic,
    &gl_attributes_topic,
    &gl_query_topic,
    &gl_sync_topic,
    &gl_transform_topic,
    &gl_viewport_topic,
    &gl_lighting_topic,
    &gl_rasterizer_topic,
    &gl_fragment_topic,
    &gl_depth_stencil_topic,
    &gl_blend_topic,
    &gl_clamp_topic,
    &gl_hints_topic,
    &gl_program_topic,
    &gl_shader_topic,
    &gl_object_topic,
    NULL,
};
/* clang-format on */

static void index_topics(void)
{
    gl_index_rows();
    gl_index_groups();
}

int gl_api_version(enum gl_api api)
{
    int version = settings_get()->gl_version;
    return api == API_OPENGL ? version : version >= 21 ? 20 : 0;
}

bool gl_api_serves(enum gl_api api, int major, int minor)
{
    int version = gl_api_version(api), oldest = api == API_OPENGL ? 1 : 2;
    return major >= oldest && (major < version / 10 || (major == version / 10 && minor <= version % 10));
}

static enum gl_version choose_version(enum gl_api api)
{
    if (api == API_OPENGL_ES)
        return VERSION_ES_2_0;
    int version = gl_api_version(api);
    return version == 13 ? VERSION_GL_1_3 : version == 15 ? VERSION_GL_1_5 : VERSION_GL_2_1;
}

struct gl_context *gl_context_create(struct pipe_screen *screen, enum gl_api api,
                                     const struct gl_config *config, struct gl_context *share, bool debug)
{
    model_start();
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_topics);

    struct gl_context *context = calloc(1, sizeof(*context));
    if (!context)
        return NULL;
    context->dirty = DIRTY_ALL;
    context->version = choose_version(api);
    context->command = "a new context";
    context->screen = screen;
    context->debug.context_flags = debug ? GL_CONTEXT_FLAG_DEBUG_BIT : 0;
    if (config)
        context->config = *config;
    context->pipe = share ? pipe_context_create_shared(share->pipe) : pipe_context_create(screen);
    context->shared = share ? ref_take(share->shared) : gl_shared_create();

    bool ready = context->pipe && context->shared;
    for (const struct gl_topic *const *topic = gl_topics; ready && *topic; topic++)
        ready = !(*topic)->init || (*topic)->init(context);
    if (ready)
        return context;
    gl_context_destroy(context);
    return NULL;
}

void gl_context_destroy(struct gl_context *context)
{
    for (const struct gl_topic *const *topic = gl_topics; *topic; topic++)
        if ((*topic)->finish)
            (*topic)->finish(context);
    if (context->pipe)
        pipe_context_destroy(context->pipe);
    ref_drop(context->shared);
    ref_drop(context->draw_drawable);
    ref_drop(context->read_drawable);
    ref_drop(context->draw_images);
    ref_drop(context->read_images);
    free(context);
}

static void end_drawing(struct gl_context *context)
{
    gl_flush_vertices(context);
    struct gl_drawable *drawable = context->draw_drawable;
    if (context->framebuffer.front_drawn) {
        context->framebuffer.front_drawn = false;
        context->dirty |= DIRTY_FRAMEBUFFER;
        if (drawable && drawable->show_front)
            drawable->show_front(drawable, context->pipe);
    }
}

void gl_Flush(struct gl_context *context)
{
    end_drawing(context);
    pipe_flush(context->pipe, "glFlush");
    gl_report_faults(context);
}

void gl_Finish(struct gl_context *context)
{
    end_drawing(context);
    pipe_finish(context->pipe, "glFinish");
    struct gl_drawable *drawable = context->draw_drawable;
    if (drawable && drawable->wait_for_display)
        drawable->wait_for_display(drawable);
    if (!drawable || !drawable->swaps_to_screen || context->framebuffer.draw)
        model_end_frame(context->pipe, FRAME_FINISHED);
    gl_report_faults(context);
}

static struct gl_images *take_images(struct gl_drawable *drawable)
{
    return drawable ? drawable->take_images(drawable) : NULL;
}

static void set_drawables(struct gl_context *context, struct gl_drawable *draw, struct gl_drawable *read)
{
    ref_drop(context->draw_images);
    ref_drop(context->read_images);
    const struct gl_images *images = context->draw_images = take_images(draw);
    context->read_images = read == draw ? ref_take(images) : take_images(read);
    REF_ASSIGN(context->draw_drawable, draw);
    REF_ASSIGN(context->read_drawable, read);
    if (images && !context->had_drawable) {
        context->had_drawable = true;
        SET_STATE(context, DIRTY_VIEWPORT, context->viewport.rect, 0, 0, images->width, images->height);
        SET_STATE(context, DIRTY_SCISSOR, context->scissor.rect, 0, 0, images->width, images->height);
    }
    framebuffer_drawables_changed(context);
}

void gl_make_current(struct gl_context *context, struct gl_drawable *draw, struct gl_drawable *read)
{
    struct gl_context *previous = gl_current;
    if (previous) {
        end_drawing(previous);
        pipe_flush(previous->pipe, "make current");
    }
    if (context)
        set_drawables(context, draw, read);
    if (previous && previous != context)
        set_drawables(previous, NULL, NULL);
    gl_current = context;
}

void gl_set_current(struct gl_context *context) { gl_current = context; }

void gl_current_flush(void) { gl_Flush(gl_current); }
void gl_current_finish(void) { gl_Finish(gl_current); }

struct pipe_context *gl_current_pipe(void)
{
    struct gl_context *context = gl_current;
    context->command = "a swap";
    gl_flush_vertices(context);
    gl_report_faults(context);
    return context->pipe;
}

void gl_current_follow_drawables(void)
{
    struct gl_context *context = gl_current;
    struct gl_drawable *draw = context->draw_drawable, *read = context->read_drawable;
    if (!draw || (draw->images == context->draw_images && read->images == context->read_images))
        return;
    gl_flush_vertices(context);
    set_drawables(context, draw, read);
}
