#include "objects/buffer.h"

#include "util/settings.h"

/* How back ends spend memory on an image, near enough: in squares, and a little for each unused one. */
enum { SQUARE = 64, SQUARE_OVERHEAD = 32 };

/* Just past either end of the depth range. */
enum { EMPTY_FAR = PIPE_MAX_DEPTH + 1, EMPTY_NEAR = -2 };

static size_t count_squares(struct pipe_rect rect)
{
    return rect_is_empty(rect)
               ? 0
               : rect_area((struct pipe_rect){rect.x0 / SQUARE, rect.y0 / SQUARE, DIVIDE_UP(rect.x1, SQUARE),
                                              DIVIDE_UP(rect.y1, SQUARE)});
}

static size_t buffer_bytes(const struct target_kind *target, struct pipe_rect touched)
{
    return (target->colors ? 2 : 1) *
           (count_squares(touched) * SQUARE * SQUARE * target->samples * sizeof(uint32_t) +
            count_squares((struct pipe_rect){0, 0, target->width, target->height}) * SQUARE_OVERHEAD);
}

static void set_bytes(struct pipe_object *object, size_t bytes)
{
    struct pipe_object_cache *cache = object->cache;
    if (object->bytes)
        TAILQ_REMOVE(&cache->holders, object, link);
    cache->bytes += bytes - object->bytes;
    object->bytes = bytes;
    if (bytes)
        TAILQ_INSERT_TAIL(&cache->holders, object, link);
}

void object_drop_buffer(struct pipe_object *object)
{
    ref_drop(object->buffer.color);
    ref_drop(object->buffer.depth);
    ref_drop(object->buffer.pose);
    object->buffer = (struct object_buffer){0};
}

void object_drop_memory(struct pipe_object *object)
{
    object_drop_buffer(object);
    ref_drop(object->recording);
    object->recording = NULL;
    set_bytes(object, 0);
}

void object_check_buffers(struct pipe_object_cache *cache)
{
    if (cache->losses == cache->context->losses)
        return;
    cache->losses = cache->context->losses;
    struct pipe_object *object;
    TAILQ_FOREACH (object, &cache->holders, link)
        object_drop_buffer(object);
}

/* Only objects that have gone unused since this one's last frame give way. Otherwise a scene that is larger
 * than the budget would fill every buffer in every frame, and reuse none. */
static bool reserve(struct pipe_object *object, size_t bytes)
{
    struct pipe_object_cache *cache = object->cache;
    size_t budget = (size_t)settings_get()->object_budget << 20;
    if (bytes > budget)
        return false;
    while (cache->bytes - object->bytes + bytes > budget) {
        struct pipe_object *oldest = TAILQ_FIRST(&cache->holders);
        if (oldest->last_use >= object->last_use)
            return false;
        object_drop_memory(oldest);
    }
    return true;
}

void object_account(struct pipe_object *object)
{
    size_t bytes = recording_bytes(object->recording);
    if (object->buffer.pose)
        bytes += buffer_bytes(&object->recording->target, object->buffer.touched);
    if (reserve(object, bytes))
        set_bytes(object, bytes);
    else
        object_drop_memory(object);
    object->last_use = ++object->cache->clock;
}

static int32_t empty_depth(const struct recording *recording)
{
    enum pipe_compare func = recording->list->commands->pixel_state->depth_stencil->depth_func;
    return func == PIPE_GREATER || func == PIPE_GEQUAL ? EMPTY_NEAR : EMPTY_FAR;
}

