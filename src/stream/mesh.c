#include "stream/mesh.h"

#include "pipe/tally.h"
#include "util/settings.h"

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Vertices are merged with recent ones only, since a cluster could not share the others anyway. */
enum { MAX_MERGE_SLOTS = 4096, VERTEX_SLACK = 16 };

struct source {
    char *vertices; /* interleaved */
    size_t stride;
    uint32_t *indices; /* of each vertex's first equal */
};

static size_t element_bytes(const struct pipe_array *array)
{
    return ALIGN_UP(array->size * pipe_type_size(array->type), 4);
}

static void interleave(struct source *source, const struct pipe_draw *draw, uint32_t count)
{
    size_t offset = 0;
    FOR_EACH_BIT (attrib, draw->enabled) {
        const struct pipe_array *array = &draw->arrays[attrib];
        size_t bytes = array->size * pipe_type_size(array->type);
        for (size_t i = 0; i < count; i++)
            memcpy(source->vertices + i * source->stride + offset,
                   (const char *)array->pointer + i * array->stride, bytes);
        offset += element_bytes(array);
    }
}

static void merge_equal_vertices(struct source *source, uint32_t count)
{
    uint32_t recent[MAX_MERGE_SLOTS], slots = 16;
    while (slots < MAX_MERGE_SLOTS && slots < 4 * (size_t)count)
        slots *= 2;
    memset(recent, 0, slots * sizeof *recent);
    for (uint32_t i = 0; i < count; i++) {
        const char *vertex = source->vertices + i * source->stride;
        uint32_t *slot = &recent[XXH3_64bits(vertex, source->stride) & (slots - 1)];
        if (memcmp(vertex, source->vertices + *slot * source->stride, source->stride) != 0)
            *slot = i;
        source->indices[i] = *slot;
    }
}

static void find_bounds(struct pipe_cluster *cluster, const char *vertices, size_t stride, int size)
{
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < cluster->vertex_count; i++) {
        const float *position = (const float *)(vertices + i * stride);
        if (size == 4 && position[3] != 1)
            return;
        for (int axis = 0; axis < 3; axis++) {
            float value = axis < size ? position[axis] : 0;
            low[axis] = MIN(value, low[axis]);
            high[axis] = MAX(value, high[axis]);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        cluster->center[axis] = (low[axis] + high[axis]) / 2;
        cluster->extent[axis] = (high[axis] - low[axis]) / 2;
    }
}

/* The cluster's arrays share one allocation, which starts at `vertices`. */
static bool keep_cluster(struct pipe_cluster *kept, const struct pipe_cluster *cluster)
{
    size_t vertex_bytes = cluster->vertex_count * sizeof(uint32_t),
           padded = ALIGN_UP(cluster->primitive_count, 16);
    uint8_t *memory = malloc(vertex_bytes + 4 * padded);
    if (!memory)
        return false;
    *kept = *cluster;
    kept->vertices = memcpy(memory, cluster->vertices, vertex_bytes);
    for (int corner = 0; corner < 3; corner++)
        kept->corners[corner] =
            memcpy(memory + vertex_bytes + corner * padded, cluster->corners[corner], padded);
    kept->flags = memcpy(memory + vertex_bytes + 3 * padded, cluster->flags, cluster->primitive_count);
    return true;
}

static bool build_clusters(struct pipe_mesh *mesh, const struct pipe_draw *draw, const uint32_t *indices)
{
    struct pipe_slice slice = {.ranges = draw->ranges};
    for (uint32_t i = 0; i < draw->range_count; i++)
        slice.count += pipe_primitive_count(&draw->ranges[i]);

    struct assembler assembler = {0};
    assembler_start(&assembler, slice, indices, sizeof *indices);
    size_t capacity = 0;
    for (const struct pipe_cluster *cluster; (cluster = assembler_next(&assembler)); mesh->cluster_count++) {
        if (mesh->cluster_count == capacity) {
            capacity = 2 * capacity + 1;
            struct pipe_cluster *grown = reallocarray(mesh->clusters, capacity, sizeof *grown);
            if (!grown)
                return false;
            mesh->clusters = grown;
        }
        if (!keep_cluster(&mesh->clusters[mesh->cluster_count], cluster))
            return false;
        mesh->vertex_count += cluster->vertex_count;
    }
    return true;
}

static bool place_vertices(struct pipe_mesh *mesh, const struct pipe_draw *draw, const struct source *source)
{
    char *vertices = mesh->vertices = malloc(mesh->vertex_count * source->stride + VERTEX_SLACK);
    if (!vertices)
        return false;
    const struct pipe_array *position = &draw->arrays[PIPE_ATTRIB_POSITION];
    bool bounded = draw->enabled & 1 << PIPE_ATTRIB_POSITION && position->type == PIPE_FLOAT;
    uint32_t next = 0;
    for (struct pipe_cluster *cluster = mesh->clusters; cluster < mesh->clusters + mesh->cluster_count;
         cluster++) {
        uint32_t *indices = (uint32_t *)cluster->vertices;
        for (int i = 0; i < cluster->vertex_count; i++, next++) {
            memcpy(vertices + next * source->stride, source->vertices + indices[i] * source->stride,
                   source->stride);
            indices[i] = next;
        }
        if (bounded)
            find_bounds(cluster, vertices + indices[0] * source->stride, source->stride, position->size);
    }

    struct pipe_element *element = mesh->elements;
    FOR_EACH_BIT (attrib, draw->enabled) {
        const struct pipe_array *array = &draw->arrays[attrib];
        *element++ = (struct pipe_element){(uintptr_t)vertices, source->stride, array->type, array->size,
                                           array->normalized};
        vertices += element_bytes(array);
    }
    return true;
}

static void destroy(void *object)
{
    struct pipe_mesh *mesh = object;
    for (uint32_t i = 0; i < mesh->cluster_count; i++)
        free((void *)mesh->clusters[i].vertices);
    free(mesh->clusters);
    free(mesh->vertices);
    free(mesh->tally);
    free(mesh);
}

struct pipe_mesh *pipe_mesh_create(const struct pipe_draw *draw)
{
    struct pipe_mesh *mesh =
        calloc(1, sizeof *mesh + __builtin_popcountll(draw->enabled) * sizeof *mesh->elements);
    if (!mesh)
        return NULL;
    ref_init(&mesh->ref, destroy);
    mesh->attribs = draw->enabled;

    uint32_t count = 0;
    for (uint32_t i = 0; i < draw->range_count; i++)
        count = MAX(count, draw->ranges[i].start + draw->ranges[i].count);
    struct source source = {0};
    FOR_EACH_BIT (attrib, draw->enabled)
        source.stride += element_bytes(&draw->arrays[attrib]);
    source.vertices = calloc(count * source.stride + 1, 1);
    source.indices = malloc((count + 1) * sizeof *source.indices);

    bool built = source.vertices && source.indices;
    if (built) {
        interleave(&source, draw, count);
        merge_equal_vertices(&source, count);
        built = build_clusters(mesh, draw, source.indices) && place_vertices(mesh, draw, &source);
    }
    if (built && settings_get()->counts)
        built = (mesh->tally = malloc(sizeof *mesh->tally)) && tally_draw(mesh->tally, draw, NULL, 0);
    free(source.vertices);
    free(source.indices);
    if (built)
        return mesh;
    destroy(mesh);
    return NULL;
}
