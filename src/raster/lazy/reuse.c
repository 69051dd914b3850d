#include "raster/lazy/reuse.h"

#include "raster/lazy/stash.h"
#include "raster/tile/clear.h"
#include "util/shortcuts.h"

/* After this many frames without a reused tile, only a few frames in each such period are hashed. */
enum { PATIENCE = 32, PROBE_FRAMES = 3 };

static struct image *main_target(const struct pipe_framebuffer *framebuffer)
{
    return image_of(framebuffer->color[0].image ? framebuffer->color[0].image : framebuffer->depth.image);
}

static bool is_wanted_within(const struct pipe_framebuffer *framebuffer, unsigned ahead)
{
    const struct image *image = main_target(framebuffer);
    if (!image || !shortcut_is_on(SHORTCUT_TILE_REUSE))
        return false;
    unsigned frames = image->frames_without_reuse;
    return frames < PATIENCE || frames % PATIENCE >= PATIENCE - PROBE_FRAMES - ahead;
}

bool reuse_is_wanted(const struct pipe_framebuffer *framebuffer) { return is_wanted_within(framebuffer, 0); }

/* The calling thread runs a frame ahead, and a frame that is cut into passes may be counted twice. */
bool reuse_is_near(const struct pipe_framebuffer *framebuffer) { return is_wanted_within(framebuffer, 3); }

void reuse_note_result(const struct pipe_pass *pass, int tiles_reused)
{
    shortcut_count(SHORTCUT_TILE_REUSE, tiles_reused);
    struct image *image = main_target(&pass->framebuffer);
    if (image && tiles_reused)
        image->frames_without_reuse = 0;
    else if (image && (pass->output.kind == PIPE_OUTPUT_PRESENT ||
                       pass->segments->commands->kind == PIPE_COMMAND_CLEAR))
        image->frames_without_reuse++;
}

/* Zeros if the state's tiles must always be drawn. */
static struct hash hash_of_state(const struct fragment_state *fragment)
{
    const struct pipe_pixel_state *state = fragment->pixel;
    if (state->query)
        return (struct hash){0};
    struct hasher hasher;
    hasher_start(&hasher);
    HASHER_ADD(&hasher, fragment->variant->key_hash);
    HASHER_ADD(&hasher, fragment->layout);
    HASHER_ADD(&hasher, fragment->bounds);
    HASHER_ADD(&hasher, *state->viewport);
    HASHER_ADD(&hasher, *state->rasterizer);
    HASHER_ADD(&hasher, *state->fragment);
    HASHER_ADD(&hasher, *state->blend);
    hasher_add(&hasher, state->combiners, pipe_combiners_size(state->combiners));
    if (state->stipple)
        HASHER_ADD(&hasher, *state->stipple);
    if (state->program)
        HASHER_ADD(&hasher, state->program->hash);
    if (state->program && state->constants)
        hasher_add(&hasher, state->constants, state->program->constant_count * sizeof *state->constants);
    return hasher_finish(&hasher);
}

static struct fragment_state *hash_state(UNUSED struct geometry *geometry, struct fragment_state *state)
{
    state->hash = hash_of_state(state);
    return state;
}

static void add_cluster(struct hasher *hasher, const struct geometry *geometry,
                        const struct pipe_cluster *cluster)
{
    const int counts[] = {cluster->primitive_count, cluster->vertex_count, geometry->survivor_count,
                          geometry->compacted};
    HASHER_ADD(hasher, counts);
    for (int corner = 0; corner < 3; corner++)
        hasher_add(hasher, cluster->corners[corner], cluster->primitive_count);
    hasher_add(hasher, cluster->flags, cluster->primitive_count);
    hasher_add(hasher, geometry->survivors, geometry->survivor_count * sizeof *geometry->survivors);
    bool has_edge_flags = cluster->shape == PIPE_SHAPE_TRIANGLE && geometry_is_unfilled(geometry);
    for (int i = 0; has_edge_flags && i < geometry->survivor_count; i++)
        HASHER_ADD(hasher, (uint8_t){geometry_outline(geometry, geometry->survivors[i] & SURVIVOR_NUMBER)});
}

static void hash_groups(struct geometry *geometry, const struct pipe_cluster *cluster, size_t first_group,
                        float stipple_count)
{
    struct binner *binner = &geometry->binner;
    if (binner->failed || first_group == binner->groups.count)
        return;
    struct hasher hasher;
    hasher_start(&hasher);
    size_t words = cluster ? binner->words.count - geometry->first_word : geometry->layout.words;
    hasher_add(&hasher, binner_words(binner, geometry->first_word), words * sizeof(uint32_t));
    HASHER_ADD(&hasher, stipple_count);
    if (cluster)
        add_cluster(&hasher, geometry, cluster);

    struct bin_group *groups = binner->groups.items;
    for (size_t number = first_group; number < binner->groups.count; number++) {
        if (!hash_is_known(groups[number].state->hash))
            continue;
        HASHER_ADD(&hasher, groups[number].state->hash);
        groups[number].hash = hasher_finish(&hasher);
    }
}

const struct geometry_hooks reuse_hooks = {.state_created = hash_state, .groups_added = hash_groups};

