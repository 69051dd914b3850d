/* The grammar of statements. */
#include "compiler/glsl/parse/parser.h"

static struct glsl_statement *parse_statement(struct glsl_parser *p);

struct glsl_statement *glsl_new_statement(struct glsl_parser *p, enum glsl_statement_kind kind,
                                          struct glsl_location at)
{
    struct glsl_statement *statement = GLSL_NEW(p->session, struct glsl_statement, 1);
    statement->kind = kind;
    statement->at = at;
    return statement;
}

struct glsl_statement **glsl_append_statements(struct glsl_statement **tail, struct glsl_statement *list)
{
    for (*tail = list; *tail;)
        tail = &(*tail)->next;
    return tail;
}

struct glsl_statement *glsl_parse_statements(struct glsl_parser *p)
{
    struct glsl_statement *first = NULL, **tail = &first;
    while (p->token.kind != '}') {
        if (p->token.kind == TOKEN_END)
            glsl_expected(p, "'}'");
        tail = glsl_append_statements(tail, parse_statement(p));
    }
    return first;
}

/* The body of a branch or loop, in the scope that is open, whether it has braces or not. */
static struct glsl_statement *parse_body(struct glsl_parser *p)
{
    if (!glsl_accept(p, '{'))
        return parse_statement(p);
    struct glsl_statement *body = glsl_parse_statements(p);
    glsl_advance(p);
    return body;
}

static struct glsl_statement *parse_scoped_body(struct glsl_parser *p)
{
    struct glsl_precisions outer = glsl_open_scope(p);
    struct glsl_statement *body = parse_body(p);
    glsl_close_scope(p, outer);
    return body;
}

static struct glsl_statement *expression_statement(struct glsl_parser *p)
{
    struct glsl_statement *statement = glsl_new_statement(p, STATEMENT_EXPRESSION, p->token.at);
    statement->expr = glsl_parse_expression(p);
    return statement;
}

static struct glsl_statement *parse_simple(struct glsl_parser *p)
{
    if (glsl_starts_declaration(p))
        return glsl_parse_declaration(p);
    struct glsl_statement *statement = p->token.kind == ';' ? NULL : expression_statement(p);
    glsl_expect(p, ';');
    return statement;
}

static struct glsl_expr *parse_bracketed_condition(struct glsl_parser *p)
{
    glsl_expect(p, '(');
    struct glsl_expr *condition = glsl_check_condition(p, glsl_parse_expression(p));
    glsl_expect(p, ')');
    return condition;
}

static struct glsl_statement *parse_if(struct glsl_parser *p, struct glsl_location at)
{
    struct glsl_statement *statement = glsl_new_statement(p, STATEMENT_IF, at);
    statement->expr = parse_bracketed_condition(p);
    statement->body = parse_scoped_body(p);
    if (glsl_accept(p, WORD_ELSE))
        statement->otherwise = parse_scoped_body(p);
    return statement;
}

static struct glsl_statement *break_unless(struct glsl_parser *p, struct glsl_expr *condition)
{
    struct glsl_statement *statement = glsl_new_statement(p, STATEMENT_IF, condition->at);
    statement->expr = glsl_operation(p, OP_NOT, condition->type, condition->at, &condition, 1);
    statement->body = glsl_new_statement(p, STATEMENT_BREAK, condition->at);
    return statement;
}

/* The condition of `while` or `for`, which may declare a variable. */
static struct glsl_statement *parse_test(struct glsl_parser *p)
{
    if (!glsl_starts_declaration(p))
        return break_unless(p, glsl_check_condition(p, glsl_parse_expression(p)));
    struct glsl_statement *declaration = glsl_parse_condition_variable(p);
    struct glsl_variable *variable = p->symbols->variable;
    declaration->next =
        break_unless(p, glsl_check_condition(p, glsl_use_variable(p, variable, variable->at)));
    return declaration;
}

static void parse_loop_body(struct glsl_parser *p, struct glsl_statement *loop, bool own_scope)
{
    struct glsl_statement *outer = p->loop;
    p->loop = loop;
    loop->body = own_scope ? parse_scoped_body(p) : parse_body(p);
    p->loop = outer;
}

static struct glsl_statement *parse_while(struct glsl_parser *p, struct glsl_location at)
{
    struct glsl_statement *loop = glsl_new_statement(p, STATEMENT_LOOP, at);
    struct glsl_precisions outer = glsl_open_scope(p);
    glsl_expect(p, '(');
    loop->test = parse_test(p);
    glsl_expect(p, ')');
    parse_loop_body(p, loop, false);
    glsl_close_scope(p, outer);
    return loop;
}

