/* The command stream, as a back end consumes it.
 *
 * The stream is a series of passes. A pass runs its transfers, then its commands on one framebuffer, then its
 * output. The commands come in segments, which the back end gets as soon as each is full, so that it can
 * process their geometry while the rest is still being recorded. */
#pragma once

#include "pipe/context.h"
#include "pipe/object.h"
#include "util/arena.h"

/* Everything that the next two point to is an immutable snapshot. */
struct pipe_vertex_state {
    const struct pipe_clip *clip;
    const struct pipe_lighting *lighting;
    const struct pipe_texgen *texgen[PIPE_MAX_TEXCOORDS]; /* only for the coordinates in use */
    const struct program *program;
    const float (*constants)[4];
    const struct pipe_texture *textures[PIPE_MAX_TEXTURES]; /* only those that the program samples */
};

struct pipe_pixel_state {
    struct pipe_rect scissor; /* inside the framebuffer */
    const struct pipe_viewport *viewport;
    const struct pipe_rasterizer *rasterizer;
    const struct pipe_polygon_stipple *stipple; /* only while it is on */
    const struct pipe_combiners *combiners;
    const struct pipe_fragment *fragment;
    const struct pipe_depth_stencil *depth_stencil;
    const struct pipe_blend *blend;
    const struct program *program;
    const float (*constants)[4];
    struct pipe_query *query;
    const struct pipe_texture *textures[PIPE_MAX_TEXTURES]; /* only those that are sampled */

    bool shades; /* false if only depth and stencil matter */
    bool color_sum;
    /* Colours stay floats from the vertices to the targets, and `program` is set: if none is bound, it is the
     * fixed function's. */
    bool float_colors;
    /* What the fragments read from the vertices, by enum program_varying. The back colours are never set. */
    uint64_t varyings;
    uint8_t varying_masks[VARYING_SLOTS];
};

/* A bit for each set of texture coordinates among the varyings. */
static inline unsigned texcoord_units(uint64_t varyings)
{
    return varyings >> VARYING_TEXCOORD0 & ((1U << PIPE_MAX_TEXCOORDS) - 1);
}

/* One attribute of a draw. Vertex n is at address + n * stride, and a constant has stride 0. The 16 bytes
 * from the start of any vertex can be read. */
struct pipe_element {
    uintptr_t address;
    uint32_t stride;
    uint8_t type, size;
    bool normalized;
};

struct pipe_vertices {
    uint32_t attribs;     /* bits, by enum pipe_attrib */
    uint32_t last_vertex; /* a higher index is outside the arrays */
    const void *indices;  /* NULL for none */
    int index_size;
    struct pipe_element elements[]; /* one for each bit of `attribs` */
};

/* Part of a draw: `count` primitives, from primitive `first` of `ranges[0]` on through the ranges after it.
 */
struct pipe_slice {
    const struct pipe_range *ranges;
    uint32_t first, count;
};

enum pipe_command_kind {
    PIPE_COMMAND_DRAW,
    PIPE_COMMAND_MESH,
    PIPE_COMMAND_PIXELS,
    PIPE_COMMAND_CLEAR,
    PIPE_COMMAND_COMPOSE,
    /* These draw nothing. Objects do not nest, but one may end in a later pass than it began in. */
    PIPE_COMMAND_BEGIN_OBJECT,
    PIPE_COMMAND_END_OBJECT,
    PIPE_COMMAND_HALT, /* the last of its pass */
};

struct pipe_pixels_command {
    struct pipe_pixels pixels;
    const uint32_t *words; /* NULL if they are in pixels.image */
};

struct pipe_clear_command {
    struct pipe_clear clear;
    struct pipe_rect rect;
    int32_t depth_offset; /* takes the depth just outside its range, in an object's buffer */
};

/* Tests an object buffer's samples against the depth target, and writes those that pass. */
struct pipe_compose_command {
    struct pipe_image *color, *depth; /* as large as the framebuffer, with as many samples */
    uint64_t serial;                  /* never the same for different contents */
    struct pipe_rect rect;            /* in the framebuffer; less the shift, it is inside the images */
    int32_t shift_x, shift_y, shift_depth;
    enum pipe_compare func;
    uint32_t color_mask; /* bit 0 is red */
    int32_t empty_depth; /* of the samples that the object does not cover */
};

