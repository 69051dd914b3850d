/* The geometry stage. It works a cluster at a time, on columns that hold one component of every vertex:
 * positions first, then culling, and the rest only for the vertices of what survives. */
#pragma once

#include "raster/bin/bins.h"
#include "stream/assemble.h"

enum {
    COLUMN_LENGTH = CLUSTER_VERTICES + 16,
    /* Every input and output of a program, and the few that transforming, lighting and packing add. */
    MAX_COLUMNS = 4 * (ATTRIB_SLOTS + VARYING_SLOTS) + 128,
    MAX_CLIPPED_VERTICES = 16,
};

/* A constant's mask is 0, and it stores one vector. */
struct column {
    const float *values;
    unsigned mask;
};

ALWAYS_INLINE vf column_at(struct column column, ptrdiff_t vertex)
{
    return *(const vf *)(column.values + (vertex & column.mask));
}
ALWAYS_INLINE float column_value(struct column column, ptrdiff_t vertex)
{
    return column.values[vertex & column.mask];
}

/* The low byte of a screen vertex's x. */
enum { OUT_LEFT = 1, OUT_RIGHT = 2, OUT_BOTTOM = 4, OUT_TOP = 8, OUT_NEAR = 16, OUT_FAR = 32, OUT_VIEW = 63 };
/* The low byte of its y. */
enum { OUT_USER = 63, OUT_GUARD = 64, OUT_INVALID = 128 };

/* Vertices up to this far outside the coordinates' range need no clipping at the sides. */
enum { GUARD_MARGIN = 300 };

/* A survivor is a primitive's number in its cluster, with these. */
enum { SURVIVOR_NUMBER = 0xfff, SURVIVOR_CLIPPED = 1 << 15 };

/* A primitive has more than two tiles, or has to be clipped first. No first tile comes after its last. */
enum { MANY_TILES = 0xffff };

struct light {
    float position[3], halfway[3]; /* unit vectors, for a light at infinity */
    float spot_direction[3], spot_cosine;
    bool local, attenuated, spot, shiny;
};

enum { EARLIER_STATES = 64 };

/* How the layers above look on. Any of these may be NULL. */
struct geometry;
struct geometry_hooks {
    /* A cluster's positions are known, and nothing is culled yet. No cluster is skipped if this is set. */
    void (*positions_found)(const struct geometry *geometry);
    /* May change a new state, or return another. NULL means that memory ran out. */
    struct fragment_state *(*state_created)(struct geometry *geometry, struct fragment_state *state);
    /* The groups from `first_group` on draw the cluster or, if that is NULL, a rectangle of pixels.
     * `stipple_count` is what it was before them. */
    void (*groups_added)(struct geometry *geometry, const struct pipe_cluster *cluster, size_t first_group,
                         float stipple_count);
};

/* What a vertex program borrows from the thread. */
struct program_memory {
    struct exec_batch *batch;
    struct sampler *sampler;
    struct scratch *scratch; /* for the sampler */
};

struct geometry {
    /* The command. */
    const struct pipe_command *command;
    const struct pipe_pixel_state *pixel_state;
    const struct pipe_vertex_state *vertex_state;
    const struct pipe_rasterizer *rasterizer;
    const struct pipe_framebuffer *framebuffer; /* NULL for feedback */
    struct pipe_feedback *feedback;
    const struct pipe_element *elements[PIPE_ATTRIB_COUNT];
    struct program_memory memory;
    unsigned faults;
    struct geometry_hooks hooks;
    struct command_counts *counts; /* for the model's hooks */

    float object_to_clip[16];
    float clip_planes[PIPE_MAX_CLIP_PLANES][4]; /* where the position is before the fixed transform */
    float viewport_scale[3], viewport_center[3];
    float depth_scale;                        /* from window z to the units of image/depth.h */
    const struct pipe_transform *normals_for; /* what the next two were prepared for */
    float normal_matrix[16], normal_rescale;
    const struct pipe_lighting *lights_for;
    struct light lights[PIPE_MAX_LIGHTS];
    float stipple_count;

    /* The cluster's positions. */
    const struct pipe_cluster *cluster;
    struct column clip[4], distances[PIPE_MAX_CLIP_PLANES];
    _Alignas(64) struct screen_vertex screen[COLUMN_LENGTH];

