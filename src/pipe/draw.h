/* The arguments of the calls that draw, copy and read. */
#pragma once

#include "pipe/attrib.h"
#include "pipe/state.h"
#include "util/macros.h"

enum pipe_primitive {
    PIPE_POINTS,
    PIPE_LINES,
    PIPE_LINE_LOOP,
    PIPE_LINE_STRIP,
    PIPE_TRIANGLES,
    PIPE_TRIANGLE_STRIP,
    PIPE_TRIANGLE_FAN,
    PIPE_QUADS,
    PIPE_QUAD_STRIP,
    PIPE_POLYGON,
};

/* A draw has more attributes than the vertex stage reads. These reach it only through routes. */
enum {
    PIPE_MAX_INPUTS = 16, /* of a vertex program */
    PIPE_ATTRIB_GENERIC0 = PIPE_ATTRIB_COUNT,
    PIPE_ATTRIB_INSTANCE = PIPE_ATTRIB_GENERIC0 + PIPE_MAX_INPUTS, /* x is the instance's number */
    PIPE_DRAW_ATTRIB_COUNT,
};

/* Where the vertex stage finds what it reads. */
struct pipe_inputs {
    const float (*current)[4]; /* by attribute: the values of those that have no array */
    const uint8_t *routes;     /* for each of the first PIPE_MAX_INPUTS, the attribute to read in its place */
};

/* Without routes, each attribute stands for itself. */
static inline unsigned pipe_route(struct pipe_inputs inputs, unsigned attrib)
{
    return inputs.routes && attrib < PIPE_MAX_INPUTS ? inputs.routes[attrib] : attrib;
}

/* Missing components are 0, 0, 0, 1. */
struct pipe_array {
    struct pipe_buffer *buffer; /* NULL for the caller's memory, which the call copies */
    const void *pointer;        /* or the offset in the buffer */
    uint32_t stride;            /* the true distance between vertices, in bytes */
    uint8_t type;               /* enum pipe_type */
    uint8_t size;               /* 1 to 4 components */
    bool normalized;
};

/* `start` and `count` are in vertices, or in indices if the draw has them. Leftover vertices are ignored. */
struct pipe_range {
    enum pipe_primitive mode;
    uint32_t start, count;
};

/* How many points, lines or triangles it makes. */
uint32_t pipe_shape_count(const struct pipe_range *range);

/* Nothing outside a buffer is read: the primitives that would, and others near them in the draw, are dropped.
 */
struct pipe_draw {
    uint64_t enabled;                /* bits of the attributes that have an element for each vertex */
    const struct pipe_array *arrays; /* by attribute */
    struct pipe_inputs inputs;
    struct pipe_array indices; /* size 0 for none; unsigned and tightly packed */
    const struct pipe_range *ranges;
    uint32_t range_count;
    int32_t base_vertex; /* is added to each index */
    /* The draw is repeated for each instance. Arrays in `instanced`, which are not in `enabled`, give all its
     * vertices element instance / divisor. */
    uint32_t last_instance;
    uint64_t instanced;
    const uint32_t *divisors; /* by attribute */
    /* For the model: the ranges are the rows of a grid; the display list that a mesh is for. */
    bool is_grid;
    uint32_t list;
};

/* Geometry that never changes, prepared for drawing many times. Reference-counted. */
struct pipe_mesh;

/* Copies the ranges and the enabled arrays, which must be PIPE_FLOAT or PIPE_UINT8, in the caller's memory,
 * and without indices. Equal vertices are merged and unseen parts are skipped when it is drawn. */
struct pipe_mesh *pipe_mesh_create(const struct pipe_draw *draw);

/* A place among a mesh's points, lines and triangles, which keep their order. It starts as zeros. */
struct pipe_mesh_cursor {
    uint32_t cluster, shape;
};

/* Makes a mesh of the next `count` of them, or of all that are left, and moves the cursor past it. Returns
 * NULL when memory runs out. */
struct pipe_mesh *pipe_mesh_take_part(struct pipe_mesh *whole, struct pipe_mesh_cursor *cursor,
                                      uint32_t count);
/* Reads `attribs`, which the mesh must have, from a vertex of the shape at the cursor. */
void pipe_mesh_read(const struct pipe_mesh *mesh, struct pipe_mesh_cursor cursor, uint64_t attribs,
                    float (*values)[4]);

