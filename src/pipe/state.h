/* Fixed-function state, in groups that are set as a whole. Matrices are column-major. Colours are in
 * [0, 1], except those of lights and materials, and where the state says that they are unclamped. */
#pragma once

#include "pipe/resource.h"

enum {
    PIPE_MAX_LIGHTS = 8,
    PIPE_MAX_CLIP_PLANES = 6,
    PIPE_MAX_TEXCOORDS = 8, /* and combiners */
    PIPE_MAX_TEXTURES = 16,
    PIPE_MAX_COLOR_TARGETS = 8,
    PIPE_MAX_POINT_SIZE = 255, /* and line width */
    PIPE_SUBPIXEL_BITS = 8,
};

/* Colour target n is draw buffer n. All targets have the same number of samples, and none is
 * smaller than the framebuffer. Without a depth or stencil target, that test passes. */
struct pipe_framebuffer {
    int width, height;
    bool window;     /* its sample pattern is mirrored in y, as other drivers have it */
    uint8_t srgb;    /* a bit for each colour target that is decoded before blending, and encoded after */
    int color_count; /* the last of these has an image, and those after it have none; the others may not */
    struct pipe_surface color[PIPE_MAX_COLOR_TARGETS], depth, stencil;
};

struct pipe_viewport {
    int x, y, width, height; /* sizes up to PIPE_MAX_IMAGE_SIZE */
    float depth_near, depth_far;
    /* These two are not bools, so that there is no padding to compare or hash. */
    uint16_t flip_y;            /* y goes down in clip space */
    uint16_t depth_zero_to_one; /* the near plane is z = 0, and not z = -w */
};

struct pipe_transform {
    float modelview[16], projection[16];
};

/* Planes are in eye space. Under a vertex program that is not position-invariant, they apply to its clip
 * vertex if it has one, and otherwise to its position. */
struct pipe_clip {
    int count;
    float planes[PIPE_MAX_CLIP_PLANES][4];
};

enum pipe_material {
    PIPE_MATERIAL_AMBIENT,
    PIPE_MATERIAL_DIFFUSE,
    PIPE_MATERIAL_SPECULAR,
    PIPE_MATERIAL_EMISSION,
    PIPE_MATERIAL_SHININESS,
    PIPE_MATERIAL_COUNT,
};

/* A vertex program reads the first 16 as it likes. */
enum pipe_attrib {
    PIPE_ATTRIB_POSITION = 0,
    PIPE_ATTRIB_NORMAL = 2,
    PIPE_ATTRIB_COLOR = 3,
    PIPE_ATTRIB_SECONDARY = 4,
    PIPE_ATTRIB_FOG = 5,
    PIPE_ATTRIB_TEXCOORD0 = 8,
    PIPE_ATTRIB_EDGE_FLAG = 16, /* x is not 0 */
    PIPE_ATTRIB_FRONT_MATERIAL, /* plus enum pipe_material */
    PIPE_ATTRIB_BACK_MATERIAL = PIPE_ATTRIB_FRONT_MATERIAL + PIPE_MATERIAL_COUNT,
    PIPE_ATTRIB_COUNT = PIPE_ATTRIB_BACK_MATERIAL + PIPE_MATERIAL_COUNT,
};

struct pipe_light {
    float ambient[4], diffuse[4], specular[4];
    float position[4], spot_direction[3]; /* in eye space */
    float spot_exponent, spot_cutoff;     /* degrees; 180 is no spot */
    float attenuation[3];                 /* constant, linear, quadratic */
};

enum pipe_normal_mode { PIPE_NORMAL_AS_GIVEN, PIPE_NORMAL_RESCALE, PIPE_NORMAL_NORMALIZE };