struct pipe_command {
    const struct pipe_command *next;
    enum pipe_command_kind kind;
    const struct pipe_pixel_state *pixel_state;   /* for draws, meshes and pixels */
    const struct pipe_vertex_state *vertex_state; /* these three are for draws and meshes */
    const struct pipe_transform *transform;
    const struct pipe_vertices *vertices;
    const struct pipe_tally *tally; /* for the first command of a draw or mesh, while the model is on */
    union {
        struct pipe_slice slice;
        struct {
            const struct pipe_cluster *clusters;
            uint32_t cluster_count;
        };
        const struct pipe_pixels_command *pixels;
        const struct pipe_clear_command *clear;
        const struct pipe_compose_command *compose;
        const struct pipe_object_label *begin;
        const struct pipe_object_report *end;
    };
};

struct pipe_segment {
    struct pipe_segment *next;
    struct pipe_pass *pass;
    const struct pipe_command *commands;
    bool is_late; /* its vertices sample textures, so it is not submitted, and its pass has to run it */
    void *result, *counts; /* what the back end has made of them; these start as NULL */
};

enum pipe_transfer_kind { PIPE_TRANSFER_BLIT, PIPE_TRANSFER_UPLOAD, PIPE_TRANSFER_FILTER };

struct pipe_transfer {
    const struct pipe_transfer *next;
    enum pipe_transfer_kind kind;
    /* Its scissor is never NULL, and is inside the destination. An upload has only the destination image. */
    struct pipe_blit blit;

    /* An upload. With a replacement, `texels` are that image's initial ones, and the destination takes them.
     */
    const void *texels;
    struct pipe_image *replacement;
    struct pipe_box box;

    /* A call of pipe_filter_images. */
    const struct pipe_filter_step *steps;
    int step_count;
};

enum pipe_output_kind {
    PIPE_OUTPUT_NONE,
    PIPE_OUTPUT_READ,
    PIPE_OUTPUT_READ_PACKED,
    PIPE_OUTPUT_PRESENT,
    PIPE_OUTPUT_FEEDBACK,
};

struct pipe_output {
    enum pipe_output_kind kind;
    struct pipe_surface source;
    struct pipe_rect rect;
    struct pipe_memory memory;
    struct pipe_reader reader; /* if it has a function, this takes what is read instead */
    bool *was_packed;          /* the answer to pipe_read_packed */
    struct pipe_image *copy;
    struct pipe_presenter *presenter;
    struct pipe_overlay *overlay;
    /* Feedback whose vertices sample textures. The caller waits. */
    const struct pipe_command *command;
    struct pipe_feedback *feedback;
};

struct pipe_held {
    struct pipe_held *next;
    void *object;
};

/* A reference keeps the commands and snapshots of a pass that has run readable, but not the images, textures,
 * programs and vertices that they refer to. */
struct pipe_pass {
    struct ref ref;
    struct arena arena;
    const struct pipe_transfer *transfers;
    struct pipe_framebuffer framebuffer;
    struct pipe_segment *segments;
    int late_segments;
    struct pipe_output output;

    /* References. The commands sample `textures`, copy pixels from `images`, and compose `composed`. */
    struct pipe_held *textures, *images, *composed, *queries, *others;
    struct pipe_held *borrowed; /* other passes that hold snapshots of these commands; kept to the end */
    atomic_uint *faults;        /* enum pipe_fault */
    struct pipe_statistics *statistics;
    bool halts;   /* no more work is expected soon */
    bool counted; /* the model sees it, so it takes no short cut that hides work */

    /* Memory beyond the arena: what the pass may be alone in keeping alive, and what the back end has made.
     */
    size_t pinned_bytes;
    atomic_size_t result_bytes;
};

static inline size_t pipe_pass_bytes(const struct pipe_pass *pass)
{
    return pass->arena.bytes + pass->pinned_bytes +
           atomic_load_explicit(&pass->result_bytes, memory_order_relaxed);
}

struct pipe_query {
    struct ref ref;
    _Atomic uint64_t samples;
    atomic_int unfinished_passes;
    uint64_t last_pass; /* its context's number for the last pass that counted into it */
};

/* Visits the `last_use` of the presenter and of each image that the pass names, but not of its textures. */
void pipe_pass_visit_uses(const struct pipe_pass *pass, void (*visit)(void *data, uint64_t *last_use),
                          void *data);
/* The back end calls this as it gives the pass its place in the order. */
void pipe_pass_count_writes(const struct pipe_pass *pass);
/* The back end calls this when the pass has run, before it signals the fence. */
void pipe_pass_destroy(struct pipe_pass *pass);
