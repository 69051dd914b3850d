/* The general way to make jobs, from a level and a face for each lane: one job for each image that a block
 * wants, weighted by zero in the lanes that want another. */
#include "raster/sampler/cube.h"
#include "raster/sampler/sampler.h"

/* A block's values, for the lanes of its first two rows and of its last two. */
typedef quarter by_rows[2];

struct wants {
    /* For each quad. With a bias, the square of its footprint's length. Without, its key and weight. */
    _Alignas(64) by_rows quads[BATCH_BLOCKS];
    vi keys[BATCH_VECTORS], next_weights[BATCH_VECTORS];
};

/* Each lane is a quad, and each quarter a block. */
struct quads {
    struct direction first, ddx, ddy;
};

ALWAYS_INLINE struct quads load_quads(const struct sample_request *request, int axes, int block)
{
    struct quads quads = {0};
    UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        vi rows[BLOCK_SIZE];
        UNROLLED
        for (int y = 0; y < BLOCK_SIZE; y++)
            rows[y] = vi_load_strided((const quarter *)(request->coords[axis] + block * BLOCK_VECTORS) + y,
                                      BLOCK_SIZE * sizeof(quarter));
        vf first = quads.first.v[axis] = (vf)vi_shuffle(rows[0], rows[2], 0, 2, 0, 2);
        quads.ddx.v[axis] = (vf)vi_shuffle(rows[0], rows[2], 1, 3, 1, 3) - first;
        quads.ddy.v[axis] = (vf)vi_shuffle(rows[1], rows[3], 0, 2, 0, 2) - first;
    }
    return quads;
}

ALWAYS_INLINE vf squared_length(struct direction d, const float size[3], int axes)
{
    vf s = d.v[0] * size[0], t = d.v[1] * size[1], r = d.v[2] * size[2];
    return axes == 3 ? s * s + t * t + r * r : s * s + t * t;
}

/* How the coordinates on a face change when the direction does. */
ALWAYS_INLINE struct direction change_on_face(struct direction change, vf s, vf t, vf scale)
{
    return (struct direction){
        {(change.v[0] - 2 * s * change.v[2]) * scale, (change.v[1] - 2 * t * change.v[2]) * scale, {0}}};
}

ALWAYS_INLINE vf find_square(struct quads quads, const float size[3], bool cube, int axes)
{
    if (cube) {
        struct face face = find_face(quads.first);
        struct direction on_face = project_on(face, quads.first);
        quads.ddx = change_on_face(towards(face, quads.ddx), on_face.v[0], on_face.v[1], on_face.v[2]);
        quads.ddy = change_on_face(towards(face, quads.ddy), on_face.v[0], on_face.v[1], on_face.v[2]);
    }
    return vf_max(squared_length(quads.ddx, size, axes - cube), squared_length(quads.ddy, size, axes - cube));
}

/* What a change of 1 in each coordinate is, in texels of the base level. */
ALWAYS_INLINE void find_size(const struct pipe_texture_desc *texture, float size[3])
{
    for (int axis = 0; axis < 3; axis++)
        size[axis] = (float)(pipe_image_extent(texture->images[0][0], axis) - 2 * texture->border);
}

ALWAYS_INLINE vi key_of(struct levels levels) { return levels.level << KEY_LEVEL_SHIFT | levels.filter; }

ALWAYS_INLINE void measure_quads(struct wants *restrict wants, const struct sample_request *given, bool cube,
                                 int axes)
{
    float size[3];
    find_size(given->texture, size);
    const struct level_rule rule = level_rule_of(given->texture);
    for (int block = 0; block < given->blocks; block += QUARTERS) {
        vi found = (vi)find_square(load_quads(given, axes, block), size, cube, axes);
        if (!given->lod) {
            const struct levels levels = choose_levels(&rule, (vf)found, vf_splat(0));
            found = levels.next_weight << 16 | key_of(levels);
        }
        vi_store_strided(&wants->quads[block][0], sizeof(by_rows), vi_zip_low(found, found));
        vi_store_strided(&wants->quads[block][1], sizeof(by_rows), vi_zip_high(found, found));
    }
}

ALWAYS_INLINE void want_levels(struct wants *wants, size_t i, struct levels levels)
{
    wants->keys[i] = key_of(levels);
    wants->next_weights[i] = levels.next_weight;
}

/* From explicit levels or gradients. */
static void find_lane_levels(struct wants *restrict wants, const struct sample_request *given)
{
    const enum pipe_texture_target target = given->texture->target;
    const struct level_rule rule = level_rule_of(given->texture);
    float size[3] = {1, 1, 1};
    if (target != PIPE_TEXTURE_RECT)
        find_size(given->texture, size);
    for (int i = 0; i < given->blocks * BLOCK_VECTORS; i++) {
        vf square = vf_splat(1);
        if (given->lod_mode == LOD_GRADIENTS) {
            struct quads lanes;
            for (int axis = 0; axis < 3; axis++) {
                lanes.first.v[axis] = given->coords[axis][i];
                lanes.ddx.v[axis] = given->ddx[axis][i];
                lanes.ddy.v[axis] = given->ddy[axis][i];
            }
            square = find_square(lanes, size, target == PIPE_TEXTURE_CUBE,
                                 target == PIPE_TEXTURE_CUBE || target == PIPE_TEXTURE_3D ? 3 : 2);
        }
        want_levels(wants, i, choose_levels(&rule, square, given->lod ? given->lod[i] : vf_splat(0)));
    }
}

