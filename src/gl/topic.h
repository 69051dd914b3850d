/* The tables behind glGet, glEnable and glPushAttrib. Each topic gives its own, and context.c lists them. */
#pragma once

#include "gl/context.h"

enum gl_row_type { ROW_BOOL, ROW_INT, ROW_FLOAT, ROW_DOUBLE, ROW_CONSTANT, ROW_FUNCTION };

struct gl_row {
    GLenum name;
    unsigned versions; /* that have it; 0 stands for IN_GL */
    enum gl_row_type type;
    uint32_t offset, size; /* in struct gl_context */
    uint32_t unit_stride;  /* not 0 for state that each fixed-function texture unit has */
    bool normalized;       /* see gl_return_normalized */
    bool capability;       /* glIsEnabled takes it; and so do glEnable and GL_ENABLE_BIT, if it is a bool */
    bool unsaved;          /* but GL_ENABLE_BIT leaves this one out */
    uint32_t dirty;
    double constant;
    void (*get)(struct gl_context *context, GLenum name, struct gl_result result);
    void (*before_change)(struct gl_context *context); /* of an enable; buffered vertices are drawn by then */
};

#define CONTEXT_MEMBER(member) (((struct gl_context *)0)->member)
#define CONTEXT_SPAN(member)                                                                                 \
    .offset = offsetof(struct gl_context, member), .size = sizeof(CONTEXT_MEMBER(member))

/* clang-format off */
#define ROW_MEMBER(pname, member)                                                                            \
    .name = (pname), CONTEXT_SPAN(member),                                                                   \
    .type = _Generic(CONTEXT_MEMBER(member), bool: ROW_BOOL, bool *: ROW_BOOL, int: ROW_INT, int *: ROW_INT, \
                     unsigned: ROW_INT, unsigned *: ROW_INT, float: ROW_FLOAT, float *: ROW_FLOAT,           \
                     double: ROW_DOUBLE, double *: ROW_DOUBLE)

#define ROW_VERSIONS(...) .versions = 0 __VA_OPT__(| (__VA_ARGS__))

/* `member` is a scalar or an array in struct gl_context. The last argument is optional, and gives the versions
 * that have the row if they are not IN_GL. */
#define GET(pname, member, ...) {ROW_MEMBER(pname, member), ROW_VERSIONS(__VA_ARGS__)}
#define GET_NORMALIZED(pname, member, ...) {ROW_MEMBER(pname, member), .normalized = true, ROW_VERSIONS(__VA_ARGS__)}
#define GET_CONSTANT(pname, value, ...)                                                                      \
    {.name = (pname), .type = ROW_CONSTANT, .constant = (value), ROW_VERSIONS(__VA_ARGS__)}
#define GET_FUNCTION(pname, function, ...)                                                                   \
    {.name = (pname), .type = ROW_FUNCTION, .get = (function), ROW_VERSIONS(__VA_ARGS__)}
#define IS_ENABLED(pname, function) {.name = (pname), .type = ROW_FUNCTION, .get = (function), .capability = true}
#define ENABLE(pname, member, flags, ...)                                                                    \
    {ROW_MEMBER(pname, member), .capability = true, .dirty = (flags), ROW_VERSIONS(__VA_ARGS__)}
#define ENABLE_UNIT(pname, member, flags)                                                                    \
    {ROW_MEMBER(pname, texture.units[0].member), .capability = true, .dirty = (flags),                       \
     .unit_stride = sizeof(struct texture_unit)}

#define GROUP(group, member, flags) {.bit = (group), CONTEXT_SPAN(member), .dirty = (flags)}
#define CLIENT_GROUP(group, member) {.bit = (group), .client = true, CONTEXT_SPAN(member)}

#define TOPIC_ROWS(array) .rows = (array), .row_count = ARRAY_COUNT(array)
#define TOPIC_GROUPS(array) .groups = (array), .group_count = ARRAY_COUNT(array)
/* clang-format on */

/* A part of an attribute group; a group may have many. It is either a span of the context, or `size` bytes
 * that functions fill and use. Buffered vertices are drawn before `restore`, which marks what it changes. */
struct gl_group {
    GLbitfield bit;
    bool client; /* glPushClientAttrib's */
    uint32_t offset, size, dirty;
    bool (*save)(const struct gl_context *context, void *saved);    /* false when memory runs out */
    void (*restore)(struct gl_context *context, const void *saved); /* perhaps into another context */
    void (*discard)(void *saved);                                   /* optional */
};

/* Any member may be missing. */
struct gl_topic {
    const struct gl_row *rows;
    size_t row_count;
    const struct gl_group *groups;
    size_t group_count;
    bool (*init)(struct gl_context *context);   /* on zeros; false when memory runs out */
    void (*finish)(struct gl_context *context); /* also after a failed init, or none */
};

extern const struct gl_topic gl_debug_topic, gl_attributes_topic, gl_query_topic, gl_sync_topic,
    gl_clamp_topic, gl_transform_topic, gl_viewport_topic, gl_lighting_topic, gl_rasterizer_topic,
    gl_fragment_topic, gl_depth_stencil_topic, gl_blend_topic, gl_hints_topic, gl_program_topic,
    gl_shader_topic, gl_object_topic, gl_vertex_topic, gl_list_topic, gl_texture_topic, gl_sampler_topic,
    gl_pixel_topic, gl_framebuffer_topic;

/* Ends with NULL. */
extern const struct gl_topic *const gl_topics[];

/* The row for this name, or NULL. */
const struct gl_row *gl_find_row(const struct gl_context *context, GLenum name);
const struct gl_row *gl_row_in_any_version(GLenum name);

/* Flips the bool behind a capability's row. */
void gl_toggle(struct gl_context *context, const struct gl_row *row, bool *enabled);

/* Called once, before the first context exists. */
void gl_index_rows(void);
void gl_index_groups(void);
