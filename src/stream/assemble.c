#include "stream/assemble.h"

/* Primitive n of a mode uses `span` elements, from element n * step. */
static const struct mode {
    uint8_t shape, step, span;
    uint8_t parts; /* points, lines or triangles in a primitive */
} modes[] = {
    [PIPE_POINTS] = {PIPE_SHAPE_POINT, 1, 1, 1},
    [PIPE_LINES] = {PIPE_SHAPE_LINE, 2, 2, 1},
    [PIPE_LINE_LOOP] = {PIPE_SHAPE_LINE, 1, 2, 1},
    [PIPE_LINE_STRIP] = {PIPE_SHAPE_LINE, 1, 2, 1},
    [PIPE_TRIANGLES] = {PIPE_SHAPE_TRIANGLE, 3, 3, 1},
    [PIPE_TRIANGLE_STRIP] = {PIPE_SHAPE_TRIANGLE, 1, 3, 1},
    [PIPE_TRIANGLE_FAN] = {PIPE_SHAPE_TRIANGLE, 1, 3, 1},
    [PIPE_QUADS] = {PIPE_SHAPE_TRIANGLE, 4, 4, 2},
    [PIPE_QUAD_STRIP] = {PIPE_SHAPE_TRIANGLE, 2, 4, 2},
    [PIPE_POLYGON] = {PIPE_SHAPE_TRIANGLE, 1, 3, 1},
};

/* Division by a step, which is at most 4, without a divide instruction. */
static uint32_t divide_by_step(uint32_t value, int step)
{
    return step == 3 ? value / 3 : value >> (step >> 1);
}

uint32_t pipe_primitive_count(const struct pipe_range *range)
{
    const struct mode *mode = &modes[range->mode];
    if (range->count < mode->span)
        return 0;
    return divide_by_step(range->count - mode->span, mode->step) + 1 + (range->mode == PIPE_LINE_LOOP);
}

uint32_t pipe_shape_count(const struct pipe_range *range)
{
    return pipe_primitive_count(range) * modes[range->mode].parts;
}

void assembler_start(struct assembler *assembler, struct pipe_slice slice, const void *indices,
                     int index_size)
{
    assembler->slice = slice;
    assembler->indices = indices;
    assembler->index_size = index_size;
}

ALWAYS_INLINE void add_indexed(struct assembler *assembler, uint32_t first, int count,
                               uint8_t *restrict local, int index_size)
{
    const char *indices = (const char *)assembler->indices + (size_t)first * index_size;
    uint32_t *restrict vertices = assembler->vertices;
    uint64_t *restrict recent = assembler->recent, stamp = assembler->clusters << 40,
                       known = assembler->cluster.vertex_count;
    for (int i = 0; i < count; i++) {
        uint32_t index = 0;
        memcpy(&index, indices + (size_t)i * index_size, index_size);
        uint64_t *slot = &recent[index * 0x9e3779b1 >> (32 - RECENT_BITS)],
                 key = stamp | (uint64_t)index << 8, place = *slot ^ key;
        /* No branch: whether a vertex is new is as good as random. */
        uint64_t is_new = place > UINT8_MAX;
        place ^= (place ^ known) & -is_new;
        *slot = key | place;
        local[i] = place;
        vertices[known] = index;
        known += is_new;
    }
    assembler->cluster.vertex_count = (int)known;
}

typedef uint8_t sixteen_bytes __attribute__((vector_size(16), aligned(1)));

ALWAYS_INLINE void add_consecutive(struct assembler *assembler, uint32_t first, int count)
{
    typedef uint32_t four_words __attribute__((vector_size(16), aligned(4)));
    four_words *vertices = (four_words *)(assembler->vertices + assembler->cluster.vertex_count),
               next = (four_words){0, 1, 2, 3} + first;
    for (int group = 0; group < count; group += 16) {
        UNROLLED
        for (int i = 0; i < 4; i++, next += 4)
            *vertices++ = next;
    }
    assembler->cluster.vertex_count += count;
}

