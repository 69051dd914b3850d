/* Uploads, and blits that stay in 32-bit words. */
#include "raster/image/transfer.h"

#include <math.h>
#include <stdlib.h>

static void upload_part(void *data, int layer, struct pipe_rect part)
{
    const struct copy *copy = data;
    const struct pipe_box *box = &copy->transfer->box;
    struct pipe_rect from = rect_move(part, -box->x, (layer - box->z) * box->height - box->y);
    enum pipe_format format = copy->destination->base.desc.format;
    if (pipe_format_is_packed(format)) {
        uint32_t words[TILE_PIXELS];
        packed_expand(format, copy->transfer->texels, box->width, from, words, TILE_SIZE);
        image_write(copy->destination, layer, part, ALL_SAMPLES, words, TILE_SIZE, copy->hash);
    } else {
        const uint32_t *words = copy->transfer->texels;
        const ptrdiff_t size = copy->destination->words;
        image_write(copy->destination, layer, part, ALL_SAMPLES,
                    words + ((size_t)from.y0 * box->width + from.x0) * size, box->width * size, copy->hash);
    }
}

static void map_axis(struct axis *axis, int start, int end, const int from[2], const int to[2], int size,
                     bool linear)
{
    double scale = ((double)from[1] - from[0]) / ((double)to[1] - to[0]);
    memset(axis, 0, sizeof *axis);
    axis->first = end;
    for (int at = start; at < end; at++) {
        double source = from[0] + (at + 0.5 - to[0]) * scale;
        if (source < 0 || source >= size)
            continue;
        axis->first = MIN(axis->first, at);
        axis->end = at + 1;
        int index = at - axis->first;
        double position = linear ? source - 0.5 : floor(source), low = floor(position);
        axis->low[index] = MAX((int)low, 0);
        axis->high[index] = MIN((int)low + 1, size - 1);
        axis->weight[index] = (int)((position - low) * COLOR_ONE + 0.5);
    }
}

void blit_map_axes(const struct copy *copy, struct pipe_rect part, bool linear, struct axis *columns,
                   struct axis *rows)
{
    const struct pipe_blit *blit = &copy->transfer->blit;
    const struct pipe_image_desc *desc = &copy->source->base.desc;
    map_axis(columns, part.x0, part.x1, (int[]){blit->from.x0, blit->from.x1},
             (int[]){blit->to.x0, blit->to.x1}, desc->width, linear);
    map_axis(rows, part.y0, part.y1, (int[]){blit->from.y0, blit->from.y1}, (int[]){blit->to.y0, blit->to.y1},
             desc->height, linear);
}

static void halve_row(uint32_t *to, const uint32_t *lower, const uint32_t *upper, int count)
{
    for (int x = 0; x < count; x += LANES) {
        vus even = (vus)vs_splat(2), odd = even;
        UNROLLED
        for (int row = 0; row < 2; row++) {
            const uint32_t *from = (row ? upper : lower) + 2 * x;
            vi first = vi_load_strided(from, 32), second = vi_load_strided(from + 4, 32);
            vus left = (vus)vi_shuffle(first, second, 0, 2, 0, 2),
                right = (vus)vi_shuffle(first, second, 1, 3, 1, 3);
            even += (left & 255) + (right & 255);
            odd += (left >> 8) + (right >> 8);
        }
        vi_store(to + x, (vi)(even >> 2 | odd >> 2 << 8));
    }
}

static void filter_row(uint32_t *to, const uint32_t *lower, const uint32_t *upper, const struct axis *columns,
                       int row_weight)
{
    for (int x = 0; x < columns->end - columns->first; x += LANES) {
        vi low = vi_load(columns->low + x), high = vi_load(columns->high + x);
        struct colors weight = colors_spread(vi_load(columns->weight + x)),
                      rise = {vs_splat(row_weight), vs_splat(row_weight)};
        struct colors bottom =
            colors_mix(colors_unpack(vi_gather(lower, low)), colors_unpack(vi_gather(lower, high)), weight);
        struct colors top =
            colors_mix(colors_unpack(vi_gather(upper, low)), colors_unpack(vi_gather(upper, high)), weight);
        vi_store(to + x, colors_pack(colors_mix(bottom, top, rise)));
    }
}

