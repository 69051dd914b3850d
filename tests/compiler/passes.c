/* What each pass does to the code, and the limits. random_graphs.c checks that they keep its meaning. */
#include "rig.h"

#include <string.h>

static struct program *program;

static void compile(rig_builder *build, int argument)
{
    ref_drop(program);
    program = rig_compile(build, &argument, 32);
}

static int argument_of(const void *data) { return *(const int *)data; }

static int count_nodes(int kind)
{
    int count = 0;
    for (int i = 1; i < program->code->node_count; i++)
        count += program->code->nodes[i].kind == kind;
    return count;
}

static int count_instructions(int op)
{
    int count = 0;
    for (int phase = 0; phase < program->code->layout.phase_count; phase++)
        for (int i = 0; i < program->code->phases[phase].count; i++)
            count += program->code->instructions[program->code->phases[phase].first + i].op == op;
    return count;
}

static float run(float input)
{
    rig_set_input(0, input, 0, 0, 0);
    rig_run(program, EXEC_BLOCK_LANES);
    return rig.results.outputs[0][0][0];
}

static ir_value input(struct ir_builder *b) { return ir_input(b, IR_FLOAT, 0, 0); }

static void add_to(struct ir_builder *b, ir_variable variable, ir_value amount)
{
    ir_store(b, variable, ir_binary(b, IR_FADD, ir_load(b, IR_FLOAT, variable), amount));
}

static void build_identities(struct ir_builder *b, const void *data)
{
    if (argument_of(data))
        ir_set_exact(b);
    ir_value one = ir_binary(b, IR_FSUB, ir_float(b, 3), ir_unary(b, IR_FSQRT, ir_float(b, 4)));
    ir_value x = ir_unary(b, IR_FNEG, ir_unary(b, IR_FNEG, ir_binary(b, IR_FMUL, one, input(b))));
    ir_output(b, 0, 0, ir_binary(b, IR_FADD, x, ir_binary(b, IR_FMUL, input(b), ir_float(b, 0))));
}

static void constants_and_identities_fold(UNUSED void **state)
{
    compile(build_identities, false);
    assert_int_equal(program->code->node_count, 3); /* none, the input and the output */
    compile(build_identities, true);
    assert_int_equal(count_nodes(IR_FMUL), 1);
    assert_int_equal(count_nodes(IR_FADD), 1);
}

static void build_repeats(struct ir_builder *b, const void *data UNUSED)
{
    ir_value y = ir_input(b, IR_FLOAT, 0, 1), texels[2][4];
    for (int i = 0; i < 2; i++) {
        ir_value product = ir_binary(b, IR_FMUL, i ? y : input(b), i ? input(b) : y);
        ir_sample(b, &(struct ir_sampling){.coords = {product}}, texels[i]);
        ir_output(b, 0, i, texels[i][i]);
    }
}

static void equal_values_are_shared(UNUSED void **state)
{
    compile(build_repeats, 0);
    assert_int_equal(count_nodes(IR_FMUL), 1);
    assert_int_equal(count_nodes(IR_SAMPLE), 1);
}

/* Sums constant `i` for each i below the limit, which is the input if the argument is negative. */
static void build_sum(struct ir_builder *b, const void *data)
{
    ir_variable sum = ir_variables(b, 3), unused = sum + 1, i = sum + 2;
    ir_value limit = argument_of(data) < 0 ? input(b) : ir_float(b, (float)argument_of(data)), texel[4];
    ir_label loop = ir_begin_loop(b);
    ir_break_if(b, loop, ir_binary(b, IR_FLE, limit, ir_load(b, IR_FLOAT, i)));
    ir_value index = ir_unary(b, IR_F2I, ir_load(b, IR_FLOAT, i));
    add_to(b, sum, ir_constant_element(b, IR_FLOAT, (struct ir_element){0, 4, 32, index}));
    ir_sample(b, &(struct ir_sampling){.coords = {ir_load(b, IR_FLOAT, unused)}}, texel);
    add_to(b, unused, texel[0]);
    add_to(b, i, ir_float(b, 1));
    ir_end(b);
    ir_output(b, 0, 0, ir_load(b, IR_FLOAT, sum));
}

static void set_constants(float scale)
{
    for (int i = 0; i < 32; i++)
        rig.env[i][0] = scale * (float)i;
}

static void dead_values_go_even_round_a_loop(UNUSED void **state)
{
    compile(build_sum, -1);
    assert_int_equal(program->textures, 0);
    assert_int_equal(count_nodes(IR_FADD), 2);
}

static void short_loops_unroll_and_uniform_work_is_hoisted(UNUSED void **state)
{
    compile(build_sum, 10);
    assert_int_equal(count_nodes(IR_LOOP) + count_nodes(IR_GATHER) + count_instructions(IR_FADD), 0);
    assert_int_equal(program->code->layout.prologue_count, 9);
    for (int scale = 1; scale < 3; scale++) {
        set_constants((float)scale);
        assert_true(run(0) == 45.0F * (float)scale);
    }
}

static void a_kept_loops_counter_is_the_same_in_all_lanes(UNUSED void **state)
{
    set_constants(1);
    compile(build_sum, 1000);
    assert_int_equal(count_nodes(IR_LOOP), 1);
    assert_true(run(0) == 31 * 32 / 2.0F + 31 * (1000 - 32));
    compile(build_sum, -1);
    assert_int_equal(count_instructions(EXEC_BROADCAST), 1);
    assert_int_equal(count_instructions(EXEC_GATHER), 0);
    assert_true(run(4) == 6);
}

