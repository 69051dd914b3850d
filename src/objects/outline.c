/* Finds the boxes around an object's draws. */
#include "objects/pose.h"
#include "stream/assemble.h"
#include "stream/encoder.h"

#include <math.h>
#include <stdlib.h>

typedef float float4 __attribute__((vector_size(16)));
typedef int32_t int4 __attribute__((vector_size(16)));

struct extent {
    float4 low, high;
};

/* A NaN is left out: its primitives are not drawn. */
ALWAYS_INLINE void widen(struct extent *extent, float4 point)
{
    int4 low = (int4)extent->low, high = (int4)extent->high;
    extent->low = (float4)(low ^ ((low ^ (int4)point) & (point < extent->low)));
    extent->high = (float4)(high ^ ((high ^ (int4)point) & (point > extent->high)));
}

NEVER_INLINE float4 convert_position(const struct pipe_element *element, const void *address)
{
    float4 position;
    pipe_read_vertex((float *)&position, address, element->size, element->type, element->normalized);
    return position;
}

/* Components past the element's size are arbitrary. */
ALWAYS_INLINE float4 read_position(const struct pipe_element *element, size_t vertex)
{
    const void *address = (const void *)(element->address + vertex * element->stride);
    if (element->type != PIPE_FLOAT)
        return convert_position(element, address);
    float4 position;
    memcpy(&position, address, sizeof position);
    return position;
}

static struct extent widen_by_range(struct extent extent, const struct pipe_vertices *vertices,
                                    const struct pipe_range *range)
{
    const struct pipe_element position = vertices->elements[0];
    struct span span = {range->start, range->start + (range->count - 1)};
    const char *indices = NULL;
    if (vertices->indices) {
        indices = (const char *)vertices->indices + (size_t)range->start * vertices->index_size;
        span = (struct span){UINT32_MAX, 0};
        capture_widen_span(&span, indices, range->count, vertices->index_size);
    }
    if (!indices || span.last - span.first < range->count) {
        for (size_t vertex = span.first; vertex <= MIN(span.last, vertices->last_vertex); vertex++)
            widen(&extent, read_position(&position, vertex));
        return extent;
    }
    for (size_t i = 0; i < range->count; i++) {
        uint32_t vertex = 0;
        memcpy(&vertex, indices + i * vertices->index_size, vertices->index_size);
        if (vertex <= vertices->last_vertex)
            widen(&extent, read_position(&position, vertex));
    }
    return extent;
}

static void add_to_box(struct box *box, int axis, float low, float high)
{
    box->low[axis] = MIN(low, box->low[axis]);
    box->high[axis] = MAX(high, box->high[axis]);
}

/* A range that is cut into slices is measured with its first. */
static bool add_slice(struct box *box, const struct pipe_vertices *vertices, struct pipe_slice slice)
{
    const struct pipe_element *position = &vertices->elements[0];
    struct extent extent = {(float4){0} + INFINITY, (float4){0} - INFINITY};
    const struct pipe_range *range = slice.ranges;
    for (int64_t left = (int64_t)slice.first + slice.count; left > 0; left -= pipe_primitive_count(range++))
        if (range->count && (range > slice.ranges || !slice.first))
            extent = widen_by_range(extent, vertices, range);
    for (int axis = 0; axis < 3; axis++)
        add_to_box(box, axis, axis < position->size ? extent.low[axis] : 0,
                   axis < position->size ? extent.high[axis] : 0);
    return position->size < 4 || (extent.low[3] >= 1 && extent.high[3] <= 1);
}

static bool add_clusters(struct box *box, const struct pipe_cluster *cluster, uint32_t count)
{
    for (; count--; cluster++) {
        if (!(cluster->extent[0] >= 0))
            return false;
        for (int axis = 0; axis < 3; axis++)
            add_to_box(box, axis, cluster->center[axis] - cluster->extent[axis],
                       cluster->center[axis] + cluster->extent[axis]);
    }
    return true;
}

