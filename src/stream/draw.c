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

NEVER_INLINE const struct pipe_tally *take_tally(struct pipe_context *context, const struct pipe_draw *draw,
                                                 const struct pipe_vertices *vertices)
{
    struct pipe_tally *tally = encoder_allocate(context, sizeof *tally);
    /* The capture may have expanded sparse indices, once it found them valid. */
    const struct pipe_array *array = &draw->indices;
    const char *indices = array->buffer
                              ? (const char *)pipe_buffer_read(array->buffer) + (uintptr_t)array->pointer
                              : array->pointer;
    if (tally && tally_draw(tally, draw, array->size ? indices : NULL,
                            vertices->indices ? vertices->last_vertex : UINT32_MAX))
        return tally;
    context->faults |= PIPE_FAULT_MEMORY;
    return NULL;
}

/* Fills in a draw's command, and returns the stream's copy of its ranges; NULL if nothing can be drawn. */
ALWAYS_INLINE const struct pipe_range *start_draw(struct pipe_context *context, const struct pipe_draw *draw,
                                                  struct pipe_command *command)
{
    uint32_t attribs = snapshot_draw_state(context, command);
    if (!attribs)
        return NULL;
    struct capture capture = lasting_capture(context, attribs);
    command->vertices = capture_arrays(&capture, draw);
    size_t range_bytes = draw->range_count * sizeof *draw->ranges;
    void *ranges = command->vertices ? encoder_allocate(context, range_bytes) : NULL;
    if (UNLIKELY(context->tallies) && ranges)
        command->tally = take_tally(context, draw, command->vertices);
    return ranges ? memcpy(ranges, draw->ranges, range_bytes) : NULL;
}

/* Instances share their state and arrays. They come in batches, between which the pass may end. */
NEVER_INLINE void draw_instances(struct pipe_context *context, const struct pipe_draw *draw)
{
    uint64_t cost = COMMAND_COST;
    for (uint32_t i = 0; i < draw->range_count; i++)
        cost += draw->ranges[i].count;
    uint64_t batch = DIVIDE_UP(CACHED_PASS_COST, cost);

    for (uint64_t first = 0; first <= draw->last_instance; first += batch) {
        struct pipe_command common = {.kind = PIPE_COMMAND_DRAW};
        const struct pipe_range *ranges = start_draw(context, draw, &common);
        if (!ranges)
            return;
        for (uint64_t instance = first; instance <= MIN(first + batch - 1, draw->last_instance); instance++) {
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
    if (UNLIKELY(draw->instanced || draw->last_instance))
        return draw_instances(context, draw);
    struct pipe_command command = {.kind = PIPE_COMMAND_DRAW};
    const struct pipe_range *ranges = start_draw(context, draw, &command);
    if (ranges)
        add_slices(context, &command, ranges, draw->range_count);
}

void pipe_draw_mesh(struct pipe_context *context, struct pipe_mesh *mesh, struct pipe_inputs inputs)
{
    /* Meshes cost less than other draws: they are already assembled, and much of them is often unseen. */
    enum { CLUSTERS_IN_A_SLICE = 2 * SEGMENT_COST / CLUSTER_VERTICES };
    struct pipe_command command = {.kind = PIPE_COMMAND_MESH};
    uint32_t attribs = mesh->cluster_count ? snapshot_draw_state(context, &command) : 0;
    if (!attribs)
        return;
    struct capture capture = lasting_capture(context, attribs);
    command.vertices = capture_mesh(&capture, mesh, inputs);
    for (uint32_t done = 0; command.vertices && done < mesh->cluster_count; done += command.cluster_count) {
        command.clusters = mesh->clusters + done;
        command.tally = done ? NULL : mesh->tally;
        command.cluster_count = MIN(mesh->cluster_count - done, CLUSTERS_IN_A_SLICE);
        encoder_add_command(context, &command,
                            (size_t)mesh->vertex_count * command.cluster_count / (2 * mesh->cluster_count));
    }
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
