/* Compares the frames a second of two threads, with a context each, with those of one. */
#include "harness/surface.h"
#include "util/clock.h"
#include "util/macros.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 2, QUADS_ACROSS = 24, WARM_FRAMES = 20 };

struct job {
    pthread_t thread;
    pthread_barrier_t *start;
    int size;
    double frames_a_second;
    char renderer[100];
};

static void draw_frame(int size, GLubyte *pixels)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glRotatef(1, 0.1F, 0.2F, 1);
    const float step = 2.0F / QUADS_ACROSS;
    for (int row = 0; row < QUADS_ACROSS; row++)
        for (int column = 0; column < QUADS_ACROSS; column++) {
            float x = (float)column * step - 1, y = (float)row * step - 1;
            glNormal3f(x, y, 1);
            glRectf(x, y, x + 2 * step, y + 2 * step);
        }
    glReadPixels(0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static void *draw_for_a_second(void *data)
{
    struct job *job = data;
    GLubyte *pixels = malloc((size_t)4 * job->size * job->size);
    if (!pixels)
        err(EXIT_FAILURE, "no memory for a frame");
    pbuffer_open(job->size, job->size);
    snprintf(job->renderer, sizeof job->renderer, "%s", glGetString(GL_RENDERER));
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    for (int frame = 0; frame < WARM_FRAMES; frame++)
        draw_frame(job->size, pixels);
    pthread_barrier_wait(job->start);
    int64_t start = clock_now(), frames = 0;
    for (; clock_now() - start < NANOSECONDS_PER_SECOND; frames++)
        draw_frame(job->size, pixels);
    job->frames_a_second = (double)frames * NANOSECONDS_PER_SECOND / (double)(clock_now() - start);
    pbuffer_close();
    free(pixels);
    return NULL;
}

static double measure(struct job jobs[THREADS], int threads, int size)
{
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, threads);
    for (int i = 0; i < threads; i++) {
        jobs[i] = (struct job){.start = &start, .size = size};
        if (pthread_create(&jobs[i].thread, NULL, draw_for_a_second, &jobs[i]) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    }
    double total = 0;
    for (int i = 0; i < threads; i++) {
        pthread_join(jobs[i].thread, NULL);
        total += jobs[i].frames_a_second;
    }
    pthread_barrier_destroy(&start);
    return total;
}

int main(void)
{
    static const int sizes[] = {84, 256, 1024};
    static struct job jobs[THREADS];
    for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
        double one = measure(jobs, 1, sizes[i]), all = measure(jobs, THREADS, sizes[i]);
        printf("%dx%d: %.0f frames a second on one thread, %.0f on %d (%.2fx), %s\n", sizes[i], sizes[i], one,
               all, THREADS, all / one, jobs[0].renderer);
    }
    return EXIT_SUCCESS;
}
