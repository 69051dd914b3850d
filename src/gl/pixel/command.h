/* Commands that take pixels from the program, and access to its memory and pixel buffers. */
#pragma once

#include "gl/pixel/array.h"

/* The arguments of any of them, so that one routine can record them all in display lists. */
struct pixel_command {
    void (*run)(struct gl_context *context, const struct pixel_command *command);
    int dimensions;
    GLenum target, internal_format, format, type;
    GLint level, border;
    struct pipe_box box;
    float origin[2], advance[2]; /* of a bitmap */
    bool plain_bytes;            /* `byte_count` of them, which the unpack state does not affect */
    ptrdiff_t byte_count;
    const void *pixels;
    bool sub_image;
    const struct pixel_store *captured; /* in a list: how its copy of the pixels is stored */
};

/* Records the command, runs it, or both. */
void pixel_submit(struct gl_context *context, const struct pixel_command *command);

/* The functions below return false after raising an error. */

bool pixel_array_check(struct gl_context *context, struct pixel_array *array, GLenum format, GLenum type);

/* Completes a checked array. array->pixels is NULL if there are none. */
bool pixel_source(struct gl_context *context, const struct pixel_command *command, struct pixel_array *array);
bool pixel_destination(struct gl_context *context, int dimensions, const struct pipe_box *size, void *pointer,
                       struct pixel_array *array);

/* The same for plain bytes, in elements of `unit` bytes. */
bool pixel_source_bytes(struct gl_context *context, const struct pixel_command *command, size_t unit,
                        const uint8_t **bytes);
bool pixel_destination_bytes(struct gl_context *context, void *pointer, size_t size, size_t unit,
                             uint8_t **bytes);

/* Converts a box of pixels to words. */
struct pixel_unpacking {
    const struct pixel_array *array;
    enum pixel_kind kind;
    const struct pipe_box *size;
    struct pixel_expansion expansion;
    enum pipe_format format; /* of the words; it matters only if it is wide or Z32F */
};

struct pipe_writer pixel_writer(struct pixel_unpacking *job);
/* The same at once, with no gap between rows, and never to a wide format. */
void pixel_unpack_box(struct gl_context *context, const struct pixel_array *array, enum pixel_kind kind,
                      const struct pipe_box *size, struct pixel_expansion expansion, uint32_t *words);

/* Waits, and packs a rectangle of the surface into image `z` of the array. */
void pixel_read_surface(struct gl_context *context, struct pipe_surface surface, const struct pipe_rect *rect,
                        enum pixel_kind kind, struct pixel_expansion expansion,
                        const struct pixel_array *array, int z);

void pixel_run_bitmap(struct gl_context *context, const struct pixel_command *command);
void pixel_run_draw(struct gl_context *context, const struct pixel_command *command);
void pixel_run_map(struct gl_context *context, const struct pixel_command *command);
void pixel_run_stipple(struct gl_context *context, const struct pixel_command *command);
void pixel_get_map(struct gl_context *context, GLenum name, GLenum type, void *values);

/* These are for the table of commands, and take arguments by their names. */
#define PIXEL_SUBMIT(function, ...)                                                                          \
    pixel_submit(context, &(struct pixel_command){.run = (function), .pixels = pixels, __VA_ARGS__})
#define PIXEL_MAP(entry_type)                                                                                \
    PIXEL_SUBMIT(pixel_run_map, .target = map, .type = (entry_type), .box = {0, 0, 0, size, 1, 1},           \
                 .plain_bytes = true,                                                                        \
                 .byte_count = size <= PIXEL_MAX_MAP_SIZE ? size * (ptrdiff_t)sizeof *pixels : 0)
