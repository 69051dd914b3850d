/* Mipmap generation. Most images are halved by queued blits; the rest on the calling thread. */
#include "gl/context.h"
#include "gl/framebuffer/access.h"
#include "gl/texture/object.h"

#include <stdlib.h>

bool texture_next_shape(enum pipe_texture_target kind, struct texture_image *shape)
{
    int *sizes[] = {&shape->size.width, &shape->size.height, &shape->size.depth};
    bool shrank = false;
    for (int axis = 0; axis < texture_dimensions(kind); axis++) {
        int inside = *sizes[axis] - 2 * shape->border;
        shrank |= inside > 1;
        *sizes[axis] = MAX(inside / 2, 1) + 2 * shape->border;
    }
    return shrank && kind != PIPE_TEXTURE_RECT;
}

static bool has_inside(enum pipe_texture_target kind, const struct texture_image *image)
{
    const int sizes[] = {image->size.width, image->size.height, image->size.depth};
    for (int axis = 0; axis < texture_dimensions(kind); axis++)
        if (sizes[axis] <= 2 * image->border)
            return false;
    return true;
}

bool texture_has_base(const struct gl_texture *texture)
{
    int level = texture_first_level(texture);
    if (level >= texture_level_count(texture->kind))
        return false;
    const struct texture_image *base = &texture->images[0][level];
    for (int face = 1; face < texture_face_count(texture->kind); face++)
        if (!texture_same_shape(base, &texture->images[face][level]))
            return false;
    return has_inside(texture->kind, base);
}

/* The two texels, along one axis, that make texel `index` of the level below. A border makes the border. */
static void find_parents(int index, int size, int parent_size, int border, size_t parents[2])
{
    if (size == parent_size || index < border) {
        parents[0] = parents[1] = index;
    } else if (index >= size - border) {
        parents[0] = parents[1] = parent_size - 1;
    } else {
        parents[0] = 2 * index - border;
        parents[1] = parents[0] + 1;
    }
}

/* Sums alternate channels in the halves of a word. */
static uint32_t average(const uint32_t *const rows[4], const size_t columns[2])
{
    const uint32_t alternate = 0x00ff00ff, half = 0x00040004;
    uint32_t even = half, odd = half;
    for (int i = 0; i < 8; i++) {
        uint32_t texel = rows[i / 2][columns[i % 2]];
        even += texel & alternate;
        odd += texel >> 8 & alternate;
    }
    return (even >> 3 & alternate) | (odd >> 3 & alternate) << 8;
}

/* Depths are averaged; indices and stencil values are not. It works in place, as no texel precedes its child.
 */
static void halve(const struct texture_image *parent, const struct texture_image *image, enum pixel_kind kind,
                  uint32_t *words)
{
    const struct pipe_box *from = &parent->size, *to = &image->size;
    uint32_t *next = words;
    for (int z = 0; z < to->depth; z++) {
        for (int y = 0; y < to->height; y++) {
            size_t layers[2], lines[2], columns[2];
            find_parents(z, to->depth, from->depth, image->border, layers);
            find_parents(y, to->height, from->height, image->border, lines);
            const uint32_t *rows[4];
            for (int i = 0; i < 4; i++)
                rows[i] = words + (layers[i / 2] * from->height + lines[i % 2]) * from->width;
            for (int x = 0; x < to->width; x++) {
                find_parents(x, to->width, from->width, image->border, columns);
                if (kind == PIXEL_COLOR)
                    *next++ = average(rows, columns);
                else if (kind == PIXEL_DEPTH)
                    *next++ = (rows[0][columns[0]] + rows[0][columns[1]] + rows[1][columns[0]] +
                               rows[1][columns[1]] + 2) /
                              4;
                else
                    *next++ = rows[0][columns[0]];
            }
        }
    }
}

