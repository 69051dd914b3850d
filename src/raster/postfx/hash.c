/* A result tile's hash covers all that its pixels depend on, so an unchanged tile can be skipped.
 */
#include "raster/postfx/plan.h"

/* A unit that some tile reads more of than this counts as read everywhere, which bounds the hashing. */
enum { MAX_TILES_REACHED = 8 };

static void add(struct hasher *hasher, struct hash item) { HASHER_ADD(hasher, item); }

static struct hash describe_image(const struct pipe_image *image, unsigned details)
{
    const struct pipe_image_desc *desc = &image->desc;
    return (struct hash){(uint64_t)desc->width << 32 | desc->height,
                         (uint64_t)desc->depth << 32 | desc->format << 16 | details};
}

/* Returns false if some tile reaches too far. */
static bool find_reaches(const struct step_plan *plan, unsigned unit, int axis, struct reach *reaches)
{
    int extent = pipe_image_extent(plan->step->destination, axis);
    for (int start = 0; start < extent; start += TILE_SIZE) {
        int low = plan->split ? INT32_MAX : start, high = plan->split ? 0 : start;
        for (int tap = 0; plan->split && tap < plan->split->tap_count; tap++) {
            const struct tap_table *table = &plan->taps[tap].tables[axis];
            for (int at = start; plan->split->tap_units[tap] == unit && at < MIN(start + TILE_SIZE, extent);
                 at++) {
                int first = table->texels[0][at], second = table->texels[table->weights[at] != 0][at];
                low = MIN(low, MIN(first, second));
                high = MAX(high, MAX(first, second));
            }
        }
        struct reach reach = reaches[start / TILE_SIZE] = (struct reach){low / TILE_SIZE, high / TILE_SIZE};
        if (reach.last - reach.first >= MAX_TILES_REACHED)
            return false;
    }
    return true;
}

bool filter_hash_plan(struct arena *arena, struct step_plan *plan)
{
    const struct pipe_filter_step *step = plan->step;
    struct hasher hasher;
    hasher_start(&hasher);
    add(&hasher, describe_image(step->destination, step->from_bottom));
    if (step->program) {
        const struct program *whole = step->program->whole;
        HASHER_ADD(&hasher, whole->hash);
        hasher_add(&hasher, step->constants, whole->constant_count * sizeof *step->constants);
    }
    FOR_EACH_BIT (unit, pipe_filter_units(step)) {
        const struct pipe_filter_source *source = &step->sources[unit];
        add(&hasher, describe_image(source->image, source->filter << 8 | source->wrap));
        if (source->table)
            HASHER_ADD(&hasher, source->table->serial);
        if (plan->producers[unit] >= 0)
            continue;
        int across = plan->destination->tiles_across;
        struct reach *reaches =
            arena_allocate(arena, (across + plan->destination->tiles_down) * sizeof *reaches);
        if (!reaches)
            return false;
        bool computed = plan->split && plan->split->pixels->textures >> unit & 1;
        if (!computed && find_reaches(plan, unit, SPLIT_COLUMNS, reaches) &&
            find_reaches(plan, unit, SPLIT_ROWS, reaches + across)) {
            plan->reaches[unit][SPLIT_COLUMNS] = reaches;
            plan->reaches[unit][SPLIT_ROWS] = reaches + across;
            continue;
        }
        const struct image *image = image_of(source->image);
        for (int i = 0; i < image_tile_index(image, image->base.desc.depth, 0, 0); i++)
            add(&hasher, image->tiles[i].hash);
    }
    plan->hash = hasher_finish(&hasher);
    return true;
}

struct hash filter_hash_tile(const struct step_plan *plan, const struct hash *earlier, int tile_x, int tile_y)
{
    struct hasher hasher;
    hasher_start(&hasher);
    add(&hasher, plan->hash);
    add(&hasher, (struct hash){tile_x, tile_y});
    FOR_EACH_BIT (unit, pipe_filter_units(plan->step)) {
        if (plan->producers[unit] >= 0)
            add(&hasher, earlier[plan->producers[unit]]);
        if (!plan->reaches[unit][SPLIT_COLUMNS])
            continue;
        const struct image *image = image_of(plan->step->sources[unit].image);
        struct reach across = plan->reaches[unit][SPLIT_COLUMNS][tile_x],
                     down = plan->reaches[unit][SPLIT_ROWS][tile_y];
        for (int y = down.first; y <= down.last; y++)
            for (int x = across.first; x <= across.last; x++)
                add(&hasher, image->tiles[image_tile_index(image, 0, x, y)].hash);
    }
    return hasher_finish(&hasher);
}

void filter_hash_contents(struct image *image)
{
    struct hasher hasher;
    hasher_start(&hasher);
    add(&hasher, describe_image(&image->base, 0));
    hasher_add(&hasher, image->rows, image->words * sizeof *image->rows);
    image->tiles[0].hash = hasher_finish(&hasher);
}
