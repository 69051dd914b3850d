#include "raster/lazy/reuse.h"

#include "raster/tile/clear.h"
#include "util/shortcuts.h"

/* After this many frames without a reused tile, only a few frames in each such period are signed. */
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
static struct signature signature_of_state(const struct fragment_state *fragment)
{
    const struct pipe_pixel_state *state = fragment->pixel;
    if (state->query)
        return (struct signature){0};
    struct signer signer;
    signer_start(&signer);
    SIGNER_ADD(&signer, fragment->variant->key_hash);
    SIGNER_ADD(&signer, fragment->layout);
    SIGNER_ADD(&signer, fragment->bounds);
    SIGNER_ADD(&signer, *state->viewport);
    SIGNER_ADD(&signer, *state->rasterizer);
    SIGNER_ADD(&signer, *state->fragment);
    SIGNER_ADD(&signer, *state->blend);
    signer_add(&signer, state->combiners, pipe_combiners_size(state->combiners));
    if (state->stipple)
        SIGNER_ADD(&signer, *state->stipple);
    if (state->program)
        SIGNER_ADD(&signer, state->program->hash);
    if (state->program && state->constants)
        signer_add(&signer, state->constants, state->program->constant_count * sizeof *state->constants);
    return signer_finish(&signer);
}

static struct fragment_state *sign_state(UNUSED struct geometry *geometry, struct fragment_state *state)
{
    state->signature = signature_of_state(state);
    return state;
}

static void add_cluster(struct signer *signer, const struct geometry *geometry,
                        const struct pipe_cluster *cluster)
{
    const int counts[] = {cluster->primitive_count, cluster->vertex_count, geometry->survivor_count,
                          geometry->compacted};
    SIGNER_ADD(signer, counts);
    for (int corner = 0; corner < 3; corner++)
        signer_add(signer, cluster->corners[corner], cluster->primitive_count);
    signer_add(signer, cluster->flags, cluster->primitive_count);
    signer_add(signer, geometry->survivors, geometry->survivor_count * sizeof *geometry->survivors);
    bool has_edge_flags = cluster->shape == PIPE_SHAPE_TRIANGLE && geometry_is_unfilled(geometry);
    for (int i = 0; has_edge_flags && i < geometry->survivor_count; i++)
        SIGNER_ADD(signer, (uint8_t){geometry_outline(geometry, geometry->survivors[i] & SURVIVOR_NUMBER)});
}

static void sign_groups(struct geometry *geometry, const struct pipe_cluster *cluster, size_t first_group,
                        float stipple_count)
{
    struct binner *binner = &geometry->binner;
    if (binner->failed || first_group == binner->groups.count)
        return;
    struct signer signer;
    signer_start(&signer);
    size_t words = cluster ? binner->words.count - geometry->first_word : geometry->layout.words;
    signer_add(&signer, binner_words(binner, geometry->first_word), words * sizeof(uint32_t));
    SIGNER_ADD(&signer, stipple_count);
    if (cluster)
        add_cluster(&signer, geometry, cluster);

    struct bin_group *groups = binner->groups.items;
    for (size_t number = first_group; number < binner->groups.count; number++) {
        if (!signature_is_known(groups[number].state->signature))
            continue;
        SIGNER_ADD(&signer, groups[number].state->signature);
        groups[number].signature = signer_finish(&signer);
    }
}

const struct geometry_hooks reuse_hooks = {.state_created = sign_state, .groups_added = sign_groups};

static struct signature sign_textures(const struct pipe_pixel_state *state)
{
    struct signer signer;
    signer_start(&signer);
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++) {
        const struct pipe_texture_desc *texture = state->textures[unit] ? &state->textures[unit]->desc : NULL;
        if (!texture)
            continue;
        SIGNER_ADD(&signer, unit);
        signer_add(&signer, texture, offsetof(struct pipe_texture_desc, images));
        for (int face = 0; face < pipe_texture_faces(texture); face++)
            for (int level = 0; level < texture->levels; level++)
                SIGNER_ADD(&signer, image_of(texture->images[face][level])->version);
    }
    return signer.size ? signer_finish(&signer) : (struct signature){0};
}

