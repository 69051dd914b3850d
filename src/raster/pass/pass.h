#pragma once

#include "raster/image/image.h"

void pass_run(struct scratch *scratch, struct pipe_pass *pass) KERNEL_SYMBOL(pass_run);
bool pass_must_be_whole(const struct pipe_framebuffer *framebuffer) KERNEL_SYMBOL(pass_must_be_whole);
bool pass_read_one_tile(const struct pipe_output *output) KERNEL_SYMBOL(pass_read_one_tile);
struct pipe_memory pass_open_box(struct pipe_image *image, const struct pipe_box *box)
    KERNEL_SYMBOL(pass_open_box);
void pass_free_bins(struct pipe_pass *pass) KERNEL_SYMBOL(pass_free_bins);

/* Gives an image its real contents, if they are deferred, packed or in a presented frame. Do this before any
 * use of an image but sampling. NULL is allowed. Returns false when memory runs out. */
bool pass_settle(struct scratch *scratch, struct image *image) KERNEL_SYMBOL(pass_settle);
bool pass_starts_by_clearing_depth(const struct pipe_pass *pass) KERNEL_SYMBOL(pass_starts_by_clearing_depth);
