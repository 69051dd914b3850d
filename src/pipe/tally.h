/* What a draw holds as the program gave it, before the driver merges, cuts or skips anything. Draws are
 * tallied only while the Firefly1 model is on. */
#pragma once

#include "pipe/draw.h"

/* The first values are those of enum pipe_primitive. */
enum { TALLY_GRID = PIPE_POLYGON + 1, TALLY_PATCH, TALLY_KINDS };

struct tally_size {
    double parts; /* points, lines or triangles */
    double vertices;
};

struct pipe_tally {
    uint32_t list;         /* the display list that a mesh belongs to */
    uint64_t serial;       /* never the same for two tallies */
    double vertices_given; /* an index counts each time */
    struct tally_row {
        double primitives, parts, vertices; /* an index counts once in each draw */
    } kinds[TALLY_KINDS];
};

/* Passes that open while this is on are counted. The model switches it between frames. */
void tally_switch(bool on);
bool tally_is_on(void);

/* One primitive's size, from its parts; or from a polygon's edges, a grid's columns and rows of points, or
 * the points along a patch's side. Only a grid uses `rows`. */
struct tally_size tally_size(int kind, double count, double rows);

/* `indices` are the draw's own, or NULL. Returns false when memory runs out. */
bool tally_draw(struct pipe_tally *tally, const struct pipe_draw *draw, const void *indices,
                uint32_t last_vertex);
