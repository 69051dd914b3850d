/* Makes a draw's vertices the stream's own: copies client memory, and takes references to buffers. */
#include "stream/buffer.h"
#include "stream/encoder.h"
#include "stream/mesh.h"

/* A draw whose indices span this many times more vertices than it has is copied vertex by vertex. */
enum { SPARSE_FACTOR = 8, SPARSE_MINIMUM = 256 };

/* An attribute that the vertex stage reads: the array that supplies it, and its place in the stream. */
struct source {
    const struct pipe_array *array;
    struct pipe_element *element;
};

static void *allocate(const struct capture *capture, size_t size)
{
    void *memory = arena_allocate(capture->arena, size);
    if (UNLIKELY(!memory))
        capture->context->faults |= PIPE_FAULT_MEMORY;
    return memory;
}

static bool is_recorded(const struct capture *capture)
{
    return UNLIKELY(capture->context->recorder.list) && capture->lasting;
}

static const char *copy_bytes(const struct capture *capture, const void *source, size_t size)
{
    if (is_recorded(capture))
        return recorder_copy(capture->context, source, size);
    char *copy = allocate(capture, size);
    return copy ? memcpy(copy, source, size) : NULL;
}

static size_t vertex_bytes(const struct pipe_array *array)
{
    return array->size * pipe_type_size(array->type);
}

static const char *array_memory(const struct pipe_array *array)
{
    return array->buffer ? array->buffer->storage->bytes + (uintptr_t)array->pointer : array->pointer;
}

static bool is_copied(const struct pipe_array *array)
{
    return !array->buffer || atomic_load_explicit(&array->buffer->draws_copy, memory_order_relaxed);
}

static void count_draw(const struct pipe_array *array, struct span elements)
{
    if (array->buffer)
        buffer_count_draw(array->buffer, (elements.last - elements.first + (size_t)1) * vertex_bytes(array));
}

/* How many vertices the array holds. */
static uint64_t array_length(const struct pipe_array *array)
{
    if (!array->buffer)
        return array->pointer ? (uint64_t)UINT32_MAX + 1 : 0;
    size_t size = array->buffer->storage->size, offset = (uintptr_t)array->pointer;
    if (offset > size || size - offset < vertex_bytes(array))
        return 0;
    return array->stride ? (size - offset - vertex_bytes(array)) / array->stride + 1
                         : (uint64_t)UINT32_MAX + 1;
}

static bool share(const struct capture *capture, const struct pipe_array *array, struct span span)
{
    if (!capture->lasting)
        return true;
    struct buffer_storage *storage = array->buffer->storage;
    /* Draws keep replaced storage alive. Counting each once bounds that memory. */
    if (UNLIKELY(!storage->drawn) && !atomic_exchange(&storage->drawn, true))
        capture->context->pass->pinned_bytes += storage->size;
    size_t offset = (uintptr_t)array->pointer;
    buffer_note_read(storage, offset + (size_t)span.first * array->stride,
                     offset + (size_t)span.last * array->stride + vertex_bytes(array));
    return encoder_hold(capture->context, &capture->context->pass->others, storage);
}

/* Indices as signed vectors with the sign flipped, which SSE2 can compare. */
#define DEFINE_WIDEN_SPAN(name, type)                                                                        \
    static size_t name(struct span *span, const char *indices, size_t count)                                 \
    {                                                                                                        \
        typedef type vector __attribute__((vector_size(16), aligned(1)));                                    \
        enum { WIDTH = 16 / sizeof(type) };                                                                  \
        const uint32_t sign = 1U << (8 * sizeof(type) - 1), all = sign - 1 + sign;                           \
        if (count < WIDTH)                                                                                   \
            return 0;                                                                                        \
        vector low = *(const vector *)indices ^ (type)sign, high = low;                                      \
        for (size_t i = 1; i < count / WIDTH; i++) {                                                         \
            vector next = ((const vector *)indices)[i] ^ (type)sign;                                         \
            low ^= (low ^ next) & (next < low);                                                              \
            high ^= (high ^ next) & (next > high);                                                           \
        }                                                                                                    \
        for (int i = 0; i < WIDTH; i++) {                                                                    \
            span->first = MIN(span->first, (low[i] ^ sign) & all);                                           \
            span->last = MAX(span->last, (high[i] ^ sign) & all);                                            \
        }                                                                                                    \
        return count / WIDTH * WIDTH;                                                                        \
    }

