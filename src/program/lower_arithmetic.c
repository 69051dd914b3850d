/* What each instruction computes. The vertex unit (an exact graph) differs from the ARB languages only for
 * zeros, infinities and NaN. */
#include "program/lower.h"

#include <math.h>

/* The largest exponent of LIT and litp: just under 128. */
#define MAX_SHININESS 127.99609375F

static int add(struct graph *graph, int a, int b) { return graph_binary(graph, OP_ADD, a, b); }
static int subtract(struct graph *graph, int a, int b) { return graph_binary(graph, OP_SUBTRACT, a, b); }

static int multiply(struct graph *graph, int a, int b)
{
    /* A square is never infinity times zero. */
    return graph_binary(graph, graph->exact && a != b ? OP_SAFE_MULTIPLY : OP_MULTIPLY, a, b);
}

static int keep_nan(struct graph *graph, int result, int a, int b)
{
    return graph->exact ? graph_binary(graph, OP_OR, result, graph_binary(graph, OP_UNORDERED, a, b))
                        : result;
}

static int extreme(struct graph *graph, enum code_operation operation, int a, int b)
{
    /* In the ARB languages a constant bound also turns NaN into a number, as on other drivers. */
    if (!graph->exact && graph->nodes.items[a].uniform && !graph->nodes.items[b].uniform)
        return graph_binary(graph, operation, b, a);
    return keep_nan(graph, graph_binary(graph, operation, a, b), a, b);
}

static int at_least_zero(struct graph *graph, int a)
{
    return extreme(graph, OP_MAX, a, graph_float(graph, 0));
}

static int clamp_shininess(struct graph *graph, int a)
{
    return extreme(graph, OP_MIN, extreme(graph, OP_MAX, a, graph_float(graph, -MAX_SHININESS)),
                   graph_float(graph, MAX_SHININESS));
}

static int set_if(struct graph *graph, enum code_operation comparison, int a, int b)
{
    int holds = graph_binary(graph, comparison, a, b);
    return keep_nan(graph, graph_binary(graph, OP_AND, holds, graph_float(graph, 1)), a, b);
}

static int dot(struct graph *graph, const int *a, const int *b, int count)
{
    int sum = multiply(graph, a[0], b[0]);
    for (int c = 1; c < count; c++)
        sum = add(graph, sum, multiply(graph, a[c], b[c]));
    return sum;
}

static int power(struct graph *graph, int base, int exponent)
{
    float value;
    if (graph_is_float(graph, exponent, &value) && (value == 1 || value == 2 || value == 3 || value == 4)) {
        int square = multiply(graph, base, base);
        return value == 1 ? base : value == 2 ? square : multiply(graph, square, value == 3 ? base : square);
    }
    int logarithm = graph_unary(graph, OP_LOG2, base);
    return graph_unary(graph, OP_EXP2, graph_binary(graph, OP_SAFE_MULTIPLY, logarithm, exponent));
}

/* In the vertex unit, even -0 is negative. */
static int nan_if_negative(struct graph *graph, int result, int a)
{
    return graph->exact ? graph_select(graph, a, graph_float(graph, NAN), result) : result;
}

/* These return 0 for an instruction of another sort. */
static int lower_component(struct graph *graph, enum ir_opcode opcode, int a, int b, int c)
{
    switch (opcode) {
    case IR_MOV: return a;
    case IR_ABS: return graph_absolute(graph, a);
    case IR_ADD: return add(graph, a, b);
    case IR_SUB: return subtract(graph, a, b);
    case IR_MUL: return multiply(graph, a, b);
    case IR_MAD: return add(graph, multiply(graph, a, b), c);
    case IR_MIN: return extreme(graph, OP_MIN, a, b);
    case IR_MAX: return extreme(graph, OP_MAX, a, b);
    case IR_SGE: return set_if(graph, OP_GREATER_EQUAL, a, b);
    case IR_SLT: return set_if(graph, OP_LESS, a, b);
    case IR_ARL:
    case IR_FLR: return graph_unary(graph, OP_FLOOR, a);
    case IR_FRC: return subtract(graph, a, graph_unary(graph, OP_FLOOR, a));
    case IR_CMP: return graph_select(graph, graph_binary(graph, OP_LESS, a, graph_float(graph, 0)), b, c);
    case IR_LRP: {
        int first = multiply(graph, a, b);
        return add(graph, first, multiply(graph, subtract(graph, graph_float(graph, 1), a), c));
    }
    default: return 0;
    }
}

