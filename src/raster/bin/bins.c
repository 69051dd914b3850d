#include "raster/bin/bins.h"

#include <stdlib.h>

enum {
    TILE_SUBPIXELS = TILE_SIZE * SUBPIXELS,
    ENTRY_WORK = 64,
    SORTED_RUNS = 4,
    MAX_KEPT_BYTES = 4 << 20,
    MAX_ITEMS = 1 << 30,
};

bool binner_grow(struct binner *binner, struct growing *array, size_t more, size_t item_size)
{
    size_t capacity = 2 * (array->count + more);
    void *items =
        capacity <= MAX_ITEMS && !binner->failed ? realloc(array->items, capacity * item_size) : NULL;
    if (items)
        *array = (struct growing){items, array->count, capacity};
    binner->failed |= !items;
    return items;
}

int binner_add_group(struct binner *binner, struct bin_group group)
{
    binner->failed |= binner->groups.count > UINT16_MAX;
    struct bin_group *added =
        binner->failed ? NULL : binner_reserve(binner, &binner->groups, 1, sizeof group);
    if (!added)
        return -1;
    *added = group;
    binner->targets_used |= group.targets_used;
    return (int)binner->groups.count++;
}

void binner_add_rect(struct binner *binner, quarter entry, struct pipe_rect bounds)
{
    struct pipe_rect tiles = tiles_of(bounds);
    struct binner_space space = binner_reserve_entries(binner, rect_area(tiles));
    if (!space.entries)
        return;
    binner->work += rect_area(bounds);
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++) {
            *(unaligned_quarter *)space.entries++ = entry;
            *space.tiles++ = y << 8 | x;
        }
    binner_keep_entries(binner, rect_area(tiles));
}

struct point {
    int64_t x, y;
};

/* Negative to the left of the line from `from` to `to`, and up to `margin` subpixels to its right. */
struct half_plane {
    int64_t x, y, constant;
};

static struct point point_of(const struct binner *binner, uint32_t offset)
{
    const struct screen_vertex *vertex = binner_vertex(binner, offset);
    return (struct point){vertex->x >> 8, vertex->y >> 8};
}

static struct half_plane left_of(struct point from, struct point to, int margin)
{
    int64_t x = to.y - from.y, y = from.x - to.x;
    return (struct half_plane){x, y, -x * from.x - y * from.y - (llabs(x) + llabs(y)) * margin};
}

ALWAYS_INLINE void add_shape(struct binner *binner, quarter entry, struct pipe_rect bounds, int reach,
                             bool line)
{
    struct point a = point_of(binner, line ? entry[1] : entry[0]), b = point_of(binner, entry[1]),
                 c = point_of(binner, entry[2]);
    struct pipe_rect box = {
        (int)(MIN(MIN(a.x, b.x), c.x) - reach) >> PIPE_SUBPIXEL_BITS,
        (int)(MIN(MIN(a.y, b.y), c.y) - reach) >> PIPE_SUBPIXEL_BITS,
        (int)(MAX(MAX(a.x, b.x), c.x) + reach + SUBPIXELS - 1) >> PIPE_SUBPIXEL_BITS,
        (int)(MAX(MAX(a.y, b.y), c.y) + reach + SUBPIXELS - 1) >> PIPE_SUBPIXEL_BITS,
    };
    box = rect_intersect(box, bounds);
    struct pipe_rect tiles = tiles_of(box);
    if (tiles.x1 - tiles.x0 <= 1 || tiles.y1 - tiles.y0 <= 1) {
        binner_add_rect(binner, entry, box);
        return;
    }

    if ((b.x - a.x) * (c.y - a.y) < (c.x - a.x) * (b.y - a.y)) {
        struct point swapped = b;
        b = c;
        c = swapped;
    }
    int margin = TILE_SUBPIXELS / 2 + reach;
    struct half_plane edges[3] = {left_of(a, b, margin), left_of(b, c, margin), left_of(c, a, margin)};
    struct binner_space space = binner_reserve_entries(binner, rect_area(tiles));
    if (!space.entries)
        return;
    size_t count = 0;
    binner->work += rect_area(box) / 2;
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++) {
            struct point center = {x * TILE_SUBPIXELS + TILE_SUBPIXELS / 2,
                                   y * TILE_SUBPIXELS + TILE_SUBPIXELS / 2};
            bool touches = true;
            UNROLLED
            for (int k = 0; k < 3; k++)
                touches &= edges[k].x * center.x + edges[k].y * center.y + edges[k].constant <= 0;
            *(unaligned_quarter *)&space.entries[count] = entry;
            space.tiles[count] = y << 8 | x;
            count += touches;
        }
    binner_keep_entries(binner, count);
}

void binner_add_triangle(struct binner *binner, quarter entry, struct pipe_rect bounds, int reach)
{
    add_shape(binner, entry, bounds, reach, false);
}

void binner_add_line(struct binner *binner, quarter entry, struct pipe_rect bounds, int reach)
{
    add_shape(binner, entry, bounds, reach, true);
}

