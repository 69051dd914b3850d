/* What vertex unit programs compute. */
#include "unit_text.h"

#include <math.h>

#define INF INFINITY

enum { FIRST_INTEGER = 96, FIRST_BOOLEAN = 100 };

static void run(const char *text) { rig_run_text(PROGRAM_VERTEX_UNIT, unit_lines(text)); }

static void set_env(int index, float x, float y, float z, float w)
{
    memcpy(rig.env[index], (float[]){x, y, z, w}, sizeof rig.env[index]);
}

struct calculation {
    const char *body; /* from r1 and r2 to r0 */
    float a[4], b[4], result[4];
};

/* Each is worked out on vertices, once for a batch, and by the assembler. */
static void check_calculations(const struct calculation *cases, size_t count)
{
    for (const struct calculation *at = cases; at < cases + count; at++) {
        bool finite = true;
        for (int i = 0; i < 2; i++) {
            const float *value = i ? at->b : at->a;
            rig_set_input(1 + i, value[0], value[1], value[2], value[3]);
            set_env(1 + i, value[0], value[1], value[2], value[3]);
            finite &= isfinite(value[0] + value[1] + value[2] + value[3]);
        }
        for (int way = 0; way < 2 + finite; way++) {
            text_clear();
            if (way == 2)
                text_add("def c1, %.9g, %.9g, %.9g, %.9g; def c2, %.9g, %.9g, %.9g, %.9g;", at->a[0],
                         at->a[1], at->a[2], at->a[3], at->b[0], at->b[1], at->b[2], at->b[3]);
            run(text_add(
                "def c9, 1, 1, 1, 1;" MAIN("mov r9, v0; mov r1, %c1; mov r2, %c2; %s; mov o0, r0; end"),
                way ? 'c' : 'v', way ? 'c' : 'v', at->body));
            rig_expect(0, at->result[0], at->result[1], at->result[2], at->result[3]);
        }
    }
}

#define EACH_LANE(op) op " r0.x, r1.x;" op " r0.y, r1.y;" op " r0.z, r1.z;" op " r0.w, r1.w"
#define SHOW_STATUS "ifc 1, 0, 2; mov r0.x, c9; endif; ifc 0, 1, 3; mov r0.y, c9; endif"

static void instructions_and_macros(UNUSED void **state)
{
    static const struct calculation cases[] = {
        {"mov r0.z, r1.xy", {1, 2, 3, 4}, {0}, {0, 0, 2, 0}},
        {"dp3 r0.x, r1, r2; dp4 r0.y, r1, r2; dph r0.z, r1, r2", {1, 2, 3, 4}, {5, 6, 7, 8}, {38, 70, 46, 0}},
        {"dst r0, r1, r2", {1, 2, 3, 4}, {5, 6, 7, 8}, {1, 12, 3, 8}},
        {"sge r0.xy, r1, r2; slt r0.zw, r1, r2", {1, 2, 3, 4}, {1, 3, 3, 5}, {1, 0, 0, 1}},
        {"flr r0, r1", {1.5F, -1.5F, 2, 1e20F}, {0}, {1, -2, 2, 1e20F}},
        {"rcp r0.x, r1; rsq r0.y, r1; exp r0.z, r1; log r0.w, r1", {4, 9, 9, 9}, {0}, {0.25F, 0.5F, 16, 2}},
        {"litp r0, r1", {-1, 500, 7, 0.5F}, {0}, {0, 127.9961F, 0, 0.5F}},
        {"litp r3, r1;" SHOW_STATUS, {-1, 0, 0, 0}, {0}, {0, 1, 0, 0}},
        {"sub r0.xy, r1, r2; abs r0.zw, r1", {1, 2, -3, 4}, {5, 1}, {-4, 1, 3, 4}},
        {"m3x2 r0.xy, r1, r1; mov r3, r2; m4x3 r5.xyz, r1, r1; mov r0.zw, r5.xxxz",
         {1, 2, 3, 4},
         {1, 1, 1, 1},
         {14, 6, 30, 10}},
        {"nrm r0, r1", {0, 3, 4, 10}, {0}, {0, 0.6F, 0.8F, 2}},
        {"nrm r0, r1", {0}, {0}, {0}},
        {"lrp r0, r1.x, r1, r2", {0.25F, 8, 0, 4}, {0.25F, 0, 8, 4}, {0.25F, 2, 6, 4}},
        {"frc r0, r1", {1.25F, -1.25F, 3, 0}, {0}, {0.25F, 0.75F, 0, 0}},
        {"pow r0.y, r1, r2; pow r0.z, r1.y, r2.y; pow r0.w, r1.z, r2", {4, 0, -1}, {1.5F, 0}, {0, 8, 1, NAN}},
        {"crs r0.xyz, r1, r2", {1, 2, 3}, {4, 5, 7}, {-1, 5, -3, 0}},
    };
    check_calculations(cases, ARRAY_COUNT(cases));
}

