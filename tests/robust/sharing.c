/* Eight threads draw at once, in contexts that share their objects. */
#include "gl/images.h"
#include "robust/tour.h"
#include "winsys/context.h"

#include <string.h>

enum { THREADS = 8, ROUNDS = 6, LARGE = 320, LASTING = 1, PASSING = 1 << 20 };

static const struct gl_config config = {
    .double_buffered = true, .alpha = true, .depth = true, .stencil = true, .accum = true, .samples = 1};
static struct context *first;
static GLuint shared_program;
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
    /* This is enough pixels for one thread to make machine code while the others run the program. */
    glUseProgram(shared_program);
    glRecti(0, -1, 1, 0);
    harness_swap();
    mistakes += read_pixel(LARGE - 1, 0) != rgba(30, 20, 10, 255);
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
    shared_program = use_program("void main() { gl_Position = gl_Vertex; }",
                                 "uniform sampler2D s; void main() {"
                                 "gl_FragColor = texture2D(s, sin(gl_FragCoord.xy)).bgra; }");
    glFinish();
}

static void run_threads(int count, void *(*run)(void *unused))
{
    first = context_current();
    pthread_t threads[THREADS];
    for (int i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run, NULL), 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(mistakes, 0);
    harness_close();
}

static void threads_share_objects(UNUSED void **state)
{
    tour_learn();
    harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
    create_lasting_objects();
    run_threads(THREADS, draw);
}

/* Whichever thread's upload a draw sees, it sees all of it. */
static void *stream_texels(UNUSED void *unused)
{
    static atomic_int shade;
    uint32_t *texels = malloc(sizeof(uint32_t[LARGE][LARGE]));
    open_shared(HARNESS_SIZE);
    glBindTexture(GL_TEXTURE_2D, LASTING);
    glEnable(GL_TEXTURE_2D);
    for (int round = 0; round < 60; round++) {
        memset(texels, ++shade, sizeof(uint32_t[LARGE][LARGE]));
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, LARGE, LARGE, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        draw_textured(1, 1);
        glReadPixels(0, 0, HARNESS_SIZE, HARNESS_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        mistakes += memcmp(texels, texels + 1, (HARNESS_SIZE * HARNESS_SIZE - 1) * sizeof *texels) != 0;
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        mistakes += memcmp(texels, texels + 1, (LARGE * LARGE - 1) * sizeof *texels) != 0;
    }
    free(texels);
    return NULL;
}

static void threads_upload_to_one_texture(UNUSED void **state)
{
    harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
    glBindTexture(GL_TEXTURE_2D, LASTING);
    glEnable(GL_TEXTURE_2D);
    set_filters(GL_TEXTURE_2D, GL_LINEAR, GL_LINEAR);
    give_texels(GL_RGBA, LARGE, LARGE, NULL);
    draw_textured(1, 1);
    glFinish();
    run_threads(3, stream_texels);
}

int main(void)
{
    setenv("FIREFLY_THREADS", "4", true);
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_share_objects),
                                       cmocka_unit_test(threads_upload_to_one_texture)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
