/* The .cube format: lines of keywords, then a line of three numbers for each entry, with red changing
 * fastest. A file may hold curves for the three channels, a three-dimensional table, or the one followed by
 * the other. */
#include "effects/scanner.h"
#include "effects/table.h"
#include "util/macros.h"

#include <math.h>
#include <stdlib.h>

/* Scripts are promised at least this size for a table with curves or a video range. */
enum { LEAST_BENT_SIZE = 52 };

/* Sums of a few such numbers are still finite floats. */
static const double largest = 1e30;

/* DaVinci Resolve's description of the format: video range is 64 to 940 on a 10-bit scale. */
static const double video_black = 64 / 1023.0, video_span = (940 - 64) / 1023.0;

struct cube_part {
    int size; /* 0 if the file has none */
    double low[3], high[3];
};

struct cube {
    struct scanner scanner;
    struct cube_part curves, table;
    struct pipe_color_table *result;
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
        cube->curves.size = read_size(scanner, TABLE_MAX_CURVE_SIZE);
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

/* The part's input is `base` plus `gain` times the value that reaches it. */
static void set_domain(struct scanner *scanner, struct pipe_table_part *to, const struct cube_part *part,
                       double base, double gain)
{
    for (int c = 0; c < 3; c++) {
        if (part->low[c] >= part->high[c])
            compilation_fail(scanner->compilation, scanner->lexeme.position, "the table's domain is empty");
        double scale = MIN((part->size - 1) / (part->high[c] - part->low[c]), largest);
        to->scale[c] = (float)(gain * scale);
        to->offset[c] = (float)CLAMP((base - part->low[c]) * scale, -largest, largest);
    }
}

static void read_entries(struct scanner *scanner, float (*entries)[4], int count, bool in_video_range)
{
    for (int i = 0; i < count; i++) {
        if (scanner->lexeme.kind == LEXEME_END)
            compilation_fail(scanner->compilation, scanner->lexeme.position,
                             "the table ends after %d of its %d entries", i, count);
        for (int c = 0; c < 3; c++) {
            double value = read_number(scanner);
            value = in_video_range ? (value - video_black) / video_span : value;
            entries[i][c] = (float)CLAMP(value, -largest, largest);
        }
        entries[i][3] = 1;
        end_line(scanner);
    }
}

static void read_cube(struct compilation *compilation, void *data)
{
    struct cube *cube = data;
    struct scanner *scanner = &cube->scanner;
    scanner_init(scanner, compilation, true);
    while (scanner->lexeme.kind == LEXEME_WORD || scanner->lexeme.kind == LEXEME_NEWLINE) {
        if (scanner->lexeme.kind == LEXEME_WORD)
            read_keyword(cube);
        end_line(scanner);
    }
    int curve_size = cube->curves.size, size = cube->table.size;
    if (!curve_size && !size)
        scanner_expected(scanner, "LUT_3D_SIZE or LUT_1D_SIZE");
    struct pipe_color_table *table = cube->result = table_create(curve_size, size);
    if (!table)
        compilation_out_of_memory(compilation);
    if (curve_size || cube->takes_video_range || cube->gives_video_range)
        table->size = MAX(size, LEAST_BENT_SIZE);

    double base = cube->takes_video_range ? video_black : 0, gain = cube->takes_video_range ? video_span : 1;
    set_domain(scanner, &table->curves, &cube->curves, base, gain);
    read_entries(scanner, table->curves.entries, curve_size, cube->gives_video_range && !size);
    set_domain(scanner, &table->lattice, &cube->table, curve_size ? 0 : base, curve_size ? 1 : gain);
    read_entries(scanner, table->lattice.entries, size * size * size, cube->gives_video_range);
    if (scanner->lexeme.kind != LEXEME_END)
        compilation_fail(compilation, scanner->lexeme.position,
                         "the table has more entries than its size says");
}

struct pipe_color_table *table_from_cube(struct file_contents contents, struct text_error *error)
{
    struct compilation compilation = {.text = contents.bytes, .length = (int)contents.size, .error = error};
    struct cube cube = {.curves.high = {1, 1, 1}, .table.high = {1, 1, 1}};
    bool done = compilation_attempt(&compilation, read_cube, &cube);
    compilation_finish(&compilation);
    if (done)
        return cube.result;
    ref_drop(cube.result);
    return NULL;
}
