#include "cli/paper/scenes.h"

#include "util/log.h"
#include "util/macros.h"

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/firefly.h>
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { FRAMES = 8, TEXTURE_SIZE = 64 };

/* The command does not link GL, since a machine may have only some of its libraries. */
static __typeof__(&eglGetProcAddress) find;
#define GL(name) ((__typeof__(&gl##name))find("gl" #name))
#define EGL(name) ((__typeof__(&egl##name))find("egl" #name))

struct part {
    float place[3], radii[3];
};

struct vertex {
    float position[3], normal[3];
};

/* u and v run from 0 to 1. */
typedef struct vertex surface(float u, float v);

static struct vertex sphere(float u, float v)
{
    float ring = sinf(v * M_PI), x = ring * cosf(u * 2 * M_PI), y = -cosf(v * M_PI),
          z = -ring * sinf(u * 2 * M_PI);
    return (struct vertex){{x, y, z}, {x, y, z}};
}

static struct vertex hills(float u, float v)
{
    float across = 11 * u, along = 9 * v;
    return (struct vertex){{2 * u - 1, 2 * v - 1, 0.09F * sinf(across) * cosf(along)},
                           {-0.5F * cosf(across) * cosf(along), 0.4F * sinf(across) * sinf(along), 1}};
}

static void draw_surface(surface *at, int segments)
{
    for (int row = 0; row < segments; row++) {
        GL(Begin)(GL_QUAD_STRIP);
        for (int i = 0; i < 2 * (segments + 1); i++) {
            int column = i / 2;
            struct vertex vertex = at((float)column / segments, (float)(row + 1 - i % 2) / segments);
            GL(Normal3fv)(vertex.normal);
            GL(Vertex3fv)(vertex.position);
        }
        GL(End)();
    }
}

static void light(float red, float green, float blue)
{
    static const GLenum switches[] = {GL_LIGHTING, GL_LIGHT0, GL_NORMALIZE, GL_COLOR_MATERIAL};
    for (size_t i = 0; i < ARRAY_COUNT(switches); i++)
        GL(Enable)(switches[i]);
    GL(Color3f)(red, green, blue);
}

static void draw_parts(const struct scene *scene, const struct part *parts, size_t count)
{
    for (const struct part *part = parts; part < parts + count; part++) {
        GL(PushMatrix)();
        GL(Translatef)(part->place[0], part->place[1], part->place[2]);
        GL(Scalef)(part->radii[0], part->radii[1], part->radii[2]);
        draw_surface(sphere, scene->detail);
        GL(PopMatrix)();
    }
}

static void draw_man(const struct scene *scene)
{
    static const struct part parts[] = {
        {{0, 0.8F}, {0.13F, 0.16F, 0.13F}},      {{0, 0.25F}, {0.24F, 0.42F, 0.15F}},
        {{-0.3F, 0.22F}, {0.07F, 0.38F, 0.07F}}, {{0.3F, 0.22F}, {0.07F, 0.38F, 0.07F}},
        {{-0.12F, -0.5F}, {0.1F, 0.48F, 0.1F}},  {{0.12F, -0.5F}, {0.1F, 0.48F, 0.1F}}};
    light(0.9F, 0.7F, 0.55F);
    draw_parts(scene, parts, ARRAY_COUNT(parts));
}

static void draw_venus(const struct scene *scene)
{
    static const struct part parts[] = {{{0.03F, 0.8F}, {0.13F, 0.17F, 0.14F}},
                                        {{0, 0.3F}, {0.26F, 0.36F, 0.17F}},
                                        {{-0.03F, -0.4F}, {0.3F, 0.56F, 0.22F}}};
    light(0.95F, 0.93F, 0.88F);
    draw_parts(scene, parts, ARRAY_COUNT(parts));
}

static void draw_cow(const struct scene *scene)
{
    static const struct part parts[] = {{{0, 0.15F}, {0.7F, 0.36F, 0.3F}},
                                        {{0.8F, 0.4F}, {0.25F, 0.17F, 0.16F}},
                                        {{-0.45F, -0.35F, 0.15F}, {0.08F, 0.35F, 0.08F}},
                                        {{0.42F, -0.35F, 0.15F}, {0.08F, 0.35F, 0.08F}},
                                        {{-0.3F, -0.35F, -0.15F}, {0.08F, 0.35F, 0.08F}},
                                        {{0.27F, -0.35F, -0.15F}, {0.08F, 0.35F, 0.08F}}};
    light(0.7F, 0.5F, 0.35F);
    draw_parts(scene, parts, ARRAY_COUNT(parts));
}

