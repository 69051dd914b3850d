/* One ordinary scene, lit rings over a textured floor, at every size of window and pbuffer. */
#include "wide.h"

enum { RING_LIST = 1, RING_STEPS = 32, TUBE_STEPS = 12, RINGS = 12 };

static void compile_ring(void)
{
    glNewList(RING_LIST, GL_COMPILE);
    for (int i = 0; i < RING_STEPS; i++) {
        glBegin(GL_QUAD_STRIP);
        for (int corner = 0; corner < 2 * (TUBE_STEPS + 1); corner++) {
            float around = 2 * M_PI * (i + (corner & 1)) / RING_STEPS,
                  tube = 2 * M_PI * (corner >> 1) / TUBE_STEPS;
            float radius = 1 + 0.35F * cosf(tube);
            glNormal3f(cosf(around) * cosf(tube), sinf(around) * cosf(tube), sinf(tube));
            glVertex3f(radius * cosf(around), radius * sinf(around), 0.35F * sinf(tube));
        }
        glEnd();
    }
    glEndList();
}

static void prepare(const struct row *row)
{
    double aspect = (double)row->width / row->height;
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glFrustum(-0.4 * aspect, 0.4 * aspect, -0.4, 0.4, 1, 100);
    glMatrixMode(GL_MODELVIEW);
    compile_ring();
    make_texture(1, GL_RGBA8, 256);
    make_lights(1, false);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
}

static void draw(UNUSED const struct row *row, int frame)
{
    clear_frame(frame, GL_DEPTH_BUFFER_BIT);
    glLoadIdentity();
    glTranslatef(0, 0, -13);
    glRotatef(-65, 1, 0, 0);
    glRotatef(frame % 360, 0, 0, 1);
    for (int i = 0; i < RINGS; i++) {
        glPushMatrix();
        glRotatef(360.0F * i / RINGS, 0, 0, 1);
        glTranslatef(3 + 2 * (i % 2), 0, 1);
        glRotatef(40 * i + 20 * swing(frame), 1, 1, 0);
        glColor3f(1 - 0.07F * i, 0.3F + 0.3F * (i % 3), 0.08F * i);
        glCallList(RING_LIST);
        glPopMatrix();
    }
    glEnable(GL_TEXTURE_2D);
    glColor3f(1, 1, 1);
    glNormal3f(0, 0, 1);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        glTexCoord2i(8 * (corner & 1), 8 * (corner >> 1));
        glVertex3f(corner & 1 ? 20 : -20, corner >> 1 ? 20 : -20, -0.5F);
    }
    glEnd();
    glDisable(GL_TEXTURE_2D);
}

#define SIZE(title, kind, x, y)                                                                              \
    {                                                                                                        \
        .name = title "-" #x "x" #y, .prepare = prepare, .draw = draw, .surface = (kind), .width = (x),      \
        .height = (y)                                                                                        \
    }
#define BOTH(x, y) SIZE("pbuffer", ROW_PBUFFER, x, y), SIZE("window", ROW_WINDOW, x, y)

const struct row size_rows[] = {
    BOTH(84, 84), BOTH(320, 240), BOTH(640, 480), BOTH(1280, 720), BOTH(1920, 1080), BOTH(3840, 2160), {0},
};