static void fill_by_halving(struct gl_context *context, const struct gl_texture *texture,
                            const struct texture_image *base, int count, enum pixel_kind plane)
{
    uint32_t *words = malloc(box_texels(&base->size) * sizeof *words);
    if (!words)
        return gl_error_memory(context);
    texture_read_words(context, base, plane, words);
    for (const struct texture_image *image = base + 1; image <= base + count; image++) {
        halve(image - 1, image, base->format->index_bits ? PIXEL_INDEX : plane, words);
        texture_store_words(context, texture, image, plane, words);
    }
    free(words);
}

/* Splits an axis into its inside and any border texels, as `spans` + 1 edges in each of two levels. */
static int find_spans(int size, int parent_size, int border, int edges[4], int parent_edges[4])
{
    bool bordered = border && size != parent_size;
    memcpy(edges, (const int[4]){0, bordered ? 1 : size, size - 1, size}, 4 * sizeof *edges);
    memcpy(parent_edges, (const int[4]){0, bordered ? 1 : parent_size, parent_size - 1, parent_size},
           4 * sizeof *edges);
    return bordered ? 3 : 1;
}

static void blit_level(struct gl_context *context, const struct texture_image *image, enum pixel_kind plane)
{
    const struct texture_image *parent = image - 1;
    int xs[4], ys[4], from_xs[4], from_ys[4];
    int columns = find_spans(image->size.width, parent->size.width, image->border, xs, from_xs),
        rows = find_spans(image->size.height, parent->size.height, image->border, ys, from_ys);
    for (int z = 0; z < image->size.depth; z++) {
        size_t layers[2];
        find_parents(z, image->size.depth, parent->size.depth, image->border, layers);
        for (int y = 0; y < rows; y++)
            for (int x = 0; x < columns; x++)
                pipe_blit(context->pipe, &(struct pipe_blit){
                                             .source = {parent->planes[plane], (int)layers[0]},
                                             .destination = {image->planes[plane], z},
                                             .from = {from_xs[x], from_ys[y], from_xs[x + 1], from_ys[y + 1]},
                                             .to = {xs[x], ys[y], xs[x + 1], ys[y + 1]},
                                             .filter = PIPE_FILTER_LINEAR,
                                             .averages_layers = layers[1] != layers[0],
                                             .decode_srgb = image->format->srgb,
                                             .encode_srgb = image->format->srgb});
    }
}

static bool is_filled_by_blits(const struct texture_image *base, enum pixel_kind plane)
{
    const struct internal_format *format = base->format;
    if (plane == PIXEL_STENCIL || internal_format_is_s3tc(format) || base->indices)
        return false;
    return format->srgb || pipe_format_is_wide(format->storage) || format->storage == PIPE_FORMAT_Z32F ||
           (plane == PIXEL_COLOR && !base->border && base->size.depth == 1);
}

void texture_generate_levels(struct gl_context *context, struct gl_texture *texture, int face)
{
    int first = texture_first_level(texture), last = texture_last_level(texture), count = 0;
    struct texture_image *base = &texture->images[face][first], shape = *base;
    if (!has_inside(texture->kind, base))
        return;
    while (first + count < last && texture_next_shape(texture->kind, &shape) &&
           texture_define_image(context, texture, base + count + 1, &shape))
        count++;
    if (!count)
        return;

    framebuffer_settle(context);
    FOR_EACH_BIT (plane, pixel_kind_planes(base_format_kind(base->format->base))) {
        if (is_filled_by_blits(base, plane))
            for (int level = 1; level <= count; level++)
                blit_level(context, base + level, plane);
        else
            fill_by_halving(context, texture, base, count, plane);
    }
}

void gl_GenerateMipmap(struct gl_context *context, GLenum target)
{
    if (target == GL_TEXTURE_RECTANGLE)
        return gl_error_enum(context, "target for mipmaps", target);
    struct gl_texture *texture = texture_for_object_target(context, target);
    if (!texture)
        return;
    if (texture_has_base(texture)) {
        for (int face = 0; face < texture_face_count(texture->kind); face++)
            texture_generate_levels(context, texture, face);
    } else if (texture->kind == PIPE_TEXTURE_CUBE) {
        gl_error(context, GL_INVALID_OPERATION, "the faces of the cube map are missing or unlike");
    }
}
