/* The cost of a vertex and of a primitive: copies of a bumpy grid, turning a little each frame. */
#include "wide.h"

enum { COLUMNS = 80, ROWS = 48, VERTICES = (COLUMNS + 1) * (ROWS + 1), MOST_INDICES = COLUMNS * ROWS * 6 };
enum { GRID_LIST = 1 };

enum path { ARRAYS, IMMEDIATE, LIST, BUFFER };

struct geometry {
    enum path path;
    enum { TRIANGLES, LINES, POINTS } shape;
    float area; /* of half a cell, in pixels; 0 for 10 */
    int copies; /* 0 for 8 */
    int lights, clip_planes;
    bool spots, two_sided, textured, culled, wireframe, smooth, stippled, sprites, crosses_near_plane;
    GLenum generation;
    float width;
};

static struct vertex {
    float position[3], normal[3], coordinates[2];
    GLubyte color[4];
} vertices[VERTICES];
static GLushort indices[MOST_INDICES];
static int index_count;

static void make_grid(const struct geometry *geometry)
{
    static const struct {
        int count, steps[6];
    } cells[] = {[TRIANGLES] = {6, {0, 1, COLUMNS + 1, COLUMNS + 1, 1, COLUMNS + 2}},
                 [LINES] = {4, {0, 1, 0, COLUMNS + 1}},
                 [POINTS] = {1, {0}}};
    float side = sqrtf(2 * (geometry->area ?: 10));
    index_count = 0;
    for (int y = 0, i = 0; y <= ROWS; y++) {
        for (int x = 0; x <= COLUMNS; x++, i++) {
            float slope_x = 0.6F * cosf(x / 4.0F), slope_y = -0.6F * sinf(y / 3.0F);
            float scale = 1 / sqrtf(slope_x * slope_x + slope_y * slope_y + 1);
            vertices[i] = (struct vertex){{side * (x - 0.5F * COLUMNS), side * (y - 0.5F * ROWS),
                                           4 * sinf(x / 4.0F) + 3 * cosf(y / 3.0F)},
                                          {-slope_x * scale, -slope_y * scale, scale},
                                          {x * side / 200, y * side / 200},
                                          {90 + 2 * x, 110 + 3 * y, 250 - 2 * x, 255}};
            for (int k = 0; k < cells[geometry->shape].count && x < COLUMNS && y < ROWS; k++)
                indices[index_count++] = i + cells[geometry->shape].steps[k];
        }
    }
}

static void submit(const struct geometry *geometry, enum path path)
{
    static const GLenum modes[] = {[TRIANGLES] = GL_TRIANGLES, [LINES] = GL_LINES, [POINTS] = GL_POINTS};
    if (path == LIST) {
        glCallList(GRID_LIST);
    } else if (path == IMMEDIATE) {
        glBegin(modes[geometry->shape]);
        for (int i = 0; i < index_count; i++) {
            const struct vertex *vertex = &vertices[indices[i]];
            glColor4ubv(vertex->color);
            if (geometry->lights)
                glNormal3fv(vertex->normal);
            if (geometry->textured)
                glTexCoord2fv(vertex->coordinates);
            glVertex3fv(vertex->position);
        }
        glEnd();
    } else {
        glDrawElements(modes[geometry->shape], index_count, GL_UNSIGNED_SHORT,
                       path == BUFFER ? NULL : indices);
    }
}

static void prepare_arrays(const struct geometry *geometry)
{
    uintptr_t base = (uintptr_t)vertices;
    if (geometry->path == BUFFER) {
        glBindBuffer(GL_ARRAY_BUFFER, 1);
        glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
        base = 0;
    }
    glVertexPointer(3, GL_FLOAT, sizeof *vertices, (void *)base);
    glNormalPointer(GL_FLOAT, sizeof *vertices, (void *)(base + offsetof(struct vertex, normal)));
    glTexCoordPointer(2, GL_FLOAT, sizeof *vertices, (void *)(base + offsetof(struct vertex, coordinates)));
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof *vertices, (void *)(base + offsetof(struct vertex, color)));
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    if (geometry->lights || geometry->generation)
        glEnableClientState(GL_NORMAL_ARRAY);
    if (geometry->textured)
        glEnableClientState(GL_TEXTURE_COORD_ARRAY);
}

static void prepare_texture(const struct geometry *geometry)
{
    make_texture(1, GL_RGBA8, 256);
    glEnable(GL_TEXTURE_2D);
    for (int axis = 0; axis < 2 && geometry->generation; axis++) {
        glTexGeni(GL_S + axis, GL_TEXTURE_GEN_MODE, geometry->generation);
        const float plane[4] = {axis ? 0 : 0.005F, axis ? 0.005F : 0, 0.002F, 0};
        glTexGenfv(GL_S + axis, GL_OBJECT_PLANE, plane);
        glTexGenfv(GL_S + axis, GL_EYE_PLANE, plane);
        glEnable(GL_TEXTURE_GEN_S + axis);
    }
    if (geometry->sprites) {
        glEnable(GL_POINT_SPRITE);
        glTexEnvi(GL_POINT_SPRITE, GL_COORD_REPLACE, GL_TRUE);
    }
}

