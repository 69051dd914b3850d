#include "model/cache.h"

#include <string.h>

enum { LINE_BITS = 64 };

void cache_flush(struct cache *cache)
{
    cache->page = NULL;
    cache->epoch++;
}

static void empty_lines(struct cache_lines *lines, int bits)
{
    memset(lines->tags, 0, sizeof lines->tags);
    /* The texels covered are 64x64 at 4 bits, 64x32 at 8, 32x32 at 16 and 32x16 at 32. */
    lines->line_shift = __builtin_ctz(LINE_BITS / bits);
    lines->across_shift = bits == 4 ? 2 : bits == 32 ? 4 : 3;
}

void cache_bind(struct cache *cache, struct cache_page *page, const void *image, struct cache_trial trial)
{
    cache->tries[CHANGE_COMPRESSION] = trial.compressed_bits;
    cache->tries[CHANGE_MIPMAPS] = trial.mipmaps;
    if (cache->page) {
        if (cache->page == page && cache->image == image)
            return;
        memcpy(cache->page->lost, cache->lines.tags, sizeof cache->lines.tags);
        cache->page->evictor = page;
        cache->page->lost_in = cache->epoch;
    }
    cache->page = page;
    cache->image = image;
    empty_lines(&cache->lines, page->bits);
    empty_lines(&cache->changed[CHANGE_COMPRESSION], trial.compressed_bits ?: page->bits);
    empty_lines(&cache->changed[CHANGE_MIPMAPS], page->bits);
}

static void blame_evictor(struct cache_page *page)
{
    for (struct eviction *eviction = page->evictions; eviction < page->evictions + CACHE_MAX_EVICTORS;
         eviction++)
        if (!eviction->by || eviction->by == page->evictor) {
            eviction->by = page->evictor;
            eviction->reloads++;
            return;
        }
}

void cache_count_miss(struct cache *cache, unsigned slot)
{
    struct cache_page *page = cache->page;
    cache->misses++;
    page->misses++;
    for (int change = 0; change < CHANGE_COUNT; change++)
        page->misses_spared[change] += cache->tries[change];
    if (page->lost[slot] == cache->lines.tags[slot] && page->lost_in == cache->epoch &&
        page->evictor != page) {
        cache->reloads++;
        page->reloads++;
        blame_evictor(page);
    }
    page->lost[slot] = 0;
}
