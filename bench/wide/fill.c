/* The cost of a fragment: four depth-tested layers of large triangles, in perspective, back to front. Depth
 * is cleared between them, which keeps Firefly from skipping those that end up hidden. */
#include "wide.h"

enum { LAYERS = 4, CELLS = 4, TEXTURE_SIZE = 256, VOLUME_SIZE = 64, TEXTURE_REPEATS = 4 };

struct fill {
    bool flat, overdrawn, front_to_back, no_depth, depth_only, alpha_test, stencil, specular, shadow;
    bool reversed_depth, depth_clamp;
    int units, samples;
    GLenum color_format,
        depth_format; /* of a framebuffer object; 0 for RGBA8, and for 24 bits with stencil */
    GLenum target, format, filter, wrap; /* 0 for 2D, RGBA8, trilinear and repeat */
    float texel_scale;                   /* 0 for about a texel a pixel */
    float anisotropy, tilt;
    GLenum environment, combiner, fog, logic_operation, blend_equation;
    GLenum blend[2];
};

static void make_image(const struct fill *fill, int unit)
{
    if (!fill->target && !fill->shadow) {
        make_texture(1 + unit, fill->format ?: GL_RGBA8, TEXTURE_SIZE);
    } else if (fill->shadow) {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, 1024, 1024, 0, GL_DEPTH_COMPONENT,
                     GL_UNSIGNED_INT, make_pattern(1024, 1024, 0));
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_R_TO_TEXTURE);
    } else {
        GLenum target = fill->target;
        glTexParameteri(target, GL_GENERATE_MIPMAP, !fill->filter);
        const uint32_t *pixels = make_pattern(512, 512, 0);
        if (target == GL_TEXTURE_1D)
            glTexImage1D(target, 0, GL_RGBA8, 512, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        if (target == GL_TEXTURE_2D || target == GL_TEXTURE_RECTANGLE)
            glTexImage2D(target, 0, GL_RGBA8, 300, 200, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                         make_pattern(300, 200, 0));
        if (target == GL_TEXTURE_3D)
            glTexImage3D(target, 0, GL_RGBA8, VOLUME_SIZE, VOLUME_SIZE, VOLUME_SIZE, 0, GL_RGBA,
                         GL_UNSIGNED_BYTE, pixels);
        for (int face = 0; face < 6 && target == GL_TEXTURE_CUBE_MAP; face++)
            glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGBA8, 512, 512, 0, GL_RGBA,
                         GL_UNSIGNED_BYTE, make_pattern(512, 512, face));
    }
}

static void prepare_unit(const struct fill *fill, int unit)
{
    GLenum target = fill->target ?: GL_TEXTURE_2D, filter = fill->filter ?: GL_LINEAR_MIPMAP_LINEAR;
    glActiveTexture(GL_TEXTURE0 + unit);
    make_image(fill, unit);
    glEnable(target);
    bool nearest =
        filter == GL_NEAREST || filter == GL_NEAREST_MIPMAP_NEAREST || filter == GL_NEAREST_MIPMAP_LINEAR;
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, nearest ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, fill->wrap ?: GL_REPEAT);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, fill->wrap ?: GL_REPEAT);
    if (fill->anisotropy)
        glTexParameterf(target, GL_TEXTURE_MAX_ANISOTROPY_EXT, fill->anisotropy);
    if (fill->environment)
        glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, fill->environment);
    if (fill->combiner && unit == fill->units - 1) {
        glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE);
        glTexEnvi(GL_TEXTURE_ENV, GL_COMBINE_RGB, fill->combiner);
        glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE2_RGB, GL_PRIMARY_COLOR);
        glTexEnvi(GL_TEXTURE_ENV, GL_RGB_SCALE, fill->combiner == GL_MODULATE ? 2 : 1);
    }
}

static GLuint framebuffer; /* 0 if the row draws straight to the surface */

static void prepare_framebuffer(const struct row *row)
{
    const struct fill *fill = row->data;
    const GLenum formats[2] = {fill->color_format ?: GL_RGBA8, fill->depth_format ?: GL_DEPTH24_STENCIL8};
    GLuint buffers[2];
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(2, buffers);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, fill->samples, formats[i], row->width, row->height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, buffers[i]);
    }
}

