/* Gives values their places, by a linear scan. First it drops the copies whose source can be computed where
 * the copy would have put it. */
#include "exec/build.h"

/* Places are those in the body, plus 1. */
struct value {
    int first, last; /* it must be kept from the one to the other */
    int reads, writes, touched;
    int construct; /* the IF or LOOP around its first write */
    int phase, run;
    bool crosses_phases, crosses_flow;
    int next_to_end; /* plus 1 */
    struct exec_operand place;
};

struct operands {
    struct exec_operand *reads, *writes;
    int read_count, write_count;
};

typedef LIST(int) int_list;

static struct operands operands_of(const struct exec_builder *builder, struct exec_instruction *instruction)
{
    if (instruction->op != EXEC_SAMPLE)
        return (struct operands){instruction->args, &instruction->result, 3, 1};
    struct exec_sample *sample = &builder->samples.items[instruction->value];
    return (struct operands){sample->args, sample->results, SAMPLE_ARGUMENTS, 4};
}

static struct exec_operand *operand_at(struct operands operands, int k)
{
    return k < operands.read_count ? &operands.reads[k] : &operands.writes[k - operands.read_count];
}

static struct value *value_of(struct value *values, const struct exec_operand *operand)
{
    return operand->storage == EXEC_VARIABLE ? &values[operand->index] : NULL;
}

struct walk {
    int at, phase, run;
    int_list open, loops; /* places of what is open, outermost first */
};

/* A value from outside a loop is needed again in the next turn. */
static int end_of_need(const struct walk *walk, const int *loop_ends, int first)
{
    int low = 0, high = walk->loops.count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (walk->loops.items[middle] > first)
            high = middle;
        else
            low = middle + 1;
    }
    return low < walk->loops.count ? loop_ends[walk->loops.items[low]] : walk->at;
}

static void advance(struct exec_builder *builder, struct walk *walk,
                    const struct exec_instruction *instruction)
{
    if (instruction->op == EXEC_IF || instruction->op == EXEC_LOOP)
        LIST_APPEND(builder->compilation, walk->open, walk->at);
    if (instruction->op == EXEC_LOOP)
        LIST_APPEND(builder->compilation, walk->loops, walk->at);
    walk->open.count -= instruction->op == EXEC_END_IF || instruction->op == EXEC_END_LOOP;
    walk->loops.count -= instruction->op == EXEC_END_LOOP;
    walk->phase += exec_is_step(instruction);
    walk->run += exec_is_flow(instruction);
    walk->at++;
}

static int construct_of(const struct walk *walk)
{
    return walk->open.count ? walk->open.items[walk->open.count - 1] : 0;
}

static struct value *survey(struct exec_builder *builder)
{
    struct value *values = compilation_allocate(builder->compilation, builder->value_count, sizeof *values);
    int *loop_ends = compilation_allocate(builder->compilation, builder->body.count + 1, sizeof *loop_ends);
    for (int i = 0; i < builder->body.count; i++)
        if (builder->body.items[i].op == EXEC_END_LOOP)
            loop_ends[builder->body.items[i].value + 1] = i + 1;

    for (struct walk walk = {.at = 1}; walk.at <= builder->body.count;) {
        struct exec_instruction *instruction = &builder->body.items[walk.at - 1];
        struct operands operands = operands_of(builder, instruction);
        for (int k = 0; k < operands.read_count + operands.write_count; k++) {
            struct value *value = value_of(values, operand_at(operands, k));
            if (!value)
                continue;
            if (!value->first)
                *value = (struct value){
                    .first = walk.at, .construct = construct_of(&walk), .phase = walk.phase, .run = walk.run};
            value->last = MAX(value->last, end_of_need(&walk, loop_ends, value->first));
            value->reads += k < operands.read_count;
            value->writes += k >= operands.read_count;
            value->crosses_phases |= value->phase != walk.phase || exec_is_step(instruction);
            value->crosses_flow |= value->run != walk.run;
        }
        advance(builder, &walk, instruction);
    }
    return values;
}

