/* Times assembly programs on whichever driver answers: run it plainly, and then under `firefly run`.
 *
 *     programs [NAME]...
 *
 * It prints the name, frames per second and renderer of each scene, separated by tabs. Every frame differs
 * from the one before and is read back whole, so no driver can skip work. */
#define GL_GLEXT_PROTOTYPES
#include "util/clock.h"
#include "util/macros.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/firefly.h>
#include <GL/glext.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 1280, HEIGHT = 720, TEXTURE_SIZE = 512, GRID = 256, BONE_COUNT = 24, MESH_SIZE = 256 };

/* The twin of shaders/vertex/skinning.vsh. */
#define SKIN_BONE(lane)                                                                                      \
    "ARL address.x, rows." lane "; MAD r0, bones[address.x], weights." lane ", r0;"                          \
    "MAD r1, bones[address.x + 1], weights." lane ", r1; MAD r2, bones[address.x + 2], weights." lane        \
    ", r2;"
/* clang-format off */
static const char arb_skinning[] =
    "!!ARBvp1.0 PARAM mvp[] = {state.matrix.mvp}; PARAM bones[] = {program.env[8..94]};"
    "ATTRIB weights = vertex.attrib[1]; ADDRESS address; TEMP r0, r1, r2, rows, t;"
    "MUL rows, vertex.attrib[7], 3; MOV r0, 0; MOV r1, 0; MOV r2, 0;"
    SKIN_BONE("x") SKIN_BONE("y") SKIN_BONE("z") SKIN_BONE("w")
    "DP3 t.x, vertex.normal, r0; DP3 t.y, vertex.normal, r1; DP3 t.z, vertex.normal, r2;"
    "DP3 t.w, t, t; RSQ t.w, t.w; MUL t, t, t.w; DP3 t.x, t, state.matrix.modelview.row[2];"
    "MAX t.x, t.x, 0; MAD t.x, t.x, 0.75, 0.25; MUL result.color.xyz, vertex.color, t.x;"
    "MOV result.color.w, vertex.color;"
    "DP4 t.x, vertex.position, r0; DP4 t.y, vertex.position, r1; DP4 t.z, vertex.position, r2;"
    "MOV t.w, vertex.position; DP4 result.position.x, t, mvp[0]; DP4 result.position.y, t, mvp[1];"
    "DP4 result.position.z, t, mvp[2]; DP4 result.position.w, t, mvp[3]; END";
/* clang-format on */

/* Fragment programs repeat one of these runs of instructions. Each result is used, and depends on the pixel.
 */
static const char *const mad_run[] = {
    "MAD a, a, k[0], k[1]", "MAD b, a, k[2], b", "MAD a, b.yzwx, k[3], a", "MAD b, b, a, k[1]", NULL,
};
static const char *const mixed_run[] = {
    "MAD b, a, k[0], b",
    "DP3 c.x, b, b",
    "RSQ c.x, c.x",
    "MUL b.xyz, b, c.x",
    "DP3_SAT c.y, b, k[1]",
    "LRP a, c.y, a, k[2]",
    "SUB c, a, b.yzxw",
    "CMP b, c, a, b",
    "MAX c, c, k[3]",
    "MAD_SAT a, c, k[1], a",
    NULL,
};
static const char *const texture_run[] = {"TEX c, b, texture[0], 2D", "MAD a, c, k[3], a",
                                          "ADD b.xy, b, k[4]", NULL};

static const struct scene {
    const char *name;
    const char *const *run; /* NULL for skinning */
    int instructions;
    bool vertex_unit;
} scenes[] = {
    {"fragment-arithmetic-1", .run = mixed_run, .instructions = 1},
    {"fragment-arithmetic-20", .run = mixed_run, .instructions = 20},
    {"fragment-arithmetic-100", .run = mixed_run, .instructions = 100},
    {"fragment-mad-100", .run = mad_run, .instructions = 100},
    {"fragment-texture-1", .run = texture_run, .instructions = 1},
    {"fragment-texture-20", .run = texture_run, .instructions = 20},
    {"fragment-texture-100", .run = texture_run, .instructions = 100},
    {"skinning-arb", .vertex_unit = false},
    {"skinning-vertex-unit", .vertex_unit = true},
};