/* Fills `words` from the source's rows, and returns the part that has a source. */
static struct pipe_rect read_scaled(const struct copy *copy, struct pipe_rect part, uint32_t *words)
{
    const struct pipe_blit *blit = &copy->transfer->blit;
    const struct pipe_image_desc *desc = &copy->source->base.desc;
    bool linear = blit->filter == PIPE_FILTER_LINEAR && image_is_color(copy->source);
    struct axis columns, rows;
    blit_map_axes(copy, part, linear, &columns, &rows);
    int width = columns.end - columns.first;
    bool halved = linear &&
                  (int64_t)blit->from.x1 - blit->from.x0 == 2 * ((int64_t)blit->to.x1 - blit->to.x0) &&
                  (int64_t)blit->from.y1 - blit->from.y0 == 2 * ((int64_t)blit->to.y1 - blit->to.y0) &&
                  blit->from.x0 >= 0 && blit->from.x0 < blit->from.x1 && blit->from.x1 <= desc->width;

    for (int y = 0; y < rows.end - rows.first; y++, words += TILE_SIZE) {
        const uint32_t *lower = image_row(copy->source, blit->source.layer, rows.low[y]);
        const uint32_t *upper = image_row(copy->source, blit->source.layer, rows.high[y]);
        if (halved)
            halve_row(words, lower + columns.low[0], upper + columns.low[0], width);
        else if (linear)
            filter_row(words, lower, upper, &columns, rows.weight[y]);
        else
            for (int x = 0; x < width; x += LANES)
                vi_store(words + x, vi_gather(lower, vi_load(columns.low + x)));
    }
    return (struct pipe_rect){columns.first, rows.first, columns.end, rows.end};
}

struct pipe_rect blit_read_unscaled(const struct copy *copy, struct pipe_rect part, int sample,
                                    struct pipe_memory to)
{
    const struct pipe_blit *blit = &copy->transfer->blit;
    int dx = blit->from.x0 - blit->to.x0, dy = blit->from.y0 - blit->to.y0;
    struct pipe_rect from = rect_intersect(rect_move(part, dx, dy), rect_of_image(&copy->source->base)),
                     tiles = tiles_of(from);
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++) {
            struct pipe_rect piece = rect_intersect(from, tile_rect(x, y));
            image_read(copy->source, blit->source.layer, piece, sample,
                       memory_at(to, (piece.x0 - from.x0) * copy->source->words, piece.y0 - from.y0));
        }
    return rect_move(from, -dx, -dy);
}

static void swizzle_words(uint32_t *words, int rows, const enum pipe_swizzle *swizzle,
                          enum pipe_format format)
{
    int32_t ones = pipe_format_has_alpha(format) ? 0 : (int32_t)OPAQUE_ALPHA;
    quarter order = {0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c};
    for (int byte = 0; swizzle && byte < 16; byte++) {
        enum pipe_swizzle source = swizzle[byte % 4];
        ((uint8_t *)&order)[byte] = source <= PIPE_ALPHA ? byte / 4 * 4 + source : 0x80;
        ones |= source == PIPE_ONE ? (int32_t)(255U << byte % 4 * 8) : 0;
    }
    const int32_t kept = (int32_t)texel_write_mask(format, PIPE_MASK_RGBA).words[0];
    ones &= kept | (int32_t)OPAQUE_ALPHA;
    for (int at = 0; at < rows * TILE_SIZE; at += LANES)
        vi_store(words + at,
                 ((swizzle ? vi_shuffle_bytes(vi_load(words + at), order) : vi_load(words + at)) & kept) |
                     ones);
}

