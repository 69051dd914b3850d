/* Moves one tile's pixels between its forms and other memory. */
#include "raster/image/forms.h"
#include "util/shortcuts.h"

struct region {
    int layer;
    struct pipe_rect rect; /* inside the image */
};

static struct region region_of_tile(const struct image *image, int index)
{
    int row = index / image->tiles_across;
    struct pipe_rect rect = tile_rect(index % image->tiles_across, row % image->tiles_down);
    return (struct region){row / image->tiles_down, rect_intersect(rect, rect_of_image(&image->base))};
}

static int index_of_rect(const struct image *image, int layer, struct pipe_rect rect)
{
    return image_tile_index(image, layer, rect.x0 >> TILE_SHIFT, rect.y0 >> TILE_SHIFT);
}

void image_clear_tile(struct image *image, int index, struct texel value)
{
    const struct pipe_format_info *format = pipe_format_info(image->base.desc.format);
    if (format->kind == PIPE_KIND_COLOR && format->type == PIPE_UNORM8 && !(format->channels & PIPE_MASK_A))
        value.words[0] |= OPAQUE_ALPHA;
    struct tile *tile = &image->tiles[index];
    bool same = memcmp(&tile->fill, &value, sizeof value) == 0;
    *tile = (struct tile){
        .fill = value, .forms = TILE_CLEARED, .plain = same ? tile->plain : 0, .hash = hash_of_fill(value)};
}

ALWAYS_INLINE void convert_vector(char *to, vi words, enum pipe_layout layout)
{
    if (layout == PIPE_LAYOUT_BGRA) {
        vi_store(to, pixels_swap_red_and_blue(words));
        return;
    }
    vi packed =
        vi_shuffle_bytes(words, layout == PIPE_LAYOUT_RGB ? (quarter){0x04020100, 0x09080605, 0x0e0d0c0a}
                                                          : (quarter){0x06000102, 0x090a0405, 0x0c0d0e08});
    UNROLLED
    for (int q = 0; q < QUARTERS; q++)
        memcpy(to + 12 * q, (const char *)&packed + 16 * q, 16);
}

ALWAYS_INLINE void convert_vectors(char *to, const uint32_t *from, int count, enum pipe_layout layout)
{
    /* Three-byte pixels are stored with four bytes to spare, which two more pixels must cover. */
    const int size = layout == PIPE_LAYOUT_BGRA ? 4 : 3, spare = size == 3 ? 2 : 0;
    char tail[3 * VECTOR_BYTES];
    int x = 0;
    for (; x + LANES + spare <= count; x += LANES)
        convert_vector(to + x * size, vi_load(from + x), layout);
    if (x == count)
        return;
    for (int k = 0; x + k < count; k += LANES)
        convert_vector(tail + k * size, vi_load(from + x + k), layout);
    memcpy(to + x * size, tail, (size_t)(count - x) * size);
}

void image_convert_row(void *to, const uint32_t *from, int count, enum pipe_layout layout)
{
    if (layout == PIPE_LAYOUT_NATIVE)
        memcpy(to, from, count * sizeof *from);
    else if (layout == PIPE_LAYOUT_BGRA)
        convert_vectors(to, from, count, PIPE_LAYOUT_BGRA);
    else
        convert_vectors(to, from, count, layout);
}

/* Copies `count` pixels of a row, a multiple of LANES, out of its blocks. */
ALWAYS_INLINE void gather_row(void *to, const uint32_t *from, int count, bool swap)
{
    for (int x = 0; x < count; x += LANES) {
        vi pixels = vi_load_strided(from + x * BLOCK_SIZE, BLOCK_PIXELS * sizeof *from);
        vi_store((uint32_t *)to + x, swap ? pixels_swap_red_and_blue(pixels) : pixels);
    }
}

static void read_blocks(const uint32_t *blocks, struct pipe_rect rect, struct pipe_memory to)
{
    int width = rect.x1 - rect.x0, skipped = rect.x0 & (LANES - 1);
    for (int y = rect.y0; y < rect.y1; y++, to = memory_at(to, 0, 1)) {
        const uint32_t *from = blocks + pixel_in_tile(rect.x0 - skipped, y);
        if (width == TILE_SIZE && to.layout == PIPE_LAYOUT_BGRA) {
            gather_row(to.pixels, from, TILE_SIZE, true);
        } else if (width == TILE_SIZE && to.layout == PIPE_LAYOUT_NATIVE) {
            gather_row(to.pixels, from, TILE_SIZE, false);
        } else {
            _Alignas(64) uint32_t row[TILE_SIZE + LANES];
            gather_row(row, from, ALIGN_UP(skipped + width, LANES), false);
            image_convert_row(to.pixels, row + skipped, width, to.layout);
        }
    }
}

