#include "winsys/osmesa/target.h"

#include "util/fpu.h"
#include "util/macros.h"
#include "winsys/context.h"

#include <stdlib.h>
#include <string.h>

enum { BLUE, GREEN, RED, ALPHA };

static const struct layout {
    GLenum format;
    int channels;
    uint8_t sources[4];
} layouts[] = {
    {OSMESA_RGBA, 4, {RED, GREEN, BLUE, ALPHA}}, {OSMESA_BGRA, 4, {BLUE, GREEN, RED, ALPHA}},
    {OSMESA_ARGB, 4, {ALPHA, RED, GREEN, BLUE}}, {OSMESA_RGB, 3, {RED, GREEN, BLUE}},
    {OSMESA_BGR, 3, {BLUE, GREEN, RED}},         {OSMESA_RGB_565, 1, {0}},
};

struct osmesa_target {
    struct target base;
    struct osmesa_buffer *buffer;
    uint32_t *frame; /* BGRA, the bottom row first */
    int width, height;
};

static const struct layout *find_layout(GLenum format)
{
    for (size_t i = 0; i < ARRAY_COUNT(layouts); i++)
        if (layouts[i].format == format)
            return &layouts[i];
    return NULL;
}

bool osmesa_format_exists(GLenum format) { return find_layout(format); }
bool osmesa_format_has_alpha(GLenum format) { return find_layout(format)->channels == 4; }

bool osmesa_type_suits(GLenum format, GLenum type)
{
    if (format == OSMESA_RGB_565)
        return type == GL_UNSIGNED_SHORT_5_6_5;
    return type == GL_UNSIGNED_BYTE || type == GL_UNSIGNED_SHORT || type == GL_FLOAT;
}

static bool acquire(struct pipe_presenter *presenter, struct pipe_frame *frame)
{
    struct osmesa_target *target = (struct osmesa_target *)presenter;
    frame->slot = 0;
    frame->slot_is_new = frame->width != target->width || frame->height != target->height;
    if (frame->slot_is_new) {
        uint32_t *words = calloc((size_t)frame->width * frame->height, sizeof *words);
        if (!words)
            return false;
        free(target->frame);
        target->frame = words;
        target->width = frame->width;
        target->height = frame->height;
    }
    frame->memory = (struct pipe_memory){target->frame, (ptrdiff_t)frame->width * 4, PIPE_LAYOUT_BGRA};
    return true;
}

/* The program may have changed its buffer, so all of it is written, whatever the damage. */
static void show(UNUSED struct pipe_presenter *presenter, UNUSED const struct pipe_frame *frame,
                 UNUSED const struct pipe_rect *damage, UNUSED int damage_count)
{
}

static unsigned channel(uint32_t word, int index) { return word >> 8 * index & 0xff; }
static unsigned narrow(unsigned value, unsigned maximum) { return (value * maximum + 127) / 255; }

ALWAYS_INLINE void convert_row(uint8_t *restrict out, const uint32_t *restrict words, int width,
                               struct layout layout, GLenum type)
{
    for (int x = 0; x < width; x++) {
        for (int i = 0; i < layout.channels; i++) {
            unsigned value = channel(words[x], layout.sources[i]);
            if (type == GL_UNSIGNED_BYTE)
                *out++ = value;
            else if (type == GL_UNSIGNED_SHORT)
                out = mempcpy(out, &(uint16_t){value * 257}, sizeof(uint16_t));
            else if (type == GL_FLOAT)
                out = mempcpy(out, &(float){(float)value / 255}, sizeof(float));
            else
                out = mempcpy(out,
                              &(uint16_t){narrow(channel(words[x], RED), 31) << 11 |
                                          narrow(channel(words[x], GREEN), 63) << 5 | narrow(value, 31)},
                              sizeof(uint16_t));
        }
    }
}

/* The usual format, in a form that compilers turn into vector code. */
static void swap_red_and_blue(uint8_t *restrict out, const uint32_t *restrict words, int width)
{
    for (int x = 0; x < width; x++) {
        uint32_t word = (words[x] & 0xff00ff00) | channel(words[x], RED) | channel(words[x], BLUE) << 16;
        memcpy(out + x * sizeof word, &word, sizeof word);
    }
}

static void deliver(struct target *base)
{
    const struct osmesa_target *target = (const struct osmesa_target *)base;
    const struct osmesa_buffer *buffer = target->buffer;
    const struct layout *layout = find_layout(buffer->format);
    size_t channel_bytes = buffer->type == GL_FLOAT ? 4 : 2 - (buffer->type == GL_UNSIGNED_BYTE);
    int row_length = buffer->row_length ?: target->width, width = MIN(row_length, target->width);
    uint64_t fpu = fpu_enter();
    for (int y = 0; buffer->pixels && y < target->height; y++) {
        size_t row = buffer->y_up ? y : target->height - 1 - y;
        uint8_t *out = (uint8_t *)buffer->pixels + row * row_length * layout->channels * channel_bytes;
        const uint32_t *words = target->frame + (size_t)y * target->width;
        if (buffer->type == GL_UNSIGNED_BYTE && buffer->format == OSMESA_BGRA)
            memcpy(out, words, width * sizeof *words);
        else if (buffer->type == GL_UNSIGNED_BYTE && buffer->format == OSMESA_RGBA)
            swap_red_and_blue(out, words, width);
        else
            convert_row(out, words, width, *layout, buffer->type);
    }
    fpu_leave(fpu);
}

static void refill_depth(struct target *base)
{
    struct osmesa_buffer *buffer = ((struct osmesa_target *)base)->buffer;
    if (buffer->pixels)
        osmesa_depth_fill(&buffer->depth, context_current()->draw->base.images);
}

static void destroy_target(void *object)
{
    struct osmesa_target *target = object;
    free(target->base.presenter.history);
    free(target->frame);
    free(target);
}

struct target *osmesa_target_create(struct osmesa_buffer *buffer)
{
    struct osmesa_target *target = calloc(1, sizeof *target);
    if (!target)
        return NULL;
    target->base = (struct target){.presenter = {.acquire = acquire, .show = show},
                                   .synchronous = true,
                                   .before_frame = refill_depth,
                                   .wait = deliver};
    ref_init(&target->base.presenter.ref, destroy_target);
    target->buffer = buffer;
    return &target->base;
}