static char text[1 << 16];
static uint32_t pixels[WIDTH * HEIGHT];

static _Noreturn void give_up(const char *reason)
{
    fprintf(stderr, "programs: %s\n", reason);
    exit(EXIT_FAILURE);
}

static void open_context(void)
{
    static const EGLint wanted[] = {EGL_SURFACE_TYPE,
                                    EGL_PBUFFER_BIT,
                                    EGL_RENDERABLE_TYPE,
                                    EGL_OPENGL_BIT,
                                    EGL_RED_SIZE,
                                    8,
                                    EGL_ALPHA_SIZE,
                                    8,
                                    EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EGLConfig config;
    EGLint count = 0;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &count) || !count)
        give_up("no surfaceless EGL display offers OpenGL");
    EGLSurface surface =
        eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE});
    if (!eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, NULL)))
        give_up("cannot make a context");
}

static void make_texture(void)
{
    for (int i = 0; i < TEXTURE_SIZE * TEXTURE_SIZE; i++)
        pixels[i] = (uint32_t)mrand48();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 pixels);
}

/* A grid of triangles so small that their vertices are most of the work. */
static void make_mesh(void)
{
    static struct vertex {
        float position[3], normal[3], weights[4], bones[4];
    } vertices[GRID * GRID];
    static GLushort indices[(GRID - 1) * (GRID - 1) * 6];
    GLushort *index = indices;
    for (int y = 0; y < GRID; y++) {
        for (int x = 0; x < GRID; x++) {
            float u = (float)x / GRID, v = (float)y / GRID, bone = floorf(u * (BONE_COUNT - 3));
            vertices[y * GRID + x] = (struct vertex){{1.6F * u - 0.8F, 1.6F * v - 0.8F, 0},
                                                     {u, v, 1},
                                                     {v / 2, (1 - v) / 2, u / 2, (1 - u) / 2},
                                                     {bone, bone + 1, bone + 2, bone + 3}};
            for (int corner = 0; corner < 6 && x && y; corner++)
                *index++ = y * GRID + x - (int[]){0, 1, GRID, GRID, 1, GRID + 1}[corner];
        }
    }
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    glVertexPointer(3, GL_FLOAT, sizeof *vertices, NULL);
    glNormalPointer(GL_FLOAT, sizeof *vertices, (void *)offsetof(struct vertex, normal));
    glVertexAttribPointerARB(1, 4, GL_FLOAT, GL_FALSE, sizeof *vertices,
                             (void *)offsetof(struct vertex, weights));
    glVertexAttribPointerARB(7, 4, GL_FLOAT, GL_FALSE, sizeof *vertices,
                             (void *)offsetof(struct vertex, bones));
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY);
    glEnableVertexAttribArrayARB(1);
    glEnableVertexAttribArrayARB(7);
}

static void write_fragment_program(const struct scene *scene)
{
    char *end = stpcpy(text, "!!ARBfp1.0 PARAM k[] = {program.env[0..4]}; TEMP a, b, c;");
    if (scene->instructions == 1) {
        stpcpy(end, scene->run == texture_run ? "TEX result.color, fragment.texcoord, texture[0], 2D; END"
                                              : "MUL result.color, fragment.color, k[0]; END");
        return;
    }
    end = stpcpy(end, "MUL a, fragment.color, k[0]; ADD b, fragment.texcoord, k[4];");
    const char *const *next = scene->run;
    for (int i = 3; i < scene->instructions; i++) {
        end = stpcpy(stpcpy(end, *next), ";");
        next = next[1] ? next + 1 : scene->run;
    }
    stpcpy(end, "MAD result.color, b, k[3], a; END");
}

