/* Random ARB programs, optimised and run in batches, against a plain evaluator of one lane. */
#include "rig.h"
#include "util/fpu.h"

#include <math.h>
#include <string.h>

enum { TEMPORARIES = 5, INPUTS = 3, ENV = 8, MAX_LENGTH = 80 };

enum opcode {
    ARL,
    MOV,
    ABS,
    FLR,
    FRC,
    RCP,
    RSQ,
    ADD,
    SUB,
    MUL,
    MIN,
    MAX,
    SLT,
    SGE,
    DP3,
    DP4,
    DPH,
    DST,
    XPD,
    MAD,
    LRP,
    CMP,
    KIL,
    TEX,
    TXB,
    TXP
};
static const char *const names[] = {"ARL", "MOV", "ABS", "FLR", "FRC", "RCP", "RSQ", "ADD", "SUB",
                                    "MUL", "MIN", "MAX", "SLT", "SGE", "DP3", "DP4", "DPH", "DST",
                                    "XPD", "MAD", "LRP", "CMP", "KIL", "TEX", "TXB", "TXP"};
static const float literals[4] = {0, 1, -1, 0.75F};

struct source {
    enum { TEMPORARY, INPUT, CONSTANT, LITERAL, INDEXED } file;
    int index, swizzle[4];
    bool negate;
};

struct instruction {
    enum opcode opcode;
    int destination, mask, unit;
    bool saturate;
    struct source sources[3];
};

struct lane {
    int number, address;
    float temporaries[TEMPORARIES][4];
    bool killed, finite;
};

static struct source write_source(bool fragment, bool scalar)
{
    struct source source = {.file = random_int(0, 1) ? TEMPORARY
                                                     : random_int(INPUT, fragment ? LITERAL : INDEXED),
                            .negate = !random_int(0, 3)};
    source.index = random_int(0, source.file == TEMPORARY ? TEMPORARIES - 1 : INPUTS - 1);
    text_add("%s", source.negate ? "-" : "");
    switch (source.file) {
    case TEMPORARY: text_add("t%d.", source.index); break;
    case INPUT: text_add("%s.texcoord[%d].", fragment ? "fragment" : "vertex", source.index); break;
    case CONSTANT: text_add("env[%d].", source.index); break;
    case LITERAL: text_add("{0, 1, -1, 0.75}."); break;
    case INDEXED: text_add("env[address.x + %d].", source.index); break;
    }
    bool straight = !scalar && random_int(0, 1);
    for (int c = 0; c < 4; c++)
        source.swizzle[c] = straight ? c : scalar && c ? source.swizzle[0] : random_int(0, 3);
    for (int c = 0; c < (scalar ? 1 : 4); c++)
        text_add("%c", "xyzw"[source.swizzle[c]]);
    return source;
}

static struct instruction write_instruction(bool fragment)
{
    static const int common[] = {ADD, MUL, MAD};
    enum opcode opcode = !random_int(0, 2) ? common[random_int(0, 2)]
                         : fragment        ? random_int(MOV, TXP)
                                           : random_int(ARL, MAD);
    struct instruction instruction = {.opcode = opcode,
                                      .destination = random_int(0, TEMPORARIES - 1),
                                      .mask = random_int(0, 1) ? 15 : random_int(1, 15),
                                      .unit = random_int(0, 2),
                                      .saturate = fragment && opcode != KIL && !random_int(0, 3)};
    text_add("%s%s ", names[opcode], instruction.saturate ? "_SAT" : "");
    if (opcode == ARL || opcode == KIL) {
        instruction.mask = 0;
        text_add("%s", opcode == ARL ? "address.x" : "");
    } else {
        text_add("t%d.", instruction.destination);
        FOR_EACH_BIT (c, instruction.mask)
            text_add("%c", "xyzw"[c]);
    }
    for (int i = 0; i < (opcode < ADD || opcode > CMP ? 1 : opcode < MAD ? 2 : 3); i++) {
        text_add("%s", opcode == KIL ? "" : ", ");
        instruction.sources[i] = write_source(fragment, opcode == ARL || opcode == RCP || opcode == RSQ);
    }
    if (opcode >= TEX)
        text_add(", texture[%d], %dD", instruction.unit, instruction.unit + 1);
    text_add(";\n");
    return instruction;
}

static float read_source(const struct lane *lane, const struct source *source, int component)
{
    int c = source->swizzle[component];
    float value = source->file == TEMPORARY  ? lane->temporaries[source->index][c]
                  : source->file == INPUT    ? rig.inputs[8 + source->index][c][lane->number]
                  : source->file == CONSTANT ? rig.env[source->index][c]
                  : source->file == LITERAL  ? literals[c]
                                             : rig.env[CLAMP(lane->address + source->index, 0, ENV - 1)][c];
    return source->negate ? -value : value;
}

