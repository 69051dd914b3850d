#include "winsys/drawable.h"

#include "effects/chain.h"
#include "model/model.h"
#include "pipe/rect.h"
#include "raster/screen.h"
#include "util/clock.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/settings.h"
#include "winsys/context.h"

#include <errno.h>
#include <stdlib.h>

enum { SWAP_PERIOD = NANOSECONDS_PER_SECOND / 60, VIEWPORT_POLL_PERIOD = NANOSECONDS_PER_SECOND / 1000 };

static void destroy_images(void *object)
{
    struct gl_images *images = object;
    ref_drop(images->front);
    ref_drop(images->back);
    ref_drop(images->depth);
    ref_drop(images->stencil);
    free(images->accum);
    free(images);
}

static bool replace_images(struct drawable *drawable, int width, int height)
{
    struct gl_images *images = calloc(1, sizeof *images);
    if (!images)
        return false;
    ref_init(&images->ref, destroy_images);
    images->width = width;
    images->height = height;
    const struct gl_config *config = &drawable->base.config;
    const enum pipe_format color = config->alpha ? PIPE_FORMAT_RGBA8 : PIPE_FORMAT_RGBX8;
    const struct {
        struct pipe_image **image;
        bool wanted;
        enum pipe_format format;
    } buffers[] = {
        {&images->front, true, color},
        {&images->back, config->double_buffered, color},
        {&images->depth, config->depth, PIPE_FORMAT_Z24},
        {&images->stencil, config->stencil, PIPE_FORMAT_S8},
    };
    for (size_t i = 0; i < ARRAY_COUNT(buffers); i++) {
        struct pipe_image_desc desc = {buffers[i].format, width, height, 1, config->samples};
        if (buffers[i].wanted && !(*buffers[i].image = pipe_image_create(raster_screen(), &desc))) {
            ref_drop(images);
            return false;
        }
    }
    ref_drop(atomic_exchange(&drawable->base.images, images));
    drawable->known_viewport_count = 0;
    return true;
}

static struct gl_images *take_images(struct gl_drawable *base)
{
    struct drawable *drawable = (struct drawable *)base;
    pthread_mutex_lock(&drawable->lock);
    struct gl_images *images = ref_take(base->images);
    pthread_mutex_unlock(&drawable->lock);
    return images;
}

static int clamp_size(int size) { return CLAMP(size, 1, PIPE_MAX_IMAGE_SIZE); }

static bool measure(struct drawable *drawable, enum target_check check, int *width, int *height)
{
    if (!drawable->target || !drawable->target->get_size)
        return false;
    drawable->target->get_size(drawable->target, check, width, height);
    *width = clamp_size(*width);
    *height = clamp_size(*height);
    return true;
}

void drawable_query_size(struct drawable *drawable, int *width, int *height)
{
    if (!measure(drawable, TARGET_CHECK_REQUESTS, width, height)) {
        *width = drawable->base.images->width;
        *height = drawable->base.images->height;
    }
}

void drawable_update_size(struct drawable *drawable, enum target_check check)
{
    int width, height;
    if (!measure(drawable, check, &width, &height))
        return;
    pthread_mutex_lock(&drawable->lock);
    const struct gl_images *images = drawable->base.images;
    if (width != images->width || height != images->height)
        replace_images(drawable, width, height);
    pthread_mutex_unlock(&drawable->lock);
    /* Another thread's context may have been the first to see the new size. */
    if (context_current())
        gl_current_follow_drawables();
}

static bool learn_viewport(struct drawable *drawable, int width, int height)
{
    pthread_mutex_lock(&drawable->lock);
    int count = drawable->known_viewport_count;
    bool is_new = count < DRAWABLE_KNOWN_VIEWPORTS;
    for (int i = 0; i < count; i++)
        is_new &=
            drawable->known_viewports[i].width != width || drawable->known_viewports[i].height != height;
    if (is_new) {
        drawable->known_viewports[count].width = width;
        drawable->known_viewports[count].height = height;
        drawable->known_viewport_count++;
    }
    pthread_mutex_unlock(&drawable->lock);
    return is_new;
}

/* The program may hear of a resize before the target does. A viewport that is new since the last resize is
 * the sign of that, and is worth a round trip; those that every frame repeats are not. */