static void load_program(const struct scene *scene)
{
    if (scene->run) {
        write_fragment_program(scene);
    } else if (scene->vertex_unit) {
        FILE *file = fopen(VERTEX_SAMPLES "/skinning.vsh", "rb");
        if (!file)
            give_up("cannot read " VERTEX_SAMPLES "/skinning.vsh");
        text[fread(text, 1, sizeof text - 1, file)] = 0;
        fclose(file);
    } else {
        stpcpy(text, arb_skinning);
    }
    GLenum target = scene->run ? GL_FRAGMENT_PROGRAM_ARB : GL_VERTEX_PROGRAM_ARB;
    glDisable(scene->run ? GL_VERTEX_PROGRAM_ARB : GL_FRAGMENT_PROGRAM_ARB);
    glEnable(target);
    glBindProgramARB(target, 1 + scene - scenes);
    glProgramStringARB(
        target, scene->vertex_unit ? GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY : GL_PROGRAM_FORMAT_ASCII_ARB,
        strlen(text), text);
    if (glGetError())
        give_up((const char *)glGetString(GL_PROGRAM_ERROR_STRING_ARB));
}

static void draw_sheet(float wobble)
{
    const float constants[5][4] = {{0.5F + wobble, 0.4F, 0.6F, 0.5F},
                                   {0.3F, 0.2F, 0.1F, 0.2F},
                                   {0.1F, 0.3F, 0.2F, 0.4F},
                                   {0.03F, 0.02F, 0.03F, 0.01F},
                                   {0.003F + wobble / 100, 0.002F, 0.1F, 0.1F}};
    for (int i = 0; i < 5; i++)
        glProgramEnvParameter4fvARB(GL_FRAGMENT_PROGRAM_ARB, i, constants[i]);
    glViewport(0, 0, WIDTH, HEIGHT);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        float x = corner & 1, y = corner >> 1;
        glColor4f(x, y, 1 - x, 1 - y / 2);
        glTexCoord4f(2 * x + wobble, y, x - y, 1);
        glVertex2f(2 * x - 1, 2 * y - 1);
    }
    glEnd();
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static void draw_skin(float wobble)
{
    for (int bone = 0; bone < BONE_COUNT; bone++) {
        float sine = sinf(wobble * bone / 20), cosine = cosf(wobble * bone / 20);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 8 + 3 * bone, cosine, -sine, 0, 0);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 9 + 3 * bone, sine, cosine, 0, 0);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 10 + 3 * bone, 0, 0, 1, 0);
    }
    glViewport(0, 0, MESH_SIZE, MESH_SIZE);
    glColor3f(1, 0.8F, 0.6F);
    glDrawElements(GL_TRIANGLES, (GRID - 1) * (GRID - 1) * 6, GL_UNSIGNED_SHORT, NULL);
    glReadPixels(0, 0, MESH_SIZE, MESH_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static double measure(const struct scene *scene)
{
    enum { WARM_UP_FRAMES = 3 };
    load_program(scene);
    int64_t start = clock_now();
    int frames = -WARM_UP_FRAMES;
    do {
        if (frames == 0)
            start = clock_now();
        (scene->run ? draw_sheet : draw_skin)(0.1F * sinf(frames++));
    } while (frames <= 0 || clock_now() - start < NANOSECONDS_PER_SECOND);
    if (glGetError())
        give_up("drawing raised an OpenGL error");
    return (double)frames * NANOSECONDS_PER_SECOND / (clock_now() - start);
}

int main(int argc, char **argv)
{
    bool chosen[ARRAY_COUNT(scenes)] = {0};
    for (int i = 1; i < argc; i++) {
        size_t k = 0;
        while (strcmp(argv[i], scenes[k].name) != 0)
            if (++k == ARRAY_COUNT(scenes))
                give_up("an argument names no scene; run without arguments to see them all");
        chosen[k] = true;
    }
    open_context();
    make_texture();
    make_mesh();
    bool have_unit = strstr((const char *)glGetString(GL_EXTENSIONS), "GL_FIREFLY_vertex_unit");
    for (size_t i = 0; i < ARRAY_COUNT(scenes); i++)
        if ((argc == 1 || chosen[i]) && (have_unit || !scenes[i].vertex_unit))
            printf("%s\t%.1f\t%s\n", scenes[i].name, measure(&scenes[i]), glGetString(GL_RENDERER));
    return EXIT_SUCCESS;
}
