#pragma once

#include "stream/assemble.h"

/* Each cluster has its own vertices, side by side in one interleaved array. */
struct pipe_mesh {
    struct ref ref;
    uint32_t attribs;
    uint32_t vertex_count, cluster_count;
    struct pipe_cluster *clusters;
    void *vertices;
    struct pipe_mesh *whole;        /* for a part: the owner of its vertices and its tally */
    struct pipe_tally *tally;       /* NULL while the model is off */
    struct pipe_element elements[]; /* one for each bit of `attribs` */
};
