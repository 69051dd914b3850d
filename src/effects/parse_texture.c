/* The statements that load textures. Files are read here, so that their faults are the script's; all that is
 * left for each frame is to bind the result. */
#include "effects/parser.h"
#include "effects/table.h"
#include "util/ascii.h"

#include <stdio.h>
#include <stdlib.h>

enum file_kind { FILE_RAW, FILE_PICTURE, FILE_TABLE };

static struct loaded_texture *begin_load(struct parser *parser, struct statement *statement)
{
    struct script *script = parser->script;
    if (script->texture_count == SCRIPT_MAX_TEXTURES)
        PARSER_FAIL(parser, statement->position, "a script can load at most %d textures",
                    SCRIPT_MAX_TEXTURES);
    scanner_expect(&parser->scanner, "(");
    statement->unit = parse_integer(parser, 0, PROGRAM_MAX_TEXTURES - 1, "a texture unit");
    statement->image.texture = &script->textures[script->texture_count++];
    scanner_expect(&parser->scanner, ",");
    return statement->image.texture;
}

static int64_t count_texels(struct parser *parser, const struct picture *picture, int position)
{
    int64_t count = (int64_t)picture->width * picture->height * picture->depth;
    if ((parser->texture_texels += count) > SCRIPT_MAX_TEXTURE_TEXELS)
        PARSER_FAIL(parser, position, "a script's textures can have at most %d texels in all",
                    SCRIPT_MAX_TEXTURE_TEXELS);
    return count;
}

static void parse_size(struct parser *parser, struct picture *picture)
{
    picture->width = parse_integer(parser, 1, PIPE_MAX_IMAGE_SIZE, "a texture's width");
    scanner_expect(&parser->scanner, ",");
    picture->height = parse_integer(parser, 1, PIPE_MAX_IMAGE_SIZE, "a texture's height");
    picture->depth = 1;
}

void parse_path(struct parser *parser, char path[PATH_MAX])
{
    struct lexeme name = parser->scanner.lexeme;
    if (name.kind == LEXEME_WORD) {
        const struct symbol *symbol = parse_name(parser, SYMBOL_FILE);
        effect_find_data(symbol->file, symbol->from_user, parser->script->path, path);
    } else {
        scanner_expect_kind(&parser->scanner, LEXEME_STRING, "a file's name in quotes");
        effect_find_data(parser_copy(parser, name.text, name.length), false, parser->script->path, path);
    }
    if (!script_files_add(parser->files, path))
        compilation_out_of_memory(parser->compilation);
}

static const char *decode(struct parser *parser, const char *path, struct file_contents contents,
                          enum file_kind kind, struct loaded_texture *texture)
{
    struct picture *picture = &texture->picture;
    if (kind == FILE_RAW)
        return picture_from_raw(picture, contents);
    if (!ascii_ends_with(path, ".cube"))
        return kind == FILE_TABLE ? table_from_png(&texture->table, contents)
                                  : picture_from_png(picture, contents);
    struct text_error error;
    if ((texture->table = table_from_cube(contents, &error)))
        return NULL;
    text_error_describe(parser->error->text, path, contents.bytes, (int)contents.size, &error);
    return "it has an error";
}

static void parse_file(struct parser *parser, enum file_kind kind, struct loaded_texture *texture)
{
    struct picture *picture = &texture->picture;
    int position = parser->scanner.lexeme.position;
    size_t texels = kind == FILE_RAW ? count_texels(parser, picture, position) : 0;
    char path[PATH_MAX];
    parse_path(parser, path);
    /* A message has no room for every path. */
    size_t length = strlen(path), hidden = length > 120 ? length - 120 : 0;
    const char *dots = hidden ? "..." : "";

    struct file_contents contents;
    const char *problem = file_read(path, PICTURE_MAX_FILE_BYTES, &contents);
    size_t size = contents.size;
    bool fits = kind != FILE_RAW || size == texels || size == 3 * texels || size == 4 * texels;
    if (!problem && fits)
        problem = decode(parser, path, contents, kind, texture);
    free(contents.bytes);
    if (problem)
        PARSER_FAIL(parser, position, "cannot load %s%s: %s", dots, path + hidden, problem);
    if (!fits)
        PARSER_FAIL(parser, position, "%s%s has %zu bytes, but this texture needs %zu, %zu or %zu", dots,
                    path + hidden, size, texels, 3 * texels, 4 * texels);
    if (texture->table)
        picture->width = picture->height = picture->depth = texture->table->size;
    if (kind != FILE_RAW)
        count_texels(parser, picture, position);
    scanner_expect(&parser->scanner, ")");
}

void parse_load_texture(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    struct loaded_texture *texture = begin_load(parser, statement);
    struct picture *picture = &texture->picture;
    const struct symbol *symbol = parser_find(parser, scanner->lexeme);
    if (scanner->lexeme.kind == LEXEME_STRING || (symbol && symbol->kind == SYMBOL_FILE)) {
        parse_file(parser, FILE_PICTURE, texture);
        return;
    }
    parse_size(parser, picture);
    scanner_expect(scanner, ",");
    picture->depth = parse_integer(parser, 1, PIPE_MAX_IMAGE_SIZE, "a texture's depth");
    scanner_expect(scanner, ",");
    struct lexeme type = scanner_expect_kind(scanner, LEXEME_STRING, "the type \"ubyte\"");
    if (!lexeme_resembles(type, "ubyte"))
        PARSER_FAIL(parser, type.position, "a raw texture's type must be \"ubyte\"");
    scanner_expect(scanner, ",");
    parse_file(parser, FILE_RAW, texture);
}

void parse_load_lut(struct parser *parser, struct statement *statement)
{
    parse_file(parser, FILE_TABLE, begin_load(parser, statement));
}

void parse_load_noise(struct parser *parser, struct statement *statement)
{
    struct picture *picture = &begin_load(parser, statement)->picture;
    parse_size(parser, picture);
    count_texels(parser, picture, statement->position);
    if (picture_fill_with_noise(picture))
        compilation_out_of_memory(parser->compilation);
    scanner_expect(&parser->scanner, ")");
}

/* Each pixel is the mean of 4x4 filtered samples. Its constant is the pixel's size, in texture coordinates.
 */
static struct shader *add_averaging_shader(struct parser *parser, int position)
{
    char text[2048], *end = stpcpy(text, "!!ARBfp1.0 TEMP at, color, sum; MOV sum, 0;");
    for (int i = 0; i < 16; i++)
        end += sprintf(end,
                       "MAD at, program.local[0], {%de-3, %de-3}, fragment.texcoord;"
                       "TEX color, at, texture, 2D; ADD sum, sum, color;",
                       i % 4 * 250 - 375, i / 4 * 250 - 375);
    stpcpy(end, "MUL result.color.rgb, sum, 0.0625; MOV result.color.a, 1; END");
    return parser_add_assembly(parser, text, position);
}

void parse_load_average(struct parser *parser, struct statement *statement)
{
    scanner_expect(&parser->scanner, "(");
    statement->unit = parse_integer(parser, 0, PROGRAM_MAX_TEXTURES - 1, "a texture unit");
    scanner_expect(&parser->scanner, ")");
    statement->shader = add_averaging_shader(parser, statement->position);
    for (int step = 0; step < AVERAGE_STEPS; step++)
        statement->image.surface = parser_add_surface(parser, statement->position);
}
