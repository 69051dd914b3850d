/* The .cube format: lines of keywords, then a line of three numbers for each entry, with red changing
 * fastest. A file may hold curves for the three channels, a three-dimensional table, or the one followed by
 * the other. Whatever it holds becomes one table over the colours from 0 to 1. */
#include "effects/picture.h"
#include "effects/scanner.h"
#include "util/macros.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_CURVE_SIZE = 65536, FINE_SIZE = 52 /* an entry for every fifth byte value */ };

/* DaVinci Resolve's description of the format: video range is 64 to 940 on a 10-bit scale. */
static const double video_black = 64 / 1023.0, video_span = (940 - 64) / 1023.0;

struct cube_part {
    int size; /* 0 if the file has none */
    double low[3], high[3];
    float (*entries)[3];
};

struct cube {
    struct scanner scanner;
    struct cube_part curves, table;
    bool takes_video_range, gives_video_range;
};

static double read_number(struct scanner *scanner)
{
    double sign = scanner_accept(scanner, "-") ? -1 : 1;
    if (sign > 0)
        scanner_accept(scanner, "+");
    if (scanner->lexeme.kind != LEXEME_NUMBER)
        scanner_expected(scanner, "a number");
    return sign * scanner_take(scanner).number;
}

static void end_line(struct scanner *scanner)
{
    if (scanner->lexeme.kind != LEXEME_END && scanner->lexeme.kind != LEXEME_NEWLINE)
        scanner_expected(scanner, "the end of the line");
    while (scanner->lexeme.kind == LEXEME_NEWLINE)
        scanner_take(scanner);
}

static int read_size(struct scanner *scanner, int limit)
{
    int position = scanner->lexeme.position;
    double size = read_number(scanner);
    if (size < 2 || size > limit || size != floor(size))
        compilation_fail(scanner->compilation, position, "the size must be a whole number from 2 to %d",
                         limit);
    return (int)size;
}

static void read_range(struct scanner *scanner, struct cube_part *part)
{
    part->low[0] = part->low[1] = part->low[2] = read_number(scanner);
    part->high[0] = part->high[1] = part->high[2] = read_number(scanner);
}

/* A flag stands alone, but some files give it a value. */
static bool read_flag(struct scanner *scanner)
{
    struct lexeme value = scanner->lexeme;
    if (value.kind != LEXEME_NEWLINE)
        scanner_skip_line(scanner);
    return value.kind == LEXEME_NUMBER ? value.number != 0 : !lexeme_resembles(value, "false");
}

static void read_keyword(struct cube *cube)
{
    struct scanner *scanner = &cube->scanner;
    struct lexeme keyword = scanner->lexeme;
    if (lexeme_resembles(keyword, "TITLE")) {
        scanner_skip_line(scanner);
        return;
    }
    scanner_take(scanner);
    if (lexeme_resembles(keyword, "LUT_1D_SIZE"))
        cube->curves.size = read_size(scanner, MAX_CURVE_SIZE);
    else if (lexeme_resembles(keyword, "LUT_3D_SIZE"))
        cube->table.size = read_size(scanner, TABLE_MAX_SIZE);
    else if (lexeme_resembles(keyword, "LUT_1D_INPUT_RANGE"))
        read_range(scanner, &cube->curves);
    else if (lexeme_resembles(keyword, "LUT_3D_INPUT_RANGE"))
        read_range(scanner, &cube->table);
    else if (lexeme_resembles(keyword, "LUT_IN_VIDEO_RANGE"))
        cube->takes_video_range = read_flag(scanner);
    else if (lexeme_resembles(keyword, "LUT_OUT_VIDEO_RANGE"))
        cube->gives_video_range = read_flag(scanner);
    else if (lexeme_resembles(keyword, "DOMAIN_MIN"))
        for (int c = 0; c < 3; c++)
            cube->curves.low[c] = cube->table.low[c] = read_number(scanner);
    else if (lexeme_resembles(keyword, "DOMAIN_MAX"))
        for (int c = 0; c < 3; c++)
            cube->curves.high[c] = cube->table.high[c] = read_number(scanner);
    else
        compilation_fail(scanner->compilation, keyword.position,
                         "\"%.*s\" is not a keyword of the .cube format", LEXEME_SPELLING(keyword));
}

