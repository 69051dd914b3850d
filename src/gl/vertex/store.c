#include "gl/vertex/store.h"

#include <stdlib.h>

enum {
    SPILL = 4, /* floats that the last store of a vertex may touch past its end */
    FIRST_CAPACITY = 4096,
    KEPT_CAPACITY = 1 << 18,
    MAX_VERTICES = 1 << 28,
    /* An attribute costs something in each vertex, and a new draw costs about as much as this many. */
    RESTART_VERTICES = 256,
    RESTART_VERTICES_FOR_MATERIAL = 12,
};

static const float default_value[4] = {0, 0, 0, 1};

static void update_limit(struct vertex_store *store)
{
    store->limit = store->open ? store->vertices + (store->capacity - store->stride - SPILL) : NULL;
}

void vertex_store_init(struct vertex_store *store, float (*current)[4])
{
    *store = (struct vertex_store){.current = current};
    vertex_store_clear(store);
}

void vertex_store_finish(struct vertex_store *store)
{
    free(store->vertices);
    free(store->ranges);
}

void vertex_store_clear(struct vertex_store *store)
{
    if (UNLIKELY(store->capacity > KEPT_CAPACITY)) {
        free(store->vertices);
        store->vertices = NULL;
        store->capacity = 0;
    }
    memset(store->sizes, 0, sizeof(store->sizes));
    store->stride = store->sizes[PIPE_ATTRIB_POSITION] = 3;
    store->enabled = 1U << PIPE_ATTRIB_POSITION;
    store->slots_end = store->slots;
    store->cursor = store->vertices;
    store->limit = NULL;
    store->open = false;
    store->count = store->range_count = 0;
}

static bool reserve(struct vertex_store *store, size_t vertices, size_t stride)
{
    size_t needed = vertices * stride + SPILL + 1;
    if (needed <= store->capacity)
        return true;
    size_t capacity = MAX(MAX(needed, store->capacity * 2), FIRST_CAPACITY);
    float *larger = vertices <= MAX_VERTICES ? realloc(store->vertices, capacity * sizeof(float)) : NULL;
    if (!larger)
        return false;
    store->vertices = larger;
    store->capacity = capacity;
    store->cursor = larger + store->count * store->stride;
    update_limit(store);
    return true;
}

bool vertex_store_grow(struct vertex_store *store) { return reserve(store, store->count + 1, store->stride); }

NEVER_INLINE bool make_room_to_begin(struct vertex_store *store)
{
    if (store->range_count == store->range_capacity) {
        uint32_t capacity = MAX(store->range_capacity * 2, 64);
        struct pipe_range *larger = reallocarray(store->ranges, capacity, sizeof(*larger));
        if (!larger)
            return false;
        store->ranges = larger;
        store->range_capacity = capacity;
    }
    return vertex_store_grow(store);
}

bool vertex_store_begin(struct vertex_store *store, enum pipe_primitive mode)
{
    if (UNLIKELY(store->range_count == store->range_capacity || !store->vertices) &&
        !make_room_to_begin(store))
        return false;
    store->ranges[store->range_count++] = (struct pipe_range){mode, store->count, 0};
    store->open = true;
    update_limit(store);
    return true;
}

uint32_t vertex_store_used(enum pipe_primitive mode, uint32_t count)
{
    switch (mode) {
    case PIPE_POINTS: return count;
    case PIPE_LINES: return count & ~1U;
    case PIPE_LINE_LOOP:
    case PIPE_LINE_STRIP: return count < 2 ? 0 : count;
    case PIPE_TRIANGLES: return count - count % 3;
    case PIPE_QUADS: return count & ~3U;
    case PIPE_QUAD_STRIP: return count < 4 ? 0 : count & ~1U;
    default: return count < 3 ? 0 : count;
    }
}

static bool is_independent(enum pipe_primitive mode)
{
    return (1U << PIPE_POINTS | 1U << PIPE_LINES | 1U << PIPE_TRIANGLES | 1U << PIPE_QUADS) >> mode & 1;
}

void vertex_store_end(struct vertex_store *store)
{
    struct pipe_range *range = &store->ranges[store->range_count - 1];
    uint32_t count = vertex_store_used(range->mode, store->count - range->start);
    enum pipe_primitive mode = range->mode;
    if (mode == PIPE_LINE_STRIP && count == 2)
        mode = PIPE_LINES;

    store->open = false;
    store->limit = NULL;
    store->count = range->start + count;
    store->cursor = store->vertices + store->count * store->stride;
    if (UNLIKELY(!store->count)) {
        vertex_store_clear(store);
    } else if (!count) {
        store->range_count--;
    } else if (range->start && range[-1].mode == mode && is_independent(mode)) {
        range[-1].count += count;
        store->range_count--;
    } else {
        range->mode = mode;
        range->count = count;
    }
}

