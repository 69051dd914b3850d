/* FIREFLY_DEBUG=parallelism, for programs whose critical path is known. Each runs in a process of its own,
 * since the figure is printed at exit. */
#include "gl/harness.h"
#include "util/clock.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 512, TILES = 64, FRAMES = 24, LAYERS = 60 };

struct workload {
    const char *debug, *threads;
    bool thinks;   /* for as long as it has drawn */
    bool finishes; /* each frame */
};

static void think(int64_t nanoseconds)
{
    for (int64_t end = clock_of_thread() + nanoseconds; clock_of_thread() < end;) {
    }
}

static void draw_frames(struct workload workload)
{
    harness_open(SIZE, SIZE, NULL);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    for (int frame = 0; frame < FRAMES; frame++) {
        const int64_t start = clock_of_thread();
        glColor4ub(frame, 100, 200, 50);
        for (int layer = 0; layer < LAYERS; layer++)
            glRecti(-1, -1, 1, 1);
        (workload.finishes ? glFinish : glFlush)();
        if (workload.thinks)
            think(clock_of_thread() - start);
    }
    glFinish();
}

/* Returns 0 if nothing is printed. */
static double parallelism_of(struct workload workload)
{
    FILE *errors = tmpfile();
    assert_non_null(errors);
    fflush(stdout);
    pid_t child = fork();
    if (!child) {
        dup2(fileno(errors), STDERR_FILENO);
        setenv("FIREFLY_DEBUG", workload.debug, true);
        setenv("FIREFLY_THREADS", workload.threads, true);
        draw_frames(workload);
        exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    static const char prefix[] = "firefly: parallelism ";
    char text[256] = {0}, *end = text;
    rewind(errors);
    double figure = 0;
    if (fread(text, 1, sizeof text - 1, errors)) {
        assert_memory_equal(text, prefix, sizeof prefix - 1);
        figure = strtod(text + sizeof prefix - 1, &end);
        assert_string_equal(end, "\n");
    }
    fclose(errors);
    return figure;
}

static void nothing_is_printed_unless_asked(UNUSED void **state)
{
    assert_within(parallelism_of((struct workload){.debug = "", .threads = "1"}), 0, 0);
}

/* The slowest tile of each pass counts, so a busy machine lowers the figure. */
static void tiles_count_as_parallel_with_any_number_of_threads(UNUSED void **state)
{
    assert_in_range(parallelism_of((struct workload){"parallelism", "0", .finishes = true}), 5, TILES);
    assert_in_range(parallelism_of((struct workload){"parallelism", "3", .finishes = true}), 5, TILES);
}

/* Without workers, the program can time its drawing. */
static void the_application_is_a_chain(UNUSED void **state)
{
    assert_within(parallelism_of((struct workload){"parallelism", "0", .thinks = true}), 2, 0.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_is_printed_unless_asked),
                                       cmocka_unit_test(tiles_count_as_parallel_with_any_number_of_threads),
                                       cmocka_unit_test(the_application_is_a_chain)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
