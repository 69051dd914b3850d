/* Turns columns of varyings into the records that the tiles read. */
#include "raster/geometry/geometry.h"
#include "raster/image/color.h"

enum { POSITION_WORDS = sizeof(struct screen_vertex) / 4 };

static bool is_color(int varying) { return varying >= VARYING_COLOR && varying <= VARYING_BACK_SECONDARY; }

static bool is_uniform(const struct geometry *geometry, struct column column)
{
    vi first = vi_splat(*(const int32_t *)column.values);
    for (ptrdiff_t i = 0; column.mask && i < geometry->count; i += LANES)
        if (vi_signs((vi)column_at(column, i) == first) != ALL_LANES)
            return false;
    return true;
}

static bool is_one(const struct geometry *geometry, struct column column)
{
    return column.values[0] == 1 && is_uniform(geometry, column);
}

void geometry_choose_layout(struct geometry *geometry)
{
    struct vertex_layout *layout = memset(&geometry->layout, 0, sizeof *layout);
    int words = layout->first_float = POSITION_WORDS;
    layout->float_colors = geometry->pixel_state->float_colors;
    FOR_EACH_BIT (varying, geometry->varying_set) {
        const struct column *columns = geometry->varyings[varying];
        if (is_color((int)varying)) {
            if (varying >= VARYING_BACK_COLOR)
                layout->back = words - layout->offsets[varying - (VARYING_BACK_COLOR - VARYING_COLOR)][0];
            for (int word = 0; word < (layout->float_colors ? 4 : 2); word++)
                layout->offsets[varying][word] = words++;
            layout->first_float = words;
            continue;
        }
        unsigned mask = varying == VARYING_POINT_SIZE ? 1 : geometry->pixel_state->varying_masks[varying];
        if (mask & 8 && varying < VARYING_GENERIC0 && is_one(geometry, columns[3]))
            mask &= 7;
        FOR_EACH_BIT (component, mask)
            layout->offsets[varying][component] = words++;
    }
    assert(words <= MAX_VERTEX_WORDS);
    layout->end = words;
    layout->words = ALIGN_UP(words, 4);

    const struct column *color = geometry->varyings[VARYING_COLOR];
    if (!(geometry->varying_set & 1 << VARYING_COLOR) || layout->float_colors)
        return;
    layout->opaque = is_one(geometry, color[3]) &&
                     (!layout->back || is_one(geometry, geometry->varyings[VARYING_BACK_COLOR][3]));
    layout->one_color = layout->white = !layout->back;
    for (int c = 0; c < 4 && layout->one_color; c++) {
        layout->one_color = is_uniform(geometry, color[c]);
        layout->white &= layout->one_color && color[c].values[0] == 1;
    }
}

/* Planes work at half scale. Vertices keep only the values that survive that, so that a primitive of one
 * colour gets the same bits whether or not its whole cluster has that colour. */
ALWAYS_INLINE vi half_channels(vf values) { return vi_round(vf_clamp(values, 0, 1) * (COLOR_ONE / 2.0F)); }

static struct column pack_two_channels(struct geometry *geometry, const struct column channels[2], int count)
{
    struct column packed;
    float *out = new_column(geometry, &packed);
    packed.mask = channels[0].mask | channels[1].mask;
    for (ptrdiff_t i = 0; i < (packed.mask ? count : 1); i += LANES) {
        vs halves =
            (vs)(half_channels(column_at(channels[0], i)) | half_channels(column_at(channels[1], i)) << 16);
        vi_store(out + i, (vi)vs_add_saturated(halves, halves));
    }
    return packed;
}

static struct column clamp_channel(struct geometry *geometry, struct column channel, int count)
{
    struct column clamped;
    float *out = new_column(geometry, &clamped);
    for (ptrdiff_t i = 0; i < count; i += LANES)
        vf_store(out + i, vf_clamp(column_at(channel, i), 0, 1));
    return clamped;
}

uint32_t geometry_pack(struct geometry *geometry, struct column varyings[VARYING_SLOTS][4],
                       const struct screen_vertex *screen, const uint8_t *order, int count)
{
    const struct vertex_layout *layout = &geometry->layout;
    struct binner *binner = &geometry->binner;
    size_t stride = layout->words;
    uint32_t first = binner->words.count;
    uint32_t *records =
        binner_reserve(binner, &binner->words, ALIGN_UP(count, LANES) * stride, sizeof *records);
    if (!records)
        return 0;
    binner->words.count += count * stride;

    int columns_used = geometry->columns_used;
    struct column words[MAX_VERTEX_WORDS];
    for (size_t word = stride - 3; word < stride; word++)
        words[word] = default_column(geometry, 0);
    FOR_EACH_BIT (varying, geometry->varying_set) {
        const uint8_t *offsets = layout->offsets[varying];
        if (is_color((int)varying) && !layout->float_colors) {
            words[offsets[0]] = pack_two_channels(geometry, varyings[varying], count);
            words[offsets[0] + 1] = pack_two_channels(geometry, varyings[varying] + 2, count);
        } else {
            bool clamps = is_color((int)varying) && !geometry->rasterizer->unclamped_colors;
            for (int component = 0; component < 4; component++)
                words[offsets[component]] = clamps
                                                ? clamp_channel(geometry, varyings[varying][component], count)
                                                : varyings[varying][component];
        }
    }

    for (int i = 0; i < count; i++)
        memcpy(records + i * stride, screen + (order ? order[i] : i), sizeof *screen);
    for (size_t word = POSITION_WORDS; word < stride; word += 4) {
        struct column a = words[word], b = words[word + 1], c = words[word + 2], d = words[word + 3];
        for (ptrdiff_t i = 0; i < count; i += LANES)
            vi_store_records(records + i * stride + word, (ptrdiff_t)(stride * sizeof *records),
                             (vi)column_at(a, i), (vi)column_at(b, i), (vi)column_at(c, i),
                             (vi)column_at(d, i));
    }
    geometry->columns_used = columns_used;
    return first;
}
