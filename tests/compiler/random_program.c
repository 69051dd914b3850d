#include "random_program.h"

#include <math.h>
#include <string.h>

/* Each type has these variables: scalars, an array short enough for selects, and a long one. */
enum { SCALARS = 4, SHORT_ARRAY = 3, LONG_ARRAY = 12, STRIDE = 2, MAX_DEPTH = 4, TYPES = 3 };
enum { ARRAY_WORDS = STRIDE * LONG_ARRAY, TYPE_WORDS = SCALARS + 2 * ARRAY_WORDS };
enum { FIRST_COUNTER = TYPES * TYPE_WORDS, WORDS = FIRST_COUNTER + MAX_DEPTH + 1 };

enum kind {
    LITERAL = IR_OPERATION_COUNT,
    INPUT,
    CONSTANT,
    CONSTANT_ELEMENT,
    LOAD,
    LOAD_ELEMENT,
    SAMPLE,
    DDX,
    DDY,
    STORE,
    STORE_ELEMENT,
    IF,
    BLOCK,
    LOOP,
    BREAK,
    DISCARD,
};

/* An expression, or a statement and those after it. Branches and loops have statements for their later parts.
 */
struct tree {
    int kind, type, value;
    struct ir_element element;
    const struct tree *parts[3], *next;
};

union word {
    float f;
    int32_t i;
    uint32_t u;
};

static struct {
    struct tree trees[1 << 15];
    int count, statements_left;
    bool any_derivatives;
    const struct tree *body, *outputs[RANDOM_OUTPUT_SLOTS][4];
} program;

static float random_number(void)
{
    static const float special[] = {0, -0.0F, 1, -1, 2, 0.5F, INFINITY, -INFINITY, NAN, 3e9F};
    return random_int(0, 7) ? random_float(-4, 6) : special[random_int(0, ARRAY_COUNT(special) - 1)];
}

static struct tree *make(int kind, int type, int value)
{
    assert_true(program.count < (int)ARRAY_COUNT(program.trees));
    program.trees[program.count] = (struct tree){.kind = kind, .type = type, .value = value};
    return &program.trees[program.count++];
}

static struct tree *make_expression(int type, int depth);

static struct tree *make_element(int kind, int type, int depth)
{
    int array = random_int(0, 1);
    struct tree *tree = make(kind, type, 0);
    tree->element =
        (struct ir_element){type * TYPE_WORDS + SCALARS + array * ARRAY_WORDS + random_int(0, STRIDE - 1),
                            STRIDE, array ? LONG_ARRAY : SHORT_ARRAY, 0};
    if (kind == CONSTANT_ELEMENT)
        tree->element = (struct ir_element){random_int(0, 7), random_int(3, 4), 6, 0};
    tree->parts[0] = make_expression(IR_INT, depth);
    return tree;
}

static struct tree *make_leaf(int type)
{
    int choice = random_int(0, 9);
    if (choice < 4)
        return make(LOAD, type, type * TYPE_WORDS + random_int(0, SCALARS - 1));
    if (type == IR_INT && choice < 7)
        return make(LOAD, type, FIRST_COUNTER + random_int(0, 2));
    if (type == IR_FLOAT && choice < 8)
        return make(choice < 6 ? INPUT : CONSTANT, type, random_int(0, 4 * RANDOM_INPUT_SLOTS - 1));
    return make(LITERAL, type,
                type == IR_FLOAT ? (union word){random_number()}.i
                : type == IR_INT ? random_int(-2, 8)
                                 : -random_int(0, 1));
}

static int argument_type(int op, int type, int k)
{
    if (op >= IR_AND)
        return op == IR_SELECT && k == 0 ? IR_BOOL : type;
    return op <= IR_F2I ? IR_FLOAT : IR_INT;
}

