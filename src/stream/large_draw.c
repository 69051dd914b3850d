/* Cuts a large draw into parts. Each copies only its own vertices, and the pass may end between two, so the
 * memory that a draw takes does not grow with its size. The parts make the same primitives as the whole. */
#include "stream/encoder.h"

#include <stdlib.h>

/* In vertices or indices. These hold whole primitives of every mode, and an even number of a strip's
 * triangles, which keeps their winding. Parts with indices are larger, since several may have to copy one
 * vertex. */
enum { PART = 3 << 16, INDEXED_PART = LARGE_DRAW };

struct splitter {
    struct pipe_context *context;
    const struct pipe_draw *whole;
    const struct pipe_draw *untallied; /* the model sees the whole draw, with the first part */
    uint32_t instance, part_size;
};

static void draw_part(struct splitter *splitter, const struct pipe_range *ranges, uint32_t count,
                      const uint32_t *indices)
{
    struct pipe_draw part = *splitter->whole;
    part.ranges = ranges;
    part.range_count = count;
    if (indices)
        part.indices = (struct pipe_array){.pointer = indices, .type = PIPE_UINT32, .size = 1};
    draw_instances(splitter->context, &part, splitter->untallied, splitter->instance, splitter->instance);
    splitter->untallied = NULL;
}

/* Each part starts with the last `overlap` vertices of the one before. */
static void split_in_runs(struct splitter *splitter, struct pipe_range range, uint32_t overlap)
{
    for (uint64_t done = 0; done + overlap < range.count; done += splitter->part_size) {
        uint32_t count = MIN(range.count - done, splitter->part_size + overlap);
        draw_part(splitter, &(struct pipe_range){range.mode, range.start + done, count}, 1, NULL);
    }
}

static uint32_t vertex_at(const struct pipe_draw *draw, uint32_t element)
{
    const void *indices = draw_indices(draw);
    return indices ? pipe_index_at(indices, element, (int)pipe_type_size(draw->indices.type)) : element;
}

static void split_loop(struct splitter *splitter, struct pipe_range range)
{
    split_in_runs(splitter, (struct pipe_range){PIPE_LINE_STRIP, range.start, range.count}, 1);
    const uint32_t ends[] = {vertex_at(splitter->whole, range.start + range.count - 1),
                             vertex_at(splitter->whole, range.start)};
    draw_part(splitter, &(struct pipe_range){PIPE_LINE_STRIP, 0, 2}, 1, ends);
}

/* Each part needs the first vertex too, and so gets indices. */
static void split_fan(struct splitter *splitter, struct pipe_range range)
{
    uint32_t *indices = malloc((PART + 2) * sizeof *indices);
    if (!indices) {
        splitter->context->faults |= PIPE_FAULT_MEMORY;
        return;
    }
    indices[0] = vertex_at(splitter->whole, range.start);
    for (uint64_t done = 0; done + 2 < range.count; done += PART) {
        uint32_t count = MIN(range.count - done, PART + 2);
        for (uint32_t i = 1; i < count; i++)
            indices[i] = vertex_at(splitter->whole, range.start + done + i);
        draw_part(splitter, &(struct pipe_range){range.mode, 0, count}, 1, indices);
    }
    free(indices);
}

/* A stipple's count runs on along a strip, and the cuts in a polygon would show in its outline. */
static bool must_stay_whole(const struct pipe_rasterizer *rasterizer, enum pipe_primitive mode)
{
    if (mode == PIPE_LINE_STRIP || mode == PIPE_LINE_LOOP)
        return rasterizer->line_stipple;
    return mode == PIPE_POLYGON && (rasterizer->fill[PIPE_FRONT] != PIPE_FILL_SOLID ||
                                    rasterizer->fill[PIPE_BACK] != PIPE_FILL_SOLID);
}

static void split_range(struct splitter *splitter, struct pipe_range range)
{
    if (must_stay_whole(&splitter->context->bound.rasterizer, range.mode))
        return draw_part(splitter, &range, 1, NULL);
    switch (range.mode) {
    case PIPE_LINE_LOOP: return split_loop(splitter, range);
    case PIPE_TRIANGLE_FAN:
    case PIPE_POLYGON: return split_fan(splitter, range);
    case PIPE_LINE_STRIP: return split_in_runs(splitter, range, 1);
    case PIPE_TRIANGLE_STRIP:
    case PIPE_QUAD_STRIP: return split_in_runs(splitter, range, 2);
    default: return split_in_runs(splitter, range, 0);
    }
}

static void split_instance(struct splitter *splitter)
{
    const struct pipe_range *first = splitter->whole->ranges, *end = first + splitter->whole->range_count;
    for (const struct pipe_range *next; first < end; first = next) {
        uint64_t count = first->count;
        for (next = first + 1; next < end && count + next->count <= splitter->part_size; next++)
            count += next->count;
        if (count > splitter->part_size)
            split_range(splitter, *first);
        else
            draw_part(splitter, first, next - first, NULL);
    }
}

void draw_in_parts(struct pipe_context *context, const struct pipe_draw *draw)
{
    /* A count that is far too large must not be worked through part by part. */
    uint32_t attribs = snapshot_draw_state(context, &(struct pipe_command){0});
    if (!attribs || !capture_ranges_fit(draw, attribs))
        return;
    for (uint64_t instance = 0; instance <= draw->last_instance; instance++)
        split_instance(
            &(struct splitter){context, draw, draw, instance, draw->indices.size ? INDEXED_PART : PART});
}