/* Gives `count` elements of the draw their places among the cluster's vertices. */
static void add_elements(struct assembler *assembler, uint32_t first, int count, uint8_t *restrict local)
{
    switch (assembler->indices ? assembler->index_size : 0) {
    case 1: add_indexed(assembler, first, count, local, 1); break;
    case 2: add_indexed(assembler, first, count, local, 2); break;
    case 4: add_indexed(assembler, first, count, local, 4); break;
    default:
        for (int group = 0, known = assembler->cluster.vertex_count; group < count; group += 16)
            *(sixteen_bytes *)(local + group) =
                (sixteen_bytes){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} +
                (uint8_t)(known + group);
        add_consecutive(assembler, first, count);
    }
}

struct writer {
    uint8_t *restrict first, *restrict second, *restrict third, *restrict flags;
};

ALWAYS_INLINE void put(const struct writer *to, int at, uint8_t first, uint8_t second, uint8_t third,
                       int flags)
{
    to->first[at] = first;
    to->second[at] = second;
    to->third[at] = third;
    to->flags[at] = flags;
}

/* `v` holds the elements of `count` primitives, which follow `done` others of the range's `total`. */
static void put_primitives(struct writer to, enum pipe_primitive mode, const uint8_t *restrict v, int count,
                           uint32_t done, uint32_t total)
{
    enum { ALL = CLUSTER_EDGES, FLAGGED = CLUSTER_EDGE_FLAGS, RESET = CLUSTER_STIPPLE_RESET };
    switch (mode) {
    case PIPE_POINTS:
        for (int i = 0; i < count; i++)
            put(&to, i, v[i], v[i], v[i], 0);
        break;
    case PIPE_LINES:
        for (int i = 0; i < count; i++, v += 2)
            put(&to, i, v[0], v[1], v[1], RESET);
        break;
    case PIPE_LINE_LOOP:
    case PIPE_LINE_STRIP:
        for (int i = 0; i < count; i++)
            put(&to, i, v[i], v[i + 1], v[i + 1], 0);
        to.flags[0] = done ? 0 : RESET;
        break;
    case PIPE_TRIANGLES:
        for (int i = 0; i < count; i++, v += 3)
            put(&to, i, v[2], v[0], v[1], ALL | FLAGGED | RESET);
        break;
    case PIPE_TRIANGLE_STRIP:
        for (int i = 0, odd = (int)(done & 1); i < count; i++, odd ^= 1)
            put(&to, i, v[i + 2], v[i + odd], v[i + 1 - odd], ALL | RESET);
        break;
    case PIPE_TRIANGLE_FAN:
        for (int i = 0; i < count; i++)
            put(&to, i, v[i + 2], v[0], v[i + 1], ALL | RESET);
        break;
    case PIPE_QUADS:
        for (int i = 0; i < count; i++, v += 4) {
            put(&to, 2 * i, v[3], v[0], v[1], 3 | FLAGGED | RESET);
            put(&to, 2 * i + 1, v[3], v[1], v[2], 6 | FLAGGED);
        }
        break;
    case PIPE_QUAD_STRIP:
        for (int i = 0; i < count; i++, v += 2) {
            put(&to, 2 * i, v[3], v[2], v[0], 3 | RESET);
            put(&to, 2 * i + 1, v[3], v[0], v[1], 6);
        }
        break;
    case PIPE_POLYGON:
        for (int i = 0; i < count; i++)
            put(&to, i, v[0], v[i + 1], v[i + 2], 2 | FLAGGED | CLUSTER_FIRST_PROVOKES);
        to.flags[0] |= done ? 0 : 1 | RESET;
        to.flags[count - 1] |= done + count == total ? 4 : 0;
        break;
    }
}

static const struct pattern *find_pattern(struct assembler *assembler, enum pipe_primitive mode)
{
    struct pattern *pattern = &assembler->patterns[mode];
    if (UNLIKELY(!(assembler->patterns_made >> mode & 1))) {
        uint8_t numbers[CLUSTER_VERTICES];
        for (int i = 0; i < CLUSTER_VERTICES; i++)
            numbers[i] = i;
        put_primitives(
            (struct writer){pattern->corners[0], pattern->corners[1], pattern->corners[2], pattern->flags},
            mode, numbers, PATTERN_SHAPES / modes[mode].parts, 0, UINT32_MAX);
        assembler->patterns_made |= 1U << mode;
    }
    return pattern;
}

