/* The rules that depend on the paths through a program. What is wrong on every path to an instruction is an
 * error. What is wrong on only some is left for the running program to check, since two branches on one flag
 * can be correct together. */
#include "compiler/vertex_unit/unit.h"
#include "util/macros.h"

#include <string.h>

/* What holds for all the paths to a place (sure) and for at least one (possible), from where they started. */
struct state {
    uint64_t sure_lanes, possible_lanes;
    int trailing; /* a position, plus one: a path's last work was there, and wrote no output */
    bool reached, sure_read, possible_read, after_mova;
};

struct summary {
    struct state returned, ended;
};

struct checker {
    struct unit_parser *parser;
    struct listing *listing;
    struct summary **summaries; /* by a call's target */
    struct unit_depth *depths;  /* by a routine's last instruction */
    bool *open, *measured;      /* the same */
};

static struct unit_depth measure(struct checker *checker, int last)
{
    const struct unit_parser *parser = checker->parser;
    const struct unit_routine *routine = parser->routines.items;
    while (routine->last != last)
        routine++;
    struct unit_depth *deepest = &checker->depths[last];
    checker->open[last] = true;
    for (int i = routine->first; i < last && !checker->measured[last]; i++) {
        const struct asm_instruction *instruction = &checker->listing->instructions.items[i];
        struct unit_depth depth = parser->depths.items[i];
        if (instruction->opcode == ASM_CALL) {
            if (checker->open[instruction->partner])
                compilation_fail(
                    parser->compilation, instruction->position,
                    "H1: calls may nest at most %d deep, so a subroutine may not call itself, even "
                    "through others; use a loop",
                    UNIT_MAX_CALLS);
            struct unit_depth inner = measure(checker, instruction->partner);
            depth = (struct unit_depth){inner.calls + 1, depth.ifs + inner.ifs, depth.loops + inner.loops};
        }
        if (depth.calls > UNIT_MAX_CALLS || depth.ifs > UNIT_MAX_IFS || depth.loops > UNIT_MAX_LOOPS)
            compilation_fail(parser->compilation, instruction->position,
                             "H1: nesting is limited to %d calls, %d ifs and %d loops, and this call reaches "
                             "%d, %d and %d",
                             UNIT_MAX_CALLS, UNIT_MAX_IFS, UNIT_MAX_LOOPS, depth.calls, depth.ifs,
                             depth.loops);
        *deepest = (struct unit_depth){MAX(deepest->calls, depth.calls), MAX(deepest->ifs, depth.ifs),
                                       MAX(deepest->loops, depth.loops)};
    }
    checker->open[last] = false;
    checker->measured[last] = true;
    return *deepest;
}

/* Adds more paths to a place, and returns true if that changes what is known of it. */
static bool join(struct state *state, struct state more)
{
    if (!more.reached)
        return false;
    if (state->reached)
        more = (struct state){state->sure_lanes & more.sure_lanes,
                              state->possible_lanes | more.possible_lanes,
                              state->trailing ? state->trailing : more.trailing,
                              true,
                              state->sure_read && more.sure_read,
                              state->possible_read || more.possible_read,
                              state->after_mova || more.after_mova};
    _Static_assert(sizeof more == 24, "a state has no padding to upset memcmp");
    bool changed = memcmp(state, &more, sizeof more) != 0;
    *state = more;
    return changed;
}

static struct state follow(struct state first, struct state second)
{
    second.sure_lanes |= first.sure_lanes;
    second.possible_lanes |= first.possible_lanes;
    second.sure_read |= first.sure_read;
    second.possible_read |= first.possible_read;
    return second;
}

static struct state after(struct state state, const struct asm_instruction *instruction)
{
    if (instruction->marker || instruction->opcode == ASM_END)
        return state;
    uint64_t lanes = asm_output_lanes(instruction);
    bool reads = asm_reads_input(instruction);
    int trailing = instruction->opcode == ASM_NOP ? state.trailing : lanes ? 0 : instruction->position + 1;
    return follow(state, (struct state){lanes, lanes, trailing, true, reads, reads,
                                        instruction->destination.file == ASM_ADDRESS});
}

static const struct summary *summarise(struct checker *checker, int target);

/* Finds the state before each instruction, on the paths from `first` that stay before `end`. */
static struct state *propagate(struct checker *checker, int first, int end, struct state *ended)
{
    const struct listing *listing = checker->listing;
    struct state *states =
        compilation_allocate(checker->parser->compilation, listing->instructions.count, sizeof *states);
    states[first] =
        (struct state){.reached = true, .trailing = listing->instructions.items[first].position + 1};
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < end; i++) {
            const struct asm_instruction *instruction = &listing->instructions.items[i];
            enum asm_opcode opcode = instruction->opcode;
            if (!states[i].reached || opcode == ASM_RETURN)
                continue;
            struct state state = after(states[i], instruction);
            if (opcode == ASM_CALL) {
                const struct summary *summary = summarise(checker, instruction->target);
                changed |= join(&states[i + 1], follow(state, summary->returned));
                join(ended, follow(state, summary->ended));
            } else if (opcode == ASM_JUMP || opcode == ASM_REPEAT) {
                changed |=
                    join(&states[opcode == ASM_JUMP ? instruction->target : instruction->partner + 1], state);
            }
            if (opcode == ASM_END)
                join(ended, state);
            else if ((opcode != ASM_CALL && opcode != ASM_JUMP) || instruction->condition.test != ASM_ALWAYS)
                changed |= join(&states[i + 1], state);
        }
    }
    return states;
}

