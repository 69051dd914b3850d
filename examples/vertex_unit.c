/* Draws with the three vertex unit samples, side by side.
 *
 *     cc vertex_unit.c -o vertex_unit $(pkg-config --cflags --libs firefly sdl2 gl) -lm
 *     firefly run ./vertex_unit FOLDER [FRAMES]
 *
 * FOLDER holds the samples. Without FRAMES, it runs until the window is closed or Escape is pressed. */
#define GL_GLEXT_PROTOTYPES
#include <GL/firefly.h>
#include <GL/glext.h>
#include <SDL.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define TURN 6.2831853F

enum { PANEL = 400, CELLS = 64, BONES = 8 };

static _Noreturn void give_up(const char *subject, const char *reason)
{
    fprintf(stderr, "%s: %s\n", subject, reason);
    exit(EXIT_FAILURE);
}

static GLuint load_program(const char *folder, const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    size_t length;
    char *text = SDL_LoadFile(path, &length);
    if (!text)
        give_up(path, SDL_GetError());

    GLuint program;
    glGenProgramsARB(1, &program);
    glBindProgramARB(GL_VERTEX_PROGRAM_ARB, program);
    glProgramStringARB(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY, (GLsizei)length, text);
    SDL_free(text);
    if (glGetError() != GL_NO_ERROR)
        give_up(path, (const char *)glGetString(GL_PROGRAM_ERROR_STRING_ARB));
    return program;
}

/* Calls `vertex` with u and v from 0 to 1. */
static void draw_surface(void (*vertex)(float u, float v))
{
    for (int row = 0; row < CELLS; row++) {
        glBegin(GL_TRIANGLE_STRIP);
        for (int column = 0; column <= CELLS; column++) {
            vertex((float)column / CELLS, (float)row / CELLS);
            vertex((float)column / CELLS, (float)(row + 1) / CELLS);
        }
        glEnd();
    }
}

static void torus_vertex(float u, float v)
{
    float out = cosf(TURN * v), up = sinf(TURN * v), radius = 0.7F + 0.3F * out;
    glNormal3f(out * cosf(TURN * u), out * sinf(TURN * u), up);
    glVertex3f(radius * cosf(TURN * u), radius * sinf(TURN * u), 0.3F * up);
}

/* The program follows the matrices, the light and the material by itself. */
static void draw_lit_torus(float time)
{
    glLightfv(GL_LIGHT0, GL_POSITION, (float[]){2, 2, 3, 1});
    glMaterialfv(GL_FRONT, GL_AMBIENT_AND_DIFFUSE, (float[]){0.9F, 0.4F, 0.1F, 1});
    glMaterialfv(GL_FRONT, GL_SPECULAR, (float[]){0.8F, 0.8F, 0.8F, 1});
    glMaterialf(GL_FRONT, GL_SHININESS, 40);
    glRotatef(40 * time - 40, 1, 0.3F, 0);
    draw_surface(torus_vertex);
}

/* A cubic B-spline weighs the four nearest bones. */
static void tentacle_vertex(float u, float v)
{
    float place = v * (BONES - 3), bone = fminf(floorf(place), BONES - 4), t = place - bone, s = 1 - t;
    glVertexAttrib4fARB(1, s * s * s / 6, (4 - 3 * t * t * (1 + s)) / 6, (4 - 3 * s * s * (1 + t)) / 6,
                        t * t * t / 6);
    glVertexAttrib4fARB(7, bone, bone + 1, bone + 2, bone + 3);
    glColor3f(0.3F + 0.7F * v, 0.9F, 0.4F);
    glNormal3f(cosf(TURN * u), 0, sinf(TURN * u));
    float radius = 0.25F * sqrtf(1 - v);
    glVertex3f(radius * cosf(TURN * u), 2 * v - 1, radius * sinf(TURN * u));
}

static void draw_tentacle(float time)
{
    const float spacing = 2.0F / (BONES - 3);
    float x = 0, y = -1 - spacing, angle = 0;
    for (int bone = 0; bone < BONES; bone++) {
        float rest = (bone - 1) * spacing - 1, sine = sinf(angle), cosine = cosf(angle);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 8 + 3 * bone, cosine, -sine, 0, x + sine * rest);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 9 + 3 * bone, sine, cosine, 0, y - cosine * rest);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 10 + 3 * bone, 0, 0, 1, 0);
        x -= spacing * sine;
        y += spacing * cosine;
        angle += 0.12F * bone * sinf(2 * time - 0.9F * bone);
    }
    draw_surface(tentacle_vertex);
}

static void sheet_vertex(float u, float v) { glVertex2f(2 * u - 1, 2 * v - 1); }

static void draw_waves(float time)
{
    glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 4, time, 0, 0, 0);
    glRotatef(-55, 1, 0, 0);
    glRotatef(10 * time, 0, 0, 1);
    draw_surface(sheet_vertex);
}

static bool keep_running(void)
{
    for (SDL_Event event; SDL_PollEvent(&event);)
        if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        give_up("usage", "vertex_unit FOLDER [FRAMES]");
    long frames = argc > 2 ? strtol(argv[2], NULL, 10) : -1;
    SDL_Window *window = SDL_CreateWindow("Vertex unit", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                          3 * PANEL, PANEL, SDL_WINDOW_OPENGL);
    if (!window || !SDL_GL_CreateContext(window))
        give_up("SDL", SDL_GetError());
    if (!SDL_GL_ExtensionSupported("GL_FIREFLY_vertex_unit"))
        give_up((const char *)glGetString(GL_RENDERER), "no vertex unit; start this with `firefly run`");
    SDL_GL_SetSwapInterval(1);

    const struct {
        GLuint program;
        void (*draw)(float time);
    } panels[] = {
        {load_program(argv[1], "lighting.vsh"), draw_lit_torus},
        {load_program(argv[1], "skinning.vsh"), draw_tentacle},
        {load_program(argv[1], "wave.vsh"), draw_waves},
    };
    glEnable(GL_VERTEX_PROGRAM_ARB);
    glEnable(GL_DEPTH_TEST);
    glMatrixMode(GL_PROJECTION);
    glFrustum(-0.35, 0.35, -0.35, 0.35, 1, 10);
    glMatrixMode(GL_MODELVIEW);

    while (keep_running() && frames-- != 0) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        for (int i = 0; i < 3; i++) {
            glViewport(i * PANEL, 0, PANEL, PANEL);
            glLoadIdentity();
            glTranslatef(0, 0, -4);
            glBindProgramARB(GL_VERTEX_PROGRAM_ARB, panels[i].program);
            panels[i].draw((float)SDL_GetTicks() / 1000);
        }
        SDL_GL_SwapWindow(window);
    }
    SDL_Quit();
    return EXIT_SUCCESS;
}
