/* Each allocation of a compile and link fails in turn. The result is the right program or none, and nothing
 * leaks. */
#include "glsl/checks.h"

#include <errno.h>
#include <pthread.h>

static int countdown;

static bool fails(void) { return countdown && --countdown == 0; }

void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size),
    *__wrap_aligned_alloc(size_t alignment, size_t size);
void *__real_pool_allocate(size_t size), *__wrap_pool_allocate(size_t size);
typedef int thread_starter(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                           void *data);
thread_starter __real_pthread_create, __wrap_pthread_create;

void *__wrap_malloc(size_t size) { return fails() ? NULL : __real_malloc(size); }
void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : __real_aligned_alloc(alignment, size);
}
void *__wrap_pool_allocate(size_t size) { return fails() ? NULL : __real_pool_allocate(size); }

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                          void *data)
{
    return fails() ? EAGAIN : __real_pthread_create(thread, attributes, start, data);
}

static void every_allocation_may_fail(UNUSED void **state)
{
    const char *fragment = "#define HALF 0.5\nuniform vec4 u[2]; varying float v; void main() { gl_FragColor "
                           "= u[1] + v * HALF; }";
    /* It nests deeply enough to need a thread, once the fragment stage has been made. */
    text_start("attribute float a; varying float v; void main() { gl_Position = vec4(a); v = ");
    text_repeated(400, "- ");
    const char *vertex = text_append("4.0 + a; v = v");
    text_repeated(400, " + a");
    text_append("; }");
    const struct runner_text texts[] = {{PROGRAM_VERTEX, vertex, strlen(vertex)},
                                        {PROGRAM_FRAGMENT, fragment, strlen(fragment)}};

    int refusals = 0;
    for (int failing = 1, unused = 0; !unused; failing++) {
        char log[RUNNER_LOG_BYTES];
        countdown = failing;
        struct glsl_program *program = runner_link((struct glsl_link_request){0}, texts, 2, log);
        unused = countdown;
        countdown = 0;
        refusals += !program;
        if (!program)
            continue;
        assert_true(program->linked);
        struct runner_constants constants = runner_constants(program);
        expect_color(run_everywhere(program, constants), vertex, 2, 2, 2, 2);
        runner_free_constants(constants);
        ref_drop(program);
    }
    assert_true(refusals >= 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
