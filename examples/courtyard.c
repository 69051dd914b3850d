/* The scene of the gallery of effects: a bright sky, deep shade, lamps, fine patterns and strong colours. */
#include "demo.h"

enum { SIDE = 256, COLUMNS = 5, BALLS = 6 };
enum texture { TILES = 1, MARBLE, CLOUDS, GLOW };

static GLuint torus, ball, column;

static float mix(float from, float to, float share) { return from + (to - from) * share; }
static float unit(float value) { return fminf(fmaxf(value, 0), 1); }

static float chance(int x, int y, int period)
{
    unsigned bits = (unsigned)(x % period) * 374761393U + (unsigned)(y % period) * 668265263U;
    bits = (bits ^ bits >> 13) * 1274126177U;
    return (float)(bits >> 16) / 65535;
}

/* From 0 to 1, and the same again after each whole x or y. */
static float noise(float x, float y)
{
    float sum = 0;
    for (int period = 4; period <= 64; period *= 2) {
        float u = x * (float)period, v = y * (float)period, across = u - floorf(u), up = v - floorf(v);
        int i = (int)u, j = (int)v;
        sum += mix(mix(chance(i, j, period), chance(i + 1, j, period), across),
                   mix(chance(i, j + 1, period), chance(i + 1, j + 1, period), across), up) *
               2 / (float)period;
    }
    return sum;
}

static void paint(float texel[4], enum texture texture, float x, float y)
{
    float rough = noise(x, y), vein = fabsf(sinf(TURN * (2 * x + y + 1.5F * rough)));
    bool is_light = (x < 0.5F) == (y < 0.5F), is_joint = fmodf(x, 0.5F) < 0.015F || fmodf(y, 0.5F) < 0.015F;
    for (int c = 0; c < 3; c++) {
        float tile = is_light ? (float[]){0.85F, 0.74F, 0.58F}[c] : (float[]){0.1F, 0.26F, 0.33F}[c];
        texel[c] = texture == TILES    ? tile * (is_joint ? 0.3F : 0.65F + 0.6F * rough)
                   : texture == MARBLE ? mix(0.55F, 1, sqrtf(vein))
                                       : 1;
    }
    texel[3] = texture == CLOUDS ? unit(3.5F * rough - 1.7F)
               : texture == GLOW ? powf(unit(1.12F - 2.3F * hypotf(x - 0.5F, y - 0.5F)), 4)
                                 : 1;
}

static void make_textures(void)
{
    static float texels[SIDE][SIDE][4];
    for (enum texture texture = TILES; texture <= GLOW; texture++) {
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                paint(texels[y][x], texture, (float)x / SIDE, (float)y / SIDE);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, GL_TRUE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY_EXT, 8);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_FLOAT, texels);
    }
}

static float ball_radius(float height) { return sqrtf(unit(height * (1 - height))); }
static float column_radius(float height)
{
    return 0.075F - 0.015F * height + 0.05F * unit(20 * fabsf(height - 0.5F) - 9);
}

/* A display list of a shape that is turned about the y axis, from 0 to 1 high. */
static GLuint turn(float (*radius)(float height))
{
    enum { STEPS = 48 };
    GLuint list = glGenLists(1);
    glNewList(list, GL_COMPILE);
    for (int ring = 0; ring < STEPS; ring++) {
        glBegin(GL_TRIANGLE_STRIP);
        for (int i = 0; i < 2 * STEPS + 2; i++) {
            int step = i / 2;
            float around = (float)step / STEPS,
                  height = (1 - cosf(TURN / 2 * (float)(ring + 1 - i % 2) / STEPS)) / 2,
                  x = sinf(TURN * around), z = cosf(TURN * around);
            glNormal3f(x, (radius(height - 0.001F) - radius(height + 0.001F)) / 0.002F, z);
            glTexCoord2f(around, 2 * height);
            glVertex3f(radius(height) * x, height, radius(height) * z);
        }
        glEnd();
    }
    glEndList();
    return list;
}

static void place(GLuint list, float x, float y, float z, float size)
{
    glPushMatrix();
    glTranslatef(x, y, z);
    glScalef(size, size, size);
    glCallList(list);
    glPopMatrix();
}

static void draw_level(enum texture texture, float y, float reach, float repeats)
{
    glBindTexture(GL_TEXTURE_2D, texture);
    glNormal3f(0, 1, 0);
    glBegin(GL_QUADS);
    for (int corner = 0; corner < 4; corner++) {
        float x = corner % 3 ? 1 : -1, z = corner < 2 ? 0.1F : -1;
        glTexCoord2f(x * repeats, z * repeats);
        glVertex3f(x * reach, y, z * reach);
    }
    glEnd();
}

static void draw_glow(float x, float y, float z, float size)
{
    glBindTexture(GL_TEXTURE_2D, GLOW);
    glBegin(GL_QUADS);
    for (int corner = 0; corner < 4; corner++) {
        float s = corner % 3 ? 1 : 0, t = corner < 2 ? 0 : 1;
        glTexCoord2f(s, t);
        glVertex3f(x + (s - 0.5F) * size, y + (t - 0.5F) * size, z);
    }
    glEnd();
}

