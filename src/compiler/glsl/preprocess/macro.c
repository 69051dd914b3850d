/* Defining and expanding macros, by C's rules. There is `##`, as in Mesa, but no `#` and no variable
 * arguments. */
#include "compiler/glsl/preprocess/preprocessor.h"

static struct glsl_token number_token(struct glsl_preprocessor *pp, int value, struct glsl_location at)
{
    const char *text = value == 1 ? "1" : glsl_format(pp->session, "%d", value);
    return (struct glsl_token){.kind = TOKEN_NUMBER, .length = (int)strlen(text), .text = text, .at = at};
}

static struct glsl_macro *predefine(struct glsl_preprocessor *pp, const char *name)
{
    struct glsl_macro *macro = GLSL_NEW(pp->session, struct glsl_macro, 1);
    macro->predefined = true;
    glsl_intern(pp->session, &pp->names, name, strlen(name))->macro = macro;
    return macro;
}

void glsl_predefine_macro(struct glsl_preprocessor *pp, const char *name, int value)
{
    struct glsl_macro *macro = predefine(pp, name);
    GLSL_APPEND(pp->session, macro->body, number_token(pp, value, (struct glsl_location){0}));
}

void glsl_predefine_macros(struct glsl_preprocessor *pp)
{
    predefine(pp, "__LINE__")->kind = MACRO_LINE;
    predefine(pp, "__FILE__")->kind = MACRO_FILE;
    glsl_predefine_macro(pp, "__VERSION__", pp->language.version);
    if (glsl_has(&pp->language, GLSL_ES)) {
        glsl_predefine_macro(pp, "GL_ES", 1);
        glsl_predefine_macro(pp, "GL_FRAGMENT_PRECISION_HIGH", 1);
    }
}

static bool same_definition(const struct glsl_macro *a, const struct glsl_macro *b)
{
    if (a->kind != b->kind || a->parameters.count != b->parameters.count || a->body.count != b->body.count)
        return false;
    for (int i = 0; i < a->parameters.count; i++)
        if (a->parameters.items[i] != b->parameters.items[i])
            return false;
    for (int i = 0; i < a->body.count; i++) {
        const struct glsl_token *x = &a->body.items[i], *y = &b->body.items[i];
        if (x->kind != y->kind || x->length != y->length ||
            (x->kind != TOKEN_PARAMETER && memcmp(glsl_token_text(x), glsl_token_text(y), x->length) != 0))
            return false;
    }
    return true;
}

/* `token` follows the opening bracket. Returns what follows the closing one. */
static struct glsl_token *read_parameters(struct glsl_preprocessor *pp, struct glsl_macro *macro,
                                          struct glsl_token *token, const struct glsl_token *end,
                                          struct glsl_location at)
{
    if (token < end && token->kind == ')')
        return token + 1;
    for (; end - token >= 2 && token->kind == TOKEN_NAME; token += 2) {
        if (token->name->parameter)
            glsl_fail(pp->session, token->at, "the macro has two parameters named '%.64s'",
                      token->name->text);
        GLSL_APPEND(pp->session, macro->parameters, token->name);
        token->name->parameter = macro->parameters.count;
        if (token[1].kind == ')')
            return token + 2;
        if (token[1].kind != ',')
            break;
    }
    glsl_fail(pp->session, at,
              "a macro's parameters must be names with commas between them, and end with ')'");
}

void glsl_define_macro(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at)
{
    struct glsl_name *name = line.items[0].name;
    if (glsl_starts_with(name->text, "GL_") || glsl_name_is(name, "defined") ||
        (name->macro && name->macro->predefined))
        glsl_fail(pp->session, at, "the macro name '%.64s' is reserved", name->text);

    struct glsl_macro *macro = GLSL_NEW(pp->session, struct glsl_macro, 1);
    struct glsl_token *body = line.items + 1, *end = line.items + line.count;
    if (body < end && body->kind == '(' && !body->spaced) {
        macro->kind = MACRO_FUNCTION;
        body = read_parameters(pp, macro, body + 1, end, at);
    }
    macro->body.items = body;
    macro->body.count = (int)(end - body);
    for (struct glsl_token *token = body; token < end; token++) {
        if (token->kind == TOKEN_NAME && token->name->parameter) {
            token->kind = TOKEN_PARAMETER;
            token->length = token->name->parameter - 1;
        } else if (token->kind == '#') {
            glsl_fail(pp->session, token->at, "GLSL has no strings, so a macro cannot use '#'");
        } else if (token->kind == TOKEN_PASTE) {
            if (token == body || token + 1 == end || token[1].kind == TOKEN_PASTE)
                glsl_fail(pp->session, token->at, "'##' needs a token on each side");
            macro->pastes = true;
        }
    }
    for (int i = 0; i < macro->parameters.count; i++)
        macro->parameters.items[i]->parameter = 0;

    if (name->macro && !same_definition(name->macro, macro))
        glsl_fail(pp->session, at, "the macro '%.64s' is already defined differently", name->text);
    name->macro = macro;
}

