#include "effects/picture.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* A small file can inflate without end. This is enough for the largest picture, at 16 bits a channel. */
#define MAX_DECODER_BYTES (9 * (size_t)PICTURE_MAX_TEXELS)

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ASSERT(condition) (void)(condition)
#define STBI_MALLOC(size) ((size_t)(size) > MAX_DECODER_BYTES ? NULL : malloc(size))
#define STBI_REALLOC(memory, size) ((size_t)(size) > MAX_DECODER_BYTES ? NULL : realloc(memory, size))
#define STBI_FREE free
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image.h>

_Static_assert(PIPE_MAX_IMAGE_SIZE == 16384 && PICTURE_MAX_TEXELS == 67108864, "a message gives these");

static const char out_of_memory[] = "out of memory";

static size_t texel_count(const struct picture *picture)
{
    return (size_t)picture->width * picture->height * picture->depth;
}

const char *picture_fill_with_noise(struct picture *picture)
{
    if (!(picture->words = calloc(texel_count(picture), sizeof *picture->words)))
        return out_of_memory;
    for (uint32_t i = 0; i < texel_count(picture); i++)
        picture->words[i] = (uint32_t)XXH3_64bits(&i, sizeof i);
    return NULL;
}

const char *picture_from_raw(struct picture *picture, struct file_contents contents)
{
    size_t count = texel_count(picture), channels = contents.size / count;
    if (!(picture->words = calloc(count, sizeof *picture->words)))
        return out_of_memory;
    const uint8_t *from = (const uint8_t *)contents.bytes;
    for (size_t i = 0; i < count; i++, from += channels) {
        uint32_t color = channels == 1 ? *from * 0x010101U : from[0] | from[1] << 8 | (uint32_t)from[2] << 16;
        picture->words[i] = color | (channels == 4 ? from[3] : 255U) << 24;
    }
    return NULL;
}

const char *png_decode(struct file_contents contents, int bits, void **pixels, int *width, int *height)
{
    const stbi_uc *bytes = (const stbi_uc *)contents.bytes;
    int size = (int)contents.size;
    if (!stbi_info_from_memory(bytes, size, width, height, NULL))
        return "it is not a PNG picture";
    if (*width > PIPE_MAX_IMAGE_SIZE || *height > PIPE_MAX_IMAGE_SIZE ||
        *width * *height > PICTURE_MAX_TEXELS)
        return "the picture is larger than the limit of 16384 pixels a side, or 67108864 in all";
    *pixels = bits == 16 ? (void *)stbi_load_16_from_memory(bytes, size, width, height, NULL, 4)
                         : stbi_load_from_memory(bytes, size, width, height, NULL, 4);
    return *pixels ? NULL : "the picture is damaged or cut short, or memory ran out";
}

const char *picture_from_png(struct picture *picture, struct file_contents contents)
{
    void *words = NULL;
    *picture = (struct picture){.depth = 1};
    const char *problem = png_decode(contents, 8, &words, &picture->width, &picture->height);
    picture->words = words;
    return problem;
}

struct pipe_image *picture_upload(const struct picture *picture, struct pipe_screen *screen,
                                  struct pipe_context *pipe)
{
    struct pipe_box box = {.width = picture->width, .height = picture->height, .depth = picture->depth};
    struct pipe_image *image = pipe_image_create(
        screen, &(struct pipe_image_desc){PIPE_FORMAT_RGBA8, box.width, box.height, box.depth, 1});
    uint32_t *words = image ? pipe_upload(pipe, image, &box) : NULL;
    if (!words) {
        ref_drop(image);
        return NULL;
    }
    for (size_t slice = 0, width = box.width, height = box.height; slice < (size_t)box.depth; slice++)
        for (size_t y = 0; y < height; y++)
            memcpy(words + (slice * height + y) * width,
                   picture->words + (slice * height + height - 1 - y) * width, width * sizeof *words);
    return image;
}
