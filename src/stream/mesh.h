#pragma once

#include "stream/assemble.h"

/* Each cluster has its own vertices, side by side in one interleaved array. */
struct pipe_mesh {
    struct ref ref;
    uint64_t attribs;
    uint32_t vertex_count, cluster_count;
    struct pipe_cluster *clusters;
    void *vertices;
    struct pipe_mesh *whole;        /* for a part: the owner of its vertices and its tally */
    struct pipe_tally *tally;       /* NULL while the model is off */
    struct pipe_element elements[]; /* one for each bit of `attribs` */
};

static inline const struct pipe_element *mesh_element(const struct pipe_mesh *mesh, unsigned attrib)
{
    return &mesh->elements[__builtin_popcountll(mesh->attribs & ((1ULL << attrib) - 1))];
}
