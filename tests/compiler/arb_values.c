/* The instructions that arb_random.c cannot compare exactly, and the special cases of the specifications. */
#include "rig.h"

#include <math.h>

static void run_vertex(const char *instruction, float x, float y, float z, float w)
{
    rig_set_input(0, x, y, z, w);
    text_clear();
    rig_run_text(
        PROGRAM_ARB_VERTEX,
        text_add("!!ARBvp1.0 ATTRIB a = vertex.position; OUTPUT o = result.position; %s; END", instruction));
}

static void check_accuracy(const char *instruction, double (*exact)(double), float low, float high,
                           bool relative)
{
    text_clear();
    struct program *program = rig_assemble(
        PROGRAM_ARB_FRAGMENT, text_add("!!ARBfp1.0 %s result.color, fragment.color.x; END", instruction));
    float *inputs = rig.inputs[VARYING_COLOR][0];
    for (int round = 0; round < 20; round++) {
        for (int lane = 0; lane < EXEC_MAX_LANES; lane++)
            inputs[lane] = random_float(low, high);
        rig_run(program, EXEC_MAX_LANES);
        for (int lane = 0; lane < EXEC_MAX_LANES; lane++) {
            double expected = exact(inputs[lane]), found = rig.results.outputs[RESULT_COLOR][0][lane];
            if (!(fabs(found - expected) <= 3e-7 * (relative ? expected : fmax(1, fabs(expected)))))
                fail_msg("%s of %.9g is %.9g, not %.9g", instruction, inputs[lane], found, expected);
        }
    }
    ref_drop(program);
}

static void transcendental_functions_are_accurate(UNUSED void **state)
{
    random_seed(1);
    check_accuracy("SIN", sin, -7, 7, false);
    check_accuracy("COS", cos, -7, 7, false);
    check_accuracy("SIN", sin, -1e4F, 1e4F, false);
    check_accuracy("COS", cos, -1e4F, 1e4F, false);
    check_accuracy("EX2", exp2, -100, 100, true);
    check_accuracy("LG2", log2, 1e-3F, 4, false);
    check_accuracy("LG2", log2, 1, 1e30F, false);
}

static void lighting_coefficients(UNUSED void **state)
{
    run_vertex("LIT o, a", 0.5F, 0.25F, 9, 1.5F);
    rig_expect(0, 1, 0.5F, 0.125F, 1);
    run_vertex("LIT o, a", -0.5F, 0.25F, 9, 2);
    rig_expect(0, 1, 0, 0, 1);
    run_vertex("LIT o, a", 0.5F, -1, 9, 0);
    rig_expect(0, 1, 0.5F, 1, 1);
    run_vertex("LIT o, a", 0.5F, 0, 9, 5);
    rig_expect(0, 1, 0.5F, 0, 1);
}

static void partial_exponentials(UNUSED void **state)
{
    run_vertex("EXP o, a.x", -1.5F, 0, 0, 0);
    rig_expect(0, 0.25F, 0.5F, sqrtf(0.125F), 1);
    run_vertex("LOG o, a.x", -48, 0, 0, 0);
    rig_expect(0, 5, 1.5F, log2f(48), 1);
    run_vertex("LOG o, a.x", nextafterf(64, 0), 0, 0, 0);
    rig_expect(0, 5, 2, 6, 1);
}

static void powers_and_poles(UNUSED void **state)
{
    run_vertex("POW o.x, a.x, a.x; POW o.y, a.x, a.y; POW o.z, a.z, 2.x; POW o.w, a.w, a.y", 0, 2.5F, -3, 4);
    rig_expect(0, 1, 0, 9, 32);
    run_vertex("RCP o.x, a.x; RSQ o.y, a.y; LG2 o.z, a.x; EX2 o.w, a.z", 0, -4, -INFINITY, 0);
    rig_expect(0, INFINITY, 0.5F, -INFINITY, 0);
    run_vertex("MAX o.xy, 0.5, a; MIN o.zw, a, 0.25", NAN, 1, NAN, 0);
    rig_expect(0, 0.5F, 1, 0.25F, 0);
}

static void some_attribute_components_are_fixed(UNUSED void **state)
{
    rig_set_input(2, 5, 6, 7, 8);
    rig_set_input(5, 9, 9, 9, 9);
    run_vertex("ADD o, vertex.normal.wzyx, vertex.fogcoord", 0, 0, 0, 0);
    rig_expect(0, 10, 7, 6, 6);
}

static void indexing_stays_inside_the_array(UNUSED void **state)
{
    static const float cases[][2] = {{0.9F, 20}, {-0.1F, 10}, {1, 30}, {-50, 10}, {50, 30}};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        run_vertex("ADDRESS i; PARAM p[] = {10, 20, 30}; ARL i.x, a.x; MOV o, p[i.x + 1]", cases[i][0], 0, 0,
                   0);
        rig_expect(0, cases[i][1], cases[i][1], cases[i][1], cases[i][1]);
    }
    run_vertex(
        "ADDRESS i; PARAM p[] = {7}; ARL i.x, a.x; MOV o.xy, p[i.x - 9]; ARL i.x, a.y; MOV o.zw, p[i.x]", NAN,
        1e30F, 0, 0);
    rig_expect(0, 7, 7, 7, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transcendental_functions_are_accurate),
        cmocka_unit_test(lighting_coefficients),
        cmocka_unit_test(partial_exponentials),
        cmocka_unit_test(powers_and_poles),
        cmocka_unit_test(some_attribute_components_are_fixed),
        cmocka_unit_test(indexing_stays_inside_the_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
