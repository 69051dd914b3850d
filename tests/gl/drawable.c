#include "gl/harness.h"

static void new_buffers_hold_zeros(UNUSED void **state)
{
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, 0);
    assert_int_equal(read_stencil(5, 5), 0);
}

static void swap_fills_the_front_and_keeps_the_back(UNUSED void **state)
{
    glClearColor(1, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    harness_swap();
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, rgba(255, 0, 255, 255));
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glReadBuffer(GL_FRONT);
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, rgba(255, 0, 255, 255));
}

static void zero_size_becomes_one_pixel(UNUSED void **state)
{
    harness_open(0, 0, NULL);
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    harness_swap();
    assert_pixel(0, 0, rgba(0, 0, 255, 255));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(new_buffers_hold_zeros),
        GL_TEST(swap_fills_the_front_and_keeps_the_back),
        GL_TEST(zero_size_becomes_one_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