/* A vertex after transform, lighting and clipping. */
struct pipe_vertex {
    float position[4]; /* window x, y and z, and clip w */
    float color[4], secondary[4];
    float fog; /* the eye's distance, or the fog coordinate */
    float texcoords[PIPE_MAX_TEXCOORDS][4];
};

/* Receives each primitive that survives clipping and culling: a point, a line or a polygon. */
struct pipe_feedback {
    bool positions_only;
    void (*emit)(struct pipe_feedback *feedback, const struct pipe_vertex *vertices, int count,
                 bool stipple_reset);
};

enum pipe_pixels_kind {
    PIPE_PIXELS_MASK,    /* a word that is not 0 makes a fragment */
    PIPE_PIXELS_COLOR,   /* RGBA8 words take the place of the colour */
    PIPE_PIXELS_DEPTH,   /* Z24 words take the place of the depth */
    PIPE_PIXELS_STENCIL, /* S8 words take the place of the stencil reference */
};

/* A rectangle of pixels, whose fragments go through all of the bound fragment state. */
struct pipe_pixels {
    enum pipe_pixels_kind kind;
    int width, height;
    float zoom_x, zoom_y;
    const struct pipe_vertex *origin; /* the corner of the first pixel, and every fragment's attributes */
    struct pipe_image *image;         /* the pixels, which must not be a bound target; or NULL */
};

/* Clears the bound framebuffer inside the scissor. */
struct pipe_clear {
    uint8_t color_mask; /* bit 0 is red */
    uint8_t stencil_mask;
    bool clear_depth;
    uint8_t stencil;
    float color[4];
    double depth;
};

/* Copies between images of one kind (colour, depth or stencil) and any formats, whatever state is bound. A
 * rectangle whose corners are swapped mirrors. Pixels whose source is outside its image are left alone. A
 * multisampled source is resolved, unless the destination has as many samples. The two may overlap. */
struct pipe_blit {
    struct pipe_surface source, destination;
    struct pipe_rect from, to;
    const struct pipe_rect *scissor;  /* NULL for none */
    const enum pipe_swizzle *swizzle; /* four of them, or NULL for none; colour only */
    enum pipe_filter filter;          /* linear at half the size makes the next mipmap level */
    bool averages_layers;             /* the source layer and the next, for the mipmaps of a 3D texture */
    bool decode_srgb, encode_srgb;    /* the source's 8-bit colours are sRGB; the destination's */
};

enum pipe_layout {
    PIPE_LAYOUT_NATIVE, /* the image's own words; a wide format has no other layout */
    PIPE_LAYOUT_BGRA,
    PIPE_LAYOUT_RGB, /* three bytes */
    PIPE_LAYOUT_BGR,
};

/* Memory that receives pixels. */
struct pipe_memory {
    void *pixels;     /* the bottom row; any alignment */
    ptrdiff_t stride; /* bytes to the row above; may be negative */
    enum pipe_layout layout;
};

static inline void pipe_copy_rows(struct pipe_memory to, struct pipe_memory from, size_t size, int rows)
{
    if (to.stride == (ptrdiff_t)size && from.stride == (ptrdiff_t)size) {
        size *= rows;
        rows = 1;
    }
    for (int row = 0; row < rows; row++)
        memcpy((char *)to.pixels + row * to.stride, (const char *)from.pixels + row * from.stride, size);
}

/* Efforts are counted in pixels to convert. A copy that may fit one core's cache is too quick to share. */
static inline int64_t pipe_copying_effort(size_t bytes)
{
    return bytes < 768 << 10 ? 0 : (int64_t)(bytes / 8);
}

/* Receives pixels a span of a row at a time, on any thread. One thread gets all the spans of a row, and `x`
 * and `y` count from the corner of what is read. */
struct pipe_reader {
    void (*take)(void *data, int x, int y, int count, const uint32_t *words);
    void *data;
};

enum { PIPE_READ_SPAN = 1024 }; /* the most words in a span */

/* Supplies the texels of a box, on any thread. Its rows, or rows of blocks, count on through its layers, and
 * `to` starts at row `first`. */
struct pipe_writer {
    void (*fill)(void *data, int first, int end, struct pipe_memory to);
    void *data;
    int64_t effort; /* for all of the box */
};

/* Reads from an array of indices of `size` bytes each, which need not be aligned. */
ALWAYS_INLINE uint32_t pipe_index_at(const void *indices, size_t at, size_t size)
{
    uint32_t index = 0;
    memcpy(&index, (const char *)indices + at * size, size);
    return index;
}
