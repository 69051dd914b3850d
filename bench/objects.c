/* Static objects and levels of detail, beside the same scenes without them. Tile reuse is off throughout, so
 * that a saving is the extension's own. */
#include "harness/harness.h"

#include <EGL/egl.h>
#include <GL/firefly.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TURN 6.2831853F

enum { LEVELS = 4, MAX_SIDES = 224, COLUMNS = 8, CROWD = 128, CYCLE = 64 };
enum use { PLAIN, BRACKETED, VOUCHED };

struct variant {
    bool lists, translates;
    enum use use;
};

struct torus {
    struct vertex {
        float normal[3], position[3];
    } * vertices;
    GLuint *indices;
    GLsizei index_count, vertex_count;
    GLuint list;
};

static FireflyCommands firefly;
static struct torus toruses[LEVELS];

/* It has 4 * sides * sides triangles. */
static void make_torus(struct torus *torus, int sides)
{
    int rings = 2 * sides;
    torus->vertex_count = rings * sides;
    torus->index_count = 6 * torus->vertex_count;
    free(torus->vertices);
    free(torus->indices);
    torus->vertices = calloc(torus->vertex_count, sizeof *torus->vertices);
    GLuint *index = torus->indices = calloc(torus->index_count, sizeof *torus->indices);
    if (!torus->vertices || !index)
        errx(EXIT_FAILURE, "out of memory");
    for (int i = 0; i < torus->vertex_count; i++) {
        int ring = i / sides, side = i % sides;
        float around = TURN * (float)ring / (float)rings, over = TURN * (float)side / (float)sides;
        float radius = 0.7F + 0.3F * cosf(over);
        torus->vertices[i] =
            (struct vertex){{cosf(over) * cosf(around), cosf(over) * sinf(around), sinf(over)},
                            {radius * cosf(around), radius * sinf(around), 0.3F * sinf(over)}};
        static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
        for (int k = 0; k < 6; k++)
            *index++ = (ring + corners[k][0]) % rings * sides + (side + corners[k][1]) % sides;
    }
    glInterleavedArrays(GL_N3F_V3F, 0, torus->vertices);
    glNewList(torus->list = glGenLists(1), GL_COMPILE);
    glDrawElements(GL_TRIANGLES, torus->index_count, GL_UNSIGNED_INT, torus->indices);
    glEndList();
}

static void draw_torus(const struct variant *variant, const struct torus *torus)
{
    if (variant->lists)
        return glCallList(torus->list);
    glInterleavedArrays(GL_N3F_V3F, 0, torus->vertices);
    glDrawElements(GL_TRIANGLES, torus->index_count, GL_UNSIGNED_INT, torus->indices);
}

static void prepare_scene(const struct row *row)
{
    if (row->extension && !fireflyLoad(&firefly, eglGetProcAddress))
        errx(EXIT_FAILURE, "some of Firefly's extensions are hidden");
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_NORMALIZE);
    glEnable(GL_COLOR_MATERIAL);
}

static void prepare_static(const struct row *row)
{
    const struct variant *variant = row->data;
    prepare_scene(row);
    make_torus(&toruses[0], MAX_SIDES);
    make_torus(&toruses[1], 8);
    if (variant->use != PLAIN && variant->translates)
        firefly.ObjParameterf(1, GL_OBJ_TOLERANCE_FIREFLY, 1);
}

static void place(float x, float y, float z, float size, float tilt)
{
    glLoadIdentity();
    glTranslatef(x, y, z);
    glScalef(size, size, size);
    glRotatef(tilt, 1, 0.4F, 0);
}

