#include "model/cache.h"

#include <string.h>

enum { LINE_BITS = 64 };

void cache_flush(struct cache *cache)
{
    cache->page = NULL;
    cache->epoch++;
}

void cache_bind(struct cache *cache, struct cache_page *page, const void *image)
{
    if (cache->page) {
        if (cache->page == page && cache->image == image)
            return;
        memcpy(cache->page->lost, cache->tags, sizeof cache->tags);
        cache->page->evictor = page;
        cache->page->lost_in = cache->epoch;
    }
    memset(cache->tags, 0, sizeof cache->tags);
    cache->page = page;
    cache->image = image;
    /* The texels covered are 64x64 at 4 bits, 64x32 at 8, 32x32 at 16 and 32x16 at 32. */
    cache->line_shift = __builtin_ctz(LINE_BITS / page->bits);
    cache->across_shift = page->bits == 4 ? 2 : page->bits == 32 ? 4 : 3;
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

void cache_load(struct cache *cache, unsigned slot, uint64_t tag)
{
    struct cache_page *page = cache->page;
    cache->tags[slot] = tag;
    cache->misses++;
    page->misses++;
    if (page->lost[slot] == tag && page->lost_in == cache->epoch && page->evictor != page) {
        cache->reloads++;
        page->reloads++;
        blame_evictor(page);
    }
    page->lost[slot] = 0;
}
