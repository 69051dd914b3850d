/* Draws one tile. Primitives are set up and scanned into 4x4 blocks, a vector at a time. The blocks that pass
 * the early tests queue up, from many primitives and shaders, and later go through the stages in batches. */
#pragma once

#include "program/run.h"
#include "raster/color.h"
#include "raster/sampler/sampler.h"
#include "raster/shader.h"

struct tile_targets {
    struct pipe_surface surfaces[TARGET_COUNT];
    int color_count;
    struct signature signature; /* for the tiles that change */
    bool reuse;                 /* every segment is signed */
};

enum {
    MAX_EDGES = 4,
    PRIMITIVE_SLOTS = 256,
    SLOT_STRIDE = PRIMITIVE_SLOTS + 16, /* so that one slot's arrays fall in different cache sets */
    QUEUED_BLOCKS = 4096,               /* at this many, they are shaded */
    COLOR_REGISTERS = 20,
};

/* x * pixel_x + y * pixel_y + constant, at the centres of the tile's pixels. A varying's value is `first`
 * plus that over q. */
struct slot_plane {
    float x, y, constant, first;
};

/* The same in integers, negative inside, for each lane of a vector of primitives. */
struct edges {
    int32_t x[LANES], y[LANES], constant[LANES];
    int32_t as_halves[LANES];                    /* x and y, if they are narrow */
    int32_t least[LANES], most[LANES];           /* over a block's samples, from its first pixel */
    int32_t to_sample[MAX_SAMPLES][LANES];       /* from a pixel's centre */
    int32_t to_sample_twice[MAX_SAMPLES][LANES]; /* the same in both halves, if the edge is narrow */
};

/* Where perspective cannot shift a colour by a quarter of a step, it is a plane in wrapping 16-bit channels,
 * at half scale so that rounding cannot wrap it. */
struct color_planes {
    struct {
        int16_t x[4], y[4];
    } slopes[SLOT_STRIDE];
    struct {
        int16_t constant[4];
        int32_t is_plane, unused;
    } starts[SLOT_STRIDE];
    struct corner_colors {
        int16_t first[4];
    } corners[SLOT_STRIDE];
    struct {
        int16_t second[4], third[4];
    } changes[SLOT_STRIDE]; /* from the first corner, where it is no plane */
};

/* The blocks that a primitive may touch. */
struct box {
    uint8_t place, more_across, more_up, unused;
};

/* The vector of primitives that is being scanned. */
struct outlines {
    _Alignas(64) struct edges edges[MAX_EDGES];
    struct box boxes[LANES];
    int edge_count;
    bool narrow; /* every edge's steps have 16 bits; and with four samples, no depth needs clamping */
};

/* A block's number in the tile, and its primitive. */
struct queued {
    uint8_t place, slot;
};

struct queue {
    int count, run_count;
    bool may_hide, has_black, has_unscaled, colors_vary;
    bool changes_depth; /* a late test may have something to write */
    bool costly;        /* shading a block takes much longer than finding out whether it is hidden */
    struct queued_run {
        const struct shader *shader;
        int first;
    } runs[PRIMITIVE_SLOTS];
    struct queued blocks[QUEUED_BLOCKS + LANES * (TILE_BLOCKS + 1)];
    coverage_bits coverage[QUEUED_BLOCKS + LANES * (TILE_BLOCKS + 1)];
};

struct tile_work;
/* Edges may cross the blocks of the first two. Those of the last are all one primitive's. */
enum scan_list { LIST_NARROW, LIST_WIDE, LIST_COVERED };
typedef void scan_function(struct tile_work *work, enum scan_list list, const struct queued *first,
                           const struct queued *end);

