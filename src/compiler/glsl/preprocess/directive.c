/* Reads the text line by line, obeys its directives, and skips the groups that #if leaves out. */
#include "compiler/glsl/preprocess/preprocessor.h"

void glsl_preprocessor_init(struct glsl_preprocessor *pp, struct glsl_session *session, enum glsl_api api,
                            enum program_stage stage, const char *text, size_t length)
{
    const struct glsl_location first = {.line = 1, .column = 1};
    *pp = (struct glsl_preprocessor){.session = session, .api = api};
    pp->language.features = stage == PROGRAM_VERTEX ? GLSL_VERTEX : GLSL_FRAGMENT;
    if (length > GLSL_MAX_TEXT)
        glsl_fail(session, first, "the text is longer than %d MiB", GLSL_MAX_TEXT >> 20);
    session->compilation.text = text;
    session->compilation.length = (int)length;
    session->error_at = first;
    int start = compilation_text_start(&session->compilation);
    session->error_at = GLSL_NOWHERE;
    glsl_lexer_init(&pp->lexer, session, &pp->names, length ? text + start : "", length - start);
}

static bool ends_line(const struct glsl_token *token)
{
    return token->kind == '\n' || token->kind == TOKEN_END;
}

static glsl_token_list read_line(struct glsl_preprocessor *pp)
{
    glsl_token_list line = {0};
    for (struct glsl_token token; token = glsl_lex(&pp->lexer), !ends_line(&token);)
        GLSL_APPEND(pp->session, line, token);
    return line;
}

static void assume_version(struct glsl_preprocessor *pp)
{
    if (!pp->language.version)
        glsl_set_version(pp, pp->api == GLSL_API_ES ? 100 : 110);
}

static void expect_no_more(struct glsl_preprocessor *pp, glsl_token_list line, int used)
{
    if (line.count > used)
        glsl_fail(pp->session, line.items[used].at, "expected the end of the directive, not %s",
                  glsl_describe_token(pp->session, &line.items[used]));
}

static struct glsl_name *macro_name(struct glsl_preprocessor *pp, glsl_token_list line,
                                    struct glsl_location at)
{
    if (!line.count || line.items[0].kind != TOKEN_NAME)
        glsl_fail(pp->session, at, "this directive needs the name of a macro");
    return line.items[0].name;
}

static bool is_defined(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at)
{
    expect_no_more(pp, line, 1);
    return macro_name(pp, line, at)->macro;
}

static bool holds(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at)
{
    pp->in_condition = true;
    line = glsl_expand_tokens(pp, line);
    pp->in_condition = false;
    bool value = glsl_evaluate_tokens(pp, &line, at);
    expect_no_more(pp, line, 0);
    return value;
}

static bool opens_conditional(const struct glsl_name *name)
{
    return glsl_name_is(name, "if") || glsl_name_is(name, "ifdef") || glsl_name_is(name, "ifndef");
}

static bool ends_group(const struct glsl_name *name)
{
    return glsl_name_is(name, "endif") || glsl_name_is(name, "else") || glsl_name_is(name, "elif");
}

/* Obeys #elif, #else or #endif, and returns whether the text that follows is kept. */
static bool next_group(struct glsl_preprocessor *pp, const struct glsl_token *directive, glsl_token_list line)
{
    const struct glsl_name *name = directive->name;
    if (!pp->conditionals.count)
        glsl_fail(pp->session, directive->at, "#%s has no #if", name->text);
    struct glsl_conditional *open = &pp->conditionals.items[pp->conditionals.count - 1];
    if (line.count && !glsl_name_is(name, "elif"))
        glsl_warn(pp->session, line.items[0].at, "what follows #%s is ignored", name->text);
    if (glsl_name_is(name, "endif")) {
        pp->conditionals.count--;
        return true;
    }
    if (open->has_else)
        glsl_fail(pp->session, directive->at, "#%s comes after #else", name->text);
    open->has_else = glsl_name_is(name, "else");
    if (open->taken)
        return false;
    open->taken = open->has_else || holds(pp, line, directive->at);
    return open->taken;
}

/* Goes on to the next group that is kept, or past the #endif. */
static void skip_groups(struct glsl_preprocessor *pp)
{
    for (int depth = 0;;) {
        struct glsl_token token = glsl_lex(&pp->lexer);
        if (token.kind == '#' && (token = glsl_lex(&pp->lexer)).kind == TOKEN_NAME) {
            if (!depth && ends_group(token.name)) {
                if (next_group(pp, &token, read_line(pp)))
                    return;
                continue;
            }
            depth += opens_conditional(token.name) - glsl_name_is(token.name, "endif");
        }
        while (!ends_line(&token))
            token = glsl_lex(&pp->lexer);
        if (token.kind == TOKEN_END)
            return;
    }
}

