/* The GLSL compiler and linker: GLSL 1.10, 1.20 and ES 1.00.
 *
 * Compiling checks one text and keeps its syntax tree. Linking lowers the trees to one program for each
 * stage. Both results are immutable and reference-counted, and any thread may use them. */
#pragma once

#include "compiler/program.h"
#include "util/ref.h"
#include "util/text_error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the linker enforces, the gl_Max* constants say, and glGet must report. */
enum {
    GLSL_MAX_LIGHTS = 8,
    GLSL_MAX_CLIP_PLANES = 6,
    GLSL_MAX_TEXTURE_UNITS = 8,
    GLSL_MAX_TEXTURE_COORDS = 8,
    GLSL_MAX_VERTEX_ATTRIBS = 16,
    GLSL_MAX_UNIFORM_COMPONENTS = 16384, /* in each stage */
    GLSL_MAX_VARYING_FLOATS = 128,
    GLSL_MAX_SAMPLERS = 16, /* in each stage */
    GLSL_MAX_COMBINED_SAMPLERS = 16,
    GLSL_MAX_DRAW_BUFFERS = 8,
};

enum { GLSL_MAX_TEXT = 4 << 20 };

enum glsl_base { GLSL_FLOAT, GLSL_INT, GLSL_BOOL, GLSL_SAMPLER, GLSL_STRUCT, GLSL_ARRAY, GLSL_VOID };

/* The type of an attribute or uniform. A scalar or sampler is 1 by 1, and a vector has one column. */
struct glsl_shape {
    uint8_t base; /* enum glsl_base, up to GLSL_SAMPLER */
    uint8_t columns, rows;
    uint8_t target; /* a sampler's enum program_target */
    bool shadow;
};

struct glsl_shader {
    struct ref ref;
    enum program_stage stage;
    bool compiled;
    const char *log;              /* never NULL */
    struct text_error error;      /* the log's error, by line and column; its position is not set */
    const struct glsl_unit *unit; /* private to the compiler */
};

enum glsl_api {
    GLSL_API_DESKTOP, /* 1.10 by default; also 1.20 and ES 1.00 */
    GLSL_API_ES,      /* ES 1.00 only */
};

/* The text need not end in a null, nor outlive the call. NULL means that memory ran out. */
struct glsl_shader *glsl_compile(enum glsl_api api, enum program_stage stage, const char *text,
                                 size_t length);

/* An active attribute. A matrix takes one location for each column. */
struct glsl_attribute {
    const char *name;
    struct glsl_shape shape;
    int location; /* -1 for gl_Vertex and its like */
};

/* One constant of a stage. A bool is the integer 0 or 1, and a sampler is the number of its texture unit. */
union glsl_word {
    float f;
    int32_t i;
};

/* An active uniform: a scalar, vector, matrix or sampler, or an array of one of them. Structures are taken
 * apart, as in "lights[2].color".
 *
 * Each stage has its own array of words, and the uniform lies in those of the stages that use it, which is at
 * least one. It has no padding, and matrices go column by column. So element `e` starts at word
 * `offsets[stage] + e * columns * rows`, and setting it is one copy for each stage. */
struct glsl_uniform {
    const char *name; /* without a final "[0]" */
    struct glsl_shape shape;
    bool is_array;
    int count;                        /* elements; 1 unless it is an array */
    int location;                     /* of element 0, and the others follow; -1 for built-in state */
    int offsets[PROGRAM_STAGE_COUNT]; /* -1 where the stage does not use it, and for built-in state */
};

/* Four words that the user of the program fills from GL state. */
struct glsl_state {
    struct program_binding binding;
    int offset; /* a multiple of 4 */
};

/* The program's texture `n` is the image of kind `target` in the unit that word `samplers[n].offset` names.
 */
struct glsl_sampler {
    int offset;
    uint8_t target; /* enum program_target */
    bool shadow;
};

struct glsl_stage {
    struct program *program;      /* NULL leaves the stage to fixed function */
    int word_count;               /* a multiple of 4: the program's constant vectors, end to end */
    const union glsl_word *words; /* their first values: initialisers, or 0 */
    int state_count, sampler_count;
    const struct glsl_state *states;
    struct glsl_sampler samplers[GLSL_MAX_SAMPLERS];
};

/* Where a vertex input comes from. The conventional attributes are numbered as in ARB_vertex_program. */
enum glsl_source {
    GLSL_SOURCE_VERTEX = 0,
    GLSL_SOURCE_NORMAL = 2,
    GLSL_SOURCE_COLOR = 3,
    GLSL_SOURCE_SECONDARY_COLOR = 4,
    GLSL_SOURCE_FOG_COORD = 5,
    GLSL_SOURCE_TEXCOORD0 = 8,
    GLSL_SOURCE_GENERIC0 = 16,
    GLSL_SOURCE_INSTANCE_ID = 32, /* x, as a float */
};

/* When `linked` is false, only the log and the error are set. */
struct glsl_program {
    struct ref ref;
    bool linked;
    const char *log;         /* never NULL */
    struct text_error error; /* as a shader's; the line is 0 if the error has no place */
    struct glsl_stage stages[PROGRAM_STAGE_COUNT];

    int attribute_count, uniform_count, location_count;
    const struct glsl_attribute *attributes;
    const struct glsl_uniform *uniforms;
    const struct glsl_uniform *const *uniforms_by_name;
    const int *location_uniforms; /* for each location, an index into `uniforms` */

    /* The enum glsl_source of each input slot that the vertex program reads. A generic attribute has the slot
     * of its location. A conventional one has the slot of its own number, unless a generic one has taken
     * that. */
    uint8_t input_sources[GLSL_MAX_VERTEX_ATTRIBS];
    /* With `supplies_varyings`: those that are read and are a scalar or vector. The location is the input
     * slot. */
    int varying_count;
    const struct glsl_attribute *varyings;
    bool writes_frag_data; /* gl_FragData, and not gl_FragColor, which goes to every draw buffer */
};

/* As from glBindAttribLocation. Of two with one name, the later counts. */
struct glsl_attribute_binding {
    const char *name;
    int location;
};

struct glsl_link_request {
    enum glsl_api api;
    int shader_count, binding_count;
    const struct glsl_shader *const *shaders; /* one that did not compile fails the link */
    const struct glsl_attribute_binding *bindings;
    bool supplies_varyings; /* there is no vertex shader, and the caller feeds the fragment shader itself */
};

/* The result refers to nothing in the request. NULL means that memory ran out. */
struct glsl_program *glsl_link(const struct glsl_link_request *request);

/* As glGetUniformLocation, which takes "a", "a[0]" and "a[3]", and glGetAttribLocation. -1 if there is none.
 */
int glsl_uniform_location(const struct glsl_program *program, const char *name);
int glsl_attribute_location(const struct glsl_program *program, const char *name);