static void read_fill(uint32_t value, struct pipe_rect rect, struct pipe_memory to)
{
    _Alignas(64) uint32_t row[TILE_SIZE], converted[TILE_SIZE];
    int width = rect.x1 - rect.x0;
    for (int x = 0; x < TILE_SIZE; x += LANES)
        vi_store(row + x, vi_splat((int32_t)value));
    image_convert_row(converted, row, width, to.layout);
    size_t bytes = (size_t)width * (to.layout >= PIPE_LAYOUT_RGB ? 3 : 4);
    for (int y = rect.y0; y < rect.y1; y++, to = memory_at(to, 0, 1))
        memcpy(to.pixels, converted, bytes);
}

ALWAYS_INLINE vi average_samples(const uint32_t *first, int samples)
{
    if (samples == 2)
        return vi_average_bytes(vi_load(first), vi_load(first + TILE_PIXELS));
    vus even = (vus)vs_splat(2), odd = even;
    UNROLLED
    for (int sample = 0; sample < 4; sample++) {
        vus pixels = (vus)vi_load(first + sample * TILE_PIXELS);
        even += pixels & 255;
        odd += pixels >> 8;
    }
    return (vi)(even >> 2 | odd >> 2 << 8);
}

static void read_split_blocks(const struct image *image, int index, struct pipe_rect rect, int sample,
                              struct pipe_memory to)
{
    _Alignas(64) uint32_t resolved[TILE_PIXELS];
    const uint32_t *blocks = image_tile_blocks(image, index);
    const uint8_t *split = image->split + (size_t)index * TILE_BLOCKS;
    for (int y = rect.y0 & -BLOCK_SIZE; y < rect.y1; y += BLOCK_SIZE)
        for (int x = rect.x0 & -BLOCK_SIZE; x < rect.x1; x += BLOCK_SIZE) {
            int at = pixel_in_tile(x, y);
            bool differ = split[at / BLOCK_PIXELS];
            FOR_EACH_VECTOR (h) {
                const uint32_t *first = blocks + at + h * LANES;
                vi_store(resolved + at + h * LANES, !differ ? vi_load(first)
                                                    : sample == ALL_SAMPLES
                                                        ? average_samples(first, image->base.desc.samples)
                                                        : vi_load(first + sample * TILE_PIXELS));
            }
        }
    read_blocks(resolved, rect, to);
}

static void read_wide(const struct image *image, int layer, struct pipe_rect rect, int sample,
                      struct pipe_memory to)
{
    int index = index_of_rect(image, layer, rect);
    const struct tile *tile = &image->tiles[index];
    const int words = image->words, count = (rect.x1 - rect.x0) * words;
    if (tile->forms & TILE_CLEARED || !(tile->forms & TILE_IN_BLOCKS)) {
        uint32_t fill[TILE_SIZE * PIPE_MAX_TEXEL_WORDS];
        for (int at = 0; tile->forms & TILE_CLEARED && at < count; at++)
            fill[at] = tile->fill.words[at & (words - 1)];
        for (int y = rect.y0; y < rect.y1; y++, to = memory_at(to, 0, 1))
            memcpy(to.pixels,
                   tile->forms & TILE_CLEARED ? fill : image_row(image, layer, y) + rect.x0 * words,
                   count * sizeof *fill);
    } else if (image->split) {
        planes_read_samples(image, index, rect, sample, to);
    } else {
        planes_read(image, image_tile_blocks(image, index), image_plane_stride(image), rect, to);
    }
}

void image_read(const struct image *image, int layer, struct pipe_rect rect, int sample,
                struct pipe_memory to)
{
    int index = index_of_rect(image, layer, rect);
    const struct tile *tile = &image->tiles[index];
    if (UNLIKELY(pipe_format_is_wide(image->base.desc.format) || sample == ALL_SAMPLES_SRGB))
        read_wide(image, layer, rect, sample, to);
    else if (tile->forms & TILE_CLEARED)
        read_fill(tile->fill.words[0], rect, to);
    else if (tile->forms & TILE_IN_BLOCKS && image->split)
        read_split_blocks(image, index, rect, sample, to);
    else if (tile->forms & TILE_IN_BLOCKS)
        read_blocks(image_tile_blocks(image, index) + MAX(sample, 0) * TILE_PIXELS, rect, to);
    else
        for (int y = rect.y0; y < rect.y1; y++, to = memory_at(to, 0, 1))
            image_convert_row(to.pixels, image_row(image, layer, y) + rect.x0, rect.x1 - rect.x0, to.layout);
}