/* For "o%d.%c": the first of the lanes. */
#define LANE_NAME(lanes) __builtin_ctzll(lanes) / 4, "xyzw"[__builtin_ctzll(lanes) % 4]

static void check_loop(struct checker *checker, int index)
{
    const struct asm_instruction *loop = &checker->listing->instructions.items[index];
    const struct program_binding *counter = &checker->listing->parameters.items[loop->sources[0].index];
    if (counter->kind != BINDING_LITERAL || counter->value[0] == 0)
        return;
    struct state ended = {0}, *states = propagate(checker, index + 1, loop->partner, &ended);
    uint64_t lanes = states[loop->partner].sure_lanes;
    if (lanes && !ended.reached && !states[loop->partner + 1].reached)
        compilation_fail(
            checker->parser->compilation, loop->position,
            "R5: no output lane may be written twice, and each pass of this loop writes o%d.%c; work in "
            "an r register and mov it after the loop",
            LANE_NAME(lanes));
}

static void check_instructions(struct checker *checker, const struct state *states)
{
    struct compilation *compilation = checker->parser->compilation;
    struct listing *listing = checker->listing;
    for (int i = 0; i < listing->instructions.count; i++) {
        const struct asm_instruction *instruction = &listing->instructions.items[i];
        if (!states[i].reached)
            continue;
        struct state effect = after((struct state){0}, instruction);
        if (effect.after_mova && states[i].after_mova)
            compilation_fail(
                compilation, instruction->position,
                "H3: two mova may not run in a row; put a nop between them, or set a0.xy at once");
        if (instruction->opcode == ASM_CALL) {
            effect = summarise(checker, instruction->target)->returned;
            join(&effect, summarise(checker, instruction->target)->ended);
        } else if (instruction->opcode == ASM_LOOP) {
            check_loop(checker, i);
        }
        uint64_t twice = states[i].sure_lanes & effect.sure_lanes;
        if (twice)
            compilation_fail(
                compilation, instruction->position,
                "R5: no output lane may be written twice, and o%d.%c is already written; work in an r "
                "register and mov it once",
                LANE_NAME(twice));
        listing->lanes_not_to_rewrite |= states[i].possible_lanes & effect.possible_lanes;
    }
}

static const struct summary *summarise(struct checker *checker, int target)
{
    if (checker->summaries[target])
        return checker->summaries[target];
    const struct listing *listing = checker->listing;
    struct summary *summary = compilation_allocate(checker->parser->compilation, 1, sizeof *summary);
    const struct state *states = propagate(checker, target, listing->instructions.count, &summary->ended);
    check_instructions(checker, states);
    for (int i = target; i < listing->instructions.count; i++)
        if (listing->instructions.items[i].opcode == ASM_RETURN)
            join(&summary->returned, states[i]);
    return checker->summaries[target] = summary;
}

static void check_end(struct checker *checker, struct state state, int position)
{
    struct compilation *compilation = checker->parser->compilation;
    uint64_t mapped = checker->parser->mapped_lanes, missing = mapped & ~state.possible_lanes;
    if (missing)
        compilation_fail(
            compilation, position,
            "R3: all four lanes of a mapped output must be written, and o%d.%c is not; write it, even "
            "with an unused value",
            LANE_NAME(missing));
    if (!state.possible_read)
        compilation_fail(compilation, position,
                         "R6: each vertex must read an input register; add mov r0, v0 at the start");
    if (state.trailing)
        compilation_fail(
            compilation, state.trailing - 1,
            "R4: only nop may run between the last output write and end; move an output write after this");
    checker->listing->lanes_to_write |= mapped & ~state.sure_lanes;
    checker->listing->check_input_read |= !state.sure_read;
}

static void check_main(struct checker *checker, struct unit_routine routine)
{
    const struct asm_instruction *instructions = checker->listing->instructions.items;
    struct state ended = {0}, *states = propagate(checker, routine.first, routine.last, &ended);
    if (states[routine.last].reached)
        compilation_fail(
            checker->parser->compilation, instructions[routine.last].position,
            "R2: a vertex must finish at end or halt, and a path reaches endmain: without one; add end");
    check_instructions(checker, states);
    for (int i = routine.first; i < routine.last; i++) {
        if (!states[i].reached)
            continue;
        if (instructions[i].opcode == ASM_END)
            check_end(checker, states[i], instructions[i].position);
        else if (instructions[i].opcode == ASM_CALL &&
                 summarise(checker, instructions[i].target)->ended.reached)
            check_end(checker, follow(states[i], summarise(checker, instructions[i].target)->ended),
                      instructions[i].position);
    }
}

void unit_check_flow(struct unit_parser *parser)
{
    struct compilation *compilation = parser->compilation;
    int count = parser->listing->instructions.count;
    struct checker checker = {
        .parser = parser,
        .listing = parser->listing,
        .summaries = compilation_allocate(compilation, count, sizeof *checker.summaries),
        .depths = compilation_allocate(compilation, count, sizeof *checker.depths),
        .open = compilation_allocate(compilation, count, sizeof(bool)),
        .measured = compilation_allocate(compilation, count, sizeof(bool)),
    };
    for (int i = 0; i < parser->routines.count; i++)
        measure(&checker, parser->routines.items[i].last);
    for (int i = 0; i < parser->routines.count; i++) {
        struct unit_routine routine = parser->routines.items[i];
        if (routine.first == parser->listing->entry)
            check_main(&checker, routine);
        else
            summarise(&checker, routine.first);
    }
}