static struct signature sign_pixels(const struct pipe_pixels_command *command)
{
    const struct pipe_pixels *pixels = &command->pixels;
    const float shape[] = {(float)pixels->width, (float)pixels->height,       pixels->zoom_x,
                           pixels->zoom_y,       pixels->origin->position[0], pixels->origin->position[1]};
    struct signer signer;
    signer_start(&signer);
    SIGNER_ADD(&signer, shape);
    if (pixels->image)
        SIGNER_ADD(&signer, image_of(pixels->image)->version);
    else
        signer_add(&signer, command->words, sizeof *command->words * pixels->width * pixels->height);
    return signer_finish(&signer);
}

void reuse_sign_contents(const struct bins *bins)
{
    const struct pipe_pixel_state *state = NULL;
    struct signature parts[3] = {0};
    for (struct bin_group *group = bins->groups; group < bins->groups + bins->group_count; group++) {
        if (!group->state || !signature_is_known(group->signature))
            continue;
        if (group->state->pixel != state)
            parts[1] = sign_textures(state = group->state->pixel);
        parts[0] = group->signature;
        parts[2] = group->pixels ? sign_pixels(group->pixels) : (struct signature){0};
        if (group->pixels || signature_is_known(parts[1]))
            group->signature = signature_of(parts, sizeof parts);
    }
}

/* The walk over one tile's groups. */
struct walk {
    const struct tile_targets *targets;
    struct recipe *recipe;
    struct signer signer;
    unsigned used;
};

static void add_clear(struct walk *walk, const struct pipe_clear_command *command)
{
    FOR_EACH_BIT (target, walk->targets->all->present) {
        struct clear_effect effect = tile_clear_effect(walk->targets, command, target);
        if (!effect.writes)
            continue;
        if (effect.complete && !(walk->used >> target & 1)) {
            walk->recipe->cleared |= 1U << target;
            walk->recipe->values[target] = effect.value;
        } else {
            const struct texel values[] = {{{target}}, effect.value, effect.mask};
            SIGNER_ADD(&walk->signer, values);
            SIGNER_ADD(&walk->signer, command->rect);
            walk->used |= 1U << target;
            walk->recipe->written |= 1U << target;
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
        if (!signature_is_known(group->signature))
            return false;
        SIGNER_ADD(&walk->signer, group->signature);
        walk->used |= group->targets_used;
        walk->recipe->written |= group->targets_written;
    }
    return true;
}

bool reuse_tile(const struct tile_targets *targets, const struct pipe_pass *pass, struct recipe *recipe)
{
    struct walk walk;
    walk.targets = targets;
    walk.recipe = recipe;
    walk.used = 0;
    signer_start(&walk.signer);
    *recipe = (struct recipe){0};
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next)
        if (!add_groups(&walk, segment->result, bins_of_tile(segment->result, targets->x, targets->y)))
            return false;

    unsigned present = targets->all->present;
    recipe->written &= present;
    if (!recipe->written)
        return false;
    FOR_EACH_BIT (target, walk.used & present) {
        const struct pipe_image_desc *desc = &targets_image(targets, target)->base.desc;
        const int place[] = {(int)target,   targets->x,  targets->y,  desc->format,
                             desc->samples, desc->width, desc->height};
        struct signature before = recipe->cleared >> target & 1 ? signature_of_fill(recipe->values[target])
                                                                : targets_tile(targets, target)->signature;
        SIGNER_ADD(&walk.signer, place);
        SIGNER_ADD(&walk.signer, before);
    }
    recipe->signature = signer_finish(&walk.signer);

    FOR_EACH_BIT (target, recipe->written)
        if (!signature_equal(targets_tile(targets, target)->recipe, recipe->signature))
            return false;
    FOR_EACH_BIT (target, recipe->cleared & ~recipe->written)
        image_clear_tile(targets_image(targets, target), targets_index(targets, target),
                         recipe->values[target]);
    return true;
}

void reuse_remember(const struct tile_targets *targets, const struct recipe *recipe)
{
    FOR_EACH_BIT (target, recipe->written) {
        struct tile *tile = targets_tile(targets, target);
        tile->recipe = recipe->signature;
        if (targets->blocks[target])
            tile->signature = (struct signature){recipe->signature.low + target, recipe->signature.high};
    }
}