static void check_size(struct gl_drawable *base, int viewport_width, int viewport_height)
{
    struct drawable *drawable = (struct drawable *)base;
    if (!drawable->target)
        return;
    bool is_new = learn_viewport(drawable, viewport_width, viewport_height);
    int64_t now = clock_now();
    if (!is_new && now - drawable->viewport_poll_time < VIEWPORT_POLL_PERIOD)
        return;
    drawable->viewport_poll_time = now;
    drawable_update_size(drawable, is_new ? TARGET_CHECK_ALWAYS : TARGET_CHECK_NEWS);
}

static void count_frame(struct drawable *drawable)
{
    int64_t now = clock_now(), elapsed = now - drawable->counting_since;
    if (drawable->counted_frames && elapsed >= 2LL * NANOSECONDS_PER_SECOND) {
        long long tenths = 10LL * drawable->counted_frames * NANOSECONDS_PER_SECOND / elapsed;
        log_line("%lld.%lld frames a second at %dx%d", tenths / 10, tenths % 10, drawable->base.images->width,
                 drawable->base.images->height);
        drawable->counted_frames = 0;
    }
    if (!drawable->counted_frames++)
        drawable->counting_since = now;
}

static void lock_for_frame(struct drawable *drawable)
{
    if (drawable->target && drawable->target->before_frame)
        drawable->target->before_frame(drawable->target);
    pthread_mutex_lock(&drawable->lock);
}

static void unlock_after_frame(struct drawable *drawable)
{
    uint64_t fence = drawable->last_present;
    pthread_mutex_unlock(&drawable->lock);
    struct target *target = drawable->target;
    if (target && target->after_frame)
        target->after_frame(target, fence);
    if (target && (target->synchronous || settings_get()->sync))
        drawable_finish(drawable);
}

/* Returns NULL if this frame has none. What is drawn on a target that can be fetched is read back. */
static struct effect_chain *find_effects(struct drawable *drawable)
{
    struct target *target = drawable->target;
    if (!settings_get()->effects || target->fetch)
        return NULL;
    if (!drawable->effects_tried)
        drawable->effects = effect_chain_create(raster_screen(), settings_get()->effects);
    drawable->effects_tried = true;
    drawable->effects_off ^= target->effects_toggled && target->effects_toggled(target);
    return drawable->effects && !drawable->effects_off && effect_chain_poll(drawable->effects)
               ? drawable->effects
               : NULL;
}

/* Every frame of every front door leaves through here, with the drawable locked. `copy` is the front buffer
 * when `image` is the back one. */
static void present(struct drawable *drawable, struct pipe_context *pipe, struct pipe_image *image,
                    struct pipe_image *copy)
{
    struct target *target = drawable->target;
    if (settings_get()->debug & DEBUG_FPS)
        count_frame(drawable);
    if (settings_get()->hud && !target->fetch)
        target->presenter.overlay = hud_update(&drawable->hud, image->desc.width);
    struct effect_chain *effects = find_effects(drawable);
    if (effects) {
        pipe_flush(pipe, "effects follow");
        drawable->last_present =
            effect_chain_present(effects, image, copy, &target->presenter, effect_chain_now(effects));
        if (drawable->last_present)
            return;
    }
    pipe_present(pipe, image, copy, &target->presenter);
    drawable->last_present = pipe_flush(pipe, "present");
}

void drawable_finish(struct drawable *drawable)
{
    pthread_mutex_lock(&drawable->lock);
    if (drawable->last_present) {
        pipe_fence_wait(raster_screen(), drawable->last_present);
        if (drawable->target->wait)
            drawable->target->wait(drawable->target);
        drawable->last_present = 0;
    }
    pthread_mutex_unlock(&drawable->lock);
    if (drawable->target && drawable->target->finish)
        drawable->target->finish(drawable->target);
}

static void wait_for_display(struct gl_drawable *base) { drawable_finish((struct drawable *)base); }

static void show_front(struct gl_drawable *base, struct pipe_context *pipe)
{
    struct drawable *drawable = (struct drawable *)base;
    if (!drawable->target)
        return;
    model_end_frame(pipe, FRAME_FINISHED);
    lock_for_frame(drawable);
    present(drawable, pipe, base->images->front, NULL);
    unlock_after_frame(drawable);
}

