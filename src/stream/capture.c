/* Makes a draw's vertices the stream's own: copies client memory, and takes references to buffers. */
#include "stream/buffer.h"
#include "stream/encoder.h"
#include "stream/mesh.h"

/* A draw whose indices span this many times more vertices than it has is copied vertex by vertex. */
enum { SPARSE_FACTOR = 8, SPARSE_MINIMUM = 256 };

static void *allocate(const struct capture *capture, size_t size)
{
    void *memory = arena_allocate(capture->arena, size);
    if (UNLIKELY(!memory))
        capture->context->faults |= PIPE_FAULT_MEMORY;
    return memory;
}

static bool is_recorded(const struct capture *capture)
{
    return UNLIKELY(capture->context->objects.recording) && capture->lasting;
}

static const char *copy_bytes(const struct capture *capture, const void *source, size_t size)
{
    if (is_recorded(capture))
        return recording_copy(capture->context, source, size);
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

static bool is_copied(const struct pipe_array *array) { return !array->buffer || array->buffer->rewritten; }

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
        capture->arena->bytes += storage->size;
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
        return recording_index_span(indices + draw->ranges->start * index_size, (int)index_size);
    struct span span = {UINT32_MAX, 0};
    for (const struct pipe_range *range = draw->ranges; range < draw->ranges + draw->range_count; range++)
        capture_widen_span(&span, indices + range->start * index_size, range->count, index_size);
    return span;
}

static bool capture_indices(const struct capture *capture, const struct pipe_draw *draw, struct span elements,
                            struct pipe_vertices *vertices)
{
    struct pipe_array array = draw->indices;
    size_t size = pipe_type_size(array.type);
    array.size = 1;
    array.stride = size;
    if (elements.last >= array_length(&array))
        return false;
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
static bool copy_span(const struct capture *capture, const struct pipe_draw *draw, uint32_t copied,
                      struct span span, struct pipe_element *const elements[])
{
    while (copied) {
        const struct pipe_array *leader = &draw->arrays[__builtin_ctz(copied)];
        size_t stride = leader->stride;
        uintptr_t low = (uintptr_t)array_memory(leader), high = low + vertex_bytes(leader);
        uint32_t group = copied & -copied;
        FOR_EACH_BIT (attrib, copied & ~group) {
            const struct pipe_array *array = &draw->arrays[attrib];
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
            elements[attrib]->address += (uintptr_t)copy - skipped - low;
        copied &= ~group;
    }
    return true;
}

/* Gives each element a vertex of its own, so that the draw needs no indices. */
static bool copy_each_vertex(const struct capture *capture, const struct pipe_draw *draw, uint32_t arrays,
                             struct span places, struct pipe_vertices *vertices,
                             struct pipe_element *const elements[])
{
    FOR_EACH_BIT (attrib, arrays) {
        const struct pipe_array *array = &draw->arrays[attrib];
        size_t bytes = vertex_bytes(array), total = (places.last - places.first + (size_t)1) * bytes;
        char *copy = allocate(capture, total);
        if (!copy)
            return false;
        for (const struct pipe_range *range = draw->ranges; range < draw->ranges + draw->range_count; range++)
            for (size_t place = range->start; place < (size_t)range->start + range->count; place++)
                memcpy(copy + (place - places.first) * bytes,
                       array_memory(array) +
                           (size_t)pipe_index_at(vertices->indices, place, vertices->index_size) *
                               array->stride,
                       bytes);
        const char *kept = is_recorded(capture) ? copy_bytes(capture, copy, total) : copy;
        if (!kept)
            return false;
        elements[attrib]->address = (uintptr_t)kept - places.first * bytes;
        elements[attrib]->stride = bytes;
    }
    vertices->indices = NULL;
    vertices->last_vertex = places.last;
    return true;
}

/* Makes room for the elements, and fills in those that have no array. */
static struct pipe_vertices *create_vertices(const struct capture *capture, uint32_t arrays,
                                             const float (*current)[4], struct pipe_element *elements[])
{
    size_t count = 0, constant_count = 0;
    FOR_EACH_BIT (attrib, capture->attribs) {
        count++;
        constant_count += !(arrays >> attrib & 1);
    }
    struct pipe_vertices *vertices = allocate(
        capture, sizeof *vertices + count * sizeof(struct pipe_element) + constant_count * sizeof *current);
    if (!vertices)
        return NULL;
    *vertices = (struct pipe_vertices){.attribs = capture->attribs, .last_vertex = UINT32_MAX};

    struct pipe_element *element = vertices->elements;
    float(*constant)[4] = (void *)(element + count);
    FOR_EACH_BIT (attrib, capture->attribs) {
        elements[attrib] = element;
        if (!(arrays >> attrib & 1))
            *element = (struct pipe_element){(uintptr_t)memcpy(constant++, current[attrib], sizeof *current),
                                             0, PIPE_FLOAT, 4, false};
        element++;
    }
    return vertices;
}

const struct pipe_vertices *capture_arrays(const struct capture *capture, const struct pipe_draw *draw)
{
    uint32_t arrays = draw->enabled & capture->attribs, copied = 0;
    struct pipe_element *elements[PIPE_ATTRIB_COUNT];
    struct span places;
    struct pipe_vertices *vertices =
        find_element_span(draw, &places) ? create_vertices(capture, arrays, draw->current, elements) : NULL;
    if (!vertices || (draw->indices.size && !capture_indices(capture, draw, places, vertices)))
        return NULL;

    FOR_EACH_BIT (attrib, arrays) {
        const struct pipe_array *array = &draw->arrays[attrib];
        uint64_t length = array_length(array);
        if (!length)
            return NULL;
        vertices->last_vertex = MIN(vertices->last_vertex, length - 1);
        *elements[attrib] = (struct pipe_element){(uintptr_t)array_memory(array), array->stride, array->type,
                                                  array->size, array->normalized};
        copied |= (uint32_t)is_copied(array) << attrib;
    }

    /* With nothing to copy, the indices stay unread: the back end checks them against last_vertex. */
    struct span span = places;
    if (vertices->indices)
        span = copied ? find_vertex_span(capture, draw, vertices->indices, vertices->index_size)
                      : (struct span){0, vertices->last_vertex};
    if (span.last > vertices->last_vertex)
        return NULL;
    vertices->last_vertex = span.last;

    if (copied &&
        span.last - span.first > SPARSE_MINIMUM + (uint64_t)SPARSE_FACTOR * (places.last - places.first))
        return copy_each_vertex(capture, draw, arrays, places, vertices, elements) ? vertices : NULL;
    FOR_EACH_BIT (attrib, arrays & ~copied)
        if (!share(capture, &draw->arrays[attrib], span))
            return NULL;
    return copy_span(capture, draw, copied, span, elements) ? vertices : NULL;
}

const struct pipe_vertices *capture_mesh(const struct capture *capture, const struct pipe_mesh *mesh,
                                         const float (*current)[4])
{
    struct pipe_element *elements[PIPE_ATTRIB_COUNT];
    struct pipe_vertices *vertices = create_vertices(capture, mesh->attribs, current, elements);
    if (!vertices ||
        (capture->lasting && !encoder_hold(capture->context, &capture->context->pass->others, mesh)))
        return NULL;
    const struct pipe_element *element = mesh->elements;
    FOR_EACH_BIT (attrib, mesh->attribs) {
        if (capture->attribs >> attrib & 1)
            *elements[attrib] = *element;
        element++;
    }
    return vertices;
}
