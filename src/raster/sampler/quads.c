/* Makes jobs from a level for each 2x2 quad and a face for each lane: one job for each image that a block
 * wants, weighted by zero in the lanes that want another. */
#include "raster/sampler/cube.h"
#include "raster/sampler/sampler.h"

/* A block's values, for the lanes of its first two rows and of its last two. */
typedef quarter by_rows[2];

struct wants {
    _Alignas(64) by_rows squares[BATCH_BLOCKS]; /* of the footprints' lengths */
    vi keys[BATCH_VECTORS], next_weights[BATCH_VECTORS];
};

/* Each lane is a quad, and each quarter a block. */
struct quads {
    struct direction first, across, up;
};

ALWAYS_INLINE struct quads load_quads(const struct sampling *sampling, int axes, int block)
{
    struct quads quads = {0};
    UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        vi rows[BLOCK_SIZE];
        UNROLLED
        for (int y = 0; y < BLOCK_SIZE; y++)
            rows[y] = vi_load_strided((const quarter *)(sampling->coords[axis] + block * BLOCK_VECTORS) + y,
                                      BLOCK_SIZE * sizeof(quarter));
        vf first = quads.first.v[axis] = (vf)vi_shuffle(rows[0], rows[2], 0, 2, 0, 2);
        quads.across.v[axis] = (vf)vi_shuffle(rows[0], rows[2], 1, 3, 1, 3) - first;
        quads.up.v[axis] = (vf)vi_shuffle(rows[1], rows[3], 0, 2, 0, 2) - first;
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

ALWAYS_INLINE void find_squares(struct wants *restrict wants, const struct sampling *given, bool cube,
                                int axes)
{
    const struct pipe_texture_desc *texture = given->texture;
    const struct pipe_image_desc *base = &texture->images[0][0]->desc;
    const float size[3] = {(float)(base->width - 2 * texture->border),
                           (float)(base->height - 2 * texture->border),
                           (float)(base->depth - 2 * texture->border)};
    for (int block = 0; block < given->blocks; block += QUARTERS) {
        struct quads quads = load_quads(given, axes, block);
        if (cube) {
            struct face face = find_face(quads.first);
            struct direction on_face = project_on(face, quads.first);
            quads.across =
                change_on_face(towards(face, quads.across), on_face.v[0], on_face.v[1], on_face.v[2]);
            quads.up = change_on_face(towards(face, quads.up), on_face.v[0], on_face.v[1], on_face.v[2]);
        }
        vi square = (vi)vf_max(squared_length(quads.across, size, axes - cube),
                               squared_length(quads.up, size, axes - cube));
        vi_store_strided(&wants->squares[block][0], sizeof(by_rows), vi_zip_low(square, square));
        vi_store_strided(&wants->squares[block][1], sizeof(by_rows), vi_zip_high(square, square));
    }
}

static void find_levels(struct wants *restrict wants, const struct sampling *given)
{
    const struct level_rule rule = level_rule_of(given->texture);
    const vf *bias = given->bias;
    for (int block = 0, count = given->blocks; block < count; block++) {
        FOR_EACH_VECTOR (h) {
            const void *rows[QUARTERS];
            UNROLLED
            for (int q = 0; q < QUARTERS; q++)
                rows[q] = &wants->squares[block][(h * QUARTERS + q) / 2];
            size_t i = (size_t)block * BLOCK_VECTORS + h;
            struct levels levels =
                choose_levels(&rule, (vf)vi_from_quarters(rows), bias ? bias[i] : vf_splat(0));
            wants->keys[i] = levels.level << KEY_LEVEL_SHIFT | levels.filter;
            wants->next_weights[i] = levels.next_weight;
        }
    }
}

static void find_faces(struct sampler *restrict sampler, struct wants *restrict wants,
                       const struct sampling *given)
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
        sampler->sampling.texture->images[key >> KEY_FACE_SHIFT][key >> KEY_LEVEL_SHIFT & 15];
    queue->jobs[number] = (struct job){.image = image_of(image), .block = block, .weight = FULL_WEIGHT};
}

static void add_lane_jobs(struct sampler *sampler, int block, const vi *keys, const vi *next_weights,
                          unsigned live)
{
    const int next_level = 1 << KEY_LEVEL_SHIFT;
    bool color = image_is_color(image_of(sampler->sampling.texture->images[0][0]));
    unsigned first_left = live, next_left = 0;
    FOR_EACH_VECTOR (h) {
        next_left |= vi_signs(next_weights[h] > 0) << h * LANES & live;
        if (color)
            sampler->sampling.colors[block * BLOCK_VECTORS + h] = (struct colors){0};
        else
            sampler->depths[block * BLOCK_VECTORS + h] = vf_splat(0);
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
    for (int block = 0; block < sampler->sampling.blocks; block++) {
        const vi *keys = wants->keys + block * BLOCK_VECTORS,
                 *next_weights = wants->next_weights + block * BLOCK_VECTORS;
        unsigned live = sampler_live_lanes(&sampler->sampling, block);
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

void sampler_plan_quads(struct sampler *sampler, const struct sampling *given)
{
    const struct pipe_texture_desc *texture = given->texture;
    struct wants wants;
    if (!sampler_needs_lod(texture)) {
        for (int block = 0, count = given->blocks; block < count; block++)
            FOR_EACH_VECTOR (h) {
                wants.keys[block * BLOCK_VECTORS + h] = vi_splat(texture->sampler.mag_filter);
                wants.next_weights[block * BLOCK_VECTORS + h] = vi_splat(0);
            }
    } else {
        if (texture->target == PIPE_TEXTURE_CUBE)
            find_squares(&wants, given, true, 3);
        else if (texture->target == PIPE_TEXTURE_3D)
            find_squares(&wants, given, false, 3);
        else
            find_squares(&wants, given, false, 2);
        find_levels(&wants, given);
    }
    if (texture->target == PIPE_TEXTURE_CUBE)
        find_faces(sampler, &wants, given);
    if (!sampler_run_mixed(sampler, wants.keys, wants.next_weights))
        add_jobs(sampler, &wants);
}
