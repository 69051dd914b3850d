#include "pipe/tally.h"

#include "stream/assemble.h"

#include <math.h>
#include <stdlib.h>

static atomic_bool counting;

void tally_switch(bool on) { counting = on; }
bool tally_is_on(void) { return counting; }

struct tally_size tally_size(int kind, double count, double rows)
{
    switch (kind) {
    case PIPE_POINTS:
    case PIPE_LINE_LOOP: return (struct tally_size){count, count};
    case PIPE_LINE_STRIP: return (struct tally_size){count, count + 1};
    case PIPE_LINES:
    case PIPE_QUADS: return (struct tally_size){count, 2 * count};
    case PIPE_TRIANGLES: return (struct tally_size){count, 3 * count};
    case PIPE_POLYGON: return (struct tally_size){count - 2, count};
    case TALLY_GRID: return (struct tally_size){2 * (count - 1) * (rows - 1), count * rows};
    /* The paper prints s(s - 1) / 2, which would give a single triangle one vertex. */
    case TALLY_PATCH: return (struct tally_size){(count - 1) * (count - 1), count * (count + 1) / 2};
    default: return (struct tally_size){count, count + 2};
    }
}

static struct tally_size size_of_range(const struct pipe_range *range)
{
    double count = pipe_primitive_count(range);
    if (!count)
        return (struct tally_size){0};
    bool quads = range->mode == PIPE_QUADS || range->mode == PIPE_QUAD_STRIP;
    return tally_size(range->mode, range->mode == PIPE_POLYGON ? range->count : quads ? 2 * count : count, 0);
}

/* Negative when memory runs out. */
static double count_distinct(const struct pipe_draw *draw, const void *indices, uint32_t last_vertex)
{
    const struct pipe_range *end = draw->ranges + draw->range_count;
    size_t size = pipe_type_size(draw->indices.type), distinct = 0;
    uint32_t low = UINT32_MAX, high = 0;
    for (const struct pipe_range *range = draw->ranges; range < end; range++)
        for (size_t i = 0; i < range->count; i++) {
            uint32_t index = pipe_index_at(indices, range->start + i, size);
            low = MIN(low, index);
            high = MAX(high, index);
        }
    high = MIN(high, last_vertex);
    if (low > high)
        return 0;
    uint8_t *seen = calloc((high - low) / 8 + 1, 1);
    if (!seen)
        return -1;
    for (const struct pipe_range *range = draw->ranges; range < end; range++)
        for (size_t i = 0, used = (size_t)size_of_range(range).vertices; i < used; i++) {
            uint32_t bit = pipe_index_at(indices, range->start + i, size) - low;
            if (bit > high - low)
                continue;
            distinct += !(seen[bit / 8] >> bit % 8 & 1);
            seen[bit / 8] |= 1 << bit % 8;
        }
    free(seen);
    return (double)distinct;
}

/* GL has no triangular patch, so one is known by its counts. Smaller ones have those of short strips. */
static bool is_patch(const struct tally_row *row)
{
    double side = floor(sqrt(row->parts)) + 1;
    struct tally_size patch = tally_size(TALLY_PATCH, side, 0);
    return side > 3 && row->parts == patch.parts && row->vertices == patch.vertices;
}

bool tally_draw(struct pipe_tally *tally, const struct pipe_draw *draw, const void *indices,
                uint32_t last_vertex)
{
    static _Atomic uint64_t serial;
    *tally = (struct pipe_tally){.list = draw->list, .serial = ++serial};
    if (draw->is_grid) {
        struct tally_size grid = tally_size(TALLY_GRID, draw->ranges->count / 2.0, draw->range_count + 1.0);
        tally->kinds[TALLY_GRID] = (struct tally_row){grid.parts > 0, grid.parts, grid.vertices};
        tally->vertices_given = grid.vertices;
        return true;
    }
    for (const struct pipe_range *range = draw->ranges; range < draw->ranges + draw->range_count; range++) {
        struct tally_size size = size_of_range(range);
        struct tally_row *row = &tally->kinds[range->mode];
        *row = (struct tally_row){row->primitives + (size.parts > 0), row->parts + size.parts,
                                  row->vertices + size.vertices};
        tally->vertices_given += size.vertices;
    }
    if (!indices || !tally->vertices_given)
        return true;

    /* The ranges of an indexed draw have one mode. */
    struct tally_row *row = &tally->kinds[draw->ranges->mode];
    row->vertices = count_distinct(draw, indices, last_vertex);
    if (row->vertices < 0)
        return false;
    if (draw->ranges->mode >= PIPE_TRIANGLES && draw->ranges->mode <= PIPE_TRIANGLE_STRIP && is_patch(row)) {
        tally->kinds[TALLY_PATCH] = (struct tally_row){1, row->parts, row->vertices};
        *row = (struct tally_row){0};
    }
    return true;
}
