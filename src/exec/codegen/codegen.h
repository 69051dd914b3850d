/* Machine code for a program's phases, on x86-64 with AVX2 or AVX-512. It gives the interpreter's bits. */
#pragma once

#include "exec/batch.h"

#include <stdatomic.h>

/* What generated code calls for the instructions that index: the interpreter's own routine. */
typedef void codegen_callee(const struct exec_code *code, const struct exec_instruction *instruction,
                            struct exec_batch *batch, size_t at, int lanes);

struct generated_code {
    const uint8_t *pages; /* literals, and then each phase's function in turn */
    size_t size;
    /* An instruction can take a whole vector from memory for less than it costs to repeat a word. So the code
     * wants these scalars repeated, each over a vector, from `spread_offset` in the batch's memory. */
    const int32_t *scalars;
    int scalar_count, spread_offset;
    void (*phases[])(struct exec_batch *batch, size_t array_bytes);
};

/* Each program has one, which starts as zeros. Any thread may use it. */
struct code_cache {
    _Atomic(const struct generated_code *) code[2]; /* for AVX2 and AVX-512 */
    atomic_llong lanes_interpreted;
};

static inline const struct generated_code *codegen_find(const struct program *program, int vector_bytes)
{
    return atomic_load_explicit(&program->code->cache->code[vector_bytes / 64], memory_order_acquire);
}

/* Both return the code, which the cache then has, or NULL if the program has to be interpreted. The second is
 * told of the lanes that are about to run, and compiles once the program has done enough work to repay that.
 */
const struct generated_code *codegen_compile(const struct program *program, int vector_bytes,
                                             codegen_callee *callee);
const struct generated_code *codegen_consider(const struct program *program, int vector_bytes,
                                              codegen_callee *callee, int lanes);

/* When the program is destroyed. */
void codegen_forget(struct code_cache *cache);