static void draw_dolphins(const struct scene *scene)
{
    static const struct part parts[] = {
        {{0}, {0.6F, 0.16F, 0.14F}}, {{0, 0.17F}, {0.09F, 0.13F, 0.02F}}, {{-0.62F}, {0.06F, 0.18F, 0.05F}}};
    light(0.45F, 0.65F, 0.9F);
    GL(Translatef)(-0.6F, -1.1F, 0);
    for (int dolphin = 0; dolphin < 3; dolphin++) {
        GL(Translatef)(0.3F, 0.55F, 0);
        draw_parts(scene, parts, ARRAY_COUNT(parts));
    }
}

static void draw_jet(const struct scene *scene)
{
    static const struct part parts[] = {
        {{0}, {1.2F, 0.2F, 0.2F}}, {{0}, {0.32F, 1, 0.05F}}, {{-0.95F}, {0.16F, 0.45F, 0.04F}}};
    light(0.85F, 0.85F, 0.3F);
    GL(Enable)(GL_FOG);
    GL(Fogf)(GL_FOG_DENSITY, 0.05F);
    draw_parts(scene, parts, ARRAY_COUNT(parts));
}

static void draw_terrain(const struct scene *scene)
{
    light(0.45F, 0.75F, 0.35F);
    GL(Rotatef)(-45, 1, 0, 0);
    draw_surface(hills, scene->detail);
}

static void bind_tiles(GLuint name, GLenum format, int shift)
{
    GLubyte texels[TEXTURE_SIZE][TEXTURE_SIZE];
    GL(Enable)(GL_TEXTURE_2D);
    bool exists = GL(IsTexture)(name);
    GL(BindTexture)(GL_TEXTURE_2D, name);
    if (exists)
        return;
    for (int y = 0; y < TEXTURE_SIZE; y++)
        for (int x = 0; x < TEXTURE_SIZE; x++)
            texels[y][x] = (x + shift) % 16 < 3 || (y + shift) % 16 < 3 ? 90 : 230;
    GL(TexImage2D)
    (GL_TEXTURE_2D, 0, format, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_LUMINANCE, GL_UNSIGNED_BYTE, texels);
    GL(TexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
}

static void draw_box(int segments)
{
    static const float turns[][4] = {{90, 0, 1}, {90, 0, 1}, {90, 0, 1}, {90, 1, 0}, {180, 1, 0}, {0, 1, 0}};
    GL(PushMatrix)();
    GL(Rotatef)(30, 1, 1, 0);
    for (size_t face = 0; face < ARRAY_COUNT(turns); face++) {
        GL(Normal3f)(0, 0, 1);
        GL(Begin)(GL_QUADS);
        for (int i = 0; i < 4 * segments * segments; i++) {
            int column = i / 4 % segments + (i + 1) / 2 % 2, row = i / 4 / segments + i / 2 % 2;
            float s = (float)column / segments, t = (float)row / segments;
            GL(TexCoord2f)(s, t);
            GL(Vertex3f)(s - 0.5F, t - 0.5F, 0.5F);
        }
        GL(End)();
        GL(Rotatef)(turns[face][0], turns[face][1], turns[face][2], 0);
    }
    GL(PopMatrix)();
}

static void draw_crate(const struct scene *scene)
{
    light(1, 0.75F, 0.4F);
    bind_tiles(1, GL_RGB5, 0);
    draw_box(scene->detail);
}

/* The texture, less a shifted copy of itself. */
static void draw_emboss(const struct scene *scene)
{
    light(0.7F, 0.85F, 1);
    bind_tiles(1, GL_LUMINANCE8, 0);
    draw_box(scene->detail);
    GL(Enable)(GL_BLEND);
    GL(BlendEquation)(GL_FUNC_REVERSE_SUBTRACT);
    GL(BlendFunc)(GL_SRC_ALPHA, GL_ONE);
    GL(DepthFunc)(GL_LEQUAL);
    GL(Color4f)(1, 1, 1, 0.4F);
    bind_tiles(2, GL_LUMINANCE8, 1);
    draw_box(scene->detail);
    GL(Disable)(GL_BLEND);
}

/* Only the last two columns were tuned, to give each scene a load like its original's. */
const struct scene scenes[SCENE_COUNT] = {
    {"Man", "balanced", {52.69, 56.46}, false, draw_man, 6, 1.21F},
    {"Map", "balanced", {54.07, 50.65}, false, draw_terrain, 24, 1.06F},
    {"Venus", "balanced", {56.31, 55.22}, false, draw_venus, 8, 1.15F},
    {"Dolphins", "vertex", {36.77, 64.37}, true, draw_dolphins, 7, 1.16F},
    {"Cow", "vertex", {28.96, 59.75}, false, draw_cow, 9, 1.04F},
    {"Little Jet", "pixel", {89.40, 10.97}, true, draw_jet, 4, 1.27F},
    {"gTrn", "pixel", {79.61, 12.14}, false, draw_terrain, 12, 1.6F},
    {"Lesson6", "pixel", {92.60, 13.16}, true, draw_crate, 3, 1.3F},
    {"Emboss", "pixel", {91.34, 17.16}, false, draw_emboss, 3, 1.19F},
};

static bool open_context(void)
{
    static const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_DEPTH_SIZE, 24, EGL_NONE};
    static const EGLint size[] = {EGL_WIDTH, SCENE_WIDTH, EGL_HEIGHT, SCENE_HEIGHT, EGL_NONE};
    void *library = dlopen("libEGL.so.1", RTLD_LAZY);
    find = library ? (__typeof__(find))dlsym(library, "eglGetProcAddress") : NULL;
    EGLDisplay display = find ? EGL(GetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL) : NULL;
    EGLConfig config;
    EGLint count = 0;
    if (!display || !EGL(Initialize)(display, NULL, NULL) || !EGL(BindAPI)(EGL_OPENGL_API) ||
        !EGL(ChooseConfig)(display, wanted, &config, 1, &count) || !count)
        return false;
    EGLSurface pbuffer = EGL(CreatePbufferSurface)(display, config, size);
    EGLContext context = EGL(CreateContext)(display, config, EGL_NO_CONTEXT, NULL);
    return pbuffer && context && EGL(MakeCurrent)(display, pbuffer, pbuffer, context) &&
           strstr((const char *)GL(GetString)(GL_RENDERER), "Firefly");
}