static struct tree *make_operation(int type, int depth)
{
    /* The bits of a NaN are not defined, so nothing looks at those of a float. */
    int op;
    do
        op = random_int(0, IR_OPERATION_COUNT - 1);
    while (ir_operations[op].type == IR_SAME ? type == IR_FLOAT && op != IR_SELECT
                                             : ir_operations[op].type != type);
    struct tree *tree = make(op, type, 0);
    for (int k = 0; k < ir_operations[op].count; k++)
        tree->parts[k] = k == 1 && op >= IR_SHL && op <= IR_FBYTE
                             ? make(LITERAL, IR_INT, random_int(0, 31))
                             : make_expression(argument_type(op, type, k), depth - 1);
    return tree;
}

static struct tree *make_expression(int type, int depth)
{
    int choice = random_int(0, 39);
    if (depth <= 0 || choice < 6)
        return make_leaf(type);
    if (choice < 9)
        return make_element(type == IR_FLOAT && choice < 8 ? CONSTANT_ELEMENT : LOAD_ELEMENT, type,
                            depth - 1);
    if (type != IR_FLOAT || choice > 10)
        return make_operation(type, depth);
    struct tree *tree = make(choice == 9 ? SAMPLE : random_int(DDX, DDY), type, random_int(0, 3));
    tree->parts[0] = tree->kind == SAMPLE || program.any_derivatives ? make_expression(type, depth - 1)
                                                                     : make(INPUT, type, tree->value);
    if (tree->kind == SAMPLE)
        tree->parts[1] = make_leaf(type);
    return tree;
}

/* `labels` has a bit for each depth at which a block or loop is open. */
static const struct tree *make_statements(int depth, unsigned labels);

static struct tree *make_loop(int depth, unsigned labels)
{
    /* The number of turns is known, uniform or varying. */
    struct tree *loop = make(LOOP, 0, depth), *turns = make(IR_F2I, IR_INT, 0);
    int choice = random_int(0, 2);
    turns->parts[0] = choice ? make(choice == 1 ? INPUT : CONSTANT, IR_FLOAT, random_int(0, 3))
                             : make(LITERAL, IR_FLOAT, (union word){(float)random_int(0, 4)}.i);
    loop->parts[0] = turns;
    loop->parts[1] = make_statements(depth + 1, labels | 1U << depth);
    return loop;
}

static struct tree *make_statement(int depth, unsigned labels)
{
    int choice = random_int(0, depth < MAX_DEPTH ? 39 : 26), type = random_int(0, 4) % TYPES;
    struct tree *tree;
    if (choice < 5 && labels) {
        do
            tree = make(BREAK, 0, random_int(0, depth));
        while (!(labels >> tree->value & 1));
        tree->parts[0] = choice ? make_expression(IR_BOOL, 2) : NULL;
    } else if (choice == 5 && !random_int(0, 2)) {
        tree = make(DISCARD, 0, 0);
        tree->parts[0] = make_expression(IR_BOOL, 2);
    } else if (choice < 27) {
        tree = choice < 10 ? make_element(STORE_ELEMENT, type, 1)
                           : make(STORE, type, type * TYPE_WORDS + random_int(0, SCALARS - 1));
        tree->parts[1] = make_expression(type, random_int(0, 4));
    } else if (choice < 34) {
        tree = make(IF, 0, 0);
        tree->parts[0] = make_expression(IR_BOOL, 2);
        tree->parts[1] = make_statements(depth + 1, labels);
        tree->parts[2] = random_int(0, 1) ? make_statements(depth + 1, labels) : NULL;
    } else if (choice < 36) {
        tree = make(BLOCK, 0, depth);
        tree->parts[1] = make_statements(depth + 1, labels | 1U << depth);
    } else {
        tree = make_loop(depth, labels);
    }
    return tree;
}

static const struct tree *make_statements(int depth, unsigned labels)
{
    const struct tree *first = NULL;
    for (int count = random_int(1, depth ? 5 : 12); count > 0 && program.statements_left-- > 0; count--) {
        struct tree *statement = make_statement(depth, labels);
        statement->next = first;
        first = statement;
    }
    return first;
}