static int lower_scalar(struct graph *graph, enum ir_opcode opcode, const int *a, const int *b)
{
    switch (opcode) {
    case IR_DP3: return dot(graph, a, b, 3);
    case IR_DP4: return dot(graph, a, b, 4);
    case IR_DPH: return add(graph, dot(graph, a, b, 3), b[3]);
    case IR_COS: return graph_unary(graph, OP_COS, a[0]);
    case IR_SIN: return graph_unary(graph, OP_SIN, a[0]);
    case IR_EX2: return keep_nan(graph, graph_unary(graph, OP_EXP2, a[0]), a[0], a[0]);
    case IR_LG2: return nan_if_negative(graph, graph_unary(graph, OP_LOG2, a[0]), a[0]);
    case IR_POW: return power(graph, a[0], b[0]);
    case IR_RCP: return graph_unary(graph, OP_RECIPROCAL, a[0]);
    case IR_RSQ: {
        int root = graph_unary(graph, OP_SQUARE_ROOT, graph->exact ? a[0] : graph_absolute(graph, a[0]));
        return nan_if_negative(graph, graph_unary(graph, OP_RECIPROCAL, root), a[0]);
    }
    default: return 0;
    }
}

static int lower_texture(struct graph *graph, const struct program *header,
                         const struct ir_instruction *instruction, const int *source)
{
    int target = header->texture_targets[instruction->unit];
    bool shadow = header->shadow_textures >> instruction->unit & 1;
    int arguments[4] = {
        source[0],
        target != PROGRAM_TARGET_1D ? source[1] : 0,
        target == PROGRAM_TARGET_3D || target == PROGRAM_TARGET_CUBE || shadow ? source[2] : 0,
        instruction->opcode == IR_TXB ? source[3] : 0,
    };
    /* A cube map takes a direction, which other drivers do not project. */
    if (instruction->opcode == IR_TXP && target != PROGRAM_TARGET_CUBE)
        for (int c = 0; c < 3; c++)
            if (arguments[c])
                arguments[c] = multiply(graph, arguments[c], graph_unary(graph, OP_RECIPROCAL, source[3]));
    return graph_sample(graph, instruction->unit, arguments);
}

static void lower_mixed(struct graph *graph, enum ir_opcode opcode, const int *a, const int *b, int result[4])
{
    int zero = graph_float(graph, 0);
    result[0] = result[3] = graph_float(graph, 1);
    result[1] = result[2] = zero;
    switch (opcode) {
    case IR_DST:
        result[1] = multiply(graph, a[1], b[1]);
        result[2] = a[2];
        result[3] = b[3];
        break;
    case IR_EXP:
        result[0] = graph_unary(graph, OP_EXP2, graph_unary(graph, OP_FLOOR, a[0]));
        result[1] = lower_component(graph, IR_FRC, a[0], 0, 0);
        result[2] = graph_unary(graph, OP_EXP2, a[0]);
        break;
    case IR_LOG: {
        int magnitude = graph_absolute(graph, a[0]);
        int power_of_two = graph_binary(graph, OP_AND, a[0], graph_float(graph, INFINITY));
        result[0] = graph_unary(graph, OP_LOG2, power_of_two);
        result[1] = multiply(graph, magnitude, graph_unary(graph, OP_RECIPROCAL, power_of_two));
        result[2] = graph_unary(graph, OP_LOG2, magnitude);
        break;
    }
    case IR_LIT: {
        int base = at_least_zero(graph, a[1]), specular = power(graph, base, clamp_shininess(graph, a[3]));
        result[1] = at_least_zero(graph, a[0]);
        result[2] = graph_binary(graph, OP_AND, specular, graph_binary(graph, OP_GREATER, a[0], zero));
        break;
    }
    case IR_LITP:
        result[0] = at_least_zero(graph, a[0]);
        result[1] = clamp_shininess(graph, a[1]);
        result[3] = at_least_zero(graph, a[3]);
        break;
    case IR_SCS:
        result[0] = graph_unary(graph, OP_COS, a[0]);
        result[1] = graph_unary(graph, OP_SIN, a[0]);
        break;
    default: /* IR_XPD */
        for (int c = 0; c < 3; c++) {
            int next = (c + 1) % 3, last = (c + 2) % 3, first = multiply(graph, a[next], b[last]);
            result[c] = subtract(graph, first, multiply(graph, a[last], b[next]));
        }
    }
}

void lower_arithmetic(struct graph *graph, const struct ir *ir, const struct ir_instruction *instruction,
                      int sources[3][4], int result[4])
{
    enum ir_opcode opcode = instruction->opcode;
    bool texture = ir_is_sampling(opcode);
    int first = texture ? lower_texture(graph, &ir->header, instruction, sources[0]) : 0;
    int scalar = lower_scalar(graph, opcode, sources[0], sources[1]);
    for (int c = 0; c < 4; c++)
        result[c] = texture  ? first + c
                    : scalar ? scalar
                             : lower_component(graph, opcode, sources[0][c], sources[1][c], sources[2][c]);
    if (!result[0])
        lower_mixed(graph, opcode, sources[0], sources[1], result);
    for (int c = 0; c < 4 && instruction->saturate; c++)
        result[c] = graph_unary(graph, OP_SATURATE, result[c]);
}
