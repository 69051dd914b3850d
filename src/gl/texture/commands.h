/* What the table of commands calls. The first three run through pixel_submit. */
#pragma once

#include "gl/pixel/command.h"

/* Each serves a command and its "Sub" form: glTexImage, glCompressedTexImage and glColorTable. */
void texture_run_image(struct gl_context *context, const struct pixel_command *command);
void texture_run_compressed(struct gl_context *context, const struct pixel_command *command);
void texture_run_palette(struct gl_context *context, const struct pixel_command *command);

/* glCopyTexImage and glCopyTexSubImage, from the pixel at `x`, `y`. */
void texture_copy(struct gl_context *context, const struct pixel_command *command, int x, int y);

/* glTexStorage. */
void texture_storage(struct gl_context *context, const struct pixel_command *command, int levels);

/* These are for the table, and take the arguments that a family of commands shares by their names. */
#define TEX_IMAGE(count, ...)                                                                                \
    PIXEL_SUBMIT(texture_run_image, .dimensions = (count), .target = target, .level = level,                 \
                 .format = format, .type = type, __VA_ARGS__)
#define COMPRESSED_TEX_IMAGE(count, ...)                                                                     \
    PIXEL_SUBMIT(texture_run_compressed, .dimensions = (count), .target = target, .level = level,            \
                 .internal_format = format, .plain_bytes = true, .byte_count = size, __VA_ARGS__)
#define COLOR_TABLE(first, ...)                                                                              \
    PIXEL_SUBMIT(texture_run_palette, .dimensions = 1, .target = target,                                     \
                 .box = {(first), 0, 0, count, 1, 1}, .format = format, .type = type, __VA_ARGS__)
#define TEX_STORAGE(count, ...)                                                                              \
    texture_storage(context,                                                                                 \
                    &(struct pixel_command){.dimensions = (count),                                           \
                                            .target = target,                                                \
                                            .internal_format = format,                                       \
                                            .box = {0, 0, 0, __VA_ARGS__}},                                  \
                    levels)
#define COPY_TEX_IMAGE(count, ...)                                                                           \
    texture_copy(                                                                                            \
        context,                                                                                             \
        &(struct pixel_command){.dimensions = (count), .target = target, .level = level, __VA_ARGS__},       \
        from_x, from_y)
