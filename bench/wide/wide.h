/* The topics of the wide benchmark, and the props that they share. */
#pragma once

#include "harness/harness.h"

#include <EGL/egl.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

extern const struct row fill_rows[], geometry_rows[], call_rows[], pixel_rows[], texture_rows[], size_rows[],
    shader_rows[], vertex_shader_rows[], draw_rows[], target_rows[], shadow_rows[];

/* Swings between -1 and 1, and never repeats from one frame to the next. */
static inline float swing(int frame) { return sinf(0.7F + 0.31F * frame); }

/* RGBA pixels with both broad shapes and fine detail, valid until the next call. */
const uint32_t *make_pattern(int width, int height, int seed);

/* Turns bytes into numbers from 0 to 1, of the type GL_FLOAT or GL_HALF_FLOAT. */
void widen_bytes(GLenum type, const void *bytes, size_t count, void *wide);

/* The current API's name for a type of desktop GL. */
GLenum pixel_type(GLenum type);

/* glTexImage2D on the bound 2D texture, in desktop GL's terms, which it translates for ES. */
void define_image(int level, GLenum internal_format, int width, int height, GLenum format, GLenum type,
                  const void *pixels);

/* Makes and binds a trilinear 2D texture of that pattern. */
void make_texture(GLuint name, GLenum internal_format, int size);

/* Draws all of the bound texture over a rectangle. No program but its own may be in use. */
void show_texture(float x, float y, float width, float height);
/* A little off the corner, or each sample would fall on the border between two texels. */
static inline void show_thumbnail(void) { show_texture(0.03F, 0.03F, 128, 72); }

/* Draws a frame's worth of pixels that a row has read back. Depth and stencil are grey. */
void show_pixels(GLenum format, GLenum type, const void *pixels);

/* Clears colour, to a shade that depends on the frame, and the other buffers named. */
void clear_frame(int frame, GLbitfield others);

/* Turns on lighting from `count` lights, with a shiny material that follows the current colour. */
void make_lights(int count, bool spots);

#define GLSL(...) #__VA_ARGS__

/* The locations of the attributes that shaders have under these names, in lower case. */
enum attribute { POSITION, NORMAL, COLOR, COORDINATES, PLACEMENT, ATTRIBUTES };

/* Links and uses a program, written in what GLSL 1.20 and GLSL ES 1.00 share. `declarations` comes before
 * both shaders. Either of those may be NULL, for fixed function. */
GLuint make_program(const char *declarations, const char *vertex, const char *fragment);

/* Points an attribute at floats, and enables it. */
void set_attribute(enum attribute attribute, int size, int stride, const void *pointer);

/* Where an object is, in pixels, and how far it is turned about the z axis. */
struct placement {
    float x, y, z, degrees;
};

/* Makes that the modelview matrix. */
void load_placement(struct placement placement);

/* For shaders: the harness's projection times that placement. */
void place_matrix(const struct row *row, struct placement placement, float matrix[16]);

/* A command that ES has only from an extension, whose name there ends in `suffix`. */
#define COMMAND(name, suffix)                                                                                \
    ((__typeof__(&(name)))eglGetProcAddress(context_is_es() ? #name #suffix : #name))