static void find_levels(struct wants *restrict wants, const struct sample_request *given)
{
    const struct level_rule rule = level_rule_of(given->texture);
    const vf *bias = given->lod;
    for (int block = 0, count = given->blocks; block < count; block++) {
        FOR_EACH_VECTOR (h) {
            const void *rows[QUARTERS];
            UNROLLED
            for (int q = 0; q < QUARTERS; q++)
                rows[q] = &wants->quads[block][(h * QUARTERS + q) / 2];
            size_t i = (size_t)block * BLOCK_VECTORS + h;
            const vi found = vi_from_quarters(rows);
            if (bias) {
                want_levels(wants, i, choose_levels(&rule, (vf)found, bias[i]));
            } else {
                wants->keys[i] = found & 0xffff;
                wants->next_weights[i] = found >> 16;
            }
        }
    }
}

static void find_faces(struct sampler *restrict sampler, struct wants *restrict wants,
                       const struct sample_request *given)
{
    const vf *x = given->coords[0], *y = given->coords[1], *z = given->coords[2];
    for (int block = 0, count = given->blocks; block < count; block++) {
        FOR_EACH_VECTOR (h) {
            size_t i = (size_t)block * BLOCK_VECTORS + h;
            struct direction direction = {{x[i], y[i], z[i]}};
            struct face face = find_face(direction);
            direction = project_on(face, direction);
            sampler->coords[0][i] = direction.v[0] + 0.5F;
            sampler->coords[1][i] = direction.v[1] + 0.5F;
            wants->keys[i] |= face_number(face) << KEY_FACE_SHIFT;
        }
    }
}

ALWAYS_INLINE void add_job(struct sampler *sampler, int key, int block, enum job_kind kind,
                           const vi weights[BLOCK_VECTORS])
{
    enum pipe_filter filter = key & KEY_FILTER;
    struct job_queue *queue = &sampler->queues[filter][kind];
    if (kind == JOB_LANES && queue->count == BATCH_BLOCKS)
        sampler_run_jobs(sampler, filter, JOB_LANES);
    int number = queue->count++;
    FOR_EACH_VECTOR (h)
        if (kind == JOB_LANES)
            sampler->lane_weights[filter][number * BLOCK_VECTORS + h] = weights[h];
    struct pipe_image *image =
        sampler->request.texture->images[key >> KEY_FACE_SHIFT][key >> KEY_LEVEL_SHIFT & 15];
    queue->jobs[number] = (struct job){.image = image_of(image), .block = block, .weight = FULL_WEIGHT};
}

static void add_lane_jobs(struct sampler *sampler, int block, const vi *keys, const vi *next_weights,
                          unsigned live)
{
    const int next_level = 1 << KEY_LEVEL_SHIFT;
    bool floats = sampler_sums_floats(sampler->request.texture);
    unsigned first_left = live, next_left = 0;
    FOR_EACH_VECTOR (h) {
        next_left |= vi_signs(next_weights[h] > 0) << h * LANES & live;
        if (!floats)
            sampler->request.colors[block * BLOCK_VECTORS + h] = (struct colors){0};
        for (int channel = 0; floats && channel < 4; channel++)
            sampler->floats[channel][block * BLOCK_VECTORS + h] = vf_splat(0);
    }
    while (first_left | next_left) {
        int key = ((const int32_t *)keys)[__builtin_ctz(first_left ? first_left : next_left)] +
                  (first_left ? 0 : next_level);
        vi weights[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h) {
            vi first = keys[h] == key, next = keys[h] == key - next_level;
            weights[h] = (first & (FULL_WEIGHT - next_weights[h])) | (next & next_weights[h]);
            first_left &= ~(vi_signs(first) << h * LANES);
            next_left &= ~(vi_signs(next) << h * LANES);
        }
        add_job(sampler, key, block, JOB_LANES, weights);
    }
}

static void add_jobs(struct sampler *sampler, const struct wants *wants)
{
    for (int block = 0; block < sampler->request.blocks; block++) {
        const vi *keys = wants->keys + block * BLOCK_VECTORS,
                 *next_weights = wants->next_weights + block * BLOCK_VECTORS;
        unsigned live = sampler_live_lanes(&sampler->request, block);
        int key = ((const int32_t *)keys)[__builtin_ctz(live | 1 << (BLOCK_PIXELS - 1))];
        vi plain[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h)
            plain[h] = ((keys[h] ^ key) | next_weights[h]) == 0;
        if (live & ~pixels_of_signs(plain))
            add_lane_jobs(sampler, block, keys, next_weights, live);
        else
            add_job(sampler, key, block, JOB_FIRST, NULL);
    }
}

void sampler_plan_quads(struct sampler *sampler, const struct sample_request *given)
{
    const struct pipe_texture_desc *texture = given->texture;
    struct wants wants;
    if (!sampler_needs_lod(texture)) {
        for (int block = 0, count = given->blocks; block < count; block++)
            FOR_EACH_VECTOR (h) {
                wants.keys[block * BLOCK_VECTORS + h] = vi_splat(texture->sampler.mag_filter);
                wants.next_weights[block * BLOCK_VECTORS + h] = vi_splat(0);
            }
    } else if (given->lod_mode >= LOD_EXPLICIT) {
        find_lane_levels(&wants, given);
    } else {
        if (texture->target == PIPE_TEXTURE_CUBE)
            measure_quads(&wants, given, true, 3);
        else if (texture->target == PIPE_TEXTURE_3D)
            measure_quads(&wants, given, false, 3);
        else
            measure_quads(&wants, given, false, 2);
        find_levels(&wants, given);
    }
    if (texture->target == PIPE_TEXTURE_CUBE)
        find_faces(sampler, &wants, given);
    if (!sampler_run_mixed(sampler, wants.keys, wants.next_weights))
        add_jobs(sampler, &wants);
}
