/* Random programs that are far wider and longer than those of random_graphs.c, so that values are spilled,
 * reordered and carried between stretches. `pressure COUNT` tries more seeds. */
#include "compiler/rig.h"

enum { MAX_WIDTH = 80, CONSTANT_VECTORS = 12, SLOTS = 4 };

static unsigned seed_count = 150;

struct web {
    struct ir_builder *b;
    int width;
    ir_variable first;
};

static ir_value pick(const struct web *web)
{
    switch (random_int(0, 9)) {
    case 0: return ir_constant(web->b, IR_FLOAT, random_int(0, 4 * CONSTANT_VECTORS - 1));
    case 1: return ir_float(web->b, random_float(-1, 1));
    case 2: return ir_input(web->b, IR_FLOAT, random_int(0, SLOTS - 1), random_int(0, 3));
    default: return ir_load(web->b, IR_FLOAT, web->first + random_int(0, web->width - 1));
    }
}

static ir_value make_value(const struct web *web)
{
    struct ir_builder *b = web->b;
    static const enum ir_op ops[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FMULZ, IR_FMIN, IR_FMAX};
    const ir_value x = pick(web), y = pick(web), z = pick(web);
    const int choice = random_int(0, 199);
    ir_value texel[4];
    if (choice == 0) {
        ir_sample(b, &(struct ir_sampling){.target = PROGRAM_TARGET_2D, .coords = {x, y}}, texel);
        return texel[random_int(0, 3)];
    }
    if (choice < 3)
        return ir_constant_element(b, IR_FLOAT,
                                   (struct ir_element){1, 4, CONSTANT_VECTORS, ir_unary(b, IR_F2I, x)});
    if (choice < 20)
        return ir_select(b, ir_binary(b, IR_FLT, x, y), z, x);
    if (choice < 40)
        return ir_unary(b, IR_FSQRT, ir_unary(b, IR_FABS, x));
    return ir_binary(b, ops[choice % ARRAY_COUNT(ops)], x, y);
}

/* Each step keeps some of what it replaces, so that a wrong value reaches the outputs. */
static void weave(const struct web *web, int steps)
{
    struct ir_builder *b = web->b;
    for (int i = 0; i < steps; i++) {
        const ir_variable variable = web->first + random_int(0, web->width - 1);
        const ir_value sum = ir_binary(b, IR_FADD, make_value(web), ir_load(b, IR_FLOAT, variable));
        ir_store(b, variable, random_int(0, 19) ? ir_binary(b, IR_FMUL, sum, ir_float(b, 0.4F)) : pick(web));
    }
}

static void build(struct ir_builder *b, UNUSED const void *data)
{
    const int width = random_int(2, MAX_WIDTH), steps = random_int(1, 400);
    const struct web web = {b, width, ir_variables(b, width + 1)};
    const ir_variable turns = web.first + width;
    weave(&web, steps);
    const ir_label loop = ir_begin_loop(b);
    ir_store(b, turns, ir_binary(b, IR_FADD, ir_load(b, IR_FLOAT, turns), ir_float(b, 0.3F)));
    ir_break_if(b, loop, ir_binary(b, IR_FLT, ir_input(b, IR_FLOAT, 0, 0), ir_load(b, IR_FLOAT, turns)));
    weave(&web, steps / 4);
    ir_begin_if(b, ir_binary(b, IR_FLT, pick(&web), ir_float(b, 0)));
    weave(&web, steps / 4);
    ir_end(b);
    ir_end(b);
    weave(&web, steps / 2);
    for (int port = 0; port < MIN(width, 4 * RIG_SLOTS); port++)
        ir_output(b, port / 4, port % 4, ir_load(b, IR_FLOAT, web.first + port));
}

static void wide_programs_agree_on_every_engine(UNUSED void **state)
{
    for (unsigned seed = 0; seed < seed_count; seed++) {
        random_seed(seed);
        for (int port = 0; port < 4 * SLOTS; port++)
            for (int lane = 0; lane < EXEC_MAX_LANES; lane++)
                rig.inputs[port / 4][port % 4][lane] = random_float(-1, 1);
        struct program *program = rig_compile(build, NULL, CONSTANT_VECTORS);
        /* The second run must see the new constants. */
        for (int run = 0; run < 2; run++) {
            for (int word = 0; word < 4 * CONSTANT_VECTORS; word++)
                rig.env[word / 4][word % 4] = random_float(-1, 1);
            rig_run(program, EXEC_BLOCK_LANES * random_int(1, EXEC_MAX_LANES / EXEC_BLOCK_LANES));
        }
        ref_drop(program);
    }
}

int main(int argc, char **argv)
{
    seed_count = argc > 1 ? strtoul(argv[1], NULL, 10) : seed_count;
    const struct CMUnitTest tests[] = {cmocka_unit_test(wide_programs_agree_on_every_engine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
