/* When code is generated, and how long it lasts. */
#include "compiler/random_program.h"
#include "exec/codegen/codegen.h"
#include "exec/codegen/pages.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AVX2_BYTES = 32, THREADS = 4 };

/* Returns the lanes that it took, or 0. */
static int work_until_compiled(const struct program *program, int most)
{
    for (int lanes = EXEC_MAX_LANES; lanes <= most; lanes += EXEC_MAX_LANES)
        if (codegen_consider(program, AVX2_BYTES, NULL, EXEC_MAX_LANES))
            return lanes;
    return 0;
}

static void code_comes_after_a_small_frame_and_goes_with_its_program(UNUSED void **state)
{
    struct program *program = random_program_create(1, false);
    assert_in_range(work_until_compiled(program, 1 << 20), 64 * 64 + 1, 256 * 256);
    assert_non_null(codegen_find(program, AVX2_BYTES));
    assert_true(code_pages_bytes() > 0);
    ref_drop(program);
    assert_int_equal(code_pages_bytes(), 0);
}

static void past_the_budget_a_program_waits_for_room(UNUSED void **state)
{
    const size_t size = CODE_BUDGET - getpagesize();
    void *filler = calloc(size, 1);
    const void *pages = code_pages_create(filler, size);
    free(filler);
    assert_non_null(pages);
    text_clear();
    text_add("!!ARBfp1.0 TEMP a; MOV a, fragment.color;");
    text_repeat(200, "MAD a, a.yzwx, a, a;");
    struct program *program = rig_assemble(PROGRAM_ARB_FRAGMENT, text_add("MOV result.color, a; END"));
    assert_int_equal(work_until_compiled(program, 1 << 20), 0);
    assert_int_equal(code_pages_bytes(), size);

    code_pages_destroy(pages, size);
    assert_int_not_equal(work_until_compiled(program, 1 << 25), 0);
    ref_drop(program);
}

static void *compile(void *program) { return (void *)codegen_compile(program, AVX2_BYTES, NULL); }

static void threads_that_compile_at_once_share_one_copy(UNUSED void **state)
{
    for (unsigned seed = 0; seed < 20; seed++) {
        struct program *program = random_program_create(seed, false);
        pthread_t threads[THREADS];
        void *found[THREADS];
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, compile, program), 0);
        for (int i = 0; i < THREADS; i++) {
            pthread_join(threads[i], &found[i]);
            assert_non_null(found[i]);
            assert_ptr_equal(found[i], codegen_find(program, AVX2_BYTES));
        }
        ref_drop(program);
        assert_int_equal(code_pages_bytes(), 0);
    }
}

static void code_survives_fork(UNUSED void **state)
{
    struct program *program = random_program_create(2, false);
    rig_run(program, EXEC_MAX_LANES);
    const size_t bytes = code_pages_bytes();
    const pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", true);
        rig_run(program, EXEC_MAX_LANES);
        assert_int_equal(code_pages_bytes(), bytes);
        ref_drop(program);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    rig_run(program, EXEC_MAX_LANES);
    ref_drop(program);
}

static void perf_map_path(char path[64]) { snprintf(path, 64, "/tmp/perf-%d.map", getpid()); }

static int remove_perf_map(UNUSED void **state)
{
    char path[64];
    perf_map_path(path);
    unlink(path);
    return 0;
}

static void perf_is_told_where_a_phase_is(UNUSED void **state)
{
    remove_perf_map(NULL);
    struct program *program =
        rig_assemble(PROGRAM_ARB_FRAGMENT, "!!ARBfp1.0 MUL result.color, fragment.color, 0.5; END");
    const struct generated_code *code = codegen_compile(program, AVX2_BYTES, NULL);
    char path[64], expected[128], line[128];
    perf_map_path(path);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    const uint8_t *entry = (const uint8_t *)code->phases[0];
    snprintf(expected, sizeof expected, "%zx %tx firefly-fragment-%08x-phase-0\n", (size_t)entry,
             code->pages + code->size - entry, (unsigned)program->hash[0]);
    assert_string_equal(line, expected);
    ref_drop(program);
}

int main(void)
{
    setenv("FIREFLY_JIT", "1", true);
    setenv("FIREFLY_DEBUG", "perf-map", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_comes_after_a_small_frame_and_goes_with_its_program),
        cmocka_unit_test(past_the_budget_a_program_waits_for_room),
        cmocka_unit_test(threads_that_compile_at_once_share_one_copy),
        cmocka_unit_test(code_survives_fork),
        cmocka_unit_test(perf_is_told_where_a_phase_is),
    };
    return cmocka_run_group_tests(tests, NULL, remove_perf_map);
}