enum {
    CELL_WIDTH = CELL_BLOCKS * BLOCK_SIZE,
    CELLS_ACROSS = TILE_SIZE / CELL_WIDTH,
    CELL_PIXELS = CELL_WIDTH * BLOCK_SIZE
};

uint64_t image_plain_cells(const struct image *image, int index)
{
    const struct tile *tile = &image->tiles[index];
    if (!shortcut_is_on(SHORTCUT_PLAIN_CELLS))
        return 0;
    return tile->forms & TILE_CLEARED ? UINT64_MAX : tile->plain;
}

static struct pipe_memory memory_of_cell(struct pipe_memory corner, int number)
{
    return memory_at(corner, number % CELLS_ACROSS * CELL_WIDTH, number / CELLS_ACROSS * BLOCK_SIZE);
}

void image_show_tile(const struct image *image, int index, uint64_t skipped, struct pipe_memory frame)
{
    enum { CELLS_AHEAD = 8 };
    const struct tile *tile = &image->tiles[index];
    struct pipe_rect rect = region_of_tile(image, index).rect;
    struct pipe_memory corner = memory_at(frame, rect.x0, rect.y0);
    int height = rect.y1 - rect.y0;
    bool cleared = tile->forms & TILE_CLEARED;
    if (rect.x1 - rect.x0 < TILE_SIZE || height % BLOCK_SIZE ||
        !(cleared || (tile->forms & TILE_IN_BLOCKS && !image->split))) {
        image_read(image, 0, rect, ALL_SAMPLES, corner);
        return;
    }

    _Alignas(64) uint32_t fill[CELL_PIXELS];
    for (int at = 0; at < CELL_PIXELS; at += LANES)
        vi_store(fill + at, vi_splat((int32_t)tile->fill.words[0]));
    uint64_t cells = ~skipped & UINT64_MAX >> (TILE_SIZE - height) / BLOCK_SIZE * CELLS_ACROSS, ahead = cells;
    /* The display read these lines last, and they are too far apart for the processor to foresee. */
    for (int step = -CELLS_AHEAD; cells; step++, ahead &= ahead - 1) {
        for (int y = 0; ahead && y < BLOCK_SIZE; y++)
            __builtin_prefetch(memory_at(memory_of_cell(corner, __builtin_ctzll(ahead)), 0, y).pixels, 1);
        if (step < 0)
            continue;
        int number = __builtin_ctzll(cells);
        const uint32_t *from = cleared ? fill : image_tile_blocks(image, index) + number * CELL_PIXELS;
        UNROLLED
        for (int y = 0; y < BLOCK_SIZE; y++)
            gather_row(memory_at(memory_of_cell(corner, number), 0, y).pixels, from + y * BLOCK_SIZE,
                       CELL_WIDTH, true);
        cells &= cells - 1;
    }
}

static void write_blocks(const struct image *image, uint32_t *blocks, struct pipe_rect rect,
                         const uint32_t *words, ptrdiff_t stride)
{
    if (image->words > 1) {
        planes_write(image, blocks, rect, words, stride);
        return;
    }
    int y = rect.y0;
    for (; rect.x1 - rect.x0 == TILE_SIZE && y < rect.y1; y++, words += stride) {
        UNROLLED
        for (int x = 0; x < TILE_SIZE; x += LANES)
            vi_store_strided(blocks + pixel_in_tile(x, y), BLOCK_PIXELS * sizeof *blocks, vi_load(words + x));
    }
    for (; y < rect.y1; y++, words += stride)
        for (int x = rect.x0; x < rect.x1;) {
            uint32_t *to = blocks + pixel_in_tile(x, y);
            if (x % BLOCK_SIZE == 0 && x + LANES <= rect.x1) {
                vi_store_strided(to, BLOCK_PIXELS * sizeof *to, vi_load(words + x - rect.x0));
                x += LANES;
            } else {
                *to = words[x++ - rect.x0];
            }
        }
}

ALWAYS_INLINE void fill_cells(uint32_t *blocks, uint64_t cells, uint32_t value)
{
    for (; cells; cells &= cells - 1) {
        uint32_t *cell = blocks + __builtin_ctzll(cells) * CELL_PIXELS;
        UNROLLED
        for (int at = 0; at < CELL_PIXELS; at += LANES)
            vi_store(cell + at, vi_splat((int32_t)value));
    }
}

