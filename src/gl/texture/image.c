/* Specifying the images of textures: from the program's pixels, from S3TC blocks, and from the framebuffer.
 */
#include "gl/context.h"
#include "gl/framebuffer/access.h"
#include "gl/texture/commands.h"
#include "gl/texture/object.h"

#include <stdlib.h>

/* What a command that has passed its checks will change. */
struct image_update {
    struct texture_target target;
    struct gl_texture *texture;
    struct texture_image *image;
    struct texture_image shape; /* what the image will be */
    struct pipe_box box;        /* from the border's corner */
    bool fits;                  /* what a proxy answers */
};

static bool is_depth(enum pixel_kind kind) { return kind == PIXEL_DEPTH || kind == PIXEL_DEPTH_STENCIL; }

static bool size_is_supported(const struct gl_context *context, const struct pixel_command *command,
                              enum pipe_texture_target kind)
{
    const int sizes[] = {command->box.width, command->box.height, command->box.depth};
    for (int axis = 0; axis < texture_dimensions(kind); axis++) {
        int size = sizes[axis] - 2 * command->border;
        if (size < 0 || size > texture_max_size(kind) >> command->level ||
            ((size & (size - 1)) && gl_is(context, VERSION_GL_1_3)))
            return false;
    }
    return true;
}

static bool check_new_image(struct gl_context *context, const struct pixel_command *command,
                            GLenum format_error, struct image_update *update)
{
    enum pipe_texture_target kind = update->target.kind;
    const struct internal_format *format = internal_format_find(context->version, command->internal_format);
    int border = command->border;
    bool supported = border >= 0 && border <= 1 && size_is_supported(context, command, kind);
    bool square = kind != PIPE_TEXTURE_CUBE || command->box.width == command->box.height;

    if (!format || format->base == GL_STENCIL_INDEX || (format_error == GL_INVALID_ENUM && format->name <= 4))
        gl_error(context, format_error, "0x%04x is not an internal format for this",
                 command->internal_format);
    else if (internal_format_is_s3tc(format) && kind != PIPE_TEXTURE_2D && kind != PIPE_TEXTURE_CUBE)
        gl_error(context, GL_INVALID_ENUM, "S3TC is only for 2D and cube map textures");
    else if (format->index_bits && kind == PIPE_TEXTURE_RECT)
        gl_error(context, GL_INVALID_ENUM, "a rectangle texture cannot be paletted");
    else if (border < 0 || border > (kind != PIPE_TEXTURE_RECT && !gl_is(context, IN_ES)))
        gl_error(context, GL_INVALID_VALUE, "the border cannot be %d", border);
    else if (internal_format_is_s3tc(format) && border)
        gl_error(context, GL_INVALID_OPERATION, "an S3TC image cannot have a border");
    else if (is_depth(base_format_kind(format->base)) && kind == PIPE_TEXTURE_3D)
        gl_error(context, GL_INVALID_OPERATION, "a 3D texture cannot hold depths");
    else if (update->texture->immutable_levels)
        gl_error(context, GL_INVALID_OPERATION, "glTexStorage has fixed the images of this texture");
    else if (!update->target.proxy && !(supported && square))
        gl_error(context, GL_INVALID_VALUE, "level %d of this target cannot be %d by %d by %d",
                 command->level, command->box.width, command->box.height, command->box.depth);
    else {
        update->box = command->box;
        update->shape = (struct texture_image){.format = format, .size = command->box, .border = border};
        update->fits = supported && square && box_texels(&command->box) <= PIPE_MAX_IMAGE_TEXELS;
        return true;
    }
    return false;
}

static bool check_sub_image(struct gl_context *context, const struct pixel_command *command,
                            struct image_update *update)
{
    const struct texture_image *image = update->image;
    if (!image->format) {
        gl_error(context, GL_INVALID_OPERATION, "level %d has no image", command->level);
        return false;
    }
    int offsets[] = {command->box.x, command->box.y, command->box.z};
    const int sizes[] = {command->box.width, command->box.height, command->box.depth};
    const int limits[] = {image->size.width, image->size.height, image->size.depth};
    bool whole_blocks = true;
    for (int axis = 0; axis < command->dimensions; axis++) {
        int64_t start = (int64_t)offsets[axis] + image->border, end = start + sizes[axis];
        if (start < 0 || end > limits[axis]) {
            gl_error(context, GL_INVALID_VALUE, "%d texels from %d do not fit in %d", sizes[axis],
                     offsets[axis], limits[axis]);
            return false;
        }
        offsets[axis] = (int)start;
        whole_blocks &= start % S3TC_BLOCK == 0 && (end % S3TC_BLOCK == 0 || end == limits[axis]);
    }
    if (internal_format_is_s3tc(image->format) && !whole_blocks) {
        gl_error(context, GL_INVALID_OPERATION, "an S3TC image is changed in whole blocks of 4 by 4");
        return false;
    }
    update->shape = *image;
    update->box = (struct pipe_box){offsets[0], offsets[1], offsets[2], sizes[0], sizes[1], sizes[2]};
    return true;
}

