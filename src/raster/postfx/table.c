/* Looks colours up in a table, in floats.
 *
 * Each cell of the lattice is six tetrahedra around its grey diagonal. A colour's four corners are found by
 * stepping along the axes in the order of its fractions, so greys depend only on grey entries. */
#include "raster/postfx/plan.h"

struct place {
    vi entry;
    vf share; /* of the next entry */
};

ALWAYS_INLINE struct place locate(const struct pipe_table_part *part, int channel, vf value)
{
    vf place = vf_clamp(value * part->scale[channel] + part->offset[channel], 0, (float)(part->size - 1));
    vi entry = vi_min(vi_truncate(place), vi_splat(part->size - 2));
    return (struct place){entry, place - vf_from_int(entry)};
}

/* Each step is a loop of its own over the row, so that a load never waits for the arithmetic before it. */
struct look_up {
    vf colors[3][SPAN_VECTORS];
    vf weights[4][SPAN_VECTORS];
    vi corners[4][SPAN_VECTORS];
};

static void find_colors(vf *restrict colors, const struct pipe_filter_source *source, bool in_texels,
                        const float *coordinates, int vectors)
{
    const float size = (float)source->table->size, step = 1 / (size - 1);
    if (coordinates && !in_texels && source->wrap == PIPE_WRAP_EDGE && source->filter == PIPE_FILTER_LINEAR) {
        for (int i = 0; i < vectors; i++)
            colors[i] = vf_clamp((vf_load(coordinates + i * LANES) * size - 0.5F) * step, 0, 1);
        return;
    }
    for (int i = 0; i < vectors; i++) {
        vf given = coordinates ? vf_load(coordinates + i * LANES) : vf_splat(0);
        vf texel = wrap_coordinate(in_texels ? given / size : given, source->wrap, vf_splat(size));
        texel = source->filter == PIPE_FILTER_NEAREST ? vf_floor(texel + 0.5F / TEXEL) : texel - 0.5F;
        colors[i] = vf_clamp(texel * step, 0, 1);
    }
}

static void apply_curve(vf *restrict colors, struct pipe_table_part curves, int channel, int vectors)
{
    for (int i = 0; i < vectors; i++) {
        struct place place = locate(&curves, channel, colors[i]);
        vf below = (vf)vi_gather(&curves.entries[0][channel], place.entry * 4),
           above = (vf)vi_gather(&curves.entries[1][channel], place.entry * 4);
        colors[i] = below + (above - below) * place.share;
    }
}

static void find_corners(struct look_up *restrict work, struct pipe_table_part lattice, int vectors)
{
    const vi red = vi_splat(1), green = vi_splat(lattice.size), blue = green * lattice.size;
    for (int i = 0; i < vectors; i++) {
        struct place r = locate(&lattice, 0, work->colors[0][i]), g = locate(&lattice, 1, work->colors[1][i]),
                     b = locate(&lattice, 2, work->colors[2][i]);
        vf high = vf_max(r.share, vf_max(g.share, b.share)), low = vf_min(r.share, vf_min(g.share, b.share)),
           middle = vf_max(vf_min(r.share, g.share), vf_min(vf_max(r.share, g.share), b.share));
        vi first = r.entry + g.entry * green + b.entry * blue, last = first + (red + green + blue);
        /* Where fractions are equal, the corner that depends on their order has no weight. */
        work->corners[0][i] = first;
        work->corners[1][i] =
            first + vi_select(r.share == high, red, vi_select(g.share == high, green, blue));
        work->corners[2][i] = last - vi_select(b.share == low, blue, vi_select(g.share == low, green, red));
        work->corners[3][i] = last;
        work->weights[0][i] = 1 - high;
        work->weights[1][i] = high - middle;
        work->weights[2][i] = middle - low;
        work->weights[3][i] = low;
    }
}

/* Each quarter of a sum is one pixel's RGBA, so entries are used as they are stored. */
ALWAYS_INLINE void add_corner(vf sums[4], const struct look_up *work, const void *entries, int corner, int i)
{
    const uint32_t *at = (const uint32_t *)&work->corners[corner][i];
    vi weights = (vi)work->weights[corner][i];
    const size_t size = sizeof(float[4]);
    sums[0] += (vf)vi_load_scattered(entries, at, size) * (vf)vi_shuffle(weights, weights, 0, 0, 0, 0);
    sums[1] += (vf)vi_load_scattered(entries, at + 1, size) * (vf)vi_shuffle(weights, weights, 1, 1, 1, 1);
    sums[2] += (vf)vi_load_scattered(entries, at + 2, size) * (vf)vi_shuffle(weights, weights, 2, 2, 2, 2);
    sums[3] += (vf)vi_load_scattered(entries, at + 3, size) * (vf)vi_shuffle(weights, weights, 3, 3, 3, 3);
}

ALWAYS_INLINE void store(float *results, int i, vf values)
{
    if (results)
        vf_store(results + i * LANES, vf_clamp(values, 0, 1));
}

static void blend_corners(const struct look_up *work, const void *entries, float *const results[4],
                          int vectors)
{
    float *red = results[0], *green = results[1], *blue = results[2], *alpha = results[3];
    for (int i = 0; i < vectors; i++) {
        vf sums[4] = {0};
        add_corner(sums, work, entries, 0, i);
        add_corner(sums, work, entries, 1, i);
        add_corner(sums, work, entries, 2, i);
        add_corner(sums, work, entries, 3, i);
        vi channels[4] = {(vi)sums[0], (vi)sums[1], (vi)sums[2], (vi)sums[3]};
        vi_transpose(channels);
        store(red, i, (vf)channels[0]);
        store(green, i, (vf)channels[1]);
        store(blue, i, (vf)channels[2]);
        store(alpha, i, (vf)channels[3]);
    }
}

void filter_look_up(const struct pipe_filter_source *source, bool in_texels,
                    const struct exec_request *sample, int lanes)
{
    const struct pipe_color_table *table = source->table;
    const int vectors = lanes / LANES;
    struct look_up work;
    for (int c = 0; c < 3; c++) {
        find_colors(work.colors[c], source, in_texels, sample->coords[c], vectors);
        if (table->curves.size)
            apply_curve(work.colors[c], table->curves, c, vectors);
    }
    if (table->lattice.size) {
        find_corners(&work, table->lattice, vectors);
        blend_corners(&work, table->lattice.entries, sample->results, vectors);
        return;
    }
    for (int c = 0; c < 4; c++)
        for (int i = 0; i < vectors; i++)
            store(sample->results[c], i, c < 3 ? work.colors[c][i] : vf_splat(1));
}
