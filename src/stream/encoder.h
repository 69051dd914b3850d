/* The inside of a context, shared by the files that record the stream. */
#pragma once

#include "stream/command_list.h"
#include "stream/fixed_function.h"
#include "stream/screen.h"

/* The state that is bound. */
struct bound_state {
    struct pipe_framebuffer framebuffer;
    struct pipe_rect scissor;
    struct pipe_viewport viewport;
    struct pipe_transform transform;
    struct pipe_clip clip;
    struct pipe_lighting lighting;
    struct pipe_texgen texgen[PIPE_MAX_TEXCOORDS];
    struct pipe_rasterizer rasterizer;
    struct pipe_polygon_stipple stipple;
    struct pipe_combiners combiners;
    struct pipe_fragment fragment;
    struct pipe_depth_stencil depth_stencil;
    struct pipe_blend blend;
    struct pipe_texture *textures[PROGRAM_STAGE_COUNT][PIPE_MAX_TEXTURES];
    const struct program *programs[PROGRAM_STAGE_COUNT];
    struct constants {
        float (*values)[4];
        int capacity;
    } constants[PROGRAM_STAGE_COUNT];
    struct pipe_query *query;
};

enum { HELD_CACHE_SIZE = 256, SHARED_SNAPSHOTS = 128, RECENT_FENCES = 32 };

/* Copies of the bound state in the open pass. NULL where there is none yet, or the state has changed. */
struct snapshots {
    const void *viewport, *transform, *clip, *lighting, *texgen[PIPE_MAX_TEXCOORDS], *rasterizer, *stipple;
    const void *combiners, *fragment, *depth_stencil, *blend, *constants[PROGRAM_STAGE_COUNT];
    const struct pipe_vertex_state *vertex_state;
    const struct pipe_pixel_state *pixel_state;
    uint32_t pixel_inputs; /* the part of pixel_state that vertex_state was made for */
    uint32_t attribs;      /* what vertex_state reads */
    /* Earlier copies of pixel state, by a hash of their bytes. Programs come back to the same few, which the
     * back end then compiles once and finds in its caches. */
    const void *earlier[SHARED_SNAPSHOTS];
    uint16_t earlier_sizes[SHARED_SNAPSHOTS];
};

struct pipe_context {
    struct pipe_screen *screen;
    struct pipe_queue *queue;
    struct bound_state bound;
    struct snapshots snapshots;
    struct fixed_function_cache fixed_function;

    struct pipe_pass *pass; /* the open one, or NULL */
    uint64_t pass_number;
    size_t pass_cost;
    const struct pipe_transfer **transfer_link;
    struct pipe_segment **segment_link;
    struct pipe_segment *segment; /* the open one, or NULL */
    size_t segment_cost;
    const struct pipe_command **command_link;
    /* Some of what the open pass refers to, by address, so that it takes few references twice. */
    const void *held[HELD_CACHE_SIZE];

    struct recorder recorder;
    bool in_object, halt_follows;

    uint64_t last_fence, last_frame_fence;
    uint64_t ended_passes, recent_fences[RECENT_FENCES]; /* by that count, when each pass had ended */
    atomic_uint faults;
    unsigned losses; /* how often the faults have said that work was dropped */
    struct pipe_statistics statistics;
    bool dump_commands, dump_flushes;
};

/* Work is measured in vertices. */
enum {
    SEGMENT_COST = 4096,
    COMMAND_COST = 24,
    TEXTURE_COST = 80,
    CACHED_PASS_COST = 96 << 10,
    PIXELS_FOR_A_COST = 8
};

/* Past these a pass is drawn, so that a program that never flushes uses bounded memory. */
enum { MAX_PASS_BYTES = 48 << 20, MAX_PASS_COST = 8 << 20 };

/* pass.c. The functions here that allocate return NULL or false on failure, and record the fault. */
struct pipe_pass *encoder_create_pass(struct pipe_context *context);
struct pipe_pass *encoder_open_pass(struct pipe_context *context);
/* Opens a pass for commands; a new one if the last has grown past its budget. */
struct pipe_pass *encoder_begin_commands(struct pipe_context *context);
bool encoder_has_commands(struct pipe_context *context);
/* Makes another pass, or none, the one that snapshots and references go to. */
void encoder_switch_pass(struct pipe_context *context, struct pipe_pass *pass);
uint64_t encoder_end_pass(struct pipe_context *context, const char *reason, bool wait_follows);
void *encoder_allocate(struct pipe_context *context, size_t size);
bool encoder_hold(struct pipe_context *context, struct pipe_held **list, const void *object);
void encoder_add_command(struct pipe_context *context, const struct pipe_command *command, size_t cost);

/* marks.c. `spared` is NULL, or the commands that did not have to run. */
void encoder_begin_object(struct pipe_context *context, const struct pipe_object_label *label);
void encoder_end_object(struct pipe_context *context, const struct pipe_object_report *report,
                        const struct command_list *spared);

/* draw.c */
/* In the program's memory or a buffer's; NULL if the draw has none. */
const void *draw_indices(const struct pipe_draw *draw);
/* Records the draw for a run of its instances. The model is told that each of them is `tallied`, if not NULL.
 */
void draw_instances(struct pipe_context *context, const struct pipe_draw *draw,
                    const struct pipe_draw *tallied, uint32_t first_instance, uint32_t last_instance);

/* large_draw.c. For a draw with more vertices or indices than this. */
enum { LARGE_DRAW = 3 << 19 };
void draw_in_parts(struct pipe_context *context, const struct pipe_draw *draw);

/* transfer.c */
void encoder_add_transfer(struct pipe_context *context, struct pipe_transfer *transfer);

/* snapshot.c */
const struct pipe_pixel_state *snapshot_pixel_state(struct pipe_context *context);
/* Fills in all the state of a draw, and returns the attributes that it reads; 0 if nothing can be drawn. */
uint32_t snapshot_draw_state(struct pipe_context *context, struct pipe_command *command);
struct pipe_rect bound_scissor(const struct bound_state *bound);

/* usage.c */
/* The first sets `shades` and `float_colors`. The second sets `color_sum`, the varyings and the textures,
 * once the state has its program, and returns the units that are sampled. */
void usage_find_shading(const struct bound_state *bound, struct pipe_pixel_state *state);
uint32_t usage_find_varyings(const struct bound_state *bound, struct pipe_pixel_state *state);
uint32_t usage_find_attribs(const struct bound_state *bound, uint64_t varyings);

/* capture.c. With `lasting`, the result is valid as long as the open pass; else only during this call on the
 * context. NULL if there is nothing to draw. */
struct capture {
    struct pipe_context *context;
    struct arena *arena;
    bool lasting;
    uint32_t attribs;
};

/* Widens the span to take in `count` indices of `size` bytes. */
void capture_widen_span(struct span *span, const char *indices, size_t count, size_t size);
/* Whether the ranges stay inside the indices or, if there are none, inside the arrays for `attribs`. */
bool capture_ranges_fit(const struct pipe_draw *draw, uint32_t attribs);
const struct pipe_vertices *capture_arrays(const struct capture *capture, const struct pipe_draw *draw);
/* What capture_arrays returned, with the values of one instance. NULL past the end of an array. */
const struct pipe_vertices *capture_instance(const struct capture *capture, const struct pipe_draw *draw,
                                             const struct pipe_vertices *common, uint32_t instance);
const struct pipe_vertices *capture_mesh(const struct capture *capture, const struct pipe_mesh *mesh,
                                         struct pipe_inputs inputs);

/* dump.c */
void dump_pass(const struct pipe_pass *pass);
