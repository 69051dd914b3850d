/* The parser's view of tokens, in which keywords have kinds of their own. */
#include "compiler/glsl/parse/parser.h"

struct glsl_keyword {
    char text[20];
    uint16_t kind;
    uint16_t needs;    /* the features with which it is a keyword */
    uint16_t reserved; /* failing that, those with which it is reserved */
    const struct glsl_type *type;
};

#define WORD(text, kind, needs)                                                                              \
    {                                                                                                        \
        text, WORD_##kind, needs, GLSL_NEVER, NULL                                                           \
    }
#define TYPE(text, type, needs)                                                                              \
    {                                                                                                        \
        text, WORD_TYPE, needs, GLSL_NEVER, type                                                             \
    }
#define VECTORS(scalar, vector, base)                                                                        \
    TYPE(scalar, GLSL_SCALAR(base), 0), TYPE(vector "2", GLSL_VECTOR(base, 2), 0),                           \
        TYPE(vector "3", GLSL_VECTOR(base, 3), 0), TYPE(vector "4", GLSL_VECTOR(base, 4), 0)
#define MATRICES(n)                                                                                          \
    TYPE("mat" #n, GLSL_MATRIX(n, n), 0), TYPE("mat" #n "x2", GLSL_MATRIX(n, 2), GLSL_120),                  \
        TYPE("mat" #n "x3", GLSL_MATRIX(n, 3), GLSL_120), TYPE("mat" #n "x4", GLSL_MATRIX(n, 4), GLSL_120)
#define SAMPLER(text, index, needs)                                                                          \
    {                                                                                                        \
        text, WORD_TYPE, needs, 0, &glsl_sampler_types[index]                                                \
    }
#define PRECISION(text, kind)                                                                                \
    {                                                                                                        \
        text, WORD_##kind, GLSL_ES, GLSL_120, NULL                                                           \
    }

static const struct glsl_keyword keywords[] = {
    VECTORS("float", "vec", GLSL_FLOAT),
    VECTORS("int", "ivec", GLSL_INT),
    VECTORS("bool", "bvec", GLSL_BOOL),
    MATRICES(2),
    MATRICES(3),
    MATRICES(4),
    TYPE("void", &glsl_void_type, 0),
    SAMPLER("sampler1D", 0, GLSL_DESKTOP),
    SAMPLER("sampler2D", 1, 0),
    SAMPLER("sampler3D", 2, GLSL_DESKTOP),
    SAMPLER("samplerCube", 3, 0),
    SAMPLER("sampler2DRect", 4, GLSL_RECTANGLES),
    SAMPLER("sampler1DShadow", 5, GLSL_DESKTOP),
    SAMPLER("sampler2DShadow", 6, GLSL_DESKTOP),
    SAMPLER("sampler2DRectShadow", 7, GLSL_RECTANGLES),
    WORD("struct", STRUCT, 0),
    WORD("const", CONST, 0),
    WORD("attribute", ATTRIBUTE, 0),
    WORD("uniform", UNIFORM, 0),
    WORD("varying", VARYING, 0),
    WORD("centroid", CENTROID, GLSL_120),
    WORD("invariant", INVARIANT, GLSL_AFTER_110),
    WORD("in", IN, 0),
    WORD("out", OUT, 0),
    WORD("inout", INOUT, 0),
    WORD("if", IF, 0),
    WORD("else", ELSE, 0),
    WORD("for", FOR, 0),
    WORD("while", WHILE, 0),
    WORD("do", DO, 0),
    WORD("break", BREAK, 0),
    WORD("continue", CONTINUE, 0),
    WORD("return", RETURN, 0),
    WORD("discard", DISCARD, 0),
    WORD("true", TRUE, 0),
    WORD("false", FALSE, 0),
    PRECISION("precision", PRECISION),
    PRECISION("lowp", LOWP),
    PRECISION("mediump", MEDIUMP),
    PRECISION("highp", HIGHP),
    {"flat", 0, GLSL_NEVER, GLSL_ES, NULL},
    {"superp", 0, GLSL_NEVER, GLSL_ES, NULL},
};

/* In every version. */
static const char reserved_words[][16] = {
    "asm",    "class",         "union",  "enum",     "typedef",   "template", "this",
    "packed", "goto",          "switch", "default",  "inline",    "noinline", "volatile",
    "public", "static",        "extern", "external", "interface", "long",     "short",
    "double", "half",          "fixed",  "unsigned", "input",     "output",   "hvec2",
    "hvec3",  "hvec4",         "dvec2",  "dvec3",    "dvec4",     "fvec2",    "fvec3",
    "fvec4",  "sampler3DRect", "sizeof", "cast",     "namespace", "using",
};

static const struct glsl_keyword identifier = {.kind = TOKEN_NAME};

static bool spells(const struct glsl_name *name, const char *word)
{
    return memcmp(name->text, word, 2) == 0 && glsl_name_is(name, word);
}

/* NULL for a reserved word. */
static const struct glsl_keyword *classify(const struct glsl_language *language, const struct glsl_name *name)
{
    for (const struct glsl_keyword *row = keywords; row < keywords + ARRAY_COUNT(keywords); row++)
        if (spells(name, row->text))
            return glsl_has(language, row->needs)      ? row
                   : glsl_has(language, row->reserved) ? NULL
                                                       : &identifier;
    for (size_t i = 0; i < ARRAY_COUNT(reserved_words); i++)
        if (spells(name, reserved_words[i]))
            return NULL;
    return &identifier;
}

static struct glsl_token next_token(struct glsl_parser *p)
{
    struct glsl_token token = glsl_preprocess(&p->pp);
    if (token.kind == TOKEN_NAME) {
        struct glsl_name *name = token.name;
        if (!name->keyword && !(name->keyword = classify(p->language, name)))
            glsl_fail(p->session, token.at, "'%s' is a reserved word", name->text);
        token.kind = (int16_t)name->keyword->kind;
    }
    return token;
}

void glsl_advance(struct glsl_parser *p)
{
    p->token = p->has_ahead ? p->ahead : next_token(p);
    p->has_ahead = false;
}

const struct glsl_token *glsl_peek(struct glsl_parser *p)
{
    if (!p->has_ahead)
        p->ahead = next_token(p);
    p->has_ahead = true;
    return &p->ahead;
}

bool glsl_accept(struct glsl_parser *p, int kind)
{
    if (p->token.kind != kind)
        return false;
    glsl_advance(p);
    return true;
}

void glsl_expected(struct glsl_parser *p, const char *wanted)
{
    struct glsl_token found = p->token;
    if (found.kind >= WORD_TYPE)
        found.kind = TOKEN_NAME;
    glsl_fail(p->session, found.at, "expected %s, not %s", wanted, glsl_describe_token(p->session, &found));
}

void glsl_expect(struct glsl_parser *p, int kind)
{
    if (!glsl_accept(p, kind))
        glsl_expected(p, glsl_format(p->session, "'%c'", kind));
}

struct glsl_name *glsl_expect_name(struct glsl_parser *p)
{
    if (p->token.kind != TOKEN_NAME)
        glsl_expected(p, "a name");
    struct glsl_name *name = p->token.name;
    glsl_advance(p);
    return name;
}

const struct glsl_type *glsl_token_type(struct glsl_parser *p, const struct glsl_token *token)
{
    if (token->kind == WORD_TYPE)
        return token->name->keyword->type;
    if (token->kind != TOKEN_NAME)
        return NULL;
    const struct glsl_symbol *symbol = token->name->symbol;
    return symbol ? symbol->type : glsl_find_builtin_type(p->language, token->name->text);
}
