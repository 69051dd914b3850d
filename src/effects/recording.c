#include "effects/recording.h"

#include "pipe/rect.h"

static void set_lasting_state(struct pipe_context *pipe)
{
    pipe_set_fragment(pipe, &(struct pipe_fragment){.alpha_func = PIPE_ALWAYS});
    pipe_set_blend(pipe,
                   &(struct pipe_blend){.enabled = true,
                                        .color_mask = 15,
                                        .rgb = {PIPE_ADD, PIPE_FACTOR_SRC_ALPHA, PIPE_FACTOR_INV_SRC_ALPHA},
                                        .alpha = {PIPE_ADD, PIPE_FACTOR_ONE, PIPE_FACTOR_INV_SRC_ALPHA}});
}

bool recording_init(struct recording *recording, struct pipe_screen *screen)
{
    *recording = (struct recording){
        .screen = screen,
        .pipe = pipe_context_create(screen),
        .blank = pipe_image_create(screen, &(struct pipe_image_desc){PIPE_FORMAT_RGBA8, 1, 1, 1, 1}),
    };
    if (recording->pipe)
        set_lasting_state(recording->pipe);
    return recording->pipe && recording->blank;
}

static void discard_operations(struct recording *recording)
{
    recording_rewind(recording, (struct recording_state){0});
    arena_finish(&recording->arena);
}

void recording_finish(struct recording *recording)
{
    discard_operations(recording);
    pipe_context_destroy(recording->pipe);
    ref_drop(recording->blank);
    for (int i = 0; i < BACK_BUFFER_VERSIONS; i++)
        ref_drop(recording->versions[i]);
}

static struct operation *add_operation(struct recording *recording, const struct operation *operation)
{
    struct operation *copy = arena_copy(&recording->arena, operation, sizeof *operation);
    if (!copy)
        return NULL;
    copy->previous = recording->state.last;
    *(copy->previous ? &copy->previous->next : &recording->first) = copy;
    return recording->state.last = copy;
}

bool recording_add_filter(struct recording *recording, const struct pipe_filter_step *step,
                          const struct shader *shader)
{
    if (!add_operation(recording,
                       &(struct operation){.kind = OPERATION_FILTER, .step = *step, .shader = shader}))
        return false;
    ref_take(step->destination);
    FOR_EACH_BIT (unit, pipe_filter_units(step))
        ref_take(step->sources[unit].image);
    return true;
}

bool recording_add_drawing(struct recording *recording, enum operation_kind kind,
                           const struct drawing *drawing)
{
    return add_operation(recording, &(struct operation){.kind = kind, .drawing = *drawing}) &&
           ref_take(drawing->destination);
}

void recording_rewind(struct recording *recording, struct recording_state state)
{
    for (const struct operation *last = recording->state.last; last != state.last; last = last->previous) {
        if (last->kind != OPERATION_FILTER) {
            ref_drop(last->drawing.destination);
            continue;
        }
        FOR_EACH_BIT (unit, pipe_filter_units(&last->step))
            ref_drop(last->step.sources[unit].image);
        ref_drop(last->step.destination);
    }
    *(state.last ? &state.last->next : &recording->first) = NULL;
    recording->state = state;
}

bool recording_begin(struct recording *recording, struct pipe_image *frame, struct pipe_image *copy)
{
    discard_operations(recording);
    recording->state.back_buffer = frame;
    if (!copy)
        return true;
    if (copy->desc.samples > 1) {
        struct pipe_rect whole = rect_of_image(frame);
        pipe_blit(recording->pipe,
                  &(struct pipe_blit){
                      .source.image = frame, .destination.image = copy, .from = whole, .to = whole});
        return true;
    }
    /* The copy is in rows, which is how passes want their sources. */
    recording->state.back_buffer = copy;
    return recording_add_filter(
        recording, &(struct pipe_filter_step){.sources[0].image = frame, .destination = copy}, NULL);
}