DEFINE_WIDEN_SPAN(widen_span_by_shorts, int16_t)
DEFINE_WIDEN_SPAN(widen_span_by_ints, int32_t)

void capture_widen_span(struct span *span, const char *indices, size_t count, size_t size)
{
    size_t done = size == 4   ? widen_span_by_ints(span, indices, count)
                  : size == 2 ? widen_span_by_shorts(span, indices, count)
                              : 0;
    for (; done < count; done++) {
        uint32_t index = size == 4   ? pipe_index_at(indices, done, 4)
                         : size == 2 ? pipe_index_at(indices, done, 2)
                                     : pipe_index_at(indices, done, 1);
        span->first = MIN(span->first, index);
        span->last = MAX(span->last, index);
    }
}

/* The elements (vertices, or places in the indices) that the ranges cover. */
static bool find_element_span(const struct pipe_draw *draw, struct span *span)
{
    *span = (struct span){UINT32_MAX, 0};
    for (const struct pipe_range *range = draw->ranges; range < draw->ranges + draw->range_count; range++) {
        if (!range->count)
            continue;
        if (range->count - 1 > UINT32_MAX - range->start)
            return false;
        span->first = MIN(span->first, range->start);
        span->last = MAX(span->last, range->start + (range->count - 1));
    }
    return span->first <= span->last;
}

static struct span find_vertex_span(const struct capture *capture, const struct pipe_draw *draw,
                                    const char *indices, size_t index_size)
{
    if (is_recorded(capture) && is_copied(&draw->indices) && draw->range_count == 1)
        return recorder_index_span(indices + draw->ranges->start * index_size, (int)index_size);
    struct span span = {UINT32_MAX, 0};
    for (const struct pipe_range *range = draw->ranges; range < draw->ranges + draw->range_count; range++)
        capture_widen_span(&span, indices + range->start * index_size, range->count, index_size);
    return span;
}

static struct pipe_array index_array(const struct pipe_draw *draw)
{
    struct pipe_array array = draw->indices;
    array.size = 1;
    array.stride = pipe_type_size(array.type);
    return array;
}

bool capture_ranges_fit(const struct pipe_draw *draw, uint32_t attribs)
{
    struct span elements;
    if (!find_element_span(draw, &elements))
        return false;
    const struct pipe_array indices = index_array(draw);
    if (draw->indices.size)
        return elements.last < array_length(&indices);
    FOR_EACH_BIT (attrib, attribs) {
        unsigned from = pipe_route(draw->inputs, attrib);
        if (draw->enabled >> from & 1 && elements.last >= array_length(&draw->arrays[from]))
            return false;
    }
    return true;
}

static bool capture_indices(const struct capture *capture, const struct pipe_draw *draw, struct span elements,
                            struct pipe_vertices *vertices)
{
    const struct pipe_array array = index_array(draw);
    size_t size = array.stride;
    if (elements.last >= array_length(&array))
        return false;
    count_draw(&array, elements);
    vertices->index_size = (int)size;
    vertices->indices = array_memory(&array);
    if (!is_copied(&array))
        return share(capture, &array, elements);

    size_t skipped = elements.first * size, bytes = (elements.last - elements.first + (size_t)1) * size;
    const char *copy = copy_bytes(capture, array_memory(&array) + skipped, bytes);
    if (!copy)
        return false;
    vertices->indices = (const void *)((uintptr_t)copy - skipped);
    return true;
}

/* Arrays that interleave are copied as one. */
static bool copy_span(const struct capture *capture, const struct source sources[], uint32_t copied,
                      struct span span)
{
    while (copied) {
        const struct pipe_array *leader = sources[__builtin_ctz(copied)].array;
        size_t stride = leader->stride;
        uintptr_t low = (uintptr_t)array_memory(leader), high = low + vertex_bytes(leader);
        uint32_t group = copied & -copied;
        FOR_EACH_BIT (attrib, copied & ~group) {
            const struct pipe_array *array = sources[attrib].array;
            uintptr_t start = (uintptr_t)array_memory(array);
            uintptr_t new_low = MIN(low, start), new_high = MAX(high, start + vertex_bytes(array));
            if (array->stride == stride && array->buffer == leader->buffer && new_high - new_low <= stride) {
                group |= 1U << attrib;
                low = new_low;
                high = new_high;
            }
        }

        size_t skipped = span.first * stride, bytes = (span.last - span.first) * stride + (high - low);
        const char *copy = copy_bytes(capture, (const void *)(low + skipped), bytes);
        if (!copy)
            return false;
        FOR_EACH_BIT (attrib, group)
            sources[attrib].element->address += (uintptr_t)copy - skipped - low;
        copied &= ~group;
    }
    return true;
}

