/* The steps that draw: primitives, bare or inside an object or a query, and pixel rectangles. */
#include "frames/frames.h"

#include <math.h>

enum { MAX_VERTICES = 96, MAX_PIXELS_SIDE = 70, CROWD_VERTICES = 2000 };

enum source { FROM_CALLS, FROM_ARRAYS, FROM_INDICES, FROM_LIST, FROM_BUFFER };

struct shape {
    enum source source;
    GLenum mode;
    int count;
    GLuint list;
    struct frame_vertex vertices[MAX_VERTICES];
};

/* The texture coordinates follow the position, as those for a shadow map do. */
static void project_texture(struct frame_vertex *vertices, int count)
{
    float scale = one_in(3) ? random_float(0.02F, 0.2F) : 0.5F, tilt = one_in(3) ? 0.3F : 0,
          lift = random_float(-0.2F, 0.2F);
    for (struct frame_vertex *vertex = vertices; vertex < vertices + count; vertex++) {
        const float *at = vertex->position;
        const float coordinates[4] = {0.5F + at[0] * scale, 0.5F + at[1] * scale, 0.5F + at[2] / 2 + lift,
                                      1 + tilt * at[0]};
        for (int k = 0; k < 4; k++)
            vertex->texcoord[k] = coordinates[k];
    }
}

/* Each is within `size` of the one before. */
void make_vertices(struct frame_vertex *vertices, int count, float size)
{
    float at[3];
    random_floats(at, 3, -0.8F, 0.8F);
    bool opaque = one_in(2);
    for (struct frame_vertex *vertex = vertices; vertex < vertices + count; vertex++) {
        for (int k = 0; k < 3; k++) {
            float next = at[k] + random_float(-size, size);
            vertex->position[k] = at[k] = CLAMP(next, -1.1F, 1.1F);
        }
        random_floats(vertex->color, 4, 0, 1);
        vertex->color[3] = opaque ? 1 : vertex->color[3];
    }
    project_texture(vertices, count);
}

/* Large quads, one over another, which hide each other and what came before. */
static void make_sheets(struct shape *shape)
{
    shape->mode = GL_QUADS;
    shape->count = 4 * (is_map(world.target) ? 1 : random_int(1, 3));
    make_vertices(shape->vertices, shape->count, 0);
    for (int first = 0; first < shape->count; first += 4) {
        float reach = one_in(2) ? 1.05F : random_float(0.3F, 0.9F), depth = random_float(-0.7F, 0.7F),
              slope = one_in(2) ? 0 : random_float(-0.3F, 0.3F);
        for (int corner = 0; corner < 4; corner++) {
            float *at = shape->vertices[first + corner].position;
            at[0] = corner == 1 || corner == 2 ? reach : -reach;
            at[1] = corner > 1 ? reach : -reach;
            at[2] = depth + slope * at[1];
        }
    }
    project_texture(shape->vertices, shape->count);
}

static void make_shape(struct shape *shape, const struct step *step)
{
    if (one_in(3)) {
        make_sheets(shape);
    } else {
        shape->mode =
            one_in(2) ? PICK(GL_TRIANGLES, GL_TRIANGLE_STRIP) : (GLenum)random_int(GL_POINTS, GL_POLYGON);
        shape->count = one_in(3) ? random_int(20, MAX_VERTICES) : random_int(4, 12);
        make_vertices(shape->vertices, shape->count, shape->count < 20 ? 0.7F : 0.15F);
    }
    shape->source = random_int(FROM_CALLS, FROM_BUFFER);
    struct frame_vertex *changed = &shape->vertices[random_int(0, shape->count - 1)];
    if (step->variant == 1)
        changed->color[1] = 1 - changed->color[1];
    if (step->variant == 2)
        changed->position[0] += 0.1F;
    /* A list is compiled once, so its name says all that its contents depend on. */
    shape->list = 1 + ((step->seed >> 8) * FRAME_TARGETS + world.target) * 3 + step->variant;
}

static void point_at(const struct frame_vertex *vertices)
{
    uintptr_t base = (uintptr_t)vertices;
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    glVertexPointer(3, GL_FLOAT, sizeof *vertices, (void *)(base + offsetof(struct frame_vertex, position)));
    glColorPointer(4, GL_FLOAT, sizeof *vertices, (void *)(base + offsetof(struct frame_vertex, color)));
    glTexCoordPointer(4, GL_FLOAT, sizeof *vertices,
                      (void *)(base + offsetof(struct frame_vertex, texcoord)));
}

static void send_vertices(const struct shape *shape)
{
    glBegin(shape->mode);
    for (const struct frame_vertex *vertex = shape->vertices; vertex < shape->vertices + shape->count;
         vertex++) {
        glColor4fv(vertex->color);
        glTexCoord4fv(vertex->texcoord);
        glVertex3fv(vertex->position);
    }
    glEnd();
}

