/* Tile reuse: a tile is not drawn if it already holds the result of the same inputs.
 *
 * The geometry stage hashes each group of entries. When the pass runs, what only then is known is added: the
 * textures' contents and the pixels' words. A tile's input hash then covers its groups and what its
 * targets hold before them. */
#pragma once

#include "raster/geometry/geometry.h"

/* Whether hashing is worth its cost for this framebuffer. Any thread may ask. */
bool reuse_is_wanted(const struct pipe_framebuffer *framebuffer);
/* Whether it may be wanted for a pass that is being recorded now. */
bool reuse_is_near(const struct pipe_framebuffer *framebuffer);
void reuse_note_result(const struct pipe_pass *pass, int tiles_reused);

/* These hash the groups as the geometry stage makes them. */
extern const struct geometry_hooks reuse_hooks;
void reuse_hash_contents(const struct bins *bins);

struct tile_inputs {
    struct hash hash; /* zeros if the tile must be drawn */
    unsigned written; /* bits, by enum target */
    /* What the other targets hold afterwards, if the tile's first entries clear them. */
    unsigned cleared;
    struct texel values[TARGET_COUNT];
    bool from_clear; /* nothing that the targets held before matters */
};

/* Each target has its own, since two images may change places. */
static inline struct hash reuse_hash_for(const struct tile_inputs *inputs, enum target target)
{
    return (struct hash){inputs->hash.low + target, inputs->hash.high};
}

/* Returns true if the tile needs no drawing, having done the clears that it does need. */
bool reuse_tile(const struct tile_targets *targets, const struct pipe_pass *pass, struct tile_inputs *inputs);
void reuse_remember(const struct tile_targets *targets, const struct tile_inputs *inputs);
