#include "winsys/osmesa/depth.h"

#include "winsys/context.h"

#include <stdlib.h>

void osmesa_depth_init(struct osmesa_depth *depth, int depth_bits, int stencil_bits)
{
    *depth = (struct osmesa_depth){.value_bytes = stencil_bits > 0};
    if (depth_bits)
        depth->value_bytes = stencil_bits || depth_bits >= 24 ? 4 : 2;
}

static size_t value_count(const struct gl_images *images) { return (size_t)images->width * images->height; }

/* The values come first, and then a word for each, to read into. */
static uint32_t *scratch_words(const struct osmesa_depth *depth)
{
    return (uint32_t *)depth->values + depth->capacity;
}

bool osmesa_depth_reserve(struct osmesa_depth *depth, const struct gl_images *images)
{
    size_t count = value_count(images);
    if (count <= depth->capacity)
        return true;
    void *values = reallocarray(depth->values, count, 2 * sizeof(uint32_t));
    if (values) {
        depth->values = values;
        depth->capacity = count;
    }
    return values;
}

static void read_plane(struct pipe_context *pipe, const struct gl_images *images, struct pipe_image *image,
                       void *words)
{
    pipe_read(pipe, (struct pipe_surface){image, 0}, &(struct pipe_rect){0, 0, images->width, images->height},
              &(struct pipe_memory){words, (ptrdiff_t)images->width * 4, PIPE_LAYOUT_NATIVE});
}

bool osmesa_depth_fill(struct osmesa_depth *depth, const struct gl_images *images)
{
    size_t count = value_count(images);
    struct pipe_context *pipe = count <= depth->capacity ? context_borrow_pipe() : NULL;
    if (!pipe)
        return false;
    uint32_t *words = scratch_words(depth);
    if (images->depth)
        read_plane(pipe, images, images->depth, depth->value_bytes == 4 ? depth->values : words);
    if (images->stencil)
        read_plane(pipe, images, images->stencil, words);
    context_return_pipe(pipe);

    if (depth->value_bytes == 1)
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)depth->values)[i] = words[i];
    else if (depth->value_bytes == 2)
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)depth->values)[i] = words[i] >> 8;
    else if (images->stencil)
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)depth->values)[i] |= words[i] << 24;
    return true;
}