/* Returns false if no box can be known. */
static bool add_command(struct box *box, const struct pipe_command *command)
{
    const struct program *program = command->vertex_state->program;
    const struct pipe_pixel_state *state = command->pixel_state;
    /* Poses follow only the usual way from clip space to the window. */
    if ((program && !program->position_invariant) || state->viewport->flip_y ||
        state->viewport->depth_zero_to_one || state->rasterizer->depth_clamp)
        return false;
    return command->kind == PIPE_COMMAND_MESH ? add_clusters(box, command->clusters, command->cluster_count)
                                              : add_slice(box, command->vertices, command->slice);
}

static int find_reach(const struct pipe_rasterizer *rasterizer)
{
    const float *attenuation = rasterizer->point_attenuation;
    bool varies = rasterizer->program_point_size || attenuation[0] != 1 || attenuation[1] || attenuation[2];
    float point = MAX(varies ? PIPE_MAX_POINT_SIZE : rasterizer->point_size,
                      MAX(rasterizer->point_min, rasterizer->point_fade_threshold));
    return (int)CLAMP(MAX(point, rasterizer->line_width), 0, PIPE_MAX_POINT_SIZE) / 2 + 2;
}

static struct pipe_rect find_window(const struct pipe_pixel_state *state, int reach)
{
    const struct pipe_viewport *viewport = state->viewport;
    int x = CLAMP(viewport->x, -2 * PIPE_MAX_IMAGE_SIZE, 2 * PIPE_MAX_IMAGE_SIZE),
        y = CLAMP(viewport->y, -2 * PIPE_MAX_IMAGE_SIZE, 2 * PIPE_MAX_IMAGE_SIZE);
    return rect_intersect(
        state->scissor,
        (struct pipe_rect){x - reach, y - reach, x + viewport->width + reach, y + viewport->height + reach});
}

static void add_state(struct outline *outline, const struct pipe_command *command, bool first)
{
    const struct pipe_pixel_state *state = command->pixel_state;
    int reach = find_reach(state->rasterizer);
    outline->reach = MAX(outline->reach, reach);
    outline->drawable = rect_union(outline->drawable, find_window(state, reach));
    if (first)
        outline->window = find_window(state, 0);
    outline->shiftable &= rect_equal(outline->window, find_window(state, 0)) &&
                          !command->vertex_state->clip->count &&
                          !(state->program && state->program->outputs & 1 << RESULT_DEPTH);
}

bool outline_starts_part(const struct pipe_command *before, const struct pipe_command *command)
{
    return !before || !command_has_vertices(before) || !before->transform ||
           !same_bytes(before->transform, command->transform, sizeof *command->transform) ||
           !same_bytes(before->pixel_state->viewport, command->pixel_state->viewport,
                       sizeof(struct pipe_viewport));
}

struct outline *outline_create(const struct pipe_command *commands)
{
    size_t parts = 0;
    for (const struct pipe_command *before = NULL, *command = commands; command;
         before = command, command = command->next)
        parts += command_has_vertices(command) && outline_starts_part(before, command);
    struct outline *outline = malloc(sizeof *outline + parts * sizeof *outline->boxes);
    if (!outline)
        return NULL;
    *outline = (struct outline){.bounded = parts, .shiftable = true};
    ref_init(&outline->ref, free);

    for (const struct pipe_command *before = NULL, *command = commands; command;
         before = command, command = command->next) {
        if (!command_has_vertices(command)) {
            outline->bounded = false;
            outline->drawable = rect_union(outline->drawable, command->kind == PIPE_COMMAND_CLEAR
                                                                  ? command->clear->rect
                                                                  : command->pixel_state->scissor);
            continue;
        }
        if (outline_starts_part(before, command))
            outline->boxes[outline->part_count++] =
                (struct box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
        outline->bounded = outline->bounded && add_command(&outline->boxes[outline->part_count - 1], command);
        add_state(outline, command, !before);
    }
    return outline;
}
