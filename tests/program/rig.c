#include "rig.h"
#include "util/cpu.h"
#include "util/fpu.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef bool run_function(const struct program *program, struct program_batch *batch);
run_function program_run_baseline, program_run_avx2, program_run_avx512;

static run_function *const engines[] = {
    program_run_baseline,
#ifdef FIREFLY_WIDE_KERNELS
    program_run_avx2,
    program_run_avx512,
#endif
};

struct rig rig;
static char built_text[1 << 20];
static size_t built_length;

struct program *rig_assemble(enum program_language language, const char *text)
{
    struct text_error error;
    struct program *program = program_assemble(language, text, strlen(text), &error);
    if (!program)
        fail_msg("%d:%d: %s\n%s", error.line, error.column, error.message, text);
    return program;
}

struct text_error rig_refuse(enum program_language language, const char *text, const char *reason)
{
    /* The copy has no null byte, so that the sanitizers see any read past its end. */
    size_t mark = strcspn(text, "@"), length = strlen(text) - (text[mark] != 0);
    char *plain = malloc(MAX(length, 1));
    for (size_t i = 0; i < length; i++)
        plain[i] = text[i + (i >= mark)];
    struct text_error error;
    struct program *program = program_assemble(language, plain, length, &error);
    free(plain);
    if (program)
        fail_msg("accepted, despite \"%s\":\n%s", reason, text);
    if (!strstr(error.message, reason) || (text[mark] && error.position != (int)mark))
        fail_msg("expected \"%s\", but got %d:%d: %s\n%s", reason, error.line, error.column, error.message,
                 text);
    return error;
}

float rig_texel(int unit, int component, const float coords[3], float bias)
{
    return coords[0] * 0.5F - coords[1] * 0.25F * component + coords[2] * 0.125F + bias + unit;
}

static void sample(struct program_batch *batch, const struct program_sample *request)
{
    for (int lane = 0; lane < batch->lanes; lane++) {
        float coords[3], bias = request->bias ? request->bias[lane] : 0;
        for (int c = 0; c < 3; c++)
            coords[c] = request->coords[c] ? request->coords[c][lane] : 0;
        for (int c = 0; c < 4; c++)
            if (request->result[c])
                request->result[c][lane] = rig_texel(request->unit, c, coords, bias);
    }
}

static void run_engine(run_function *engine, const struct program *program, int lanes,
                       struct rig_results *results)
{
    static _Alignas(64) char scratch[PROGRAM_SCRATCH_BYTES];
    static float constants[PROGRAM_MAX_PARAMETERS][4];
    assert_in_range(program->constant_count, 0, PROGRAM_MAX_PARAMETERS);
    for (int i = 0; i < program->constant_count; i++) {
        const struct program_binding *binding = &program->bindings[i];
        memcpy(constants[i], binding->kind == BINDING_LITERAL ? binding->value : rig.env[binding->index],
               sizeof constants[i]);
    }
    memset(results->outputs, 0, sizeof results->outputs);
    memset(results->coverage, 0xff, sizeof results->coverage);
    memset(scratch, 0xff, 1 << 15);
    memset(scratch + sizeof scratch - (1 << 15), 0xff, 1 << 15);

    struct program_batch batch = {.lanes = lanes,
                                  .constants = constants,
                                  .sample = sample,
                                  .scratch = scratch,
                                  .coverage = program->kills ? results->coverage : NULL};
    for (int slot = 0; slot < PROGRAM_SLOTS; slot++) {
        FOR_EACH_BIT (c, program->input_masks[slot])
            batch.inputs[slot][c] = rig.inputs[slot][c];
        FOR_EACH_BIT (c, program->output_masks[slot])
            batch.outputs[slot][c] = results->outputs[slot][c];
    }
    uint64_t mode = fpu_enter();
    results->finished = engine(program, &batch);
    fpu_leave(mode);
}

bool rig_same(float a, float b) { return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b); }

void rig_run(const struct program *program, int lanes)
{
    static struct rig_results other;
    run_engine(engines[0], program, lanes, &rig.results);
    for (size_t level = 1; level < ARRAY_COUNT(engines) && level <= cpu_simd_level(); level++) {
        run_engine(engines[level], program, lanes, &other);
        assert_int_equal(other.finished, rig.results.finished);
        assert_memory_equal(other.coverage, rig.results.coverage, sizeof other.coverage);
        FOR_EACH_BIT (slot, program->outputs)
            for (int i = 0; i < 4 * PROGRAM_MAX_LANES; i++)
                if (!rig_same(other.outputs[slot][i % 4][i / 4], rig.results.outputs[slot][i % 4][i / 4]))
                    fail_msg("instruction set %zu differs in output %u, lane %d", level, slot, i / 4);
    }
}

void rig_run_text(enum program_language language, const char *text)
{
    struct program *program = rig_assemble(language, text);
    rig_run(program, 16);
    ref_drop(program);
}

void rig_set_input(int slot, float x, float y, float z, float w)
{
    for (int c = 0; c < 4; c++)
        for (int lane = 0; lane < PROGRAM_MAX_LANES; lane++)
            rig.inputs[slot][c][lane] = (float[]){x, y, z, w}[c];
}

void rig_expect(int slot, float x, float y, float z, float w)
{
    for (int c = 0; c < 4; c++) {
        float expected = (float[]){x, y, z, w}[c], found = rig.results.outputs[slot][c][0];
        bool near = isfinite(expected) && fabsf(found - expected) <= 2e-6F * fabsf(expected);
        if (!near && !rig_same(found, expected))
            fail_msg("component %d is %.9g, not %.9g\n%s", c, found, expected, built_text);
    }
}

void text_clear(void) { built_text[built_length = 0] = 0; }

const char *text_add(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    built_length += vsnprintf(built_text + built_length, sizeof built_text - built_length, format, arguments);
    va_end(arguments);
    assert_true(built_length < sizeof built_text);
    return built_text;
}

const char *text_repeat(int count, const char *piece)
{
    for (int i = 0; i < count; i++)
        text_add("%s", piece);
    return built_text;
}
