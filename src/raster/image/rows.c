/* Moves whole rows into and out of an image, which is faster than going tile by tile. */
#include "raster/image/forms.h"
#include "raster/sched/workers.h"

enum { BYTES_IN_A_BAND = 64 << 10, ROWS_IN_A_BAND = 4 * BLOCK_SIZE };

/* In the form that the image is uploaded in. */
static struct pipe_memory stored_at(const struct image *image, int x, int y, int layer)
{
    const struct pipe_image_desc *desc = &image->base.desc;
    const enum pipe_format format = desc->format;
    size_t offset =
        pipe_format_size(format, desc->width, layer * desc->height + y) + pipe_format_size(format, x, 1);
    return (struct pipe_memory){
        .pixels = (pipe_format_is_packed(format) ? image->packed : (uint8_t *)image->rows) + offset,
        .stride = (ptrdiff_t)pipe_format_size(format, desc->width, 1)};
}

struct row_copy {
    struct pipe_memory to, from;
    size_t size;
    int rows, rows_in_band;
};

static void copy_band(UNUSED struct scratch *scratch, void *data, int index)
{
    const struct row_copy *copy = data;
    int first = index * copy->rows_in_band;
    pipe_copy_rows(memory_at(copy->to, 0, first), memory_at(copy->from, 0, first), copy->size,
                   MIN(copy->rows - first, copy->rows_in_band));
}

static void copy_rows(struct pipe_memory to, struct pipe_memory from, size_t size, int rows)
{
    struct row_copy copy = {to, from, size, rows, (int)DIVIDE_UP(BYTES_IN_A_BAND, size)};
    workers_for(NULL, DIVIDE_UP(rows, copy.rows_in_band), pipe_copying_effort(size * rows), copy_band, &copy);
}

bool image_takes_rows(const struct image *image)
{
    if (pipe_format_is_packed(image->base.desc.format))
        return image->packed || !image->written;
    return !image->blocks && !image->mirror.presenter && image->base.desc.samples == 1;
}

struct pipe_memory image_open_box(struct image *image, const struct pipe_box *box)
{
    if (!(pipe_format_is_packed(image->base.desc.format) ? packed_allocate(image, true)
                                                         : image_allocate_rows(image)))
        return (struct pipe_memory){0};
    struct pipe_rect rect = rect_of_box(box), tiles = tiles_of(rect);
    image_limit_stale(NULL, image, rect);
    struct tile written = {.forms = image->packed ? TILE_PACKED : TILE_IN_ROWS, .hash = image_unique_hash()};
    for (int layer = box->z; layer < box->z + box->depth; layer++)
        for (int y = tiles.y0; y < tiles.y1; y++)
            for (int x = tiles.x0; x < tiles.x1; x++) {
                int index = image_tile_index(image, layer, x, y);
                struct pipe_rect whole = rect_intersect(tile_rect(x, y), rect_of_image(&image->base));
                if (!image->packed && !rect_equal(rect_intersect(whole, rect), whole))
                    image_fill_rows(image, index);
                image->tiles[index] = written;
            }
    image_mark_stale(image, rect, box->z, box->depth);
    return stored_at(image, box->x, box->y, box->z);
}

bool image_write_box(struct image *image, const struct pipe_box *box, const void *texels)
{
    if (!image_open_box(image, box).pixels)
        return false;
    size_t size = pipe_format_size(image->base.desc.format, box->width, 1);
    int rows = pipe_format_units(image->base.desc.format, box->height);
    struct pipe_memory from = {.pixels = (void *)texels, .stride = (ptrdiff_t)size};
    for (int layer = 0; layer < box->depth; layer++)
        copy_rows(stored_at(image, box->x, box->y, box->z + layer), memory_at(from, 0, layer * rows), size,
                  rows);
    return true;
}

