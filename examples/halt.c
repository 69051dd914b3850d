/* Draws in batches, with idle time between them. A flush leaves the workers spinning for a moment after
 * each batch, and a halt does not.
 *
 *     cc halt.c -o halt $(pkg-config --cflags --libs firefly sdl2 gl) -lm
 *     firefly run ./halt [FRAMES] */
#include "demo.h"

enum { BATCHES = 8 };

int main(int argc, char **argv)
{
    struct demo demo = demo_open("Halt", argc, argv);
    GLuint torus = demo_make_torus(6);
    while (demo_begin_frame(&demo)) {
        for (int batch = 0; batch < BATCHES; batch++) {
            demo_place(2.2F * (float)batch - 7.7F, 0, -30, (float)(demo.frame + 20L * batch));
            glCallList(torus);
            if (demo.on)
                demo.firefly.Halt();
            else
                glFlush();
            SDL_Delay(1);
        }
        demo_end_frame(&demo, demo.on ? "each batch halts" : "each batch is flushed");
    }
    SDL_Quit();
    return EXIT_SUCCESS;
}