static void blit_part(void *data, int layer, struct pipe_rect part)
{
    const struct copy *copy = data;
    const struct pipe_image_desc *from = &copy->source->base.desc, *to = &copy->destination->base.desc;
    bool by_sample = copy->unscaled && to->samples > 1 && from->samples == to->samples;
    const enum pipe_swizzle *swizzle = copy->transfer->blit.swizzle;
    bool changes =
        swizzle || pipe_format_info(from->format)->channels & ~pipe_format_info(to->format)->channels;
    _Alignas(64) uint32_t words[TILE_PIXELS];
    const struct pipe_memory memory = {words, TILE_SIZE * sizeof *words, PIPE_LAYOUT_NATIVE};
    for (int each = 0; each < (by_sample ? to->samples : 1); each++) {
        int sample = by_sample ? each : ALL_SAMPLES;
        struct pipe_rect read =
            copy->unscaled ? blit_read_unscaled(copy, part, sample, memory) : read_scaled(copy, part, words);
        if (rect_is_empty(read))
            return;
        if (changes)
            swizzle_words(words, read.y1 - read.y0, swizzle, to->format);
        image_write(copy->destination, layer, read, sample, words, TILE_SIZE, copy->hash);
    }
}

static bool is_unscaled(const struct pipe_blit *blit)
{
    const int64_t far = 4 * PIPE_MAX_IMAGE_SIZE;
    int64_t dx = (int64_t)blit->from.x0 - blit->to.x0, dy = (int64_t)blit->from.y0 - blit->to.y0;
    return dx == (int64_t)blit->from.x1 - blit->to.x1 && dy == (int64_t)blit->from.y1 - blit->to.y1 &&
           llabs(dx) < far && llabs(dy) < far && !blit->averages_layers;
}

/* Whether the blit takes arithmetic in floats, or more than a word for each pixel. */
static bool converts(const struct copy *copy)
{
    const struct pipe_blit *blit = &copy->transfer->blit;
    const struct pipe_image_desc *from = &copy->source->base.desc, *to = &copy->destination->base.desc;
    bool filters = !copy->unscaled && (blit->filter == PIPE_FILTER_LINEAR || blit->averages_layers);
    if (!image_is_color(copy->source))
        return from->format != to->format || (filters && from->format != PIPE_FORMAT_S8);
    return pipe_format_is_wide(from->format) || pipe_format_is_wide(to->format) || blit->averages_layers ||
           blit->decode_srgb != blit->encode_srgb ||
           (blit->decode_srgb && (filters || blit->swizzle || from->samples > to->samples));
}

static bool run_copy(struct scratch *scratch, struct copy *copy, struct pipe_rect rect, int first_layer,
                     int layers, tile_visitor *visit)
{
    if (!image_acquire(scratch, copy->destination, IMAGE_WRITE))
        return false;
    copy->hash = image_unique_hash();
    image_limit_stale(scratch, copy->destination, rect);
    image_for_each_tile(scratch, rect, first_layer, layers, visit, copy);
    image_release(copy->destination, rect, first_layer, layers, true);
    return true;
}

static bool run_upload(struct scratch *scratch, struct copy *copy)
{
    const struct pipe_transfer *transfer = copy->transfer;
    const struct pipe_box *box = &transfer->box;
    if (transfer->replacement) {
        image_discard(copy->destination);
        image_trade_texels(copy->destination, image_of(transfer->replacement));
        return true;
    }
    if (image_takes_rows(copy->destination))
        return image_write_box(copy->destination, box, transfer->texels);
    return run_copy(scratch, copy, rect_of_box(box), box->z, box->depth, upload_part);
}

static bool run_blit(struct scratch *scratch, struct copy *copy)
{
    const struct pipe_blit *blit = &copy->transfer->blit;
    copy->unscaled = is_unscaled(blit);
    return image_acquire(scratch, copy->source, IMAGE_READ) &&
           (copy->unscaled || image_update_rows(scratch, copy->source, rect_of_image(blit->source.image),
                                                blit->source.layer, 1 + blit->averages_layers)) &&
           run_copy(scratch, copy, *blit->scissor, blit->destination.layer, 1,
                    converts(copy) ? blit_convert_part : blit_part);
}

bool image_run_transfer(struct scratch *scratch, const struct pipe_transfer *transfer)
{
    struct copy copy = {.transfer = transfer,
                        .source = image_of(transfer->blit.source.image),
                        .destination = image_of(transfer->blit.destination.image)};
    return copy.source ? run_blit(scratch, &copy) : run_upload(scratch, &copy);
}
