/* The interface between the state tracker and the back end.
 *
 * A context records calls into a command stream, which owns or copies all that they refer to. One thread
 * uses a context at a time. Work runs in the order recorded. Where different contexts use the same things,
 * their work runs in the order flushed, and otherwise side by side. No call waits for rendering unless it
 * says so, or too much work is queued.
 *
 * No value makes a call unsafe, except sizes outside the stated limits and boxes outside their image. */
#pragma once

#include "compiler/program.h"
#include "pipe/draw.h"
#include "pipe/presenter.h"

struct pipe_context;

/* State starts as zeros, except that the scissor is off. Set every group before the first draw. */
struct pipe_context *pipe_context_create(struct pipe_screen *screen);
/* The same, for a context that may bind the other's textures. Other contexts may share only images that are
 * in no texture, and presenters. */
struct pipe_context *pipe_context_create_shared(const struct pipe_context *other);
void pipe_context_destroy(struct pipe_context *context);

/* Each of these takes an immutable snapshot. Setting a group to what it already holds is cheap. */
void pipe_set_framebuffer(struct pipe_context *context, const struct pipe_framebuffer *framebuffer);
void pipe_set_viewport(struct pipe_context *context, const struct pipe_viewport *viewport);
void pipe_set_scissor(struct pipe_context *context, const struct pipe_rect *scissor); /* NULL for none */
void pipe_set_transform(struct pipe_context *context, const struct pipe_transform *transform);
void pipe_set_clip(struct pipe_context *context, const struct pipe_clip *clip);
void pipe_set_lighting(struct pipe_context *context, const struct pipe_lighting *lighting);
void pipe_set_texgen(struct pipe_context *context, int unit, const struct pipe_texgen *texgen);
void pipe_set_rasterizer(struct pipe_context *context, const struct pipe_rasterizer *rasterizer);
void pipe_set_polygon_stipple(struct pipe_context *context, const struct pipe_polygon_stipple *stipple);
void pipe_set_combiners(struct pipe_context *context, const struct pipe_combiners *combiners);
void pipe_set_fragment(struct pipe_context *context, const struct pipe_fragment *fragment);
void pipe_set_depth_stencil(struct pipe_context *context, const struct pipe_depth_stencil *depth_stencil);
void pipe_set_blend(struct pipe_context *context, const struct pipe_blend *blend);

/* These take a reference. NULL unbinds: a missing texture samples as 0, 0, 0, 1, and without a program the
 * fixed function runs. */
void pipe_bind_texture(struct pipe_context *context, enum program_stage stage, int unit,
                       struct pipe_texture *texture);
void pipe_bind_program(struct pipe_context *context, enum program_stage stage, const struct program *program);
void pipe_bind_query(struct pipe_context *context, struct pipe_query *query);

/* Copies the constant_count vectors of the bound program. Call it after binding one, too. */
void pipe_set_constants(struct pipe_context *context, enum program_stage stage, const float (*values)[4]);

void pipe_clear(struct pipe_context *context, const struct pipe_clear *clear);
void pipe_draw(struct pipe_context *context, const struct pipe_draw *draw);
void pipe_draw_mesh(struct pipe_context *context, struct pipe_mesh *mesh, struct pipe_inputs inputs);

/* Without pixels->image, returns width * height words, bottom row first, to fill before the next call on the
 * context. NULL means that there is nothing to fill. */
uint32_t *pipe_draw_pixels(struct pipe_context *context, const struct pipe_pixels *pixels);

/* These run the geometry stages, and draw nothing. They wait only if the vertices sample textures. */
void pipe_feedback(struct pipe_context *context, const struct pipe_draw *draw,
                   struct pipe_feedback *feedback);
void pipe_feedback_mesh(struct pipe_context *context, struct pipe_mesh *mesh, struct pipe_inputs inputs,
                        struct pipe_feedback *feedback);

void pipe_blit(struct pipe_context *context, const struct pipe_blit *blit);

/* Returns the box's texels, in the image's format, to fill before the next call on the context but
 * pipe_fill; NULL when memory runs out. The first upload to a new image, if it covers it, goes straight
 * into place. */
void *pipe_upload(struct pipe_context *context, struct pipe_image *image, const struct pipe_box *box);

/* The same, with the work shared among threads. If nothing is queued, a large upload goes straight into place
 * too. Returns false when memory runs out. */
bool pipe_write(struct pipe_context *context, struct pipe_image *image, const struct pipe_box *box,
                struct pipe_writer writer);

/* Waits for earlier work, and copies the rectangle out. Colour samples are averaged. */
void pipe_read(struct pipe_context *context, struct pipe_surface source, const struct pipe_rect *rect,
               const struct pipe_memory *memory);
void pipe_read_spans(struct pipe_context *context, struct pipe_surface source, const struct pipe_rect *rect,
                     struct pipe_reader reader);

/* The same for a whole layer of a packed format. Returns false, and writes nothing, if the image is not
 * kept so: it has had no upload, or has been drawn or copied to. */
bool pipe_read_packed(struct pipe_context *context, struct pipe_surface source, void *bytes, size_t stride);

/* Has the writer fill rows of the caller's own memory, on any threads that are free, and returns when all are
 * done. */
void pipe_fill(struct pipe_context *context, struct pipe_writer writer, int rows, struct pipe_memory to);

/* Ends a frame and shows `image`. If `copy` is not NULL it takes the same contents, at no cost until it is
 * used; it must be as large. Waits only if the frame before is still unfinished. */
void pipe_present(struct pipe_context *context, struct pipe_image *image, struct pipe_image *copy,
                  struct pipe_presenter *presenter);

/* Starts all recorded work, and returns a fence for it. `reason` is a literal, for FIREFLY_DEBUG=flushes. */
uint64_t pipe_flush(struct pipe_context *context, const char *reason);
/* Flushes and waits. Small work then stays on the calling thread. */
void pipe_finish(struct pipe_context *context, const char *reason);
/* Marks the end of the work so far, without starting it. The second gives a fence for a mark, and flushes
 * only if some of that work has not started. */
uint64_t pipe_mark(struct pipe_context *context);
uint64_t pipe_fence_at(struct pipe_context *context, uint64_t mark);
/* A fence stays valid for ever, on any thread, and 0 is always done. Only those of one context are in order.
 */
bool pipe_fence_done(struct pipe_screen *screen, uint64_t fence);
void pipe_fence_wait(struct pipe_screen *screen, uint64_t fence); /* helps with the work meanwhile */

/* For a query that is no longer bound. Returns false if the count is not ready, which it soon will be. */
bool pipe_query_result(struct pipe_context *context, struct pipe_query *query, bool wait, uint64_t *samples);

enum pipe_fault {
    PIPE_FAULT_MEMORY = 1 << 0,      /* some work was dropped */
    PIPE_FAULT_STEP_BUDGET = 1 << 1, /* a vertex program was stopped */
};

/* Returns and clears the faults so far. Those of queued work appear when it has run. */
unsigned pipe_take_faults(struct pipe_context *context);

/* Totals over the context's work that has run. */
struct pipe_statistics {
    _Atomic uint64_t tiles_shaded, tiles_reused, pixels_sent;
};

const struct pipe_statistics *pipe_statistics(const struct pipe_context *context);
