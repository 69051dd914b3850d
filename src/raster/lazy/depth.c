#include "raster/lazy/depth.h"

#include "raster/bin/segments.h"
#include "raster/lazy/bounds.h"
#include "raster/lazy/list.h"
#include "raster/sched/workers.h"
#include "raster/scratch.h"
#include "util/pool.h"
#include "util/shortcuts.h"

#include <assert.h>
#include <sched.h>

enum {
    MIN_TILES = 64, /* a smaller pass is cheap to run */
    MAX_PASS_BYTES = 32 << 20,
    MAX_KEPT_BYTES = 128 << 20, /* in the whole process */
    LIST_BYTES = 8 << 20,
    READS_BEFORE_DRAWING = 200, /* footprints, which cost about as much as drawing does */
};

/* A tile goes from WAITING through BUSY to DRAWN or LISTED, and from LISTED through DRAWING_LISTED to DRAWN.
 * The list can be read in the last two states of this enum. */
enum tile_state { WAITING, BUSY, DRAWN, LISTED, DRAWING_LISTED };

struct lazy_tile {
    _Atomic uint8_t state, reads;
    uint32_t list; /* its offset from the start of the struct lazy_depth */
};

struct lazy_depth {
    struct depth_source source;
    struct image *image;
    struct pipe_pass *pass;
    struct depth_bounds bounds;
    struct hash hash;         /* for the tiles that get drawn */
    size_t bytes, charged;    /* of this allocation; and to the budget, with the pass */
    atomic_size_t used;       /* bytes of this allocation */
    struct lazy_tile tiles[]; /* and then the bounds' planes, and the lists */
};

static atomic_size_t kept_bytes;

static bool charge_budget(size_t bytes)
{
    if (atomic_fetch_add(&kept_bytes, bytes) + bytes <= MAX_KEPT_BYTES)
        return true;
    kept_bytes -= bytes;
    return false;
}

/* Neither the bounds nor the lists allow for a clamp to a narrower range of depths. */
static bool is_plain_depth(const struct fragment_state *state)
{
    return !state->variant->stage_count && !state->pixel->query && !state->pixel->rasterizer->depth_clamp;
}

static bool draws_only_depth(const struct bins *bins, const struct render_targets *targets)
{
    for (int number = 0; number < bins->group_count; number++) {
        const struct bin_group *group = &bins->groups[number];
        if (!group->clear && !(group->state && is_plain_depth(group->state)))
            return false;
    }
    /* A depth-stencil texture brings its stencil along, which is no hindrance if nothing uses it. */
    return !targets->surfaces[TARGET_STENCIL].image || !(bins->targets_used & 1 << TARGET_STENCIL);
}

static struct lazy_depth *lazy_depth_of(const struct image *image)
{
    return (struct lazy_depth *)image->depth_source;
}

static struct image *image_of_source(const struct depth_source *source)
{
    return ((const struct lazy_depth *)source)->image;
}

static void find_bounds(struct depth_source *source, struct scratch *scratch)
{
    struct lazy_depth *lazy = (struct lazy_depth *)source;
    if (source->bounds || !pass_starts_by_clearing_depth(lazy->pass))
        return;
    bounds_find(scratch, &lazy->bounds, (struct depth_plane *)(lazy->tiles + image_tile_count(lazy->image)),
                lazy->image, lazy->pass);
    source->bounds = &lazy->bounds;
}

static bool is_drawn(const struct depth_source *source, int index)
{
    return ((const struct lazy_depth *)source)->tiles[index].state == DRAWN;
}

