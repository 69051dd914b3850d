/* GLSL's types. A value of any type is a row of scalars: matrices go by columns, and nothing is padded. */
#pragma once

#include "compiler/glsl/session.h"

struct glsl_field {
    const char *name;
    const struct glsl_type *type;
    int offset; /* in scalars */
};

/* Scalars, vectors, matrices and samplers have one object each, so they compare by address. */
struct glsl_type {
    const char *name; /* NULL for an array */
    struct glsl_shape shape;
    int size;   /* in scalars */
    int length; /* an array's elements, or 0 if it has no size yet; a structure's fields */
    const struct glsl_type *element;
    const struct glsl_field *fields;
    int depth; /* of structures within structures */
    bool has_sampler, has_array;
};

enum { GLSL_SAMPLER_TYPE_COUNT = 8 };
extern const struct glsl_type glsl_basic_types[GLSL_BOOL + 1][4][4], glsl_void_type,
    glsl_sampler_types[GLSL_SAMPLER_TYPE_COUNT];

#define GLSL_MATRIX(columns, rows) (&glsl_basic_types[GLSL_FLOAT][(columns)-1][(rows)-1])
#define GLSL_VECTOR(base, rows) (&glsl_basic_types[base][0][(rows)-1])
#define GLSL_SCALAR(base) GLSL_VECTOR(base, 1)

/* A scalar, vector or matrix. */
static inline bool glsl_is_basic(const struct glsl_type *type) { return type->shape.base <= GLSL_BOOL; }
static inline bool glsl_is_numeric(const struct glsl_type *type) { return type->shape.base < GLSL_BOOL; }
static inline bool glsl_is_scalar(const struct glsl_type *type)
{
    return glsl_is_basic(type) && type->size == 1;
}
static inline bool glsl_is_matrix(const struct glsl_type *type) { return type->shape.columns > 1; }
static inline bool glsl_is_vector(const struct glsl_type *type)
{
    return type->shape.columns == 1 && type->size > 1;
}
static inline bool glsl_is_array(const struct glsl_type *type) { return type->shape.base == GLSL_ARRAY; }
static inline bool glsl_is_unsized(const struct glsl_type *type)
{
    return glsl_is_array(type) && !type->length;
}

static inline const struct glsl_type *glsl_without_array(const struct glsl_type *type)
{
    return glsl_is_array(type) ? type->element : type;
}

/* The basic type of the same shape, with scalars of another kind. */
static inline const struct glsl_type *glsl_with_base(const struct glsl_type *type, enum glsl_base base)
{
    return &glsl_basic_types[base][type->shape.columns - 1][type->shape.rows - 1];
}

/* These two fail if the type is too large. The second fills in the fields' offsets. */
const struct glsl_type *glsl_array_type(struct glsl_session *session, struct glsl_location at,
                                        const struct glsl_type *element, int length);
const struct glsl_type *glsl_struct_type(struct glsl_session *session, struct glsl_location at,
                                         const char *name, struct glsl_field *fields, int count);

/* Within one shader, where every definition of a structure is a type of its own. */
bool glsl_same_type(const struct glsl_type *a, const struct glsl_type *b);
/* Between shaders, where structures match by their names and members. */
bool glsl_matching_types(struct glsl_session *session, const struct glsl_type *a, const struct glsl_type *b);

/* What indexing an array, matrix or vector gives, and how many of those it holds. */
const struct glsl_type *glsl_element_type(const struct glsl_type *type);
int glsl_element_count(const struct glsl_type *type);

/* The basic or sampler type that holds scalar number `offset` of a value, and the kind of that scalar. */
const struct glsl_type *glsl_leaf_at(const struct glsl_type *type, int offset);

static inline enum glsl_base glsl_base_at(const struct glsl_type *type, int offset)
{
    return (type->shape.base > GLSL_SAMPLER ? glsl_leaf_at(type, offset) : type)->shape.base;
}

const char *glsl_type_name(struct glsl_session *session, const struct glsl_type *type);
