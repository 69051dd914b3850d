/* Random valid state and geometry, in plain OpenGL 2.1 or ES 2.0, so that any driver can draw them. */
#pragma once

#include "support.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#include <string.h>

#define PICK(...)                                                                                            \
    ((const GLenum[]){__VA_ARGS__})[random_int(0, sizeof((GLenum[]){__VA_ARGS__}) / sizeof(GLenum) - 1)]

static inline bool one_in(int cases) { return random_int(1, cases) == 1; }

static inline void random_floats(float *values, int count, float low, float high)
{
    for (int i = 0; i < count; i++)
        values[i] = random_float(low, high);
}

static inline void set_enabled(GLenum capability, bool enabled)
{
    (enabled ? glEnable : glDisable)(capability);
}

static inline bool scene_is_es(void) { return strstr((const char *)glGetString(GL_VERSION), "OpenGL ES"); }

static inline bool scene_is_multisampled(void)
{
    GLint buffers = 0;
    glGetIntegerv(GL_SAMPLE_BUFFERS, &buffers);
    return buffers;
}

enum { SCENE_UNITS = 3, SCENE_TARGETS = 5 };

/* The generic attributes that hold the vertices in OpenGL ES. */
enum { SCENE_POSITION, SCENE_NORMAL, SCENE_COLOR, SCENE_COORDS };

extern const GLenum scene_targets[SCENE_TARGETS];

/* A `portable` scene leaves out what the specification lets drivers do differently. */
void scene_set_vertex_state(bool portable);
void scene_set_fragment_state(bool portable);
void scene_set_textures(bool portable);
/* Gives the active unit a new texture. */
void scene_bind_texture(int unit, GLenum target, bool portable);
/* Uses a new GLSL program that suits this primitive and number of draw buffers, and binds its textures. */
void scene_set_shaders(GLenum mode, int buffers, bool portable);
GLenum scene_choose_mode(bool portable);
void scene_draw(GLenum mode, bool portable);

/* These are never portable. */
void scene_set_comparison(GLenum target, bool compares);
/* After scene_set_textures, since the fragment program samples what that enabled. */
void scene_set_programs(void);
/* Draws a depth texture that is large enough for its pass to be deferred, and then a floor that samples it.
 */
void scene_draw_shadows(bool with_program);