/* Materials are vertex attributes, so they can change inside a primitive. */
struct pipe_lighting {
    bool enabled, local_viewer, separate_specular;
    bool two_sided;                /* back faces take the back colours, lit or from a vertex program */
    enum pipe_normal_mode normals; /* coordinate generation uses this too */
    uint32_t color_material;       /* bits, by enum pipe_attrib, of the materials that follow the colour */
    float ambient[4];
    int count;
    struct pipe_light lights[PIPE_MAX_LIGHTS];
};

enum pipe_texgen_mode {
    PIPE_TEXGEN_OFF,
    PIPE_TEXGEN_OBJECT,
    PIPE_TEXGEN_EYE,
    PIPE_TEXGEN_SPHERE,
    PIPE_TEXGEN_REFLECTION,
    PIPE_TEXGEN_NORMAL,
};

struct pipe_texgen {
    enum pipe_texgen_mode modes[4];
    float planes[4][4];
    bool has_matrix; /* false for the identity */
    float matrix[16];
};

enum pipe_face { PIPE_FRONT, PIPE_BACK };
enum pipe_fill { PIPE_FILL_SOLID, PIPE_FILL_LINE, PIPE_FILL_POINT };

struct pipe_rasterizer {
    bool front_clockwise, flat, multisample;
    bool depth_clamp;       /* to the viewport's range, in place of clipping at the near and far planes */
    bool unclamped_colors;  /* the vertices' colours may be outside [0, 1] */
    bool cull[2];           /* by enum pipe_face */
    enum pipe_fill fill[2]; /* by enum pipe_face */
    bool offset[3];         /* by enum pipe_fill */
    float offset_factor, offset_units;
    bool polygon_smooth, polygon_stipple;

    bool line_smooth, line_stipple;
    float line_width;
    uint16_t stipple_pattern, stipple_factor;

    bool point_smooth, point_sprite;
    bool program_point_size;
    bool sprite_origin_bottom;
    uint8_t sprite_coords; /* the units whose coordinates a sprite replaces */
    float point_size, point_min, point_max, point_fade_threshold;
    float point_attenuation[3]; /* 1, 0, 0 for none */
};

/* Bit x % 32 of rows[y % 32] lets the pixel through. */
struct pipe_polygon_stipple {
    uint32_t rows[32];
};

enum pipe_stencil_op {
    PIPE_STENCIL_KEEP,
    PIPE_STENCIL_ZERO,
    PIPE_STENCIL_REPLACE,
    PIPE_STENCIL_INCREMENT,
    PIPE_STENCIL_DECREMENT,
    PIPE_STENCIL_INVERT,
    PIPE_STENCIL_INCREMENT_WRAP,
    PIPE_STENCIL_DECREMENT_WRAP,
};

struct pipe_stencil_face {
    enum pipe_compare func; /* reference OP stored */
    enum pipe_stencil_op fail, depth_fail, pass;
    uint8_t reference, value_mask, write_mask;
};

struct pipe_depth_stencil {
    bool depth_test, depth_write, stencil_test; /* depth is written only while it is tested */
    enum pipe_compare depth_func;
    struct pipe_stencil_face stencil[2]; /* by enum pipe_face; always set both */
};

/* Each odd factor is one minus the factor before it. */
enum pipe_factor {
    PIPE_FACTOR_ZERO,
    PIPE_FACTOR_ONE,
    PIPE_FACTOR_SRC_COLOR,
    PIPE_FACTOR_INV_SRC_COLOR,
    PIPE_FACTOR_SRC_ALPHA,
    PIPE_FACTOR_INV_SRC_ALPHA,
    PIPE_FACTOR_DST_COLOR,
    PIPE_FACTOR_INV_DST_COLOR,
    PIPE_FACTOR_DST_ALPHA,
    PIPE_FACTOR_INV_DST_ALPHA,
    PIPE_FACTOR_CONST_COLOR,
    PIPE_FACTOR_INV_CONST_COLOR,
    PIPE_FACTOR_CONST_ALPHA,
    PIPE_FACTOR_INV_CONST_ALPHA,
    PIPE_FACTOR_SRC_ALPHA_SATURATE,
};

