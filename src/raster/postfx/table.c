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

ALWAYS_INLINE void apply_curves(const struct pipe_table_part *curves, vf color[4])
{
    for (int c = 0; c < 3; c++) {
        struct place place = locate(curves, c, color[c]);
        vf below = (vf)vi_gather(&curves->entries[0][c], place.entry * 4),
           above = (vf)vi_gather(&curves->entries[1][c], place.entry * 4);
        color[c] = below + (above - below) * place.share;
    }
}

ALWAYS_INLINE void apply_lattice(const struct pipe_table_part *lattice, vf color[4])
{
    struct place r = locate(lattice, 0, color[0]), g = locate(lattice, 1, color[1]),
                 b = locate(lattice, 2, color[2]);
    const vi red = vi_splat(1), green = vi_splat(lattice->size), blue = green * lattice->size;
    vf high = vf_max(r.share, vf_max(g.share, b.share)), low = vf_min(r.share, vf_min(g.share, b.share)),
       middle = vf_max(vf_min(r.share, g.share), vf_min(vf_max(r.share, g.share), b.share));
    vi first = r.entry + g.entry * green + b.entry * blue, last = first + red + green + blue;
    /* Where fractions are equal, the corner that depends on their order has no weight. */
    vi corners[4] = {first, first + vi_select(r.share == high, red, vi_select(g.share == high, green, blue)),
                     last - vi_select(b.share == low, blue, vi_select(g.share == low, green, red)), last};
    const vf weights[4] = {1 - high, high - middle, middle - low, low};
    for (int corner = 0; corner < 4; corner++) {
        vi entry[4];
        vi_gather_records(entry, lattice->entries, corners[corner], sizeof *lattice->entries);
        for (int c = 0; c < 4; c++)
            color[c] = corner ? color[c] + (vf)entry[c] * weights[corner] : (vf)entry[c] * weights[corner];
    }
}

void filter_look_up(const struct pipe_filter_source *source, bool in_texels,
                    const struct exec_request *sample, int lanes)
{
    /* Local copies, which no store can change. */
    const struct pipe_table_part curves = source->table->curves, lattice = source->table->lattice;
    const struct exec_request request = *sample;
    const float size = (float)source->table->size, step = 1 / (size - 1);
    const enum pipe_wrap wrap = source->wrap;
    const bool nearest = source->filter == PIPE_FILTER_NEAREST;
    for (int at = 0; at < lanes; at += LANES) {
        vf color[4] = {[3] = vf_splat(1)};
        for (int c = 0; c < 3; c++) {
            vf given = request.coords[c] ? vf_load(request.coords[c] + at) : vf_splat(0);
            vf texel = wrap_coordinate(in_texels ? given / size : given, wrap, vf_splat(size));
            color[c] = vf_clamp((nearest ? vf_floor(texel + 0.5F / TEXEL) : texel - 0.5F) * step, 0, 1);
        }
        if (curves.size)
            apply_curves(&curves, color);
        if (lattice.size)
            apply_lattice(&lattice, color);
        for (int c = 0; c < 4; c++)
            if (request.results[c])
                vf_store(request.results[c] + at, vf_clamp(color[c], 0, 1));
    }
}
