/* Random programs on every engine. `random_graphs COUNT [FIRST]` tries more seeds, or others. */
#include "random_program.h"
#include "util/fpu.h"

static unsigned first_seed, seed_count = 2000;

static void compare_with_evaluator(unsigned seed, int lane)
{
    float expected[RANDOM_OUTPUT_SLOTS][4];
    uint64_t mode = fpu_enter();
    bool kept = random_program_evaluate(lane, expected);
    fpu_leave(mode);
    if (kept != (rig.results.coverage[lane] != 0))
        fail_msg("seed %u: lane %d should be %s", seed, lane, kept ? "kept" : "discarded");
    for (int i = 0; kept && i < 4 * RANDOM_OUTPUT_SLOTS; i++)
        if (!rig_same(rig.results.outputs[i / 4][i % 4][lane], expected[i / 4][i % 4]))
            fail_msg("seed %u: output %d of lane %d is %.9g, not %.9g", seed, i, lane,
                     rig.results.outputs[i / 4][i % 4][lane], expected[i / 4][i % 4]);
}

static void engines_agree_with_a_plain_evaluator(UNUSED void **state)
{
    for (unsigned seed = first_seed; seed < first_seed + seed_count; seed++) {
        struct program *program = random_program_create(seed, false);
        int lanes = EXEC_BLOCK_LANES * random_int(1, EXEC_MAX_LANES / EXEC_BLOCK_LANES);
        rig_run(program, lanes);
        for (int lane = 0; lane < lanes; lane += random_int(1, 9))
            compare_with_evaluator(seed, lane);
        ref_drop(program);
    }
}

/* Derivatives inside control flow read inactive lanes, which must not show what was skipped. */
static void results_do_not_depend_on_the_other_blocks(UNUSED void **state)
{
    static struct rig_results alone;
    for (unsigned seed = first_seed; seed < first_seed + seed_count / 2; seed++) {
        struct program *program = random_program_create(seed, true);
        rig_run(program, EXEC_MAX_LANES);
        for (int first = 0; first < EXEC_MAX_LANES; first += EXEC_BLOCK_LANES)
            rig_run_engine(rig_engine_count() - 1, program, first, EXEC_BLOCK_LANES, &alone);
        rig_compare(program, EXEC_MAX_LANES, &rig.results, &alone);
        ref_drop(program);
    }
}

int main(int argc, char **argv)
{
    seed_count = argc > 1 ? strtoul(argv[1], NULL, 10) : seed_count;
    first_seed = argc > 2 ? strtoul(argv[2], NULL, 10) : first_seed;
    const struct CMUnitTest tests[] = {cmocka_unit_test(engines_agree_with_a_plain_evaluator),
                                       cmocka_unit_test(results_do_not_depend_on_the_other_blocks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
