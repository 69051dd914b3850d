#include "raster/tile/spans.h"

#include "util/shortcuts.h"

enum { SMALL_BOX_SIZE = 4, SMALL_BOX_BLOCKS = 4 /* on average */ };

/* The numbers of the blocks in a box of each width, from that of its first. */
#define BOX_ROW(width, y) BOX_ROW_##width((y)*TILE_BLOCKS_ACROSS)
#define BOX_ROW_1(first) (first)
#define BOX_ROW_2(first) (first), (first) + 1
#define BOX_ROW_3(first) BOX_ROW_2(first), (first) + 2
#define BOX_ROW_4(first) BOX_ROW_3(first), (first) + 3
#define BOX(width)                                                                                           \
    {                                                                                                        \
        BOX_ROW(width, 0), BOX_ROW(width, 1), BOX_ROW(width, 2), BOX_ROW(width, 3)                           \
    }

struct queued_block *spans_list_boxes(const struct outlines *outlines, unsigned lanes,
                                      struct queued_block *list)
{
    typedef uint16_t indices __attribute__((vector_size(2 * SMALL_BOX_SIZE * SMALL_BOX_SIZE), aligned(1)));
    static const indices box_indices[SMALL_BOX_SIZE] = {BOX(1), BOX(2), BOX(3), BOX(4)};
    vi boxes = vi_load(outlines->boxes);
    if (vi_signs((boxes >> 8 & -SMALL_BOX_SIZE % 256U * 0x101) > 0) & lanes)
        return NULL;
    int count = 0;
    FOR_EACH_BIT (lane, lanes) {
        struct box box = outlines->boxes[lane];
        *(indices *)(list + count) = box_indices[box.more_columns] + (uint16_t)(lane << 8 | box.first);
        count += (box.more_columns + 1) * (box.more_rows + 1);
    }
    return count <= SMALL_BOX_BLOCKS * __builtin_popcount(lanes) ? list + count : NULL;
}

/* Where an edge crosses a row of blocks, as the first column past it. */
struct crossing {
    vf column, step;
    vi ends; /* the inside is before it */
};

/* `reach` goes from a block's first pixel to the sample that decides, and `safe` is the side to err on. */
ALWAYS_INLINE struct crossing find_crossing(const struct edges *edges, const int32_t *reach, float safe,
                                            vf first_row)
{
    vf x = vf_from_int(vi_load(edges->ddx)), y = vf_from_int(vi_load(edges->ddy)),
       value = vf_from_int(vi_load(edges->constant) + vi_load(reach));
    /* Values are integers, so half a unit changes no sign. That leaves room to give a horizontal edge a
     * slight slope, and so divide by it. The other term covers rounding. */
    value += 0.5F + (vf_abs(value) + (vf_abs(x) + vf_abs(y)) * TILE_SIZE) * (safe * 0x1p-19F);
    x = vf_select(x == 0, vf_splat(0x1p-8F), x);
    vf scale = -1 / x, step = y * scale;
    return (struct crossing){value * (scale / BLOCK_SIZE) + step * first_row + 1, step, x > 0};
}

ALWAYS_INLINE void find_spans(struct spans *restrict spans, const struct outlines *outlines, unsigned lanes,
                              int edge_count, bool covered)
{
    vi boxes = vi_load(outlines->boxes), more_rows = boxes >> 16 & lanes_of_bits(lanes, 0);
    vf left = vf_from_int(boxes & 15), right = left + vf_from_int((boxes >> 8 & 15) + 1);
    struct crossing crossings[MAX_EDGES];
    UNROLLED
    for (int k = 0; k < edge_count; k++) {
        const struct edges *edges = &outlines->edges[k];
        crossings[k] = find_crossing(edges, covered ? edges->most : edges->least, covered ? 1 : -1,
                                     vf_from_int(boxes >> 4 & 15));
    }
    for (int row = 0; vi_signs(more_rows) != ALL_LANES;) {
        for (int end_row = row + 4; row < end_row; row++, more_rows -= 1) {
            /* All bits set is a NaN, which these pass over. */
            vf first = left, end = right;
            UNROLLED
            for (int k = 0; k < edge_count; k++) {
                first = vf_max((vf)((vi)crossings[k].column | crossings[k].ends), first);
                end = vf_min((vf)((vi)crossings[k].column | ~crossings[k].ends), end);
                crossings[k].column += crossings[k].step;
            }
            first = vf_min(first, right);
            vi_store(spans->first[row], vi_truncate(first));
            vi_store(spans->end[row], vi_truncate(vf_select(more_rows, first, vf_max(end, first))));
        }
    }
}

void spans_find_touched(struct spans *spans, const struct outlines *outlines, unsigned lanes)
{
    if (outlines->edge_count == 3)
        find_spans(spans, outlines, lanes, 3, false);
    else
        find_spans(spans, outlines, lanes, 4, false);
}

void spans_find_covered(struct spans *spans, const struct outlines *outlines, unsigned lanes)
{
    if (outlines->edge_count == 3)
        find_spans(spans, outlines, lanes, 3, true);
    else
        find_spans(spans, outlines, lanes, 4, true);
}

void spans_trim_hidden(struct spans *restrict spans, const struct rasterizer *rasterizer, int lane)
{
    const struct box box = rasterizer->outlines.boxes[lane];
    const struct plane_equation *depth = &rasterizer->primitives.depth[rasterizer->slots_used + lane].plane;
    /* A little more than the step to a block's nearest pixel, for the rounding of steep planes. */
    float start = depth->constant + (MIN(depth->ddx, 0) + MIN(depth->ddy, 0)) * (BLOCK_SIZE - 0.99F);
    vf nearest[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h)
        nearest[h] = start + depth->ddx * vf_from_int((vi_lane_numbers() + h * LANES) * BLOCK_SIZE);
    for (int row = 0, index = box.first & -TILE_BLOCKS_ACROSS; row <= box.more_rows;
         row++, index += TILE_BLOCKS_ACROSS) {
        vi hidden[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h)
            hidden[h] = nearest[h] + depth->ddy * vf_splat(tile_columns[block_y(index)]) >
                        vf_load(rasterizer->coarse.farthest + index + h * LANES);
        unsigned end = 1U << spans->end[row][lane], all = end - (1U << spans->first[row][lane]),
                 left = all & ~pixels_of_signs(hidden);
        shortcut_count(SHORTCUT_COARSE_DEPTH, __builtin_popcount(all & ~left));
        int first = spans->first[row][lane] = __builtin_ctz(left | end);
        spans->end[row][lane] = MAX(first, 31 - __builtin_clz(2 * left + 1));
    }
}
