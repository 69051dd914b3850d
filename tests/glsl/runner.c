#include "glsl/runner.h"

#include "compiler/engines.h"
#include "util/cpu.h"
#include "util/fpu.h"
#include "util/macros.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct glsl_program *runner_link(struct glsl_link_request request, const struct runner_text *texts, int count,
                                 char log[RUNNER_LOG_BYTES])
{
    const struct glsl_shader *shaders[RUNNER_MAX_TEXTS];
    bool have_memory = true;
    log[0] = 0;
    for (int i = 0; i < count; i++) {
        shaders[i] = glsl_compile(request.api, texts[i].stage, texts[i].text, texts[i].length);
        have_memory &= shaders[i] != NULL;
        if (shaders[i] && !shaders[i]->compiled && !log[0])
            snprintf(log, RUNNER_LOG_BYTES, "%s", shaders[i]->log);
    }
    request.shaders = shaders;
    request.shader_count = count;
    struct glsl_program *program = have_memory ? glsl_link(&request) : NULL;
    if (program && !log[0])
        snprintf(log, RUNNER_LOG_BYTES, "%s", program->log);
    for (int i = 0; i < count; i++)
        ref_drop(shaders[i]);
    return program;
}

float runner_attribute(enum glsl_source source, int component, int lane)
{
    if (source == GLSL_SOURCE_GENERIC0 && component < 2)
        return (float)(component ? lane / 4 : lane % 4); /* NOLINT(bugprone-integer-division) */
    return (float)(10 * source + component);
}

float runner_state(const struct program_binding *binding, int component)
{
    int flags = binding->back + 2 * binding->inverse + 4 * binding->transpose;
    return (float)(((((binding->kind * 8 + binding->index) * 8 + binding->property) * 8 + flags) * 4 +
                    binding->row) *
                       4 +
                   component);
}

struct runner_constants runner_constants(const struct glsl_program *program)
{
    struct runner_constants constants;
    for (int s = 0; s < PROGRAM_STAGE_COUNT; s++) {
        const struct glsl_stage *stage = &program->stages[s];
        union glsl_word *words = constants.words[s] = calloc(MAX(stage->word_count, 1), sizeof *words);
        for (int i = 0; i < stage->word_count; i++)
            words[i] = stage->words[i];
        for (int i = 0; i < 4 * stage->state_count; i++)
            words[stage->states[i / 4].offset + i % 4].f = runner_state(&stage->states[i / 4].binding, i % 4);
    }
    return constants;
}

void runner_free_constants(struct runner_constants constants)
{
    for (int stage = 0; stage < PROGRAM_STAGE_COUNT; stage++)
        free(constants.words[stage]);
}

void runner_set_uniform(const struct glsl_program *program, struct runner_constants constants,
                        const char *name, const void *words, size_t size)
{
    int location = glsl_uniform_location(program, name);
    if (location < 0)
        return;
    const struct glsl_uniform *uniform = &program->uniforms[program->location_uniforms[location]];
    int element = location - uniform->location, each = uniform->shape.columns * uniform->shape.rows;
    size = MIN(size, (uniform->count - element) * each * sizeof(union glsl_word));
    for (int stage = 0; stage < PROGRAM_STAGE_COUNT; stage++)
        if (uniform->offsets[stage] >= 0)
            memcpy(constants.words[stage] + uniform->offsets[stage] + element * each, words, size);
}

struct sampling {
    const struct glsl_stage *stage;
    const union glsl_word *words;
};

static void sample(void *user, const struct exec_request *request)
{
    const struct sampling *sampling = user;
    int unit = sampling->words[sampling->stage->samplers[request->sample->sampler].offset].i;
    for (int lane = 0; lane < RUNNER_LANES; lane++) {
        float texel[4] = {[3] = (float)unit + (request->lod ? request->lod[lane] : 0)};
        for (int c = 0; c < 3; c++)
            texel[c] = request->coords[c] ? request->coords[c][lane] : 0;
        for (int c = 0; c < 4; c++)
            if (request->results[c])
                request->results[c][lane] = texel[c];
    }
}

static float input(const struct glsl_program *program, enum program_stage stage, int slot, int component,
                   int lane, const struct runner_results *results)
{
    if (stage == PROGRAM_VERTEX)
        return runner_attribute(program->input_sources[slot], component, lane);
    if (slot == VARYING_POSITION)
        return runner_attribute(GLSL_SOURCE_GENERIC0, component, lane) + 0.5F;
    return slot == VARYING_FACING ? 1 : results->outputs[PROGRAM_VERTEX][slot][component][lane];
}

static void run(const struct glsl_program *program, struct runner_constants constants, int level,
                enum exec_engine engine, struct runner_results *results)
{
    static struct exec_batch batches[ARRAY_COUNT(engines)];
    static _Alignas(EXEC_ALIGNMENT) float inputs[PROGRAM_MAX_SLOTS][4][RUNNER_LANES];
    struct exec_batch *batch = &batches[level];
    batch->engine = engine;
    memset(results, 0, sizeof *results);
    for (int stage = 0; stage < PROGRAM_STAGE_COUNT; stage++) {
        const struct program *code = program->stages[stage].program;
        if (!code)
            continue;
        struct sampling sampling = {&program->stages[stage], constants.words[stage]};
        batch->lanes = RUNNER_LANES;
        batch->constants = constants.words[stage];
        batch->sample = sample;
        batch->user = &sampling;
        for (int slot = 0; slot < PROGRAM_MAX_SLOTS; slot++) {
            FOR_EACH_BIT (c, code->input_masks[slot]) {
                for (int lane = 0; lane < RUNNER_LANES; lane++)
                    inputs[slot][c][lane] = input(program, stage, slot, (int)c, lane, results);
                batch->inputs[slot][c] = inputs[slot][c];
            }
            FOR_EACH_BIT (c, code->output_masks[slot])
                batch->outputs[slot][c] = results->outputs[stage][slot][c];
        }
        uint64_t mode = fpu_enter();
        engines[level](code, batch);
        fpu_leave(mode);
        for (int lane = 0; code->kills && lane < RUNNER_LANES; lane++)
            results->discarded[lane] = batch->discarded[lane];
    }
}

/* Which NaN comes out is left open. */
static bool same(float a, float b) { return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b); }

static bool agree(const struct runner_results *a, const struct runner_results *b)
{
    for (size_t i = 0; i < sizeof a->outputs / sizeof(float); i++)
        if (!same(((const float *)a->outputs)[i], ((const float *)b->outputs)[i]))
            return false;
    return !memcmp(a->discarded, b->discarded, sizeof a->discarded);
}

const struct runner_results *runner_run(const struct glsl_program *program, struct runner_constants constants)
{
    static struct runner_results first, other;
    const int levels = MIN((int)ARRAY_COUNT(engines), (int)cpu_simd_level() + 1);
    run(program, constants, 0, EXEC_INTERPRETER, &first);
    for (int way = 1; way < 2 * levels; way++) {
        run(program, constants, way / 2, way % 2 ? EXEC_GENERATED_CODE : EXEC_INTERPRETER, &other);
        if (!agree(&first, &other))
            return NULL;
    }
    return &first;
}