static ir_value build_expression(struct ir_builder *b, const struct tree *tree)
{
    ir_value parts[3] = {0}, texel[4];
    for (int k = 0; k < 3 && tree->parts[k]; k++)
        parts[k] = build_expression(b, tree->parts[k]);
    struct ir_element element = tree->element;
    element.index = parts[0];
    switch (tree->kind) {
    case LITERAL: return ir_literal(b, tree->type, tree->value);
    case INPUT: return ir_input(b, tree->type, tree->value / 4, tree->value % 4);
    case CONSTANT: return ir_constant(b, tree->type, tree->value);
    case CONSTANT_ELEMENT: return ir_constant_element(b, tree->type, element);
    case LOAD: return ir_load(b, tree->type, tree->value);
    case LOAD_ELEMENT: return ir_load_element(b, tree->type, element);
    case DDX: return ir_ddx(b, parts[0]);
    case DDY: return ir_ddy(b, parts[0]);
    case SAMPLE:
        ir_sample(b, &(struct ir_sampling){.sampler = 1, .coords = {parts[0]}, .level = parts[1]}, texel);
        return texel[tree->value];
    case IR_SELECT: return ir_select(b, parts[0], parts[1], parts[2]);
    default:
        return parts[1] ? ir_binary(b, tree->kind, parts[0], parts[1]) : ir_unary(b, tree->kind, parts[0]);
    }
}

static void build_statements(struct ir_builder *b, const struct tree *tree, ir_label labels[MAX_DEPTH]);

static void build_loop(struct ir_builder *b, const struct tree *loop, ir_value turns,
                       ir_label labels[MAX_DEPTH])
{
    const ir_variable counter = FIRST_COUNTER + loop->value;
    turns = ir_binary(b, IR_IMIN, turns, ir_int(b, 5));
    ir_store(b, counter, ir_int(b, 0));
    ir_label label = labels[loop->value] = ir_begin_loop(b);
    ir_break_if(b, label, ir_not(b, ir_binary(b, IR_ILT, ir_load(b, IR_INT, counter), turns)));
    build_statements(b, loop->parts[1], labels);
    ir_store(b, counter, ir_binary(b, IR_IADD, ir_load(b, IR_INT, counter), ir_int(b, 1)));
    ir_end(b);
}

static void build_statements(struct ir_builder *b, const struct tree *tree, ir_label labels[MAX_DEPTH])
{
    for (; tree; tree = tree->next) {
        struct ir_element element = tree->element;
        ir_value first = element.index = tree->parts[0] ? build_expression(b, tree->parts[0]) : 0;
        switch (tree->kind) {
        case STORE: ir_store(b, tree->value, build_expression(b, tree->parts[1])); break;
        case STORE_ELEMENT: ir_store_element(b, element, build_expression(b, tree->parts[1])); break;
        case DISCARD: ir_discard_if(b, first); break;
        case LOOP: build_loop(b, tree, first, labels); break;
        case BREAK:
            if (first)
                ir_break_if(b, labels[tree->value], first);
            else
                ir_break(b, labels[tree->value]);
            break;
        default:
            if (tree->kind == IF)
                ir_begin_if(b, first);
            else
                labels[tree->value] = ir_begin_block(b);
            build_statements(b, tree->parts[1], labels);
            if (tree->parts[2])
                ir_begin_else(b);
            build_statements(b, tree->parts[2], labels);
            ir_end(b);
        }
    }
}

static void build(struct ir_builder *b, const void *data UNUSED)
{
    ir_set_exact(b);
    for (int type = 0; type < TYPES; type++) {
        ir_variables(b, SCALARS);
        ir_variables(b, ARRAY_WORDS);
        ir_variables(b, ARRAY_WORDS);
    }
    ir_variables(b, WORDS - FIRST_COUNTER);
    build_statements(b, program.body, (ir_label[MAX_DEPTH]){0});
    for (int i = 0; i < 4 * RANDOM_OUTPUT_SLOTS; i++)
        ir_output(b, i / 4, i % 4, build_expression(b, program.outputs[i / 4][i % 4]));
}