void drawable_copy_to_front(struct gl_drawable *base, struct pipe_image *image, struct pipe_context *pipe)
{
    struct pipe_rect whole = rect_of_image(image);
    pipe_blit(pipe, &(struct pipe_blit){.source.image = image,
                                        .destination.image = base->images->front,
                                        .from = whole,
                                        .to = whole});
    pipe_flush(pipe, "swap");
}

int drawable_swap_interval(const struct drawable *drawable)
{
    int forced = settings_get()->swap_interval;
    return forced < 0 ? drawable->swap_interval : forced;
}

/* Swaps keep to a grid of deadlines, so that oversleeping does not add up. A late frame moves the grid. */
static int64_t schedule_swap(struct drawable *drawable)
{
    int interval = drawable_swap_interval(drawable);
    if (!drawable->target || !interval)
        return 0;
    /* Even a display controller needs the timer: a virtual one flips at once. */
    int64_t period = drawable->target->refresh_period ?: SWAP_PERIOD;
    int64_t now = clock_now(), due = drawable->next_swap_time + interval * period;
    return drawable->next_swap_time = MAX(due, now);
}

static void sleep_until(int64_t deadline)
{
    struct timespec time = {deadline / NANOSECONDS_PER_SECOND, deadline % NANOSECONDS_PER_SECOND};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
        ;
}

void drawable_flush_frame(void)
{
    gl_current_flush();
    model_end_frame(gl_current_pipe(), FRAME_FINISHED);
}

void drawable_swap(struct drawable *drawable)
{
    struct gl_drawable *base = &drawable->base;
    if (!base->config.double_buffered) {
        if (context_current())
            drawable_flush_frame();
        drawable_update_size(drawable, TARGET_CHECK_NEWS);
        return;
    }
    struct pipe_context *pipe = context_borrow_pipe();
    if (!pipe) {
        log_line("out of memory: a frame was not shown");
        return;
    }
    model_end_frame(pipe, FRAME_SWAPPED);
    lock_for_frame(drawable);
    if (drawable->target)
        present(drawable, pipe, base->images->back, base->images->front);
    else
        drawable_copy_to_front(base, base->images->back, pipe);
    int64_t deadline = schedule_swap(drawable);
    unlock_after_frame(drawable);
    context_return_pipe(pipe);
    if (deadline)
        sleep_until(deadline);
    drawable_update_size(drawable, TARGET_CHECK_NEWS);
}

void drawable_fetch(struct drawable *drawable)
{
    struct gl_drawable *base = &drawable->base;
    if (!drawable->target || !drawable->target->fetch || base->config.samples > 1)
        return;
    gl_current_flush();
    drawable_finish(drawable);
    pthread_mutex_lock(&drawable->lock);
    struct pipe_box whole = {.width = base->images->width, .height = base->images->height, .depth = 1};
    uint32_t *words = pipe_upload(gl_current_pipe(), base->images->front, &whole);
    pthread_mutex_unlock(&drawable->lock);
    if (!words)
        return;
    drawable->target->fetch(drawable->target, words, whole.width, whole.height);
    for (size_t i = 0; !base->config.alpha && i < (size_t)whole.width * whole.height; i++)
        words[i] |= 0xffU << 24;
}

static void destroy_drawable(void *object)
{
    struct drawable *drawable = object;
    effect_chain_destroy(drawable->effects);
    ref_drop(drawable->base.images);
    ref_drop(drawable->target);
    ref_drop(drawable->hud);
    pthread_mutex_destroy(&drawable->lock);
    free(drawable);
}

struct drawable *drawable_create(const struct gl_config *config, int width, int height, struct target *target)
{
    struct drawable *drawable = calloc(1, sizeof *drawable);
    if (!drawable)
        return NULL;
    ref_init(&drawable->base.ref, destroy_drawable);
    /* It is held during waits, when signals arrive, and a game's handler may shut OpenGL down. */
    drawable->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    drawable->base.config = *config;
    drawable->base.swaps_to_screen = target && config->double_buffered;
    drawable->base.take_images = take_images;
    drawable->base.check_size = check_size;
    drawable->base.show_front = show_front;
    drawable->base.wait_for_display = wait_for_display;
    drawable->target = ref_take(target);
    measure(drawable, TARGET_CHECK_NOTHING, &width, &height);
    if (replace_images(drawable, clamp_size(width), clamp_size(height)))
        return drawable;
    ref_drop(drawable);
    return NULL;
}
