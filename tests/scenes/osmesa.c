#include "surface.h"

#include <GL/osmesa.h>

bool surface_open(void)
{
    static uint32_t window[SCENE_WIDTH * SCENE_HEIGHT];
    OSMesaContext context = OSMesaCreateContextExt(OSMESA_RGBA, 24, 8, 0, NULL);
    return context && OSMesaMakeCurrent(context, window, GL_UNSIGNED_BYTE, SCENE_WIDTH, SCENE_HEIGHT);
}

void surface_close(void) { OSMesaDestroyContext(OSMesaGetCurrentContext()); }
