#include "program/emit.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct program *emit_package(const struct emitter *emitter)
{
    enum { OPS, GATHERS, SAMPLES, LITERALS, STARTS, BINDINGS, PARTS };
    const struct graph *graph = emitter->graph;
    struct {
        const void *items;
        size_t bytes;
    } parts[PARTS] = {
        [OPS] = {emitter->ops.items, emitter->ops.count * sizeof(struct code_op)},
        [GATHERS] = {emitter->gathers.items, emitter->gathers.count * sizeof(struct code_gather)},
        [SAMPLES] = {emitter->samples.items, emitter->samples.count * sizeof(struct code_sample)},
        [LITERALS] = {emitter->literals.items, emitter->literals.count * sizeof(uint32_t)},
        [STARTS] = {emitter->starts, graph->blocks.count > 1 ? emitter->start_count * sizeof(int32_t) : 0},
        [BINDINGS] = {graph->bindings.items, graph->bindings.count * sizeof(struct program_binding)},
    };
    size_t bytes = 0;
    for (int i = 0; i < PARTS; i++)
        bytes += parts[i].bytes;
    struct {
        struct program program;
        struct program_code code;
        char data[];
    } *whole = malloc(sizeof *whole + bytes);
    if (!whole)
        compilation_out_of_memory(emitter->compilation);
    char *at = whole->data;
    for (int i = 0; i < PARTS; at += parts[i++].bytes)
        parts[i].items = parts[i].bytes ? memcpy(at, parts[i].items, parts[i].bytes) : NULL;

    struct program *program = &whole->program;
    *program = emitter->header;
    ref_init(&program->ref, free);
    program->bindings = parts[BINDINGS].items;
    program->code = &whole->code;
    struct program_code code = emitter->code;
    code.ops = parts[OPS].items;
    code.gathers = parts[GATHERS].items;
    code.samples = parts[SAMPLES].items;
    code.literals = parts[LITERALS].items;
    code.blocks = parts[STARTS].items;
    whole->code = code;

    uint64_t seed = (uint64_t)program->shadow_textures << 32 | program->fog << 2 |
                    program->position_invariant << 1 | program->stage;
    seed = XXH3_64bits_withSeed(program->texture_targets, sizeof program->texture_targets, seed);
    seed = XXH3_64bits_withSeed(&code.first_constant, sizeof code.first_constant, seed);
    XXH128_hash_t hash = XXH3_128bits_withSeed(whole->data, bytes, seed);
    program->hash[0] = hash.low64;
    program->hash[1] = hash.high64;
    return program;
}
