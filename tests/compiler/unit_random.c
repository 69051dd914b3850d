/* Random programs whose vertices branch apart give the same results in a batch, one vertex at a time, and in
 * a plain evaluator that walks the program as a tree. */
#include "rig.h"
#include "util/fpu.h"

#include <math.h>
#include <string.h>

enum { TEMPORARIES = 4, MAX_STATEMENTS = 40, FIRST_INTEGER = 96, FIRST_BOOLEAN = 100 };

enum kind { MOV, ADD, MUL, MIN, MAX, SLT, MAD, MOVA, CMP, IF, SKIP, RETRY, LOOP, CALL, END, BREAK };

struct source {
    char file;
    int index, swizzle[4];
    int indexing; /* 1 for a0.x and 2 for aL */
    bool negate;
};

struct statement {
    enum kind kind;
    int destination, mask, numbers[3];
    int boolean; /* what the condition tests, or -1 for the status flags */
    struct source sources[3];
    struct statement *body, *otherwise, *next;
};

struct vertex {
    int lane, loop, loop_depth;
    float address, temporaries[TEMPORARIES][4], retries;
    bool status[2], ended;
};

static struct statement pool[4 * MAX_STATEMENTS], *subroutines[2];
static int pool_used;

static struct source write_source(char file)
{
    struct source source = {.file = file,
                            .index = random_int(0, TEMPORARIES - 1),
                            .negate = !random_int(0, 3),
                            .indexing = file == 'c' ? random_int(0, 2) : 0};
    text_add(", %s%c%d%s.", source.negate ? "-" : "", file, source.index,
             (const char *[]){"", "[a0.x]", "[aL]"}[source.indexing]);
    for (int c = 0; c < 4; c++)
        text_add("%c", "xyzw"[source.swizzle[c] = random_int(0, 3)]);
    return source;
}

static void write_arithmetic(struct statement *statement)
{
    static const char *const names[] = {"mov", "add", "mul", "min", "max", "slt", "mad"};
    enum kind kind = statement->kind;
    if (kind == MOVA) {
        text_add("nop\nmova a0.x");
    } else if (kind == CMP) {
        statement->numbers[0] = random_int(0, 5);
        statement->numbers[1] = random_int(0, 5);
        text_add("cmp %d, %d", statement->numbers[0], statement->numbers[1]);
    } else {
        statement->destination = random_int(0, TEMPORARIES - 1);
        statement->mask = random_int(1, 15);
        text_add("%s r%d.", names[kind], statement->destination);
        FOR_EACH_BIT (c, statement->mask)
            text_add("%c", "xyzw"[c]);
    }
    int count = kind == MOV || kind == MOVA ? 1 : kind == MAD ? 3 : 2, first = random_int(0, 2);
    for (int i = 0; i < 3; i++)
        statement->sources[i] = i < count ? write_source(random_int(0, 3) ? "vrc"[(first + i) % 3] : 'r')
                                          : (struct source){.file = 'r'};
}

static void write_condition(struct statement *statement, const char *mnemonic)
{
    statement->boolean = statement->kind == BREAK || random_int(0, 3) ? -1 : random_int(0, 3);
    for (int i = 0; i < 3; i++)
        statement->numbers[i] = random_int(0, i == 2 ? 3 : 1);
    if (statement->boolean >= 0)
        text_add("%sb b%d%s", mnemonic, statement->boolean, statement->kind == SKIP ? ", true" : "");
    else
        text_add("%sc %d, %d, %d", mnemonic, statement->numbers[0], statement->numbers[1],
                 statement->numbers[2]);
}

static struct statement *write_block(int depth, int callable, bool in_loop);

static void write_flow(struct statement *statement, int depth, int callable)
{
    int label = statement - pool;
    switch (statement->kind) {
    case IF:
    case END:
        write_condition(statement, "if");
        if (statement->kind == END) {
            text_add("\nmov o0, r0\nmov o1, r1\nend");
        } else {
            statement->body = write_block(depth - 1, callable, false);
            text_add("else");
            statement->otherwise = write_block(depth - 1, callable, false);
        }
        text_add("\nendif");
        break;
    case SKIP:
        write_condition(statement, "jp");
        text_add(", skip%d", label);
        statement->body = write_block(depth - 1, callable, false);
        text_add("skip%d:", label);
        break;
    case RETRY: /* r9 counts the vertex's backward jumps, up to v4.x */
        text_add("retry%d:", label);
        statement->body = write_block(depth - 1, callable, false);
        text_add("add r9, r9, c95\ncmp 2, 2, r9.x, v4.x\njpc 1, 1, 2, retry%d", label);
        break;
    case LOOP:
        text_add("loop i%d", statement->numbers[0] = random_int(0, 3));
        statement->body = write_block(depth - 1, callable, true);
        text_add("endloop");
        break;
    case CALL:
        write_condition(statement, "call");
        statement->body = subroutines[callable - 1];
        text_add(", sub%d", callable - 1);
        break;
    default: write_condition(statement, "break");
    }
}