static void draw_tile(struct scratch *scratch, void *data, int index)
{
    struct image *image = data;
    if (is_drawn(image->depth_source, index))
        return;
    const struct render_targets all = {.surfaces[TARGET_DEPTH].image = &image->base,
                                       .present = 1 << TARGET_DEPTH,
                                       .hash = lazy_depth_of(image)->hash};
    struct tile_targets targets;
    targets_begin(&targets, &all, index % image->tiles_across, index / image->tiles_across);
    rasterizer_begin(scratch->lazy_rasterizer, &targets, NULL);
    rasterizer_draw_pass(scratch->lazy_rasterizer, lazy_depth_of(image)->pass);
    targets_end(&targets);
}

static bool make_list(struct scratch *scratch, struct image *image, int index)
{
    struct lazy_depth *lazy = lazy_depth_of(image);
    const struct render_targets all = {.surfaces[TARGET_DEPTH].image = &image->base};
    const struct tile_targets targets = {&all, .x = index % image->tiles_across,
                                         .y = index / image->tiles_across};
    size_t bytes = triangle_list_bytes(&targets, lazy->pass), offset = atomic_fetch_add(&lazy->used, bytes);
    lazy->tiles[index].list = (uint32_t)offset;
    return bytes && offset + bytes <= lazy->bytes &&
           triangle_list_make((struct triangle_list *)((char *)lazy + offset), bytes,
                              scratch->lazy_rasterizer, &targets, lazy->pass);
}

static bool claim(struct lazy_tile *tile, uint8_t from, uint8_t to)
{
    return atomic_compare_exchange_strong(&tile->state, &from, to);
}

/* Returns the tile's list, or NULL once it is drawn. */
ALWAYS_INLINE const struct triangle_list *prepare_tile(struct scratch *scratch, struct image *image,
                                                       int index, bool must_draw)
{
    struct lazy_tile *tile = &lazy_depth_of(image)->tiles[index];
    for (enum tile_state state; (state = tile->state) != DRAWN;) {
        /* Threads may lose each other's counts, which only delays the drawing. */
        uint8_t reads = atomic_load_explicit(&tile->reads, memory_order_relaxed);
        if (state >= LISTED && !must_draw && (reads < READS_BEFORE_DRAWING || state == DRAWING_LISTED)) {
            atomic_store_explicit(&tile->reads, reads + 1, memory_order_relaxed);
            return (const struct triangle_list *)((const char *)lazy_depth_of(image) + tile->list);
        }
        if (!(state == WAITING && claim(tile, WAITING, BUSY)) &&
            !(state == LISTED && claim(tile, LISTED, DRAWING_LISTED))) {
            sched_yield();
        } else if (state == WAITING && !must_draw && make_list(scratch, image, index)) {
            tile->state = LISTED;
        } else {
            draw_tile(scratch, image, index);
            image_fill_blocks(image, index);
            tile->state = DRAWN;
        }
    }
    return NULL;
}

static void draw_for_sampler(struct depth_source *source, struct scratch *scratch, int index)
{
    prepare_tile(scratch, image_of_source(source), index, true);
}

/* Reads a footprint. Only those of its corners that are in the same tile as texel x, y get the right words.
 */
ALWAYS_INLINE quarter read_in_tile(struct scratch *scratch, struct image *image, quarter columns,
                                   quarter rows, int x, int y)
{
    int index = image_tile_index(image, 0, x >> TILE_SHIFT, y >> TILE_SHIFT);
    bool wraps = columns[1] < columns[0] || rows[2] < rows[0];
    const struct triangle_list *list = prepare_tile(scratch, image, index, wraps);
    if (list)
        return triangle_list_read(list, columns[0] - (x & -TILE_SIZE), rows[0] - (y & -TILE_SIZE),
                                  columns[0] == columns[3] && rows[0] == rows[3]);
    const int32_t *blocks = (const int32_t *)image_tile_blocks(image, index);
    quarter depths;
    UNROLLED
    for (int corner = 0; corner < 4; corner++)
        depths[corner] = blocks[pixel_in_tile(columns[corner], rows[corner])];
    return depths;
}

