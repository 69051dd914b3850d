/* Compiles shaders, and puts their errors in the places where they were written. */
#include "effects/parser.h"
#include "util/ascii.h"

#include <stdio.h>
#include <stdlib.h>

/* A shader's text, which is part or all of some file's. */
struct shader_text {
    const char *path; /* NULL for the script itself */
    const char *file;
    int file_length, start, length;
    int doubtful_quote; /* the position of a closing quotation mark that is in a comment, or 0 */
};

static void fail_in_file(struct compilation *compilation, void *data)
{
    const struct text_error *error = data;
    compilation_fail(compilation, error->position, "%s", error->message);
}

/* `position` is within the shader. */
static _Noreturn void fail(struct parser *parser, const struct shader_text *text, int position,
                           const char *message)
{
    if (text->doubtful_quote && !memchr(text->file + text->start + position, '\n', text->length - position))
        PARSER_FAIL(
            parser, text->doubtful_quote,
            "this quotation mark is in a comment, but ends the shader because a semicolon follows; %s",
            message);
    if (!text->path)
        PARSER_FAIL(parser, text->start + position, "%s", message);
    struct text_error given = {.position = text->start + position}, placed;
    snprintf(given.message, sizeof given.message, "%s", message);
    struct compilation file = {.text = text->file, .length = text->file_length, .error = &placed};
    compilation_attempt(&file, fail_in_file, &given);
    text_error_describe(parser->error->text, text->path, text->file, text->file_length, &placed);
    PARSER_FAIL(parser, 0, "a shader has an error");
}

static int find_position(const char *text, int length, int line, int column)
{
    int at = 0;
    for (; at < length && line > 1; at++)
        line -= text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n');
    return MIN(at + MAX(column - 1, 0), length);
}

static bool has_version(const char *text)
{
    for (const char *at = text; (at = strchr(at, '#')); at++)
        if (!strncmp(at + 1 + strspn(at + 1, " \t"), "version", strlen("version")))
            return true;
    return false;
}

/* Returns false after filling in `error`. */
static bool try_glsl(struct parser *parser, struct shader *shader, const char *heading, const char *source,
                     int length, struct text_error *error)
{
    size_t before = strlen(heading);
    char *text = compilation_allocate(parser->compilation, before + length + 1, 1);
    memcpy(stpcpy(text, heading), source, length);
    shader->text = text;
    const struct glsl_shader *compiled =
        glsl_compile(GLSL_API_DESKTOP, PROGRAM_FRAGMENT, text, before + length);
    struct glsl_program *linked =
        compiled && compiled->compiled
            ? glsl_link(&(struct glsl_link_request){
                  .shader_count = 1, .shaders = &compiled, .supplies_varyings = true})
            : NULL;
    bool has_error = compiled && (!compiled->compiled || (linked && !linked->linked));
    if (has_error) {
        *error = linked ? linked->error : compiled->error;
        error->position =
            error->line ? find_position(source, length, error->line - (before > 0), error->column) : 0;
        ref_drop(linked);
    } else {
        shader->glsl = linked;
    }
    ref_drop(compiled);
    if (!has_error && !linked)
        compilation_out_of_memory(parser->compilation);
    return !has_error;
}

/* A text with no version is GLSL 1.20 if it can be, and otherwise ES. The reading that gets further is the
 * one whose error is shown. */
static void compile_glsl(struct parser *parser, struct shader *shader, const struct shader_text *text)
{
    const char *source = parser_copy(parser, text->file + text->start, text->length);
    bool is_versioned = has_version(source);
    struct text_error error, es_error = {0};
    if (!try_glsl(parser, shader, is_versioned ? "" : "#version 120\n", source, text->length, &error) &&
        (is_versioned || !try_glsl(parser, shader, "#version 100\n", source, text->length, &es_error))) {
        const struct text_error *shown = es_error.position > error.position ? &es_error : &error;
        fail(parser, text, shown->position, shown->message);
    }
    shader->program = ref_take(shader->glsl->stages[PROGRAM_FRAGMENT].program);
    shader->is_set = compilation_allocate(parser->compilation, shader->glsl->uniform_count + 1, sizeof(bool));
}

static const char *find_fault(const struct shader *shader)
{
    const struct program *program = shader->program;
    const struct glsl_program *glsl = shader->glsl;
    if (glsl && glsl->stages[PROGRAM_FRAGMENT].state_count)
        return "an effect's shader cannot use OpenGL's state; pass what it needs in uniforms";
    for (int i = 0; !glsl && i < program->constant_count; i++)
        if (program->bindings[i].kind > BINDING_LOCAL)
            return "an effect's shader cannot use OpenGL's state; pass what it needs in program.local";
    for (int i = 0; glsl && i < glsl->varying_count; i++)
        if (glsl->varyings[i].shape.rows != 2)
            return "an effect's varyings must be vec2, and each is the place in the picture";
    if (glsl && glsl->stages[PROGRAM_FRAGMENT].word_count > (int)ARRAY_COUNT(shader->words))
        return "an effect's uniforms can have at most 4096 components";
    FOR_EACH_BIT (unit, program->textures)
        if (program->texture_targets[unit] == PROGRAM_TARGET_CUBE || program->shadow_textures >> unit & 1)
            return "an effect's shader cannot use a cube map or a shadow texture";
    if (program->has_derivatives)
        return "an effect's shader cannot use dFdx, dFdy or fwidth; sample the neighbouring pixels instead";
    return program->fog ? "an effect's shader cannot use fog" : NULL;
}

