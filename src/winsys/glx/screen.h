/* Which configs a screen has, and what each of its visuals stands for. */
#pragma once

#include "winsys/glx/glx.h"

/* In order of preference: a compositor would show the desktop through a translucent window. */
enum visual_kind { VISUAL_TRUE_COLOR, VISUAL_DIRECT_COLOR, VISUAL_TRANSLUCENT, VISUAL_KINDS };

struct glx_visual {
    VisualID id;
    enum visual_kind kind;
    int described; /* for config_at: the least that has what the server's GLX says; -1 if it says nothing */
    int index;     /* for config_at: what it has here */
    _Atomic(GLXFBConfig) config;
};

/* Lasts as long as the process. */
struct glx_screen {
    struct glx_screen *next;
    int number, config_count, visual_count;
    struct __GLXFBConfigRec *configs; /* the best first */
    struct glx_visual visuals[];      /* the default one first */
};

/* Returns NULL for a bad number, and when memory runs out. */
struct glx_screen *glx_screen_get(Display *display, int number);

/* Makes sure that the config's visual has all of its buffers, for a program that goes on with the visual
 * alone. That changes a visual only on a server with too few, such as one without GLX. */
void glx_reserve_visual(GLXFBConfig config);
