/* Reads vertex attributes into columns. */
#include "raster/geometry/geometry.h"

void geometry_begin_vertices(struct geometry *geometry, int count)
{
    vi_store(geometry->indices + count, vi_splat((int32_t)geometry->indices[0]));
    geometry->count = count;
    geometry->fetched = 0;
    geometry->has_eye = geometry->has_normal = false;
}

static const char *vertex_address(const struct pipe_element *element, uint32_t index)
{
    return (const char *)(element->address + (size_t)index * element->stride);
}

float geometry_fetch_one(const struct geometry *geometry, enum pipe_attrib attrib, int vertex)
{
    const struct pipe_element *element = geometry->elements[attrib];
    return pipe_read_component(vertex_address(element, geometry->cluster->vertices[vertex]), 0, element->type,
                               element->normalized);
}

ALWAYS_INLINE void fetch_each(const struct geometry *geometry, const struct pipe_element *element,
                              float *out[4], enum pipe_type type)
{
    for (int component = 0; component < element->size; component++)
        for (int i = 0; i < ALIGN_UP(geometry->count, LANES); i++)
            out[component][i] = pipe_read_component(vertex_address(element, geometry->indices[i]), component,
                                                    type, element->normalized);
}

/* The words from the start of each of a vector's vertices. Addresses are formed as integers, because that of
 * vertex 0 may be outside the copy. */
ALWAYS_INLINE void load_words(vi words[4], const struct pipe_element *element, const uint32_t *indices)
{
    const void *at[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        at[lane] = vertex_address(element, indices[lane]);
    vi_load_for_lanes(words, at);
    vi_transpose(words);
}

ALWAYS_INLINE void fetch_floats(const struct geometry *geometry, struct pipe_element element, float *out[4],
                                int size)
{
    /* Another core has often just copied a draw's vertices. The next cluster's follow these. */
    bool streams = geometry->command->kind == PIPE_COMMAND_DRAW && geometry->count > CLUSTER_VERTICES / 2;
    for (ptrdiff_t i = 0, count = geometry->count; i < count; i += LANES) {
        vi words[4];
        load_words(words, &element, geometry->indices + i);
        UNROLLED
        for (int lane = 0; lane < LANES; lane += 2)
            if (streams)
                __builtin_prefetch(vertex_address(&element, geometry->indices[i + lane] + CLUSTER_VERTICES));
        UNROLLED
        for (int component = 0; component < size; component++)
            vi_store(out[component] + i, words[component]);
    }
}

/* pipe_read_component for integers of 8 or 16 bits, a vector at a time. */
ALWAYS_INLINE void fetch_small(const struct geometry *geometry, struct pipe_element element, float *out[4],
                               int bits, bool is_hashed)
{
    float divisor = element.normalized ? (float)((1 << (bits - is_hashed)) - 1) : 1;
    vf lowest = vf_splat(element.normalized ? -1 : INT16_MIN);
    for (ptrdiff_t i = 0, count = geometry->count; i < count; i += LANES) {
        vi words[4];
        load_words(words, &element, geometry->indices + i);
        UNROLLED
        for (int component = 0; component < 4; component++) {
            if (!out[component])
                break;
            vu top = (vu)words[component * bits / 32] << (32 - bits - component * bits % 32);
            vf value = vf_from_int(is_hashed ? (vi)top >> (32 - bits) : (vi)(top >> (32 - bits))) / divisor;
            vf_store(out[component] + i, is_hashed ? vf_max(value, lowest) : value);
        }
    }
}

static void fetch_array(const struct geometry *geometry, const struct pipe_element *element, float *out[4])
{
    switch ((enum pipe_type)element->type) {
    case PIPE_FLOAT:
        if (element->size == 4)
            fetch_floats(geometry, *element, out, 4);
        else if (element->size == 3)
            fetch_floats(geometry, *element, out, 3);
        else if (element->size == 2)
            fetch_floats(geometry, *element, out, 2);
        else
            fetch_floats(geometry, *element, out, 1);
        break;
    case PIPE_BGRA8: SWAP(out[0], out[2]); __attribute__((fallthrough));
    case PIPE_UINT8: fetch_small(geometry, *element, out, 8, false); break;
    case PIPE_INT8: fetch_small(geometry, *element, out, 8, true); break;
    case PIPE_UINT16: fetch_small(geometry, *element, out, 16, false); break;
    case PIPE_INT16: fetch_small(geometry, *element, out, 16, true); break;
    case PIPE_DOUBLE: fetch_each(geometry, element, out, PIPE_DOUBLE); break;
    case PIPE_HALF: fetch_each(geometry, element, out, PIPE_HALF); break;
    default: fetch_each(geometry, element, out, element->type); break;
    }
}

const struct column *geometry_fetch(struct geometry *geometry, enum pipe_attrib attrib)
{
    struct column *columns = geometry->attribs[attrib];
    if (geometry->fetched >> attrib & 1)
        return columns;
    geometry->fetched |= 1U << attrib;

    const struct pipe_element *element = geometry->elements[attrib];
    for (int component = element->size; component < 4; component++)
        columns[component] = default_column(geometry, component);
    if (element->stride) {
        float *out[4] = {0};
        for (int component = 0; component < element->size; component++)
            out[component] = new_column(geometry, &columns[component]);
        fetch_array(geometry, element, out);
    } else {
        const char *at = vertex_address(element, 0);
        for (int component = 0; component < element->size; component++)
            columns[component] = constant_column(
                geometry, element->type == PIPE_FLOAT
                              ? pipe_read_component(at, component, PIPE_FLOAT, false)
                              : pipe_read_component(at, component, element->type, element->normalized));
    }
    return columns;
}
