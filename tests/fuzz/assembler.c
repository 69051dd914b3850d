/* Assembles the input as LANGUAGE. What is refused must have a sound error, and what is accepted must run. */
#include "compiler/assemble.h"
#include "exec/batch.h"
#include "fuzz/fuzz.h"
#include "util/macros.h"

#include <stdlib.h>
#include <string.h>

enum { LANE_COUNT = 48 };

void exec_run_baseline(const struct program *program, struct exec_batch *batch);

static struct exec_batch batch;

static void sample(void *user UNUSED, const struct exec_request *request)
{
    for (int c = 0; c < 4; c++)
        if (request->results[c])
            memmove(request->results[c], request->coords[0], batch.lanes * sizeof(float));
}

static void run(const struct program *program)
{
    static _Alignas(64) float input[LANE_COUNT], outputs[PROGRAM_MAX_SLOTS][4][LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        input[lane] = (float)((lane - 20) * lane * lane) / 16;

    /* Exactly as many as it asks for, so that the sanitizer sees a stray index. */
    float(*constants)[4] = calloc(MAX(program->constant_count, 1), sizeof *constants);
    batch.lanes = MIN(LANE_COUNT, exec_max_lanes(program));
    batch.constants = constants;
    batch.sample = sample;
    for (int slot = 0; slot < PROGRAM_MAX_SLOTS; slot++) {
        FOR_EACH_BIT (c, program->input_masks[slot])
            batch.inputs[slot][c] = input;
        FOR_EACH_BIT (c, program->output_masks[slot])
            batch.outputs[slot][c] = outputs[slot][c];
    }
    exec_run_baseline(program, &batch);
    free(constants);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text_error error;
    struct program *program = program_assemble(LANGUAGE, (const char *)data, size, &error);
    if (program ? program->constant_count > PROGRAM_MAX_PARAMETERS
                : (size_t)error.position > size || error.line < 1 || !error.message[0] ||
                      strchr(error.message, '\n'))
        abort();
    if (program)
        run(program);
    ref_drop(program);
    return 0;
}
