/* What a back end implements. */
#pragma once

#include "stream/stream.h"

/* The back end's order of work for contexts that share textures. Different queues may run at the same time,
 * except where their passes name the same image or presenter. */
struct pipe_queue;

struct pipe_screen {
    /* The back end's own structs begin with a pipe_pass and a pipe_segment. The rest starts as zeros. */
    size_t pass_size, segment_size;

    struct pipe_image *(*image_create)(struct pipe_screen *screen, const struct pipe_image_desc *desc);
    /* For an image that no pass has used: the place for all of its texels, or NULL. */
    void *(*image_initial_texels)(struct pipe_screen *screen, struct pipe_image *image);
    /* Whether ending a pass on this framebuffer early might lose a saving, or change a count. */
    bool (*wants_whole_passes)(struct pipe_screen *screen, const struct pipe_framebuffer *framebuffer);

    bool (*fence_done)(struct pipe_screen *screen, uint64_t fence);
    void (*fence_wait)(struct pipe_screen *screen, uint64_t fence);

    /* Adds a context to `shared`, or to a new queue if that is NULL. Returns NULL when memory runs out. */
    struct pipe_queue *(*acquire_queue)(struct pipe_screen *screen, struct pipe_queue *shared);
    /* The context's work must be done. */
    void (*release_queue)(struct pipe_queue *queue);

    /* With `wait_follows`, the caller is about to wait, and may as well do small work itself. */
    void (*submit_segment)(struct pipe_queue *queue, struct pipe_segment *segment, bool wait_follows);
    uint64_t (*submit_pass)(struct pipe_queue *queue, struct pipe_pass *pass, bool wait_follows);

    void (*fill)(struct pipe_queue *queue, const struct pipe_writer *writer, int rows, struct pipe_memory to);
    /* Does a simple read on the spot, and returns true, if no work is queued and the image needs none. */
    bool (*read_if_idle)(struct pipe_queue *queue, const struct pipe_output *output);
    /* Writes a box of one layer in place, and returns true, if no work is queued and the image needs none. */
    bool (*write_if_idle)(struct pipe_queue *queue, struct pipe_image *image, const struct pipe_box *box,
                          const struct pipe_writer *writer);
    /* Runs a draw or mesh command at once. Returns enum pipe_fault bits. */
    unsigned (*feedback)(struct pipe_queue *queue, const struct pipe_command *command,
                         struct pipe_feedback *feedback);
};