/* A variable of that type, as a float. */
static const struct tree *make_output(int type, int variable)
{
    struct tree *value = variable < SCALARS - 1 ? make(LOAD, type, type * TYPE_WORDS + variable)
                                                : make_element(LOAD_ELEMENT, type, 1);
    if (type == IR_FLOAT)
        return value;
    struct tree *converted = make(IR_I2F, IR_FLOAT, 0);
    converted->parts[0] = value;
    return converted;
}

struct program *random_program_create(unsigned seed, bool any_derivatives)
{
    random_seed(seed);
    /* Lanes that differ little make branches that no lane of a strip takes. */
    int changes = random_int(0, 1) ? 0 : 40;
    for (int port = 0; port < 4 * RANDOM_INPUT_SLOTS; port++)
        for (float *lanes = rig.inputs[port / 4][port % 4], *lane = lanes; lane < lanes + EXEC_MAX_LANES;
             lane++)
            *lane = lane > lanes && random_int(0, changes) ? lane[-1] : random_number();
    for (int word = 0; word < 4 * RANDOM_CONSTANT_VECTORS; word++)
        rig.env[word / 4][word % 4] = random_number();

    program.count = 0;
    program.statements_left = 60;
    program.any_derivatives = any_derivatives;
    program.body = make_statements(0, 0);
    /* The variables start with values that cannot be folded. */
    for (int i = 0; i < TYPES * SCALARS; i++) {
        struct tree *store = make(STORE, i % TYPES, i % TYPES * TYPE_WORDS + i / TYPES);
        store->parts[1] = make_expression(i % TYPES, 2);
        store->next = program.body;
        program.body = store;
    }
    for (int i = 0; i < 4 * RANDOM_OUTPUT_SLOTS; i++)
        program.outputs[i / 4][i % 4] = make_output(i / 4, i % 4);
    return rig_compile(build, NULL, RANDOM_CONSTANT_VECTORS);
}

struct invocation {
    int lane;
    bool discarded;
    union word words[WORDS];
};

static union word number(float value) { return (union word){.f = value}; }
static union word integer(uint32_t value) { return (union word){.u = value}; }
static union word truth(bool value) { return (union word){.i = -value}; }

static union word operate(int op, union word a, union word b, union word c)
{
    switch (op) {
    case IR_FADD: return number(a.f + b.f);
    case IR_FSUB: return number(a.f - b.f);
    case IR_FMUL: return number(a.f * b.f);
    case IR_FMULZ: return number((isinf(a.f) && b.f == 0) || (isinf(b.f) && a.f == 0) ? 0 : a.f * b.f);
    case IR_FDIV: return number(a.f / b.f);
    case IR_FMIN: return a.f < b.f ? a : b;
    case IR_FMAX: return a.f > b.f ? a : b;
    case IR_FNEG: return number(-a.f);
    case IR_FABS: return number(fabsf(a.f));
    case IR_FSAT: return number(saturate(a.f));
    case IR_FFLOOR: return number(floorf(a.f));
    case IR_FSQRT: return number(sqrtf(a.f));
    case IR_FEQ: return truth(a.f == b.f);
    case IR_FNE: return truth(a.f != b.f);
    case IR_FLT: return truth(a.f < b.f);
    case IR_FLE: return truth(a.f <= b.f);
    case IR_FUNORDERED: return truth(isunordered(a.f, b.f));
    case IR_F2I: return integer(fabsf(a.f) < 0x1p31F ? (int32_t)a.f : INT32_MIN);
    case IR_I2F: return number((float)a.i);
    case IR_IADD: return integer(a.u + b.u);
    case IR_ISUB: return integer(a.u - b.u);
    case IR_IMUL: return integer(a.u * b.u);
    case IR_IMIN: return a.i < b.i ? a : b;
    case IR_IMAX: return a.i > b.i ? a : b;
    case IR_IEQ: return truth(a.i == b.i);
    case IR_ILT: return truth(a.i < b.i);
    case IR_SHL: return integer(a.u << b.u);
    case IR_ISHR: return integer(a.i >> b.u);
    case IR_USHR: return integer(a.u >> b.u);
    case IR_FBYTE: return number((float)(a.i >> b.u & 255) * (1.0F / 255));
    case IR_AND: return integer(a.u & b.u);
    case IR_OR: return integer(a.u | b.u);
    case IR_XOR: return integer(a.u ^ b.u);
    case IR_ANDNOT: return integer(~a.u & b.u);
    case IR_SELECT: return a.u ? b : c;
    default: fail_msg("the evaluator lacks operation %d", op); return a;
    }
}

