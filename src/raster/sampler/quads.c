/* Makes jobs from a level for each 2x2 quad and a face for each lane: one job for each image that a block
 * wants, weighted by zero in the lanes that want another. */
#include "raster/sampler/cube.h"
#include "raster/sampler/sampler.h"

/* A key names an image and a filter. */
enum { KEY_FILTER = 1, KEY_LEVEL_SHIFT = 1, KEY_FACE_SHIFT = 8 };

struct differences {
    struct direction across, up;
};

ALWAYS_INLINE struct differences find_differences(const struct sampling *sampling, int axes, int block, int h)
{
    struct differences differences = {0};
    UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        const float *rows = (const float *)(sampling->coords[axis] + block * BLOCK_VECTORS);
        const void *even[QUARTERS], *odd[QUARTERS];
        UNROLLED
        for (int q = 0; q < QUARTERS; q++) {
            even[q] = rows + ((h * QUARTERS + q) & ~1) * BLOCK_SIZE;
            odd[q] = rows + ((h * QUARTERS + q) | 1) * BLOCK_SIZE;
        }
        vi lower = vi_from_quarters(even), upper = vi_from_quarters(odd);
        vf first = (vf)vi_shuffle(lower, lower, 0, 0, 2, 2);
        differences.across.v[axis] = (vf)vi_shuffle(lower, lower, 1, 1, 3, 3) - first;
        differences.up.v[axis] = (vf)vi_shuffle(upper, upper, 0, 0, 2, 2) - first;
    }
    return differences;
}

ALWAYS_INLINE vf squared_length(struct direction d, const float size[3])
{
    vf s = d.v[0] * size[0], t = d.v[1] * size[1], r = d.v[2] * size[2];
    return s * s + t * t + r * r;
}

/* How the coordinates on a face change when the direction does. */
ALWAYS_INLINE struct direction change_on_face(struct direction change, vf s, vf t, vf scale)
{
    return (struct direction){
        {(change.v[0] - 2 * s * change.v[2]) * scale, (change.v[1] - 2 * t * change.v[2]) * scale, {0}}};
}

struct wants {
    vi keys[BLOCK_VECTORS], next_weights[BLOCK_VECTORS];
};

ALWAYS_INLINE void find_wants(struct sampler *sampler, const struct sampling *given, int block,
                              struct wants *wants, bool cube, int axes)
{
    const struct pipe_texture_desc *texture = given->texture;
    const struct pipe_image_desc *base = &texture->images[0][0]->desc;
    const float size[3] = {(float)(base->width - 2 * texture->border),
                           (float)(base->height - 2 * texture->border),
                           (float)(base->depth - 2 * texture->border)};
    bool needs_lod = sampler_needs_lod(texture);
    FOR_EACH_VECTOR (h) {
        int i = block * BLOCK_VECTORS + h;
        struct differences differences = {0};
        if (needs_lod)
            differences = find_differences(given, axes, block, h);
        vi key = {0};
        if (cube) {
            struct direction direction = {{given->coords[0][i], given->coords[1][i], given->coords[2][i]}};
            struct face face = find_face(direction);
            direction = project_on(face, direction);
            vf s = direction.v[0], t = direction.v[1], scale = direction.v[2];
            sampler->coords[0][i] = s + 0.5F;
            sampler->coords[1][i] = t + 0.5F;
            key = face_number(face) << KEY_FACE_SHIFT;
            if (needs_lod)
                differences =
                    (struct differences){change_on_face(towards(face, differences.across), s, t, scale),
                                         change_on_face(towards(face, differences.up), s, t, scale)};
        }
        struct levels levels = {.filter = vi_splat(texture->sampler.mag_filter)};
        if (needs_lod)
            levels = choose_levels(
                texture,
                vf_max(squared_length(differences.across, size), squared_length(differences.up, size)),
                given->bias ? given->bias[i] : vf_splat(0));
        wants->keys[h] = key | levels.level << KEY_LEVEL_SHIFT | levels.filter;
        wants->next_weights[h] = levels.next_weight;
    }
}

static void add_lane_job(struct sampler *sampler, int key, int block, const vi weights[BLOCK_VECTORS])
{
    enum pipe_filter filter = key & KEY_FILTER;
    struct job_queue *queue = &sampler->queues[filter][JOB_LANES];
    if (queue->count == BATCH_BLOCKS)
        sampler_run_jobs(sampler, filter, JOB_LANES);
    FOR_EACH_VECTOR (h)
        sampler->lane_weights[filter][queue->count * BLOCK_VECTORS + h] = weights[h];
    struct pipe_image *image =
        sampler->sampling.texture->images[key >> KEY_FACE_SHIFT][(key & 255) >> KEY_LEVEL_SHIFT];
    queue->jobs[queue->count++] = (struct job){.image = image_of(image), .block = block};
}

static void add_block_jobs(struct sampler *sampler, int block, const struct wants *wants)
{
    const int next_level = 1 << KEY_LEVEL_SHIFT;
    unsigned first_left = sampler_live_lanes(&sampler->sampling, block), next_left = 0;
    FOR_EACH_VECTOR (h)
        next_left |= vi_signs(wants->next_weights[h] > 0) << h * LANES;
    next_left &= first_left;

    const int32_t *keys = (const int32_t *)wants->keys;
    while (first_left | next_left) {
        int key = first_left ? keys[__builtin_ctz(first_left)] : keys[__builtin_ctz(next_left)] + next_level;
        vi weights[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h) {
            vi first = wants->keys[h] == key, next = wants->keys[h] == key - next_level;
            weights[h] = (first & (FULL_WEIGHT - wants->next_weights[h])) | (next & wants->next_weights[h]);
            first_left &= ~(vi_signs(first) << h * LANES);
            next_left &= ~(vi_signs(next) << h * LANES);
        }
        add_lane_job(sampler, key, block, weights);
    }
}

void sampler_plan_quads(struct sampler *sampler, const struct sampling *given, uint32_t blocks)
{
    enum pipe_texture_target target = given->texture->target;
    bool color = image_is_color(image_of(given->texture->images[0][0]));
    FOR_EACH_BIT (block, blocks) {
        FOR_EACH_VECTOR (h) {
            if (color)
                given->colors[block * BLOCK_VECTORS + h] = (struct colors){0};
            else
                sampler->depths[block * BLOCK_VECTORS + h] = vf_splat(0);
        }
        struct wants wants;
        if (target == PIPE_TEXTURE_CUBE)
            find_wants(sampler, given, (int)block, &wants, true, 3);
        else if (target == PIPE_TEXTURE_3D)
            find_wants(sampler, given, (int)block, &wants, false, 3);
        else
            find_wants(sampler, given, (int)block, &wants, false, 2);
        add_block_jobs(sampler, (int)block, &wants);
    }
}
