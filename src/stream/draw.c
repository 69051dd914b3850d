/* Records the commands that draw. */
#include "pipe/rect.h"
#include "pipe/tally.h"
#include "stream/encoder.h"
#include "stream/mesh.h"

enum { PIXELS_FOR_A_VERTEX = 256 };

static struct capture lasting_capture(struct pipe_context *context, uint32_t attribs)
{
    return (struct capture){context, &context->pass->arena, true, attribs};
}

/* Cuts the draw into slices that fill segments, so that its geometry is processed in parallel. */
static void add_slices(struct pipe_context *context, struct pipe_command *command,
                       const struct pipe_range *ranges, uint32_t range_count)
{
    /* The stipple's count runs on along a strip. */
    bool divisible = !command->pixel_state->rasterizer->line_stipple;
    size_t cost = 0;
    command->slice = (struct pipe_slice){.ranges = ranges};
    for (const struct pipe_range *range = ranges; range < ranges + range_count; range++) {
        uint32_t total = pipe_primitive_count(range);
        size_t cost_each = range->mode == PIPE_QUADS                                      ? 4
                           : range->mode == PIPE_TRIANGLES && !command->vertices->indices ? 3
                                                                                          : 2;
        for (uint32_t done = 0; done < total;) {
            uint32_t count = divisible ? MIN(total - done, SEGMENT_COST / 2) : total;
            done += count;
            command->slice.count += count;
            cost += count * cost_each;
            if (cost >= SEGMENT_COST) {
                encoder_add_command(context, command, cost);
                command->slice = (struct pipe_slice){range, done, 0};
                command->tally = NULL;
                cost = 0;
            }
        }
    }
    if (command->slice.count)
        encoder_add_command(context, command, cost);
}

const void *draw_indices(const struct pipe_draw *draw)
{
    const struct pipe_array *array = &draw->indices;
    if (!array->size)
        return NULL;
    return array->buffer ? (const char *)pipe_buffer_read(array->buffer) + (uintptr_t)array->pointer
                         : array->pointer;
}

NEVER_INLINE const struct pipe_tally *take_tally(struct pipe_context *context, const struct pipe_draw *draw,
                                                 uint32_t last_vertex)
{
    struct pipe_tally *tally = encoder_allocate(context, sizeof *tally);
    if (tally && tally_draw(tally, draw, draw_indices(draw), last_vertex))
        return tally;
    context->faults |= PIPE_FAULT_MEMORY;
    return NULL;
}

/* Fills in a draw's command, and returns the stream's copy of its ranges; NULL if nothing can be drawn. */
ALWAYS_INLINE const struct pipe_range *start_draw(struct pipe_context *context, const struct pipe_draw *draw,
                                                  const struct pipe_draw *tallied,
                                                  struct pipe_command *command)
{
    uint32_t attribs = snapshot_draw_state(context, command);
    if (!attribs)
        return NULL;
    struct capture capture = lasting_capture(context, attribs);
    const struct pipe_vertices *vertices = command->vertices = capture_arrays(&capture, draw);
    size_t range_bytes = draw->range_count * sizeof *draw->ranges;
    void *ranges = vertices ? encoder_allocate(context, range_bytes) : NULL;
    /* The capture has no limit to give if it expanded the indices, or saw only some of them. */
    if (ranges && UNLIKELY(context->pass->counted) && tallied)
        command->tally = take_tally(
            context, tallied, vertices->indices && tallied == draw ? vertices->last_vertex : UINT32_MAX);
    return ranges ? memcpy(ranges, draw->ranges, range_bytes) : NULL;
}

static uint64_t count_elements(const struct pipe_draw *draw)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < draw->range_count; i++)
        count += draw->ranges[i].count;
    return count;
}

/* Instances share their state and arrays. They come in batches, between which the pass may end. */
void draw_instances(struct pipe_context *context, const struct pipe_draw *draw,
                    const struct pipe_draw *tallied, uint32_t first_instance, uint32_t last_instance)
{
    uint64_t batch = DIVIDE_UP(CACHED_PASS_COST, COMMAND_COST + count_elements(draw));
    for (uint64_t first = first_instance; first <= last_instance; first += batch) {
        struct pipe_command common = {.kind = PIPE_COMMAND_DRAW};
        const struct pipe_range *ranges = start_draw(context, draw, tallied, &common);
        if (!ranges)
            return;
        for (uint64_t instance = first; instance <= MIN(first + batch - 1, last_instance); instance++) {
            struct capture capture = lasting_capture(context, common.vertices->attribs);
            struct pipe_command command = common;
            if (!(command.vertices = capture_instance(&capture, draw, common.vertices, instance)))
                return;
            add_slices(context, &command, ranges, draw->range_count);
        }
    }
}