    /* What survives culling. */
    int survivor_count;
    bool faces[2]; /* which may be among them */
    bool has_tiles;
    /* Lines are clipped at the viewport's sides. A scissor cannot do that, since they may spill over. */
    bool clips_to_view;
    uint16_t survivors[CLUSTER_PRIMITIVES + 16];
    /* The first and last tile's x and y bytes, or MANY_TILES. */
    _Alignas(64) uint32_t tiles[CLUSTER_PRIMITIVES];
    uint32_t rows[CLUSTER_PRIMITIVES]; /* as an entry's flags, unless there are MANY_TILES */

    /* The vertices that are shaded: all, or those of the survivors. */
    int count;
    _Alignas(64) uint32_t
        indices[COLUMN_LENGTH]; /* in the draw's arrays; the first is repeated up to a whole vector */
    uint8_t shaded_as[CLUSTER_VERTICES], shaded_from[CLUSTER_VERTICES + 16];
    bool compacted;
    uint32_t fetched;
    struct column attribs[PIPE_ATTRIB_COUNT][4], eye[4], normal[3];
    bool has_eye, has_normal;
    uint64_t varying_set;
    struct column varyings[VARYING_SLOTS][4];

    /* Their records, and what draws them. */
    struct vertex_layout layout;
    uint32_t first_word;
    const struct fragment_state *states[SHAPE_COUNT];
    const struct fragment_state *earlier_states[EARLIER_STATES]; /* by a hash of the pixel state's address */
    int groups[SHAPE_COUNT];                                     /* this cluster's, or -1 */

    struct binner binner;
    struct assembler assembler;
    int columns_used, constants_used;
    vf constants[MAX_COLUMNS];
    _Alignas(64) float columns[MAX_COLUMNS][COLUMN_LENGTH];
};

ALWAYS_INLINE float *new_column(struct geometry *geometry, struct column *column)
{
    assert(geometry->columns_used < MAX_COLUMNS);
    float *values = geometry->columns[geometry->columns_used++];
    *column = (struct column){values, ~0U};
    return values;
}

ALWAYS_INLINE struct column constant_column(struct geometry *geometry, float value)
{
    assert(geometry->constants_used < MAX_COLUMNS);
    vf *constant = &geometry->constants[geometry->constants_used++];
    *constant = vf_splat(value);
    return (struct column){(const float *)constant, 0};
}

/* Every cluster starts with these two constants. */
ALWAYS_INLINE struct column default_column(const struct geometry *geometry, int component)
{
    return (struct column){(const float *)&geometry->constants[component == 3], 0};
}

struct vector3 {
    vf x, y, z;
};

ALWAYS_INLINE struct vector3 vector3_at(const struct column columns[3], ptrdiff_t vertex)
{
    return (struct vector3){column_at(columns[0], vertex), column_at(columns[1], vertex),
                            column_at(columns[2], vertex)};
}

