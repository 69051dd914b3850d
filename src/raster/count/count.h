/* Counts what the Firefly1 chip would do, for the model. None of this runs unless the pass is counted.
 *
 * The geometry stage counts each cluster before it culls. Each command gets fragment states of its own, whose
 * last stage counts the pixels that pass. The chip has no early tests, so when the pass has run its bins are
 * scanned again without them; and in sampled frames a third time, in the chip's order, for the texture
 * caches. */
#pragma once

#include "model/profile.h"
#include "raster/fragment/stages.h"
#include "raster/geometry/geometry.h"

struct command_counts {
    struct work work; /* the geometry's part */
    _Atomic uint64_t rasterized[SHAPE_COUNT], written, passed_unwritten;
    size_t first_binned;
    struct overdraw *overdraw;
};

struct binned {
    struct bin_entry entry;
    uint8_t tile_x, tile_y;
};

struct segment_counts {
    struct binned *binned; /* the bins' entries in the order drawn; NULL unless the frame is sampled */
    size_t binned_count;
    int command_count;
    struct command_counts commands[];
};

/* clusters.c. Starting returns NULL if the pass is not counted. */
struct segment_counts *count_start_segment(struct pipe_segment *segment);
void count_start_command(struct geometry *geometry, struct segment_counts *counts);
extern const struct geometry_hooks count_hooks;
void count_end_segment(struct geometry *geometry, struct segment_counts *counts);

/* pixels.c */
/* Makes the state count, and returns it; or NULL when memory runs out. */
struct fragment_state *count_with_state(struct geometry *geometry, struct fragment_state *state);
/* A copy of the state with other stages, and with no tests. NULL when memory runs out. */
struct fragment_state *count_copy_untested(struct arena *arena, const struct fragment_state *state,
                                           const struct stage_list *list);
/* Draws entries in one tile with such a copy of their state. */
void count_scan(struct scratch *scratch, int tile_x, int tile_y, const struct fragment_state *copy,
                const struct bins *bins, const struct bin_entry *entries, int count);
/* Gives a pass that has run to the model. `tiles` is where it drew. */
void count_pass(struct scratch *scratch, const struct pipe_pass *pass, struct pipe_rect tiles);

/* texels.c */
struct texel_trace *count_start_trace(struct scratch *scratch, struct profile *profile,
                                      const struct pipe_framebuffer *framebuffer);
/* Feeds the caches with one command's texels. */
void count_trace(struct texel_trace *trace, const struct bins *bins, const struct binned *first,
                 const struct binned *end);
/* Returns false if memory ran out. */
bool count_end_trace(struct texel_trace *trace);