static struct statement *write_block(int depth, int callable, bool in_loop)
{
    struct statement *first = NULL, **link = &first;
    for (int count = random_int(1, 3 + 2 * depth); count && pool_used < MAX_STATEMENTS; count--) {
        struct statement *statement = *link = &pool[pool_used++];
        enum kind kind = random_int(0, 1) ? random_int(MOV, CMP) : random_int(CMP, in_loop ? BREAK : END);
        bool nests = kind >= IF && kind <= LOOP;
        *statement =
            (struct statement){.kind = (nests && !depth) || (kind == CALL && !callable) ? CMP : kind};
        link = &statement->next;
        text_add("\n");
        if (statement->kind <= CMP)
            write_arithmetic(statement);
        else
            write_flow(statement, depth, callable);
    }
    text_add("\nnop\n");
    return first;
}

static float read_source(const struct vertex *vertex, const struct source *source, int component)
{
    int c = source->swizzle[component];
    float offset = (float[]){0, vertex->address, vertex->loop}[source->indexing];
    int index = (source->index + (offset > -129 && offset < 128 ? (int)offset : 0)) & 127;
    float value = source->file == 'r'   ? vertex->temporaries[index][c]
                  : source->file == 'v' ? rig.inputs[index][c][vertex->lane]
                  : index < 96          ? rig.env[index][c]
                                        : 1;
    return source->negate ? -value : value;
}

static float calculate(enum kind kind, float a, float b, float c)
{
    if (kind == MOV)
        return a;
    if (isnan(a) || isnan(b))
        return NAN;
    float product = isnan(a * b) ? 0 : a * b;
    return (float[]){[ADD] = a + b,         [MUL] = product, [MIN] = a < b ? a : b,
                     [MAX] = a > b ? a : b, [SLT] = a < b,   [MAD] = product + c}[kind];
}

static void execute_arithmetic(struct vertex *vertex, const struct statement *statement)
{
    struct vertex before = *vertex;
    for (int c = 0; c < 4; c++) {
        float a = read_source(&before, &statement->sources[0], c),
              b = read_source(&before, &statement->sources[1], c);
        if (statement->kind == MOVA && c == 0)
            vertex->address = a;
        else if (statement->kind == CMP && c < 2)
            vertex->status[c] =
                (bool[]){a == b, a != b, (a < b), a <= b, (a > b), a >= b}[statement->numbers[c]];
        else if (statement->mask >> c & 1)
            vertex->temporaries[statement->destination][c] =
                calculate(statement->kind, a, b, read_source(&before, &statement->sources[2], c));
    }
}

static bool holds(const struct vertex *vertex, const struct statement *statement)
{
    if (statement->boolean >= 0)
        return rig.env[FIRST_BOOLEAN + statement->boolean][0] != 0;
    bool first = vertex->status[0] == statement->numbers[0],
         second = vertex->status[1] == statement->numbers[1];
    return (bool[]){first || second, first && second, first, second}[statement->numbers[2]];
}

static bool execute(struct vertex *vertex, const struct statement *statement);

static void execute_loop(struct vertex *vertex, const struct statement *statement)
{
    const float *counter = rig.env[FIRST_INTEGER + statement->numbers[0]];
    int outer = vertex->loop;
    vertex->loop = (int)counter[1];
    vertex->loop_depth++;
    for (int pass = 0; pass <= (int)counter[0] && execute(vertex, statement->body); pass++)
        vertex->loop += (int)counter[2];
    if (--vertex->loop_depth)
        vertex->loop = outer;
}

