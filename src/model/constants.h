/* Every number that the model assumes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Name, value, least, most, origin, meaning. Users' files and reports hold these names. */
/* clang-format off */
#define MODEL_CONSTANTS(X) \
    X(clock_mhz,               200,    0.001, 1e6, "published", "the clock") \
    X(vertex_watts,            0.55,   0, 1e6, "chosen",    "the vertex shader when busy; the chip is published as under 2 W") \
    X(pixel_watts,             0.75,   0, 1e6, "chosen",    "the pixel shader when busy") \
    X(other_watts,             0.6,    0, 1e6, "chosen",    "all other stages, always") \
    X(idle_power,              1,      0, 1,   "fitted",    "an idle shader with its clock running, as a share of a busy one") \
    X(gated_power,             0.05,   0, 1,   "fitted",    "a gated shader, as a share of a busy one") \
    X(turn_taking,             1,      0, 1,   "fitted",    "0 if the shaders overlap fully, 1 if they take turns") \
    X(working_share,           0.92,   0.01, 1, "fitted",   "the share of a frame in which either shader works") \
    X(vertex_wake_up,          0.16,   0, 1e3, "fitted",    "wake-up cycles for each busy cycle of a gated vertex shader") \
    X(pixel_wake_up,           0.03,   0, 1e3, "fitted",    "the same for the pixel shader") \
    X(vertex_bound_below,      0.75,   0, 1e6, "chosen",    "pixel over vertex cycles, below which vertices are the bottleneck") \
    X(pixel_bound_above,       1.5,    0, 1e6, "chosen",    "and above which pixels are") \
    X(command_cycles,          200,    0, 1e6, "fitted",    "a draw, a clear or a pixel rectangle") \
    X(transform_cycles,        8,      0, 1e6, "chosen",    "a vertex through the fixed transform") \
    X(normalize_cycles,        4,      0, 1e6, "chosen",    "a normal that is normalised or rescaled") \
    X(vertex_cycles,           3,      0, 1e6, "chosen",    "any shaded vertex") \
    X(light_cycles,            8,      0, 1e6, "chosen",    "a light, for each vertex and lit side") \
    X(local_light_cycles,      6,      0, 1e6, "chosen",    "more, if it is not at infinity") \
    X(texcoord_cycles,         1,      0, 1e6, "chosen",    "a set of texture coordinates") \
    X(texgen_cycles,           4,      0, 1e6, "chosen",    "more, if it is generated; and again if it has a matrix") \
    X(program_step_cycles,     1,      0, 1e6, "chosen",    "an instruction of a vertex or fragment program") \
    X(primitive_cycles,        1,      0, 1e6, "chosen",    "a primitive, to assemble, test against a plane or the frustum, or cull") \
    X(cut_cycles,              20,     0, 1e6, "chosen",    "more, for a triangle that clipping cuts") \
    X(window_cycles,           1,      0, 1e6, "chosen",    "a corner, to window coordinates") \
    X(setup_cycles,            4,      0, 1e6, "chosen",    "a primitive, to set up for rasterisation") \
    X(raster_cycles,           0.25,   0, 1e6, "chosen",    "a rasterised pixel") \
    X(pixel_cycles,            1,      0, 1e6, "chosen",    "an untextured pixel, and each of fog and the colour sum") \
    X(fetch_8_bit_cycles,      1.25,   0, 1e6, "fitted",    "an unfiltered fetch from an 8-bit texture, with its combiner") \
    X(fetch_cycles,            1.6875, 0, 1e6, "fitted",    "the same from a texture of any other depth") \
    X(fetch_scaled_cycles,     2.125,  0, 1e6, "fitted",    "the same from a texture that is filtered or has mipmaps") \
    X(miss_cycles,             18.5,   0, 1e6, "fitted",    "a line loaded into the texture cache") \
    X(fragment_cycles,         0.5,    0, 1e6, "chosen",    "a pixel through the fragment tests") \
    X(write_cycles,            0.25,   0, 1e6, "chosen",    "a pixel written; and again if it is blended") \
    X(clear_cycles,            0.0625, 0, 1e6, "chosen",    "a pixel cleared")
/* clang-format on */

#define CONSTANT_MEMBER(name, ...) double name;

struct model_constants {
    MODEL_CONSTANTS(CONSTANT_MEMBER)
};

enum { CONSTANT_COUNT = sizeof(struct model_constants) / sizeof(double), CONSTANTS_MESSAGE_BYTES = 160 };

/* In the order of the members. */
extern const struct constant_row {
    const char *name, *origin, *meaning;
    double least, most;
} constant_rows[CONSTANT_COUNT];

extern const struct model_constants default_constants;

static inline double constant_value(const struct model_constants *constants, int row)
{
    return ((const double *)constants)[row];
}

static inline const char *constant_origin(const struct model_constants *constants, int row)
{
    bool changed = constant_value(constants, row) != constant_value(&default_constants, row);
    return changed ? "overridden" : constant_rows[row].origin;
}

/* Overrides constants from a JSON object. On failure it changes none, and says why in `message`. */
bool constants_parse(struct model_constants *constants, const char *text, size_t length,
                     char message[CONSTANTS_MESSAGE_BYTES]);

/* The defaults, with the overrides of the file if there is one. A bad file gets a line on stderr. */
bool constants_load(struct model_constants *constants, const char *name);
