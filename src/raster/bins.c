#include "raster/bins.h"

#include <stdlib.h>

enum {
    TILE_SUBPIXELS = TILE_SIZE * SUBPIXELS,
    ENTRY_WORK = 64,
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
    struct bin_group *place =
        binner->failed ? NULL : binner_reserve(binner, &binner->groups, 1, sizeof group);
    if (!place)
        return -1;
    *place = group;
    binner->targets_used |= group.targets_used;
    return (int)binner->groups.count++;
}

void binner_add_rect(struct binner *binner, struct bin_entry entry, struct pipe_rect bounds)
{
    struct pipe_rect tiles = tiles_of(bounds);
    binner->work += rect_area(bounds);
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++)
            binner_add(binner, entry, x, y);
}

struct point {
    int64_t x, y;
};

/* Negative to the left of the line from `from` to `to`, and up to `margin` subpixels to its right. */
struct half_plane {
    int64_t x, y, constant;
};

static struct point point_of(const struct binner *binner, uint32_t place)
{
    const struct screen_vertex *vertex = binner_vertex(binner, place);
    return (struct point){vertex->x >> 8, vertex->y >> 8};
}

static struct half_plane left_of(struct point from, struct point to, int margin)
{
    int64_t x = to.y - from.y, y = from.x - to.x;
    return (struct half_plane){x, y, -x * from.x - y * from.y - (llabs(x) + llabs(y)) * margin};
}

ALWAYS_INLINE void add_shape(struct binner *binner, struct bin_entry entry, struct pipe_rect bounds,
                             int reach, bool line)
{
    struct point a = point_of(binner, entry.vertices[line]), b = point_of(binner, entry.vertices[1]),
                 c = point_of(binner, entry.vertices[2]);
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
    binner->work += rect_area(box) / 2;
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++) {
            struct point center = {x * TILE_SUBPIXELS + TILE_SUBPIXELS / 2,
                                   y * TILE_SUBPIXELS + TILE_SUBPIXELS / 2};
            bool touches = true;
            UNROLLED
            for (int k = 0; k < 3; k++)
                touches &= edges[k].x * center.x + edges[k].y * center.y + edges[k].constant <= 0;
            if (touches)
                binner_add(binner, entry, x, y);
        }
}

void binner_add_triangle(struct binner *binner, struct bin_entry entry, struct pipe_rect bounds, int reach)
{
    add_shape(binner, entry, bounds, reach, false);
}

void binner_add_line(struct binner *binner, struct bin_entry entry, struct pipe_rect bounds, int reach)
{
    add_shape(binner, entry, bounds, reach, true);
}

static struct pipe_rect find_tiles(const struct binned *binned, size_t count)
{
    vs low = vs_splat(INT16_MAX), high = {0};
    for (const struct binned *end = binned + count; binned < end; binned++) {
        vs tile = (vs)vi_splat(*(const int32_t *)&binned->tile_x);
        low = vs_min(low, tile);
        high = vs_max(high, tile);
    }
    return (struct pipe_rect){low[0], low[1], high[0] + 1, high[1] + 1};
}

/* A counting sort by tile, which keeps each tile's entries in order. */
static void sort_entries(const struct binned *binned, size_t count, struct pipe_rect tiles, uint32_t *starts,
                         struct bin_entry *entries)
{
    int across = tiles.x1 - tiles.x0, first = tiles.y0 * across + tiles.x0,
        tile_count = (int)rect_area(tiles);
    memset(starts, 0, (tile_count + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[binned[i].tile_y * across + binned[i].tile_x - first + 2]++;
        /* Fetched in order now, since the writes below jump about. */
        __builtin_prefetch(entries + i, 1);
    }
    for (int tile = 2; tile <= tile_count; tile++)
        starts[tile] += starts[tile - 1];
    for (size_t i = 0; i < count; i++)
        entries[starts[binned[i].tile_y * across + binned[i].tile_x - first + 1]++] = binned[i].entry;
}

static struct bins *build_bins(struct binner *binner)
{
    size_t count = binner->binned.count;
    struct pipe_rect tiles = find_tiles(binner->binned.items, count);
    struct arena *arena = &binner->arena;
    struct bins *bins = arena_allocate(arena, sizeof *bins);
    uint32_t *starts = arena_allocate(arena, (rect_area(tiles) + 2) * sizeof *starts);
    struct bin_group *groups = arena_copy(arena, binner->groups.items, binner->groups.count * sizeof *groups);
    struct bin_entry *entries = arena_allocate(arena, count * sizeof *entries);
    const uint32_t *words = binner->words.count
                                ? arena_copy(arena, binner->words.items, binner->words.count * sizeof *words)
                                : NULL;
    binner->failed = !bins || !starts || !groups || !entries || (binner->words.count && !words);
    if (binner->failed)
        return NULL;
    sort_entries(binner->binned.items, count, tiles, starts, entries);
    *bins = (struct bins){*arena,
                          tiles,
                          binner->work + (int64_t)count * ENTRY_WORK,
                          starts,
                          entries,
                          words,
                          groups,
                          (int)binner->groups.count,
                          binner->targets_used,
                          binner->signs};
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
    struct bins *bins = binner->binned.count && !binner->failed ? build_bins(binner) : NULL;
    arena_finish(&binner->arena);
    empty(&binner->words, sizeof(uint32_t));
    empty(&binner->binned, sizeof(struct binned));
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