static void open_conditional(struct glsl_preprocessor *pp, const struct glsl_token *directive,
                             glsl_token_list line)
{
    struct glsl_conditional conditional = {.at = directive->at};
    if (glsl_name_is(directive->name, "if"))
        conditional.taken = holds(pp, line, directive->at);
    else
        conditional.taken = is_defined(pp, line, directive->at) == glsl_name_is(directive->name, "ifdef");
    GLSL_APPEND(pp->session, pp->conditionals, conditional);
    if (!conditional.taken)
        skip_groups(pp);
}

static void undefine(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at)
{
    if (!is_defined(pp, line, at))
        return;
    struct glsl_name *name = line.items[0].name;
    /* Desktop shaders undefine an extension's macro to turn off their own use of it. */
    bool is_extension = glsl_has(&pp->language, GLSL_DESKTOP) && glsl_starts_with(name->text, "GL_");
    if (name->macro->predefined && !is_extension)
        glsl_fail(pp->session, at, "the macro '%s' is built in", name->text);
    name->macro = NULL;
}

static void set_line(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at)
{
    line = glsl_expand_tokens(pp, line);
    int64_t number = glsl_evaluate_tokens(pp, &line, at);
    int64_t source = line.count ? glsl_evaluate_tokens(pp, &line, at) : pp->lexer.source;
    expect_no_more(pp, line, 0);
    if (number < 0 || number >= INT32_MAX || source < 0)
        glsl_fail(pp->session, at, "a number in #line is out of range");
    /* Desktop GLSL before 3.30 numbers the directive's own line, and ES the next one. */
    pp->lexer.line = (int)number + glsl_has(&pp->language, GLSL_DESKTOP);
    pp->lexer.source = (int)MIN(source, UINT16_MAX);
}

static bool has_word(glsl_token_list line, int index, const char *word)
{
    return index < line.count && line.items[index].kind == TOKEN_NAME &&
           glsl_name_is(line.items[index].name, word);
}

static void pragma(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at)
{
    bool is_switch = (has_word(line, 0, "optimize") || has_word(line, 0, "debug")) &&
                     (has_word(line, 2, "on") || has_word(line, 2, "off"));
    if (is_switch && pp->in_function)
        glsl_fail(pp->session, at, "this pragma is allowed only outside functions");
    if (has_word(line, 0, "STDGL") && has_word(line, 1, "invariant") && has_word(line, 3, "all"))
        pp->language.all_invariant = true;
}

static _Noreturn void raise_error(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at)
{
    const char *message = "#error";
    for (int i = 0; i < line.count && strlen(message) < GLSL_MAX_MESSAGE; i++) {
        const struct glsl_token *token = &line.items[i];
        message = glsl_format(pp->session, "%s%s%.*s", message, token->spaced ? " " : "", token->length,
                              glsl_token_text(token));
    }
    glsl_fail(pp->session, at, "%s", message);
}

static void directive(struct glsl_preprocessor *pp)
{
    struct glsl_token token = glsl_lex(&pp->lexer);
    if (ends_line(&token))
        return;
    if (token.kind != TOKEN_NAME)
        glsl_fail(pp->session, token.at, "expected a directive after '#', not %s",
                  glsl_describe_token(pp->session, &token));
    const struct glsl_name *name = token.name;
    glsl_token_list line = read_line(pp);
    if (glsl_name_is(name, "version")) {
        glsl_version_directive(pp, line, token.at);
        return;
    }
    assume_version(pp);
    if (glsl_name_is(name, "define")) {
        macro_name(pp, line, token.at);
        glsl_define_macro(pp, line, token.at);
    } else if (opens_conditional(name)) {
        open_conditional(pp, &token, line);
    } else if (ends_group(name)) {
        if (!next_group(pp, &token, line))
            skip_groups(pp);
    } else if (glsl_name_is(name, "undef")) {
        undefine(pp, line, token.at);
    } else if (glsl_name_is(name, "extension")) {
        glsl_extension_directive(pp, line, token.at);
    } else if (glsl_name_is(name, "line")) {
        set_line(pp, line, token.at);
    } else if (glsl_name_is(name, "pragma")) {
        pragma(pp, line, token.at);
    } else if (glsl_name_is(name, "error")) {
        raise_error(pp, line, token.at);
    } else {
        glsl_fail(pp->session, token.at, "there is no directive #%.64s", name->text);
    }
}

struct glsl_token glsl_next_text_token(struct glsl_preprocessor *pp)
{
    for (;;) {
        struct glsl_token token = glsl_lex(&pp->lexer);
        if (token.kind == '\n') {
            pp->mid_line = false;
        } else if (token.kind == '#' && !pp->mid_line) {
            directive(pp);
        } else {
            if (token.kind == TOKEN_END && pp->conditionals.count)
                glsl_fail(pp->session, pp->conditionals.items[pp->conditionals.count - 1].at,
                          "this #if has no #endif");
            assume_version(pp);
            pp->mid_line = pp->seen_code = true;
            return token;
        }
    }
}
