/* Lists the blocks that a vector of primitives may touch. A listed block's slot counts from the vector's
 * first.
 */
#pragma once

#include "raster/tile/rasterizer.h"

/* A list may be written this far past its end. */
enum { LIST_SLACK = TILE_BLOCKS_ACROSS };

/* For each row of blocks, from the first in each primitive's box: the first block's column, and the end. */
struct spans {
    _Alignas(64) int32_t first[TILE_BLOCKS_ACROSS][LANES], end[TILE_BLOCKS_ACROSS][LANES];
};

/* Lists every block of the boxes. Returns NULL if they are too large for that to pay. */
struct queued_block *spans_list_boxes(const struct outlines *outlines, unsigned lanes,
                                      struct queued_block *list);

/* These may be wrong on the safe side. */
void spans_find_touched(struct spans *spans, const struct outlines *outlines, unsigned lanes);
void spans_find_covered(struct spans *spans, const struct outlines *outlines, unsigned lanes);

/* Shortens one primitive's spans by the blocks at their ends that are behind everything in them. */
void spans_trim_hidden(struct spans *spans, const struct rasterizer *rasterizer, int lane);

/* These append to a list, and return its end. */
ALWAYS_INLINE struct queued_block *list_run(struct queued_block *list, int lane, int index, int count)
{
    typedef uint16_t row __attribute__((vector_size(2 * TILE_BLOCKS_ACROSS), aligned(1)));
    *(row *)list =
        (row){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + (uint16_t)(lane << 8 | index);
    return list + count;
}

ALWAYS_INLINE struct queued_block *spans_list(const struct spans *spans, struct box box, int lane,
                                              struct queued_block *list)
{
    /* Rows past the box are empty. Four at a time, most primitives take the same number of turns. */
    for (int row = 0, index = box.first & -TILE_BLOCKS_ACROSS; row <= box.more_rows;) {
        UNROLLED
        for (int k = 0; k < 4; k++, row++, index += TILE_BLOCKS_ACROSS)
            list = list_run(list, lane, index + spans->first[row][lane],
                            spans->end[row][lane] - spans->first[row][lane]);
    }
    return list;
}
