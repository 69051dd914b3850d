/* Turns ranges of the ten primitive modes into clusters: small indexed sets of points, lines or triangles. */
#pragma once

#include "stream/stream.h"

enum { CLUSTER_VERTICES = 256, CLUSTER_PRIMITIVES = 512, RECENT_BITS = 9, PATTERN_SHAPES = 64 };

/* The value is the number of corners. */
enum pipe_shape { PIPE_SHAPE_POINT = 1, PIPE_SHAPE_LINE, PIPE_SHAPE_TRIANGLE };

enum cluster_flag {
    CLUSTER_EDGES = 7,           /* bit k: the edge that leaves corner k is on its polygon's outline */
    CLUSTER_EDGE_FLAGS = 1 << 3, /* the vertices' edge flags apply */
    CLUSTER_STIPPLE_RESET = 1 << 4,
    CLUSTER_FIRST_PROVOKES = 1 << 5, /* the first corner was given first, and not last */
};

/* A triangle's first corner gives it its flat colour, and a line's second. Each array of corners can be read,
 * and holds vertices of the cluster, up to the next multiple of 16. */
struct pipe_cluster {
    enum pipe_shape shape;
    int vertex_count, primitive_count;
    const uint32_t *vertices; /* indices into the draw's arrays */
    const uint8_t *corners[3];
    const uint8_t *flags;
    float center[3], extent[3]; /* in meshes: a box around the positions; extent[0] < 0 for none */
};

/* It starts as zeros. */
struct assembler {
    struct pipe_slice slice; /* what is left */
    const void *indices;
    int index_size;

    struct pipe_cluster cluster;
    uint32_t vertices[CLUSTER_VERTICES + 16];
    uint8_t corners[3][CLUSTER_PRIMITIVES + PATTERN_SHAPES];
    uint8_t flags[CLUSTER_PRIMITIVES + PATTERN_SHAPES];
    /* For each mode, the first shapes of a range whose vertices start at 0. Each is made when first used. */
    struct pattern {
        uint8_t corners[3][PATTERN_SHAPES], flags[PATTERN_SHAPES];
    } patterns[PIPE_POLYGON + 1];
    unsigned patterns_made;
    /* By a hash of an index: the low 24 bits of a cluster's number, the index, and its place in that cluster.
     */
    uint64_t recent[1 << RECENT_BITS];
    uint64_t clusters;
};

uint32_t pipe_primitive_count(const struct pipe_range *range);

void assembler_start(struct assembler *assembler, struct pipe_slice slice, const void *indices,
                     int index_size);
/* The next cluster, which lasts until the next call; NULL at the end. */
const struct pipe_cluster *assembler_next(struct assembler *assembler);