struct pipe_image *recording_next_version(struct recording *recording)
{
    struct recording_state *state = &recording->state;
    struct pipe_image **version = &recording->versions[state->version_count % BACK_BUFFER_VERSIONS];
    struct pipe_rect size = rect_of_image(state->back_buffer);
    if (!*version || !rect_equal(rect_of_image(*version), size)) {
        ref_drop(*version);
        *version = pipe_image_create(recording->screen,
                                     &(struct pipe_image_desc){PIPE_FORMAT_RGBX8, size.x1, size.y1, 1, 1});
        if (!*version)
            return NULL;
    }
    state->version_count++;
    return state->back_buffer = *version;
}

bool recording_own_back_buffer(struct recording *recording)
{
    if (recording->state.version_count)
        return true;
    struct pipe_filter_step copy = {.sources[0].image = recording->state.back_buffer, .temporary = true};
    copy.destination = recording_next_version(recording);
    return copy.destination && recording_add_filter(recording, &copy, NULL);
}

static void set_destination(struct pipe_context *pipe, struct pipe_image *image)
{
    int width = image->desc.width, height = image->desc.height;
    pipe_set_framebuffer(pipe,
                         &(struct pipe_framebuffer){
                             .width = width, .height = height, .color_count = 1, .color[0].image = image});
    pipe_set_viewport(pipe, &(struct pipe_viewport){.width = width, .height = height, .depth_far = 1});
    pipe_set_transform(pipe, &(struct pipe_transform){
                                 .modelview = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                                 .projection = {[0] = 2.0F / (float)width,
                                                [5] = -2.0F / (float)height,
                                                [10] = 1,
                                                [12] = -1,
                                                [13] = 1,
                                                [15] = 1},
                             });
}

static void draw(struct pipe_context *pipe, const struct drawing *drawing)
{
    static const enum pipe_primitive modes[] = {[1] = PIPE_POINTS, PIPE_LINES, PIPE_TRIANGLES};
    pipe_set_rasterizer(pipe, &(struct pipe_rasterizer){.line_smooth = true,
                                                        .line_width = drawing->size,
                                                        .point_smooth = true,
                                                        .point_size = drawing->size,
                                                        .point_max = PIPE_MAX_POINT_SIZE,
                                                        .point_attenuation = {1, 0, 0}});
    float current[PIPE_ATTRIB_COUNT][4] = {[PIPE_ATTRIB_EDGE_FLAG] = {1}};
    memcpy(current[PIPE_ATTRIB_COLOR], drawing->color, sizeof drawing->color);
    struct pipe_array arrays[PIPE_ATTRIB_COUNT] = {
        [PIPE_ATTRIB_POSITION] = {
            .pointer = drawing->vertices, .stride = sizeof *drawing->vertices, .size = 2}};
    pipe_draw(pipe,
              &(struct pipe_draw){
                  .enabled = 1 << PIPE_ATTRIB_POSITION,
                  .arrays = arrays,
                  .inputs.current = current,
                  .ranges = &(struct pipe_range){modes[drawing->vertex_count], 0, drawing->vertex_count},
                  .range_count = 1,
              });
}

/* Sends a run of filters, and moves `*next` past it. */
static bool submit_filters(struct recording *recording, const struct operation **next)
{
    const struct operation *first = *next;
    int count = 0;
    for (; *next && (*next)->kind == OPERATION_FILTER; *next = (*next)->next)
        count++;
    struct pipe_filter_step *steps = arena_allocate(&recording->arena, count * sizeof *steps);
    if (!steps)
        return false;
    for (int i = 0; i < count; i++, first = first->next) {
        steps[i] = first->step;
        steps[i].temporary &= !*next;
    }
    pipe_filter_images(recording->pipe, steps, count);
    return true;
}

struct pipe_image *recording_submit(struct recording *recording)
{
    struct pipe_image *result = recording->state.back_buffer;
    for (const struct operation *next = recording->first; next && result;) {
        if (next->kind == OPERATION_FILTER) {
            result = submit_filters(recording, &next) ? result : NULL;
            continue;
        }
        const float *color = next->drawing.color;
        set_destination(recording->pipe, next->drawing.destination);
        if (next->kind == OPERATION_DRAW)
            draw(recording->pipe, &next->drawing);
        else
            pipe_clear(
                recording->pipe,
                &(struct pipe_clear){.color_mask = 15, .color = {color[0], color[1], color[2], color[3]}});
        next = next->next;
    }
    discard_operations(recording);
    return result;
}