/* Returns false at a break. */
static bool execute(struct vertex *vertex, const struct statement *statement)
{
    for (; statement && !vertex->ended; statement = statement->next) {
        switch (statement->kind) {
        case IF: execute(vertex, holds(vertex, statement) ? statement->body : statement->otherwise); break;
        case SKIP: execute(vertex, holds(vertex, statement) ? NULL : statement->body); break;
        case CALL: execute(vertex, holds(vertex, statement) ? statement->body : NULL); break;
        case END: vertex->ended = holds(vertex, statement); break;
        case LOOP: execute_loop(vertex, statement); break;
        case RETRY:
            do {
                execute(vertex, statement->body);
                vertex->status[0] = vertex->status[1] = ++vertex->retries < rig.inputs[4][0][vertex->lane];
            } while (vertex->status[0]);
            break;
        case BREAK:
            if (holds(vertex, statement))
                return false;
            break;
        default: execute_arithmetic(vertex, statement);
        }
    }
    return true;
}

static void choose_inputs(void)
{
    static const float special[] = {0, -0.0F, 1, INFINITY, NAN, 3e38F, 200};
    for (int lane = 0; lane < EXEC_MAX_LANES; lane++) {
        for (int i = 0; i < 4 * TEMPORARIES; i++)
            rig.inputs[i / 4][i % 4][lane] =
                random_int(0, 20) ? random_float(-4, 4) : special[random_int(0, 6)];
        rig.inputs[4][0][lane] = random_int(0, 4);
    }
    for (int i = 0; i < 4 * FIRST_INTEGER; i++)
        rig.env[i / 4][i % 4] = i / 4 == 95 ? 1 : random_float(-4, 4);
    for (int i = 0; i < 4; i++) {
        float *counter = rig.env[FIRST_INTEGER + i];
        counter[0] = random_int(0, 2);
        counter[1] = random_int(0, 130);
        counter[2] = random_int(-3, 3);
        rig.env[FIRST_BOOLEAN + i][0] = random_int(0, 1);
    }
}

/* Half of the integers and booleans are preset, so that the assembler unrolls and skips. */
static const struct statement *write_program(void)
{
    pool_used = 0;
    text_clear();
    text_add("#pragma output_map(color, o1)\n");
    for (int i = 0; i < 2; i++) {
        const float *counter = rig.env[FIRST_INTEGER + i];
        text_add("defi i%d, %g, %g, %g\ndefb b%d, %s\nsub%d:", i, counter[0], counter[1], counter[2], i,
                 rig.env[FIRST_BOOLEAN + i][0] != 0 ? "true" : "false", i);
        subroutines[i] = write_block(i, i, false);
        text_add("ret\n");
    }
    text_add("main:\nmov r8, v0");
    const struct statement *body = write_block(3, 2, false);
    text_add("mov o0, r0\nmov o1, r1\nend\nendmain:\n");
    return body;
}

static void expect_lane(int lane, const struct vertex *vertex)
{
    for (int i = 0; i < 8; i++)
        if (!rig_same(rig.results.outputs[i / 4][i % 4][lane], vertex->temporaries[i / 4][i % 4]))
            fail_msg("vertex %d, output %d: %.9g, not %.9g\n%s", vertex->lane, i,
                     rig.results.outputs[i / 4][i % 4][lane], vertex->temporaries[i / 4][i % 4],
                     text_add("\n"));
}

static void check_program(void)
{
    static struct vertex vertices[EXEC_MAX_LANES];
    choose_inputs();
    const struct statement *body = write_program();
    struct program *program = rig_assemble(PROGRAM_VERTEX_UNIT, text_add("\n"));
    int lanes = 16 * random_int(1, 16);
    rig_run(program, lanes);
    assert_true(rig.results.finished);
    for (int lane = 0; lane < lanes; lane++) {
        vertices[lane] = (struct vertex){.lane = lane};
        execute(&vertices[lane], body);
        expect_lane(lane, &vertices[lane]);
    }
    for (int lane = 16; lane < MIN(lanes, 20); lane++) {
        for (int i = 0; i < 4 * (TEMPORARIES + 1) * 16; i++)
            rig.inputs[i / 64][i / 16 % 4][i % 16] = rig.inputs[i / 64][i / 16 % 4][lane];
        rig_run(program, 16);
        expect_lane(0, &vertices[lane]);
    }
    ref_drop(program);
}

static void divergent_vertices_get_their_own_results(UNUSED void **state)
{
    random_seed(7);
    uint64_t mode = fpu_enter();
    for (int i = 0; i < 1000; i++)
        check_program();
    fpu_leave(mode);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(divergent_vertices_get_their_own_results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