/* Finds the rectangle that holds the tiles, and replaces each by its number in that. */
static struct pipe_rect number_tiles(uint16_t *tiles, size_t count)
{
    vi_store(tiles + count, (vi)vs_splat((int16_t)tiles[0]));
    vs low[2] = {vs_splat(255), vs_splat(255)}, high[2] = {{0}, {0}};
    for (size_t i = 0; i < count; i += 2 * LANES) {
        vus both = (vus)vi_load(tiles + i), axes[2] = {both & 255, both >> 8};
        UNROLLED
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = vs_min(low[axis], (vs)axes[axis]);
            high[axis] = vs_max(high[axis], (vs)axes[axis]);
        }
    }
    struct pipe_rect rect = {255, 255, 0, 0};
    for (int lane = 0; lane < 2 * LANES; lane++)
        rect = (struct pipe_rect){MIN(rect.x0, low[0][lane]), MIN(rect.y0, low[1][lane]),
                                  MAX(rect.x1, high[0][lane] + 1), MAX(rect.y1, high[1][lane] + 1)};
    const uint16_t across = rect.x1 - rect.x0, first = rect.y0 * across + rect.x0;
    for (size_t i = 0; i < count; i += 2 * LANES) {
        vus both = (vus)vi_load(tiles + i);
        vi_store(tiles + i, (vi)((both >> 8) * across + (both & 255) - first));
    }
    return rect;
}

/* A counting sort by tile, which keeps each tile's entries in order. Neighbours mostly share their tile, so
 * each would wait for the count that the one before has stored. So the entries are taken from several runs in
 * turn, each with counts of its own. */
static void sort_entries(const struct binner *binner, size_t tile_count, uint32_t *restrict starts,
                         struct bin_entry *restrict sorted)
{
    const struct bin_entry *entries = binner->entries.items;
    const uint16_t *tiles = binner->tiles.items;
    const size_t count = binner->entries.count, length = count / SORTED_RUNS, last = SORTED_RUNS - 1;
    uint32_t(*restrict places)[SORTED_RUNS] = memset(binner->places.items, 0, tile_count * sizeof *places);
    for (size_t i = 0; i < length; i++) {
        UNROLLED
        for (size_t run = 0; run < SORTED_RUNS; run++)
            places[tiles[run * length + i]][run]++;
        /* Fetched in order now, since the writes below jump about. */
        __builtin_prefetch(sorted + i * SORTED_RUNS, 1);
    }
    for (size_t i = SORTED_RUNS * length; i < count; i++)
        places[tiles[i]][last]++;

    uint32_t sum = 0;
    for (size_t tile = 0; tile < tile_count; tile++) {
        starts[tile] = sum;
        UNROLLED
        for (size_t run = 0; run < SORTED_RUNS; run++) {
            const uint32_t here = places[tile][run];
            places[tile][run] = sum;
            sum += here;
        }
    }
    starts[tile_count] = sum;

    for (size_t i = 0; i < length; i++) {
        UNROLLED
        for (size_t run = 0; run < SORTED_RUNS; run++)
            sorted[places[tiles[run * length + i]][run]++] = entries[run * length + i];
    }
    for (size_t i = SORTED_RUNS * length; i < count; i++)
        sorted[places[tiles[i]][last]++] = entries[i];
}

static struct bins *build_bins(struct binner *binner)
{
    size_t count = binner->entries.count;
    struct pipe_rect tiles = number_tiles(binner->tiles.items, count);
    struct arena *arena = &binner->arena;
    struct bins *bins = arena_allocate(arena, sizeof *bins);
    uint32_t *starts = arena_allocate(arena, (rect_area(tiles) + 1) * sizeof *starts);
    struct bin_group *groups = arena_copy(arena, binner->groups.items, binner->groups.count * sizeof *groups);
    struct bin_entry *entries = arena_allocate(arena, count * sizeof *entries);
    const uint32_t *words = binner->words.count
                                ? arena_copy(arena, binner->words.items, binner->words.count * sizeof *words)
                                : NULL;
    binner->failed =
        !bins || !starts || !groups || !entries || (binner->words.count && !words) ||
        !binner_reserve(binner, &binner->places, rect_area(tiles), sizeof(uint32_t[SORTED_RUNS]));
    if (binner->failed)
        return NULL;
    sort_entries(binner, rect_area(tiles), starts, entries);
    const int64_t work = binner->work + (int64_t)count * ENTRY_WORK;
    *bins = (struct bins){*arena,        tiles, work,   (float)work / (float)count, starts,
                          entries,       words, groups, (int)binner->groups.count,  binner->targets_used,
                          binner->hashes};
    *arena = (struct arena){0};
    return bins;
}

static void empty(struct growing *array, size_t item_size)
{
    array->count = 0;
    if (array->capacity * item_size > MAX_KEPT_BYTES) {
        free(array->items);
        *array = (struct growing){0};
    }
}

struct bins *binner_finish(struct binner *binner)
{
    struct bins *bins = binner->entries.count && !binner->failed ? build_bins(binner) : NULL;
    arena_finish(&binner->arena);
    empty(&binner->words, sizeof(uint32_t));
    empty(&binner->entries, sizeof(struct bin_entry));
    empty(&binner->tiles, sizeof(uint16_t));
    empty(&binner->groups, sizeof(struct bin_group));
    binner->work = 0;
    binner->targets_used = 0;
    return bins;
}

void bins_destroy(struct bins *bins)
{
    if (bins)
        arena_finish(&bins->arena);
}
