/* What the tests of textures and pixels share. */
#pragma once

#include "gl/harness.h"

#define RED rgba(255, 0, 0, 255)
#define GREEN rgba(0, 255, 0, 255)
#define BLUE rgba(0, 0, 255, 255)
#define WHITE rgba(255, 255, 255, 255)
#define BLACK rgba(0, 0, 0, 255)

static inline int channel_of(uint32_t color, int channel) { return (int)(color >> 8 * channel & 0xff); }

static inline void set_filters(GLenum target, GLenum min_filter, GLenum mag_filter)
{
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, (GLint)min_filter);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, (GLint)mag_filter);
}

/* Binds a new texture that needs no mipmaps, and enables its target. */
static inline GLuint use_new_texture(GLenum target)
{
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(target, name);
    set_filters(target, GL_NEAREST, GL_NEAREST);
    glEnable(target);
    return name;
}

static inline void give_texels(GLenum internal_format, int width, int height, const uint32_t *texels)
{
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)internal_format, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 texels);
}

/* Covers the viewport, with texture coordinates from 0 to `s` and `t`. It needs identity matrices. */
static inline void draw_textured(float s, float t)
{
    glBegin(GL_QUADS);
    for (int corner = 0; corner < 4; corner++) {
        int right = corner == 1 || corner == 2, top = corner >= 2;
        glTexCoord2f(right ? s : 0, top ? t : 0);
        glVertex2i(2 * right - 1, 2 * top - 1);
    }
    glEnd();
}

static inline void clear_to(uint32_t color)
{
    glClearColor(channel_of(color, 0) / 255.0f, channel_of(color, 1) / 255.0f, channel_of(color, 2) / 255.0f,
                 channel_of(color, 3) / 255.0f);
    glClear(GL_COLOR_BUFFER_BIT);
}

static inline GLint level_parameter(GLenum target, int level, GLenum name)
{
    GLint value = -1;
    glGetTexLevelParameteriv(target, level, name, &value);
    return value;
}

/* For a level of one texel. */
static inline uint32_t only_texel(GLenum target, int level)
{
    uint32_t texel = 0x12345678;
    assert_int_equal(level_parameter(target, level, GL_TEXTURE_WIDTH), 1);
    glGetTexImage(target, level, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
    return texel;
}

static inline void fill_randomly(void *memory, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)memory)[i] = (uint8_t)random_bits();
}
