/* One texture unit's cache: 256 lines of 8 bytes, direct-mapped. It keeps tags only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CACHE_LINES = 256, CACHE_MAX_EVICTORS = 4 };

/* A texture, and its figures over the sampled frames. */
struct cache_page {
    uint32_t name;
    int width, height, bits;
    double fetches, misses;
    double reloads; /* misses that would have hit, had no other texture been used in between */
    struct eviction {
        const struct cache_page *by;
        double reloads;
    } evictions[CACHE_MAX_EVICTORS];

    /* What the cache held when this texture last gave way to another. */
    const struct cache_page *evictor;
    uint64_t lost_in, lost[CACHE_LINES];
};

struct cache {
    struct cache_page *page;
    const void *image; /* tells apart the textures that share a page's figures */
    uint64_t epoch;    /* counts the flushes that no order of drawing could avoid */
    int line_shift, across_shift;
    double misses, reloads;
    uint64_t tags[CACHE_LINES];
};

void cache_flush(struct cache *cache);
/* Flushes the cache, unless it holds this texture already. */
void cache_bind(struct cache *cache, struct cache_page *page, const void *image);
void cache_load(struct cache *cache, unsigned slot, uint64_t tag);

/* `plane` tells apart the levels, faces and slices of a texture. */
static inline void cache_read(struct cache *cache, unsigned u, unsigned v, unsigned plane)
{
    unsigned line = u >> cache->line_shift,
             slot = (v << cache->across_shift | (line & ((1U << cache->across_shift) - 1))) % CACHE_LINES;
    uint64_t tag = (uint64_t)(plane + 1) << 32 | v << 16 | line;
    if (cache->tags[slot] != tag)
        cache_load(cache, slot, tag);
}