/* The primitives that queued blocks belong to. */
struct primitives {
    _Alignas(64) struct slot_plane depth[SLOT_STRIDE];
    struct slot_plane q[SLOT_STRIDE]; /* in place of `first`, the bits of struct setup's box */
    float depth_to_sample[SLOT_STRIDE][MAX_SAMPLES];
    int32_t back[SLOT_STRIDE];                 /* 1 for a back face */
    struct slot_plane weights[2][SLOT_STRIDE]; /* of the second and third vertex, times q */
    struct color_planes colors[2];
    int32_t black[SLOT_STRIDE]; /* all ones or zero, if the shader adds light */
    struct unscaled_texels {
        int32_t first[SLOT_STRIDE];  /* the one at the tile's first pixel */
        int32_t stride[SLOT_STRIDE]; /* to the one a pixel up; 0 if the texture has to be sampled */
    } unscaled[PIPE_MAX_TEXCOORDS];

    /* Smooth triangles: the coverage by each edge. Lines: the stipple count, then the distance from the
     * middle along and across. Points: the last two are the distance from the centre. Pixels: they are the
     * source's. */
    struct slot_plane shape[3][SLOT_STRIDE];
    float half_length[SLOT_STRIDE]; /* of a line or a point */
    const struct pipe_pixels_command *pixels[SLOT_STRIDE];

    struct slot_plane varyings[MAX_VERTEX_WORDS][SLOT_STRIDE]; /* by a word's place in the vertex */
};

struct coarse_depth {
    bool known, rejects;
    int blocks_written; /* since it was found */
    float farthest[TILE_BLOCKS];
};

struct tile_work {
    const struct tile_targets *targets;
    int tile_x, tile_y;
    uint32_t *blocks[TARGET_COUNT]; /* NULL until the tile is opened for writing */
    uint64_t plain[TARGET_COUNT];   /* each one's cells, when it was opened */
    uint64_t touched;               /* the cells that may have been written */
    const uint32_t *colors_ahead;   /* the scan prefetches these for the shading */
    uint32_t *depth, *stencil;      /* as the shader needs them */

    const struct shader *shader;
    scan_function *scan;
    const struct bins *bins;
    const uint32_t *words;
    struct pipe_rect bounds; /* the shader's, in the tile's pixels */
    bool bounds_cut_blocks, shaded;
    uint64_t samples_passed;

    struct coarse_depth coarse;
    struct outlines outlines;
    int slots_used;
    struct primitives primitives;
    struct queue queue;

