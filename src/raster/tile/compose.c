#include "raster/tile/compose.h"

#include "raster/fragment/depth.h"
#include "raster/fragment/primitives.h"

enum { STAGE_SIZE = TILE_SIZE + BLOCK_SIZE };

/* The buffer's words under the tile, as rows, for a shift that is not by whole blocks. */
struct staged {
    _Alignas(64) uint32_t words[STAGE_SIZE * STAGE_SIZE];
};

struct composition {
    struct tile_targets *targets;
    const struct pipe_compose_command *command;
    struct pipe_rect rect;  /* in the framebuffer, inside the tile */
    int origin_x, origin_y; /* in the buffer, of the first staged word */
    int sample;
    struct staged depth, color;
};

/* The block at x, y; NULL where nothing was drawn. */
ALWAYS_INLINE const uint32_t *find_block(const struct image *image, int x, int y, int sample)
{
    int index = image_tile_index(image, 0, x >> TILE_SHIFT, y >> TILE_SHIFT), at = pixel_in_tile(x, y);
    if (image->tiles[index].forms & TILE_CLEARED)
        return NULL;
    if (image->split && !image->split[(size_t)index * TILE_BLOCKS + at / BLOCK_PIXELS])
        sample = 0;
    return image_tile_blocks(image, index) + sample * TILE_PIXELS + at;
}

static struct pipe_rect source_rect(const struct pipe_compose_command *command, struct pipe_rect rect)
{
    return rect_move(rect, -command->shift_x, -command->shift_y);
}

ALWAYS_INLINE size_t staged_offset(const struct composition *job, int x, int y, int h)
{
    return (y - job->origin_y + h * QUARTERS) * STAGE_SIZE + x - job->origin_x;
}

static void stage_plane(const struct composition *job, struct staged *restrict staged,
                        const struct image *image)
{
    struct pipe_rect rect = source_rect(job->command, job->rect);
    vi empty = vi_splat(job->command->empty_depth);
    for (int y = rect.y0 & -BLOCK_SIZE; y < rect.y1; y += BLOCK_SIZE)
        for (int x = rect.x0 & -BLOCK_SIZE; x < rect.x1; x += BLOCK_SIZE) {
            const uint32_t *block = find_block(image, x, y, job->sample);
            FOR_EACH_VECTOR (h)
                vi_store_strided(staged->words + staged_offset(job, x, y, h), STAGE_SIZE * sizeof(uint32_t),
                                 block ? vi_load(block + h * LANES) : empty);
        }
}

/* Loads what lands on the framebuffer's block at x, y. Returns false if that is nothing. */
ALWAYS_INLINE bool load_block(vi words[BLOCK_VECTORS], const struct composition *job,
                              const struct image *image, const struct staged *staged, int x, int y)
{
    x -= job->command->shift_x;
    y -= job->command->shift_y;
    const uint32_t *block = staged ? NULL : find_block(image, x, y, job->sample);
    if (!staged && !block)
        return false;
    FOR_EACH_VECTOR (h)
        words[h] =
            staged ? vi_load_strided(staged->words + staged_offset(job, x, y, h), STAGE_SIZE * sizeof *block)
                   : vi_load(block + h * LANES);
    return true;
}

ALWAYS_INLINE void write_color(const struct composition *job, enum target target, int at,
                               const vi colors[BLOCK_VECTORS], const vi passed[BLOCK_VECTORS])
{
    struct tile_targets *targets = job->targets;
    const struct image *image = targets_image(targets, target);
    uint32_t *block =
        (targets->blocks[target] ? targets->blocks[target] : targets_open(targets, target)) + at;
    if (image->split)
        split_block(block, targets_split(targets, target) + at / BLOCK_PIXELS, image->base.desc.samples);
    uint32_t mask = byte_mask(job->command->color_mask) &
                    (!pipe_format_has_alpha(image->base.desc.format) ? ~OPAQUE_ALPHA : ~0U);
    vi *stored = (vi *)(block + job->sample * TILE_PIXELS);
    FOR_EACH_VECTOR (h)
        stored[h] ^= (stored[h] ^ colors[h]) & passed[h] & (int32_t)mask;
}

ALWAYS_INLINE void compose_plane(const struct composition *restrict job, bool staged)
{
    const struct pipe_compose_command command = *job->command;
    const struct pipe_rect rect = job->rect;
    struct comparison comparison = comparison_of(command.func);
    uint32_t *depths = targets_open(job->targets, TARGET_DEPTH) + job->sample * TILE_PIXELS;
    for (int y = rect.y0 & -BLOCK_SIZE; y < rect.y1; y += BLOCK_SIZE)
        for (int x = rect.x0 & -BLOCK_SIZE; x < rect.x1; x += BLOCK_SIZE) {
            vi words[BLOCK_VECTORS], passed[BLOCK_VECTORS], any = {0};
            if (!load_block(words, job, image_of(command.depth), staged ? &job->depth : NULL, x, y))
                continue;
            int at = pixel_in_tile(x, y);
            bool cut = x < rect.x0 || y < rect.y0 || x + BLOCK_SIZE > rect.x1 || y + BLOCK_SIZE > rect.y1;
            FOR_EACH_VECTOR (h) {
                vi covered = words[h] != command.empty_depth;
                if (cut)
                    covered &= lanes_inside(rect, x, y, h);
                vi depth = vi_clamp((words[h] & covered) + command.shift_depth, 0, PIPE_MAX_DEPTH);
                any |= passed[h] = test_depth(comparison, true, (vi *)(depths + at) + h, depth, covered);
            }
            if (!command.color || !vi_signs(any) ||
                !load_block(words, job, image_of(command.color), staged ? &job->color : NULL, x, y))
                continue;
            FOR_EACH_BIT (target, job->targets->all->present & COLOR_TARGETS)
                write_color(job, target, at, words, passed);
        }
}

static bool covers_anything(const struct image *depth, struct pipe_rect rect)
{
    struct pipe_rect tiles = tiles_of(rect);
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++)
            if (!(depth->tiles[image_tile_index(depth, 0, x, y)].forms & TILE_CLEARED))
                return true;
    return false;
}

void tile_compose(struct tile_targets *targets, const struct pipe_compose_command *command)
{
    struct pipe_rect tile = tile_rect(targets->x, targets->y);
    targets->touched = UINT64_MAX;
    struct composition job;
    job.targets = targets;
    job.command = command;
    job.rect = rect_intersect(command->rect, tile);
    job.origin_x = (tile.x0 - command->shift_x) & -BLOCK_SIZE;
    job.origin_y = (tile.y0 - command->shift_y) & -BLOCK_SIZE;
    if (!covers_anything(image_of(command->depth), source_rect(command, job.rect)))
        return;
    for (job.sample = 0; job.sample < command->depth->desc.samples; job.sample++) {
        if ((command->shift_x | command->shift_y) % BLOCK_SIZE == 0) {
            compose_plane(&job, false);
            continue;
        }
        stage_plane(&job, &job.depth, image_of(command->depth));
        if (command->color)
            stage_plane(&job, &job.color, image_of(command->color));
        compose_plane(&job, true);
    }
}

struct bin_group tile_compose_group(const struct pipe_compose_command *command)
{
    unsigned targets = 1 << TARGET_DEPTH | (command->color ? COLOR_TARGETS : 0);
    size_t values = sizeof *command - offsetof(struct pipe_compose_command, serial);
    return (struct bin_group){.compose = command,
                              .targets_used = targets,
                              .targets_written = targets,
                              .hash = hash_of(&command->serial, values)};
}
