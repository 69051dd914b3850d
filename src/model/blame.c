#include "model/blame.h"

#include "util/macros.h"

#include <string.h>

#define LEAST_SHARE 0.01

enum {
    PROBES = 8,
    /* A smaller draw has little to share or to simplify. */
    LARGE_DRAW_TRIANGLES = 32,
    STRIP_SHARING = 3,
};

static struct blame_row *find_row(struct blame *blame, struct source source)
{
    uint32_t hash = (source.name * 8 + source.kind) * 0x9e3779b1U >> 16;
    for (uint32_t probe = 0; probe < PROBES; probe++) {
        struct blame_row *row = &blame->rows[(hash + probe) % BLAME_SOURCES];
        if (!row->source.kind)
            row->source = source;
        if (row->source.kind == source.kind && row->source.name == source.name)
            return row;
    }
    return NULL;
}

static void find_geometry_costs(struct shader_cycles costs[COST_COUNT], const struct work *draw,
                                double cycles)
{
    double sharing = ratio_of(draw->corners_in, draw->vertices_shaded);
    if (!draw->vertices_to_window) {
        costs[COST_UNSEEN].vertex = cycles;
    } else if (draw->triangles_in >= LARGE_DRAW_TRIANGLES) {
        if (2 * sharing <= STRIP_SHARING)
            costs[COST_UNSHARED].vertex = cycles * (1 - sharing / STRIP_SHARING);
        if (draw->triangle_pixels < draw->triangles_rasterized)
            costs[COST_TOO_FINE].vertex = cycles * (1 - draw->triangle_pixels / draw->triangles_rasterized);
    }
}

void blame_draw(struct blame *blame, struct source source, const struct work *draw, double miss_cycles,
                bool needs_hidden)
{
    struct shader_cycles cycles = work_shader_cycles(draw);
    double misses = draw->texture_misses * miss_cycles, each = ratio_of(cycles.pixel, draw->pixels_shaded);
    struct shader_cycles costs[COST_COUNT] = {
        [COST_BLENDED].pixel = each * draw->pixels_blended,
        [COST_VERTICES].vertex = cycles.vertex,
        [COST_MISSES].pixel = misses,
        [COST_SHADING].pixel = cycles.pixel - misses,
        [COST_DRAWS].vertex = 1,
    };
    find_geometry_costs(costs, draw, cycles.vertex);
    if (!needs_hidden && draw->pixels_shaded && !draw->pixels_passed)
        costs[COST_HIDDEN_DRAWS] = cycles;
    else if (!needs_hidden)
        costs[COST_HIDDEN_PIXELS].pixel = each * (draw->pixels_shaded - draw->pixels_passed);

    struct blame_row *row = find_row(blame, source);
    for (int cost = 0; cost < COST_COUNT; cost++) {
        double sum = costs[cost].vertex + costs[cost].pixel;
        blame->totals[cost].draws += sum > 0;
        shader_cycles_add(&blame->totals[cost].cycles, costs[cost]);
        if (row)
            row->cycles[cost] += sum;
    }
}

void culprits_add(struct culprits *culprits, struct culprit culprit)
{
    int place = culprits->count;
    while (place && culprits->items[place - 1].share < culprit.share)
        place--;
    if (place == MAX_CULPRITS || culprit.share < LEAST_SHARE)
        return;
    culprits->count = MIN(culprits->count + 1, MAX_CULPRITS);
    memmove(&culprits->items[place + 1], &culprits->items[place],
            (culprits->count - 1 - place) * sizeof culprit);
    culprits->items[place] = culprit;
}

struct culprits blame_find(const struct blame *blame, enum cost cost)
{
    struct culprits culprits = {0};
    double total = blame->totals[cost].cycles.vertex + blame->totals[cost].cycles.pixel;
    for (const struct blame_row *row = blame->rows; row < blame->rows + BLAME_SOURCES; row++)
        culprits_add(&culprits, (struct culprit){row->source, ratio_of(row->cycles[cost], total)});
    return culprits;
}