void image_fill_blocks(struct image *image, int index)
{
    struct tile *tile = &image->tiles[index];
    if (tile->forms & TILE_IN_BLOCKS)
        return;
    uint32_t *blocks = image_tile_blocks(image, index);
    if (tile->forms & TILE_CLEARED) {
        const uint64_t plain = shortcut_is_on(SHORTCUT_PLAIN_CELLS) ? tile->plain : 0;
        shortcut_count(SHORTCUT_PLAIN_CELLS, __builtin_popcountll(plain));
        for (int plane = 0; plane < image->words; plane++)
            for (int sample = 0; sample < (image->split ? 1 : image->base.desc.samples); sample++)
                fill_cells(blocks + plane * image_plane_stride(image) + sample * TILE_PIXELS, ~plain,
                           tile->fill.words[plane]);
        tile->plain = UINT64_MAX;
        if (image->split)
            memset(image->split + (size_t)index * TILE_BLOCKS, false, TILE_BLOCKS);
    } else {
        struct region region = region_of_tile(image, index);
        write_blocks(image, blocks, region.rect,
                     image_row(image, region.layer, region.rect.y0) + region.rect.x0 * image->words,
                     (ptrdiff_t)image->base.desc.width * image->words);
    }
    tile->forms |= TILE_IN_BLOCKS;
}

void image_fill_rows(struct image *image, int index)
{
    if (image->tiles[index].forms & TILE_IN_ROWS)
        return;
    struct region region = region_of_tile(image, index);
    struct pipe_memory rows = {image_row(image, region.layer, region.rect.y0) + region.rect.x0 * image->words,
                               image->base.desc.width * (ptrdiff_t)image->words *
                                   (ptrdiff_t)sizeof *image->rows,
                               PIPE_LAYOUT_NATIVE};
    if (image->tiles[index].forms & TILE_PACKED)
        packed_expand(image->base.desc.format, image->packed, image->base.desc.width,
                      rect_move(region.rect, 0, region.layer * image->base.desc.height), rows.pixels,
                      image->base.desc.width);
    else
        image_read(image, region.layer, region.rect, ALL_SAMPLES, rows);
    image->tiles[index].forms |= TILE_IN_ROWS;
}

uint32_t *image_open_tile(struct image *image, int index)
{
    image_fill_blocks(image, index);
    image->tiles[index].forms = TILE_IN_BLOCKS;
    image->tiles[index].plain = 0;
    image->tiles[index].input_hash = (struct hash){0};
    return image_tile_blocks(image, index);
}

static void write_samples(struct image *image, int index, struct pipe_rect rect, int sample,
                          const uint32_t *words, ptrdiff_t stride)
{
    int samples = image->base.desc.samples;
    uint32_t *blocks = image_open_tile(image, index);
    for (int y = rect.y0 & -BLOCK_SIZE; image->split && y < rect.y1; y += BLOCK_SIZE)
        for (int x = rect.x0 & -BLOCK_SIZE; x < rect.x1; x += BLOCK_SIZE) {
            int at = pixel_in_tile(x, y);
            image_split_block(image, blocks + at,
                              image->split + (size_t)index * TILE_BLOCKS + at / BLOCK_PIXELS);
        }
    for (int each = 0; each < samples; each++)
        if (sample == ALL_SAMPLES || sample == each)
            write_blocks(image, blocks + each * TILE_PIXELS, rect, words, stride);
}

void image_write(struct image *image, int layer, struct pipe_rect rect, int sample, const uint32_t *words,
                 ptrdiff_t stride, struct hash hash)
{
    int index = index_of_rect(image, layer, rect);
    struct tile *tile = &image->tiles[index];
    bool in_rows =
        image->base.desc.samples == 1 && image->rows && (tile->forms & TILE_IN_ROWS || !image->blocks);
    bool whole = rect_equal(rect, rect_intersect(tile_rect(rect.x0 >> TILE_SHIFT, rect.y0 >> TILE_SHIFT),
                                                 rect_of_image(&image->base)));
    if (whole && image->base.desc.samples == 1)
        tile->forms = in_rows ? TILE_IN_ROWS : TILE_IN_BLOCKS;
    if (in_rows) {
        image_fill_rows(image, index);
        for (int y = rect.y0; y < rect.y1; y++, words += stride)
            memcpy(image_row(image, layer, y) + rect.x0 * image->words, words,
                   sizeof *words * image->words * (rect.x1 - rect.x0));
    } else {
        write_samples(image, index, rect, sample, words, stride);
    }
    *tile = (struct tile){.forms = in_rows ? TILE_IN_ROWS : TILE_IN_BLOCKS, .hash = hash};
}
