/* What the program may do to the process that the driver lives in. */
#include "resources.h"
#include "robust/tour.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 512, SECONDS_TO_HANG = 60 };

static bool new_context_is_right(void)
{
    harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
    bool right = tour_is_right();
    harness_close();
    return right;
}

/* Leaves workers busy with one pass, and another open. */
static void start_work(void)
{
    for (int pass = 0; pass < 2; pass++) {
        glFlush();
        glColor3ub(pass, 2, 3);
        glRecti(-1, -1, 1, 1);
        glBegin(GL_POINTS);
        for (int i = 0; i < 5000; i++)
            glVertex2i(0, 0);
        glEnd();
    }
}

static void assert_child_succeeds(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void floating_point_modes_change_nothing_and_are_kept(UNUSED void **state)
{
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t i = 0; i < ARRAY_COUNT(modes); i++) {
        fesetround(modes[i]);
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
        assert_true(new_context_is_right());
        volatile float tiny = 0x1p-126F, one = 1;
        assert_true(tiny / 2 > 0);
        assert_int_equal(one + tiny > 1, modes[i] == FE_UPWARD);
        fedisableexcept(FE_ALL_EXCEPT);
    }
}

static void a_huge_double_in_an_array_does_not_trap(UNUSED void **state)
{
    harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
    glVertexPointer(2, GL_DOUBLE, 0, (const double[]){1e300, 0, 0, 0});
    glEnableClientState(GL_VERTEX_ARRAY);
    feenableexcept(FE_INVALID | FE_OVERFLOW);
    glNewList(1, GL_COMPILE_AND_EXECUTE);
    glDrawArrays(GL_POINTS, 0, 1);
    glEndList();
    glBegin(GL_POINTS);
    glArrayElement(0);
    glArrayElement(1);
    glEnd();
    glFinish();
    fedisableexcept(FE_ALL_EXCEPT);
    uint32_t *middle = read_pixels(HARNESS_SIZE / 2 - 1, HARNESS_SIZE / 2 - 1, 2, 2);
    assert_int_equal(middle[0] | middle[1] | middle[2] | middle[3], rgba(255, 255, 255, 255));
    free(middle);
    harness_close();
}

/* Turkish has decimal commas, and its I is not a capital i. */
static void the_locale_changes_nothing(UNUSED void **state)
{
    assert_non_null(setlocale(LC_ALL, "dotless"));
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_true(new_context_is_right());

    const struct setting *key = setting_table;
    while (strcmp(key->variable, "FIREFLY_EFFECTS_KEY") != 0)
        key++;
    struct settings settings = {0};
    assert_true(setting_apply(key, "SHIFT+F1", &settings) && settings.effects_modifiers == KEY_SHIFT);
    setlocale(LC_ALL, "C");
}

static void both_sides_of_a_fork_finish_the_work(UNUSED void **state)
{
    harness_open(LARGE, LARGE, NULL);
    for (int round = 0; round < 5; round++) {
        glClear(GL_COLOR_BUFFER_BIT);
        start_work();
        pid_t child = fork();
        alarm(child ? 0 : SECONDS_TO_HANG);
        bool right = read_pixel(LARGE - 1, LARGE - 1) == rgba(1, 2, 3, 255);
        if (!child)
            _exit(!right || !new_context_is_right());
        assert_true(right);
        assert_child_succeeds(child);
    }
    harness_close();
}

static atomic_int rounds_drawn;

static void *draw_for_ever(UNUSED void *unused)
{
    harness_open(LARGE, LARGE, NULL);
    for (;; rounds_drawn++)
        start_work();
    return NULL;
}

static void exit_does_not_wait_for_drawing(UNUSED void **state)
{
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        alarm(SECONDS_TO_HANG);
        pthread_t thread;
        pthread_create(&thread, NULL, draw_for_ever, NULL);
        while (rounds_drawn < 2)
            usleep(1000);
        exit(0);
    }
    assert_child_succeeds(child);
}

static void dlclose_leaves_the_workers_their_code(UNUSED void **state)
{
    void *library = dlopen(DRIVER, RTLD_NOW);
    assert_non_null(library);
    assert_int_equal(dlclose(library), 0);
    assert_non_null(dlopen(DRIVER, RTLD_NOW | RTLD_NOLOAD));
}

static void workers_take_no_signal(UNUSED void **state)
{
    harness_open(LARGE, LARGE, NULL);
    start_work();
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1); /* which ends the process if any thread takes it */
    harness_close();
    assert_int_equal(sigtimedwait(&signals, NULL, &(struct timespec){0}), SIGUSR1);
}

static void workers_start_late_and_sleep_when_idle(UNUSED void **state)
{
    pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        harness_open(LARGE, LARGE, NULL);
        assert_int_equal(count_threads(), 1);
        start_work();
        glFinish();
        assert_in_range(count_threads(), 2, 4);
        usleep(50000);
        clock_t before = clock();
        usleep(100000);
        _exit(clock() - before > CLOCKS_PER_SEC / 100);
    }
    assert_child_succeeds(child);
}

static atomic_int ticks;
static void tick(UNUSED int number) { ticks++; }

static void interruptions_change_nothing(UNUSED void **state)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    while (ticks < 100)
        assert_true(new_context_is_right());
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static int learn(UNUSED void **state)
{
    tour_learn();
    return 0;
}

int main(void)
{
    setenv("FIREFLY_THREADS", "3", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floating_point_modes_change_nothing_and_are_kept),
        cmocka_unit_test(a_huge_double_in_an_array_does_not_trap),
        cmocka_unit_test(the_locale_changes_nothing),
        cmocka_unit_test(both_sides_of_a_fork_finish_the_work),
        cmocka_unit_test(exit_does_not_wait_for_drawing),
        cmocka_unit_test(dlclose_leaves_the_workers_their_code),
        cmocka_unit_test(workers_take_no_signal),
        cmocka_unit_test(workers_start_late_and_sleep_when_idle),
        cmocka_unit_test(interruptions_change_nothing),
    };
    return cmocka_run_group_tests(tests, learn, NULL);
}
