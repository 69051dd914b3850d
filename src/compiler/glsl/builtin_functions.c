#include "compiler/glsl/builtins.h"

enum { S_1D, S_2D, S_3D, S_CUBE, S_RECT, S_1D_SHADOW, S_2D_SHADOW, S_RECT_SHADOW };
enum { PROJ = SAMPLING_PROJECTIVE, LOD = SAMPLING_LEVEL, GRAD = SAMPLING_GRADIENTS };
enum {
    DESKTOP_LOD = GLSL_DESKTOP | GLSL_EXPLICIT_LOD,
    RECTANGLE_GRADIENTS = GLSL_RECTANGLES | GLSL_GRADIENTS,
    DERIVATIVES = GLSL_FRAGMENT | GLSL_DERIVATIVES,
};

#define FUNCTION(name, signatures, operation, needs)                                                         \
    {                                                                                                        \
        name, signatures, OP_##operation, needs, 0, 0                                                        \
    }
#define TEXTURE(name, signatures, sampler, sampling, needs)                                                  \
    {                                                                                                        \
        name, signatures, OP_TEXTURE, needs, sampling, S_##sampler                                           \
    }

static const struct glsl_builtin builtins[] = {
    FUNCTION("radians", "gg", RADIANS, 0),
    FUNCTION("degrees", "gg", DEGREES, 0),
    FUNCTION("sin", "gg", SIN, 0),
    FUNCTION("cos", "gg", COS, 0),
    FUNCTION("tan", "gg", TAN, 0),
    FUNCTION("asin", "gg", ASIN, 0),
    FUNCTION("acos", "gg", ACOS, 0),
    FUNCTION("atan", "gg ggg", ATAN, 0),
    FUNCTION("pow", "ggg", POW, 0),
    FUNCTION("exp", "gg", EXP, 0),
    FUNCTION("log", "gg", LOG, 0),
    FUNCTION("exp2", "gg", EXP2, 0),
    FUNCTION("log2", "gg", LOG2, 0),
    FUNCTION("sqrt", "gg", SQRT, 0),
    FUNCTION("inversesqrt", "gg", INVERSE_SQRT, 0),
    FUNCTION("abs", "gg", ABS, 0),
    FUNCTION("sign", "gg", SIGN, 0),
    FUNCTION("floor", "gg", FLOOR, 0),
    FUNCTION("ceil", "gg", CEIL, 0),
    FUNCTION("fract", "gg", FRACT, 0),
    FUNCTION("mod", "ggg ggf", MOD, 0),
    FUNCTION("min", "ggg ggf", MIN, 0),
    FUNCTION("max", "ggg ggf", MAX, 0),
    FUNCTION("clamp", "ggff gggg", CLAMP, 0),
    FUNCTION("mix", "gggf gggg", MIX, 0),
    FUNCTION("step", "ggg gfg", STEP, 0),
    FUNCTION("smoothstep", "gffg gggg", SMOOTHSTEP, 0),
    FUNCTION("length", "fg", LENGTH, 0),
    FUNCTION("distance", "fgg", DISTANCE, 0),
    FUNCTION("dot", "fgg", DOT, 0),
    FUNCTION("cross", "333", CROSS, 0),
    FUNCTION("normalize", "gg", NORMALIZE, 0),
    FUNCTION("ftransform", "4", FTRANSFORM, GLSL_DESKTOP | GLSL_VERTEX),
    FUNCTION("faceforward", "gggg", FACEFORWARD, 0),
    FUNCTION("reflect", "ggg", REFLECT, 0),
    FUNCTION("refract", "gggf", REFRACT, 0),
    FUNCTION("matrixCompMult", "mmm", MULTIPLY, 0),
    FUNCTION("outerProduct", "mcr", OUTER_PRODUCT, GLSL_120),
    FUNCTION("transpose", "tm", TRANSPOSE, GLSL_120),
    FUNCTION("lessThan", "BII BVV", LESS, 0),
    FUNCTION("lessThanEqual", "BII BVV", LESS_EQUAL, 0),
    FUNCTION("greaterThan", "BII BVV", GREATER, 0),
    FUNCTION("greaterThanEqual", "BII BVV", GREATER_EQUAL, 0),
    FUNCTION("equal", "BII BVV BBB", EQUAL, 0),
    FUNCTION("notEqual", "BII BVV BBB", NOT_EQUAL, 0),
    FUNCTION("any", "bB", ANY, 0),
    FUNCTION("all", "bB", ALL, 0),
    FUNCTION("not", "BB", NOT, 0),
    FUNCTION("dFdx", "gg", DFDX, DERIVATIVES),
    FUNCTION("dFdy", "gg", DFDY, DERIVATIVES),
    FUNCTION("fwidth", "gg", FWIDTH, DERIVATIVES),
    FUNCTION("noise1", "1g", NOISE, GLSL_DESKTOP),
    FUNCTION("noise2", "2g", NOISE, GLSL_DESKTOP),
    FUNCTION("noise3", "3g", NOISE, GLSL_DESKTOP),
    FUNCTION("noise4", "4g", NOISE, GLSL_DESKTOP),

    TEXTURE("texture1D", "4s1+", 1D, 0, GLSL_DESKTOP),
    TEXTURE("texture1DProj", "4s2+ 4s4+", 1D, PROJ, GLSL_DESKTOP),
    TEXTURE("texture1DLod", "4s1f", 1D, LOD, DESKTOP_LOD),
    TEXTURE("texture1DProjLod", "4s2f 4s4f", 1D, PROJ | LOD, DESKTOP_LOD),
    TEXTURE("texture1DGradARB", "4s111", 1D, GRAD, GLSL_GRADIENTS),
    TEXTURE("texture1DProjGradARB", "4s211 4s411", 1D, PROJ | GRAD, GLSL_GRADIENTS),
    TEXTURE("texture2D", "4s2+", 2D, 0, 0),
    TEXTURE("texture2DProj", "4s3+ 4s4+", 2D, PROJ, 0),
    TEXTURE("texture2DLod", "4s2f", 2D, LOD, GLSL_EXPLICIT_LOD),
    TEXTURE("texture2DProjLod", "4s3f 4s4f", 2D, PROJ | LOD, GLSL_EXPLICIT_LOD),
    TEXTURE("texture2DGradARB", "4s222", 2D, GRAD, GLSL_GRADIENTS),
    TEXTURE("texture2DProjGradARB", "4s322 4s422", 2D, PROJ | GRAD, GLSL_GRADIENTS),
    TEXTURE("texture3D", "4s3+", 3D, 0, GLSL_DESKTOP),
    TEXTURE("texture3DProj", "4s4+", 3D, PROJ, GLSL_DESKTOP),
    TEXTURE("texture3DLod", "4s3f", 3D, LOD, DESKTOP_LOD),
    TEXTURE("texture3DProjLod", "4s4f", 3D, PROJ | LOD, DESKTOP_LOD),
    TEXTURE("texture3DGradARB", "4s333", 3D, GRAD, GLSL_GRADIENTS),
    TEXTURE("texture3DProjGradARB", "4s433", 3D, PROJ | GRAD, GLSL_GRADIENTS),
    TEXTURE("textureCube", "4s3+", CUBE, 0, 0),
    TEXTURE("textureCubeLod", "4s3f", CUBE, LOD, GLSL_EXPLICIT_LOD),
    TEXTURE("textureCubeGradARB", "4s333", CUBE, GRAD, GLSL_GRADIENTS),
    TEXTURE("texture2DRect", "4s2", RECT, 0, GLSL_RECTANGLES),
    TEXTURE("texture2DRectProj", "4s3 4s4", RECT, PROJ, GLSL_RECTANGLES),
    TEXTURE("texture2DRectGradARB", "4s222", RECT, GRAD, RECTANGLE_GRADIENTS),
    TEXTURE("texture2DRectProjGradARB", "4s322 4s422", RECT, PROJ | GRAD, RECTANGLE_GRADIENTS),
    TEXTURE("shadow1D", "4s3+", 1D_SHADOW, 0, GLSL_DESKTOP),
    TEXTURE("shadow1DProj", "4s4+", 1D_SHADOW, PROJ, GLSL_DESKTOP),
    TEXTURE("shadow1DLod", "4s3f", 1D_SHADOW, LOD, DESKTOP_LOD),
    TEXTURE("shadow1DProjLod", "4s4f", 1D_SHADOW, PROJ | LOD, DESKTOP_LOD),
    TEXTURE("shadow1DGradARB", "4s311", 1D_SHADOW, GRAD, GLSL_GRADIENTS),
    TEXTURE("shadow1DProjGradARB", "4s411", 1D_SHADOW, PROJ | GRAD, GLSL_GRADIENTS),
    TEXTURE("shadow2D", "4s3+", 2D_SHADOW, 0, GLSL_DESKTOP),
    TEXTURE("shadow2DProj", "4s4+", 2D_SHADOW, PROJ, GLSL_DESKTOP),
    TEXTURE("shadow2DLod", "4s3f", 2D_SHADOW, LOD, DESKTOP_LOD),
    TEXTURE("shadow2DProjLod", "4s4f", 2D_SHADOW, PROJ | LOD, DESKTOP_LOD),
    TEXTURE("shadow2DGradARB", "4s322", 2D_SHADOW, GRAD, GLSL_GRADIENTS),
    TEXTURE("shadow2DProjGradARB", "4s422", 2D_SHADOW, PROJ | GRAD, GLSL_GRADIENTS),
    TEXTURE("shadow2DRect", "4s3", RECT_SHADOW, 0, GLSL_RECTANGLES),
    TEXTURE("shadow2DRectProj", "4s4", RECT_SHADOW, PROJ, GLSL_RECTANGLES),
    TEXTURE("shadow2DRectGradARB", "4s322", RECT_SHADOW, GRAD, RECTANGLE_GRADIENTS),
    TEXTURE("shadow2DRectProjGradARB", "4s422", RECT_SHADOW, PROJ | GRAD, RECTANGLE_GRADIENTS),
};

