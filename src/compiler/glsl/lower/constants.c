/* Lays out a stage's constant words as the code reads them: uniforms, built-in state, and tables of literals.
 */
#include "compiler/glsl/lower/lower.h"

enum {
    MAX_TABLE_WORDS = GLSL_MAX_UNIFORM_COMPONENTS, /* with the state; tables past it become selects */
    LONGEST_CHOICE = 4, /* choosing among so few literals is quicker than indexing */
    MAX_SAMPLERS_READ = 256,
};

static int add_words(struct glsl_lowering *l, int count)
{
    l->result->word_count += count;
    return l->result->word_count - count;
}

static ir_value read_word(struct glsl_lowering *l, enum ir_type type, struct ir_element element)
{
    return element.index ? ir_constant_element(l->b, type, element) : ir_constant(l->b, type, element.first);
}

static void lay_out_uniform(struct glsl_lowering *l, struct glsl_global *global)
{
    const struct glsl_variable *variable = &global->variable;
    l->uniform_words += variable->type->size;
    if (l->uniform_words > GLSL_MAX_UNIFORM_COMPONENTS)
        glsl_fail(l->session, GLSL_NOWHERE, "the %s shader's uniforms have more than %d components",
                  glsl_stage_name(l->stage), GLSL_MAX_UNIFORM_COMPONENTS);
    int offset = global->offsets[l->stage] = add_words(l, variable->type->size);
    global->active = true;
    if (variable->initializer)
        GLSL_APPEND(l->session, l->initial_words,
                    (struct glsl_initial_words){offset, variable->type, variable->type->size,
                                                variable->initializer->words});
}

static void note_sampler(struct glsl_lowering *l, struct glsl_sampler_word word)
{
    for (int i = 0; i < l->samplers_read.count; i++)
        if (l->samplers_read.items[i].offset == word.offset)
            return;
    if (l->samplers_read.count == MAX_SAMPLERS_READ)
        glsl_too_many_samplers(l);
    GLSL_APPEND(l->session, l->samplers_read, word);
}

/* A sampler's value is the offset of its word. */
static ir_value read_sampler(struct glsl_lowering *l, const struct glsl_global *global,
                             const struct glsl_type *type, struct ir_element element)
{
    int base = global->offsets[l->stage];
    glsl_spend(l->session, element.count);
    for (int i = 0, offset = element.first; i < element.count; i++, offset += element.stride)
        if (glsl_leaf_at(global->variable.type, offset - base) == type)
            note_sampler(l, (struct glsl_sampler_word){offset, type});
    ir_value first = ir_int(l->b, element.first);
    if (!element.index)
        return first;
    return ir_binary(l->b, IR_IADD, first,
                     ir_binary(l->b, IR_IMUL, element.index, ir_int(l->b, element.stride)));
}

ir_value glsl_read_uniform(struct glsl_lowering *l, struct glsl_global *global, struct ir_element element)
{
    const struct glsl_type *leaf = glsl_leaf_at(global->variable.type, element.first);
    if (global->offsets[l->stage] < 0)
        lay_out_uniform(l, global);
    element.first += global->offsets[l->stage];
    if (leaf->shape.base == GLSL_SAMPLER)
        return read_sampler(l, global, leaf, element);
    ir_value word = read_word(l, leaf->shape.base == GLSL_FLOAT ? IR_FLOAT : IR_INT, element);
    return leaf->shape.base == GLSL_BOOL ? ir_binary(l->b, IR_ILT, ir_int(l->b, 0), word) : word;
}

/* Whether the vectors from `first` on are those of `count` consecutive lights or units. */
static bool is_run(const struct glsl_lowering *l, int first, struct program_binding binding, int count)
{
    const struct glsl_state *states = l->states.items + first;
    for (int i = 0; i < count; i++, binding.index++)
        if (memcmp(&states[i].binding, &binding, offsetof(struct program_binding, value)) != 0 ||
            states[i].offset != states->offset + 4 * i)
            return false;
    return true;
}

static int lay_out_state(struct glsl_lowering *l, struct program_binding binding, int count)
{
    glsl_spend(l->session, l->states.count / 8);
    for (int first = 0; first + count <= l->states.count; first++)
        if (is_run(l, first, binding, count))
            return l->states.items[first].offset;
    l->result->word_count = ALIGN_UP(l->result->word_count, 4);
    int offset = add_words(l, 4 * count);
    for (int i = 0; i < count; i++, binding.index++)
        GLSL_APPEND(l->session, l->states, (struct glsl_state){binding, offset + 4 * i});
    return offset;
}

ir_value glsl_read_state(struct glsl_lowering *l, struct glsl_global *global, struct ir_element element)
{
    const struct glsl_builtin_variable *builtin = global->variable.builtin;
    if (element.index && element.stride != builtin->type->size)
        return 0;
    struct glsl_state_source source = glsl_state_source(builtin, element.first);
    global->active = true;
    element.first = lay_out_state(l, source.binding, element.count) + source.component;
    element.stride = 4;
    return read_word(l, IR_FLOAT, element);
}

ir_value glsl_read_table(struct glsl_lowering *l, const struct glsl_home *home, enum ir_type type,
                         struct ir_element element)
{
    if (element.count <= LONGEST_CHOICE)
        return 0;
    int size = home->type->size;
    glsl_spend(l->session, size / 64);
    int offset = table_find(&l->literal_tables, home->words, size * sizeof *home->words);
    if (offset < 0) {
        if (l->result->word_count - l->uniform_words + size > MAX_TABLE_WORDS)
            return 0;
        offset = add_words(l, size);
        table_add(&l->session->compilation, &l->literal_tables, home->words, size * sizeof *home->words,
                  offset);
        GLSL_APPEND(l->session, l->initial_words,
                    (struct glsl_initial_words){offset, NULL, size, home->words});
    }
    element.first += offset;
    return read_word(l, type, element);
}

/* A uniform with an initializer is active even if nothing reads it, so that a program can query its value. */
static void lay_out_initialized(struct glsl_lowering *l)
{
    const struct glsl_linked_stage *stage = &l->linker->stages[l->stage];
    for (int i = 0; i < stage->globals.count; i++) {
        struct glsl_global *global = stage->globals.items[i];
        if (global->variable.storage == STORAGE_UNIFORM && global->variable.initializer && !global->active)
            lay_out_uniform(l, global);
    }
}

void glsl_finish_constants(struct glsl_lowering *l)
{
    struct glsl_stage *result = l->result;
    lay_out_initialized(l);
    result->word_count = ALIGN_UP(result->word_count, 4);
    union glsl_word *words = glsl_keep(l->linker, result->word_count * sizeof *words);
    for (int i = 0; i < l->initial_words.count; i++) {
        const struct glsl_initial_words *part = &l->initial_words.items[i];
        for (int j = 0; j < part->count; j++) {
            bool is_bool = part->uniform && glsl_base_at(part->uniform, j) == GLSL_BOOL;
            words[part->offset + j].i = is_bool ? part->words[j] != 0 : (int32_t)part->words[j];
        }
    }
    struct glsl_state *states = glsl_keep(l->linker, l->states.count * sizeof *states);
    for (int i = 0; i < l->states.count; i++)
        states[i] = l->states.items[i];
    result->words = words;
    result->states = states;
    result->state_count = l->states.count;
    l->declared.constant_count = result->word_count / 4;
}
