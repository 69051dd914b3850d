/* Counts what the Firefly1 chip would do, for the model. None of this runs unless the model is on.
 *
 * The geometry stage counts each cluster before it culls. Each command gets shaders of its own, whose last
 * stage counts the pixels that pass. The chip has no early tests, so when the pass has run its bins are
 * scanned again without them; and in sampled frames a third time, in the chip's order, for the texture
 * caches. */
#pragma once

#include "model/profile.h"
#include "raster/geometry/geometry.h"
#include "raster/tile/stages.h"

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

/* clusters.c. Starting returns NULL while the model is off. */
struct segment_counts *count_start_segment(struct pipe_segment *segment);
void count_start_command(struct geometry *geometry, struct segment_counts *counts);
void count_cluster(const struct geometry *geometry);
void count_end_segment(struct geometry *geometry, struct segment_counts *counts);

/* pixels.c */
/* Returns a copy of the shader that counts, or NULL when memory runs out. */
struct shader *count_with_shader(struct arena *arena, const struct shader *shader,
                                 struct command_counts *counts);
/* A copy of the shader with other stages, and with no tests. */
struct shader *count_copy_untested(struct arena *arena, const struct shader *shader,
                                   const struct stage_list *list);
/* Scans the first entries of the range through such a copy of their shader, and returns how many. */
int count_scan(struct tile_work *work, const struct shader *copy, const struct bins *bins,
               struct bin_range range);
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
/* For the sampler. Returns whether the results are needed. */
bool count_fetches(struct texel_trace *trace, const struct sampling *sampling);