const struct glsl_builtin *glsl_find_builtin(const struct glsl_language *language, const char *name)
{
    for (const struct glsl_builtin *row = builtins; row < builtins + ARRAY_COUNT(builtins); row++)
        if (memcmp(row->name, name, 2) == 0 && strcmp(row->name, name) == 0)
            return glsl_has(language, row->needs) ? row : NULL;
    return NULL;
}

/* The sizes that a signature's letters stand for. 0 until an argument has settled one. */
struct sizes {
    int columns, rows;
};

static void settle(char letter, struct glsl_shape argument, struct sizes *sizes)
{
    if (letter == 'r')
        sizes->columns = argument.rows;
    else if (!sizes->rows && strchr("gVIBmc", letter))
        *sizes = (struct sizes){argument.columns, argument.rows};
}

/* NULL if the letter has no type of these sizes. */
static const struct glsl_type *letter_type(const struct glsl_builtin *builtin, char letter,
                                           struct sizes sizes)
{
    bool is_vector = sizes.rows > 1, is_matrix = is_vector && sizes.columns > 1;
    switch (letter) {
    case 'f': return GLSL_SCALAR(GLSL_FLOAT);
    case 'b': return GLSL_SCALAR(GLSL_BOOL);
    case 's': return &glsl_sampler_types[builtin->sampler];
    case 'g': return sizes.rows ? GLSL_VECTOR(GLSL_FLOAT, sizes.rows) : NULL;
    case 'c':
    case 'V': return is_vector ? GLSL_VECTOR(GLSL_FLOAT, sizes.rows) : NULL;
    case 'I': return is_vector ? GLSL_VECTOR(GLSL_INT, sizes.rows) : NULL;
    case 'B': return is_vector ? GLSL_VECTOR(GLSL_BOOL, sizes.rows) : NULL;
    case 'r': return is_matrix ? GLSL_VECTOR(GLSL_FLOAT, sizes.columns) : NULL;
    case 'm': return is_matrix ? GLSL_MATRIX(sizes.columns, sizes.rows) : NULL;
    case 't': return is_matrix ? GLSL_MATRIX(sizes.rows, sizes.columns) : NULL;
    case '+': return GLSL_SCALAR(GLSL_FLOAT);
    default: return GLSL_VECTOR(GLSL_FLOAT, letter - '0');
    }
}

