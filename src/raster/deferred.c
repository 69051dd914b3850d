#include "raster/deferred.h"

#include "raster/pass.h"
#include "raster/scratch.h"
#include "raster/tile/depth.h"
#include "raster/tile/setup.h"
#include "raster/workers.h"
#include "util/pool.h"

#include <sched.h>

enum {
    MIN_TILES = 64,
    MAX_KEPT_BYTES = 32 << 20,
    MAX_LISTED = 256,
    LOOKS_BEFORE_DRAWING = 48, /* which cost about as much as drawing does */
};

enum tile_state { READY, WAITING, BUSY, LISTED, DRAWING_LISTED };

enum field { FIELD_EDGES = 0, FIELD_DEPTH = 9, FIELD_SPANS = 12, FIELD_COUNT };

/* A tile's triangles, a field at a time. A span has a bit for each column of blocks, then for each row. */
struct list {
    int count, capacity;
    int32_t cleared;
    struct comparison comparison;
    struct pipe_rect bounds;
    int32_t fields[];
};

struct deferred_tile {
    _Atomic uint8_t state, looks;
    uint32_t list; /* its offset among the lists */
};

struct deferred {
    struct pipe_pass *pass;
    size_t bytes;
    atomic_size_t used;
    struct deferred_tile tiles[]; /* and then the lists */
};

static bool draws_only_depth(const struct bins *bins, const struct tile_targets *targets)
{
    for (int number = 0; number < bins->group_count; number++) {
        const struct bin_group *group = &bins->groups[number];
        if (!group->clear && (!group->shader || group->shader->stage_count || group->shader->state->query))
            return false;
    }
    /* A packed image brings its stencil along, which is no hindrance if nothing uses it. */
    return !targets->surfaces[TARGET_STENCIL].image || !(bins->targets_used & 1 << TARGET_STENCIL);
}

static size_t list_bytes(size_t capacity)
{
    return sizeof(struct list) + FIELD_COUNT * capacity * sizeof(int32_t);
}

bool deferred_keep(struct pipe_pass *pass, const struct tile_targets *targets, struct pipe_rect tiles)
{
    struct image *image = image_of(targets->surfaces[TARGET_DEPTH].image);
    if (!image || !image->sampled || image->base.desc.depth > 1 || targets->color_count ||
        pass->output.kind != PIPE_OUTPUT_NONE || rect_area(tiles) < MIN_TILES ||
        pass->arena.bytes + pass->result_bytes > MAX_KEPT_BYTES)
        return false;
    size_t entries = 0, tile_count = (size_t)image->tiles_across * image->tiles_down;
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        if (bins && !draws_only_depth(bins, targets))
            return false;
        entries += bins ? bins->starts[rect_area(bins->tiles)] : 0;
    }

    size_t header = sizeof(struct deferred) + tile_count * sizeof(struct deferred_tile);
    size_t bytes =
        MIN(header + tile_count * list_bytes(LANES) + list_bytes(entries), header + MAX_KEPT_BYTES / 4);
    struct deferred *deferred = pool_allocate(bytes);
    if (!deferred)
        return false;
    memset(deferred, 0, header);
    deferred->pass = ref_take(pass);
    deferred->bytes = bytes;
    deferred->used = header;
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++)
            atomic_init(&deferred->tiles[image_tile_index(image, 0, x, y)].state, WAITING);
    image->deferred = deferred;
    image->version = image_new_signature().low;
    return true;
}

static struct tile_targets targets_of(struct image *image)
{
    return (struct tile_targets){.surfaces[TARGET_DEPTH].image = &image->base,
                                 .signature = image_new_signature()};
}

static void draw(struct scratch *scratch, struct image *image, int index)
{
    struct tile_targets targets = targets_of(image);
    tile_draw(&scratch->deferred_tile, image->deferred->pass, &targets, index % image->tiles_across,
              index / image->tiles_across);
    image_prepare_depth_tile(image, index);
    image->deferred->tiles[index].state = READY;
}

static vi span_bits(vi first, vi more) { return (bit_of_sixteen(more) * 2 - 1) * bit_of_sixteen(first); }

static void add_to_list(struct list *list, struct tile_work *work, const struct bin_entry *entries, int count)
{
    struct setup setup;
    unsigned live = tile_set_up(&setup, work, entries, count);
    const struct outlines *primitives = &work->outlines;
    vi boxes = vi_load(primitives->boxes);
    vi spans =
        (span_bits(boxes, boxes >> 8) | span_bits(boxes >> 4, boxes >> 16) << 16) & lanes_of_bits(live, 0);
    int32_t *fields = list->fields + list->count;
    UNROLLED
    for (int k = 0; k < 3; k++) {
        vi_store(fields + (FIELD_EDGES + 3 * k) * list->capacity, vi_load(primitives->edges[k].x));
        vi_store(fields + (FIELD_EDGES + 3 * k + 1) * list->capacity, vi_load(primitives->edges[k].y));
        vi_store(fields + (FIELD_EDGES + 3 * k + 2) * list->capacity, vi_load(primitives->edges[k].constant));
    }
    vi_store(fields + FIELD_DEPTH * list->capacity, (vi)setup.depth.x);
    vi_store(fields + (FIELD_DEPTH + 1) * list->capacity, (vi)setup.depth.y);
    vi_store(fields + (FIELD_DEPTH + 2) * list->capacity, (vi)setup.depth.constant);
    vi_store(fields + FIELD_SPANS * list->capacity, spans);
    list->count += count;
}

/* A list holds a clear, and then filled triangles with one depth function and one scissor. */
static bool list_entries(struct list *list, struct tile_work *work, const struct bins *bins,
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
        add_to_list(list, work, range.first, count);
        range.first += count;
    }
    return true;
}