    /* The batch, which is a part of the queue. */
    int count;
    const struct queued *queued;
    coverage_bits *coverage;
    bool has_w;
    vf w[BATCH_VECTORS]; /* 1 / q */
    vf coords[3][BATCH_VECTORS];
    struct colors colors[COLOR_REGISTERS][BATCH_VECTORS];
    struct colors leftover[BATCH_VECTORS]; /* for the blocks that the sampler takes pixel by pixel */
    vi replaced[BATCH_VECTORS];            /* depths, or stencil references */
    struct sampler sampler;
    vf program_inputs[PROGRAM_SLOTS * 4][BATCH_VECTORS], program_outputs[5][BATCH_VECTORS];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the indices are declared here. */
#define FOR_EACH_BLOCK(block, work)                                                                          \
    for (ptrdiff_t block = 0, block##_count = (work)->count; block < block##_count; block++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void tile_start_batch(struct tile_work *work, const struct queued *queued,
                                    coverage_bits *coverage, int count)
{
    work->queued = queued;
    work->coverage = coverage;
    work->count = count;
    work->has_w = false;
}

/* A block's first pixel, from the tile's. */
ALWAYS_INLINE int place_x(unsigned place) { return (int)(place % TILE_BLOCKS_ACROSS * BLOCK_SIZE); }
ALWAYS_INLINE int place_y(unsigned place) { return (int)(place / TILE_BLOCKS_ACROSS * BLOCK_SIZE); }

/* Tables, since a load is cheaper than moving a number into a vector and converting it. */
extern HIDDEN const float tile_columns[TILE_SIZE];
extern HIDDEN const float tile_rows[TILE_SIZE * BLOCK_SIZE];
/* A column's number in the four channels of a pixel, and a row's in those of two. */
extern HIDDEN const int16_t tile_column_channels[TILE_SIZE * 4];
extern HIDDEN const int16_t tile_row_channels[TILE_SIZE * 8];
extern HIDDEN const int32_t tile_places_as_halves[TILE_BLOCKS];

ALWAYS_INLINE vf pixel_x(unsigned place)
{
    return (vf)vi_repeat_quarter(*(const quarter *)(tile_columns + place_x(place)));
}
ALWAYS_INLINE vf pixel_y(unsigned place, int h)
{
    return vf_load(tile_rows + (place & -TILE_BLOCKS_ACROSS) + h * LANES);
}
/* x in the low half, and y in the high. */
ALWAYS_INLINE vi place_as_halves(unsigned place) { return vi_splat(tile_places_as_halves[place]); }

/* A plane's values over a block. */
ALWAYS_INLINE void plane_over_block(vf values[BLOCK_VECTORS], const struct slot_plane *plane, unsigned place)
{
    vf across = plane->x * pixel_x(place) + plane->constant, up = vf_splat(plane->y);
    FOR_EACH_VECTOR (h)
        values[h] = across + up * pixel_y(place, h);
}

/* tile.c */
enum tile_outcome { TILE_UNTOUCHED, TILE_SHADED, TILE_REUSED }; /* clears do not count */

enum tile_outcome tile_draw(struct tile_work *work, const struct pipe_pass *pass,
                            const struct tile_targets *targets, int tile_x, int tile_y);
/* Makes the first entry's shader the tile's, and returns how many entries, up to a vector, share it. */
int tile_take_entries(struct tile_work *work, const struct bins *bins, struct bin_range range);
/* Sets up and scans a vector of entries with the tile's shader. There must be room in the queue. */
void tile_queue_entries(struct tile_work *work, const struct bin_entry *entries, int count);
uint32_t *tile_open(struct tile_work *work, enum target target);
/* Gives an open tile back the plain cells that nothing has touched. */
void tile_close(struct tile_work *work, enum target target);

static inline struct image *tile_image(const struct tile_work *work, enum target target)
{
    return image_of(work->targets->surfaces[target].image);
}

static inline int tile_index(const struct tile_work *work, enum target target)
{
    return image_tile_index(tile_image(work, target), work->targets->surfaces[target].layer, work->tile_x,
                            work->tile_y);
}

/* The tile's flags for the blocks whose samples differ; NULL unless the target has several colour samples. */
static inline uint8_t *tile_split(const struct tile_work *work, enum target target)
{
    uint8_t *split = tile_image(work, target)->split;
    return split ? split + (size_t)tile_index(work, target) * TILE_BLOCKS : NULL;
}

/* clear.c */
/* What a clear does to one target in this tile. */
struct clear_effect {
    uint32_t value, mask;
    /* It covers the tile; and every bit too. As bools, these would be returned through memory. */
    int whole, complete;
};

struct clear_effect tile_clear_effect(const struct tile_work *work, const struct pipe_clear_command *command,
                                      enum target target);
void tile_clear(struct tile_work *work, const struct pipe_clear_command *command);

/* compose.c */
struct bin_group tile_compose_group(const struct pipe_compose_command *command);
void tile_compose(struct tile_work *work, const struct pipe_compose_command *command);

/* queue.c */
/* After a scan has queued the blocks from `first` on. */
void tile_note_queued(struct tile_work *work, int first);
/* Empties the queue, and frees the slots. */
void tile_shade_queue(struct tile_work *work);

/* unscaled.c */
bool tile_may_be_unscaled(const struct shader *shader, int unit);
/* These give a bit for, and load the texels of, the batch's blocks that show the unit's texture at its own
 * size. */
uint32_t tile_find_unscaled(const struct tile_work *work, int unit);
void tile_load_unscaled(const struct tile_work *work, int unit, struct colors *out);

/* coarse_depth.c. Call before each scan. */
void tile_update_coarse_depth(struct tile_work *work);

/* scan.c */
void tile_choose_scan(struct tile_work *work);
/* Scans the outlines whose bits are set. Their slots start at `slots_used`. */
void tile_scan(struct tile_work *work, unsigned lanes);