static const struct glsl_type *match_signature(const struct glsl_builtin *builtin, const char *signature,
                                               const struct glsl_type **types, int count, bool converts)
{
    const struct glsl_type *wanted[GLSL_MAX_BUILTIN_ARGUMENTS];
    struct sizes sizes = {0};
    for (int i = 0; i < count; i++) {
        settle(signature[1 + i], types[i]->shape, &sizes);
        wanted[i] = letter_type(builtin, signature[1 + i], sizes);
        bool converted =
            converts && types[i]->shape.base == GLSL_INT && glsl_with_base(types[i], GLSL_FLOAT) == wanted[i];
        if (wanted[i] != types[i] && !converted)
            return NULL;
    }
    for (int i = 0; i < count; i++)
        types[i] = wanted[i];
    return letter_type(builtin, signature[0], sizes);
}

const struct glsl_type *glsl_match_builtin(const struct glsl_language *language,
                                           const struct glsl_builtin *builtin, const struct glsl_type **types,
                                           int count, bool converts)
{
    /* Signatures with ints come before those with floats, so the first that fits needs the fewest
     * conversions. */
    for (const char *signature = builtin->signatures; *signature;) {
        int length = (int)strcspn(signature, " "), has_bias = signature[length - 1] == '+';
        bool fits =
            count == length - 1 - has_bias || (count == length - 1 && glsl_has(language, GLSL_FRAGMENT));
        const struct glsl_type *result =
            fits ? match_signature(builtin, signature, types, count, converts) : NULL;
        if (result)
            return result;
        signature += length + (signature[length] == ' ');
    }
    return NULL;
}
