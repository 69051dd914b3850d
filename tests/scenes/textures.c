#include "scene.h"

#include <math.h>

enum { MAX_SIDE = 32 };

/* Smooth and periodic, and alike on every level, so that a small difference in where it is sampled stays
 * small. */
static void upload(GLenum target, GLenum format, const int size[3], const float phases[4])
{
    static GLubyte texels[MAX_SIDE * MAX_SIDE * MAX_SIDE][4];
    int width = size[0], height = size[1], depth = size[2];
    for (int level = 0;; level++) {
        for (int i = 0; i < width * height * depth; i++) {
            int column = i % width, row = i / width % height, slice = i / width / height;
            float turns = ((float)column + 0.5F) / (float)width + ((float)row + 0.5F) / (float)height +
                          ((float)slice + 0.5F) / (float)depth;
            for (int c = 0; c < 4; c++)
                texels[i][c] = (GLubyte)(40 + 350 * fabsf(fmodf(turns + phases[c], 1) - 0.5F));
        }
        if (target == GL_TEXTURE_1D)
            glTexImage1D(target, level, (GLint)format, width, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        else if (target == GL_TEXTURE_3D)
            glTexImage3D(target, level, (GLint)format, width, height, depth, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                         texels);
        else
            glTexImage2D(target, level, (GLint)format, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        if (width * height * depth == 1)
            return;
        width = MAX(width / 2, 1);
        height = MAX(height / 2, 1);
        depth = MAX(depth / 2, 1);
    }
}

static void create_texture(GLenum target, bool portable)
{
    float values[4];
    int size[3] = {(int)PICK(32, 32, 23), 1, 1};
    if (target != GL_TEXTURE_1D)
        size[1] = target == GL_TEXTURE_CUBE_MAP ? size[0] : (int)PICK(32, 29);
    if (target == GL_TEXTURE_3D)
        size[2] = 16;
    GLenum format =
        PICK(GL_RGBA8, GL_RGBA8, GL_RGB8, GL_LUMINANCE8, GL_LUMINANCE8_ALPHA8, GL_ALPHA8, GL_INTENSITY8);
    for (int face = 0; face < (target == GL_TEXTURE_CUBE_MAP ? 6 : 1); face++) {
        random_floats(values, 4, 0, 1);
        upload(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)face : target, format,
               size, values);
    }
    /* Drivers may estimate the level of detail differently, which only a blend of levels hides. */
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER,
                    (GLint)(portable || one_in(2) ? PICK(GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR)
                                                  : PICK(GL_NEAREST_MIPMAP_NEAREST, GL_LINEAR_MIPMAP_NEAREST,
                                                         GL_NEAREST_MIPMAP_LINEAR)));
    glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, portable ? 1 : 1000);
    GLint min_filter;
    glGetTexParameteriv(target, GL_TEXTURE_MIN_FILTER, &min_filter);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER,
                    (portable ? min_filter == GL_NEAREST : one_in(3)) ? GL_NEAREST : GL_LINEAR);
    glTexParameterf(target, GL_TEXTURE_MAX_ANISOTROPY_EXT, !portable && one_in(4) ? 8 : 1);

    const GLenum axes[] = {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R};
    GLenum wrap = GL_REPEAT;
    for (int axis = 0; axis < 3; axis++) {
        if (one_in(axis ? 4 : 2))
            wrap = PICK(GL_REPEAT, GL_CLAMP_TO_EDGE, GL_CLAMP, GL_CLAMP_TO_BORDER, GL_MIRRORED_REPEAT);
        glTexParameteri(target, axes[axis],
                        portable && target == GL_TEXTURE_CUBE_MAP ? GL_CLAMP_TO_EDGE : (GLint)wrap);
    }
    random_floats(values, 4, 0, 1);
    glTexParameterfv(target, GL_TEXTURE_BORDER_COLOR, values);
}

static void set_environment(void)
{
    float color[4];
    random_floats(color, 4, 0, 1);
    glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, color);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE,
              (GLint)PICK(GL_MODULATE, GL_MODULATE, GL_REPLACE, GL_ADD, GL_BLEND, GL_COMBINE, GL_COMBINE));
    glTexEnvi(GL_TEXTURE_ENV, GL_COMBINE_RGB,
              (GLint)PICK(GL_REPLACE, GL_MODULATE, GL_ADD, GL_ADD_SIGNED, GL_INTERPOLATE, GL_SUBTRACT,
                          GL_DOT3_RGB));
    glTexEnvi(GL_TEXTURE_ENV, GL_COMBINE_ALPHA,
              (GLint)PICK(GL_REPLACE, GL_MODULATE, GL_ADD, GL_ADD_SIGNED, GL_INTERPOLATE, GL_SUBTRACT));
    glTexEnvi(GL_TEXTURE_ENV, GL_RGB_SCALE, one_in(4) ? 2 : 1);
    for (GLenum k = 0; k < 3; k++) {
        glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE0_RGB + k,
                  (GLint)PICK(GL_TEXTURE, GL_TEXTURE, GL_PREVIOUS, GL_PRIMARY_COLOR, GL_CONSTANT));
        glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE0_ALPHA + k,
                  (GLint)PICK(GL_TEXTURE, GL_PREVIOUS, GL_PRIMARY_COLOR, GL_CONSTANT));
        glTexEnvi(GL_TEXTURE_ENV, GL_OPERAND0_RGB + k, random_int(GL_SRC_COLOR, GL_ONE_MINUS_SRC_ALPHA));
        glTexEnvi(GL_TEXTURE_ENV, GL_OPERAND0_ALPHA + k, random_int(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA));
    }
}

static void set_coordinates(void)
{
    GLenum mode = one_in(3)
                      ? PICK(GL_OBJECT_LINEAR, GL_EYE_LINEAR, GL_SPHERE_MAP, GL_NORMAL_MAP, GL_REFLECTION_MAP)
                      : 0;
    for (GLenum axis = 0; axis < 2; axis++) {
        set_enabled(GL_TEXTURE_GEN_S + axis, mode);
        if (mode)
            glTexGeni(GL_S + axis, GL_TEXTURE_GEN_MODE, (GLint)mode);
    }
    glMatrixMode(GL_TEXTURE);
    glLoadIdentity();
    if (one_in(3)) {
        glRotatef(random_float(0, 90), 0, 0, 1);
        glMultMatrixf(
            (const float[16]){1, 0, 0, one_in(2) ? 0.1F : 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.2F, 0, 0, 1});
    }
    glMatrixMode(GL_MODELVIEW);
}

void scene_set_textures(bool portable)
{
    const GLenum targets[] = {GL_TEXTURE_1D, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP, GL_TEXTURE_2D};
    for (GLenum unit = 0; unit < SCENE_UNITS; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        int drawn = random_int(0, 9), chosen = one_in(2 + 2 * (int)unit) ? MIN(drawn, 3) : -1;
        for (int k = 0; k < 4; k++)
            set_enabled(targets[k], k == chosen);
        if (chosen < 0)
            continue;
        GLuint name = 1 + 4 * unit + chosen;
        glDeleteTextures(1, &name);
        glBindTexture(targets[chosen], name);
        create_texture(targets[chosen], portable);
        set_environment();
        set_coordinates();
    }
}
