/* Takes a program's steps. */
#include "compiler/ir/semantics.h"
#include "exec/batch.h"
#include "exec/codegen/codegen.h"
#include "exec/interp/interp.h"

#include <assert.h>

static void run_prologue(const struct exec_code *code, const uint32_t *constants, uint32_t *scalars)
{
    for (int i = 0; i < code->layout.prologue_count; i++) {
        const struct exec_instruction *instruction = &code->prologue[i];
        vi args[3];
        for (int k = 0; k < 3; k++)
            args[k] = vi_splat((int32_t)scalars[instruction->args[k].index]);
        scalars[instruction->result.index] =
            instruction->op == EXEC_BROADCAST
                ? constants[instruction->value + args[0][0]]
                : (uint32_t)ir_operate(instruction->op, args[0], args[1], args[2])[0];
    }
}

/* The prologue's indexed loads are the only constants that are not listed. */
static bool has_stale_loads(const struct exec_code *code, const uint32_t *constants, const uint32_t *scalars)
{
    for (int i = 0; code->layout.prologue_indexes && i < code->layout.prologue_count; i++) {
        const struct exec_instruction *load = &code->prologue[i];
        if (load->op == EXEC_BROADCAST &&
            scalars[load->result.index] != constants[load->value + scalars[load->args[0].index]])
            return true;
    }
    return false;
}

const uint32_t *exec_load(const struct program *program, struct exec_batch *batch)
{
    const struct exec_code *code = program->code;
    const uint32_t *constants = batch->constants;
    uint32_t *scalars = (uint32_t *)batch->memory, *copies = scalars + code->layout.literal_count;
    uint32_t changed = memcmp(batch->loaded, program->hash, sizeof batch->loaded) != 0;
    if (changed) {
        memcpy(batch->loaded, program->hash, sizeof batch->loaded);
        memcpy(scalars, code->literals, code->layout.literal_count * sizeof *scalars);
        batch->outputs[IR_DISCARD_PORT / 4][0] = batch->discarded;
        interp_load(code, batch);
    }
    for (int i = 0, count = code->layout.constant_count; i < count; i++) {
        changed |= copies[i] ^ constants[code->constants[i]];
        copies[i] = constants[code->constants[i]];
    }
    if (changed || has_stale_loads(code, constants, scalars)) {
        run_prologue(code, constants, scalars);
        batch->loads++;
    }
    return scalars;
}

static void run_sample(const struct exec_code *code, const struct exec_sample *sample,
                       struct exec_batch *batch)
{
    struct exec_request request = {.sample = sample,
                                   .lod = exec_address(code, batch, sample->args[SAMPLE_LOD]),
                                   .mask = exec_address(code, batch, sample->args[SAMPLE_MASK])};
    for (int axis = 0; axis < 3; axis++)
        request.coords[axis] = exec_address(code, batch, sample->args[SAMPLE_COORDS + axis]);
    for (int axis = 0; axis < 3 && sample->lod == EXEC_LOD_GRADIENTS; axis++) {
        request.ddx[axis] = exec_address(code, batch, sample->args[SAMPLE_DDX + axis]);
        request.ddy[axis] = exec_address(code, batch, sample->args[SAMPLE_DDY + axis]);
    }
    for (int channel = 0; channel < 4; channel++)
        request.results[channel] = exec_address(code, batch, sample->results[channel]);
    batch->sample(batch->user, &request);
}

static bool any_lane(const struct exec_code *code, struct exec_batch *batch, struct exec_operand mask)
{
    if (mask.storage == EXEC_SCALAR)
        return ((const uint32_t *)batch->memory)[mask.index];
    const int32_t *lanes = exec_address(code, batch, mask);
    vi any = {0};
    for (int at = 0; at < batch->lanes; at += LANES)
        any |= vi_load(lanes + at);
    return vi_signs(any);
}

/* Only the kernels for AVX2 and AVX-512 have vectors so wide. */
static const struct generated_code *find_generated(const struct program *program,
                                                   const struct exec_batch *batch)
{
    if (VECTOR_BYTES < 32 || batch->engine == EXEC_INTERPRETER)
        return NULL;
    return codegen_find(program, VECTOR_BYTES)
               ?: batch->engine == EXEC_GENERATED_CODE
                  ? codegen_compile(program, VECTOR_BYTES, interp_run_in_memory)
                  : codegen_consider(program, VECTOR_BYTES, interp_run_in_memory, batch->lanes);
}

static void spread_scalars(const struct generated_code *generated, struct exec_batch *batch)
{
    const int32_t *scalars = (const int32_t *)batch->memory;
    vi *vectors = (vi *)(batch->memory + generated->spread_offset);
    for (int i = 0, count = generated->scalar_count; i < count; i++)
        vectors[i] = vi_splat(scalars[generated->scalars[i]]);
    batch->spread = batch->loads;
}

void KERNEL(exec_run)(const struct program *program, struct exec_batch *batch)
{
    const struct exec_code *code = program->code;
    const struct exec_layout *layout = &code->layout;
    assert(batch->lanes <= layout->max_lanes && batch->lanes % EXEC_BLOCK_LANES == 0);
    const struct generated_code *generated = find_generated(program, batch);
    exec_load(program, batch);
    if (generated && batch->spread != batch->loads)
        spread_scalars(generated, batch);
    if (layout->element_count)
        memset(batch->memory + layout->elements, 0,
               sizeof(int32_t) * layout->element_count * layout->max_lanes);

    for (int at = 0, turns_left = 0; at < layout->step_count; at++) {
        const struct exec_instruction *step = &code->steps[at];
        switch (step->op) {
        case EXEC_PHASE:
            if (generated)
                generated->phases[step->value](batch, batch->lanes * sizeof(uint32_t));
            else
                interp_run(code, step->value, batch);
            break;
        case EXEC_SAMPLE: run_sample(code, &code->samples[step->value], batch); break;
        case EXEC_IF: at = any_lane(code, batch, step->args[0]) ? at : step->value; break;
        case EXEC_LOOP: turns_left = step->value ?: -1; break;
        case EXEC_WHILE: at = turns_left && any_lane(code, batch, step->args[0]) ? at : step->value; break;
        case EXEC_END_LOOP:
            turns_left -= turns_left > 0;
            at = step->value;
            break;
        default: break;
        }
    }
}
