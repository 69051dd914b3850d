/* What the parser's files share. No word is reserved: a script's own names come before the language's, so the
 * language can grow without breaking scripts. */
#pragma once

#include "effects/scanner.h"
#include "effects/tree.h"
#include "util/table.h"

enum symbol_kind { SYMBOL_CONSTANT, SYMBOL_VARIABLE, SYMBOL_FILE, SYMBOL_SHADER, SYMBOL_SURFACE };

struct symbol {
    enum symbol_kind kind;
    bool visible;
    struct symbol *earlier; /* the visible one that was declared before it */
    double value;           /* a variable lives here */
    const char *file;
    bool from_user;
    struct shader *shader;
    struct surface *surface;
};

struct parser {
    struct scanner scanner;
    struct compilation *compilation;
    struct script *script;
    const struct effect_choice *choice;
    struct script_files *files;
    struct effect_error *error; /* set only for a fault that is not in the script's text */

    struct table names;
    LIST(struct symbol *) symbols;
    struct symbol *newest;
    int nesting;
    int64_t texture_texels;
};

#define PARSER_FAIL(parser, position, ...) compilation_fail((parser)->compilation, position, __VA_ARGS__)

/* parse_name.c */
struct symbol *parser_declare(struct parser *parser, struct lexeme name, enum symbol_kind kind);
/* NULL for a name that the script has not declared. */
struct symbol *parser_find(const struct parser *parser, struct lexeme name);
/* Consumes the name of something of this kind. */
struct symbol *parse_name(struct parser *parser, enum symbol_kind kind);
const char *symbol_kind_name(enum symbol_kind kind);

/* parse_expression.c */
extern const char *const built_in_names[BUILT_IN_COUNT];
/* One level deeper; the caller takes it off `nesting` again. */
void parser_enter(struct parser *parser);
const char *parser_copy(struct parser *parser, const char *text, size_t length);

const struct expression *parse_expression(struct parser *parser);
const struct expression *parser_make(struct parser *parser, struct expression expression);
const struct expression *parser_number(struct parser *parser, double number, int position);
const struct expression *parser_variable(struct parser *parser, const double *variable, int position);
const struct expression *parser_call(struct parser *parser, struct lexeme name, int count,
                                     const struct expression *const *operands);
double parse_constant(struct parser *parser, const char *what);
int parse_integer(struct parser *parser, int low, int high, const char *what);
/* Consumes [N]. */
int parse_unit(struct parser *parser);

/* parse_declaration.c. Each starts after its keyword, and stops before the semicolon. */
void parse_description(struct parser *parser, struct statement *statement);
void parse_parameter(struct parser *parser, struct statement *statement);
void parser_check_arguments(struct parser *parser);
/* A parameter that takes any number. Returns its value. */
double parser_add_free_parameter(struct parser *parser, const char *name, double fallback);

/* parse_shader.c */
void parse_shader(struct parser *parser, struct statement *statement);
/* The whole text is one GLSL shader, which is applied once. */
void parse_plain_shader(struct parser *parser);
/* For the language's own passes. */
struct shader *parser_add_assembly(struct parser *parser, const char *text, int position);

/* parse_uniform.c */
/* Starts after "SHADER.". */
void parse_uniform(struct parser *parser, struct statement *statement);
/* Gives an apply statement its body. */
void parser_supply_uniforms(struct parser *parser, struct statement *apply);
/* Whether the language supplies a uniform of this name and shape. */
bool uniform_is_built_in(const struct glsl_uniform *uniform);
/* Where GLSL text first has this whole word outside comments, or NULL. */
const char *uniform_find_name(const char *text, const char *name);

/* parse_texture.c. The same. */
void parse_load_texture(struct parser *parser, struct statement *statement);
void parse_load_lut(struct parser *parser, struct statement *statement);
void parse_load_noise(struct parser *parser, struct statement *statement);
void parse_load_average(struct parser *parser, struct statement *statement);
/* Consumes a file's name or parameter, finds the file, and watches it for changes. */
void parse_path(struct parser *parser, char path[PATH_MAX]);

/* parse_statement.c */
struct surface *parser_add_surface(struct parser *parser, int position);
void parse_values(struct parser *parser, struct statement *statement, const char *opening, int count,
                  const char *closing);
void parse_script(struct parser *parser);

/* script.c. Returns false when memory runs out. */
bool script_files_add(struct script_files *files, const char *path);
