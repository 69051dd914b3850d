/* GL_FIREFLY_object and GL_FIREFLY_lod. Objects belong to one context, since they follow its frames. */
#pragma once

#include "gl/debug.h"
#include "gl/names.h"
#include "pipe/object.h"

#include <GL/firefly.h>

enum { MAX_LOD_LEVELS = 16 };

struct lod_settings {
    int threshold_count;
    float thresholds[MAX_LOD_LEVELS - 1]; /* level n + 1 starts at the nth */
    float center[3], hysteresis, speed;
};

/* What choosing a level remembers between frames. */
struct lod_track {
    bool chosen, in_front;
    int level;
    float position[2];
    float last_speed, speed; /* as measured, and smoothed */
};

struct drawn_object {
    struct gl_object object;
    struct pipe_object *kept;
    struct pipe_leeway leeway;
    struct lod_settings lod;
    struct lod_track track;
};

struct object_state {
    struct gl_names names;
    struct pipe_object_cache *cache;
    GLenum mode;               /* 0 outside a bracket */
    struct drawn_object *open; /* a reference; NULL for name 0 */
    bool in_stream;            /* selection and feedback leave objects as they are */
    int level;
    struct pipe_detail detail;
    char label[DEBUG_MAX_LABEL_LENGTH];
};

/* Makes the object if the name has none. NULL after an error. */
struct drawn_object *gl_use_drawn_object(struct gl_context *context, GLuint name);

/* The track after one more frame, at the current matrices. */
struct lod_track gl_lod_advance(const struct gl_context *context, const struct drawn_object *object);
