#include "effects/table.h"

#include "effects/picture.h"

#include <math.h>
#include <stdlib.h>

_Static_assert(TABLE_MAX_SIZE == 256, "a message gives this");

static struct pipe_table_part make_part(int size, float (*entries)[4])
{
    float last = (float)size - 1;
    return (struct pipe_table_part){size, {last, last, last}, .entries = entries};
}

struct pipe_color_table *table_create(int curve_size, int lattice_size)
{
    static _Atomic uint64_t serial;
    struct {
        struct pipe_color_table table;
        _Alignas(16) float entries[][4];
    } *whole = calloc(1, sizeof *whole + (curve_size + (size_t)lattice_size * lattice_size * lattice_size) *
                                             sizeof(float[4]));
    if (!whole)
        return NULL;
    whole->table = (struct pipe_color_table){.serial = ++serial,
                                             .size = lattice_size,
                                             .curves = make_part(curve_size, whole->entries),
                                             .lattice = make_part(lattice_size, whole->entries + curve_size)};
    ref_init(&whole->table.ref, free);
    return &whole->table;
}

/* Red runs across in both. Tiles are squares with green running down, one for each blue, in reading order.
 * A Hald picture is the entries one after another. */
enum layout { LAYOUT_TILES, LAYOUT_HALD };

struct sheet {
    const uint16_t (*pixels)[4];
    int width, size;
};

static const uint16_t *find_row(const struct sheet *sheet, enum layout layout, int green, int blue)
{
    size_t size = sheet->size, across = sheet->width / size;
    return sheet->pixels[layout == LAYOUT_HALD
                             ? (blue * size + green) * size
                             : (blue / across * size + green) * sheet->width + blue % across * size];
}

/* The sum of the squared steps along green and blue. Read in the wrong layout, a table is full of jumps. */
static uint64_t measure_roughness(const struct sheet *sheet, enum layout layout)
{
    uint64_t sum = 0;
    for (int blue = 0; blue < sheet->size; blue++)
        for (int green = 0; green < sheet->size; green++) {
            const uint16_t *row = find_row(sheet, layout, green, blue),
                           *beside = find_row(sheet, layout, MAX(green - 1, 0), blue),
                           *behind = find_row(sheet, layout, green, MAX(blue - 1, 0));
            for (int i = 0; i < 4 * sheet->size; i++)
                sum += (int64_t)(row[i] - beside[i]) * (row[i] - beside[i]) +
                       (int64_t)(row[i] - behind[i]) * (row[i] - behind[i]);
        }
    return sum;
}

static const char *unfold(struct pipe_color_table **table, const uint16_t (*pixels)[4], int width, int height)
{
    int size = (int)lround(cbrt((double)width * height));
    if (size < 2 || size * size * size != width * height || width % size || height % size)
        return "a colour table must be N squares of N by N pixels, such as 1024x32 or 512x512, or a Hald "
               "picture";
    if (size > TABLE_MAX_SIZE)
        return "a colour table can have at most 256 entries a side";
    if (!(*table = table_create(0, size)))
        return "out of memory";
    const struct sheet sheet = {pixels, width, size};
    bool is_hald =
        width == height && measure_roughness(&sheet, LAYOUT_HALD) < measure_roughness(&sheet, LAYOUT_TILES);
    float *entries = (float *)(*table)->lattice.entries;
    for (int blue = 0; blue < size; blue++)
        for (int green = 0; green < size; green++) {
            const uint16_t *row = find_row(&sheet, is_hald ? LAYOUT_HALD : LAYOUT_TILES, green, blue);
            for (int i = 0; i < 4 * size; i++)
                *entries++ = (float)row[i] / UINT16_MAX;
        }
    return NULL;
}

const char *table_from_png(struct pipe_color_table **table, struct file_contents contents)
{
    void *pixels = NULL;
    int width, height;
    const char *problem =
        png_decode(contents, 16, &pixels, &width, &height) ?: unfold(table, pixels, width, height);
    free(pixels);
    return problem;
}
