/* Eight threads draw at once, in contexts that share their objects. */
#include "robust/tour.h"
#include "winsys/context.h"

#include <string.h>

enum { THREADS = 8, ROUNDS = 6, LARGE = 320, LASTING = 1, PASSING = 1 << 20 };

static const struct gl_config config = {
    .double_buffered = true, .alpha = true, .depth = true, .stencil = true, .accum = true, .samples = 1};
static struct context *first;
static atomic_int mistakes;

static void open_shared(int size)
{
    struct drawable *drawable = drawable_create(&config, size, size, NULL);
    struct context *context = context_create(sizeof *context, &config, first, false);
    mistakes += !context_make_current(context, drawable, drawable);
    ref_drop(context);
    ref_drop(drawable);
}

static void compile_square(GLuint list)
{
    glNewList(list, GL_COMPILE);
    glRecti(-1, -1, 1, 1);
    glEndList();
}

/* Objects named PASSING are deleted and made again under the other threads' feet. */
static void use_shared_objects(void)
{
    glBindTexture(GL_TEXTURE_2D, PASSING);
    glBindBuffer(GL_ARRAY_BUFFER, PASSING);
    glCallList(PASSING);
    glDeleteTextures(1, (GLuint[]){PASSING});
    glDeleteBuffers(1, (GLuint[]){PASSING});
    compile_square(PASSING);

    glEnable(GL_TEXTURE_2D);
    glBindTexture(GL_TEXTURE_2D, LASTING);
    glCallList(LASTING);
    glEnable(GL_FRAGMENT_PROGRAM_ARB);
    glBindProgramARB(GL_FRAGMENT_PROGRAM_ARB, LASTING);
    glBindBuffer(GL_ARRAY_BUFFER, LASTING);
    glInterleavedArrays(GL_V2F, 0, NULL);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    harness_swap();
    mistakes += read_pixel(LARGE - 1, LARGE - 1) != rgba(10, 20, 30, 255);
    mistakes += read_pixel(0, 0) != rgba(245, 235, 225, 0);
    mistakes += glGetError() != GL_NO_ERROR;
}

static void *draw(UNUSED void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        open_shared(LARGE);
        use_shared_objects();
        open_shared(HARNESS_SIZE);
        mistakes += !tour_is_right();
    }
    return NULL;
}

static void create_lasting_objects(void)
{
    static const char text[] =
        "!!ARBfp1.0 TEMP t; TEX t, fragment.texcoord, texture, 2D; SUB result.color, 1, t; END";
    static const float corners[] = {-1, -1, 0, -1, -1, 0};
    glBindTexture(GL_TEXTURE_2D, LASTING);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 1, 1, 0, GL_RGB, GL_UNSIGNED_BYTE, (GLubyte[]){10, 20, 30});
    glBindBuffer(GL_ARRAY_BUFFER, LASTING);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glBindProgramARB(GL_FRAGMENT_PROGRAM_ARB, LASTING);
    glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(text), text);
    compile_square(LASTING);
    glFinish();
}

static void threads_share_objects(UNUSED void **state)
{
    tour_learn();
    harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
    first = context_current();
    create_lasting_objects();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, draw, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(mistakes, 0);
    harness_close();
}

int main(void)
{
    setenv("FIREFLY_THREADS", "4", true);
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_share_objects)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
