#include "stream/screen.h"

#include <stdlib.h>

struct pipe_image *pipe_image_create(struct pipe_screen *screen, const struct pipe_image_desc *desc)
{
    if ((int64_t)desc->width * desc->height * desc->depth > PIPE_MAX_IMAGE_TEXELS)
        return NULL;
    return screen->image_create(screen, desc);
}

static void destroy_texture(void *object)
{
    struct pipe_texture *texture = object;
    for (int face = 0; face < pipe_texture_faces(&texture->desc); face++)
        for (int level = 0; level < texture->desc.levels; level++)
            ref_drop(texture->desc.images[face][level]);
    free(texture);
}

struct pipe_texture *pipe_texture_create(const struct pipe_texture_desc *desc)
{
    struct pipe_texture *texture = malloc(sizeof *texture);
    if (!texture)
        return NULL;
    ref_init(&texture->ref, destroy_texture);
    texture->prepared = 0;
    texture->desc = *desc;
    for (int face = 0; face < pipe_texture_faces(desc); face++)
        for (int level = 0; level < desc->levels; level++)
            pipe_image_mark_used(ref_take(desc->images[face][level]));
    return texture;
}

struct pipe_query *pipe_query_create(void)
{
    struct pipe_query *query = calloc(1, sizeof *query);
    if (query)
        ref_init(&query->ref, free);
    return query;
}
