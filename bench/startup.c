/* Times a whole start: from exec, through loading the driver, to a first 64x64 frame read back. It prints
 * the harness's line, with starts for frames. */
#include "harness/surface.h"
#include "util/clock.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SIZE = 64 };

/* A process cannot see when it began, so this one notes both clocks and begins again. */
static _Noreturn void begin_again(const char *name)
{
    char start[32], cpu_start[32];
    snprintf(cpu_start, sizeof cpu_start, "%ld", (long)clock());
    snprintf(start, sizeof start, "%" PRId64, clock_now());
    execl("/proc/self/exe", name, start, cpu_start, NULL);
    err(EXIT_FAILURE, "cannot start again");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        begin_again(argv[0]);
    pbuffer_open(SIZE, SIZE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glRectf(-0.5F, -0.5F, 0.5F, 0.5F);
    static GLubyte pixels[SIZE][SIZE][4];
    glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);

    double nanoseconds = clock_now() - strtoll(argv[1], NULL, 10),
           ticks = clock() - strtol(argv[2], NULL, 10);
    if (pixels[SIZE / 2][SIZE / 2][0] < 128 || pixels[0][0][0])
        errx(EXIT_FAILURE, "the frame is wrong");
    printf("first-frame\t%.2f\t%.4f\t%s\n", NANOSECONDS_PER_SECOND / nanoseconds,
           1000 * ticks / CLOCKS_PER_SEC, glGetString(GL_RENDERER));
    return EXIT_SUCCESS;
}
