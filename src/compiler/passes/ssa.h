/* What the files that make the SSA form share.
 *
 * They run the source form once, with values of the SSA form in its variables, and `mask` for the lanes that
 * are active. A store changes a variable in all lanes. Where paths meet, a select gives the other lanes their
 * value back, so a loop's counter stays the same in all lanes, and a loop with a known count folds away.
 *
 * A lane that breaks leaves its variables in the label's exit variables. Those, and the others that are added
 * here, only ever change in active lanes, so they need no select.
 *
 * Whether a branch is skipped depends on which lanes run together. No lane of a quad that has an active one
 * may be able to tell, because derivatives read inactive lanes too. */
#pragma once

#include "compiler/passes/passes.h"

struct change {
    ir_variable variable;
    ir_value value;
};

typedef LIST(ir_variable) variable_list;
typedef LIST(struct change) change_list;

/* A block or loop of the source. */
struct label {
    bool is_target, keeps_loop; /* some break names it; unrolling it has failed */
    ir_variable left;           /* the lanes that have left; the exit variable of each of `carried` follows */
    variable_list carried;      /* what is stored inside it and may be loaded afterwards */
};

enum frame_kind { FRAME_BRANCH, FRAME_REST, FRAME_BLOCK, FRAME_UNROLLED, FRAME_LOOP };

/* Something that is open. A FRAME_REST is a branch around what follows a break. */
struct frame {
    enum frame_kind kind;
    int start, end;       /* nodes of the source */
    ir_value entry, seen; /* the mask before it, and when a break was last looked for */
    int escape;           /* the outermost label that a break inside it has named */
    int mark;             /* the length of the journal at its start; for a FRAME_LOOP, at its test */
    int region;           /* of the SSA form, around it */

    ir_value condition;
    ir_value opener; /* its IF or LOOP in the SSA form, or 0 */

    variable_list looped; /* the variables of the phis after the mask's */
    ir_value tested;      /* the mask of the loop's WHILE, or 0 before that */
    bool counts_turns, discards;

    int turns, first_node;
    int64_t first_work;
};

struct ssa {
    struct compilation *compilation;
    const struct ir_builder *source;
    int64_t work; /* done so far, in nodes and variables visited */

    /* What survey.c finds. The first two are by node of the source. */
    int *costs; /* the running total of the time that nodes take */
    struct label **labels;
    ir_variable killed, turns; /* added variables: discarded lanes, and minus the turns of nested loops */
    LIST(int) last_loads;      /* by variable: the last node after which its value may matter */
    int *stamps, stamp;        /* by variable, for listing each once */

    bool *in_memory, memory_grew; /* by array */
    int *memory_words;

    struct ir_builder *b;
    int at;           /* the next node of the source */
    ir_value *copies; /* by node of the source */
    ir_value *values; /* by variable */
    ir_value mask;
    change_list journal; /* the values that variables had before */
    change_list changes; /* what ssa_undo found */
    LIST(struct frame) frames;
    int loop_depth; /* of FRAME_LOOP */
};

static inline struct frame *ssa_top(const struct ssa *ssa)
{
    return &ssa->frames.items[ssa->frames.count - 1];
}
static inline bool ssa_is_added(const struct ssa *ssa, ir_variable variable)
{
    return variable >= ssa->killed;
}

/* ssa.c */
void ssa_spend(struct ssa *ssa, int work);
void ssa_set(struct ssa *ssa, ir_variable variable, ir_value value);
/* Takes back what was set since the journal had that length. `changes` then has the values taken back. */
void ssa_undo(struct ssa *ssa, int mark);
struct frame *ssa_push(struct ssa *ssa, enum frame_kind kind, int start, int end);
/* Returns the frame, and goes on after it. */
struct frame ssa_pop(struct ssa *ssa);

/* survey.c */
void ssa_survey(struct ssa *ssa);
/* Fills in what a loop needs to know of its body. */
void ssa_survey_loop(struct ssa *ssa, struct frame *loop);

/* variables.c: the four kinds of load and store. Returns what is loaded. */
ir_value ssa_access(struct ssa *ssa, const struct ir_node *node);

/* branches.c */
void ssa_begin_branch(struct ssa *ssa, enum frame_kind kind, int end, ir_value condition);
void ssa_end_branch(struct ssa *ssa);
/* Lets what is left of the innermost frame be skipped when all lanes have gone, if that is worth a test. */
void ssa_guard_rest(struct ssa *ssa);

/* loops.c */
void ssa_begin_block(struct ssa *ssa, enum frame_kind kind, int label);
void ssa_end_block(struct ssa *ssa);
void ssa_break(struct ssa *ssa, int label);
void ssa_begin_loop(struct ssa *ssa, int label);
void ssa_test_loop(struct ssa *ssa);
void ssa_end_loop(struct ssa *ssa);

/* unroll.c */
void ssa_begin_unrolling(struct ssa *ssa, int label);
void ssa_end_turn(struct ssa *ssa);