static struct glsl_statement *parse_do(struct glsl_parser *p, struct glsl_location at)
{
    struct glsl_statement *loop = glsl_new_statement(p, STATEMENT_LOOP, at);
    parse_loop_body(p, loop, true);
    if (!glsl_accept(p, WORD_WHILE))
        glsl_expected(p, "'while'");
    loop->step = break_unless(p, parse_bracketed_condition(p));
    glsl_expect(p, ';');
    return loop;
}

static struct glsl_statement *parse_for(struct glsl_parser *p, struct glsl_location at)
{
    struct glsl_statement *loop = glsl_new_statement(p, STATEMENT_LOOP, at);
    struct glsl_precisions outer = glsl_open_scope(p);
    glsl_expect(p, '(');
    struct glsl_statement *first = parse_simple(p), **tail = glsl_append_statements(&first, first);
    if (p->token.kind != ';')
        loop->test = parse_test(p);
    glsl_expect(p, ';');
    if (p->token.kind != ')')
        loop->step = expression_statement(p);
    glsl_expect(p, ')');
    parse_loop_body(p, loop, false);
    glsl_close_scope(p, outer);
    *tail = loop;
    return first;
}

static const struct glsl_expr *parse_returned(struct glsl_parser *p, struct glsl_location at)
{
    const struct glsl_function *function = p->function;
    struct glsl_expr *value = p->token.kind == ';' ? NULL : glsl_parse_expression(p);
    const struct glsl_type *type = value ? value->type : &glsl_void_type;
    /* Implicit conversions do not apply here. */
    if (!glsl_same_type(type, function->type))
        glsl_fail(p->session, at, "'%.64s' returns %s, not %s", function->name,
                  glsl_type_name(p->session, function->type), glsl_type_name(p->session, type));
    if (value && type == &glsl_void_type)
        glsl_fail(p->session, at, "'return' takes nothing in a void function");
    p->returns++;
    return value;
}

static struct glsl_statement *parse_jump(struct glsl_parser *p, enum glsl_statement_kind kind,
                                         const struct glsl_token *word)
{
    struct glsl_statement *statement = glsl_new_statement(p, kind, word->at);
    if (kind == STATEMENT_RETURN) {
        statement->expr = parse_returned(p, word->at);
    } else if (kind == STATEMENT_DISCARD) {
        if (!glsl_has(p->language, GLSL_FRAGMENT))
            glsl_fail(p->session, word->at, "'discard' is only for fragment shaders");
    } else {
        if (!p->loop)
            glsl_fail(p->session, word->at, "'%s' is outside any loop", word->name->text);
        p->loop->continues |= kind == STATEMENT_CONTINUE;
    }
    glsl_expect(p, ';');
    return statement;
}

static struct glsl_statement *parse_after_keyword(struct glsl_parser *p)
{
    struct glsl_token word = p->token;
    glsl_advance(p);
    switch (word.kind) {
    case WORD_IF: return parse_if(p, word.at);
    case WORD_FOR: return parse_for(p, word.at);
    case WORD_WHILE: return parse_while(p, word.at);
    case WORD_DO: return parse_do(p, word.at);
    case WORD_BREAK: return parse_jump(p, STATEMENT_BREAK, &word);
    case WORD_CONTINUE: return parse_jump(p, STATEMENT_CONTINUE, &word);
    case WORD_RETURN: return parse_jump(p, STATEMENT_RETURN, &word);
    case WORD_DISCARD: return parse_jump(p, STATEMENT_DISCARD, &word);
    default: glsl_fail(p->session, word.at, "'else' has no 'if'");
    }
}

static struct glsl_statement *parse_statement(struct glsl_parser *p)
{
    struct glsl_statement *statement;
    glsl_enter(p->session, p->token.at);
    if (p->token.kind == '{') {
        statement = glsl_new_statement(p, STATEMENT_BLOCK, p->token.at);
        statement->body = parse_scoped_body(p);
    } else if (p->token.kind >= WORD_IF && p->token.kind <= WORD_DISCARD) {
        statement = parse_after_keyword(p);
    } else {
        statement = parse_simple(p);
    }
    glsl_leave(p->session);
    return statement;
}