static void read_footprints(struct depth_source *source, struct scratch *scratch, unsigned lanes,
                            const uint32_t *firsts, const uint32_t *seconds, quarter depths[BLOCK_PIXELS])
{
    struct image *image = image_of_source(source);
    FOR_EACH_BIT (lane, lanes) {
        int left = (int)(firsts[lane] & 0xffff), right = (int)(seconds[lane] & 0xffff),
            low = (int)(firsts[lane] >> 16), high = (int)(seconds[lane] >> 16);
        const quarter columns = {left, right, left, right}, rows = {low, low, high, high};
        depths[lane] = read_in_tile(scratch, image, columns, rows, left, low);
        if ((left ^ right) < TILE_SIZE && (low ^ high) < TILE_SIZE)
            continue;
        /* The footprint spans tiles, so each further tile is read once, for its own corners. */
        const quarter tiles = columns >> TILE_SHIFT | rows >> TILE_SHIFT << 16;
        for (int corner = 1; corner < 4; corner++) {
            if (tiles[corner] == tiles[corner & (corner - 1)] || (corner == 3 && tiles[3] == tiles[1]))
                continue;
            quarter here = tiles == tiles[corner];
            depths[lane] =
                (depths[lane] & ~here) |
                (read_in_tile(scratch, image, columns, rows, columns[corner], rows[corner]) & here);
        }
    }
}

static void draw_all(struct depth_source *source, struct scratch *scratch)
{
    struct image *image = image_of_source(source);
    workers_for(scratch, (int)image_tile_count(image), rect_area(rect_of_image(&image->base)), draw_tile,
                image);
}

static void destroy(struct depth_source *source)
{
    struct lazy_depth *lazy = (struct lazy_depth *)source;
    pass_free_bins(lazy->pass);
    ref_drop(lazy->pass);
    kept_bytes -= lazy->charged;
    pool_free(lazy, lazy->bytes);
}

bool lazy_depth_keep(struct pipe_pass *pass, const struct render_targets *targets, struct pipe_rect tiles)
{
    struct image *image = image_of(targets->surfaces[TARGET_DEPTH].image);
    if (!shortcut_is_on(SHORTCUT_LAZY_DEPTH) || pass->counted || !image || image->base.desc.depth > 1 ||
        image->base.desc.samples > 1 || targets->present & COLOR_TARGETS ||
        pass->output.kind != PIPE_OUTPUT_NONE || rect_area(tiles) < MIN_TILES ||
        pipe_pass_bytes(pass) > MAX_PASS_BYTES)
        return false;
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next)
        if (segment->result && !draws_only_depth(segment->result, targets))
            return false;

    size_t count = image_tile_count(image),
           header = sizeof(struct lazy_depth) + count * sizeof(struct lazy_tile);
    size_t planes = (size_t)depth_bounds_rows(image) * image->tiles_across * sizeof(struct depth_plane),
           bytes = MIN(LIST_BYTES, count * TILE_PIXELS);
    assert(header + planes <= bytes);
    size_t charged = bytes + pipe_pass_bytes(pass);
    if (!charge_budget(charged))
        return false;
    struct lazy_depth *lazy = pool_allocate(bytes);
    if (!lazy) {
        kept_bytes -= charged;
        return false;
    }
    memset(lazy, 0, header);
    lazy->pass = ref_take(pass);
    lazy->hash = image_unique_hash();
    lazy->bytes = bytes;
    lazy->charged = charged;
    lazy->used = ALIGN_UP(header + planes, POOL_ALIGNMENT);
    lazy->image = image;
    lazy->source = (struct depth_source){.find_bounds = find_bounds,
                                         .is_drawn = is_drawn,
                                         .draw_tile = draw_for_sampler,
                                         .read_footprints = read_footprints,
                                         .draw_all = draw_all,
                                         .destroy = destroy};
    image_install_depth_source(image, &lazy->source);
    shortcut_count(SHORTCUT_LAZY_DEPTH, 1);
    return true;
}
