/* The functions that are built from the IR's operations. */
#include "compiler/ir/math.h"
#include "rig.h"

#include <math.h>
#include <string.h>

typedef ir_value unary_function(struct ir_builder *b, ir_value x);

static void build_unary(struct ir_builder *b, const void *data)
{
    unary_function *const *function = data;
    ir_output(b, 0, 0, (*function)(b, ir_input(b, IR_FLOAT, 0, 0)));
}

/* The error is relative for results above 1. */
static void check(unary_function *function, double (*reference)(double), float low, float high,
                  double tolerance)
{
    struct program *program = rig_compile(build_unary, &function, 0);
    for (int round = 0; round < 40; round++) {
        for (int lane = 0; lane < EXEC_MAX_LANES; lane++)
            rig.inputs[0][0][lane] = random_float(low, high);
        rig_run(program, EXEC_MAX_LANES);
        for (int lane = 0; lane < EXEC_MAX_LANES; lane++) {
            double expected = reference(rig.inputs[0][0][lane]), found = rig.results.outputs[0][0][lane];
            if (!(fabs(found - expected) <= tolerance * fmax(fabs(expected), 1)))
                fail_msg("%.9g gives %.9g, not %.9g", rig.inputs[0][0][lane], found, expected);
        }
    }
    ref_drop(program);
}

static void functions_are_as_accurate_as_they_say(UNUSED void **state)
{
    random_seed(1);
    check(ir_exp2, exp2, -20, 127, 2e-7);
    check(ir_log2, log2, 0.5F, 2, 2e-7);
    check(ir_log2, log2, 1e-3F, 1e9F, 2e-7);
    check(ir_sin, sin, -1e4F, 1e4F, 3e-7);
    check(ir_cos, cos, -1e4F, 1e4F, 3e-7);
    check(ir_ceil, ceil, -9, 9, 0);
    check(ir_trunc, trunc, -9, 9, 0);
}

static void build_division(struct ir_builder *b, const void *data UNUSED)
{
    ir_output(b, 0, 0, ir_idiv(b, ir_input(b, IR_INT, 0, 0), ir_input(b, IR_INT, 0, 1)));
}

static int32_t random_integer(void)
{
    static const int32_t edges[] = {0, 1, -1, INT32_MAX, INT32_MIN, 1 << 24, (1 << 24) + 1};
    return random_int(0, 9) ? (int32_t)random_bits() >> random_int(0, 31)
                            : edges[random_int(0, ARRAY_COUNT(edges) - 1)];
}

static void integer_division_is_exact(UNUSED void **state)
{
    struct program *program = rig_compile(build_division, NULL, 0);
    static struct rig_results results;
    int32_t x[EXEC_MAX_LANES], y[EXEC_MAX_LANES], quotients[EXEC_MAX_LANES];
    random_seed(2);
    for (int round = 0; round < 2000; round++) {
        for (int lane = 0; lane < EXEC_MAX_LANES; lane++) {
            x[lane] = random_integer();
            y[lane] = random_integer() ?: 7;
            x[lane] -= lane % 2 ? (int32_t)((int64_t)x[lane] % y[lane]) : 0;
        }
        memcpy(rig.inputs[0][0], x, sizeof x);
        memcpy(rig.inputs[0][1], y, sizeof y);
        rig_run_engine(round % rig_engine_count(), program, 0, EXEC_MAX_LANES, &results);
        memcpy(quotients, results.outputs[0][0], sizeof quotients);
        for (int lane = 0; lane < EXEC_MAX_LANES; lane++)
            if (quotients[lane] != (int32_t)((int64_t)x[lane] / y[lane]))
                fail_msg("%d / %d gives %d", x[lane], y[lane], quotients[lane]);
    }
    ref_drop(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_are_as_accurate_as_they_say),
                                       cmocka_unit_test(integer_division_is_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