static void build_uniform_index(struct ir_builder *b, const void *data UNUSED)
{
    ir_value index = ir_unary(b, IR_F2I, ir_constant(b, IR_FLOAT, 1));
    ir_output(b, 0, 0, ir_constant_element(b, IR_FLOAT, (struct ir_element){0, 4, 32, index}));
}

static void the_prologue_sees_a_change_of_an_indexed_constant(UNUSED void **state)
{
    compile(build_uniform_index, 0);
    rig.env[0][1] = 5;
    for (int scale = 1; scale < 3; scale++) {
        set_constants((float)scale);
        assert_true(run(0) == 5.0F * (float)scale);
    }
}

static void build_branch(struct ir_builder *b, const void *data)
{
    ir_variable x = ir_variables(b, 1);
    ir_begin_if(b, ir_binary(b, IR_FLT, input(b), ir_float(b, 2)));
    for (int i = 0; i < argument_of(data); i++)
        add_to(b, x, input(b));
    ir_end(b);
    ir_output(b, 0, 0, ir_load(b, IR_FLOAT, x));
}

static void only_long_branches_are_skipped(UNUSED void **state)
{
    compile(build_branch, 4);
    assert_int_equal(count_nodes(IR_IF), 0);
    compile(build_branch, 100);
    assert_int_equal(count_nodes(IR_IF), 1);
    assert_true(run(1) == 100 && run(2) == 0);
}

static void build_array(struct ir_builder *b, const void *data)
{
    int count = argument_of(data);
    ir_variable array = ir_variables(b, count);
    for (int i = 0; i < count; i++)
        ir_store(b, array + i, ir_float(b, (float)i));
    ir_output(
        b, 0, 0,
        ir_load_element(b, IR_FLOAT, (struct ir_element){array, 1, count, ir_unary(b, IR_F2I, input(b))}));
}

static void only_long_arrays_live_in_memory(UNUSED void **state)
{
    compile(build_array, 4);
    assert_int_equal(program->code->layout.element_count, 0);
    assert_true(run(2) == 2 && run(-1) == 0 && run(9) == 3);
    compile(build_array, 16384);
    assert_true(exec_max_lanes(program) < EXEC_MAX_LANES);
    assert_true(run(9999) == 9999 && run(-1) == 0 && run(1e9F) == 16383);
}

static void build_endless(struct ir_builder *b, const void *data)
{
    ir_variable x = ir_variables(b, 1);
    ir_value texel[4];
    ir_store(b, x, input(b));
    for (int i = 0; i < argument_of(data); i++) {
        ir_label loop = ir_begin_loop(b);
        ir_break_if(b, loop, ir_binary(b, IR_FLT, ir_load(b, IR_FLOAT, x), ir_float(b, 0)));
    }
    ir_sample(b, &(struct ir_sampling){.sampler = 1, .coords = {ir_load(b, IR_FLOAT, x)}}, texel);
    ir_store(b, x, argument_of(data) % 2 ? texel[0] : ir_unary(b, IR_FSQRT, ir_load(b, IR_FLOAT, x)));
    for (int i = 0; i < argument_of(data); i++)
        ir_end(b);
    ir_output(b, 0, 0, ir_load(b, IR_FLOAT, x));
}

static void endless_loops_end(UNUSED void **state)
{
    for (int depth = 1; depth <= 4; depth++) {
        compile(build_endless, depth);
        assert_true(run(7) == 7);
    }
    compile(build_sum, -1);
    assert_true(run(1e9F) == 0);
}

static void build_chain(struct ir_builder *b, const void *data)
{
    ir_variable x = ir_variables(b, 1);
    for (int i = 0; i < argument_of(data); i++) {
        ir_begin_if(b, ir_binary(b, IR_FEQ, input(b), ir_float(b, (float)i)));
        ir_store(b, x, ir_binary(b, IR_FMUL, input(b), ir_float(b, (float)i)));
        ir_begin_else(b);
    }
    for (int i = 0; i < argument_of(data); i++)
        ir_end(b);
    ir_output(b, 0, 0, ir_load(b, IR_FLOAT, x));
}

static void large_and_deep_programs_compile(UNUSED void **state)
{
    compile(build_branch, 100000);
    assert_true(run(1) == 100000);
    compile(build_chain, 1000);
    assert_true(run(900) == 810000);
}

static void build_too_much(struct compilation *compilation, void *data UNUSED)
{
    build_branch(ir_builder_create(compilation), &(int){IR_MAX_NODES});
}

static void a_program_past_the_limit_is_refused(UNUSED void **state)
{
    struct text_error error;
    struct compilation compilation = {.error = &error};
    assert_false(compilation_attempt(&compilation, build_too_much, NULL));
    compilation_finish(&compilation);
    assert_non_null(strstr(error.message, "too large"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_and_identities_fold),
        cmocka_unit_test(equal_values_are_shared),
        cmocka_unit_test(dead_values_go_even_round_a_loop),
        cmocka_unit_test(short_loops_unroll_and_uniform_work_is_hoisted),
        cmocka_unit_test(a_kept_loops_counter_is_the_same_in_all_lanes),
        cmocka_unit_test(the_prologue_sees_a_change_of_an_indexed_constant),
        cmocka_unit_test(only_long_branches_are_skipped),
        cmocka_unit_test(only_long_arrays_live_in_memory),
        cmocka_unit_test(endless_loops_end),
        cmocka_unit_test(large_and_deep_programs_compile),
        cmocka_unit_test(a_program_past_the_limit_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ref_drop(program);
    return failures;
}