/* `format_error` is what an unknown internal format raises. */
static bool check_update(struct gl_context *context, const struct pixel_command *command, bool allow_proxy,
                         GLenum format_error, struct image_update *update)
{
    struct texture_target target = texture_target_find(context, command->target);
    const struct pipe_box *box = &command->box;
    if (!target.names_image || target.dimensions != command->dimensions ||
        (target.proxy && (command->sub_image || !allow_proxy))) {
        gl_error_enum(context, "target", command->target);
        return false;
    }
    if (!texture_check_level(context, target.kind, command->level))
        return false;
    if (box->width < 0 || box->height < 0 || box->depth < 0) {
        gl_error(context, GL_INVALID_VALUE, "the size, %d by %d by %d, is negative", box->width, box->height,
                 box->depth);
        return false;
    }
    update->target = target;
    update->texture = texture_for_target(context, target);
    if (!update->texture)
        return false;
    update->image = &update->texture->images[target.face][command->level];
    return command->sub_image ? check_sub_image(context, command, update)
                              : check_new_image(context, command, format_error, update);
}

static void define_proxy(const struct image_update *update)
{
    *update->image = update->fits ? update->shape : (struct texture_image){0};
}

/* Returns whether there are texels to write. */
static bool define_image(struct gl_context *context, const struct image_update *update)
{
    return texture_define_image(context, update->texture, update->image, &update->shape) &&
           box_texels(&update->box);
}

static void image_changed(struct gl_context *context, const struct image_update *update, int level)
{
    const struct texture_parameters *parameters = &update->texture->parameters;
    if (parameters->generate_mipmap && level == parameters->base_level)
        texture_generate_levels(context, update->texture, update->target.face);
}

/* OpenGL ES converts nothing. As in Mesa, the sized names of its later versions are taken too. */
static bool suits_es(const struct internal_format *format, const struct pixel_array *array)
{
    const GLenum given = array->format->name == GL_BGRA ? GL_RGBA : array->format->name,
                 type = array->type->name;
    bool integers = type == GL_UNSIGNED_SHORT || type == GL_UNSIGNED_INT;
    if (internal_format_is_s3tc(format))
        return given == GL_RGB || given == GL_RGBA;
    if (given != format->base)
        return false;
    if (array->format->kind != PIXEL_COLOR)
        return integers || array->type->fields;
    return !integers && array->type->is_float == pipe_format_is_float(format->storage);
}

void texture_run_image(struct gl_context *context, const struct pixel_command *command)
{
    struct image_update update;
    struct pixel_array array;
    if (!pixel_array_check(context, &array, command->format, command->type) ||
        !check_update(context, command, true, GL_INVALID_VALUE, &update))
        return;
    if (gl_is(context, IN_ES) && !command->sub_image)
        update.shape.format = internal_format_for_type(update.shape.format, array.type);
    enum pixel_kind given = array.format->kind, stored = base_format_kind(update.shape.format->base);
    if (given == PIXEL_STENCIL || is_depth(given) != is_depth(stored) ||
        (stored == PIXEL_INDEX && given != PIXEL_INDEX) ||
        (gl_is(context, IN_ES) && !suits_es(update.shape.format, &array)))
        return gl_error(context, GL_INVALID_OPERATION,
                        "the format 0x%04x does not suit the internal format 0x%04x", command->format,
                        update.shape.format->name);
    if (update.target.proxy)
        return define_proxy(&update);
    if (!pixel_source(context, command, &array) || !define_image(context, &update))
        return;

    pixel_array_use_transfer(&array, &context->pixel);
    if (array.pixels)
        texture_store_pixels(context, update.texture, update.image, &update.box, &array);
    else if (update.image->indices)
        texture_apply_palette(context, update.texture, update.image);
    image_changed(context, &update, command->level);
}

void texture_run_compressed(struct gl_context *context, const struct pixel_command *command)
{
    const struct internal_format *format = internal_format_find(context->version, command->internal_format);
    if (!format || !internal_format_is_s3tc(format))
        return gl_error_enum(context, "specific compressed format", command->internal_format);
    struct image_update update;
    if (!check_update(context, command, true, GL_INVALID_ENUM, &update))
        return;
    if (update.shape.format != format)
        return gl_error(context, GL_INVALID_OPERATION, "the image's format is 0x%04x",
                        update.shape.format->name);
    if (update.target.proxy)
        return define_proxy(&update);
    const struct pipe_box *box = &update.box;
    size_t size = pipe_format_size(format->storage, box->width, box->height);
    if (command->byte_count != (ptrdiff_t)size)
        return gl_error(context, GL_INVALID_VALUE, "the image has %zu bytes, not %td", size,
                        command->byte_count);
    const uint8_t *blocks;
    if (!pixel_source_bytes(context, command, 1, &blocks) || !define_image(context, &update))
        return;

    if (blocks)
        texture_store_blocks(context, update.image, box, blocks);
    image_changed(context, &update, command->level);
}