bool image_read_packed(const struct image *image, int layer, struct pipe_memory to)
{
    if (!image->packed)
        return false;
    struct pipe_memory from = stored_at(image, 0, 0, layer);
    copy_rows(to, from, from.stride, pipe_format_units(image->base.desc.format, image->base.desc.height));
    return true;
}

static bool is_in_rows(const struct pipe_output *output)
{
    return image_tiles_have(image_of(output->source.image), TILE_IN_ROWS, output->rect, output->source.layer,
                            1);
}

bool image_is_read_by_rows(const struct pipe_output *output, bool after_drawing)
{
    return output->reader.take || image_of(output->source.image)->words > 1 ||
           (!after_drawing && is_in_rows(output));
}

struct reading {
    const struct pipe_output *output;
    struct pipe_reader reader;
    bool in_rows;
};

/* At most a block high, so that each line of a tile is fetched once. */
static void read_span(const struct reading *reading, struct pipe_rect span)
{
    const struct pipe_output *output = reading->output;
    const struct image *image = image_of(output->source.image);
    _Alignas(64) uint32_t words[BLOCK_SIZE][PIPE_READ_SPAN];
    struct pipe_rect tiles = tiles_of(span);
    for (int x = tiles.x0; !reading->in_rows && x < tiles.x1; x++) {
        struct pipe_rect part = rect_intersect(span, tile_rect(x, tiles.y0));
        image_read(image, output->source.layer, part, ALL_SAMPLES,
                   (struct pipe_memory){.pixels = words[0] + (part.x0 - span.x0) * image->words,
                                        .stride = sizeof *words});
    }
    for (int y = span.y0; y < span.y1; y++)
        reading->reader.take(
            reading->reader.data, span.x0 - output->rect.x0, y - output->rect.y0, span.x1 - span.x0,
            reading->in_rows ? image_row(image, output->source.layer, y) + span.x0 * image->words
                             : words[y - span.y0]);
}

static void read_band(UNUSED struct scratch *scratch, void *data, int index)
{
    const struct reading *reading = data;
    struct pipe_rect rect = reading->output->rect;
    int first = (rect.y0 / ROWS_IN_A_BAND + index) * ROWS_IN_A_BAND,
        span = PIPE_READ_SPAN / image_of(reading->output->source.image)->words;
    for (int y = MAX(first, rect.y0 & -BLOCK_SIZE); y < MIN(first + ROWS_IN_A_BAND, rect.y1); y += BLOCK_SIZE)
        for (int x = rect.x0 & -TILE_SIZE; x < rect.x1; x += span)
            read_span(reading, rect_intersect(rect, (struct pipe_rect){x, y, x + span, y + BLOCK_SIZE}));
}

static void copy_span(void *data, int x, int y, int count, const uint32_t *words)
{
    const struct pipe_output *output = data;
    int size = image_of(output->source.image)->words;
    image_convert_row(memory_at(output->memory, x * size, y).pixels, words, size * count,
                      output->memory.layout);
}

void image_read_rows(const struct pipe_output *output)
{
    const struct image *image = image_of(output->source.image);
    const struct pipe_rect rect = output->rect;
    const ptrdiff_t size = image->words * (ptrdiff_t)sizeof *image->rows;
    const struct reading reading = {
        output, output->reader.take ? output->reader : (struct pipe_reader){copy_span, (void *)output},
        is_in_rows(output)};
    if (output->reader.take || !reading.in_rows || output->memory.layout != PIPE_LAYOUT_NATIVE)
        workers_for(NULL, DIVIDE_UP(rect.y1, ROWS_IN_A_BAND) - rect.y0 / ROWS_IN_A_BAND,
                    rect_area(rect) * image->words, read_band, (void *)&reading);
    else
        copy_rows(output->memory,
                  (struct pipe_memory){.pixels = image_row(image, output->source.layer, rect.y0) +
                                                 rect.x0 * image->words,
                                       .stride = image->base.desc.width * size},
                  (rect.x1 - rect.x0) * size, rect.y1 - rect.y0);
}
