/* The driver keeps to the stack that docs/limits.md asks of a calling thread. With no workers, that thread
 * does all of the work. */
#include "robust/tour.h"
#include "scenes/scene.h"

#include <GL/firefly.h>
#include <pthread.h>
#include <string.h>

enum { ALLOWED_BYTES = 256 << 10, STACK_BYTES = 4 << 20, PAINT = 0xa5 };

static _Alignas(4096) unsigned char stack[STACK_BYTES];

struct measurement {
    void (*work)(void);
    size_t bytes;
};

static void *measure(void *data)
{
    struct measurement *measurement = data;
    harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
    measurement->work();
    harness_close();
    const unsigned char *deepest = stack;
    while (*deepest == PAINT)
        deepest++;
    measurement->bytes = (const unsigned char *)__builtin_frame_address(0) - deepest;
    return NULL;
}

static void assert_fits(void (*work)(void))
{
    struct measurement measurement = {.work = work};
    pthread_attr_t attributes;
    pthread_t thread;
    memset(stack, PAINT, sizeof stack);
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstack(&attributes, stack, sizeof stack), 0);
    assert_int_equal(pthread_create(&thread, &attributes, measure, &measurement), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    print_message("%zu bytes of stack\n", measurement.bytes);
    assert_in_range(measurement.bytes, 1, ALLOWED_BYTES);
}

static void take_the_tour(void) { tour_draw(); }
static void every_kind_of_drawing_fits(UNUSED void **state) { assert_fits(take_the_tour); }

/* The accumulation makes each list wait for its drawing. */
static void nest_lists(void)
{
    enum { DEPTH = 64 };
    static GLubyte pixels[HARNESS_SIZE * HARNESS_SIZE * 4];
    for (GLuint list = 1; list <= DEPTH; list++) {
        glNewList(list, GL_COMPILE);
        glCallLists(1, GL_UNSIGNED_INT, &(GLuint){list + 1});
        glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, 1);
        glEnable(GL_DEPTH_TEST);
        glRecti(-1, -1, 1, 1);
        glEndObjFIREFLY();
        glDrawPixels(HARNESS_SIZE, HARNESS_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        glAccum(GL_LOAD, 1);
        glEndList();
    }
    glCallList(1);
}

static void the_deepest_lists_fit(UNUSED void **state) { assert_fits(nest_lists); }

/* Some of the compiler's passes recurse along a chain of operations, as far as limits of their own. */
static void compile_long_chain(void)
{
    static char text[40000];
    char *end = stpcpy(text, "uniform vec4 u; void main() { vec4 x = gl_Color;");
    for (int i = 0; i < 1000; i++)
        end = stpcpy(end, "x = x.yzwx * u + 0.5;");
    stpcpy(end, "gl_FragColor = x; }");
    use_program(NULL, text);
    glRecti(-1, -1, 1, 1);
    glFinish();
}

static void a_long_shader_fits(UNUSED void **state) { assert_fits(compile_long_chain); }

static void draw_scenes(void)
{
    for (unsigned seed = 1; seed <= 300; seed++) {
        random_seed(seed);
        scene_set_vertex_state(false);
        scene_set_fragment_state(false);
        scene_set_textures(false);
        scene_draw(scene_choose_mode(false), false);
        glFinish();
    }
}

static void random_scenes_fit(UNUSED void **state) { assert_fits(draw_scenes); }

int main(void)
{
    setenv("FIREFLY_THREADS", "0", true);
    setenv("FIREFLY_DEBUG", "eager-jit", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_drawing_fits), cmocka_unit_test(the_deepest_lists_fit),
        cmocka_unit_test(a_long_shader_fits), cmocka_unit_test(random_scenes_fit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