static void copy_by_blit(struct gl_context *context, const struct image_update *update,
                         const struct framebuffer_source *source, enum pixel_kind kind)
{
    int x = update->box.x + source->skipped_x, y = update->box.y + source->skipped_y;
    GLenum base = update->shape.format->base;
    enum pipe_swizzle swizzle[4];
    FOR_EACH_BIT (plane, pixel_kind_planes(kind)) {
        struct pipe_blit blit = {
            .source = source->planes[plane],
            .destination = {update->image->planes[plane], update->box.z},
            .from = source->rect,
            .to = {x, y, x + source->size.width, y + source->size.height},
            .swizzle = base == source->color_base
                           ? NULL
                           : pixel_expansion_swizzle(pixel_expansion_to_texel(base), swizzle),
        };
        pipe_blit(context->pipe, &blit);
    }
}

static void copy_by_reading(struct gl_context *context, const struct image_update *update,
                            const struct framebuffer_source *source, enum pixel_kind kind)
{
    struct pixel_array array;
    if (!framebuffer_read_source(context, source, kind, &update->box, &array))
        return;
    texture_store_pixels(context, update->texture, update->image, &update->box, &array);
    free(array.pixels);
}

void texture_copy(struct gl_context *context, const struct pixel_command *command, int x, int y)
{
    struct image_update update;
    if (!check_update(context, command, false, GL_INVALID_ENUM, &update))
        return;
    enum pixel_kind kind = base_format_kind(update.shape.format->base);
    struct framebuffer_source source;
    if (!framebuffer_open_source(context, kind, x, y, update.box.width, update.box.height, &source))
        return;

    if (gl_is(context, IN_ES) &&
        (kind != PIXEL_COLOR ||
         (base_format_has(update.shape.format->base, CHANNEL_ALPHA) && source.color_base != GL_RGBA)))
        return gl_error(context, GL_INVALID_OPERATION,
                        "the colour buffer lacks a component of the format 0x%04x",
                        update.shape.format->name);

    /* The image being replaced may be the source. */
    for (int plane = 0; plane < PIXEL_PLANE_COUNT; plane++)
        ref_take(source.planes[plane].image);
    if (define_image(context, &update) && !source.empty) {
        if (internal_format_is_s3tc(update.shape.format) || pixel_transfer_changes(&context->pixel, kind))
            copy_by_reading(context, &update, &source, kind);
        else
            copy_by_blit(context, &update, &source, kind);
        image_changed(context, &update, command->level);
    }
    for (int plane = 0; plane < PIXEL_PLANE_COUNT; plane++)
        ref_drop(source.planes[plane].image);
}

static bool check_storage(struct gl_context *context, const struct pixel_command *command, int levels,
                          struct image_update *update)
{
    const struct pipe_box *size = &command->box;
    const struct internal_format *format = internal_format_find(context->version, command->internal_format);
    const struct texture_target target = update->target = texture_target_find(context, command->target);
    int longest = MAX(MAX(size->width, size->height), size->depth);
    if (!(target.names_object || target.proxy) || target.dimensions != command->dimensions)
        gl_error_enum(context, "target", command->target);
    else if (!format || !internal_format_is_sized(format) || format->index_bits)
        gl_error_enum(context, "sized internal format", command->internal_format);
    else if (levels < 1 || MIN(MIN(size->width, size->height), size->depth) < 1)
        gl_error(context, GL_INVALID_VALUE, "the levels and the sizes must be at least 1");
    else if (levels > texture_level_count(target.kind) || !(longest >> (levels - 1)))
        gl_error(context, GL_INVALID_OPERATION, "such a texture cannot have %d levels", levels);
    else if (!(update->texture = texture_for_target(context, target)))
        return false;
    else if (!target.proxy && !update->texture->object.name)
        gl_error(context, GL_INVALID_OPERATION, "the default texture cannot be made immutable");
    else
        return check_new_image(context, command, GL_INVALID_ENUM, update);
    return false;
}

void texture_storage(struct gl_context *context, const struct pixel_command *command, int levels)
{
    struct image_update update;
    if (!check_storage(context, command, levels, &update))
        return;
    struct gl_texture *texture = update.texture;
    bool ready = true;
    texture_change(context, texture);
    context->dirty |= DIRTY_FRAMEBUFFER;
    for (int level = 0; level < PIPE_MAX_LEVELS; level++) {
        for (int face = 0; face < texture_face_count(texture->kind); face++) {
            update.image = &texture->images[face][level];
            if (level >= levels)
                texture_image_release(update.image);
            else if (update.target.proxy)
                define_proxy(&update);
            else
                ready = ready && texture_image_allocate(context, update.image, &update.shape, 1);
        }
        texture_next_shape(texture->kind, &update.shape);
    }
    if (ready && !update.target.proxy)
        texture->immutable_levels = levels;
}
