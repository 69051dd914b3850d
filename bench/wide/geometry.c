/* The cost of a vertex and of a primitive: copies of a bumpy grid, turning a little each frame. */
#include "grid.h"

enum { GRID_LIST = 1 };

enum path { ARRAYS, IMMEDIATE, LIST, BUFFER };

struct geometry {
    enum path path;
    enum shape shape;
    float area; /* of half a cell, in pixels; 0 for 10 */
    int copies; /* 0 for 8 */
    int lights, clip_planes;
    bool spots, two_sided, textured, culled, wireframe, smooth, stippled, sprites, crosses_near_plane;
    bool added; /* as a pass for one more light is: most of it is outside a narrow spot, and black */
    GLenum generation;
    float width;
};

static void submit(const struct geometry *geometry, enum path path)
{
    if (path == LIST) {
        glCallList(GRID_LIST);
    } else if (path == IMMEDIATE) {
        glBegin(grid.mode);
        for (int i = 0; i < grid.index_count; i++) {
            const struct vertex *vertex = &grid.vertices[grid.indices[i]];
            glColor4ubv(vertex->color);
            if (geometry->lights)
                glNormal3fv(vertex->normal);
            if (geometry->textured)
                glTexCoord2fv(vertex->coordinates);
            glVertex3fv(vertex->position);
        }
        glEnd();
    } else {
        glDrawElements(grid.mode, grid.index_count, GL_UNSIGNED_SHORT, path == BUFFER ? NULL : grid.indices);
    }
}

static void prepare_arrays(const struct geometry *geometry)
{
    if (geometry->path == BUFFER)
        grid_fill_buffers();
    grid_point_arrays(geometry->path == BUFFER ? 0 : (uintptr_t)grid.vertices);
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
    grid_make(geometry->shape, geometry->area ?: 10);
    prepare_arrays(geometry);
    if (geometry->path == LIST) {
        glNewList(GRID_LIST, GL_COMPILE);
        submit(geometry, IMMEDIATE);
        glEndList();
    }
    glEnable(GL_DEPTH_TEST);
    if (geometry->lights)
        make_lights(geometry->lights, geometry->spots);
    if (geometry->added) {
        glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (float[]){0, 0, 0, 1});
        glLightf(GL_LIGHT0, GL_SPOT_CUTOFF, 12);
        glEnable(GL_BLEND);
        glBlendFunc(GL_ONE, GL_ONE);
    }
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
    clear_frame(frame, GL_DEPTH_BUFFER_BIT);
    for (int i = 0; i < copies; i++) {
        struct placement place = grid_placement(row, i, copies, frame);
        if (geometry->crosses_near_plane)
            place.z = 998;
        load_placement(place);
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
    GEOMETRY("lights-1-added", .lights = 1, .spots = true, .added = true, .textured = true, .area = 100,
             .copies = 3),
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