static struct shader *compile(struct parser *parser, struct shader_text text, int position)
{
    struct script *script = parser->script;
    if (script->summary.shader_count == SCRIPT_MAX_SHADERS)
        PARSER_FAIL(parser, position, "a script can have at most %d shaders", SCRIPT_MAX_SHADERS);
    struct shader *shader = compilation_allocate(parser->compilation, 1, sizeof *shader);
    script->shaders[script->summary.shader_count++] = shader;

    int blanks = byte_order_mark_size(text.file + text.start, text.length);
    blanks += (int)strspn(text.file + text.start + blanks, " \t\r\n");
    text.start += blanks;
    text.length -= blanks;
    struct text_error error;
    const char *first = text.file + text.start;
    if (*first == '!' || (*first == '#' && memmem(first, text.length, "!!ARBfp", strlen("!!ARBfp")))) {
        shader->text = parser_copy(parser, text.file + text.start, text.length);
        if (!(shader->program = program_assemble(PROGRAM_ARB_FRAGMENT, shader->text, text.length, &error)))
            fail(parser, &text, error.position, error.message);
    } else {
        compile_glsl(parser, shader, &text);
    }
    text.doubtful_quote = 0;
    const char *fault = find_fault(shader);
    if (fault || !shader_find_form(shader, 0, &error))
        fail(parser, &text, 0, fault ?: error.message);
    return shader;
}

struct shader *parser_add_assembly(struct parser *parser, const char *text, int position)
{
    return compile(parser, (struct shader_text){.file = text, .length = (int)strlen(text)}, position);
}

static struct shader *parse_shader_file(struct parser *parser)
{
    int position = parser->scanner.lexeme.position;
    char path[PATH_MAX];
    parse_path(parser, path);
    struct file_contents contents;
    const char *problem = file_read(path, SCRIPT_MAX_BYTES, &contents);
    if (problem)
        PARSER_FAIL(parser, position, "cannot load %s: %s", path + MAX((int)strlen(path) - 120, 0), problem);
    int length = (int)contents.size;
    char *copy = arena_copy(&parser->compilation->arena, contents.bytes, contents.size + 1);
    free(contents.bytes);
    if (!copy)
        compilation_out_of_memory(parser->compilation);
    return compile(parser, (struct shader_text){path, copy, length, .length = length}, position);
}

void parse_shader(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    struct symbol *symbol = parser_declare(
        parser, scanner_expect_kind(scanner, LEXEME_WORD, "a name for the shader"), SYMBOL_SHADER);
    scanner_expect(scanner, "=");
    if (scanner_accept(scanner, "file")) {
        symbol->shader = parse_shader_file(parser);
        return;
    }
    if (scanner->lexeme.kind != LEXEME_STRING)
        scanner_expected(scanner, "a shader in quotes, or the word file");
    bool ends_in_comment = scanner_extend_shader(scanner);
    struct shader_text text = {.file = parser->compilation->text,
                               .start = scanner->lexeme.position + 1,
                               .length = scanner->lexeme.length,
                               .doubtful_quote = ends_in_comment ? scanner->next - 1 : 0};
    symbol->shader = compile(parser, text, statement->position);
    scanner_take(scanner);
}

/* Single numbers become parameters. Nothing could set another uniform, so it needs a value of its own. */
static void declare_uniform(struct parser *parser, const struct shader *shader,
                            const struct glsl_uniform *uniform)
{
    if (uniform->shape.base == GLSL_SAMPLER || uniform_is_built_in(uniform))
        return;
    const union glsl_word *words =
        shader->glsl->stages[PROGRAM_FRAGMENT].words + uniform->offsets[PROGRAM_FRAGMENT];
    int count = uniform->count * uniform->shape.columns * uniform->shape.rows,
        length = (int)strlen(uniform->name);
    if (count == 1) {
        struct lexeme name = {LEXEME_WORD, uniform->name, length, .position = 0};
        parser_declare(parser, name, SYMBOL_CONSTANT)->value = parser_add_free_parameter(
            parser, uniform->name, uniform->shape.base == GLSL_FLOAT ? (double)words->f : words->i);
        return;
    }
    const char *text = parser->compilation->text, *declaration = uniform_find_name(text, uniform->name);
    const char *end = declaration ? declaration + strcspn(declaration, "=,;") : "=";
    if (*end != '=')
        PARSER_FAIL(parser, (int)(declaration - text),
                    "nothing sets this uniform; give it a value here. The picture's size is `uniform vec2 "
                    "resolution`");
}

void parse_plain_shader(struct parser *parser)
{
    struct compilation *compilation = parser->compilation;
    const char *first = compilation->text + compilation_text_start(compilation);
    struct statement *apply = parser->script->statements =
        compilation_allocate(compilation, 1, sizeof *apply);
    apply->kind = STATEMENT_APPLY;
    apply->shader =
        compile(parser, (struct shader_text){.file = compilation->text, .length = compilation->length}, 0);
    if (!strncmp(first, "//", 2)) {
        first += 2 + strspn(first + 2, " \t");
        parser->script->summary.description = parser_copy(parser, first, strcspn(first, "\r\n"));
    }
    const struct glsl_program *glsl = apply->shader->glsl;
    for (int i = 0; glsl && i < glsl->uniform_count; i++)
        declare_uniform(parser, apply->shader, &glsl->uniforms[i]);
    parser_supply_uniforms(parser, apply);
    parser_check_arguments(parser);
}
