/* Lowers a stage's trees to the IR. Values are taken apart into scalars, and every call is inlined. */
#pragma once

#include "compiler/glsl/link/linker.h"
#include "util/table.h"

/* Where the scalars of a variable are. One that is never written needs no IR variables, so what is known
 * about its value stays known inside branches and loops. */
struct glsl_home {
    enum {
        HOME_VALUES,
        HOME_LITERALS,
        HOME_VARIABLES,
        HOME_UNIFORM,
        HOME_STATE,
        HOME_INPUT,
    } kind;
    const struct glsl_type *type;
    union {
        const ir_value *values;
        const uint32_t *words;
        ir_variable first;
        struct glsl_global *global;
    };
    bool *stored; /* for each scalar of an output: whether the code may write it */
};

/* A variable or a part of one. Its scalar `i` is at `offset` + `stride` * `index` + `i` in its home, or with
 * `components[i]` in place of `i` if it is swizzled. */
struct glsl_place {
    struct glsl_home home;
    const struct glsl_type *type;
    int offset;
    ir_value index; /* 0 if the place is known */
    int stride, count;
    bool swizzled;
    uint8_t components[4];
};

/* A call that is being inlined. */
struct glsl_frame {
    struct glsl_linked_unit *unit;
    ir_label exit; /* if the function returns early */
    struct glsl_home result;
    ir_label loop, loop_body;
    bool returns_early;
};

struct glsl_sampler_word {
    int offset;
    const struct glsl_type *type;
};

/* Part of the stage's constants, with its first values. */
struct glsl_initial_words {
    int offset;
    const struct glsl_type *uniform; /* NULL for a table of literals */
    int count;
    const uint32_t *words;
};

struct glsl_lowering {
    struct glsl_session *session;
    struct glsl_linker *linker;
    struct ir_builder *b;
    enum program_stage stage;
    struct program declared;
    struct glsl_frame *frame;
    const struct glsl_statement *fixed_transform; /* a statement that the fixed function stands in for */

    struct glsl_stage *result;
    int uniform_words; /* those of `result->word_count` that count against the limit */
    LIST(struct glsl_state) states;
    LIST(struct glsl_initial_words) initial_words;
    struct table literal_tables; /* from their words to their offsets */
    LIST(struct glsl_sampler_word) samplers_read;
    uint8_t varyings_taken[PROGRAM_MAX_SLOTS]; /* the number of components in each slot */
    int varying_floats;
};

/* places.c */
struct glsl_value glsl_new_value(struct glsl_lowering *l, const struct glsl_type *type);
struct glsl_home glsl_new_variables(struct glsl_lowering *l, const struct glsl_type *type);
struct glsl_value glsl_load(struct glsl_lowering *l, const struct glsl_place *place);
void glsl_store(struct glsl_lowering *l, const struct glsl_place *place, struct glsl_value value);
struct glsl_value glsl_load_whole(struct glsl_lowering *l, struct glsl_home home);
void glsl_store_whole(struct glsl_lowering *l, struct glsl_home home, struct glsl_value value);
/* These narrow a place to a part of it. */
void glsl_index_place(struct glsl_lowering *l, struct glsl_place *place, ir_value index);
void glsl_swizzle_place(struct glsl_place *place, const struct glsl_type *type, const uint8_t components[4]);

/* constants.c. Each reads one scalar, and lays out the constants that it needs. An element has no index if it
 * is known. */
ir_value glsl_read_uniform(struct glsl_lowering *l, struct glsl_global *global, struct ir_element element);
/* These two return 0 if the caller should choose among the elements itself. */
ir_value glsl_read_state(struct glsl_lowering *l, struct glsl_global *global, struct ir_element element);
ir_value glsl_read_table(struct glsl_lowering *l, const struct glsl_home *home, enum ir_type type,
                         struct ir_element element);
void glsl_finish_constants(struct glsl_lowering *l);

/* varyings.c */
ir_value glsl_read_input(struct glsl_lowering *l, struct glsl_global *global, int offset);
void glsl_write_outputs(struct glsl_lowering *l);

/* texture.c */
_Noreturn void glsl_too_many_samplers(struct glsl_lowering *l);
struct glsl_value glsl_lower_texture(struct glsl_lowering *l, unsigned sampling,
                                     const struct glsl_value *arguments, int count);

/* expression.c */
struct glsl_value glsl_lower_value(struct glsl_lowering *l, const struct glsl_expr *expr);
void glsl_lower_place(struct glsl_lowering *l, const struct glsl_expr *expr, struct glsl_place *place);

/* statement.c */
struct glsl_value glsl_lower_call(struct glsl_lowering *l, const struct glsl_expr *call);
/* Its parameters have their homes already. */
struct glsl_value glsl_lower_body(struct glsl_lowering *l, const struct glsl_definition *definition);

/* stage.c */
struct glsl_home glsl_global_home(struct glsl_lowering *l, struct glsl_global *global);
