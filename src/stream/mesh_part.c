/* Parts of a mesh, for when state must change between its primitives. They borrow its vertices. */
#include "stream/mesh.h"

#include <stdlib.h>

struct piece {
    const struct pipe_cluster *cluster;
    uint32_t first, count;
};

/* Takes up to `*left` shapes from one cluster. Returns false at the end. */
static bool take_piece(const struct pipe_mesh *mesh, struct pipe_mesh_cursor *cursor, uint32_t *left,
                       struct piece *piece)
{
    if (!*left || cursor->cluster == mesh->cluster_count)
        return false;
    const struct pipe_cluster *cluster = &mesh->clusters[cursor->cluster];
    *piece = (struct piece){cluster, cursor->shape, MIN(*left, cluster->primitive_count - cursor->shape)};
    *left -= piece->count;
    cursor->shape += piece->count;
    if (cursor->shape == (uint32_t)cluster->primitive_count)
        *cursor = (struct pipe_mesh_cursor){cursor->cluster + 1, 0};
    return true;
}

static size_t corner_bytes(struct piece piece) { return ALIGN_UP((size_t)piece.count, 16); }

/* A whole cluster is borrowed as it is. */
static size_t piece_bytes(struct piece piece)
{
    return piece.count == (uint32_t)piece.cluster->primitive_count
               ? 0
               : 3 * corner_bytes(piece) + MIN(3 * piece.count, CLUSTER_VERTICES) * sizeof(uint32_t);
}

/* Narrows the cluster to the piece and the vertices that it uses. `memory` is zeros. */
static void cut_cluster(struct pipe_cluster *cut, struct piece piece, uint8_t *memory)
{
    uint32_t *vertices = (uint32_t *)(memory + 3 * corner_bytes(piece));
    uint16_t places[CLUSTER_VERTICES] = {0}; /* from 1 */
    cut->vertex_count = 0;
    for (int corner = 0; corner < 3; corner++, memory += corner_bytes(piece)) {
        for (uint32_t i = 0; i < piece.count; i++) {
            int vertex = piece.cluster->corners[corner][piece.first + i];
            if (!places[vertex]) {
                vertices[cut->vertex_count++] = piece.cluster->vertices[vertex];
                places[vertex] = cut->vertex_count;
            }
            memory[i] = places[vertex] - 1;
        }
        cut->corners[corner] = memory;
    }
    cut->vertices = vertices;
    cut->flags += piece.first;
    cut->primitive_count = (int)piece.count;
}

static void destroy_part(void *object)
{
    struct pipe_mesh *part = object;
    ref_drop(part->whole);
    free(part);
}

struct pipe_mesh *pipe_mesh_take_part(struct pipe_mesh *whole, struct pipe_mesh_cursor *cursor,
                                      uint32_t count)
{
    size_t head = sizeof *whole + __builtin_popcountll(whole->attribs) * sizeof *whole->elements;
    size_t clusters = 0, bytes = 0;
    struct piece piece;
    struct pipe_mesh_cursor ahead = *cursor;
    for (uint32_t left = count; take_piece(whole, &ahead, &left, &piece); clusters++)
        bytes += piece_bytes(piece);
    struct pipe_mesh *part = calloc(1, head + clusters * sizeof *part->clusters + bytes);
    if (!part)
        return NULL;
    ref_init(&part->ref, destroy_part);
    part->whole = ref_take(whole);
    part->attribs = whole->attribs;
    part->tally = cursor->cluster || cursor->shape ? NULL : whole->tally;
    part->clusters = (struct pipe_cluster *)((char *)part + head);
    memcpy(part->elements, whole->elements, head - sizeof *whole);

    for (uint8_t *memory = (uint8_t *)(part->clusters + clusters); take_piece(whole, cursor, &count, &piece);
         memory += piece_bytes(piece)) {
        struct pipe_cluster *cluster = &part->clusters[part->cluster_count++];
        *cluster = *piece.cluster;
        if (piece_bytes(piece))
            cut_cluster(cluster, piece, memory);
        part->vertex_count += cluster->vertex_count;
    }
    return part;
}

void pipe_mesh_read(const struct pipe_mesh *mesh, struct pipe_mesh_cursor cursor, uint64_t attribs,
                    float (*values)[4])
{
    const struct pipe_cluster *cluster = &mesh->clusters[cursor.cluster];
    size_t vertex = cluster->vertices[cluster->corners[0][cursor.shape]];
    FOR_EACH_BIT (attrib, attribs) {
        const struct pipe_element *element = mesh_element(mesh, attrib);
        pipe_read_vertex(values[attrib], (const void *)(element->address + vertex * element->stride),
                         element->size, element->type, element->normalized);
    }
}
