/* Cuts the body into phases, lays out the batch's memory, and puts the program in one allocation. */
#include "compiler/passes/passes.h"
#include "exec/build.h"
#include "exec/codegen/codegen.h"
#include "exec/interp/interp.h"

#include <stdlib.h>
#include <xxhash.h>

struct cutting {
    instruction_list steps, instructions;
    LIST(struct exec_phase) phases;
};

static bool is_jump(const struct exec_instruction *instruction)
{
    return exec_is_flow(instruction) && instruction->op != EXEC_LOOP;
}

static struct cutting cut(const struct exec_builder *builder)
{
    struct compilation *compilation = builder->compilation;
    struct cutting cutting = {0};
    int *places = compilation_allocate(compilation, builder->body.count, sizeof *places);
    bool in_phase = false;
    for (int i = 0; i < builder->body.count; i++) {
        struct exec_instruction instruction = builder->body.items[i];
        if (exec_is_step(&instruction)) {
            places[i] = LIST_APPEND(compilation, cutting.steps, instruction);
            in_phase = false;
        } else if (instruction.op != EXEC_COPY || instruction.result.storage) {
            if (!in_phase) {
                int phase = LIST_APPEND(compilation, cutting.phases,
                                        (struct exec_phase){cutting.instructions.count, 0});
                LIST_APPEND(compilation, cutting.steps,
                            (struct exec_instruction){.op = EXEC_PHASE, .value = phase});
            }
            in_phase = true;
            LIST_APPEND(compilation, cutting.instructions, instruction);
            places[i] = cutting.phases.items[cutting.phases.count - 1].count++;
        }
    }
    const instruction_list lists[] = {cutting.steps, cutting.instructions};
    for (size_t k = 0; k < ARRAY_COUNT(lists); k++)
        for (int i = 0; i < lists[k].count; i++)
            if (is_jump(&lists[k].items[i]))
                lists[k].items[i].value = places[lists[k].items[i].value];
    return cutting;
}

static void lay_out(struct exec_builder *builder)
{
    struct exec_layout *layout = &builder->layout;
    int64_t pointers = ALIGN_UP(builder->scalar_count * (int64_t)sizeof(uint32_t), EXEC_ALIGNMENT);
    int64_t pointer_bytes = (layout->array_count + layout->local_count) * (int64_t)sizeof(void *);
    int64_t arrays = pointers + ALIGN_UP(pointer_bytes, EXEC_ALIGNMENT);
    layout->element_count = builder->ssa->element_words;
    for (int lanes = EXEC_MAX_LANES; lanes >= EXEC_BLOCK_LANES; lanes /= 2) {
        /* The padding spreads arrays over the cache's sets. */
        int64_t array_bytes = lanes * (int64_t)sizeof(uint32_t) + EXEC_ALIGNMENT;
        int64_t elements = arrays + layout->array_count * array_bytes;
        int64_t locals = elements + (int64_t)sizeof(uint32_t) * layout->element_count * lanes;
        int64_t local_bytes = layout->local_count * (int64_t)EXEC_LOCAL_BYTES;
        if (locals + local_bytes + array_bytes > EXEC_MEMORY_BYTES)
            continue;
        layout->max_lanes = lanes;
        layout->pointers = (int32_t)pointers;
        layout->arrays = (int32_t)arrays;
        layout->array_bytes = (int32_t)array_bytes;
        layout->elements = (int32_t)elements;
        layout->locals = (int32_t)locals;
        return;
    }
    compilation_fail(builder->compilation, builder->compilation->length,
                     "the program keeps too many values at once; split it into passes");
}

static void note_reads(struct exec_builder *builder, const struct exec_operand *operands, int count)
{
    for (int k = 0; k < count; k++)
        if (operands[k].storage == EXEC_INPUT)
            builder->read_masks[operands[k].index / 4] |= 1 << operands[k].index % 4;
}

static void find_interface(struct exec_builder *builder)
{
    struct program *header = &builder->header;
    for (int i = 1; i < builder->ssa->nodes.count; i++) {
        const struct ir_node *node = ir_node(builder->ssa, i);
        if (!builder->uses[i])
            continue;
        header->has_derivatives |= node->kind == IR_DDX || node->kind == IR_DDY;
        if (node->kind == IR_INPUT) {
            header->input_masks[node->value / 4] |= 1 << node->value % 4;
            header->inputs |= 1ULL << node->value / 4;
        } else if (node->kind == IR_OUTPUT && node->value == IR_DISCARD_PORT) {
            header->kills = true;
        } else if (node->kind == IR_OUTPUT) {
            header->output_masks[node->value / 4] |= 1 << node->value % 4;
            header->outputs |= 1ULL << node->value / 4;
        }
    }
    for (int i = 0; i < builder->body.count; i++)
        note_reads(builder, builder->body.items[i].args, 3);
    for (int i = 0; i < builder->samples.count; i++) {
        const struct exec_sample *sample = &builder->samples.items[i];
        int first = sample->lod == EXEC_LOD_AFFINE ? SAMPLE_MASK : 0;
        note_reads(builder, sample->args + first, SAMPLE_ARGUMENTS - first);
    }
}