static void exceptional_values(UNUSED void **state)
{
    static const struct calculation cases[] = {
        /* R25, R29 and R33 */
        {EACH_LANE("log"), {-1, -0.0F, 0, 1e-40F}, {0}, {NAN, NAN, -INF, -INF}},
        {EACH_LANE("log"), {INF, NAN, 1, -INF}, {0}, {INF, NAN, 0, NAN}},
        {EACH_LANE("exp"), {INF, -INF, 200, NAN}, {0}, {INF, 0, INF, NAN}},
        /* R26 and R32 */
        {EACH_LANE("rsq"), {-1, -0.0F, 0, 4}, {0}, {NAN, NAN, INF, 0.5F}},
        {EACH_LANE("rcp"), {0, -0.0F, INF, NAN}, {0}, {INF, -INF, 0, NAN}},
        /* R27 */
        {"min r0, r1, r2", {NAN, 0, 1, -INF}, {0, NAN, 2, 0}, {NAN, NAN, 1, -INF}},
        {"max r0, r1, r2", {NAN, 0, 1, -INF}, {0, NAN, 2, 0}, {NAN, NAN, 2, 0}},
        {"sge r0.xy, r1, r2; slt r0.zw, r1, r2", {NAN, 0, NAN, 0}, {0, NAN, 0, NAN}, {NAN, NAN, NAN, NAN}},
        {"litp r0, r1", {NAN, NAN, 0, NAN}, {0}, {NAN, NAN, 0, NAN}},
        {"mul r0, r1, r2", {INF, 0, NAN, 0}, {0, -INF, 0, NAN}, {0, 0, NAN, NAN}},
        {"dp3 r0.x, r1, r2; mad r0.y, r1, r2, r2.z", {INF, 0, 2}, {0, INF, 3}, {6, 3, 0, 0}},
        /* R28 */
        {"sub r0, r1, r2", {5, INF, -INF, NAN}, {INF, INF, INF, 1}, {-INF, NAN, -INF, NAN}},
        /* R30 and R31 */
        {"mul r0, r1, r2",
         {1e30F, -1e30F, 1e-30F, 1e-20F},
         {1e30F, 1e30F, 1e-30F, 1e-20F},
         {INF, -INF, 0, 0}},
        /* R34 */
        {"cmp 4, 2, r1, r2;" SHOW_STATUS, {INF, -INF}, {1, 1}, {1, 1, 0, 0}},
        {"cmp 0, 1, r1, r2;" SHOW_STATUS, {NAN, NAN}, {NAN, NAN}, {0, 1, 0, 0}},
        {"cmp 3, 5, r1, r2;" SHOW_STATUS, {NAN, INF}, {1, INF}, {0, 1, 0, 0}},
    };
    check_calculations(cases, ARRAY_COUNT(cases));
}

static void indexing_truncates_wraps_and_pads(UNUSED void **state)
{
    /* Addresses, and what c8 reads with them. The last two are for R36. */
    static const float cases[][2] = {{1.9F, 109}, {-1.9F, 107}, {87, 195},  {88, 1},
                                     {-9, 1},     {127, 107},   {128, 108}, {-128, 108},
                                     {-129, 108}, {NAN, 108},   {INF, 108}};
    for (int i = 0; i < 96; i++)
        set_env(i, 100 + i, 0, 0, 0);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        rig_set_input(0, 0, cases[i][0], 0, 0);
        run(MAIN("mova a0.y, v0; mov o0, c8[a0.y].x; end"));
        rig_expect(0, cases[i][1], cases[i][1], cases[i][1], cases[i][1]);
    }
}