/* Immediate mode makes many short ranges, each of another length. Whatever that is, a whole pattern is
 * copied, so that no branch depends on it. */
static void add_by_pattern(struct assembler *assembler, const struct pipe_range *range, int count)
{
    typedef uint8_t bytes __attribute__((vector_size(PATTERN_SHAPES), aligned(1)));
    const struct mode *mode = &modes[range->mode];
    const struct pattern *pattern = find_pattern(assembler, range->mode);
    const int at = assembler->cluster.primitive_count;
    const uint8_t known = assembler->cluster.vertex_count;
    UNROLLED
    for (int corner = 0; corner < 3; corner++)
        *(bytes *)(assembler->corners[corner] + at) = *(const bytes *)pattern->corners[corner] + known;
    *(bytes *)(assembler->flags + at) = *(const bytes *)pattern->flags;
    add_consecutive(assembler, range->start, (count - 1) * mode->step + mode->span);
    assembler->cluster.primitive_count += count * mode->parts;
}

static void add_primitives(struct assembler *assembler, const struct pipe_range *range, uint32_t done,
                           int count, uint32_t total)
{
    const struct mode *mode = &modes[range->mode];
    const bool ends_alike = range->mode != PIPE_LINE_LOOP && range->mode != PIPE_POLYGON;
    if (!assembler->indices && !done && ends_alike && count * mode->parts <= PATTERN_SHAPES)
        return add_by_pattern(assembler, range, count);
    uint8_t local[CLUSTER_VERTICES + 32];
    uint32_t first = range->start + done * mode->step;
    int elements = (count - 1) * mode->step + mode->span;
    if (done && (range->mode == PIPE_TRIANGLE_FAN || range->mode == PIPE_POLYGON)) {
        add_elements(assembler, range->start, 1, local);
        add_elements(assembler, first + 1, elements - 1, local + 1);
    } else if (range->mode == PIPE_LINE_LOOP && done + count == total) {
        add_elements(assembler, first, elements - 1, local);
        add_elements(assembler, range->start, 1, local + elements - 1);
    } else {
        add_elements(assembler, first, elements, local);
    }

    int at = assembler->cluster.primitive_count;
    struct writer to = {assembler->corners[0] + at, assembler->corners[1] + at, assembler->corners[2] + at,
                        assembler->flags + at};
    put_primitives(to, range->mode, local, count, done, total);
    assembler->cluster.primitive_count += count * mode->parts;
}

const struct pipe_cluster *assembler_next(struct assembler *assembler)
{
    struct pipe_slice *slice = &assembler->slice;
    struct pipe_cluster *cluster = &assembler->cluster;
    *cluster = (struct pipe_cluster){
        .vertices = assembler->vertices,
        .corners = {assembler->corners[0], assembler->corners[1], assembler->corners[2]},
        .flags = assembler->flags,
        .extent = {-1},
    };
    if (!(++assembler->clusters & 0xffffff)) {
        memset(assembler->recent, 0, sizeof assembler->recent);
        assembler->clusters++;
    }
    while (slice->count) {
        uint32_t total = pipe_primitive_count(slice->ranges);
        if (slice->first == total) {
            slice->ranges++;
            slice->first = 0;
            continue;
        }
        const struct mode *mode = &modes[slice->ranges->mode];
        int vertex_room = CLUSTER_VERTICES - cluster->vertex_count - mode->span;
        uint32_t room = (CLUSTER_PRIMITIVES - cluster->primitive_count) >> (mode->parts - 1);
        if (vertex_room < 0 || !room || (cluster->primitive_count && cluster->shape != mode->shape))
            break;
        room = MIN(room, divide_by_step(vertex_room, mode->step) + 1);
        uint32_t count = MIN(MIN(total - slice->first, slice->count), room);
        cluster->shape = mode->shape;
        add_primitives(assembler, slice->ranges, slice->first, (int)count, total);
        slice->first += count;
        slice->count -= count;
    }
    for (int corner = 0; corner < 3; corner++)
        memset(assembler->corners[corner] + cluster->primitive_count, 0, 16);
    return cluster->primitive_count ? cluster : NULL;
}