static void count_tokens(struct glsl_preprocessor *pp, int count, struct glsl_location at)
{
    if (count > GLSL_MAX_EXPANDED_TOKENS - pp->expanded_tokens)
        glsl_fail(pp->session, at, "macros expand to more than %d tokens", GLSL_MAX_EXPANDED_TOKENS);
    pp->expanded_tokens += count;
}

static void push(struct glsl_preprocessor *pp, glsl_token_list tokens, struct glsl_expansion expansion)
{
    count_tokens(pp, tokens.count + 1, expansion.at);
    expansion.next = tokens.items;
    expansion.end = tokens.count ? tokens.items + tokens.count : tokens.items;
    if (expansion.macro)
        expansion.macro->active = true;
    GLSL_APPEND(pp->session, pp->expansions, expansion);
}

static struct glsl_token next_unexpanded(struct glsl_preprocessor *pp)
{
    while (pp->expansions.count) {
        struct glsl_expansion *top = &pp->expansions.items[pp->expansions.count - 1];
        if (top->next != top->end) {
            struct glsl_token token = *top->next++;
            token.at = top->macro ? top->at : token.at;
            token.finished |= token.kind == TOKEN_NAME && token.name->macro && token.name->macro->active;
            return token;
        }
        if (top->closed)
            return (struct glsl_token){.kind = TOKEN_END, .at = top->at};
        if (top->macro)
            top->macro->active = false;
        pp->expansions.count--;
    }
    return glsl_next_text_token(pp);
}

glsl_token_list glsl_expand_tokens(struct glsl_preprocessor *pp, glsl_token_list tokens)
{
    glsl_token_list expanded = {0};
    if (!tokens.count)
        return expanded;
    glsl_enter(pp->session, tokens.items[0].at);
    push(pp, tokens, (struct glsl_expansion){.at = tokens.items[0].at, .closed = true});
    for (struct glsl_token token; (token = glsl_preprocess(pp)).kind != TOKEN_END;)
        GLSL_APPEND(pp->session, expanded, token);
    pp->expansions.count--;
    glsl_leave(pp->session);
    return expanded;
}

struct argument {
    glsl_token_list written, expanded;
    bool is_expanded;
};

/* Reads up to the closing bracket. */
static struct argument *read_arguments(struct glsl_preprocessor *pp, const struct glsl_token *call,
                                       int wanted)
{
    struct argument *arguments = GLSL_NEW(pp->session, struct argument, wanted + 1);
    int count = 1;
    for (int depth = 0;;) {
        struct glsl_token token = next_unexpanded(pp);
        if (token.kind == TOKEN_END)
            glsl_fail(pp->session, call->at, "the arguments of the macro '%.64s' have no end",
                      call->name->text);
        depth += (token.kind == '(') - (token.kind == ')');
        if (depth < 0)
            break;
        count_tokens(pp, 1, call->at);
        if (token.kind == ',' && !depth)
            count++;
        else
            GLSL_APPEND(pp->session, arguments[MIN(count - 1, wanted)].written, token);
    }
    if (!wanted && count == 1 && !arguments[0].written.count)
        count = 0;
    if (count != wanted)
        glsl_fail(pp->session, call->at, "the macro '%.64s' takes %d arguments, not %d", call->name->text,
                  wanted, count);
    return arguments;
}