static void draw_shape(const struct shape *shape)
{
    GLubyte indices[MAX_VERTICES];
    switch (shape->source) {
    case FROM_CALLS: send_vertices(shape); break;
    case FROM_ARRAYS:
        point_at(shape->vertices);
        glDrawArrays(shape->mode, 0, shape->count);
        break;
    case FROM_INDICES:
        for (int i = 0; i < shape->count; i++)
            indices[i] = shape->count - 1 - i;
        point_at(shape->vertices);
        glDrawElements(shape->mode, shape->count, GL_UNSIGNED_BYTE, indices);
        break;
    case FROM_LIST:
        if (!glIsList(shape->list)) {
            glNewList(shape->list, GL_COMPILE);
            send_vertices(shape);
            glEndList();
        }
        glCallList(shape->list);
        break;
    case FROM_BUFFER:
        glBindBuffer(GL_ARRAY_BUFFER, VERTEX_BUFFER);
        point_at(NULL);
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        glDrawArrays(shape->mode, 0, MIN(shape->count, 24));
        break;
    }
}

static const struct look *begin_look(const struct step *step)
{
    /* Textures' parameters are left out, since a look sets all that it uses. */
    glPushAttrib(GL_ALL_ATTRIB_BITS & ~GL_TEXTURE_BIT);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(world.reversed ? GL_GREATER : GL_LESS);
    const struct look *look = look_choose();
    look->set(0);
    glTranslatef(0.03F * (float)step->shift, 0, 0);
    return look;
}

static void end_look(void)
{
    glPopAttrib();
    look_reset();
}

static void draw_layers(const struct look *look, const struct shape *shape)
{
    for (int layer = 0; layer < look->layers; layer++) {
        if (layer)
            look->set(layer);
        draw_shape(shape);
    }
}

void step_draw(const struct step *step)
{
    struct shape shape;
    make_shape(&shape, step);
    draw_layers(begin_look(step), &shape);
    end_look();
}

/* Many small copies close together, so that one or two tiles have most of the pass's work. */
void step_crowd(const struct step *step)
{
    struct shape shape;
    make_shape(&shape, step);
    const struct look *look = begin_look(step);
    const float scale = random_float(0.05F, 0.4F);
    glScalef(scale, scale, 1);
    for (int layer = 0; layer < look->layers; layer++) {
        if (layer)
            look->set(layer);
        glPushMatrix();
        for (int copy = 0; copy < CROWD_VERTICES / shape.count; copy++) {
            glRotatef(7, 0, 0, 1);
            glTranslatef(0.1F, 0, 0);
            draw_shape(&shape);
        }
        glPopMatrix();
    }
    end_look();
}

void step_query(const struct step *step)
{
    glBeginQuery(GL_SAMPLES_PASSED, random_int(1, QUERIES));
    (one_in(4) ? step_object : one_in(4) ? step_crowd : step_draw)(step);
    glEndQuery(GL_SAMPLES_PASSED);
}

/* Two steps may have the same object, and object 0 only marks the stream. */
void step_object(const struct step *step)
{
    struct shape shape;
    GLuint name = random_int(0, OBJECTS - 1);
    GLenum mode = one_in(4) ? GL_DYNAMIC_OBJ_FIREFLY : GL_STATIC_OBJ_FIREFLY;
    bool vouches = one_in(2), interrupted = one_in(10);
    make_shape(&shape, step);
    const struct look *look = begin_look(step);
    uint64_t contents = shape.source == FROM_BUFFER
                            ? 0
                            : (uint64_t)world.definitions << 34 | (uint64_t)step->shift << 32 | shape.list;
    if (!(vouches && contents && world.sent[name] == contents && glReuseObjFIREFLY(name))) {
        glBeginObjFIREFLY(mode, name);
        draw_layers(look, &shape);
        if (interrupted)
            (one_in(2) ? step_pixels : step_flush)(step);
        glEndObjFIREFLY();
        world.sent[name] = contents;
    }
    end_look();
}

void step_pixels(const struct step *step)
{
    const int *size = world.sizes[world.target];
    int width = random_int(1, MAX_PIXELS_SIDE), height = random_int(1, MAX_PIXELS_SIDE);
    float x = random_float(-10, (float)size[0] - 20), y = random_float(-10, (float)size[1] - 20);
    const void *bytes = random_bytes(sizeof(uint32_t) * width * height, step->variant);
    begin_look(step);
    glColor4f(0.2F, 0.9F, 0.4F, 0.8F);
    glTexCoord3f(0.5F, 0.5F, 0.6F);
    glWindowPos3f(floorf(x) + (float)step->shift, y, random_float(0, 1));
    glPixelZoom(one_in(3) ? random_float(-2, 3) : 1, 1);
    int kind = random_int(0, 5);
    bool can_copy = world.target != ON_MULTISAMPLED;
    if (kind == 0)
        glBitmap(width, height, 0, 0, 0, 0, bytes);
    else if (kind == 1 && can_copy)
        glCopyPixels(3, 2, MIN(width, 60), MIN(height, 60),
                     is_map(world.target) || one_in(3) ? GL_DEPTH : GL_COLOR);
    else if (kind == 2)
        glDrawPixels(width, height,
                     world.target == ON_MAP || one_in(2) ? GL_DEPTH_COMPONENT : GL_STENCIL_INDEX,
                     GL_UNSIGNED_BYTE, bytes);
    else
        glDrawPixels(width, height, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
    end_look();
}