/* Gives each element a vertex of its own, so that the draw needs no indices. */
static bool copy_each_vertex(const struct capture *capture, const struct pipe_draw *draw, uint32_t arrays,
                             struct span places, struct pipe_vertices *vertices,
                             const struct source sources[])
{
    FOR_EACH_BIT (attrib, arrays) {
        const struct pipe_array *array = sources[attrib].array;
        size_t bytes = vertex_bytes(array), total = (places.last - places.first + (size_t)1) * bytes;
        char *copy = allocate(capture, total);
        if (!copy)
            return false;
        for (const struct pipe_range *range = draw->ranges; range < draw->ranges + draw->range_count; range++)
            for (size_t place = range->start; place < (size_t)range->start + range->count; place++)
                memcpy(copy + (place - places.first) * bytes,
                       array_memory(array) +
                           (size_t)(pipe_index_at(vertices->indices, place, vertices->index_size) +
                                    draw->base_vertex) *
                               array->stride,
                       bytes);
        const char *kept = is_recorded(capture) ? copy_bytes(capture, copy, total) : copy;
        if (!kept)
            return false;
        sources[attrib].element->address = (uintptr_t)kept - places.first * bytes;
        sources[attrib].element->stride = bytes;
    }
    vertices->indices = NULL;
    vertices->last_vertex = places.last;
    return true;
}

static struct pipe_element constant_element(const float *values)
{
    return (struct pipe_element){(uintptr_t)values, 0, PIPE_FLOAT, 4, false};
}

/* Makes room for the elements, and fills in those that have no array. `*varying` gets the others. */
ALWAYS_INLINE struct pipe_vertices *create_vertices(const struct capture *capture, uint64_t enabled,
                                                    struct pipe_inputs inputs, struct source sources[],
                                                    uint32_t *varying)
{
    size_t count = 0, constant_count = 0;
    uint32_t arrays = 0;
    FOR_EACH_BIT (attrib, capture->attribs) {
        uint32_t has_array = enabled >> pipe_route(inputs, attrib) & 1;
        arrays |= has_array << attrib;
        count++;
        constant_count += !has_array;
    }
    struct pipe_vertices *vertices = allocate(
        capture, sizeof *vertices + count * sizeof(struct pipe_element) + constant_count * sizeof(float[4]));
    if (!vertices)
        return NULL;
    *vertices = (struct pipe_vertices){.attribs = capture->attribs, .last_vertex = UINT32_MAX};

    struct pipe_element *element = vertices->elements;
    float(*constant)[4] = (void *)(element + count);
    FOR_EACH_BIT (attrib, capture->attribs) {
        sources[attrib].element = element;
        if (!(arrays >> attrib & 1))
            *element = constant_element(
                memcpy(constant++, inputs.current[pipe_route(inputs, attrib)], sizeof *constant));
        element++;
    }
    *varying = arrays;
    return vertices;
}

/* Finds the indices that the draw may use. Returns false if one is known to be outside the arrays. */
static bool find_index_span(const struct capture *capture, const struct pipe_draw *draw,
                            const struct pipe_vertices *vertices, bool copies, struct span *span)
{
    int64_t base = draw->base_vertex, last = MIN(vertices->last_vertex - base, UINT32_MAX);
    /* With nothing to copy, the indices stay unread: the back end checks them against last_vertex. */
    if (vertices->indices)
        *span = copies || base < 0 ? find_vertex_span(capture, draw, vertices->indices, vertices->index_size)
                                   : (struct span){0, MAX(last, 0)};
    return span->first + base >= 0 && span->last <= last;
}

