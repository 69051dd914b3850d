/* What the files of this folder share about an image's forms. Other code uses image_acquire. */
#pragma once

#include "raster/image/image.h"

/* For results that are stored: which NaN arithmetic gives depends on the instruction set. */
ALWAYS_INLINE vf same_nan(vf value) { return (vf)((vi)value | vi_unordered(value, value)); }

/* image.c. Those that allocate return false when memory runs out. */
bool image_allocate_rows(struct image *image);
bool image_allocate_blocks(struct image *image);
/* Takes the contents of an image of the same size that has only its initial texels, and leaves it garbage. */
void image_trade_texels(struct image *image, struct image *uploaded);

/* residency.c */
/* Notes a change of contents that leaves the packed bytes right, before or after it is made. */
void image_mark_stale(struct image *image, struct pipe_rect rect, int first_layer, int layers);
/* Call before a change: keeps scattered changes from adding up to one large stale area. */
void image_limit_stale(struct scratch *scratch, struct image *image, struct pipe_rect rect);
/* Whether each tile in the rectangle has one of the forms. */
bool image_tiles_have(const struct image *image, unsigned forms, struct pipe_rect rect, int first_layer,
                      int layers);
bool image_update_rows(struct scratch *scratch, struct image *image, struct pipe_rect rect, int first_layer,
                       int layers);

/* sampling.c */
/* Brings the rows of a colour image, and any copies that are made from them, up to date where it is stale. */
bool image_update_colors(struct scratch *scratch, struct image *image);

/* packed.c */
/* The bytes start as zeros if `cleared`. */
bool packed_allocate(struct image *image, bool cleared);
void packed_free(struct image *image);
void packed_free_pairs(struct image *image);
/* Expands a rectangle of bytes that are `bytes_width` texels wide. It must start at a block's corner. */
void packed_expand(enum pipe_format given, const uint8_t *bytes, int bytes_width, struct pipe_rect rect,
                   uint32_t *words, ptrdiff_t stride);

/* tiles.c. From words, which can be read up to a vector past their end, to pixels in a layout. */
void image_convert_row(void *to, const uint32_t *from, int count, enum pipe_layout layout);

/* rows.c */
bool image_write_box(struct image *image, const struct pipe_box *box, const void *texels);

/* wide.c. These move a rectangle of a tile between the planes of one sample and rows, whose stride is in
 * words. */
void planes_read(const struct image *image, const uint32_t *planes, ptrdiff_t plane_stride,
                 struct pipe_rect rect, struct pipe_memory to);
void planes_write(const struct image *image, uint32_t *planes, struct pipe_rect rect, const uint32_t *words,
                  ptrdiff_t stride);
/* image_read for a tile in blocks, whose samples are averaged as floats. */
void planes_read_samples(const struct image *image, int index, struct pipe_rect rect, int sample,
                         struct pipe_memory to);