static void prepare(const struct row *row)
{
    const struct geometry *geometry = row->data;
    make_grid(geometry);
    prepare_arrays(geometry);
    if (geometry->path == LIST) {
        glNewList(GRID_LIST, GL_COMPILE);
        submit(geometry, IMMEDIATE);
        glEndList();
    }
    glEnable(GL_DEPTH_TEST);
    if (geometry->lights)
        make_lights(geometry->lights, geometry->spots);
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, geometry->two_sided);
    glLightModeli(GL_LIGHT_MODEL_LOCAL_VIEWER, geometry->spots);
    if (geometry->textured || geometry->generation || geometry->sprites)
        prepare_texture(geometry);
    for (int i = 0; i < geometry->clip_planes; i++) {
        double x = cos(1.047 * i + 0.2), y = sin(1.047 * i + 0.2);
        glClipPlane(GL_CLIP_PLANE0 + i, (double[]){x, y, 0, 300 - (x * row->width + y * row->height) / 2});
        glEnable(GL_CLIP_PLANE0 + i);
    }
    if (geometry->culled) {
        glEnable(GL_CULL_FACE);
        glCullFace(GL_FRONT);
    }
    glPolygonMode(GL_FRONT_AND_BACK, geometry->wireframe ? GL_LINE : GL_FILL);
    glLineWidth(geometry->width ?: 1);
    glPointSize(geometry->width ?: 1);
    if (geometry->stippled) {
        glLineStipple(1, 0x3F3F);
        glEnable(GL_LINE_STIPPLE);
    }
    if (geometry->smooth) {
        glEnable(geometry->shape == LINES ? GL_LINE_SMOOTH : GL_POINT_SMOOTH);
        glEnable(GL_BLEND);
        glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    }
}

static void draw(const struct row *row, int frame)
{
    const struct geometry *geometry = row->data;
    int copies = geometry->copies ?: 8;
    float spare_x = MAX(row->width - 2 * vertices[VERTICES - 1].position[0] - 40, 0);
    float spare_y = MAX(row->height - 2 * vertices[VERTICES - 1].position[1] - 40, 0);
    clear_frame(frame, GL_DEPTH_BUFFER_BIT);
    for (int i = 0; i < copies; i++) {
        glLoadIdentity();
        /* These two irrational steps spread any number of copies evenly. */
        glTranslatef(0.5F * row->width + spare_x * (fmodf(0.7549F * i, 1) - 0.5F),
                     0.5F * row->height + spare_y * (fmodf(0.5698F * i, 1) - 0.5F),
                     geometry->crosses_near_plane ? 998 : 900.0F * i / copies - 900);
        glRotatef(5 * swing(frame + i), 0, 0, 1);
        submit(geometry, geometry->path);
    }
}

#define GEOMETRY(title, ...)                                                                                 \
    {                                                                                                        \
        .name = (title), .prepare = prepare, .draw = draw, .data = &(struct geometry) { __VA_ARGS__ }        \
    }
#define EACH_SIZE(title, way)                                                                                \
    GEOMETRY("triangles-1-" title, .path = (way), .area = 1, .copies = 12),                                  \
        GEOMETRY("triangles-10-" title, .path = (way)),                                                      \
        GEOMETRY("triangles-100-" title, .path = (way), .area = 100, .copies = 3)
#define LINE(title, ...) GEOMETRY("lines-" title, .shape = LINES, .area = 100, .copies = 3, __VA_ARGS__)
#define POINT(title, ...) GEOMETRY("points-" title, .shape = POINTS, .area = 50, __VA_ARGS__)

const struct row geometry_rows[] = {
    EACH_SIZE("immediate", IMMEDIATE),
    EACH_SIZE("arrays", ARRAYS),
    EACH_SIZE("list", LIST),
    EACH_SIZE("buffer", BUFFER),
    GEOMETRY("triangles-textured", .textured = true),
    GEOMETRY("triangles-textured-lit-immediate", .path = IMMEDIATE, .textured = true, .lights = 1),
    GEOMETRY("triangles-culled", .culled = true),
    GEOMETRY("triangles-wireframe", .wireframe = true, .area = 100, .copies = 3),
    GEOMETRY("lights-1", .lights = 1),
    GEOMETRY("lights-8", .lights = 8),
    GEOMETRY("lights-8-spots", .lights = 8, .spots = true),
    GEOMETRY("lights-2-two-sided", .lights = 2, .two_sided = true),
    GEOMETRY("texgen-object", .generation = GL_OBJECT_LINEAR),
    GEOMETRY("texgen-eye", .generation = GL_EYE_LINEAR),
    GEOMETRY("texgen-sphere", .generation = GL_SPHERE_MAP),
    GEOMETRY("clip-planes-1", .clip_planes = 1),
    GEOMETRY("clip-planes-6", .clip_planes = 6),
    GEOMETRY("clip-near", .crosses_near_plane = true),
    GEOMETRY("clip-off-screen", .path = BUFFER, .area = 2000, .copies = 3),
    LINE("thin", .width = 1),
    LINE("thin-immediate", .path = IMMEDIATE),
    LINE("wide", .width = 4),
    LINE("stippled", .stippled = true),
    LINE("smooth", .smooth = true),
    LINE("smooth-wide", .smooth = true, .width = 4),
    GEOMETRY("lines-long", .shape = LINES, .area = 5000, .copies = 16),
    POINT("thin", .width = 1),
    POINT("wide", .width = 6),
    POINT("smooth", .smooth = true, .width = 6),
    POINT("sprites", .sprites = true, .width = 12),
    GEOMETRY("scale-triangles-1x", .path = BUFFER, .area = 1, .copies = 12),
    GEOMETRY("scale-triangles-10x", .path = BUFFER, .area = 1, .copies = 120),
    {0},
};
