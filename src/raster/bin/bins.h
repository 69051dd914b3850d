/* What the geometry stage hands to the tiles: a segment's vertices, and for each tile its primitives in
 * order. Set-up is left to the tiles, so an entry is small and a vertex is stored once. */
#pragma once

#include "raster/fragment/state.h"

enum {
    /* Window coordinates stay inside these, so that they fit 24 bits and an edge's steps over a tile fit 31.
     */
    MIN_COORDINATE = -8192,
    MAX_COORDINATE = 24575,
};

/* A vertex is a series of 32-bit words that starts with this. The rest follow a struct vertex_layout. */
struct screen_vertex {
    int32_t x, y; /* subpixels, shifted left by 8; the low bytes hold clip codes */
    float z;      /* 0 to PIPE_MAX_DEPTH */
    float inv_w;
};

enum entry_flag {
    ENTRY_EDGES = 7,       /* triangles: as CLUSTER_EDGES */
    ENTRY_STIPPLE = 0xfff, /* lines: the count at the start */
    ENTRY_ROWS = 1 << 14,  /* it has rows, as below, in place of those two */
    ENTRY_BACK = 1 << 15,  /* lines and points: the outline of a back face */
};

/* Some rows of blocks in a tile. */
struct band {
    int first, end;
};

/* An entry's rows are the first and last row of blocks that it may touch. It lies in at most two tiles, so
 * they are kept modulo the rows of two. */
enum { ENTRY_ROW_MASK = 2 * TILE_BLOCKS_ACROSS - 1, ENTRY_FIRST_ROW_SHIFT = 3, ENTRY_LAST_ROW_SHIFT = 8 };

ALWAYS_INLINE vi entry_flags_of_rows(vi first, vi last)
{
    return (first & ENTRY_ROW_MASK) << ENTRY_FIRST_ROW_SHIFT |
           (last & ENTRY_ROW_MASK) << ENTRY_LAST_ROW_SHIFT | ENTRY_ROWS;
}

ALWAYS_INLINE bool entry_may_touch(unsigned flags, int tile_y, struct band band)
{
    const unsigned first = flags >> ENTRY_FIRST_ROW_SHIFT, last = flags >> ENTRY_LAST_ROW_SHIFT,
                   band_first = tile_y * TILE_BLOCKS_ACROSS + band.first, band_rows = band.end - band.first;
    return !(flags & ENTRY_ROWS) | (((first - band_first) & ENTRY_ROW_MASK) < band_rows) |
           (((band_first - first) & ENTRY_ROW_MASK) <= ((last - first) & ENTRY_ROW_MASK));
}

/* The first vertex gives the flat colour. A line runs from the second to the third, and a point is the
 * second. */
struct bin_entry {
    uint32_t vertices[3]; /* offsets among the words */
    uint16_t group, flags;
};

/* An entry's bytes. As a struct, it would be put together in memory, and each copy would wait for that. */
ALWAYS_INLINE quarter bin_entry_of(uint32_t first, uint32_t second, uint32_t third, int group, unsigned flags)
{
    return (quarter){(int32_t)first, (int32_t)second, (int32_t)third, (int32_t)(group | flags << 16)};
}

/* What the entries of one cluster, rectangle or clear share. */
struct bin_group {
    const struct fragment_state *state; /* NULL for a clear or a composition */
    const struct pipe_clear_command *clear;
    const struct pipe_compose_command *compose;
    const struct pipe_pixels_command *pixels;
    uint16_t targets_used, targets_written; /* bits, by enum target */
    struct hash hash;                       /* of all that it draws with; zeros if that is not known */
};

struct bins {
    struct arena arena;
    struct pipe_rect tiles;
    int64_t work;            /* a rough cost, as pixels to copy */
    float work_for_an_entry; /* on average */
    const uint32_t *starts;  /* of each tile's entries, row by row, and the end of the last */
    const struct bin_entry *entries;
    const uint32_t *words;
    struct bin_group *groups;
    int group_count;
    unsigned targets_used;
    bool is_hashed;
};