void pipe_draw(struct pipe_context *context, const struct pipe_draw *draw)
{
    if (UNLIKELY(count_elements(draw) > LARGE_DRAW))
        return draw_in_parts(context, draw);
    if (UNLIKELY(draw->instanced || draw->last_instance))
        return draw_instances(context, draw, draw, 0, draw->last_instance);
    struct pipe_command command = {.kind = PIPE_COMMAND_DRAW};
    const struct pipe_range *ranges = start_draw(context, draw, draw, &command);
    if (ranges)
        add_slices(context, &command, ranges, draw->range_count);
}

static void draw_clusters(struct pipe_context *context, struct pipe_mesh *mesh, struct pipe_inputs inputs,
                          uint32_t first, uint32_t end)
{
    /* Meshes cost less than other draws: they are already assembled, and much of them is often unseen. */
    enum { CLUSTERS_IN_A_SLICE = 2 * SEGMENT_COST / CLUSTER_VERTICES };
    struct pipe_command command = {.kind = PIPE_COMMAND_MESH};
    uint32_t attribs = snapshot_draw_state(context, &command);
    if (!attribs)
        return;
    struct capture capture = lasting_capture(context, attribs);
    command.vertices = capture_mesh(&capture, mesh, inputs);
    for (uint32_t done = first; command.vertices && done < end; done += command.cluster_count) {
        command.clusters = mesh->clusters + done;
        command.tally = done ? NULL : mesh->tally;
        command.cluster_count = MIN(end - done, CLUSTERS_IN_A_SLICE);
        encoder_add_command(context, &command,
                            (size_t)mesh->vertex_count * command.cluster_count / (2 * mesh->cluster_count));
    }
}

void pipe_draw_mesh(struct pipe_context *context, struct pipe_mesh *mesh, struct pipe_inputs inputs)
{
    /* The pass may end between two parts. */
    enum { CLUSTERS_IN_A_PART = 2048 };
    for (uint32_t first = 0; first < mesh->cluster_count; first += CLUSTERS_IN_A_PART)
        draw_clusters(context, mesh, inputs, first, MIN(first + CLUSTERS_IN_A_PART, mesh->cluster_count));
}

uint32_t *pipe_draw_pixels(struct pipe_context *context, const struct pipe_pixels *pixels)
{
    struct pipe_command command = {.kind = PIPE_COMMAND_PIXELS};
    if (pixels->width <= 0 || pixels->height <= 0 || !encoder_begin_commands(context) ||
        !(command.pixel_state = snapshot_pixel_state(context)))
        return NULL;

    size_t count = pixels->image ? 0 : (size_t)pixels->width * pixels->height;
    if (count > PIPE_MAX_IMAGE_TEXELS) {
        context->faults |= PIPE_FAULT_MEMORY;
        return NULL;
    }
    /* Only as many sets of coordinates as are in use. */
    uint32_t units = texcoord_units(command.pixel_state->varyings);
    size_t origin_bytes =
        offsetof(struct pipe_vertex, texcoords) + (units ? 32 - __builtin_clz(units) : 0) * sizeof(float[4]);
    struct pipe_pixels_command *copy = encoder_allocate(context, sizeof *copy + origin_bytes);
    uint32_t *words = count ? encoder_allocate(context, count * sizeof *words) : NULL;
    if (!copy || (count && !words) || !encoder_hold(context, &context->pass->images, pixels->image))
        return NULL;
    pipe_image_mark_used(pixels->image);
    *copy = (struct pipe_pixels_command){*pixels, words};
    copy->pixels.origin = memcpy(copy + 1, pixels->origin, origin_bytes);
    command.pixels = copy;
    /* The segment may start at once: nothing reads the words before the pass ends. */
    encoder_add_command(context, &command, count / PIXELS_FOR_A_VERTEX);
    return words;
}

void pipe_clear(struct pipe_context *context, const struct pipe_clear *clear)
{
    struct pipe_rect rect = bound_scissor(&context->bound);
    if (rect_is_empty(rect) || !encoder_begin_commands(context))
        return;
    struct pipe_clear_command *copy = encoder_allocate(context, sizeof *copy);
    if (!copy)
        return;
    *copy = (struct pipe_clear_command){.clear = *clear, .rect = rect};
    encoder_add_command(context, &(struct pipe_command){.kind = PIPE_COMMAND_CLEAR, .clear = copy}, 0);
}
