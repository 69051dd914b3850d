/* Programs that only do arithmetic on colours can run in 16-bit lanes, four channels at a time, as the fixed
 * function does. The compiler finds that form. Whether it is accurate enough depends on the constants, so the
 * range analysis runs when they are known.
 *
 * A channel holds a number from -1 to 1, in units of 1/32767. Larger ones saturate. */
#pragma once

#include "compiler/ir/ir.h"

enum { COLOR_UNITS = 32767, COLOR_MAX_NODES = 96, COLOR_MAX_SOURCES = 16 };
enum { COLOR_VARYING_ERROR = 18 }; /* the most units by which an interpolated COLOR_VARYINGS may be off */

enum color_kind {
    COLOR_CONSTANT, /* `values` are uniform, or 0 for the number 0. Each has one user */
    /* The sources, which lie between 0 and 1. */
    COLOR_TEXEL,    /* values[0] is a sample with affine coordinates */
    COLOR_VERTEX,   /* values[0] is VARYING_COLOR or VARYING_SECONDARY */
    COLOR_VARYINGS, /* `values` are ports. Only primitives in which they are in that range use the code */
    /* The operations. */
    COLOR_SWIZZLE, /* `values` are channels of x */
    COLOR_MERGE,   /* x, but y in the channels that values[0] has bits for */
    COLOR_ADD,
    COLOR_SUBTRACT,
    COLOR_SUBTRACT_FROM, /* y - x */
    COLOR_MULTIPLY,
    COLOR_MIN,
    COLOR_MAX,
    COLOR_SATURATE,
};

/* Nodes follow their operands, and the last is the result. In the executable form, a uniform value is the
 * number of its scalar plus 1, and a sample is its number. */
struct color_node {
    uint8_t kind;
    uint8_t channels; /* a bit for each that matters */
    int8_t x, y;      /* nodes, or -1 */
    int32_t values[4];
    int32_t is_stored; /* it is needed by more than the next operation's x */
};

struct color_code {
    const struct color_node *nodes;
    int count; /* 0 if the program has no such form */
};

/* passes/colors.c. `ports` are the outputs that give red, green, blue and alpha, or -1 where none matters.
 * Returns NULL, and leaves `count` alone, if there is no such code. */
struct color_node *find_color_code(const struct ir_builder *ssa, const int ports[4], int *count);

/* How to run the code with some constants. */
struct color_plan {
    struct {
        int16_t constant[4];
        uint8_t doublings; /* of a product, whose constant has been halved as often */
        bool is_signed;    /* a product's y may be negative */
    } nodes[COLOR_MAX_NODES];
};

/* passes/ranges.c. Returns false unless the result is within half a step of 8 bits of the exact one. */
bool plan_color_code(struct color_code code, const uint32_t *scalars, struct color_plan *plan);
