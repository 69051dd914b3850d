/* The instructions that the interpreter runs from memory to memory: those that index, and the one that
 * crosses vectors. */
#include "exec/interp/interp.h"
#include "simd/simd.h"

/* A scalar is an array whose step is 0. */
struct words {
    int32_t *first;
    int step;
};

static struct words words_of(const struct exec_code *code, struct exec_batch *batch,
                             struct exec_operand operand, size_t at)
{
    char *place = (char *)batch + interp_offset(&code->layout, operand);
    if (operand.storage <= EXEC_SCALAR)
        return (struct words){(int32_t *)place, 0};
    return (struct words){(int32_t *)(*(char **)place + at), 1};
}

static void find_ddy(float *to, const float *from, int lanes)
{
    typedef float row __attribute__((vector_size(16), aligned(4)));
    for (int at = 0; at < lanes; at += 8) {
        row difference = *(const row *)(from + at + 4) - *(const row *)(from + at);
        *(row *)(to + at) = *(row *)(to + at + 4) = difference;
    }
}

static void gather_vectors(const struct exec_code *code, const struct exec_instruction *first,
                           struct exec_batch *batch, const int32_t *offsets, size_t at, int lanes)
{
    const int32_t *constants = (const int32_t *)batch->constants + first->value / 4 * 4;
    int32_t *results[4] = {0};
    for (int i = 0; i < first->group; i++)
        results[first[i].value % 4] = words_of(code, batch, first[i].result, at).first;
    for (int lane = 0; lane < lanes; lane += LANES) {
        vi words[4];
        vi_load_records(words, constants, (const uint32_t *)offsets + lane, sizeof *constants);
        UNROLLED
        for (int k = 0; k < 4; k++)
            if (results[k])
                vi_store(results[k] + lane, words[k]);
    }
}

static void run_element(const struct exec_code *code, const struct exec_instruction *instruction,
                        struct exec_batch *batch, size_t at, int lanes)
{
    const ptrdiff_t stride = code->layout.max_lanes;
    int32_t *elements = (int32_t *)(batch->memory + code->layout.elements + at) + instruction->value * stride;
    const struct words offsets = words_of(code, batch, instruction->args[0], at);
    if (instruction->op == EXEC_LOAD_ELEMENT) {
        int32_t *result = words_of(code, batch, instruction->result, at).first;
        for (int lane = 0; lane < lanes; lane++)
            result[lane] = elements[offsets.first[lane * offsets.step] * stride + lane];
        return;
    }
    const struct words stored = words_of(code, batch, instruction->args[1], at);
    const struct words mask = words_of(code, batch, instruction->args[2], at);
    for (int lane = 0; lane < lanes; lane++)
        if (mask.first[lane * mask.step])
            elements[offsets.first[lane * offsets.step] * stride + lane] = stored.first[lane * stored.step];
}

void interp_run_in_memory(const struct exec_code *code, const struct exec_instruction *instruction,
                          struct exec_batch *batch, size_t at, int lanes)
{
    const int32_t *argument = words_of(code, batch, instruction->args[0], at).first;
    int32_t *result = words_of(code, batch, instruction->result, at).first;
    if (instruction->op == EXEC_DDY) {
        find_ddy((float *)result, (const float *)argument, lanes);
    } else if (instruction->op == EXEC_BROADCAST) {
        vi word = vi_splat(((const int32_t *)batch->constants)[instruction->value + argument[0]]);
        for (int lane = 0; lane < lanes; lane += LANES)
            vi_store(result + lane, word);
    } else if (instruction->op != EXEC_GATHER) {
        run_element(code, instruction, batch, at, lanes);
    } else if (instruction->group) {
        gather_vectors(code, instruction, batch, argument, at, lanes);
    } else {
        const int32_t *constants = (const int32_t *)batch->constants + instruction->value;
        for (int lane = 0; lane < lanes; lane += LANES)
            vi_store(result + lane, vi_gather_listed(constants, (const uint32_t *)argument + lane));
    }
}