static void loops_count_and_restore_al(UNUSED void **state)
{
    static const char *const presets[] = {"defi i0, 1, 10, 5; defi i1, 2, 40, -1;", ""};
    for (int i = 0; i < 96; i++)
        set_env(i, i, i, i, i);
    set_env(FIRST_INTEGER, 1.9F, 10, 5, 0);
    set_env(FIRST_INTEGER + 1, 2, 40, -1.5F, 0);
    for (int i = 0; i < 2; i++) {
        text_clear();
        run(text_add(
            "%s" MAIN("mov r1, v0; loop i0; call inner; add r0.y, r0, c0[aL]; endloop; mov r0.z, c0[aL]; mov "
                      "o0, r0; end") "inner: loop i1; add r0.x, r0, c0[aL]; endloop; nop; ret",
            presets[i]));
        rig_expect(0, 2 * (40 + 39 + 38), 10 + 15, 20, 0);
    }
}

static void maps_route_output_lanes(UNUSED void **state)
{
    rig_set_input(0, 1, 2, 3, 4);
    run("#pragma output_map(position, o5);#pragma output_map(texture1, o0.zw);#pragma output_map(fog, "
        "o0.y);" MAIN("mov o0, v0; mov o5, -v0; end"));
    rig_expect(VARYING_POSITION, -1, -2, -3, -4);
    rig_expect(VARYING_TEXCOORD0 + 1, 3, 4, 0, 0);
    rig_expect(VARYING_FOG, 2, 0, 0, 0);
}

static void expect_fault(bool fault)
{
    assert_int_equal(rig.results.finished, !fault);
    assert_int_equal(!!isnan(rig.results.outputs[VARYING_POSITION][0][0]), fault);
}

static void uncertain_rules_are_checked_while_running(UNUSED void **state)
{
    rig_set_input(0, 1, 2, 3, 4);
    for (int set = 0; set < 4; set++) {
        set_env(FIRST_BOOLEAN, set & 1, 0, 0, 0);
        set_env(FIRST_BOOLEAN + 1, set >> 1, 0, 0, 0);
        /* R3 and R5 */
        run(MAIN("ifb b0; mov o0.x, v0; endif; ifb b1; mov o0.x, v0; endif; mov o0.yzw, v0; end"));
        expect_fault(set == 0 || set == 3);
        /* R6 */
        run(MAIN("ifb b0; mov r0, v0; endif; mov o0, r0; end"));
        expect_fault(!(set & 1));
    }
}

static void the_step_budget_stops_only_the_vertices_that_exceed_it(UNUSED void **state)
{
    /* Three steps for each pass, and four more: 21844 passes take exactly the budget. */
    rig_set_input(0, 21845, 0, 0, 0);
    rig.inputs[0][0][1] = 21844;
    rig.inputs[0][0][2] = INF;
    run("def c0, 1, 1, 1, 1;" MAIN(
        "nop; nop; again: add r0, r0, c0; cmp 2, 2, r0, v0; jpc 1, 0, 2, again; mov o0, r0; end"));
    expect_fault(true);
    assert_true(rig.results.outputs[0][0][1] == 21844);
    assert_true(isnan(rig.results.outputs[0][0][2]));

    run("defb b0, true;" PROGRAM("again: jpb b0, true, again"));
    expect_fault(true);
    run("defi i0, 255, 0, 0;" PROGRAM("loop i0; loop i0; loop i0; nop; endloop; nop; endloop; nop; endloop"));
    expect_fault(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_and_macros),
        cmocka_unit_test(exceptional_values),
        cmocka_unit_test(indexing_truncates_wraps_and_pads),
        cmocka_unit_test(loops_count_and_restore_al),
        cmocka_unit_test(maps_route_output_lanes),
        cmocka_unit_test(uncertain_rules_are_checked_while_running),
        cmocka_unit_test(the_step_budget_stops_only_the_vertices_that_exceed_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