static struct hash hash_textures(const struct pipe_pixel_state *state)
{
    struct hasher hasher;
    hasher_start(&hasher);
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++) {
        const struct pipe_texture_desc *texture = state->textures[unit] ? &state->textures[unit]->desc : NULL;
        if (!texture)
            continue;
        HASHER_ADD(&hasher, unit);
        hasher_add(&hasher, texture, offsetof(struct pipe_texture_desc, images));
        for (int face = 0; face < pipe_texture_faces(texture); face++)
            for (int level = 0; level < texture->levels; level++)
                HASHER_ADD(&hasher, image_of(texture->images[face][level])->version);
    }
    return hasher.size ? hasher_finish(&hasher) : (struct hash){0};
}

static struct hash hash_pixels(const struct pipe_pixels_command *command)
{
    const struct pipe_pixels *pixels = &command->pixels;
    const float shape[] = {(float)pixels->width, (float)pixels->height,       pixels->zoom_x,
                           pixels->zoom_y,       pixels->origin->position[0], pixels->origin->position[1]};
    struct hasher hasher;
    hasher_start(&hasher);
    HASHER_ADD(&hasher, shape);
    if (pixels->image)
        HASHER_ADD(&hasher, image_of(pixels->image)->version);
    else
        hasher_add(&hasher, command->words, sizeof *command->words * pixels->width * pixels->height);
    return hasher_finish(&hasher);
}

void reuse_hash_contents(const struct bins *bins)
{
    const struct pipe_pixel_state *state = NULL;
    struct hash parts[3] = {0};
    for (struct bin_group *group = bins->groups; group < bins->groups + bins->group_count; group++) {
        if (!group->state || !hash_is_known(group->hash))
            continue;
        if (group->state->pixel != state)
            parts[1] = hash_textures(state = group->state->pixel);
        parts[0] = group->hash;
        parts[2] = group->pixels ? hash_pixels(group->pixels) : (struct hash){0};
        if (group->pixels || hash_is_known(parts[1]))
            group->hash = hash_of(parts, sizeof parts);
    }
}

/* The walk over one tile's groups. */
struct walk {
    const struct tile_targets *targets;
    struct tile_inputs *inputs;
    struct hasher hasher;
    unsigned used;
};

static void add_clear(struct walk *walk, const struct pipe_clear_command *command)
{
    FOR_EACH_BIT (target, walk->targets->all->present) {
        struct clear_effect effect = tile_clear_effect(walk->targets, command, target);
        if (!effect.writes)
            continue;
        if (effect.complete && !(walk->used >> target & 1)) {
            walk->inputs->cleared |= 1U << target;
            walk->inputs->values[target] = effect.value;
        } else {
            const struct texel values[] = {{{target}}, effect.value, effect.mask};
            HASHER_ADD(&walk->hasher, values);
            HASHER_ADD(&walk->hasher, command->rect);
            walk->used |= 1U << target;
            walk->inputs->written |= 1U << target;
        }
    }
}

static bool add_groups(struct walk *walk, const struct bins *bins, struct bin_range range)
{
    for (int last = -1; range.first < range.end; range.first++) {
        if (range.first->group == last)
            continue;
        const struct bin_group *group = &bins->groups[last = range.first->group];
        if (group->clear) {
            add_clear(walk, group->clear);
            continue;
        }
        if (!hash_is_known(group->hash))
            return false;
        HASHER_ADD(&walk->hasher, group->hash);
        walk->used |= group->targets_used;
        walk->inputs->written |= group->targets_written;
    }
    return true;
}

static bool holds_result(const struct tile_targets *targets, const struct tile_inputs *inputs)
{
    FOR_EACH_BIT (target, inputs->written)
        if (!hash_equal(targets_tile(targets, target)->input_hash, reuse_hash_for(inputs, target)))
            return false;
    return true;
}

bool reuse_tile(const struct tile_targets *targets, const struct pipe_pass *pass, struct tile_inputs *inputs)
{
    struct walk walk;
    walk.targets = targets;
    walk.inputs = inputs;
    walk.used = 0;
    hasher_start(&walk.hasher);
    *inputs = (struct tile_inputs){0};
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next)
        if (!add_groups(&walk, segment->result, bins_of_tile(segment->result, targets->x, targets->y)))
            return false;

    unsigned present = targets->all->present;
    inputs->written &= present;
    if (!inputs->written)
        return false;
    FOR_EACH_BIT (target, walk.used & present) {
        const struct pipe_image_desc *desc = &targets_image(targets, target)->base.desc;
        const int place[] = {(int)target,   targets->x,  targets->y,  desc->format,
                             desc->samples, desc->width, desc->height};
        struct hash before = inputs->cleared >> target & 1 ? hash_of_fill(inputs->values[target])
                                                           : targets_tile(targets, target)->hash;
        HASHER_ADD(&walk.hasher, place);
        HASHER_ADD(&walk.hasher, before);
    }
    inputs->hash = hasher_finish(&walk.hasher);
    inputs->from_clear = !(walk.used & present & ~inputs->cleared);

    if (!holds_result(targets, inputs) && !stash_restore(targets, inputs))
        return false;
    FOR_EACH_BIT (target, inputs->cleared & ~inputs->written)
        image_clear_tile(targets_image(targets, target), targets_index(targets, target),
                         inputs->values[target]);
    return true;
}

void reuse_remember(const struct tile_targets *targets, const struct tile_inputs *inputs)
{
    FOR_EACH_BIT (target, inputs->written) {
        struct tile *tile = targets_tile(targets, target);
        tile->input_hash = reuse_hash_for(inputs, target);
        if (targets->blocks[target])
            tile->hash = tile->input_hash;
    }
}