static void find_hash(struct program *program, const void *data, size_t size)
{
    uint64_t seed = (uint64_t)program->shadow_textures << 32 | program->fog << 2 |
                    program->position_invariant << 1 | program->stage;
    seed = XXH3_64bits_withSeed(program->texture_targets, sizeof program->texture_targets, seed);
    seed = XXH3_64bits_withSeed(program->interpolation, sizeof program->interpolation, seed);
    seed = XXH3_64bits_withSeed(&program->code->layout, sizeof program->code->layout, seed);
    XXH128_hash_t hash = XXH3_128bits_withSeed(data, size, seed);
    program->hash[0] = hash.low64;
    program->hash[1] = hash.high64;
}

struct part {
    const void *items;
    size_t bytes;
    const void *copy;
};

#define PART(list)                                                                                           \
    {                                                                                                        \
        .items = (list).items, .bytes = (list).count * sizeof *(list).items                                  \
    }

static void destroy(void *object)
{
    struct program *program = object;
    codegen_forget(program->code->cache);
    free(program);
}

static struct program *package(const struct exec_builder *builder, const struct cutting *cutting)
{
    const struct program *header = &builder->header;
    const struct interp_translation translation = interp_translate(
        builder->compilation, &builder->layout, cutting->phases.items, cutting->instructions.items);
    enum {
        LITERALS,
        CONSTANTS,
        PROLOGUE,
        STEPS,
        INSTRUCTIONS,
        PHASES,
        SAMPLES,
        COLORS,
        BINDINGS,
        OPS,
        STARTS,
        NODES,
        PARTS
    };
    struct part parts[PARTS] = {
        [LITERALS] = PART(builder->literals),
        [CONSTANTS] = PART(builder->constants),
        [PROLOGUE] = PART(builder->prologue),
        [STEPS] = PART(cutting->steps),
        [INSTRUCTIONS] = PART(cutting->instructions),
        [PHASES] = PART(cutting->phases),
        [SAMPLES] = PART(builder->samples),
        [COLORS] = PART(builder->colors),
        [BINDINGS] = {.items = header->bindings,
                      .bytes = header->bindings ? header->constant_count * sizeof *header->bindings : 0},
        [OPS] = PART(translation.ops),
        [NODES] = PART(builder->kept),
        [STARTS] = PART(translation.starts),
    };
    size_t bytes = 0;
    for (int i = 0; i < PARTS; i++)
        bytes += parts[i].bytes;
    struct {
        struct program program;
        struct exec_code code;
        struct code_cache cache;
        char data[]; /* no part needs more than a word's alignment */
    } *whole = malloc(sizeof *whole + bytes);
    if (!whole)
        compilation_out_of_memory(builder->compilation);
    char *at = whole->data;
    for (int i = 0; i < PARTS; at += parts[i++].bytes)
        parts[i].copy = parts[i].bytes ? memcpy(at, parts[i].items, parts[i].bytes) : at;

    memset(&whole->cache, 0, sizeof whole->cache);
    whole->code = (struct exec_code){.literals = parts[LITERALS].copy,
                                     .constants = parts[CONSTANTS].copy,
                                     .prologue = parts[PROLOGUE].copy,
                                     .steps = parts[STEPS].copy,
                                     .instructions = parts[INSTRUCTIONS].copy,
                                     .phases = parts[PHASES].copy,
                                     .samples = parts[SAMPLES].copy,
                                     .nodes = parts[NODES].copy,
                                     .node_count = builder->kept.count,
                                     .sample_count = builder->samples.count,
                                     .colors = {parts[COLORS].copy, builder->colors.count},
                                     .interpreted = parts[OPS].copy,
                                     .interpreted_starts = parts[STARTS].copy,
                                     .cache = &whole->cache,
                                     .layout = builder->layout};
    memcpy(whole->code.read_masks, builder->read_masks, sizeof builder->read_masks);
    struct program *program = &whole->program;
    *program = *header;
    ref_init(&program->ref, destroy);
    program->bindings = header->bindings ? parts[BINDINGS].copy : NULL;
    program->code = &whole->code;
    find_hash(program, whole->data, (const char *)parts[OPS].copy - whole->data);
    return program;
}

static void apply_options(struct exec_builder *builder, struct ir_builder *ssa,
                          const struct exec_options *options)
{
    if (options->affine_samples) {
        size_t size = ssa->nodes.count * sizeof *ssa->nodes.items;
        builder->kept.items = memcpy(compilation_allocate(ssa->compilation, 1, size), ssa->nodes.items, size);
        find_affine_samples(ssa);
        remove_dead_code(ssa);
    }
    builder->colors.items = find_color_code(ssa, options->color_ports, &builder->colors.count);
}

struct program *exec_build_with(struct ir_builder *ssa, const struct program *declared,
                                const struct exec_options *options)
{
    remove_dead_code(ssa);
    struct exec_builder builder = {.compilation = ssa->compilation,
                                   .ssa = ssa,
                                   .header = *declared,
                                   .kept = {ssa->nodes.items, ssa->nodes.count}};
    if (options)
        apply_options(&builder, ssa, options);
    builder.uses = count_uses(ssa);
    builder.header.textures = 0;
    exec_lower(&builder);
    exec_allocate(&builder);
    find_interface(&builder);
    lay_out(&builder);
    const struct cutting cutting = cut(&builder);
    builder.layout.literal_count = builder.literals.count;
    builder.layout.constant_count = builder.constants.count;
    builder.layout.prologue_count = builder.prologue.count;
    builder.layout.step_count = cutting.steps.count;
    builder.layout.phase_count = cutting.phases.count;
    return package(&builder, &cutting);
}
