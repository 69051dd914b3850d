#include "compiler/glsl/types.h"

#define BASIC(text, base, columns, rows)                                                                     \
    {                                                                                                        \
        .name = (text), .shape = {base, columns, rows, 0, false}, .size = (columns) * (rows)                 \
    }
#define VECTORS(scalar, vector, base)                                                                        \
    {                                                                                                        \
        BASIC(scalar, base, 1, 1), BASIC(vector "2", base, 1, 2), BASIC(vector "3", base, 1, 3),             \
            BASIC(vector "4", base, 1, 4)                                                                    \
    }
#define MATRICES(columns, two, three, four)                                                                  \
    {                                                                                                        \
        [1] = BASIC(two, GLSL_FLOAT, columns, 2), BASIC(three, GLSL_FLOAT, columns, 3),                      \
        BASIC(four, GLSL_FLOAT, columns, 4)                                                                  \
    }
#define SAMPLER(text, target, shadow)                                                                        \
    {                                                                                                        \
        .name = (text), .shape = {GLSL_SAMPLER, 1, 1, PROGRAM_TARGET_##target, shadow}, .size = 1,           \
        .has_sampler = true                                                                                  \
    }

const struct glsl_type glsl_basic_types[GLSL_BOOL + 1][4][4] = {
    [GLSL_FLOAT] = {VECTORS("float", "vec", GLSL_FLOAT), MATRICES(2, "mat2", "mat2x3", "mat2x4"),
                    MATRICES(3, "mat3x2", "mat3", "mat3x4"), MATRICES(4, "mat4x2", "mat4x3", "mat4")},
    [GLSL_INT] = {VECTORS("int", "ivec", GLSL_INT)},
    [GLSL_BOOL] = {VECTORS("bool", "bvec", GLSL_BOOL)},
};

const struct glsl_type glsl_sampler_types[GLSL_SAMPLER_TYPE_COUNT] = {
    SAMPLER("sampler1D", 1D, false),       SAMPLER("sampler2D", 2D, false),
    SAMPLER("sampler3D", 3D, false),       SAMPLER("samplerCube", CUBE, false),
    SAMPLER("sampler2DRect", RECT, false), SAMPLER("sampler1DShadow", 1D, true),
    SAMPLER("sampler2DShadow", 2D, true),  SAMPLER("sampler2DRectShadow", RECT, true),
};

const struct glsl_type glsl_void_type = {.name = "void", .shape.base = GLSL_VOID};

static int checked_size(struct glsl_session *session, struct glsl_location at, int64_t size)
{
    if (size > GLSL_MAX_TYPE_SIZE)
        glsl_fail(session, at, "this type has more than %d components", GLSL_MAX_TYPE_SIZE);
    return (int)size;
}

const struct glsl_type *glsl_array_type(struct glsl_session *session, struct glsl_location at,
                                        const struct glsl_type *element, int length)
{
    struct glsl_type *type = GLSL_NEW(session, struct glsl_type, 1);
    type->shape.base = GLSL_ARRAY;
    type->size = checked_size(session, at, (int64_t)element->size * length);
    type->length = length;
    type->element = element;
    type->depth = element->depth;
    type->has_sampler = element->has_sampler;
    type->has_array = true;
    return type;
}

const struct glsl_type *glsl_struct_type(struct glsl_session *session, struct glsl_location at,
                                         const char *name, struct glsl_field *fields, int count)
{
    struct glsl_type *type = GLSL_NEW(session, struct glsl_type, 1);
    *type = (struct glsl_type){.name = name, .shape.base = GLSL_STRUCT, .length = count, .fields = fields};
    for (int i = 0; i < count; i++) {
        const struct glsl_type *member = fields[i].type;
        fields[i].offset = type->size;
        type->size = checked_size(session, at, (int64_t)type->size + member->size);
        type->depth = MAX(type->depth, member->depth + 1);
        type->has_sampler |= member->has_sampler;
        type->has_array |= member->has_array;
    }
    if (type->depth > GLSL_MAX_STRUCT_DEPTH)
        glsl_fail(session, at, "structures are nested more than %d deep", GLSL_MAX_STRUCT_DEPTH);
    return type;
}

bool glsl_same_type(const struct glsl_type *a, const struct glsl_type *b)
{
    return a == b ||
           (glsl_is_array(a) && glsl_is_array(b) && a->length == b->length && a->element == b->element);
}

bool glsl_matching_types(struct glsl_session *session, const struct glsl_type *a, const struct glsl_type *b)
{
    glsl_spend(session, 1);
    if (a == b)
        return true;
    if (a->shape.base != b->shape.base || a->length != b->length)
        return false;
    if (glsl_is_array(a))
        return glsl_matching_types(session, a->element, b->element);
    if (a->shape.base != GLSL_STRUCT || strcmp(a->name, b->name) != 0)
        return false;
    for (int i = 0; i < a->length; i++)
        if (strcmp(a->fields[i].name, b->fields[i].name) != 0 ||
            !glsl_matching_types(session, a->fields[i].type, b->fields[i].type))
            return false;
    return true;
}

const struct glsl_type *glsl_element_type(const struct glsl_type *type)
{
    if (glsl_is_array(type))
        return type->element;
    return GLSL_VECTOR(type->shape.base, glsl_is_matrix(type) ? type->shape.rows : 1);
}

int glsl_element_count(const struct glsl_type *type)
{
    return glsl_is_array(type) ? type->length : glsl_is_matrix(type) ? type->shape.columns : type->shape.rows;
}

static const struct glsl_field *field_at(const struct glsl_type *type, int offset)
{
    int low = 0, high = type->length - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (type->fields[middle].offset <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return &type->fields[low];
}

const struct glsl_type *glsl_leaf_at(const struct glsl_type *type, int offset)
{
    while (type->shape.base > GLSL_SAMPLER) {
        if (glsl_is_array(type)) {
            type = type->element;
            offset %= type->size;
        } else {
            const struct glsl_field *field = field_at(type, offset);
            type = field->type;
            offset -= field->offset;
        }
    }
    return type;
}

const char *glsl_type_name(struct glsl_session *session, const struct glsl_type *type)
{
    if (!glsl_is_array(type))
        return type->name;
    return glsl_format(session, "%s[%.0d]", type->element->name, type->length);
}
