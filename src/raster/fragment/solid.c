/* The solid-textures short cut. Engines bind a small texture of one colour wherever a material has no map,
 * and every sample of it is that colour. */
#include "raster/fragment/stages.h"
#include "raster/sampler/wrap.h"
#include "util/shortcuts.h"

enum { MOST_TEXELS = 256 }; /* so few are compared for each batch, and nothing has to be remembered */

/* Sums of several levels or probes round differently, and so do texels that are loaded at their own size. */
static bool may_be_solid(const struct fragment_batch *batch, int unit,
                         const struct pipe_texture_desc *texture)
{
    return texture->levels == 1 && texture->target != PIPE_TEXTURE_CUBE && sampler_gives_words(texture) &&
           !sampler_has_border(texture) && !sampler_is_anisotropic(texture) &&
           !(batch->primitives->has_unscaled && batch->state->unscaled_units >> unit & 1);
}

bool batch_find_solid(const struct fragment_batch *batch, int unit, struct colors *color)
{
    const struct pipe_texture_desc *texture = &batch->state->pixel->textures[unit]->desc;
    struct image *image = image_of(texture->images[0][0]);
    if (image->last_texel >= MOST_TEXELS || !may_be_solid(batch, unit, texture) || batch->sampler.trace ||
        !shortcut_is_on(SHORTCUT_SOLID_TEXTURES))
        return false;
    const uint32_t *rows = image_sampled_rows(image, batch->count);
    if (!rows || memcmp(rows, rows + 1, image->last_texel * sizeof *rows) != 0)
        return false;
    add_alone(color, texel_unpack(vi_splat((int32_t)rows[0])));
    shortcut_count(SHORTCUT_SOLID_TEXTURES, batch->count);
    return true;
}
