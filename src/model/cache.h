/* One texture unit's cache: 256 lines of 8 bytes, direct-mapped. It keeps tags only.
 *
 * Beside it run the caches that the same fetches would meet after a change to the texture, so that advice can
 * say what the change would save. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CACHE_LINES = 256, CACHE_MAX_EVICTORS = 4 };

enum texture_change { CHANGE_COMPRESSION, CHANGE_MIPMAPS, CHANGE_COUNT };

/* A texture, and its figures over the sampled frames. */
struct cache_page {
    uint32_t name;
    int width, height, bits;
    double fetches, misses;
    double misses_spared[CHANGE_COUNT];
    double reloads; /* misses that would have hit, had no other texture been used in between */
    struct eviction {
        const struct cache_page *by;
        double reloads;
    } evictions[CACHE_MAX_EVICTORS];

    /* What the cache held when this texture last gave way to another. */
    const struct cache_page *evictor;
    uint64_t lost_in, lost[CACHE_LINES];
};

struct cache_lines {
    int line_shift, across_shift;
    uint64_t tags[CACHE_LINES];
};

struct cache {
    struct cache_page *page;
    const void *image; /* tells apart the textures that share a page's figures */
    uint64_t epoch;    /* counts the flushes that no order of drawing could avoid */
    double misses, reloads;
    bool tries[CHANGE_COUNT];
    struct cache_lines lines, changed[CHANGE_COUNT];
};

/* The changes that a texture allows. */
struct cache_trial {
    int compressed_bits; /* or 0 */
    bool mipmaps;
};

void cache_flush(struct cache *cache);
/* Flushes the cache, unless it holds this texture already. */
void cache_bind(struct cache *cache, struct cache_page *page, const void *image, struct cache_trial trial);
void cache_count_miss(struct cache *cache, unsigned slot);

/* Returns the slot that the texel had to be loaded into, or -1 for a hit. */
static inline int cache_lines_read(struct cache_lines *lines, unsigned u, unsigned v, unsigned plane)
{
    unsigned line = u >> lines->line_shift,
             slot = (v << lines->across_shift | (line & ((1U << lines->across_shift) - 1))) % CACHE_LINES;
    uint64_t tag = (uint64_t)(plane + 1) << 32 | v << 16 | line;
    if (lines->tags[slot] == tag)
        return -1;
    lines->tags[slot] = tag;
    return (int)slot;
}

/* `plane` tells apart the levels, faces and slices of a texture. */
typedef void cache_reader(struct cache *cache, unsigned u, unsigned v, unsigned plane);

static inline void cache_read(struct cache *cache, unsigned u, unsigned v, unsigned plane)
{
    int slot = cache_lines_read(&cache->lines, u, v, plane);
    if (slot >= 0)
        cache_count_miss(cache, slot);
    if (cache->tries[CHANGE_COMPRESSION] &&
        cache_lines_read(&cache->changed[CHANGE_COMPRESSION], u, v, plane) >= 0)
        cache->page->misses_spared[CHANGE_COMPRESSION]--;
}

/* Takes the texels that a fetch would read if the texture had mipmaps. */
static inline void cache_read_mipmapped(struct cache *cache, unsigned u, unsigned v, unsigned plane)
{
    if (cache_lines_read(&cache->changed[CHANGE_MIPMAPS], u, v, plane) >= 0)
        cache->page->misses_spared[CHANGE_MIPMAPS]--;
}
