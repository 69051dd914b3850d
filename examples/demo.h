/* What the examples of halting, objects and levels of detail share: a window whose title shows the cost of a
 * frame, a switch on the space bar, and a shape. Their one argument, if any, is a number of frames. */
#pragma once

#include <GL/firefly.h>
#include <SDL.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define TURN 6.2831853F

struct demo {
    const char *name;
    SDL_Window *window;
    FireflyCommands firefly;
    bool on, other; /* the space bar flips the first, and Tab the second */
    long frame, last_frame;
    clock_t counting_since;
};

static inline struct demo demo_open(const char *name, int argc, char **argv)
{
    struct demo demo = {.name = name, .on = true, .last_frame = argc > 1 ? strtol(argv[1], NULL, 10) : -1};
    demo.window =
        SDL_CreateWindow(name, SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, 960, 540, SDL_WINDOW_OPENGL);
    bool has_context = demo.window && SDL_GL_CreateContext(demo.window);
    if (!has_context || !fireflyLoad(&demo.firefly, SDL_GL_GetProcAddress)) {
        fprintf(stderr, "%s\n", has_context ? "Start this with `firefly run`." : SDL_GetError());
        exit(EXIT_FAILURE);
    }
    SDL_GL_SetSwapInterval(1);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_COLOR_MATERIAL);
    glLightfv(GL_LIGHT0, GL_POSITION, (float[]){1, 2, 3, 0});
    glClearColor(0.05F, 0.07F, 0.15F, 1);
    glMatrixMode(GL_PROJECTION);
    glFrustum(-0.32, 0.32, -0.18, 0.18, 1, 400);
    glMatrixMode(GL_MODELVIEW);
    demo.counting_since = clock();
    return demo;
}

/* Returns false when it is time to stop. */
static inline bool demo_begin_frame(struct demo *demo)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (event.type == SDL_QUIT || key == SDLK_ESCAPE)
            return false;
        demo->on ^= key == SDLK_SPACE;
        demo->other ^= key == SDLK_TAB;
    }
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    return demo->frame++ != demo->last_frame;
}

static inline void demo_end_frame(struct demo *demo, const char *status)
{
    enum { FRAMES_COUNTED = 30 };
    SDL_GL_SwapWindow(demo->window);
    if (demo->frame % FRAMES_COUNTED)
        return;
    char title[200];
    snprintf(title, sizeof title, "%s %s (space): %.2f ms of CPU time a frame; %s", demo->name,
             demo->on ? "on" : "off",
             1000.0 * (double)(clock() - demo->counting_since) / CLOCKS_PER_SEC / FRAMES_COUNTED, status);
    SDL_SetWindowTitle(demo->window, title);
    puts(title);
    demo->counting_since = clock();
}

/* A display list of a torus, one unit in radius, with 4 * sides * sides triangles. */
static inline GLuint demo_make_torus(int sides)
{
    GLuint list = glGenLists(1);
    glNewList(list, GL_COMPILE);
    for (int side = 0; side < sides; side++) {
        glBegin(GL_TRIANGLE_STRIP);
        for (int step = 0; step < 4 * sides + 2; step++) {
            int ring = step / 2;
            float around = TURN / 2 * (float)ring / (float)sides,
                  over = TURN * (float)(side + 1 - step % 2) / (float)sides,
                  radius = 0.7F + 0.3F * cosf(over);
            glNormal3f(cosf(over) * cosf(around), cosf(over) * sinf(around), sinf(over));
            glVertex3f(radius * cosf(around), radius * sinf(around), 0.3F * sinf(over));
        }
        glEnd();
    }
    glEndList();
    return list;
}

static inline void demo_place(float x, float y, float z, float tilt)
{
    glLoadIdentity();
    glTranslatef(x, y, z);
    glRotatef(tilt, 1, 0.4F, 0);
}