static void prepare_projection(const struct fill *fill)
{
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    if (fill->reversed_depth) {
        glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
        glTranslatef(0, 0, 0.5F);
        glScalef(1, 1, -0.5F);
        glClearDepth(0);
        glDepthFunc(GL_GREATER);
    }
    /* With depth clamping, the near plane passes through the nearest layer. */
    const double near = fill->depth_clamp ? 4 : 1;
    if (fill->depth_clamp)
        glEnable(GL_DEPTH_CLAMP);
    glFrustum(-0.64 * near, 0.64 * near, -0.36 * near, 0.36 * near, near, 100);
    glMatrixMode(GL_MODELVIEW);
}

static void prepare(const struct row *row)
{
    const struct fill *fill = row->data;
    for (int unit = 0; unit < fill->units; unit++)
        prepare_unit(fill, unit);
    framebuffer = 0;
    if (fill->samples || fill->color_format || fill->depth_format)
        prepare_framebuffer(row);
    prepare_projection(fill);
    glShadeModel(fill->flat ? GL_FLAT : GL_SMOOTH);
    if (!fill->no_depth)
        glEnable(GL_DEPTH_TEST);
    if (fill->alpha_test) {
        glEnable(GL_ALPHA_TEST);
        glAlphaFunc(GL_GREATER, 0.3F);
    }
    if (fill->stencil) {
        glEnable(GL_STENCIL_TEST);
        glStencilFunc(GL_NOTEQUAL, LAYERS, 0xFF);
        glStencilOp(GL_KEEP, GL_DECR, GL_INCR);
    }
    if (fill->specular) {
        glEnable(GL_COLOR_SUM);
        glSecondaryColor3f(0.2F, 0.1F, 0);
    }
    if (fill->fog) {
        glEnable(GL_FOG);
        glFogi(GL_FOG_MODE, fill->fog);
        glFogf(GL_FOG_END, 9);
        glFogf(GL_FOG_DENSITY, 0.15F);
    }
    if (fill->blend[0] || fill->blend[1]) {
        glEnable(GL_BLEND);
        glBlendFunc(fill->blend[0], fill->blend[1]);
        glBlendEquation(fill->blend_equation ?: GL_FUNC_ADD);
    }
    if (fill->logic_operation) {
        glEnable(GL_COLOR_LOGIC_OP);
        glLogicOp(fill->logic_operation);
    }
}

/* `x` and `y` run from -1 to 1 across a layer. */
static void emit_vertex(const struct fill *fill, float x, float y, int layer, float drift)
{
    float scale = fill->texel_scale ?: 1, s = TEXTURE_REPEATS * scale * x + drift, t = 2.6F * scale * y;
    glColor4f(0.7F + 0.3F * x, 0.7F + 0.3F * y, 1 - 0.1F * layer, 0.6F + 0.2F * x);
    for (int unit = 0; unit < fill->units; unit++) {
        if (fill->target == GL_TEXTURE_CUBE_MAP)
            glMultiTexCoord3f(GL_TEXTURE0 + unit, 3 * x + drift, 2 * y, -1);
        else
            glMultiTexCoord3f(GL_TEXTURE0 + unit, 0.5F + s / (1 + unit), 0.5F + t / (1 + unit),
                              0.5F + 0.3F * x);
    }
    glVertex2f(0.8F * x, 0.52F * y);
}

