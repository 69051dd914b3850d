#include "raster/lazy/reuse.h"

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

struct signature reuse_sign_shader(const struct shader *shader)
{
    const struct pipe_pixel_state *state = shader->state;
    if (state->query)
        return (struct signature){0};
    struct signer signer;
    signer_start(&signer);
    /* Everything up to the signature is plain values that the state and the framebuffer were compiled to. */
    signer_add(&signer, &shader->layout,
               offsetof(struct shader, signature) - offsetof(struct shader, layout));
    SIGNER_ADD(&signer, *state->rasterizer);
    SIGNER_ADD(&signer, *state->fragment);
    SIGNER_ADD(&signer, *state->blend);
    SIGNER_ADD(&signer, state->color_sum);
    signer_add(&signer, state->combiners, pipe_combiners_size(state->combiners));
    if (state->stipple)
        SIGNER_ADD(&signer, *state->stipple);
    if (state->program)
        SIGNER_ADD(&signer, state->program->hash);
    if (state->program && state->constants)
        signer_add(&signer, state->constants, state->program->constant_count * sizeof *state->constants);
    return signer_finish(&signer);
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

void reuse_sign_groups(struct geometry *geometry, const struct pipe_cluster *cluster, size_t first_group,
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
        if (!signature_is_known(groups[number].shader->signature))
            continue;
        SIGNER_ADD(&signer, groups[number].shader->signature);
        groups[number].signature = signer_finish(&signer);
    }
}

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
        if (!group->shader || !signature_is_known(group->signature))
            continue;
        if (group->shader->state != state)
            parts[1] = sign_textures(state = group->shader->state);
        parts[0] = group->signature;
        parts[2] = group->pixels ? sign_pixels(group->pixels) : (struct signature){0};
        if (group->pixels || signature_is_known(parts[1]))
            group->signature = signature_of(parts, sizeof parts);
    }
}

/* The walk over one tile's groups. */
struct walk {
    const struct tile_work *work;
    struct recipe *recipe;
    struct signer signer;
    unsigned used;
};

static void add_clear(struct walk *walk, const struct pipe_clear_command *command)
{
    for (int target = 0; target < TARGET_COUNT; target++) {
        struct clear_effect effect = tile_clear_effect(walk->work, command, target);
        if (!effect.mask)
            continue;
        if (effect.complete && !(walk->used >> target & 1)) {
            walk->recipe->cleared |= 1U << target;
            walk->recipe->values[target] = effect.value;
        } else {
            const uint32_t values[] = {target, effect.value, effect.mask};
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

static struct tile *tile_of(const struct tile_work *work, enum target target)
{
    return &tile_image(work, target)->tiles[tile_index(work, target)];
}

bool reuse_tile(struct tile_work *work, const struct pipe_pass *pass, struct recipe *recipe)
{
    struct walk walk;
    walk.work = work;
    walk.recipe = recipe;
    walk.used = 0;
    signer_start(&walk.signer);
    *recipe = (struct recipe){0};
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next)
        if (!add_groups(&walk, segment->result, bins_of_tile(segment->result, work->tile_x, work->tile_y)))
            return false;

    unsigned present = (1U << (TARGET_COLOR + work->targets->color_count)) - 1;
    recipe->written &= present;
    if (!recipe->written)
        return false;
    FOR_EACH_BIT (target, walk.used & present) {
        const struct pipe_image_desc *desc = &tile_image(work, target)->base.desc;
        const int place[] = {(int)target,   work->tile_x, work->tile_y, desc->format,
                             desc->samples, desc->width,  desc->height};
        struct signature before = recipe->cleared >> target & 1 ? signature_of_fill(recipe->values[target])
                                                                : tile_of(work, target)->signature;
        SIGNER_ADD(&walk.signer, place);
        SIGNER_ADD(&walk.signer, before);
    }
    recipe->signature = signer_finish(&walk.signer);

    FOR_EACH_BIT (target, recipe->written)
        if (!signature_equal(tile_of(work, target)->recipe, recipe->signature))
            return false;
    FOR_EACH_BIT (target, recipe->cleared & ~recipe->written)
        image_clear_tile(tile_image(work, target), tile_index(work, target), recipe->values[target]);
    return true;
}

void reuse_remember(struct tile_work *work, const struct recipe *recipe)
{
    FOR_EACH_BIT (target, recipe->written) {
        struct tile *tile = tile_of(work, target);
        tile->recipe = recipe->signature;
        if (work->blocks[target])
            tile->signature = (struct signature){recipe->signature.low + target, recipe->signature.high};
    }
}
