/* Times assembly programs: fragment programs over the whole target, and skinning. */
#include "harness/harness.h"

#include <GL/firefly.h>
#include <err.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXTURE_SIZE = 512, GRID = 256, BONE_COUNT = 24, MESH_SIZE = 256 };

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

struct recipe {
    const char *const *run;
    int instructions;
};

static char text[1 << 16];

static void make_texture(void)
{
    static uint32_t pixels[TEXTURE_SIZE * TEXTURE_SIZE];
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

static void write_fragment_program(const struct recipe *recipe)
{
    char *end = stpcpy(text, "!!ARBfp1.0 PARAM k[] = {program.env[0..4]}; TEMP a, b, c;");
    if (recipe->instructions == 1) {
        stpcpy(end, recipe->run == texture_run ? "TEX result.color, fragment.texcoord, texture[0], 2D; END"
                                               : "MUL result.color, fragment.color, k[0]; END");
        return;
    }
    end = stpcpy(end, "MUL a, fragment.color, k[0]; ADD b, fragment.texcoord, k[4];");
    const char *const *next = recipe->run;
    for (int i = 4; i < recipe->instructions; i++) {
        end = stpcpy(stpcpy(end, *next), ";");
        next = next[1] ? next + 1 : recipe->run;
    }
    stpcpy(end, "MAD a, b, k[3], a; MUL result.color, a, fragment.color; END");
}

static void load_program(GLenum target, GLenum format)
{
    glEnable(target);
    glBindProgramARB(target, 1);
    glProgramStringARB(target, format, strlen(text), text);
    if (glGetError())
        errx(EXIT_FAILURE, "%s", glGetString(GL_PROGRAM_ERROR_STRING_ARB));
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
}

static void prepare_sheet(const struct row *row)
{
    make_texture();
    write_fragment_program(row->data);
    load_program(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB);
}

static void prepare_arb_skin(UNUSED const struct row *row)
{
    make_mesh();
    stpcpy(text, arb_skinning);
    load_program(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB);
}

/* A driver without the vertex unit runs the twin, so that the two can be compared. */
static void prepare_unit_skin(const struct row *row)
{
    if (!strstr((const char *)glGetString(GL_EXTENSIONS), "GL_FIREFLY_vertex_unit")) {
        prepare_arb_skin(row);
        return;
    }
    FILE *file = fopen(VERTEX_SAMPLES "/skinning.vsh", "rb");
    if (!file)
        err(EXIT_FAILURE, "cannot read " VERTEX_SAMPLES "/skinning.vsh");
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    make_mesh();
    load_program(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY);
}

static float wobble_of(int frame) { return 0.1F * cosf(frame); }

static void draw_sheet(UNUSED const struct row *row, int frame)
{
    float wobble = wobble_of(frame);
    const float constants[5][4] = {{0.5F + wobble, 0.4F, 0.6F, 0.5F},
                                   {0.3F, 0.2F, 0.1F, 0.2F},
                                   {0.1F, 0.3F, 0.2F, 0.4F},
                                   {0.03F, 0.02F, 0.03F, 0.01F},
                                   {0.003F + wobble / 100, 0.002F, 0.1F, 0.1F}};
    for (int i = 0; i < 5; i++)
        glProgramEnvParameter4fvARB(GL_FRAGMENT_PROGRAM_ARB, i, constants[i]);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        float x = corner & 1, y = corner >> 1;
        glColor4f(x, y, 1 - x, 1 - y / 2);
        glTexCoord4f(2 * x + wobble, y, x - y, 1);
        glVertex2f(2 * x - 1, 2 * y - 1);
    }
    glEnd();
}

static void draw_skin(UNUSED const struct row *row, int frame)
{
    float wobble = wobble_of(frame);
    for (int bone = 0; bone < BONE_COUNT; bone++) {
        float sine = sinf(wobble * bone / 20), cosine = cosf(wobble * bone / 20);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 8 + 3 * bone, cosine, -sine, 0, 0);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 9 + 3 * bone, sine, cosine, 0, 0);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 10 + 3 * bone, 0, 0, 1, 0);
    }
    glClear(GL_COLOR_BUFFER_BIT);
    glColor3f(1, 0.8F, 0.6F);
    glDrawElements(GL_TRIANGLES, (GRID - 1) * (GRID - 1) * 6, GL_UNSIGNED_SHORT, NULL);
}

#define SHEET(name, run, instructions)                                                                       \
    {                                                                                                        \
        name, prepare_sheet, draw_sheet, .data = &(const struct recipe) { run, instructions }                \
    }

static const struct row rows[] = {
    SHEET("fragment-arithmetic-1", mixed_run, 1),
    SHEET("fragment-arithmetic-20", mixed_run, 20),
    SHEET("fragment-arithmetic-100", mixed_run, 100),
    SHEET("fragment-mad-100", mad_run, 100),
    SHEET("fragment-texture-1", texture_run, 1),
    SHEET("fragment-texture-20", texture_run, 20),
    SHEET("fragment-texture-100", texture_run, 100),
    {"skinning-arb", prepare_arb_skin, draw_skin, .width = MESH_SIZE, .height = MESH_SIZE},
    {"skinning-vertex-unit", prepare_unit_skin, draw_skin, .width = MESH_SIZE, .height = MESH_SIZE},
    {0},
};

int main(int argc, char **argv) { return bench_main(argc, argv, (const struct row *const[]){rows, NULL}); }
