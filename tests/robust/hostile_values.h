/* Turns the input's bytes into arguments, of which most are tame and some are extreme. */
#pragma once

#include "gl/harness.h"
#include "scenes/scene.h"

#include <float.h>
#include <limits.h>
#include <math.h>

enum { MAX_SIDE = 80, MEMORY_FLOATS = 4 * MAX_SIDE * MAX_SIDE, OBJECTS = 4 };

extern const uint8_t *next_byte, *end_byte;
/* What the calls read, and what they write. */
extern float memory[MEMORY_FLOATS], results[MEMORY_FLOATS];

static inline unsigned byte(void) { return next_byte < end_byte ? *next_byte++ : 0; }
static inline int below(int limit) { return (int)(byte() % limit); }
static inline bool flag(void) { return byte() & 1; }
static inline GLuint object(void) { return below(OBJECTS); }

#define ANY(type, ...) ((const type[]){__VA_ARGS__})[below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))]
/* Now and then it is none of them. */
#define ENUM(...) (byte() < 252 ? ANY(GLenum, __VA_ARGS__) : (GLenum)integer())

static inline float tame(void) { return (float)((int)byte() - 128) / 64; }

static inline float real(void)
{
    return byte() < 200
               ? tame()
               : ANY(float, 0, -0.0F, 1, NAN, -NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, FLT_MIN, 1e-42F,
                     1e-20F, 1e-6F, 255, 700, -700, 32768, 0x1p24F, 0x1p31F, -0x1p31F, 1e20F);
}

static inline int integer(void)
{
    return byte() < 200 ? below(MAX_SIDE)
                        : ANY(int, -1, -64, 255, 8192, -8193, 16384, 16385, 65536, 1 << 24, 1 << 30, INT_MAX,
                              INT_MAX - 40, INT_MIN, INT_MIN + 40);
}

/* Small, or too large to be accepted. A display list copies an image before it looks at its size. */
static inline int side(void)
{
    GLint list = 0;
    glGetIntegerv(GL_LIST_INDEX, &list);
    return byte() < 250 || list ? below(MAX_SIDE) : ANY(int, -1, 16387, INT_MAX, INT_MIN);
}

static inline const float *reals(int count)
{
    for (int i = 0; i < count; i++)
        memory[i] = real();
    return memory;
}

/* hostile_programs.c */
void change_program(void);
void change_shaders(void);
