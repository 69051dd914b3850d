#include "raster/lazy/list.h"

#include "raster/fragment/depth.h"
#include "raster/tile/clear.h"

enum { MAX_VECTORS = 64, SPARE_VECTORS = 2 /* for changes of state within a segment */ };

/* Each lane is a triangle. Depths are times the list's sign, so that the least wins. */
struct triangles {
    struct {
        vi x, y, constant;
    } edges[3];
    struct plane depth;
};

struct triangle_list {
    int count, capacity;
    int32_t cleared;
    float sign;
    struct depth_range range;
    struct pipe_rect bounds;
    /* For each vector: a bit for each column of blocks that it reaches, then for each row. */
    _Alignas(64) int32_t spans[MAX_VECTORS];
    struct triangles vectors[];
};

size_t triangle_list_bytes(const struct tile_targets *targets, const struct pipe_pass *pass)
{
    size_t capacity = SPARE_VECTORS;
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        struct bin_range range = bins_of_tile(segment->result, targets->x, targets->y);
        capacity += DIVIDE_UP(range.end - range.first, LANES);
    }
    return capacity <= MAX_VECTORS ? sizeof(struct triangle_list) + capacity * sizeof(struct triangles) : 0;
}

/* Bits `first` to `first + more`. Only the low four bits of each argument count. */
static vi span_bits(vi first, vi more) { return (bit_of_sixteen(more) * 2 - 1) * bit_of_sixteen(first); }

/* Returns false if a depth may be NaN, which has no place in an order. */
static bool add_triangles(struct triangle_list *list, struct rasterizer *rasterizer,
                          const struct setup_request *request)
{
    struct setup setup;
    vi live = lanes_of_bits(
        setup_primitives(&setup, request, &rasterizer->outlines, &rasterizer->primitives, 0), 0);
    struct triangles *triangles = &list->vectors[list->count];
    UNROLLED
    for (int k = 0; k < 3; k++) {
        const struct edges *edges = &rasterizer->outlines.edges[k];
        triangles->edges[k].x = vi_load(edges->ddx) & live;
        triangles->edges[k].y = vi_load(edges->ddy) & live;
        triangles->edges[k].constant = vi_load(edges->constant) & live;
    }
    triangles->depth = plane_scale(setup.depth, vf_splat(list->sign));
    vi boxes = vi_load(rasterizer->outlines.boxes);
    list->spans[list->count++] =
        vi_or_lanes((span_bits(boxes, boxes >> 8) | span_bits(boxes >> 4, boxes >> 16) << 16) & live);
    vf size = vf_abs(setup.depth.ddx) + vf_abs(setup.depth.ddy) + vf_abs(setup.depth.constant);
    return !vi_signs(live & ~(size < 0x1p60F));
}

/* 0 unless the result is simply the least or the greatest depth. */
static float sign_of(const struct fragment_variant *variant)
{
    enum pipe_compare func = variant->key.depth_func;
    if (variant->key.shape != SHAPE_TRIANGLE || !variant->early.depth_write)
        return 0;
    return func == PIPE_LESS || func == PIPE_LEQUAL      ? 1.0F
           : func == PIPE_GREATER || func == PIPE_GEQUAL ? -1.0F
                                                         : 0;
}

static bool add_entries(struct triangle_list *list, struct rasterizer *rasterizer,
                        const struct tile_targets *targets, const struct bins *bins, struct bin_range range)
{
    while (range.first < range.end) {
        const struct bin_group *group = &bins->groups[range.first->group];
        if (group->clear) {
            struct clear_effect effect = tile_clear_effect(targets, group->clear, TARGET_DEPTH);
            if (!effect.complete || list->count)
                return false;
            list->cleared = (int32_t)effect.value.words[0];
            range.first++;
            continue;
        }
        const struct setup_request request = {group->state,
                                              bins,
                                              range.first,
                                              bins_count_alike(bins, range),
                                              bounds_in_tile(group->state, targets->x, targets->y),
                                              targets->y,
                                              vi_splat(targets->x)};
        float sign = sign_of(group->state->variant);
        if (list->cleared < 0 || sign == 0 || list->count == list->capacity ||
            (list->count && (sign != list->sign || !rect_equal(list->bounds, request.bounds))))
            return false;
        list->bounds = request.bounds;
        list->sign = sign;
        list->range = group->state->depth_range;
        if (!add_triangles(list, rasterizer, &request))
            return false;
        range.first += request.count;
    }
    return true;
}