struct bin_range {
    const struct bin_entry *first, *end;
};

/* `bins` may be NULL. */
static inline struct bin_range bins_of_tile(const struct bins *bins, int tile_x, int tile_y)
{
    if (!bins || !rect_contains(bins->tiles, tile_x, tile_y))
        return (struct bin_range){0};
    const uint32_t *start = bins->starts + (tile_y - bins->tiles.y0) * (bins->tiles.x1 - bins->tiles.x0) +
                            (tile_x - bins->tiles.x0);
    return (struct bin_range){bins->entries + start[0], bins->entries + start[1]};
}

/* How many entries from the start of the range share their state, up to a vector of them. */
static inline int bins_count_alike(const struct bins *bins, struct bin_range range)
{
    const struct fragment_state *state = bins->groups[range.first->group].state;
    int most = (int)MIN(range.end - range.first, LANES), count = 1;
    /* Groups follow one another, unless front and back faces are drawn as different shapes. */
    const enum pipe_fill *fill = state->pixel->rasterizer->fill;
    if (range.first[most - 1].group == range.first->group && fill[PIPE_FRONT] == fill[PIPE_BACK])
        return most;
    while (count < most && bins->groups[range.first[count].group].state == state)
        count++;
    return count;
}

struct growing {
    void *items;
    size_t count, capacity;
};

/* Collects a segment's bins. Its arrays are kept for the next segment. */
struct binner {
    struct arena arena; /* passes to the bins */
    struct growing words, groups;
    struct growing entries, tiles; /* side by side; a tile is 16 bits, with x in the low byte */
    struct growing places;         /* for sorting */
    int64_t work;
    unsigned targets_used;
    bool hashes, failed;
};

bool binner_grow(struct binner *binner, struct growing *array, size_t more, size_t item_size);

/* Returns the end of the array, with room for `more` items; NULL when memory runs out. */
ALWAYS_INLINE void *binner_reserve(struct binner *binner, struct growing *array, size_t more,
                                   size_t item_size)
{
    if (UNLIKELY(array->count + more > array->capacity) && !binner_grow(binner, array, more, item_size))
        return NULL;
    return (char *)array->items + array->count * item_size;
}

static inline uint32_t *binner_words(const struct binner *binner, uint32_t offset)
{
    return (uint32_t *)binner->words.items + offset;
}

static inline struct screen_vertex *binner_vertex(const struct binner *binner, uint32_t offset)
{
    return (struct screen_vertex *)binner_words(binner, offset);
}

struct binner_space {
    struct bin_entry *entries; /* NULL when memory runs out */
    uint16_t *tiles;
};

ALWAYS_INLINE struct binner_space binner_reserve_entries(struct binner *binner, size_t more)
{
    /* Sorting goes over the tiles in whole vectors. */
    uint16_t *tiles = binner_reserve(binner, &binner->tiles, more + 2 * LANES, sizeof *tiles);
    return (struct binner_space){
        tiles ? binner_reserve(binner, &binner->entries, more, sizeof(struct bin_entry)) : NULL, tiles};
}

ALWAYS_INLINE void binner_keep_entries(struct binner *binner, size_t count)
{
    binner->tiles.count = binner->entries.count += count;
}

/* Returns the group's number, or -1 when memory runs out. */
int binner_add_group(struct binner *binner, struct bin_group group);

/* Each adds the entry to the tiles that it may touch inside `bounds`. `reach` is in subpixels from the
 * vertices. */
void binner_add_rect(struct binner *binner, quarter entry, struct pipe_rect bounds);
void binner_add_triangle(struct binner *binner, quarter entry, struct pipe_rect bounds, int reach);
void binner_add_line(struct binner *binner, quarter entry, struct pipe_rect bounds, int reach);

/* Returns NULL if there is nothing to draw, or `failed` is set. */
struct bins *binner_finish(struct binner *binner);
void bins_destroy(struct bins *bins);