bool vertex_store_split(struct vertex_store *store, void (*draw)(void *user, struct pipe_draw *draw),
                        void *user)
{
    struct pipe_range *range = &store->ranges[store->range_count - 1];
    bool strip = range->mode == PIPE_TRIANGLE_STRIP || range->mode == PIPE_QUAD_STRIP;
    uint32_t count = store->count - range->start;
    /* Twelve vertices end a primitive of any size, and keep a strip's winding. */
    range->count = strip || is_independent(range->mode) ? count - count % 12 : 0;
    if (!range->count && !range->start)
        return false;
    struct pipe_draw finished = vertex_store_draw(store);
    finished.range_count -= !range->count;
    draw(user, &finished);

    store->count = count - range->count + (strip && range->count ? 2 : 0);
    size_t floats = store->count * store->stride;
    memmove(store->vertices, store->cursor - floats, floats * sizeof(float));
    store->cursor = store->vertices + floats;
    store->ranges[0] = (struct pipe_range){range->mode, 0, 0};
    store->range_count = 1;
    return true;
}

static unsigned significant_components(const float *value)
{
    unsigned size = 4;
    while (size > 1 && gl_float_equal(value[size - 1], default_value[size - 1]))
        size--;
    return size;
}

/* Inserts `added` floats at `place` in each vertex, last vertex first. */
static void insert_floats(struct vertex_store *store, size_t place, const float *values, size_t added)
{
    size_t stride = store->stride;
    const float *from = store->cursor;
    float *to = store->cursor += store->count * added;
    while (from != store->vertices) {
        for (size_t i = place; i < stride; i++)
            *--to = *--from;
        for (size_t i = added; i > 0; i--)
            *--to = values[i - 1];
        if (to - place == store->vertices)
            break;
        for (size_t i = 0; i < place; i++)
            *--to = *--from;
    }
}

bool vertex_store_widen(struct vertex_store *store, unsigned attrib, unsigned size)
{
    unsigned old_size = store->sizes[attrib];
    const float *values = old_size ? default_value + old_size : store->current[attrib];
    if (!old_size)
        size = MAX(size, significant_components(values));
    size_t added = size - old_size;
    if (!reserve(store, store->count + 1, store->stride + added))
        return false;

    struct vertex_slot *slot = store->slots;
    size_t place = old_size;
    if (!old_size) {
        place = store->stride;
        slot += store->slots_end++ - store->slots;
        *slot++ = (struct vertex_slot){store->current[attrib], place};
    } else if (attrib != PIPE_ATTRIB_POSITION) {
        while (slot->source != store->current[attrib])
            slot++;
        place += slot++->offset;
    }
    for (; slot != store->slots_end; slot++)
        slot->offset += added;

    insert_floats(store, place, values, added);
    store->stride += added;
    store->sizes[attrib] = size;
    store->enabled |= 1ULL << attrib;
    update_limit(store);
    return true;
}

bool vertex_store_prefers_restart(const struct vertex_store *store, unsigned attrib)
{
    bool material = attrib >= PIPE_ATTRIB_FRONT_MATERIAL && attrib < PIPE_ATTRIB_GENERIC0;
    return !store->open && store->count >= (material ? RESTART_VERTICES_FOR_MATERIAL : RESTART_VERTICES);
}

static void describe_array(struct vertex_store *store, unsigned attrib, size_t offset)
{
    store->arrays[attrib] = (struct pipe_array){.pointer = store->vertices ? store->vertices + offset : NULL,
                                                .stride = store->stride * sizeof(float),
                                                .type = PIPE_FLOAT,
                                                .size = store->sizes[attrib]};
}

struct pipe_draw vertex_store_draw(struct vertex_store *store)
{
    describe_array(store, PIPE_ATTRIB_POSITION, 0);
    for (const struct vertex_slot *slot = store->slots; slot != store->slots_end; slot++)
        describe_array(store, (slot->source - store->current[0]) / 4, slot->offset);
    return (struct pipe_draw){.enabled = store->enabled,
                              .arrays = store->arrays,
                              .inputs.current = (const float(*)[4])store->current,
                              .ranges = store->ranges,
                              .range_count = store->range_count};
}