static void draw_distance(void)
{
    glBindTexture(GL_TEXTURE_2D, 0);
    glBegin(GL_QUAD_STRIP);
    for (int i = 0; i < 6; i++) {
        int band = i / 2;
        glColor3fv((float[][3]){{1, 0.72F, 0.4F}, {0.7F, 0.72F, 0.88F}, {0.12F, 0.36F, 0.8F}}[band]);
        glVertex3f(i % 2 ? 300 : -300, (float)(band * 48 - 2), -300);
    }
    glEnd();
    glColor4f(1, 0.95F, 0.92F, 0.9F);
    draw_level(CLOUDS, 36, 300, 1.5F);
    glColor3f(1, 1, 0.85F);
    draw_glow(50, 46, -280, 150);
    glBindTexture(GL_TEXTURE_2D, 0);
    for (int range = 0; range < 3; range++) {
        glColor3fv((float[][3]){{0.56F, 0.5F, 0.64F}, {0.27F, 0.36F, 0.45F}, {0.09F, 0.25F, 0.17F}}[range]);
        glBegin(GL_QUAD_STRIP);
        for (int x = 0; x <= 400; x++) {
            glVertex3i(x - 200, -20, -250);
            glVertex3f((float)x - 200,
                       (float)(48 - 17 * range) * noise((float)x / 300, 0.37F * (float)range) - 2, -250);
        }
        glEnd();
    }
}

static float column_x(int i) { return i % 2 ? 6.2F : -6.2F; }
static float column_z(int i) { return -3.2F * (float)(i - i % 2); }

static void draw_solids(long frame)
{
    glBindTexture(GL_TEXTURE_2D, MARBLE);
    glColor3f(1, 0.93F, 0.82F);
    for (int i = 0; i < 2 * COLUMNS; i++)
        place(column, column_x(i), 0, column_z(i), 4.6F);
    glBindTexture(GL_TEXTURE_2D, 0);
    glColor3f(1, 0.68F, 0.12F);
    place(torus, 0, 2, 0, 2);
    for (int i = 0; i < BALLS; i++) {
        static const float colors[BALLS][3] = {{0.9F, 0.08F, 0.1F},  {0.1F, 0.7F, 0.2F},
                                               {0.15F, 0.3F, 1},     {0.85F, 0.15F, 0.7F},
                                               {0.05F, 0.75F, 0.8F}, {0.95F, 0.95F, 0.9F}};
        float angle = TURN * (float)i / BALLS + (float)frame / 25;
        glColor3fv(colors[i]);
        place(ball, 3.8F * cosf(angle), 0, 3.8F * sinf(angle), 1.4F);
    }
}

/* The solids are flattened onto the floor. The stencil test darkens each pixel only once. */
static void draw_shadows(long frame)
{
    glPushAttrib(GL_ENABLE_BIT | GL_COLOR_BUFFER_BIT);
    glPushMatrix();
    glMultMatrixf((float[]){1, 0, 0, 0, -0.7F, 0, 1.1F, 0, 0, 0, 1, 0, 0, 0, 0, 1});
    glBlendColor(0.3F, 0.32F, 0.42F, 1);
    glBlendFunc(GL_ZERO, GL_CONSTANT_COLOR);
    glEnable(GL_STENCIL_TEST);
    draw_solids(frame);
    glPopMatrix();
    glPopAttrib();
}

static void draw_frame(long frame)
{
    glClear(GL_STENCIL_BUFFER_BIT);
    glLoadIdentity();
    glRotatef(3, 1, 0, 0);
    glTranslatef(0, -3, -13);
    glLightfv(GL_LIGHT0, GL_POSITION, (float[]){3, 3, 1.5F, 0});
    glDisable(GL_LIGHTING);
    glDisable(GL_DEPTH_TEST);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw_distance();
    glColor3f(1, 1, 1);
    draw_level(TILES, 0, 70, 20);
    draw_shadows(frame);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHTING);
    draw_solids(frame);
    glDisable(GL_LIGHTING);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE);
    glColor3f(1, 0.55F, 0.2F);
    for (int i = 2 * COLUMNS - 1; i >= 0; i--)
        draw_glow(column_x(i), 4.95F, column_z(i), 2.6F);
}

int main(int argc, char **argv)
{
    SDL_Init(SDL_INIT_VIDEO);
    SDL_GL_SetAttribute(SDL_GL_STENCIL_SIZE, 8);
    struct demo demo = demo_open("courtyard", argc, argv);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glFrustum(-0.58, 0.58, -0.326, 0.326, 1, 400);
    glMatrixMode(GL_MODELVIEW);
    glDisable(GL_CULL_FACE);
    glEnable(GL_TEXTURE_2D);
    glEnable(GL_BLEND);
    glEnable(GL_NORMALIZE);
    glStencilFunc(GL_EQUAL, 0, 1);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    glMaterialfv(GL_FRONT, GL_SPECULAR, (float[]){0.9F, 0.9F, 0.8F, 1});
    glMaterialf(GL_FRONT, GL_SHININESS, 50);
    make_textures();
    torus = demo_make_torus(48);
    ball = turn(ball_radius);
    column = turn(column_radius);
    while (demo_begin_frame(&demo)) {
        draw_frame(demo.on ? demo.frame : 0);
        demo_end_frame(&demo, "the balls roll");
    }
    return EXIT_SUCCESS;
}