static void draw_static(const struct row *row, int frame)
{
    const struct variant *variant = row->data;
    float time = (float)frame / 50;
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    place(640 + (variant->translates ? 200 * sinf(time) : 0),
          360 + (variant->translates ? 40 * cosf(time) : 0), 0, 250, -35);
    glColor3f(1, 0.7F, 0.2F);
    if (variant->use == PLAIN) {
        draw_torus(variant, &toruses[0]);
    } else if (variant->use == BRACKETED || !firefly.ReuseObj(1)) {
        firefly.BeginObj(GL_STATIC_OBJ_FIREFLY, 1);
        draw_torus(variant, &toruses[0]);
        firefly.EndObj();
    }
    place(640 + 180 * cosf(3 * time), 360 + 150 * sinf(3 * time), 400, 40, 90 * time);
    glColor3f(0.3F, 0.8F, 1);
    draw_torus(variant, &toruses[1]);
}

/* Returns the number of vertices that were drawn. */
static long draw_crowd_at(const struct variant *variant, int frame)
{
    long vertices = 0;
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (int member = 0; member < CROWD; member++) {
        int rank = member / COLUMNS, level = 0;
        place(2.5F * (float)(member % COLUMNS) - 8.75F, 0.6F * (float)rank - 3,
              -15 - 4 * (float)rank - (float)(frame % CYCLE) / 2, 1, (float)(frame + member));
        if (variant->use != PLAIN) {
            firefly.BeginObj(GL_DYNAMIC_OBJ_FIREFLY, member + 1);
            firefly.GetObjParameteriv(member + 1, GL_OBJ_LOD_LEVEL_FIREFLY, &level);
        }
        draw_torus(variant, &toruses[level]);
        if (variant->use != PLAIN)
            firefly.EndObj();
        vertices += toruses[level].vertex_count;
    }
    return vertices;
}

static void draw_crowd(const struct row *row, int frame) { draw_crowd_at(row->data, frame); }

/* Each level has half the edges of the last, from twice as far away, so edges keep their length in pixels. */
static void prepare_crowd(const struct row *row)
{
    const struct variant *variant = row->data;
    prepare_scene(row);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glFrustum(-0.64, 0.64, -0.36, 0.36, 1, 200);
    glMatrixMode(GL_MODELVIEW);
    for (int level = 0; level < LEVELS; level++)
        make_torus(&toruses[level], 32 >> level);
    if (variant->use == PLAIN)
        return;
    for (int member = 0; member < CROWD; member++)
        firefly.ObjLodDepths(member + 1, LEVELS - 1, (float[]){25, 50, 100});
    long vertices = 0;
    for (int frame = 0; frame < CYCLE; frame++)
        vertices += draw_crowd_at(variant, frame);
    fprintf(stderr, "%s draws %ld vertices a frame, in place of %d\n", row->name, vertices / CYCLE,
            CROWD * toruses[0].vertex_count);
}

#define ROW(name, scene, needed, ...)                                                                        \
    {                                                                                                        \
        name, prepare_##scene, draw_##scene, &(const struct variant){__VA_ARGS__}, .extension = (needed)     \
    }
#define STATIC_ROWS(name, ...)                                                                               \
    ROW(name "-redrawn", static, NULL, __VA_ARGS__),                                                         \
        ROW(name "-static", static, "GL_FIREFLY_object", __VA_ARGS__, .use = BRACKETED),                     \
        ROW(name "-vouched", static, "GL_FIREFLY_object", __VA_ARGS__, .use = VOUCHED)
#define CROWD_ROWS(name, ...)                                                                                \
    ROW(name "-finest", crowd, NULL, __VA_ARGS__),                                                           \
        ROW(name "-levels", crowd, "GL_FIREFLY_lod", __VA_ARGS__, .use = BRACKETED)

static const struct row rows[] = {
    STATIC_ROWS("still-list", .lists = true),
    STATIC_ROWS("still-arrays", .lists = false),
    STATIC_ROWS("translating-list", .lists = true, .translates = true),
    STATIC_ROWS("translating-arrays", .translates = true),
    CROWD_ROWS("crowd-list", .lists = true),
    CROWD_ROWS("crowd-arrays", .lists = false),
    {0},
};

int main(int argc, char **argv)
{
    setenv("FIREFLY_DEBUG", "no-tile-reuse", 0);
    return bench_main(argc, argv, (const struct row *const[]){rows, NULL});
}
