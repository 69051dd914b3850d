/* Contexts that share nothing do not wait for each other, and those that share a drawable keep their order.
 */
#include "gl/harness.h"
#include "winsys/context.h"
#include "winsys/target.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LARGE = 384, SECONDS_TO_HANG = 60 };

static const struct gl_config config = {.double_buffered = true, .alpha = true, .samples = 1};

/* A display that stops the pass that presents to it, until the test lets it go on. */
static sem_t stopped, released;

static bool stop_the_pass(UNUSED struct pipe_presenter *presenter, UNUSED struct pipe_frame *frame)
{
    sem_post(&stopped);
    while (sem_wait(&released) != 0) {
    }
    return false;
}

static void destroy_target(void *target)
{
    free(((struct pipe_presenter *)target)->history);
    free(target);
}

/* Makes a new context current, and has a worker stop in its pass. */
static void start_stopped_pass(void)
{
    struct target *target = calloc(1, sizeof *target);
    assert_non_null(target);
    target->presenter.acquire = stop_the_pass;
    ref_init(&target->presenter.ref, destroy_target);
    harness_open(1, 1, &config);
    struct drawable *drawable = drawable_create(&config, HARNESS_SIZE, HARNESS_SIZE, target);
    assert_true(context_make_current(context_current(), drawable, drawable));
    ref_drop(drawable);
    ref_drop(target);
    harness_swap();
    assert_int_equal(sem_wait(&stopped), 0);
}

static void fill_with(int red)
{
    glColor3ub(red, 2, 3);
    glRecti(-1, -1, 1, 1);
}

static void *draw_and_read(void *result)
{
    harness_open(LARGE, LARGE, NULL);
    for (int red = 0; red <= 20; red++) {
        fill_with(red);
        glFlush();
    }
    *(uint32_t *)result = read_pixel(LARGE - 1, LARGE - 1);
    harness_close();
    return NULL;
}

static void a_stopped_pass_holds_up_no_other_context(UNUSED void **state)
{
    start_stopped_pass();
    pthread_t thread;
    uint32_t pixel = 0;
    assert_int_equal(pthread_create(&thread, NULL, draw_and_read, &pixel), 0);
    pthread_join(thread, NULL);
    assert_int_equal(pixel, rgba(20, 2, 3, 255));
    sem_post(&released);
    harness_close();
}

static void release_the_pass(UNUSED int number) { sem_post(&released); }

static void a_waiting_thread_takes_signals(UNUSED void **state)
{
    start_stopped_pass();
    signal(SIGUSR1, release_the_pass);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    assert_int_equal(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 50000000}, NULL);
    fill_with(7);
    assert_pixel(0, 0, rgba(7, 2, 3, 255));
    timer_delete(timer);
    harness_close();
}

static void shut_down(struct target *target)
{
    target->wait = NULL;
    glFinish();
    harness_close();
}

/* A thread takes most of its signals while it waits. At Ctrl-C, OpenArena's handler shuts OpenGL down. */
static void a_signal_handler_may_shut_down_during_a_wait(UNUSED void **state)
{
    start_stopped_pass();
    sem_post(&released);
    struct drawable *drawable = ref_take(context_current()->draw);
    drawable->target->wait = shut_down;
    drawable_finish(drawable);
    assert_null(context_current());
    ref_drop(drawable);
}

/* Each draw depends on those before it, so any other order gives other bits. */
static void contexts_on_one_drawable_keep_their_order(UNUSED void **state)
{
    enum { CONTEXTS = 3, ROUNDS = 60 };
    struct context *contexts[CONTEXTS];
    for (int i = 0; i < CONTEXTS; i++) {
        harness_open(1, 1, &config);
        contexts[i] = ref_take(context_current());
    }
    struct drawable *drawables[2];
    for (int i = 0; i < 2; i++)
        drawables[i] = drawable_create(&config, LARGE, LARGE, NULL);
    uint8_t expected[2] = {0};
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        int to = random_int(0, 1), bits = random_int(0, 255);
        assert_true(
            context_make_current(contexts[random_int(0, CONTEXTS - 1)], drawables[to], drawables[!to]));
        glViewport(0, 0, LARGE, LARGE);
        glEnable(GL_COLOR_LOGIC_OP);
        glLogicOp(round % 2 ? GL_XOR : GL_AND_REVERSE);
        fill_with(bits);
        expected[to] = round % 2 ? expected[to] ^ bits : bits & ~expected[to];
        if (round % 5 == 0) {
            glLogicOp(GL_XOR);
            glWindowPos2i(0, 0);
            glCopyPixels(0, 0, LARGE, LARGE, GL_COLOR);
            expected[to] ^= expected[!to];
        }
        if (round % 7 == 0)
            assert_int_equal(read_pixel(LARGE - 1, LARGE - 1) & 255, expected[!to]);
    }
    for (int i = 0; i < 2; i++) {
        assert_true(context_make_current(contexts[i], drawables[i], drawables[i]));
        assert_int_equal(read_pixel(LARGE - 1, LARGE - 1) & 255, expected[i]);
    }
    harness_close();
    for (int i = 0; i < CONTEXTS; i++)
        ref_drop(contexts[i]);
    for (int i = 0; i < 2; i++)
        ref_drop(drawables[i]);
}

static atomic_int frames_flushed;
static atomic_bool stop_flushing;

static void *flush_until_stopped(UNUSED void *unused)
{
    harness_open(LARGE, LARGE, NULL);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    for (; !stop_flushing; frames_flushed++) {
        fill_with(frames_flushed % 2);
        glFlush();
    }
    harness_close();
    return NULL;
}

static void fork_returns_while_another_thread_draws(UNUSED void **state)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, flush_until_stopped, NULL), 0);
    for (int round = 1; round <= 3; round++) {
        while (frames_flushed < 300 * round)
            usleep(1000);
        pid_t child = fork();
        if (!child)
            _exit(0);
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
    stop_flushing = true;
    pthread_join(thread, NULL);
}

int main(void)
{
    /* With one worker, a stopped pass leaves the other contexts only their own threads. */
    setenv("FIREFLY_THREADS", "1", true);
    alarm(SECONDS_TO_HANG);
    sem_init(&stopped, 0, 0);
    sem_init(&released, 0, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stopped_pass_holds_up_no_other_context),
        cmocka_unit_test(a_waiting_thread_takes_signals),
        cmocka_unit_test(a_signal_handler_may_shut_down_during_a_wait),
        cmocka_unit_test(contexts_on_one_drawable_keep_their_order),
        cmocka_unit_test(fork_returns_while_another_thread_draws),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
