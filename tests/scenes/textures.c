#include "scene.h"

#include <math.h>

enum { MAX_TEXELS = 34 * 34 * 18 };

struct shape {
    GLenum format;
    int size[3], border;
};

static bool is_s3tc(GLenum format)
{
    return format >= GL_COMPRESSED_RGB_S3TC_DXT1_EXT && format <= GL_COMPRESSED_RGBA_S3TC_DXT5_EXT;
}

static void upload_level(GLenum target, int level, const struct shape *shape, const float phases[4])
{
    static GLubyte texels[MAX_TEXELS][4];
    int border = shape->border, width = shape->size[0] + 2 * border,
        height = shape->size[1] + (target == GL_TEXTURE_1D ? 0 : 2 * border),
        depth = shape->size[2] + (target == GL_TEXTURE_3D ? 2 * border : 0);
    for (int i = 0; i < width * height * depth; i++) {
        int column = i % width, row = i / width % height, slice = i / width / height;
        float turns = ((float)column + 0.5F) / (float)width + ((float)row + 0.5F) / (float)height +
                      ((float)slice + 0.5F) / (float)depth;
        for (int c = 0; c < 4; c++)
            texels[i][c] = (GLubyte)(40 + 350 * fabsf(fmodf(turns + phases[c], 1) - 0.5F));
    }
    GLint stored = (GLint)shape->format;
    bool is_depth = stored == GL_DEPTH_COMPONENT24;
    GLenum format = is_depth ? GL_DEPTH_COMPONENT : GL_RGBA,
           type = is_depth ? GL_UNSIGNED_INT : GL_UNSIGNED_BYTE;
    /* Any bytes are valid S3TC blocks. */
    if (is_s3tc(shape->format))
        glCompressedTexImage2D(target, level, shape->format, width, height, 0,
                               DIVIDE_UP(width, 4) * DIVIDE_UP(height, 4) *
                                   (shape->format <= GL_COMPRESSED_RGBA_S3TC_DXT1_EXT ? 8 : 16),
                               texels);
    else if (target == GL_TEXTURE_1D)
        glTexImage1D(target, level, stored, width, border, format, type, texels);
    else if (target == GL_TEXTURE_3D)
        glTexImage3D(target, level, stored, width, height, depth, border, format, type, texels);
    else
        glTexImage2D(target, level, stored, width, height, border, format, type, texels);
}

/* Smooth and periodic. A portable texture is alike on every level too, so that a small difference in where it
 * is sampled stays small. */
static void upload(GLenum target, struct shape shape, bool portable)
{
    float phases[4];
    for (int level = 0;; level++) {
        if (!level || !portable)
            random_floats(phases, 4, 0, 1);
        upload_level(target, level, &shape, phases);
        if (shape.size[0] * shape.size[1] * shape.size[2] == 1 || target == GL_TEXTURE_RECTANGLE)
            return;
        for (int axis = 0; axis < 3; axis++)
            shape.size[axis] = MAX(shape.size[axis] / 2, 1);
    }
}

static struct shape choose_shape(GLenum target, bool portable)
{
    bool flat = target == GL_TEXTURE_2D || target == GL_TEXTURE_CUBE_MAP;
    struct shape shape = {.size = {(int)PICK(32, 32, 23), 1, 1}};
    if (!portable && target == GL_TEXTURE_2D && one_in(3))
        shape.size[0] = (int)PICK(256, 150);
    if (target != GL_TEXTURE_1D)
        shape.size[1] = target == GL_TEXTURE_CUBE_MAP ? shape.size[0] : (int)PICK(32, 29);
    if (target == GL_TEXTURE_3D)
        shape.size[2] = 16;
    shape.format =
        PICK(GL_RGBA8, GL_RGBA8, GL_RGB8, GL_LUMINANCE8, GL_LUMINANCE8_ALPHA8, GL_ALPHA8, GL_INTENSITY8);
    if (one_in(5) && strstr((const char *)glGetString(GL_EXTENSIONS), "GL_ARB_texture_float"))
        shape.format = PICK(GL_SRGB8_ALPHA8, GL_SLUMINANCE8, GL_RG8, GL_RGBA16, GL_R16F, GL_RGBA16F, GL_RG32F,
                            GL_RGB32F);
    if (scene_is_es())
        shape.format = GL_RGBA;
    if (portable || scene_is_es())
        return shape;
    if (flat && one_in(4))
        shape.format = random_int(GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_COMPRESSED_RGBA_S3TC_DXT5_EXT);
    else if (target != GL_TEXTURE_3D && target != GL_TEXTURE_CUBE_MAP && one_in(5))
        shape.format = GL_DEPTH_COMPONENT24;
    shape.border = !is_s3tc(shape.format) && target != GL_TEXTURE_RECTANGLE && one_in(10);
    return shape;
}