bool triangle_list_make(struct triangle_list *list, size_t bytes, struct rasterizer *rasterizer,
                        const struct tile_targets *targets, const struct pipe_pass *pass)
{
    *list = (struct triangle_list){.capacity = (int)((bytes - sizeof *list) / sizeof *list->vectors),
                                   .cleared = -1};
    bool listed = true;
    for (const struct pipe_segment *segment = pass->segments; listed && segment; segment = segment->next)
        listed = add_entries(list, rasterizer, targets, segment->result,
                             bins_of_tile(segment->result, targets->x, targets->y));
    return listed && list->cleared >= 0;
}

/* The blocks that hold `size` texels from `first` on, as bits. */
ALWAYS_INLINE uint32_t blocks_from(int first, int size)
{
    return (1U << MAX(first, 0) / BLOCK_SIZE | 1U << (first + size - 1) / BLOCK_SIZE) & 0xffff;
}

/* A bit for each vector that may touch the texels. */
ALWAYS_INLINE uint64_t find_near(const struct triangle_list *list, int x, int y, int size)
{
    const vi span = vi_splat((int32_t)(blocks_from(x, size) | blocks_from(y, size) << 16));
    uint64_t near = 0;
    for (int first = 0; first < list->count; first += LANES)
        near |= (uint64_t)vi_signs((vi)((vs)(vi_load(list->spans + first) & span) == 0) == 0) << first;
    return near;
}

ALWAYS_INLINE quarter read_texels(const struct triangle_list *list, int x, int y, int size)
{
    const vf cleared =
        vf_splat(depth_from_words(vi_splat(list->cleared), list->range.is_float)[0] * list->sign);
    vf least[4] = {cleared, cleared, cleared, cleared};
    for (uint64_t left = find_near(list, x, y, size); left; left &= left - 1) {
        const struct triangles *triangles = &list->vectors[__builtin_ctzll(left)];
        UNROLLED
        for (int corner = 0; corner < size * size; corner++) {
            vi covered = vi_splat(-1);
            UNROLLED
            for (int k = 0; k < 3; k++)
                covered &= triangles->edges[k].x * x + triangles->edges[k].y * y +
                           triangles->edges[k].constant + (triangles->edges[k].x & -(corner % 2)) +
                           (triangles->edges[k].y & -(corner / 2));
            vf depth = plane_at(triangles->depth, vf_splat((float)(x + corner % 2)),
                                vf_splat((float)(y + (corner > 1))));
            least[corner] = vf_min(vf_select(covered, depth, cleared), least[corner]);
        }
    }

    /* Takes the least over all lanes, for each corner at once. */
    vi corners[4];
    UNROLLED
    for (int corner = 0; corner < 4; corner++)
        corners[corner] = (vi)least[size > 1 ? corner : 0];
    vi_transpose(corners);
    vf depths = vf_min(vf_min((vf)corners[0], (vf)corners[1]), vf_min((vf)corners[2], (vf)corners[3]));
    UNROLLED
    for (int q = 1; q < QUARTERS; q++)
        depths = vf_min(depths, (vf)vi_repeat_quarter(((const quarter *)&depths)[q]));
    const vi columns = x + (vi_lane_numbers() & (size - 1)), rows = y + (vi_lane_numbers() >> 1 & (size - 1));
    vi inside = (columns >= list->bounds.x0) & (columns < list->bounds.x1) & (rows >= list->bounds.y0) &
                (rows < list->bounds.y1);
    vi result = vi_select(inside, depth_words(list->range, depths * list->sign), vi_splat(list->cleared));
    return __builtin_shufflevector(result, result, 0, 1, 2, 3);
}

quarter triangle_list_read(const struct triangle_list *list, int x, int y, bool single)
{
    return single ? read_texels(list, x, y, 1) : read_texels(list, x, y, 2);
}
