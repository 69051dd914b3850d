/* Memory and threads that cannot be had. The linker sends the driver's requests for them here. */
#include "robust/tour.h"
#include "winsys/context.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>

/* Requests are numbered from 0, and those from the first to the last are refused. */
static atomic_long requests, first_refused = LONG_MAX, last_refused;
static atomic_int threads_refused;

static bool is_refused(void)
{
    long number = requests++;
    if (number < first_refused || number > last_refused)
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker chooses the names. */
#define WRAP(type, name, parameters, arguments, failure)                                                     \
    type __real_##name parameters, __wrap_##name parameters;                                                 \
    type __wrap_##name parameters { return is_refused() ? failure : __real_##name arguments; }

typedef void *memory;
WRAP(memory, malloc, (size_t size), (size), NULL)
WRAP(memory, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(memory, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(memory, reallocarray, (void *old, size_t count, size_t size), (old, count, size), NULL)
WRAP(memory, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
WRAP(memory, mmap64, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset), MAP_FAILED)

int __wrap_pthread_create(void);
int __wrap_pthread_create(void)
{
    threads_refused++;
    return EAGAIN;
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

static void refuse(long first, long last)
{
    requests = 0;
    first_refused = first;
    last_refused = last;
}

/* Returns whether anything was refused. */
static bool relent(void)
{
    bool refused = requests > first_refused;
    first_refused = LONG_MAX;
    return refused;
}

static bool try_to_open(void)
{
    const struct gl_config config = {.double_buffered = true, .depth = true, .accum = true, .samples = 1};
    struct drawable *drawable = drawable_create(&config, HARNESS_SIZE, HARNESS_SIZE, NULL);
    struct context *context = drawable ? context_create(sizeof *context, &config, NULL, false) : NULL;
    bool opened = context && context_make_current(context, drawable, drawable);
    ref_drop(context);
    ref_drop(drawable);
    return opened;
}

/* This comes first, so that the driver's own start is short of memory too. */
static void a_context_is_whole_or_is_not_made(UNUSED void **state)
{
    long allowed = 0;
    for (refuse(allowed, LONG_MAX); !try_to_open(); refuse(++allowed, LONG_MAX))
        assert_true(relent());
    glClear(GL_COLOR_BUFFER_BIT);
    glFinish();
    relent();
    assert_true(allowed > 3);
    assert_firefly_answers();
    glGetError();
    assert_int_equal(tour_draw().error, GL_NO_ERROR);
    harness_close();
}

static void assert_each_failure_is_survived(bool lasting)
{
    tour_learn();
    bool refused = true;
    long number = 0;
    for (; refused; number++) {
        harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
        refuse(number, lasting ? LONG_MAX : number);
        struct tour starved = tour_draw();
        refused = relent();
        if (starved.error ? starved.error != GL_OUT_OF_MEMORY : starved.differs)
            fail_msg("without allocation %ld the picture is wrong, and the error is %#x", number,
                     starved.error);
        struct tour next = tour_draw();
        if (next.error || next.differs)
            fail_msg("after allocation %ld failed the context is broken, with error %#x", number, next.error);
        harness_close();
    }
    assert_true(number > 50);
    print_message("%ld allocations\n", number);
}

static void each_allocation_may_fail(UNUSED void **state) { assert_each_failure_is_survived(false); }

static void memory_may_run_out_for_good(UNUSED void **state) { assert_each_failure_is_survived(true); }

static void all_that_needed_no_thread(UNUSED void **state) { assert_int_equal(threads_refused, 1); }

int main(void)
{
    setenv("FIREFLY_THREADS", "4", true);
    setenv("FIREFLY_DEBUG", "eager-jit", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_context_is_whole_or_is_not_made),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(memory_may_run_out_for_good),
        cmocka_unit_test(all_that_needed_no_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
