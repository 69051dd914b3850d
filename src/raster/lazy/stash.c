/* An image's stash is another image like it. A tile there has the input hash of what it holds. One that holds
 * nothing has, as its own hash, the input hash that was offered last. */
#include "raster/lazy/stash.h"

#include "util/shortcuts.h"

void stash_prepare(struct scratch *scratch, const struct render_targets *targets,
                   const struct pipe_pass *pass)
{
    if (pass->segments->commands->kind == PIPE_COMMAND_CLEAR || !shortcut_is_on(SHORTCUT_TILE_STASH))
        return;
    FOR_EACH_BIT (target, targets->present) {
        struct image *image = image_of(targets->surfaces[target].image);
        if (image->stash)
            continue;
        struct pipe_image *stash = image_create(&image->base.desc);
        if (stash && image_acquire(scratch, image_of(stash), IMAGE_DRAW))
            image->stash = stash;
        else
            ref_drop(stash);
    }
}

static bool have_stashes(const struct tile_targets *targets, const struct tile_inputs *inputs)
{
    FOR_EACH_BIT (target, inputs->written)
        if (!targets_image(targets, target)->stash)
            return false;
    return inputs->from_clear && shortcut_is_on(SHORTCUT_TILE_STASH);
}

static struct image *stash_of(const struct tile_targets *targets, enum target target)
{
    return image_of(targets_image(targets, target)->stash);
}

static struct tile *stashed_tile(const struct tile_targets *targets, enum target target)
{
    return &stash_of(targets, target)->tiles[targets_index(targets, target)];
}

/* The tile must be cleared, or in blocks. */
static void copy_tile(struct image *to, const struct image *from, int index)
{
    struct tile *tile = &to->tiles[index];
    *tile = from->tiles[index];
    if (!(tile->forms & TILE_IN_BLOCKS)) {
        tile->plain = 0;
        return;
    }
    memcpy(image_tile_blocks(to, index), image_tile_blocks(from, index),
           sizeof *to->blocks * to->words * image_plane_stride(to));
    if (to->split)
        memcpy(to->split + (size_t)index * TILE_BLOCKS, from->split + (size_t)index * TILE_BLOCKS,
               TILE_BLOCKS);
}

bool stash_restore(const struct tile_targets *targets, const struct tile_inputs *inputs)
{
    if (!have_stashes(targets, inputs))
        return false;
    FOR_EACH_BIT (target, inputs->written)
        if (!hash_equal(stashed_tile(targets, target)->input_hash, reuse_hash_for(inputs, target)))
            return false;
    FOR_EACH_BIT (target, inputs->written)
        if (!hash_equal(targets_tile(targets, target)->input_hash, reuse_hash_for(inputs, target)))
            copy_tile(targets_image(targets, target), stash_of(targets, target),
                      targets_index(targets, target));
    shortcut_count(SHORTCUT_TILE_STASH, 1);
    return true;
}

void stash_offer(const struct tile_targets *targets, const struct tile_inputs *inputs)
{
    if (!have_stashes(targets, inputs))
        return;
    FOR_EACH_BIT (target, inputs->written) {
        struct tile *stashed = stashed_tile(targets, target);
        if (hash_equal(stashed->hash, inputs->hash))
            copy_tile(stash_of(targets, target), targets_image(targets, target),
                      targets_index(targets, target));
        else
            *stashed = (struct tile){.hash = inputs->hash};
    }
}