static void draw(const struct row *row, int frame)
{
    const struct fill *fill = row->data;
    if (framebuffer)
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    if (fill->color_format == GL_SRGB8_ALPHA8)
        glEnable(GL_FRAMEBUFFER_SRGB);
    clear_frame(frame, GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glColorMask(!fill->depth_only, !fill->depth_only, !fill->depth_only, !fill->depth_only);
    for (int i = 0; i < LAYERS; i++) {
        int layer = fill->front_to_back ? i : LAYERS - 1 - i;
        float distance = 4 + 2 * layer;
        if (i && !fill->overdrawn && !fill->front_to_back)
            glClear(GL_DEPTH_BUFFER_BIT);
        glLoadIdentity();
        glScalef(distance, distance, distance);
        glTranslatef(0, 0, -1);
        glRotatef(-8 - fill->tilt, 1, 0, 0);
        glRotatef(3 * swing(frame + layer), 0, 0, 1);
        glScalef(1 + fill->tilt / 40, 1 + fill->tilt / 10, 1);
        for (int y = 0; y < CELLS; y++) {
            glBegin(GL_TRIANGLE_STRIP);
            for (int corner = 0; corner < 2 * (CELLS + 1); corner++)
                emit_vertex(fill, 2.0F * (corner >> 1) / CELLS - 1, 2.0F * (y + !(corner & 1)) / CELLS - 1,
                            layer, 0.1F * swing(frame) + 0.13F * layer);
            glEnd();
        }
    }
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    if (framebuffer) {
        glDisable(GL_FRAMEBUFFER_SRGB);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
        glBlitFramebuffer(0, 0, row->width, row->height, 0, 0, row->width, row->height, GL_COLOR_BUFFER_BIT,
                          GL_NEAREST);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    }
}

/* A row that draws no colour shows its stencil or its depths. */
static void reveal(const struct row *row)
{
    static GLushort depths[DEFAULT_WIDTH * DEFAULT_HEIGHT];
    const struct fill *fill = row->data;
    if (!fill->depth_only)
        return;
    glDisable(GL_DEPTH_TEST);
    if (fill->stencil) {
        glStencilFunc(GL_EQUAL, LAYERS, 0xFF);
        glRectf(-0.3F, -0.2F, 0.3F, 0.2F);
    } else {
        glReadPixels(0, 0, row->width, row->height, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, depths);
        show_pixels(GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, depths);
    }
}

#define FILL(title, ...)                                                                                     \
    {                                                                                                        \
        .name = "fill-" title, .prepare = prepare, .draw = draw, .reveal = reveal, .data = &(struct fill)    \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define FORMAT(title, internal_format) FILL("format-" title, .units = 1, .format = (internal_format))
/* A quarter of the layer lies inside the texture, so that both sides of its edge are timed. */
#define WRAP(title, mode) FILL("wrap-" title, .units = 1, .wrap = (mode), .texel_scale = 0.3F)
#define ALPHA_BLEND                                                                                          \
    {                                                                                                        \
        GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA                                                                 \
    }
#define BLEND(title, ...) FILL("blend-" title, .units = 1, .filter = GL_LINEAR, .blend = __VA_ARGS__)

const struct row fill_rows[] = {
    FILL("flat", .flat = true),
    FILL("smooth", .flat = false),
    FILL("smooth-no-depth", .no_depth = true),
    FILL("smooth-blended", .blend = ALPHA_BLEND),
    FILL("depth-only", .depth_only = true),
    FILL("overdrawn", .units = 1, .overdrawn = true),
    FILL("hidden", .units = 1, .front_to_back = true),
    FILL("filter-nearest", .units = 1, .filter = GL_NEAREST),
    FILL("filter-linear", .units = 1, .filter = GL_LINEAR),
    FILL("filter-nearest-mipmap-nearest", .units = 1, .filter = GL_NEAREST_MIPMAP_NEAREST, .texel_scale = 2),
    FILL("filter-linear-mipmap-nearest", .units = 1, .filter = GL_LINEAR_MIPMAP_NEAREST, .texel_scale = 2),
    FILL("filter-nearest-mipmap-linear", .units = 1, .filter = GL_NEAREST_MIPMAP_LINEAR, .texel_scale = 2),
    FILL("filter-trilinear", .units = 1, .texel_scale = 2),
    FILL("filter-magnified", .units = 1, .texel_scale = 0.2F),
    FILL("filter-anisotropic-2", .units = 1, .anisotropy = 2, .tilt = 50, .texel_scale = 5),
    FILL("filter-anisotropic-16", .units = 1, .anisotropy = 16, .tilt = 50, .texel_scale = 5),
    WRAP("repeat", GL_REPEAT),
    WRAP("clamp", GL_CLAMP),
    WRAP("edge", GL_CLAMP_TO_EDGE),
    WRAP("border", GL_CLAMP_TO_BORDER),
    WRAP("mirror", GL_MIRRORED_REPEAT),
    FILL("units-1", .units = 1),
    FILL("units-2", .units = 2),
    FILL("units-3", .units = 3),
    FILL("units-4", .units = 4),
    FORMAT("rgb", GL_RGB8),
    FORMAT("luminance", GL_LUMINANCE8),
    FORMAT("dxt1", GL_COMPRESSED_RGB_S3TC_DXT1_EXT),
    FORMAT("srgb", GL_SRGB8_ALPHA8),
    FORMAT("rg", GL_RG8),
    FORMAT("16-bit", GL_RGBA16),
    FORMAT("half", GL_RGBA16F),
    FORMAT("float", GL_RGBA32F),
    FORMAT("red-float", GL_R32F),
    FILL("environment-replace", .units = 1, .environment = GL_REPLACE),
    FILL("environment-decal", .units = 1, .environment = GL_DECAL),
    FILL("environment-blend", .units = 1, .environment = GL_BLEND),
    FILL("environment-add", .units = 1, .environment = GL_ADD),
    FILL("combine-modulate-2x", .units = 2, .combiner = GL_MODULATE),
    FILL("combine-interpolate", .units = 2, .combiner = GL_INTERPOLATE),
    FILL("combine-add-signed", .units = 2, .combiner = GL_ADD_SIGNED),
    FILL("combine-dot3", .units = 2, .combiner = GL_DOT3_RGB),
    FILL("texture-1d", .units = 1, .target = GL_TEXTURE_1D, .filter = GL_LINEAR),
    FILL("texture-any-size", .units = 1, .target = GL_TEXTURE_2D),
    FILL("texture-rectangle", .units = 1, .target = GL_TEXTURE_RECTANGLE, .filter = GL_LINEAR,
         .wrap = GL_CLAMP_TO_EDGE, .texel_scale = 80),
    FILL("texture-cube", .units = 1, .target = GL_TEXTURE_CUBE_MAP, .filter = GL_LINEAR,
         .wrap = GL_CLAMP_TO_EDGE),
    FILL("texture-cube-trilinear", .units = 1, .target = GL_TEXTURE_CUBE_MAP, .wrap = GL_CLAMP_TO_EDGE),
    FILL("texture-3d", .units = 1, .target = GL_TEXTURE_3D, .filter = GL_LINEAR),
    FILL("shadow-nearest", .units = 1, .shadow = true, .filter = GL_NEAREST, .wrap = GL_CLAMP_TO_EDGE,
         .texel_scale = 0.14F),
    FILL("shadow-linear", .units = 1, .shadow = true, .filter = GL_LINEAR, .wrap = GL_CLAMP_TO_EDGE,
         .texel_scale = 0.14F),
    FILL("specular", .units = 1, .specular = true),
    FILL("fog-linear", .units = 1, .fog = GL_LINEAR),
    FILL("fog-exp", .units = 1, .fog = GL_EXP),
    FILL("fog-exp2", .units = 1, .fog = GL_EXP2),
    BLEND("alpha", ALPHA_BLEND),
    BLEND("premultiplied", {GL_ONE, GL_ONE_MINUS_SRC_ALPHA}),
    BLEND("add", {GL_ONE, GL_ONE}),
    BLEND("alpha-add", {GL_SRC_ALPHA, GL_ONE}),
    BLEND("multiply", {GL_DST_COLOR, GL_ZERO}),
    BLEND("multiply-2x", {GL_DST_COLOR, GL_SRC_COLOR}),
    BLEND("max", {GL_ONE, GL_ONE}, .blend_equation = GL_MAX),
    FILL("logic-xor", .flat = true, .logic_operation = GL_XOR),
    FILL("alpha-test", .units = 1, .alpha_test = true),
    FILL("stencil", .stencil = true),
    FILL("stencil-only", .stencil = true, .depth_only = true),
    FILL("multisample-4", .samples = 4),
    FILL("multisample-4-blended", .samples = 4, .units = 1, .blend = ALPHA_BLEND),
    BLEND("srgb", ALPHA_BLEND, .color_format = GL_SRGB8_ALPHA8),
    BLEND("half", ALPHA_BLEND, .color_format = GL_RGBA16F),
    BLEND("float", ALPHA_BLEND, .color_format = GL_RGBA32F),
    FILL("depth-float", .depth_format = GL_DEPTH32F_STENCIL8),
    FILL("depth-clamp", .depth_clamp = true),
    FILL("clip-control", .depth_format = GL_DEPTH32F_STENCIL8, .reversed_depth = true),
    FILL("clip-control-multisample-4", .depth_format = GL_DEPTH32F_STENCIL8, .reversed_depth = true,
         .samples = 4),
    {0},
};