static bool prepare_images(struct pipe_object *object)
{
    struct object_buffer *buffer = &object->buffer;
    const struct target_kind *target = &object->recording->target;
    struct pipe_rect bounds = object->pose->bounds;
    /* New images shed the memory of the places that the object has left. */
    if (count_squares(rect_union(buffer->touched, bounds)) > 2 * count_squares(bounds))
        object_drop_buffer(object);
    buffer->touched = rect_union(buffer->touched, bounds);
    if (!reserve(object, recording_bytes(object->recording) + buffer_bytes(target, buffer->touched)))
        return false;
    if (buffer->depth)
        return true;
    struct pipe_image_desc desc = {PIPE_FORMAT_Z24, target->width, target->height, 1, target->samples};
    buffer->depth = pipe_image_create(object->cache->context->screen, &desc);
    desc.format = PIPE_FORMAT_RGBA8;
    buffer->color = target->colors ? pipe_image_create(object->cache->context->screen, &desc) : NULL;
    return buffer->depth && (buffer->color || !target->colors);
}

static void clear_buffer(struct pipe_context *context, const struct recording *recording)
{
    struct pipe_clear_command *clear =
        encoder_begin_commands(context) ? encoder_allocate(context, sizeof *clear) : NULL;
    if (!clear)
        return;
    *clear = (struct pipe_clear_command){
        .clear = {.color_mask = 15, .clear_depth = true},
        .rect = {0, 0, recording->target.width, recording->target.height},
        .depth_offset = empty_depth(recording),
    };
    encoder_add_command(context, &(struct pipe_command){.kind = PIPE_COMMAND_CLEAR, .clear = clear}, 0);
}

bool object_fill_buffer(struct pipe_object *object)
{
    static _Atomic uint64_t serial;
    struct pipe_context *context = object->cache->context;
    struct object_buffer *buffer = &object->buffer;
    if (!prepare_images(object))
        return false;

    /* The references to the bound targets wait in `bound` meanwhile. */
    struct pipe_framebuffer bound = context->bound.framebuffer;
    encoder_end_pass(context, "an object is drawn into its buffer", false);
    pipe_image_mark_used(buffer->color);
    pipe_image_mark_used(buffer->depth);
    context->bound.framebuffer = (struct pipe_framebuffer){.width = bound.width,
                                                           .height = bound.height,
                                                           .window = bound.window,
                                                           .color_count = buffer->color != NULL,
                                                           .color[0].image = buffer->color,
                                                           .depth.image = buffer->depth};
    clear_buffer(context, object->recording);
    command_list_play(context, object->recording->list);
    encoder_end_pass(context, "an object's buffer is complete", false);
    context->bound.framebuffer = bound;

    REF_ASSIGN(buffer->pose, object->pose);
    buffer->age = 0;
    buffer->serial = ++serial;
    return true;
}

void object_compose(const struct pipe_object *object, const struct movement *movement)
{
    struct pipe_context *context = object->cache->context;
    const struct object_buffer *buffer = &object->buffer;
    const struct pipe_pixel_state *state = object->recording->list->commands->pixel_state;
    struct pipe_compose_command compose = {.color = state->blend->color_mask ? buffer->color : NULL,
                                           .depth = buffer->depth,
                                           .serial = buffer->serial,
                                           .rect = buffer->pose->bounds,
                                           .func = state->depth_stencil->depth_func,
                                           .color_mask = state->blend->color_mask,
                                           .empty_depth = empty_depth(object->recording)};
    if (movement) {
        compose.shift_x = movement->shift_x;
        compose.shift_y = movement->shift_y;
        compose.shift_depth = CLAMP(movement->shift_depth, -PIPE_MAX_DEPTH, PIPE_MAX_DEPTH);
        compose.rect = rect_intersect(rect_move(compose.rect, compose.shift_x, compose.shift_y),
                                      object->recording->outline->window);
    }
    struct pipe_pass *pass = rect_is_empty(compose.rect) ? NULL : encoder_begin_commands(context);
    struct pipe_compose_command *copy = pass ? encoder_allocate(context, sizeof *copy) : NULL;
    if (!copy || !encoder_hold(context, &pass->composed, compose.color) ||
        !encoder_hold(context, &pass->composed, compose.depth))
        return;
    *copy = compose;
    encoder_add_command(context, &(struct pipe_command){.kind = PIPE_COMMAND_COMPOSE, .compose = copy}, 0);
}