const struct pipe_vertices *capture_arrays(const struct capture *capture, const struct pipe_draw *draw)
{
    uint32_t arrays, copied = 0;
    struct source sources[PIPE_ATTRIB_COUNT];
    struct span places;
    struct pipe_vertices *vertices =
        find_element_span(draw, &places)
            ? create_vertices(capture, draw->enabled, draw->inputs, sources, &arrays)
            : NULL;
    if (!vertices || (draw->indices.size && !capture_indices(capture, draw, places, vertices)))
        return NULL;

    FOR_EACH_BIT (attrib, arrays) {
        const struct pipe_array *array = sources[attrib].array =
            &draw->arrays[pipe_route(draw->inputs, attrib)];
        uint64_t length = array_length(array);
        if (!length)
            return NULL;
        vertices->last_vertex = MIN(vertices->last_vertex, length - 1);
        uintptr_t address = (uintptr_t)array_memory(array) + (int64_t)draw->base_vertex * array->stride;
        *sources[attrib].element =
            (struct pipe_element){address, array->stride, array->type, array->size, array->normalized};
        count_draw(array, places);
        copied |= (uint32_t)is_copied(array) << attrib;
    }

    struct span span = places;
    if (!find_index_span(capture, draw, vertices, copied, &span))
        return NULL;
    vertices->last_vertex = span.last;
    span = (struct span){span.first + draw->base_vertex, span.last + draw->base_vertex};

    if (copied &&
        span.last - span.first > SPARSE_MINIMUM + (uint64_t)SPARSE_FACTOR * (places.last - places.first))
        return copy_each_vertex(capture, draw, arrays, places, vertices, sources) ? vertices : NULL;
    FOR_EACH_BIT (attrib, arrays & ~copied)
        if (!share(capture, sources[attrib].array, span))
            return NULL;
    return copy_span(capture, sources, copied, span) ? vertices : NULL;
}

static bool read_instance(const struct pipe_draw *draw, unsigned attrib, uint32_t instance, float values[4])
{
    if (attrib == PIPE_ATTRIB_INSTANCE) {
        memcpy(values, (float[]){(float)instance, 0, 0, 1}, sizeof(float[4]));
        return true;
    }
    const struct pipe_array *array = &draw->arrays[attrib];
    size_t index = instance / draw->divisors[attrib];
    if (index >= array_length(array))
        return false;
    pipe_read_vertex(values, array_memory(array) + index * array->stride, array->size, array->type,
                     array->normalized);
    return true;
}

const struct pipe_vertices *capture_instance(const struct capture *capture, const struct pipe_draw *draw,
                                             const struct pipe_vertices *common, uint32_t instance)
{
    uint64_t instanced = draw->instanced | 1ULL << PIPE_ATTRIB_INSTANCE;
    size_t size = sizeof *common, constant_count = 0;
    FOR_EACH_BIT (attrib, common->attribs) {
        size += sizeof *common->elements;
        constant_count += instanced >> pipe_route(draw->inputs, attrib) & 1;
    }
    struct pipe_vertices *vertices = allocate(capture, size + constant_count * sizeof(float[4]));
    if (!vertices)
        return NULL;
    memcpy(vertices, common, size);

    struct pipe_element *element = vertices->elements;
    float(*constant)[4] = (void *)((char *)vertices + size);
    FOR_EACH_BIT (attrib, common->attribs) {
        unsigned from = pipe_route(draw->inputs, attrib);
        if (instanced >> from & 1) {
            if (!read_instance(draw, from, instance, *constant))
                return NULL;
            *element = constant_element(*constant++);
        }
        element++;
    }
    return vertices;
}

const struct pipe_vertices *capture_mesh(const struct capture *capture, const struct pipe_mesh *mesh,
                                         struct pipe_inputs inputs)
{
    uint32_t arrays;
    struct source sources[PIPE_ATTRIB_COUNT];
    struct pipe_vertices *vertices = create_vertices(capture, mesh->attribs, inputs, sources, &arrays);
    if (!vertices ||
        (capture->lasting && !encoder_hold(capture->context, &capture->context->pass->others, mesh)))
        return NULL;
    FOR_EACH_BIT (attrib, arrays)
        *sources[attrib].element = *mesh_element(mesh, pipe_route(inputs, attrib));
    return vertices;
}
