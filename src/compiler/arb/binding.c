#include "compiler/arb/binding.h"

int arb_parse_subscript(struct lexer *lexer, int count, const char *what)
{
    lexer_expect(lexer, "[");
    int index = lexer_integer(lexer, 0, count - 1, what);
    lexer_expect(lexer, "]");
    return index;
}

int arb_parse_optional_subscript(struct lexer *lexer, int count, const char *what)
{
    return token_is(lexer->token, "[") ? arb_parse_subscript(lexer, count, what) : 0;
}

bool arb_parse_face(struct lexer *lexer)
{
    return !lexer_accept_member(lexer, "front") && lexer_accept_member(lexer, "back");
}

static int parse_member(struct lexer *lexer, const char *words)
{
    lexer_expect(lexer, ".");
    return lexer_choose(lexer, words);
}

/* Consumes "[a]" or "[a..b]", sets the range's count and returns a. */
static int parse_range(struct lexer *lexer, int limit, const char *what, bool multiple,
                       struct binding_range *range)
{
    lexer_expect(lexer, "[");
    int first = lexer_integer(lexer, 0, limit - 1, what), last = first;
    if (token_is(lexer->token, "..") && !multiple)
        LEXER_FAIL(lexer, "a range can only fill an array, as in PARAM name[] = { ... }");
    if (lexer_accept(lexer, ".."))
        last = lexer_integer(lexer, first, limit - 1, "the end of the range");
    lexer_expect(lexer, "]");
    range->count = last - first + 1;
    return first;
}

static void parse_matrix(struct lexer *lexer, bool multiple, struct binding_range *range)
{
    struct program_binding *binding = &range->first;
    binding->kind =
        BINDING_MATRIX_MODELVIEW + parse_member(lexer, "modelview, projection, mvp, texture, program");
    if (binding->kind == BINDING_MATRIX_MODELVIEW)
        arb_parse_optional_subscript(lexer, 1, "a modelview matrix number");
    else if (binding->kind == BINDING_MATRIX_TEXTURE)
        binding->index = arb_parse_optional_subscript(lexer, PROGRAM_MAX_TEXCOORDS, "a texture unit");
    else if (binding->kind == BINDING_MATRIX_PROGRAM)
        binding->index = arb_parse_subscript(lexer, PROGRAM_MAX_MATRICES, "a program matrix number");

    if (lexer_accept_member(lexer, "inverse"))
        binding->inverse = true;
    else if (lexer_accept_member(lexer, "transpose"))
        binding->transpose = true;
    else if (lexer_accept_member(lexer, "invtrans"))
        binding->inverse = binding->transpose = true;

    if (lexer_accept_member(lexer, "row"))
        binding->row = parse_range(lexer, 4, "a row", multiple, range);
    else if (multiple)
        range->count = 4;
    else
        LEXER_FAIL(lexer, "a matrix is four vectors: add .row[n], or bind it as PARAM name[4] = { ... }");
}

static void parse_light(struct lexer *lexer, struct program_binding *binding)
{
    binding->index = arb_parse_subscript(lexer, PROGRAM_MAX_LIGHTS, "a light number");
    int property = parse_member(lexer, "ambient, diffuse, specular, position, attenuation, spot, half");
    if (property <= BINDING_SPECULAR) {
        binding->kind = BINDING_LIGHT_COLOR;
        binding->property = property;
    } else {
        static const uint8_t kinds[] = {BINDING_LIGHT_POSITION, BINDING_LIGHT_ATTENUATION, BINDING_LIGHT_SPOT,
                                        BINDING_LIGHT_HALF};
        binding->kind = kinds[property - BINDING_SPECULAR - 1];
    }
    if (binding->kind == BINDING_LIGHT_SPOT)
        parse_member(lexer, "direction");
}

static void parse_state(struct lexer *lexer, enum program_stage stage, bool multiple,
                        struct binding_range *range)
{
    enum { MATERIAL, LIGHT, LIGHT_MODEL, LIGHT_PRODUCT, FOG, MATRIX, TEXGEN, CLIP, POINT, TEXENV, DEPTH };
    struct program_binding *binding = &range->first;
    int group =
        parse_member(lexer, stage == PROGRAM_VERTEX
                                ? "material, light, lightmodel, lightprod, fog, matrix, texgen, clip, point"
                                : "material, light, lightmodel, lightprod, fog, matrix, texenv, depth");
    if (stage == PROGRAM_FRAGMENT && group > MATRIX)
        group += TEXENV - TEXGEN;

    switch (group) {
    case MATERIAL:
        binding->kind = BINDING_MATERIAL;
        binding->back = arb_parse_face(lexer);
        binding->property = parse_member(lexer, "ambient, diffuse, specular, emission, shininess");
        break;
    case LIGHT: parse_light(lexer, binding); break;
    case LIGHT_MODEL:
        binding->kind =
            lexer_accept_member(lexer, "ambient") ? BINDING_LIGHT_MODEL_AMBIENT : BINDING_SCENE_COLOR;
        if (binding->kind == BINDING_SCENE_COLOR) {
            binding->back = arb_parse_face(lexer);
            parse_member(lexer, "scenecolor");
        }
        break;
    case LIGHT_PRODUCT:
        binding->kind = BINDING_LIGHT_PRODUCT;
        binding->index = arb_parse_subscript(lexer, PROGRAM_MAX_LIGHTS, "a light number");
        binding->back = arb_parse_face(lexer);
        binding->property = parse_member(lexer, "ambient, diffuse, specular");
        break;
    case FOG: binding->kind = BINDING_FOG_COLOR + parse_member(lexer, "color, params"); break;
    case MATRIX: parse_matrix(lexer, multiple, range); break;
    case TEXGEN:
        binding->index = arb_parse_optional_subscript(lexer, PROGRAM_MAX_TEXCOORDS, "a texture unit");
        binding->kind = BINDING_TEXGEN_EYE + parse_member(lexer, "eye, object");
        binding->row = parse_member(lexer, "s, t, r, q");
        break;
    case CLIP:
        binding->kind = BINDING_CLIP_PLANE;
        binding->index = arb_parse_subscript(lexer, PROGRAM_MAX_CLIP_PLANES, "a clip plane number");
        parse_member(lexer, "plane");
        break;
    case POINT: binding->kind = BINDING_POINT_SIZE + parse_member(lexer, "size, attenuation"); break;
    case TEXENV:
        binding->kind = BINDING_TEXENV_COLOR;
        binding->index = arb_parse_optional_subscript(lexer, PROGRAM_MAX_TEXCOORDS, "a texture unit");
        parse_member(lexer, "color");
        break;
    default: binding->kind = BINDING_DEPTH_RANGE; parse_member(lexer, "range");
    }
}

struct binding_range arb_parse_binding(struct lexer *lexer, enum program_stage stage, bool multiple)
{
    struct binding_range range = {.count = 1};
    if (lexer_choose(lexer, "state, program") == 0) {
        parse_state(lexer, stage, multiple, &range);
    } else {
        range.first.kind = BINDING_ENV + parse_member(lexer, "env, local");
        int limit = range.first.kind == BINDING_ENV ? PROGRAM_MAX_ENV : PROGRAM_MAX_LOCALS;
        range.first.index = parse_range(lexer, limit, "a parameter number", multiple, &range);
    }
    return range;
}

struct program_binding binding_range_item(const struct binding_range *range, int item)
{
    struct program_binding binding = range->first;
    if (binding.kind >= BINDING_MATRIX_MODELVIEW)
        binding.row += item;
    else
        binding.index += item;
    return binding;
}
