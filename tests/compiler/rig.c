#include "rig.h"
#include "compiler/engines.h"
#include "util/cpu.h"
#include "util/fpu.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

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

struct building {
    rig_builder *build;
    const void *data;
    struct program declared, *program;
};

static void compile(struct compilation *compilation, void *data)
{
    struct building *building = data;
    struct ir_builder *b = ir_builder_create(compilation);
    building->build(b, building->data);
    building->program = ir_compile(b, &building->declared);
}

struct program *rig_compile(rig_builder *build, const void *data, int constant_count)
{
    struct text_error error;
    struct compilation compilation = {.error = &error};
    struct building building = {
        build, data, {.stage = PROGRAM_FRAGMENT, .constant_count = constant_count}, NULL};
    bool done = compilation_attempt(&compilation, compile, &building);
    compilation_finish(&compilation);
    if (!done)
        fail_msg("%s", error.message);
    return building.program;
}

static float affine_coordinate(const struct exec_batch *batch, const struct exec_operand *args, int axis,
                               int lane)
{
    float values[2] = {0, 1};
    for (int k = 0; k < 2; k++) {
        const struct exec_operand input = args[k ? SAMPLE_PROJECTOR : axis];
        if (input.storage)
            values[k] = ((const float *)batch->inputs[input.index / 4][input.index % 4])[lane];
    }
    if (!args[axis].storage)
        return 0;
    return values[0] * (1 / values[1]) * exec_scalar(batch, args[SAMPLE_SCALES + axis], 1) +
           exec_scalar(batch, args[SAMPLE_OFFSETS + axis], -0.0F);
}

static void sample(void *user, const struct exec_request *request)
{
    const struct exec_batch *batch = user;
    const bool affine = request->sample->lod == EXEC_LOD_AFFINE;
    for (int lane = 0; lane < batch->lanes; lane++) {
        float coords[3], bias = request->lod && !affine ? request->lod[lane] : 0;
        for (int c = 0; c < 3; c++) {
            coords[c] = affine               ? affine_coordinate(batch, request->sample->args, c, lane)
                        : request->coords[c] ? request->coords[c][lane]
                                             : 0;
            bias += request->ddx[c] ? request->ddx[c][lane] - request->ddy[c][lane] : -0.0F;
        }
        bool wanted = !request->mask || request->mask[lane];
        for (int c = 0; c < 4; c++)
            if (request->results[c])
                request->results[c][lane] =
                    wanted ? rig_texel(request->sample->sampler, c, coords, bias) : -77;
    }
}

/* Each instruction set has an even number for its interpreter, and an odd one for its generated code. */
int rig_engine_count(void) { return 2 * MIN((int)ARRAY_COUNT(engines), (int)cpu_simd_level() + 1); }

void rig_run_engine(int engine, const struct program *program, int first, int lanes,
                    struct rig_results *results)
{
    static struct exec_batch batches[ARRAY_COUNT(engines)];
    static float constants[PROGRAM_MAX_PARAMETERS][4];
    assert_in_range(program->constant_count, 0, PROGRAM_MAX_PARAMETERS);
    for (int i = 0; i < program->constant_count; i++) {
        const struct program_binding *binding =
            program->bindings ? &program->bindings[i] : &(struct program_binding){BINDING_ENV, .index = i};
        memcpy(constants[i], binding->kind == BINDING_LITERAL ? binding->value : rig.env[binding->index],
               sizeof constants[i]);
    }
    struct exec_batch *batch = &batches[engine / 2];
    batch->engine = engine % 2 ? EXEC_GENERATED_CODE : EXEC_INTERPRETER;
    batch->constants = constants;
    batch->sample = sample;
    batch->user = batch;
    results->finished = true;
    for (int end = first + lanes; first < end; first += batch->lanes) {
        batch->lanes = MIN(end - first, exec_max_lanes(program));
        for (int slot = 0; slot < RIG_SLOTS; slot++)
            for (int c = 0; c < 4; c++) {
                batch->inputs[slot][c] =
                    program->input_masks[slot] >> c & 1 ? rig.inputs[slot][c] + first : NULL;
                batch->outputs[slot][c] =
                    program->output_masks[slot] >> c & 1 ? results->outputs[slot][c] + first : NULL;
            }
        uint64_t mode = fpu_enter();
        engines[engine / 2](program, batch);
        fpu_leave(mode);
        for (int lane = 0; lane < batch->lanes; lane++) {
            results->coverage[first + lane] = program->kills ? ~batch->discarded[lane] : -1;
            results->finished &= results->coverage[first + lane] != 0;
        }
    }
}

bool rig_same(float a, float b) { return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b); }

void rig_compare(const struct program *program, int lanes, const struct rig_results *a,
                 const struct rig_results *b)
{
    assert_memory_equal(a->coverage, b->coverage, lanes * sizeof *a->coverage);
    FOR_EACH_BIT (slot, program->outputs)
        FOR_EACH_BIT (c, program->output_masks[slot])
            for (int lane = 0; lane < lanes; lane++)
                if (!rig_same(a->outputs[slot][c][lane], b->outputs[slot][c][lane]))
                    fail_msg("output %d.%c of lane %d is %.9g or %.9g", (int)slot, "xyzw"[c], lane,
                             a -> outputs[slot][c][lane], b -> outputs[slot][c][lane]);
}

void rig_run(const struct program *program, int lanes)
{
    static struct rig_results other;
    memset(rig.results.outputs, 0, sizeof rig.results.outputs);
    rig_run_engine(0, program, 0, lanes, &rig.results);
    for (int engine = 1; engine < rig_engine_count(); engine++) {
        rig_run_engine(engine, program, 0, lanes, &other);
        rig_compare(program, lanes, &rig.results, &other);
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
        for (int lane = 0; lane < EXEC_MAX_LANES; lane++)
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
