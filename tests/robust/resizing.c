/* Two threads have one window current, and either may be the first to see it change size. */
#include "gl/harness.h"
#include "winsys/context.h"
#include "winsys/target.h"

#include <pthread.h>
#include <sys/mman.h>

enum { LARGE = 768, SMALL = 16, FRAMES = 200 };

static const struct gl_config config = {.double_buffered = true, .alpha = true, .accum = true, .samples = 1};

static struct window {
    struct target target;
    struct drawable *drawable;
    atomic_int size;
    atomic_bool settled;
    void *buffer;
    size_t bytes;
} window;

static void get_size(UNUSED struct target *target, UNUSED enum target_check check, int *width, int *height)
{
    *width = *height = window.size;
}

/* The old buffer goes back to the system, so that reading it is a crash. */
static bool replace_buffer(UNUSED struct pipe_presenter *presenter, struct pipe_frame *frame)
{
    if (window.buffer)
        munmap(window.buffer, window.bytes);
    const ptrdiff_t stride = sizeof(uint32_t) * 2 * LARGE;
    window.bytes = stride * frame->height;
    window.buffer = mmap(NULL, window.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    frame->memory = (struct pipe_memory){window.buffer, stride, PIPE_LAYOUT_BGRA};
    frame->slot_is_new = true;
    return window.buffer != MAP_FAILED;
}

static void show_nothing(UNUSED struct pipe_presenter *presenter, UNUSED const struct pipe_frame *frame,
                         UNUSED const struct pipe_rect *damage, UNUSED int damage_count)
{
}

static void destroy_window(UNUSED void *target)
{
    free(window.target.presenter.history);
    munmap(window.buffer, window.bytes);
}

static void open_context(void)
{
    harness_open(1, 1, &config);
    assert_true(context_make_current(context_current(), window.drawable, window.drawable));
}

static int open_window(UNUSED void **state)
{
    window = (struct window){
        .target = {.presenter = {.acquire = replace_buffer, .show = show_nothing}, .get_size = get_size},
        .size = LARGE};
    ref_init(&window.target.presenter.ref, destroy_window);
    window.drawable = drawable_create(&config, 1, 1, &window.target);
    ref_drop(&window.target);
    open_context();
    return 0;
}

static int close_window(void **state)
{
    ref_drop(window.drawable);
    return harness_teardown(state);
}

static void *swap_and_resize(UNUSED void *unused)
{
    open_context();
    glClearColor(1, 0, 0, 1);
    for (int frame = 0; frame < FRAMES; frame++) {
        glClear(GL_COLOR_BUFFER_BIT);
        window.size = LARGE + frame / 2 % 2;
        harness_swap();
    }
    harness_close();
    window.settled = true;
    return NULL;
}

/* The front buffer is read from the frame on display, which a frame of another size takes away. */
static void the_front_buffer_may_be_read_meanwhile(UNUSED void **state)
{
    glReadBuffer(GL_FRONT);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, swap_and_resize, NULL), 0);
    while (!window.settled) {
        glViewport(0, 0, window.size, window.size);
        /* It is red, or black if it has had no swap at this size. */
        assert_int_equal(read_pixel(LARGE - 1, LARGE - 1) & rgba(0, 255, 255, 0), 0);
    }
    pthread_join(thread, NULL);
}

static void *shrink(UNUSED void *unused)
{
    window.size = SMALL;
    open_context();
    harness_close();
    return NULL;
}

static void a_context_ends_its_frame_at_the_old_size_and_then_follows(UNUSED void **state)
{
    glClear(GL_COLOR_BUFFER_BIT);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, shrink, NULL), 0);
    pthread_join(thread, NULL);
    glClearAccum(0, 1, 0, 1);
    glClear(GL_ACCUM_BUFFER_BIT);
    glAccum(GL_RETURN, 1);
    assert_pixel(LARGE - 1, LARGE - 1, rgba(0, 255, 0, 255));
    harness_swap();

    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    harness_swap();
    glFinish();
    assert_int_equal(window.bytes, sizeof(uint32_t) * 2 * LARGE * SMALL);
    assert_int_equal(*(uint32_t *)window.buffer, 0xff0000ff);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_front_buffer_may_be_read_meanwhile, open_window, close_window),
        cmocka_unit_test_setup_teardown(a_context_ends_its_frame_at_the_old_size_and_then_follows,
                                        open_window, close_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