static bool save_picture(const char *path)
{
    static GLubyte pixels[SCENE_HEIGHT][SCENE_WIDTH][3];
    GL(ReadPixels)(0, 0, SCENE_WIDTH, SCENE_HEIGHT, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    FILE *file = fopen(path, "wb");
    bool good = file && fprintf(file, "P6 %d %d 255\n", SCENE_WIDTH, SCENE_HEIGHT) > 0;
    for (int y = SCENE_HEIGHT - 1; good && y >= 0; y--)
        good = fwrite(pixels[y], sizeof pixels[y], 1, file);
    good &= file && !fclose(file);
    if (!good)
        log_line("cannot write %s: %s", path, strerror(errno));
    return good;
}

bool scene_render(const struct scene *scene, const char *picture_path)
{
    if (!open_context()) {
        log_line("Firefly does not answer through EGL; `firefly info` says why");
        return false;
    }
    GL(MatrixMode)(GL_PROJECTION);
    GL(Frustum)(-0.4, 0.4, -0.3, 0.3, 1, 10);
    GL(MatrixMode)(GL_MODELVIEW);
    GL(Enable)(GL_DEPTH_TEST);
    GL(Enable)(GL_CULL_FACE);
    GLuint object;
    GL(GenObjsFIREFLY)(1, &object);
    for (int frame = 0; frame < FRAMES; frame++) {
        GL(Clear)(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        GL(LoadIdentity)();
        GL(Translatef)(0, 0, -4);
        GL(Rotatef)(scene->moves ? 4.0F * frame : 0, 0.5F, 1, 0.3F);
        GL(Scalef)(scene->size, scene->size, scene->size);
        /* The paper's frames got longer, not shorter, so its savings are those of gating, and not of
         * buffering. */
        GL(BeginObjFIREFLY)(GL_DYNAMIC_OBJ_FIREFLY, object);
        scene->draw(scene);
        GL(EndObjFIREFLY)();
        GL(HaltFIREFLY)();
        GL(Finish)();
    }
    return save_picture(picture_path);
}