enum pipe_equation { PIPE_ADD, PIPE_SUBTRACT, PIPE_REVERSE_SUBTRACT, PIPE_MIN, PIPE_MAX };

struct pipe_blend_func {
    enum pipe_equation equation;
    enum pipe_factor source, destination;
};

struct pipe_blend {
    bool enabled;
    bool logic; /* takes the place of blending */
    /* A truth table. Bits 0 to 3 are the result for source and destination bits 11, 10, 01 and 00. */
    uint8_t logic_op;
    uint8_t color_mask; /* bit 0 is red */
    struct pipe_blend_func rgb, alpha;
    float constant[4];
    /* These act only while multisampling. */
    bool alpha_to_coverage, alpha_to_one, coverage_invert;
    bool coverage_enabled;
    float coverage;
};

enum pipe_combine_op {
    PIPE_COMBINE_REPLACE,
    PIPE_COMBINE_MODULATE,
    PIPE_COMBINE_ADD,
    PIPE_COMBINE_ADD_SIGNED,
    PIPE_COMBINE_INTERPOLATE, /* first * third + second * (1 - third) */
    PIPE_COMBINE_SUBTRACT,
    PIPE_COMBINE_DOT3_RGB,
    PIPE_COMBINE_DOT3_RGBA, /* the alpha function is ignored */
};

enum pipe_source {
    PIPE_SOURCE_TEXTURE0 = 0,
    PIPE_SOURCE_PRIMARY = 8,
    PIPE_SOURCE_PREVIOUS,
    PIPE_SOURCE_CONSTANT
};

struct pipe_operand {
    uint8_t source; /* enum pipe_source; a texture source must be bound */
    bool alpha;     /* alpha in all channels; the alpha function ignores this */
    bool invert;
};

struct pipe_combine_func {
    uint8_t op;    /* enum pipe_combine_op */
    uint8_t shift; /* the result is scaled by 1 << shift */
    struct pipe_operand operands[3];
};

/* Every texture environment is given in this form. Texture n is sampled at coordinate set n. */
struct pipe_combiner {
    struct pipe_combine_func rgb, alpha;
    float constant[4];
};

struct pipe_combiners {
    int count;
    struct pipe_combiner stages[PIPE_MAX_TEXCOORDS];
};

enum pipe_fog_mode { PIPE_FOG_OFF, PIPE_FOG_LINEAR, PIPE_FOG_EXP, PIPE_FOG_EXP2 };

/* What follows the combiners or the fragment program. */
struct pipe_fragment {
    bool color_sum;      /* ignored under a fragment program */
    bool unclamped;      /* the fragments' colours may be outside [0, 1] */
    bool fog_coordinate; /* from PIPE_ATTRIB_FOG, and not the eye's distance */
    enum pipe_fog_mode fog;
    float fog_color[4], fog_start, fog_end, fog_density;
    enum pipe_compare alpha_func; /* PIPE_ALWAYS for no test */
    float alpha_reference;
};

/* The bytes in use of the groups that end in a counted array. A snapshot holds no more. */
static inline size_t pipe_clip_size(const struct pipe_clip *clip)
{
    return offsetof(struct pipe_clip, planes) + clip->count * sizeof *clip->planes;
}

static inline size_t pipe_lighting_size(const struct pipe_lighting *lighting)
{
    return offsetof(struct pipe_lighting, lights) + lighting->count * sizeof *lighting->lights;
}

static inline size_t pipe_combiners_size(const struct pipe_combiners *combiners)
{
    return offsetof(struct pipe_combiners, stages) + combiners->count * sizeof *combiners->stages;
}

static inline int pipe_operand_count(enum pipe_combine_op op)
{
    return op == PIPE_COMBINE_REPLACE ? 1 : op == PIPE_COMBINE_INTERPOLATE ? 3 : 2;
}
