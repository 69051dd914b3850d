/* Stand-ins for the nine programs of the Firefly1 paper, whose own geometry was not published. */
#pragma once

#include <stdbool.h>

enum { SCENE_COUNT = 9, SCENE_WIDTH = 320, SCENE_HEIGHT = 240 };

enum shader { VERTEX_SHADER, PIXEL_SHADER };

struct scene {
    const char *name;
    const char *bottleneck; /* the paper's, as reports name it */
    double saved[2];        /* the paper's percentages of power, by enum shader */
    bool moves;
    void (*draw)(const struct scene *scene);
    int detail; /* segments along each side of a surface */
    float size;
};

extern const struct scene scenes[SCENE_COUNT];

/* Draws some frames through EGL, in a process that was started on Firefly, and saves the last as a PPM file.
 * Says why on stderr if it cannot. */
bool scene_render(const struct scene *scene, const char *picture_path);