static int word_of(const struct tree *tree, union word index)
{
    return tree->element.first + tree->element.stride * CLAMP(index.i, 0, tree->element.count - 1);
}

static union word evaluate(const struct invocation *invocation, const struct tree *tree)
{
    union word parts[3] = {0};
    for (int k = 0; k < 3 && tree->parts[k]; k++)
        parts[k] = evaluate(invocation, tree->parts[k]);
    const int lane = invocation->lane, neighbour = tree->kind == DDX ? 1 : 4;
    const int word = tree->element.count ? word_of(tree, parts[0]) : tree->value;
    switch (tree->kind) {
    case LITERAL: return integer(word);
    case INPUT: return number(rig.inputs[word / 4][word % 4][lane]);
    case CONSTANT:
    case CONSTANT_ELEMENT: return number(rig.env[word / 4][word % 4]);
    case LOAD:
    case LOAD_ELEMENT: return invocation->words[word];
    case SAMPLE: return number(rig_texel(1, word, (float[3]){parts[0].f}, parts[1].f));
    case DDX:
    case DDY: return number(rig.inputs[0][word][lane | neighbour] - rig.inputs[0][word][lane & ~neighbour]);
    default: return operate(tree->kind, parts[0], parts[1], parts[2]);
    }
}

enum { NO_BREAK = -1 };

/* These two return the depth of the label that a break is on its way to. */
static int execute(struct invocation *invocation, const struct tree *tree);

static int execute_loop(struct invocation *invocation, const struct tree *loop, int turns)
{
    int32_t *counter = &invocation->words[FIRST_COUNTER + loop->value].i;
    for (*counter = 0; *counter < MIN(turns, 5); ++*counter) {
        int label = execute(invocation, loop->parts[1]);
        if (label != NO_BREAK)
            return label;
    }
    return NO_BREAK;
}

static int execute(struct invocation *invocation, const struct tree *tree)
{
    int label = NO_BREAK;
    for (; tree && label == NO_BREAK; tree = tree->next) {
        union word first = tree->parts[0] ? evaluate(invocation, tree->parts[0]) : truth(true);
        switch (tree->kind) {
        case STORE: invocation->words[tree->value] = evaluate(invocation, tree->parts[1]); break;
        case STORE_ELEMENT:
            invocation->words[word_of(tree, first)] = evaluate(invocation, tree->parts[1]);
            break;
        case DISCARD: invocation->discarded |= first.u != 0; break;
        case BREAK: label = first.u ? tree->value : NO_BREAK; break;
        case IF: label = execute(invocation, tree->parts[first.u ? 1 : 2]); break;
        default:
            label = tree->kind == LOOP ? execute_loop(invocation, tree, first.i)
                                       : execute(invocation, tree->parts[1]);
            label = label == tree->value ? NO_BREAK : label;
        }
    }
    return label;
}

bool random_program_evaluate(int lane, float outputs[RANDOM_OUTPUT_SLOTS][4])
{
    struct invocation invocation = {.lane = lane};
    execute(&invocation, program.body);
    for (int i = 0; i < 4 * RANDOM_OUTPUT_SLOTS; i++)
        outputs[i / 4][i % 4] = evaluate(&invocation, program.outputs[i / 4][i % 4]).f;
    return !invocation.discarded;
}