static bool make_list(struct scratch *scratch, struct image *image, int index)
{
    struct deferred *deferred = image->deferred;
    struct tile_targets targets = {.surfaces[TARGET_DEPTH].image = &image->base};
    struct tile_work *work = &scratch->deferred_tile;
    work->targets = &targets;
    work->tile_x = index % image->tiles_across;
    work->tile_y = index / image->tiles_across;
    work->slots_used = 0;

    size_t capacity = LANES;
    for (const struct pipe_segment *segment = deferred->pass->segments; segment; segment = segment->next) {
        struct bin_range range = bins_of_tile(segment->result, work->tile_x, work->tile_y);
        capacity += range.end - range.first;
    }
    size_t offset =
        capacity <= MAX_LISTED ? atomic_fetch_add(&deferred->used, list_bytes(capacity)) : deferred->bytes;
    if (offset + list_bytes(capacity) > deferred->bytes)
        return false;
    deferred->tiles[index].list = offset;
    struct list *list = (struct list *)((char *)deferred + offset);
    *list = (struct list){.capacity = (int)capacity, .cleared = -1};

    bool listed = true;
    for (const struct pipe_segment *segment = deferred->pass->segments; listed && segment;
         segment = segment->next)
        listed = list_entries(list, work, segment->result,
                              bins_of_tile(segment->result, work->tile_x, work->tile_y));
    vi_store(list->fields + FIELD_SPANS * capacity + list->count, vi_splat(0));
    work->shader = NULL;
    return listed && list->cleared >= 0;
}

/* Gives the bits that drawing would. */
static void evaluate_list(const struct list *list, const vi *tile_x, const vi *tile_y, const vi *wanted,
                          vi *depths)
{
    vi x[BLOCK_VECTORS], y[BLOCK_VECTORS], inside[BLOCK_VECTORS], spans = {0};
    FOR_EACH_VECTOR (h) {
        x[h] = tile_x[h] & (TILE_SIZE - 1);
        y[h] = tile_y[h] & (TILE_SIZE - 1);
        inside[h] = wanted[h] & (x[h] >= list->bounds.x0) & (x[h] < list->bounds.x1) &
                    (y[h] >= list->bounds.y0) & (y[h] < list->bounds.y1);
        spans |= (bit_of_sixteen(x[h] >> 2) | bit_of_sixteen(y[h] >> 2) << 16) & inside[h];
        depths[h] = vi_splat(list->cleared);
    }
    int32_t span = vi_or_lanes(spans);
    for (int first = 0, step = list->capacity; first < list->count; first += LANES) {
        vi misses = (vi)((vs)(vi_load(list->fields + FIELD_SPANS * step + first) & span) == 0);
        FOR_EACH_BIT (lane, vi_signs(misses == 0)) {
            const int32_t *edges = list->fields + first + lane;
            const float *plane = (const float *)edges + FIELD_DEPTH * step;
            FOR_EACH_VECTOR (h) {
                vi covered = inside[h];
                UNROLLED
                for (int k = 0; k < 3; k++)
                    covered &= edges[3 * k * step] * x[h] + edges[(3 * k + 1) * step] * y[h] +
                               edges[(3 * k + 2) * step];
                vf depth = plane[0] * vf_from_int(x[h]) + plane[2 * step] + plane[step] * vf_from_int(y[h]);
                test_depth(list->comparison, true, &depths[h], depth_round(depth), covered);
            }
        }
    }
}

static bool claim(struct deferred_tile *tile, uint8_t from, uint8_t to)
{
    return atomic_compare_exchange_strong(&tile->state, &from, to);
}

bool deferred_find_depths(struct scratch *scratch, struct image *image, int index, const vi *x, const vi *y,
                          const vi *wanted, vi *depths)
{
    struct deferred_tile *tile = &image->deferred->tiles[index];
    for (enum tile_state state; (state = tile->state) != READY;) {
        /* Threads may lose each other's counts, which only delays the drawing. */
        uint8_t looks = atomic_load_explicit(&tile->looks, memory_order_relaxed);
        if (state == WAITING && claim(tile, WAITING, BUSY)) {
            if (make_list(scratch, image, index))
                tile->state = LISTED;
            else
                draw(scratch, image, index);
        } else if (state == LISTED && looks >= LOOKS_BEFORE_DRAWING && claim(tile, LISTED, DRAWING_LISTED)) {
            draw(scratch, image, index);
        } else if (state >= LISTED) {
            atomic_store_explicit(&tile->looks, looks + 1, memory_order_relaxed);
            evaluate_list((const struct list *)((const char *)image->deferred + tile->list), x, y, wanted,
                          depths);
            return true;
        } else {
            sched_yield();
        }
    }
    return false;
}

bool deferred_is_drawn(const struct image *image, int index)
{
    return image->deferred->tiles[index].state == READY;
}

static void finish_tile(struct scratch *scratch, void *data, int index)
{
    struct image *image = data;
    if (!deferred_is_drawn(image, index))
        draw(scratch, image, index);
}

void deferred_finish(struct scratch *scratch, struct image *image)
{
    if (!image->deferred)
        return;
    workers_for(scratch, image->tiles_across * image->tiles_down, rect_area(rect_of_image(&image->base)),
                finish_tile, image);
    deferred_drop(image);
    image_mark_changed(image, rect_of_image(&image->base), 0, 1);
}

void deferred_drop(struct image *image)
{
    if (!image->deferred)
        return;
    pass_free_bins(image->deferred->pass);
    ref_drop(image->deferred->pass);
    pool_free(image->deferred, image->deferred->bytes);
    image->deferred = NULL;
}