void scene_set_comparison(GLenum target, bool compares)
{
    glTexParameteri(target, GL_TEXTURE_COMPARE_MODE, compares ? GL_COMPARE_R_TO_TEXTURE : GL_NONE);
    glTexParameteri(target, GL_TEXTURE_COMPARE_FUNC,
                    one_in(4) ? random_int(GL_NEVER, GL_ALWAYS)
                              : (GLint)PICK(GL_LEQUAL, GL_LEQUAL, GL_GEQUAL));
    glTexParameteri(target, GL_DEPTH_TEXTURE_MODE, (GLint)PICK(GL_LUMINANCE, GL_INTENSITY, GL_ALPHA));
}

static void set_rectangle_sampling(void)
{
    const GLenum target = GL_TEXTURE_RECTANGLE;
    for (GLenum filter = GL_TEXTURE_MAG_FILTER; filter <= GL_TEXTURE_MIN_FILTER; filter++)
        glTexParameteri(target, filter, (GLint)PICK(GL_NEAREST, GL_LINEAR));
    for (GLenum axis = GL_TEXTURE_WRAP_S; axis <= GL_TEXTURE_WRAP_T; axis++)
        glTexParameteri(target, axis, (GLint)PICK(GL_CLAMP_TO_EDGE, GL_CLAMP, GL_CLAMP_TO_BORDER));
}

/* OpenGL ES 2.0 cannot leave out the smallest levels, which are unlike the others. Mesa's contexts have
 * version 3, which filters across the edges of a cube. */
static void set_es_sampling(GLenum target, bool portable)
{
    GLint filter = one_in(2) || (portable && target == GL_TEXTURE_CUBE_MAP) ? GL_NEAREST : GL_LINEAR;
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, portable || one_in(2) ? filter : GL_LINEAR_MIPMAP_LINEAR);
    for (GLenum axis = GL_TEXTURE_WRAP_S; axis <= GL_TEXTURE_WRAP_T; axis++)
        glTexParameteri(target, axis,
                        target == GL_TEXTURE_CUBE_MAP
                            ? GL_CLAMP_TO_EDGE
                            : (GLint)PICK(GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT));
}

static void create_texture(GLenum target, bool portable)
{
    float values[4];
    struct shape shape = choose_shape(target, portable);
    for (int face = 0; face < (target == GL_TEXTURE_CUBE_MAP ? 6 : 1); face++)
        upload(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)face : target, shape,
               portable);
    if (shape.format == GL_DEPTH_COMPONENT24)
        scene_set_comparison(target, one_in(2));
    if (target == GL_TEXTURE_RECTANGLE)
        return set_rectangle_sampling();
    if (scene_is_es())
        return set_es_sampling(target, portable);
    if (!portable && one_in(4)) {
        glTexParameterf(target, GL_TEXTURE_LOD_BIAS, random_float(-1, 3));
        glTexParameterf(target, GL_TEXTURE_MIN_LOD, random_float(-2, 1));
        glTexParameterf(target, GL_TEXTURE_MAX_LOD, random_float(1, 5));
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

static void set_coordinates(float scale)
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
    glScalef(scale, scale, 1);
    if (one_in(3)) {
        glRotatef(random_float(0, 90), 0, 0, 1);
        glMultMatrixf(
            (const float[16]){1, 0, 0, one_in(2) ? 0.1F : 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.2F, 0, 0, 1});
    }
    glMatrixMode(GL_MODELVIEW);
}

const GLenum scene_targets[SCENE_TARGETS] = {GL_TEXTURE_1D, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP, GL_TEXTURE_2D,
                                             GL_TEXTURE_RECTANGLE};

void scene_bind_texture(int unit, GLenum target, bool portable)
{
    GLuint name = 1 + SCENE_TARGETS * unit;
    for (const GLenum *other = scene_targets; *other != target; other++)
        name++;
    glDeleteTextures(1, &name);
    glBindTexture(target, name);
    create_texture(target, portable);
}

void scene_set_textures(bool portable)
{
    bool textured = false;
    for (GLenum unit = 0; unit < SCENE_UNITS; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        int drawn = random_int(0, 9), chosen = one_in(2 + 2 * (int)unit) ? MIN(drawn, 3) : -1;
        if (!portable && chosen >= 0 && drawn == 9)
            chosen = 4;
        for (int k = 0; k < SCENE_TARGETS; k++)
            set_enabled(scene_targets[k], k == chosen);
        if (chosen < 0)
            continue;
        GLenum target = scene_targets[chosen];
        scene_bind_texture((int)unit, target, portable);
        textured = true;
        set_environment();
        set_coordinates(target == GL_TEXTURE_RECTANGLE ? 25 : portable ? 1 : (float)PICK(1, 1, 1, 4, 20));
    }
    /* Mesa clamps what an environment makes even for a float target. */
    if (portable)
        glClampColor(GL_CLAMP_FRAGMENT_COLOR, textured ? GL_TRUE : GL_FIXED_ONLY);
}
