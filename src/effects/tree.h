/* The inside of a script: the parser makes it, and run.c walks it once a frame. Names are resolved to
 * pointers, and whatever depends only on literals and parameters is folded. */
#pragma once

#include "effects/picture.h"
#include "effects/script.h"
#include "effects/shader.h"
#include "util/compilation.h"

struct surface {
    struct pipe_image *image; /* NULL while it has no pixels */
    struct pipe_image *spare; /* takes the result of a pass that reads the surface itself */
};

struct loaded_texture {
    struct picture picture; /* its words go once they are in the image */
    struct pipe_image *image;
    struct pipe_color_table *table; /* in place of both */
};

/* With neither, it is the back buffer. */
struct image_name {
    struct surface *surface;
    struct loaded_texture *texture;
};

enum { MAX_OPERANDS = 3 };

struct function {
    const char *name;
    int operand_count;
    double (*apply)(const double *operands);
};

enum expression_kind {
    EXPRESSION_NUMBER,
    EXPRESSION_VARIABLE,
    EXPRESSION_CALL,
    EXPRESSION_RANDOM,
    EXPRESSION_SURFACE_SIZE,
    EXPRESSION_UNIT_SIZE,
    EXPRESSION_DESTINATION_SIZE,
};

struct expression {
    enum expression_kind kind;
    int position, depth;
    double number;
    const double *variable;
    const struct function *function;
    const struct expression *operands[MAX_OPERANDS];
    struct surface *surface;
    int unit, axis;
};

enum statement_kind {
    STATEMENT_ASSIGN,
    STATEMENT_INITIALIZE,
    STATEMENT_IF,
    STATEMENT_FOR,
    STATEMENT_ALLOCATE,
    STATEMENT_FREE,
    STATEMENT_SOURCE,
    STATEMENT_FILTER,
    STATEMENT_WRAP,
    STATEMENT_DESTINATION,
    STATEMENT_CONSTANT, /* the index, then the vector */
    STATEMENT_UNIFORM,  /* the same */
    STATEMENT_APPLY,    /* its body gives uniforms the values of their namesakes */
    STATEMENT_AVERAGE,  /* its surface is the last of AVERAGE_STEPS */
    STATEMENT_PEN_COLOR,
    STATEMENT_PEN_SIZE,
    STATEMENT_CLEAR,
    STATEMENT_DRAW,
};

enum { MAX_VALUES = 6, AVERAGE_STEPS = 3 };

struct statement {
    enum statement_kind kind;
    int position;
    struct statement *next, *body, *otherwise;
    int value_count;
    const struct expression *values[MAX_VALUES];
    double *variable;
    bool has_run;
    struct shader *shader;              /* NULL for the constants that all share */
    const struct glsl_uniform *uniform; /* NULL if the shader does not use it */
    bool is_default;                    /* it gives way to a statement that sets the uniform */
    struct image_name image;
    int unit, mode;
};

enum built_in {
    BUILT_IN_WIDTH,
    BUILT_IN_HEIGHT,
    BUILT_IN_TIME,
    BUILT_IN_DELTA,
    BUILT_IN_FRAME,
    BUILT_IN_HOUR,
    BUILT_IN_MINUTE,
    BUILT_IN_SECOND,
    BUILT_IN_COUNT,
};

struct script {
    struct compilation compilation; /* owns the tree */
    struct text_error error;
    const char *path;
    struct script_summary summary;
    struct statement *statements;
    struct shader *shaders[SCRIPT_MAX_SHADERS];
    struct loaded_texture textures[SCRIPT_MAX_TEXTURES];
    struct surface surfaces[SCRIPT_MAX_SURFACES];
    int texture_count, surface_count;

    double built_ins[BUILT_IN_COUNT];
    uint64_t random_count;
    float shared_constants[PROGRAM_MAX_ENV][4];
};

/* script.c */
void script_describe_error(const struct script *script, struct effect_error *error);
void surface_release(struct surface *surface);

/* functions.c. The table includes the operators, and ends with a row without a name. */
extern const struct function script_functions[];
/* From 0 to just under 1. */
double random_from_seed(uint64_t seed);
