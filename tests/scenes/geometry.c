#include "scene.h"

#include <math.h>

enum { MAX_VERTICES = 600 };

struct vertex {
    float position[3], normal[3], color[4], secondary[3], texcoords[SCENE_UNITS][3];
};

/* Few vertices are far apart, and many are near the one before. */
static void make_vertices(struct vertex *vertices, int count)
{
    float step = count < 20 ? 1 : random_float(0.02F, 0.3F);
    bool one_color = one_in(5), opaque = one_in(3);
    for (struct vertex *vertex = vertices; vertex < vertices + count; vertex++) {
        float *values = (float *)vertex;
        random_floats(values, sizeof *vertex / sizeof *values, -1, 1);
        for (size_t k = 0; vertex > vertices && step < 1 && k < sizeof *vertex / sizeof *values; k++)
            values[k] = CLAMP(((const float *)(vertex - 1))[k] + values[k] * step, -1, 1);
        vertex->position[2] = vertex->position[2] * 0.7F + random_float(-0.05F, 0.05F);
        for (int c = 0; c < 4; c++)
            vertex->color[c] = c == 3 && opaque ? 1 : fabsf((one_color ? vertices : vertex)->color[c]);
        for (int c = 0; c < 3; c++)
            vertex->secondary[c] = fabsf(vertex->secondary[c]);
    }
}

static void point_attribute_at(GLuint index, int size, const float *values)
{
    glEnableVertexAttribArray(index);
    glVertexAttribPointer(index, size, GL_FLOAT, GL_FALSE, sizeof(struct vertex), values);
}

static void point_attributes_at(const struct vertex *vertices)
{
    point_attribute_at(SCENE_POSITION, 3, vertices->position);
    point_attribute_at(SCENE_NORMAL, 3, vertices->normal);
    point_attribute_at(SCENE_COLOR, 4, vertices->color);
    point_attribute_at(SCENE_COORDS, 3, vertices->texcoords[0]);
}

static void point_arrays_at(const struct vertex *vertices)
{
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glEnableClientState(GL_SECONDARY_COLOR_ARRAY);
    glVertexPointer(3, GL_FLOAT, sizeof *vertices, vertices->position);
    glNormalPointer(GL_FLOAT, sizeof *vertices, vertices->normal);
    glColorPointer(4, GL_FLOAT, sizeof *vertices, vertices->color);
    glSecondaryColorPointer(3, GL_FLOAT, sizeof *vertices, vertices->secondary);
    for (GLenum unit = 0; unit < SCENE_UNITS; unit++) {
        glClientActiveTexture(GL_TEXTURE0 + unit);
        glEnableClientState(GL_TEXTURE_COORD_ARRAY);
        glTexCoordPointer(3, GL_FLOAT, sizeof *vertices, vertices->texcoords[unit]);
    }
}

static void draw_pixels(void)
{
    static GLubyte pixels[40 * 30 * 4];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = random_bits();
    float place[3];
    random_floats(place, 3, -0.5F, 0.5F);
    glRasterPos3fv(place);
    glPixelZoom(one_in(2) ? 1 : random_float(-2, 3), 1);
    if (one_in(2))
        glBitmap(37, 30, 3, 4, 0, 0, pixels);
    else
        glDrawPixels(40, 30, PICK(GL_RGBA, GL_RGBA, GL_DEPTH_COMPONENT, GL_STENCIL_INDEX), GL_UNSIGNED_BYTE,
                     pixels);
}

GLenum scene_choose_mode(bool portable)
{
    return portable || scene_is_es()
               ? PICK(GL_POINTS, GL_LINES, GL_LINE_STRIP, GL_LINE_LOOP, GL_TRIANGLES, GL_TRIANGLES,
                      GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_TRIANGLE_STRIP, GL_TRIANGLE_FAN)
               : (GLenum)random_int(GL_POINTS, GL_POLYGON);
}

void scene_draw(GLenum mode, bool portable)
{
    static struct vertex vertices[MAX_VERTICES];
    static GLushort indices[MAX_VERTICES];
    bool es = scene_is_es();
    int count = one_in(3) ? random_int(20, portable ? 60 : MAX_VERTICES) : random_int(3, 12);
    make_vertices(vertices, count);
    (es ? point_attributes_at : point_arrays_at)(vertices);
    for (int i = 0; i < count; i++)
        indices[i] = portable || !one_in(4) ? i : random_int(MAX(i - 5, 0), i);

    bool listed = !es && one_in(3);
    if (listed)
        glNewList(1, GL_COMPILE);
    if (one_in(2))
        glDrawArrays(mode, 0, count);
    else
        glDrawElements(mode, count, GL_UNSIGNED_SHORT, indices);
    if (listed) {
        glEndList();
        glCallList(1);
    }
    if (!portable && !es && one_in(6))
        draw_pixels();
}