static void read_entries(struct scanner *scanner, struct cube_part *part, int count)
{
    for (int c = 0; c < 3; c++)
        if (part->low[c] >= part->high[c])
            compilation_fail(scanner->compilation, scanner->lexeme.position, "the table's domain is empty");
    part->entries = compilation_allocate(scanner->compilation, count, sizeof *part->entries);
    for (int i = 0; i < count; i++) {
        if (scanner->lexeme.kind == LEXEME_END)
            compilation_fail(scanner->compilation, scanner->lexeme.position,
                             "the table ends after %d of its %d entries", i, count);
        for (int c = 0; c < 3; c++)
            part->entries[i][c] = (float)read_number(scanner);
        end_line(scanner);
    }
}

/* Returns the entry below the value, and the share of the one above. */
static int locate(const struct cube_part *part, int channel, double value, double *share)
{
    double place = (value - part->low[channel]) / (part->high[channel] - part->low[channel]);
    place = CLAMP(place, 0, 1) * (part->size - 1);
    int index = MIN((int)place, part->size - 2);
    *share = place - index;
    return index;
}

static void apply_curves(const struct cube_part *curves, double color[3])
{
    for (int c = 0; c < 3; c++) {
        double share;
        int index = locate(curves, c, color[c], &share);
        color[c] = curves->entries[index][c] * (1 - share) + curves->entries[index + 1][c] * share;
    }
}

static void apply_table(const struct cube_part *table, double color[3])
{
    double shares[3];
    int indices[3];
    for (int c = 0; c < 3; c++) {
        indices[c] = locate(table, c, color[c], &shares[c]);
        color[c] = 0;
    }
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int index = 0;
        for (int axis = 2; axis >= 0; axis--) {
            weight *= corner >> axis & 1 ? shares[axis] : 1 - shares[axis];
            index = index * table->size + indices[axis] + (corner >> axis & 1);
        }
        for (int c = 0; c < 3; c++)
            color[c] += weight * table->entries[index][c];
    }
}

static void resample(const struct cube *cube, struct picture *picture)
{
    /* These bend the colours between the table's own entries. */
    bool bends = cube->curves.size || cube->takes_video_range || cube->gives_video_range;
    int size = MAX(cube->table.size, bends ? FINE_SIZE : 0);
    *picture = (struct picture){size, size, size, calloc((size_t)size * size * size, sizeof(uint32_t))};
    if (!picture->words)
        compilation_out_of_memory(cube->scanner.compilation);
    for (int i = 0; i < size * size * size; i++) {
        int red = i % size, green = i / size % size, blue = i / size / size;
        double color[3] = {red / (size - 1.0), green / (size - 1.0), blue / (size - 1.0)};
        for (int c = 0; cube->takes_video_range && c < 3; c++)
            color[c] = video_black + color[c] * video_span;
        if (cube->curves.size)
            apply_curves(&cube->curves, color);
        if (cube->table.size)
            apply_table(&cube->table, color);
        for (int c = 0; cube->gives_video_range && c < 3; c++)
            color[c] = (color[c] - video_black) / video_span;
        picture->words[i] = 255U << 24;
        for (int c = 0; c < 3; c++)
            picture->words[i] |= (uint32_t)floor(CLAMP(color[c], 0, 1) * 255 + 0.5) << 8 * c;
    }
}

static void read_cube(struct compilation *compilation, void *picture)
{
    struct cube cube = {.curves.high = {1, 1, 1}, .table.high = {1, 1, 1}};
    struct scanner *scanner = &cube.scanner;
    scanner_init(scanner, compilation, true);
    while (scanner->lexeme.kind == LEXEME_WORD || scanner->lexeme.kind == LEXEME_NEWLINE) {
        if (scanner->lexeme.kind == LEXEME_WORD)
            read_keyword(&cube);
        end_line(scanner);
    }
    if (!cube.curves.size && !cube.table.size)
        scanner_expected(scanner, "LUT_3D_SIZE or LUT_1D_SIZE");
    read_entries(scanner, &cube.curves, cube.curves.size);
    read_entries(scanner, &cube.table, cube.table.size * cube.table.size * cube.table.size);
    if (scanner->lexeme.kind != LEXEME_END)
        compilation_fail(compilation, scanner->lexeme.position,
                         "the table has more entries than its size says");
    resample(&cube, picture);
}

bool picture_from_cube(struct picture *picture, struct file_contents contents, struct text_error *error)
{
    struct compilation compilation = {.text = contents.bytes, .length = (int)contents.size, .error = error};
    bool done = compilation_attempt(&compilation, read_cube, picture);
    compilation_finish(&compilation);
    return done;
}