/* `loop_end` is the END_LOOP that follows the copy, or 0 if it is not to a phi. */
static bool can_coalesce(const struct walk *walk, const struct value *from, const struct value *to,
                         int loop_end)
{
    if (!from || from->place.storage || from->writes != 1 || from->construct != construct_of(walk))
        return false;
    if (!to)
        return from->reads == 1;
    /* A phi may be changed early if it is not read again, and a merge if its source is not. */
    return to->touched && to->touched <= from->first &&
           (loop_end ? to->last == loop_end : from->last == walk->at);
}

/* Sets the `place` of the values that are to be renamed. */
static void find_coalesced(struct exec_builder *builder, struct value *values)
{
    struct exec_instruction *body = builder->body.items;
    int next_other = 0;
    for (struct walk walk = {.at = 1}; walk.at <= builder->body.count;) {
        struct exec_instruction *instruction = &body[walk.at - 1];
        if (instruction->op == EXEC_COPY) {
            for (next_other = MAX(next_other, walk.at);
                 next_other < builder->body.count && body[next_other].op == EXEC_COPY;)
                next_other++;
            bool ends_loop = next_other < builder->body.count && body[next_other].op == EXEC_END_LOOP;
            struct value *from = value_of(values, &instruction->args[0]);
            if (can_coalesce(&walk, from, value_of(values, &instruction->result),
                             ends_loop ? next_other + 1 : 0))
                from->place = instruction->result;
        }
        struct operands operands = operands_of(builder, instruction);
        for (int k = 0; k < operands.read_count + operands.write_count; k++) {
            struct value *value = value_of(values, operand_at(operands, k));
            if (value)
                value->touched = walk.at;
        }
        advance(builder, &walk, instruction);
    }
}

static void coalesce(struct exec_builder *builder)
{
    struct value *values = survey(builder);
    find_coalesced(builder, values);
    for (int i = 0; i < builder->body.count; i++) {
        struct exec_instruction *instruction = &builder->body.items[i];
        struct operands operands = operands_of(builder, instruction);
        for (int k = 0; k < operands.read_count + operands.write_count; k++) {
            const struct value *value = value_of(values, operand_at(operands, k));
            if (value && value->place.storage)
                *operand_at(operands, k) = value->place;
        }
        if (instruction->op == EXEC_COPY &&
            !memcmp(&instruction->result, instruction->args, sizeof *instruction->args))
            *instruction = (struct exec_instruction){.op = EXEC_COPY};
    }
}

struct places {
    int_list free; /* the last freed is taken first, while it is in the cache */
    int count;
};

static void place_value(struct value *value, struct places places[2])
{
    struct places *pool = &places[value->crosses_phases];
    value->place.index = pool->free.count ? pool->free.items[--pool->free.count] : pool->count++;
    value->place.storage = (int16_t)(value->crosses_phases                      ? EXEC_ARRAY
                                     : value->crosses_flow || value->writes > 1 ? EXEC_VARIABLE
                                                                                : EXEC_TEMPORARY);
}

static void release(struct exec_builder *builder, struct value *values, int *ending, struct places places[2])
{
    for (; *ending; *ending = values[*ending - 1].next_to_end)
        LIST_APPEND(builder->compilation, places[values[*ending - 1].crosses_phases].free,
                    values[*ending - 1].place.index);
}

void exec_allocate(struct exec_builder *builder)
{
    coalesce(builder);
    struct value *values = survey(builder);
    int *ending = compilation_allocate(builder->compilation, builder->body.count + 1, sizeof *ending);
    struct places places[2] = {0};
    for (int at = 1; at <= builder->body.count; at++) {
        struct operands operands = operands_of(builder, &builder->body.items[at - 1]);
        release(builder, values, &ending[at], places);
        for (int k = 0; k < operands.read_count + operands.write_count; k++) {
            struct exec_operand *operand = operand_at(operands, k);
            struct value *value = value_of(values, operand);
            if (!value)
                continue;
            if (!value->place.storage) {
                place_value(value, places);
                value->next_to_end = ending[value->last];
                ending[value->last] = operand->index + 1;
            }
            *operand = value->place;
            operand->last =
                (int16_t)(k < operands.read_count && operand->storage == EXEC_TEMPORARY && value->last == at);
        }
        release(builder, values, &ending[at], places);
    }
    builder->layout.local_count = places[false].count;
    builder->layout.array_count = places[true].count;
}
