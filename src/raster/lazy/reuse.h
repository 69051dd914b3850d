/* Tile reuse: a tile is not drawn if it already holds the result of the same inputs.
 *
 * The geometry stage signs each group of entries. When the pass runs, what only then is known is added: the
 * textures' contents and the pixels' words. A tile's recipe is then a hash of its groups and of what its
 * targets hold before them. */
#pragma once

#include "raster/geometry/geometry.h"
#include "raster/tile/tile.h"

/* Whether signing is worth its cost for this framebuffer. Any thread may ask. */
bool reuse_is_wanted(const struct pipe_framebuffer *framebuffer);
/* Whether it may be wanted for a pass that is being recorded now. */
bool reuse_is_near(const struct pipe_framebuffer *framebuffer);
void reuse_note_result(const struct pipe_pass *pass, int tiles_reused);

/* Zeros if the shader's tiles must always be drawn. */
struct signature reuse_sign_shader(const struct shader *shader);
/* Signs the groups from `first_group` on, which draw the current cluster or, if it is NULL, a rectangle of
 * pixels. */
void reuse_sign_groups(struct geometry *geometry, const struct pipe_cluster *cluster, size_t first_group,
                       float stipple_count);
void reuse_sign_contents(const struct bins *bins);

struct recipe {
    struct signature signature; /* zeros if the tile must be drawn */
    unsigned written;           /* bits, by enum target */
    /* What the other targets hold afterwards, if the tile's first entries clear them. */
    unsigned cleared;
    uint32_t values[TARGET_COUNT];
};

/* Returns true if the tile needs no drawing, having done the clears that it does need. */
bool reuse_tile(struct tile_work *work, const struct pipe_pass *pass, struct recipe *recipe);
void reuse_remember(struct tile_work *work, const struct recipe *recipe);
