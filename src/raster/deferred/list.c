#include "raster/deferred/list.h"

#include "raster/tile/depth.h"
#include "raster/tile/setup.h"

enum { MAX_LISTED = 512, ROUGH_EDGE_SIZE = 1 << 14, FAR_OUTSIDE = 1 << 30 };

/* Each edge carries a term of the depth's plane. */
struct exact_edge {
    int32_t x, y, constant;
    float depth;
};

/* For each edge: its steps, scaled to 16 bits; and a constant that puts it outside all that a footprint may
 * touch. */
enum {
    ROUGH_FIELDS = 2 * 3,
    TRIANGLE_BYTES = 3 * sizeof(struct exact_edge) + ROUGH_FIELDS * sizeof(int32_t)
};

struct triangle_list {
    int count, capacity;
    int32_t cleared;
    struct comparison comparison;
    struct pipe_rect bounds;
    int32_t rough[]; /* a field at a time, and then the exact edges */
};

static struct exact_edge *exact_edges(const struct triangle_list *list)
{
    return (struct exact_edge *)(list->rough + ROUGH_FIELDS * list->capacity);
}

size_t triangle_list_bytes(const struct tile_work *work, const struct pipe_pass *pass)
{
    size_t capacity = LANES;
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        struct bin_range range = bins_of_tile(segment->result, work->tile_x, work->tile_y);
        capacity += range.end - range.first;
    }
    return capacity <= MAX_LISTED ? sizeof(struct triangle_list) + capacity * TRIANGLE_BYTES : 0;
}

static void add_triangles(struct triangle_list *list, struct tile_work *work, const struct bin_entry *entries,
                          int count)
{
    struct setup setup;
    vi live = lanes_of_bits(tile_set_up(&setup, work, vi_splat(work->tile_x), entries, count), 0);
    const vf depth[3] = {setup.depth.x, setup.depth.y, setup.depth.constant};
    UNROLLED
    for (int k = 0; k < 3; k++) {
        const struct edges *edges = &work->outlines.edges[k];
        vi x = vi_load(edges->x), y = vi_load(edges->y), constant = vi_load(edges->constant);
        vi_store_records(exact_edges(list) + 3 * list->count + k, 3 * sizeof(struct exact_edge), x, y,
                         constant, (vi)depth[k]);

        vf scale = ROUGH_EDGE_SIZE / (vf_abs(vf_from_int(x)) + vf_abs(vf_from_int(y)) + 1);
        x = vi_round(vf_from_int(x) * scale);
        y = vi_round(vf_from_int(y) * scale);
        /* Each rounding is off by up to a half for each texel across the tile. */
        constant = vi_round(vf_clamp(vf_from_int(constant) * scale, -FAR_OUTSIDE, FAR_OUTSIDE)) +
                   vi_min(x, vi_splat(0)) + vi_min(y, vi_splat(0)) - (TILE_SIZE + 4);
        int32_t *rough = list->rough + 2 * k * list->capacity + list->count;
        vi_store(rough, vi_join_halves(x, y << 16));
        vi_store(rough + list->capacity, vi_select(live, constant, vi_splat(FAR_OUTSIDE)));
    }
    list->count += count;
}

static bool add_entries(struct triangle_list *list, struct tile_work *work, const struct bins *bins,
                        struct bin_range range)
{
    while (range.first < range.end) {
        const struct bin_group *group = &bins->groups[range.first->group];
        if (group->clear) {
            struct clear_effect effect = tile_clear_effect(work, group->clear, TARGET_DEPTH);
            if (!effect.complete)
                return false;
            list->cleared = (int32_t)effect.value;
            list->count = 0;
            range.first++;
            continue;
        }
        const struct shader *shader = group->shader;
        int count = tile_take_entries(work, bins, range);
        if (list->cleared < 0 || shader->shape != SHAPE_TRIANGLE || !shader->early.depth_write ||
            (list->count &&
             (memcmp(&list->comparison, &shader->depth_comparison, sizeof list->comparison) != 0 ||
              !rect_equal(list->bounds, work->bounds))))
            return false;
        list->bounds = work->bounds;
        list->comparison = shader->depth_comparison;
        add_triangles(list, work, range.first, count);
        range.first += count;
    }
    return true;
}

bool triangle_list_make(struct triangle_list *list, size_t bytes, struct tile_work *work,
                        const struct pipe_pass *pass)
{
    *list = (struct triangle_list){.capacity = (int)((bytes - sizeof *list) / TRIANGLE_BYTES), .cleared = -1};
    bool listed = true;
    for (const struct pipe_segment *segment = pass->segments; listed && segment; segment = segment->next)
        listed = add_entries(list, work, segment->result,
                             bins_of_tile(segment->result, work->tile_x, work->tile_y));
    for (int field = 0; field < ROUGH_FIELDS; field++)
        vi_store(list->rough + field * list->capacity + list->count, vi_splat(field % 2 ? FAR_OUTSIDE : 0));
    work->shader = NULL;
    return listed && list->cleared >= 0;
}

/* A bit for each of up to 64 triangles that may touch the footprint. */
ALWAYS_INLINE uint64_t find_candidates(const struct triangle_list *list, int first, vi place)
{
    uint64_t candidates = 0;
    const ptrdiff_t step = list->capacity;
    for (int at = 0, end = MIN(list->count - first, 64); at < end; at += LANES) {
        const int32_t *rough = list->rough + first + at;
        vi touches = vi_splat(-1);
        UNROLLED
        for (int k = 0; k < 3; k++)
            touches &= vi_multiply_halves(place, vi_load(rough + 2 * k * step)) +
                       vi_load(rough + (2 * k + 1) * step);
        candidates |= (uint64_t)vi_signs(touches) << at;
    }
    return candidates;
}

quarter triangle_list_read(const struct triangle_list *list, int x, int y)
{
    const vi place = vi_splat((x & 0xffff) + y * 65536), across = x + (vi_lane_numbers() & 1),
             up = y + (vi_lane_numbers() >> 1 & 1);
    const vi inside = (across >= list->bounds.x0) & (across < list->bounds.x1) & (up >= list->bounds.y0) &
                      (up < list->bounds.y1);
    vi depths = vi_splat(list->cleared);
    for (int first = 0; first < list->count; first += 64)
        for (uint64_t left = find_candidates(list, first, place); left; left &= left - 1) {
            const struct exact_edge *edges = exact_edges(list) + 3 * (first + __builtin_ctzll(left));
            vi covered = inside;
            UNROLLED
            for (int k = 0; k < 3; k++)
                covered &= edges[k].x * across + edges[k].y * up + edges[k].constant;
            vf depth =
                edges[0].depth * vf_from_int(across) + edges[2].depth + edges[1].depth * vf_from_int(up);
            test_depth(list->comparison, true, &depths, depth_round(depth), covered);
        }
    return __builtin_shufflevector(depths, depths, 0, 1, 2, 3);
}