static void paste(struct glsl_preprocessor *pp, struct glsl_token *left, const struct glsl_token *right,
                  struct glsl_location at)
{
    const char *text = glsl_format(pp->session, "%.*s%.*s", left->length, glsl_token_text(left),
                                   right->length, glsl_token_text(right));
    int length = left->length + right->length;
    struct glsl_lexer lexer;
    glsl_lexer_init(&lexer, pp->session, &pp->names, text, strlen(text));
    lexer.line = at.line;
    *left = glsl_lex(&lexer);
    if (left->length != length)
        glsl_fail(pp->session, at, "pasting makes '%.64s', which is not one token", text);
}

static glsl_token_list substitute(struct glsl_preprocessor *pp, const struct glsl_macro *macro,
                                  struct argument *arguments, struct glsl_location at)
{
    glsl_token_list result = {0};
    bool joins = false; /* the next token is pasted to the last */
    int operand_start = 0;
    count_tokens(pp, macro->body.count, at);
    for (int i = 0; i < macro->body.count; i++) {
        struct glsl_token *token = &macro->body.items[i];
        if (token->kind == TOKEN_PASTE) {
            joins = result.count > operand_start;
            continue;
        }
        bool after_paste = i && token[-1].kind == TOKEN_PASTE;
        bool before_paste = i + 1 < macro->body.count && token[1].kind == TOKEN_PASTE;
        glsl_token_list part = {.items = token, .count = 1};
        if (arguments && token->kind == TOKEN_PARAMETER) {
            struct argument *argument = &arguments[token->length];
            if (!after_paste && !before_paste && !argument->is_expanded) {
                argument->expanded = glsl_expand_tokens(pp, argument->written);
                argument->is_expanded = true;
            }
            part = after_paste || before_paste ? argument->written : argument->expanded;
            count_tokens(pp, part.count, at);
        }
        if (!after_paste)
            operand_start = result.count;
        for (int j = 0; j < part.count; j++) {
            if (j == 0 && joins)
                paste(pp, &result.items[result.count - 1], part.items, at);
            else
                GLSL_APPEND(pp->session, result, part.items[j]);
        }
        joins = false;
    }
    return result;
}

/* Returns false if no bracket follows, which leaves the name as it is. */
static bool expand_call(struct glsl_preprocessor *pp, const struct glsl_token *call, struct glsl_macro *macro)
{
    struct glsl_token next = next_unexpanded(pp);
    if (next.kind != '(') {
        glsl_token_list back = {0};
        if (next.kind != TOKEN_END)
            GLSL_APPEND(pp->session, back, next);
        push(pp, back, (struct glsl_expansion){.at = next.at});
        return false;
    }
    struct argument *arguments = read_arguments(pp, call, macro->parameters.count);
    push(pp, substitute(pp, macro, arguments, call->at),
         (struct glsl_expansion){.macro = macro, .at = call->at});
    return true;
}

static struct glsl_token evaluate_defined(struct glsl_preprocessor *pp, struct glsl_location at)
{
    struct glsl_token token = next_unexpanded(pp);
    bool bracketed = token.kind == '(';
    if (bracketed)
        token = next_unexpanded(pp);
    if (token.kind != TOKEN_NAME || (bracketed && next_unexpanded(pp).kind != ')'))
        glsl_fail(pp->session, at, "'defined' needs the name of a macro");
    return number_token(pp, token.name->macro != NULL, at);
}

struct glsl_token glsl_preprocess(struct glsl_preprocessor *pp)
{
    for (;;) {
        struct glsl_token token = next_unexpanded(pp);
        if (token.kind != TOKEN_NAME)
            return token;
        if (pp->in_condition && glsl_name_is(token.name, "defined"))
            return evaluate_defined(pp, token.at);
        struct glsl_macro *macro = token.name->macro;
        if (!macro || token.finished)
            return token;
        switch (macro->kind) {
        case MACRO_LINE: return number_token(pp, token.at.line, token.at);
        case MACRO_FILE: return number_token(pp, token.at.source, token.at);
        case MACRO_OBJECT:
            push(pp, macro->pastes ? substitute(pp, macro, NULL, token.at) : macro->body,
                 (struct glsl_expansion){.macro = macro, .at = token.at});
            break;
        case MACRO_FUNCTION:
            if (!expand_call(pp, &token, macro))
                return token;
        }
    }
}