ALWAYS_INLINE struct vector3 vector3_splat(const float v[3])
{
    return (struct vector3){vf_splat(v[0]), vf_splat(v[1]), vf_splat(v[2])};
}
ALWAYS_INLINE vf vector3_dot(struct vector3 a, struct vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
ALWAYS_INLINE struct vector3 vector3_scale(struct vector3 v, vf scale)
{
    return (struct vector3){v.x * scale, v.y * scale, v.z * scale};
}
ALWAYS_INLINE struct vector3 vector3_subtract(struct vector3 a, struct vector3 b)
{
    return (struct vector3){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* A zero vector stays zero. */
ALWAYS_INLINE struct vector3 vector3_normalize(struct vector3 v)
{
    return vector3_scale(v, 1 / vf_sqrt(vf_max(vector3_dot(v, v), vf_splat(0x1p-126F))));
}

/* draw.c */
/* Starts on a series of commands, which go to the binner or, once that is set, to `feedback`. `hooks` may be
 * NULL. */
void geometry_begin(struct geometry *geometry, const struct pipe_framebuffer *framebuffer,
                    struct program_memory memory, const struct geometry_hooks *hooks);
void geometry_run_command(struct geometry *geometry, const struct pipe_command *command);
/* Later commands get fragment states of their own. */
static inline void geometry_forget_states(struct geometry *geometry)
{
    memset(geometry->earlier_states, 0, sizeof geometry->earlier_states);
}

/* fetch.c */
/* Starts on a set of vertices, whose indices are in place. */
void geometry_begin_vertices(struct geometry *geometry, int count);
const struct column *geometry_fetch(struct geometry *geometry, enum pipe_attrib attrib);
/* One attribute of one of the cluster's vertices. */
float geometry_fetch_one(const struct geometry *geometry, enum pipe_attrib attrib, int vertex);

/* transform.c */
void geometry_prepare_transform(struct geometry *geometry);
bool geometry_may_see(const struct geometry *geometry, const struct pipe_cluster *cluster);
struct column geometry_dot(struct geometry *geometry, const float plane[4], const struct column in[4]);
void geometry_multiply(struct geometry *geometry, struct column out[4], const float matrix[16],
                       const struct column in[4]);
/* Fills in `clip`, `distances` and `screen`; and `varyings`, under a vertex program. */
void geometry_find_positions(struct geometry *geometry);
void geometry_project(const struct geometry *geometry, const struct column clip[4], int planes, int count,
                      struct screen_vertex *screen);
const struct column *geometry_eye(struct geometry *geometry);
const struct column *geometry_normal(struct geometry *geometry);

/* cull.c */
void geometry_cull(struct geometry *geometry);

/* shade.c, light.c */
void geometry_run_program(struct geometry *geometry);
/* Fills in `varying_set` and `varyings`. */
void geometry_shade(struct geometry *geometry);
void geometry_light(struct geometry *geometry, enum pipe_face face, struct column primary[4],
                    struct column secondary[4]);

/* pack.c */
void geometry_choose_layout(struct geometry *geometry);
/* Appends records in that layout, and returns the offset of the first. `order` may be NULL. On failure the
 * binner is marked. */
uint32_t geometry_pack(struct geometry *geometry, struct column varyings[VARYING_SLOTS][4],
                       const struct screen_vertex *screen, const uint8_t *order, int count);

/* clip.c */
/* What is left of a primitive. Each vertex is a weighted sum of the primitive's. */
struct polygon {
    int count;
    uint32_t outline;  /* bit k: the edge that leaves vertex k is to be drawn */
    uint32_t original; /* bit k: vertex k is one of the primitive's */
    struct clipped_vertex {
        double clip[4], weights[3];
    } vertices[MAX_CLIPPED_VERTICES];
};

/* Returns false if nothing is left. With `to_view` the sides are the viewport's, and not the guard band's. */
bool geometry_clip(const struct geometry *geometry, int primitive, unsigned outline, bool to_view,
                   struct polygon *polygon);
/* The first step of that: the user's planes. */
void geometry_clip_to_planes(const struct geometry *geometry, int primitive, struct polygon *polygon);
/* One component, for each of the polygon's vertices. */
void geometry_interpolate(const struct geometry *geometry, int primitive, const struct polygon *polygon,
                          int varying, int component, float out[MAX_CLIPPED_VERTICES]);

/* emit.c, feedback.c: the two ends of the stage */
void geometry_bin_survivors(struct geometry *geometry);
void geometry_bin_pixels(struct geometry *geometry, const struct pipe_pixels_command *command);
void geometry_report_survivors(struct geometry *geometry);
/* Which of a triangle's edges are drawn when it is not filled. */
unsigned geometry_outline(const struct geometry *geometry, int primitive);

static inline enum shape geometry_shape(const struct geometry *geometry)
{
    enum pipe_shape shape = geometry->cluster->shape;
    return shape == PIPE_SHAPE_TRIANGLE ? SHAPE_TRIANGLE
           : shape == PIPE_SHAPE_LINE   ? SHAPE_LINE
                                        : SHAPE_POINT;
}

static inline bool geometry_varies_point_size(const struct geometry *geometry)
{
    const struct program *program = geometry->vertex_state->program;
    const float *attenuation = geometry->rasterizer->point_attenuation;
    return program ? geometry->rasterizer->program_point_size && program->outputs & 1 << VARYING_POINT_SIZE
                   : attenuation[0] != 1 || attenuation[1] != 0 || attenuation[2] != 0;
}

static inline bool geometry_is_unfilled(const struct geometry *geometry)
{
    const struct pipe_rasterizer *rasterizer = geometry->rasterizer;
    return (rasterizer->fill[PIPE_FRONT] != PIPE_FILL_SOLID && !rasterizer->cull[PIPE_FRONT]) ||
           (rasterizer->fill[PIPE_BACK] != PIPE_FILL_SOLID && !rasterizer->cull[PIPE_BACK]);
}

/* A cluster's vertex, among those shaded. */
static inline int geometry_shaded(const struct geometry *geometry, int vertex)
{
    return geometry->compacted ? geometry->shaded_as[vertex] : vertex;
}
