/* What the files of the filter share.
 *
 * A step is first planned: the column and row programs run once, and their coordinates become tables of
 * texels. Whether a tap is a plain load, a halving or a gather is read from its tables, so it holds for any
 * arithmetic that led to them, and every way of fetching gives the same bits.
 *
 * Then threads take spans of a few tiles. Consecutive steps that read only their own pixel of one another's
 * results form a group, which runs band by band within the span, while the rows are still in cache. */
#pragma once

#include "exec/batch.h"
#include "pipe/filter.h"
#include "raster/sampler/wrap.h"

enum {
    SPAN_PIXELS = EXEC_MAX_LANES,
    SPAN_TILES = SPAN_PIXELS / TILE_SIZE,
    SPAN_VECTORS = SPAN_PIXELS / LANES,
    BAND_ROWS = 16,
    MAX_GROUP = 8,
    UNTILED_BAND = MAX_GROUP,
    LANE_MULTIPLE = 16, /* of a program's batch; the tables are padded to it */
};

/* For each column or row of the destination: the two that it lies between in the source, and the second's
 * weight out of 256. */
struct tap_table {
    int32_t *texels[2], *weights;
};

struct tap {
    const struct image *image;
    struct tap_table tables[SPLIT_AXES];
    /* For each vector of columns in each of `texels`: 1 or 2 if it rises evenly by that, or else 0. */
    uint8_t *strides[2];
    bool blends_columns;
    bool own_pixel;
    int band; /* the step of the group whose band holds the source, or UNTILED_BAND; -1 if its rows do */
};

enum result_place { RESULT_IN_IMAGE, RESULT_IN_BAND, RESULT_IN_FRAME };

struct step_plan {
    const struct pipe_filter_step *step;
    const struct split *split; /* NULL for a copy */
    struct image *destination;
    enum result_place place;
    float *values[SPLIT_AXES][SPLIT_MAX_VALUES];
    struct tap taps[SPLIT_MAX_TAPS];
    uint32_t scattered_units;    /* those that are read anywhere but at the pixel itself */
    const struct image *untiled; /* a source that goes from its tiles to a band, and needs no rows; or NULL */

    /* A tile's hash comes from this, and from the tiles of each unit that it can reach. */
    struct hash hash;
    int producers[SPLIT_UNITS]; /* the step of the group that writes the unit's image, or -1 */
    struct reach {
        int first, last;
    } * reaches[SPLIT_UNITS][SPLIT_AXES]; /* by tile; NULL if `hash` covers the unit */
};

/* What a tap last fetched for one run of columns. */
struct tap_cache {
    _Alignas(64) uint32_t words[SPAN_PIXELS];
    struct blended_row {
        vus even[SPAN_VECTORS], odd[SPAN_VECTORS]; /* bytes times 256 */
    } blended[2];
    int words_row, blended_rows[2];
    bool in_place;
};

struct filter_work {
    union {
        _Alignas(64) uint32_t bands[MAX_GROUP + 1][BAND_ROWS][SPAN_PIXELS];
        float inputs[4 * VARYING_SLOTS][SPAN_PIXELS]; /* while planning */
    };
    _Alignas(64) float outputs[4][SPAN_PIXELS];
    _Alignas(64) float coordinates[SPAN_PIXELS];
    _Alignas(64) uint32_t words[SPAN_PIXELS];
    struct colors colors[SPAN_VECTORS];
    struct tap_cache caches[SPLIT_MAX_TAPS];
    float constants[4 * PROGRAM_MAX_PARAMETERS + SPLIT_MAX_VALUES];
};

static inline struct pipe_memory filter_band(struct filter_work *work, unsigned index)
{
    return (struct pipe_memory){work->bands[index], sizeof(uint32_t[SPAN_PIXELS]), PIPE_LAYOUT_NATIVE};
}

/* plan.c. Returns false when memory runs out. */
bool filter_plan(struct scratch *scratch, struct arena *arena, const struct pipe_filter_step *step,
                 struct step_plan *plan);

/* hash.c. The sources that the group does not write must be final, and `producers` set. */
bool filter_hash_plan(struct arena *arena, struct step_plan *plan);
/* `earlier` holds this tile's hashes from the earlier steps of the group. */
struct hash filter_hash_tile(const struct step_plan *plan, const struct hash *earlier, int tile_x,
                             int tile_y);

/* For an image of one pixel, such as a frame's mean: its sources change far more often than it does. */
void filter_hash_contents(struct image *image);

/* fetch.c. A cache serves `vectors` of columns from `x` on. */
void tap_begin(const struct tap *tap, struct tap_cache *cache, int x, int vectors);
const uint32_t *tap_fetch(const struct tap *tap, struct tap_cache *cache, int x, int vectors, int y);
/* A texture instruction that is not a tap. */
void filter_sample(struct scratch *scratch, const struct pipe_filter_step *step,
                   const struct exec_request *sample, int lanes);

/* table.c */
void filter_look_up(const struct pipe_filter_source *source, bool in_texels,
                    const struct exec_request *sample, int lanes);

/* shade.c. The rectangle is inside one band of one span. */
void filter_shade(struct scratch *scratch, const struct step_plan *plan, struct pipe_rect rect,
                  struct pipe_memory to);

/* Rows are stored from the bottom. `flips` is for an axis whose coordinates start at the top. */
ALWAYS_INLINE struct texels filter_find_texels(const struct pipe_filter_source *source, bool in_texels,
                                               int axis, bool flips, vf coordinate)
{
    int count = pipe_image_extent(source->image, axis);
    vf position = in_texels && source->wrap == PIPE_WRAP_EDGE
                      ? coordinate * (float)TEXEL
                      : wrap_coordinate(in_texels ? coordinate / (float)count : coordinate, source->wrap,
                                        vf_splat((float)(count * TEXEL)));
    struct texels texels =
        find_texels(position, source->wrap, count, (float)(count * TEXEL), 0, source->filter);
    if (source->filter == PIPE_FILTER_NEAREST)
        texels.fraction = vi_splat(0);
    if (flips)
        return (struct texels){count - 1 - texels.first, count - 1 - texels.second, texels.fraction};
    return texels;
}