static float evaluate(const struct instruction *instruction, const float *a, const float *b, const float *c,
                      int i)
{
    float dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2], coords[3] = {0};
    switch (instruction->opcode) {
    case ABS: return fabsf(a[i]);
    case FLR: return floorf(a[i]);
    case FRC: return a[i] - floorf(a[i]);
    case RCP: return 1 / a[0];
    case RSQ: return 1 / sqrtf(fabsf(a[0]));
    case ADD: return a[i] + b[i];
    case SUB: return a[i] - b[i];
    case MUL: return a[i] * b[i];
    case MIN: return fminf(a[i], b[i]);
    case MAX: return fmaxf(a[i], b[i]);
    case SLT: return a[i] < b[i];
    case SGE: return a[i] >= b[i];
    case DP3: return dot;
    case DP4: return dot + a[3] * b[3];
    case DPH: return dot + b[3];
    case DST: return (float[]){1, a[1] * b[1], a[2], b[3]}[i];
    case XPD:
        return (float[]){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0],
                         1}[i];
    case MAD: return a[i] * b[i] + c[i];
    case LRP: return a[i] * b[i] + (1 - a[i]) * c[i];
    case CMP: return a[i] < 0 ? b[i] : c[i];
    case TEX:
    case TXB:
    case TXP:
        for (int k = 0; k <= instruction->unit; k++)
            coords[k] = instruction->opcode == TXP ? a[k] * (1 / a[3]) : a[k];
        return rig_texel(instruction->unit, i, coords, instruction->opcode == TXB ? a[3] : 0);
    default: return a[i];
    }
}

static void execute(struct lane *lane, const struct instruction *instruction)
{
    float sources[3][4];
    for (int i = 0; i < 12; i++)
        sources[i / 4][i % 4] = read_source(lane, &instruction->sources[i / 4], i % 4);
    if (instruction->opcode == ARL) {
        lane->finite &= fabsf(sources[0][0]) < 1e6F;
        lane->address = lane->finite ? (int)floorf(sources[0][0]) : 0;
    }
    for (int c = 0; c < 4; c++)
        lane->killed |= instruction->opcode == KIL && sources[0][c] < 0;
    FOR_EACH_BIT (c, instruction->mask) {
        float value = evaluate(instruction, sources[0], sources[1], sources[2], c);
        lane->finite &= isfinite(value);
        lane->temporaries[instruction->destination][c] = instruction->saturate ? CLAMP(value, 0, 1) : value;
    }
}

/* Returns the number of lanes compared. The specifications leave infinities and NaN open. */
static int check_program(bool fragment)
{
    struct instruction instructions[MAX_LENGTH];
    int length = random_int(1, random_int(1, MAX_LENGTH)), lanes = 16 * random_int(1, 16), compared = 0;
    text_clear();
    text_add("%s TEMP t0, t1, t2, t3, t4; PARAM env[] = {program.env[0..7]};\n",
             fragment ? "!!ARBfp1.0" : "!!ARBvp1.0 ADDRESS address;");
    for (int i = 0; i < length; i++)
        instructions[i] = write_instruction(fragment);
    const char *text = text_add("%s END", fragment ? "MOV result.color, t0;"
                                                   : "MOV result.position, t0; MOV result.color, t1;");
    struct program *program = rig_assemble(fragment ? PROGRAM_ARB_FRAGMENT : PROGRAM_ARB_VERTEX, text);
    rig_run(program, lanes);
    /* An affine sample gathers its coordinate's arithmetic into one scale and offset, which round otherwise.
     */
    for (int i = 0; i < program->code->sample_count; i++)
        for (int axis = 0; axis < 3; axis++)
            lanes = program->code->samples[i].args[SAMPLE_SCALES + axis].storage ? 0 : lanes;
    ref_drop(program);

    for (int number = random_int(0, 6); number < lanes; number += 7) {
        struct lane lane = {.number = number, .finite = true};
        for (int i = 0; i < length; i++)
            execute(&lane, &instructions[i]);
        if (!lane.finite)
            continue;
        compared++;
        assert_int_equal(rig.results.coverage[number], lane.killed ? 0 : -1);
        for (int i = 0; i < (fragment ? 4 : 8); i++)
            if (rig.results.outputs[i / 4][i % 4][number] != lane.temporaries[i / 4][i % 4])
                fail_msg("lane %d, output %d: %.9g, not %.9g\n%s", number, i,
                         rig.results.outputs[i / 4][i % 4][number], lane.temporaries[i / 4][i % 4], text);
    }
    return compared;
}

static void optimised_programs_compute_what_they_say(UNUSED void **state)
{
    enum { PROGRAMS = 3000 };
    random_seed(4);
    for (int i = 0; i < INPUTS * 4 * EXEC_MAX_LANES; i++)
        rig.inputs[8 + i % INPUTS][i / INPUTS % 4][i / INPUTS / 4] = random_float(-2, 4);
    for (int i = 0; i < 4 * ENV; i++)
        rig.env[i / 4][i % 4] = random_float(-2, 4);
    uint64_t mode = fpu_enter();
    int compared = 0;
    for (int i = 0; i < PROGRAMS; i++)
        compared += check_program(i % 2);
    fpu_leave(mode);
    assert_true(compared > 5 * PROGRAMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(optimised_programs_compute_what_they_say)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
