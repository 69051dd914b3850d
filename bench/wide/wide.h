/* The topics of the wide benchmark, and the props that they share. */
#pragma once

#include "harness/harness.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

extern const struct row fill_rows[], geometry_rows[], call_rows[], pixel_rows[], texture_rows[], size_rows[];

/* Swings between -1 and 1, and never repeats from one frame to the next. */
static inline float swing(int frame) { return sinf(0.7F + 0.31F * frame); }

/* RGBA pixels with both broad shapes and fine detail, valid until the next call. */
const uint32_t *make_pattern(int width, int height, int seed);

/* Makes and binds a trilinear 2D texture of that pattern. */
void make_texture(GLuint name, GLenum internal_format, int size);

/* Draws all of the bound texture over a rectangle. */
void show_texture(float x, float y, float width, float height);
static inline void show_thumbnail(void) { show_texture(0, 0, 128, 72); }

/* Clears colour, to a shade that depends on the frame, and the other buffers named. */
void clear_frame(int frame, GLbitfield others);

/* Turns on lighting from `count` lights, with a shiny material that follows the current colour. */
void make_lights(int count, bool spots);
