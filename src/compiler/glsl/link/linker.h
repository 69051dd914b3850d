/* What the parts of the linker share. It merges the shaders' globals and functions, lowers the fragment
 * stage, and then lowers the vertex stage, so that it knows which varyings are read. */
#pragma once

#include "compiler/glsl/builtins.h"
#include "compiler/glsl/names.h"

/* The declarations of one name in a stage's shaders, merged. A uniform is one global for both stages. */
struct glsl_global {
    struct glsl_variable variable;    /* an array has its final size */
    bool live;                        /* main, or something that it calls, names it */
    bool active;                      /* a uniform that the lowered code reads */
    int offsets[PROGRAM_STAGE_COUNT]; /* a uniform's first word, or -1 */
    int slot;                         /* an input's first */
    uint8_t *components;        /* for each scalar of a varying that is read: 4 * slot + component, or 0 */
    struct glsl_global *reader; /* of a vertex shader's varying: the fragment shader's */
    struct glsl_home *home;     /* the lowering's */
};

struct glsl_definition {
    const struct glsl_function *function;
    struct glsl_linked_unit *unit;
    enum { UNSEEN, BEING_VISITED, VISITED } visit;
    struct glsl_definition *overload;
};

/* One shader's part in a link. The arrays go by the ids of its variables and functions. */
struct glsl_linked_unit {
    const struct glsl_unit *unit;
    struct glsl_global **globals;
    struct glsl_definition **definitions; /* NULL for a function that no shader defines */
    struct glsl_home *locals;             /* the lowering's */
};

struct glsl_linked_stage {
    enum program_stage stage;
    LIST(struct glsl_linked_unit *) units;
    LIST(struct glsl_global *)
    globals; /* in the order of declaration; a shared uniform is only in the first stage's */
    const struct glsl_definition *main;
};

struct glsl_linker {
    struct glsl_session *session;
    const struct glsl_link_request *request;
    struct glsl_names names;
    struct glsl_linked_stage stages[PROGRAM_STAGE_COUNT];
    bool is_es;
    struct glsl_program *program;
    struct arena *kept; /* the program's memory */
};

/* link.c: zeroed memory that lasts as long as the program. */
void *glsl_keep(struct glsl_linker *linker, size_t size);
const char *glsl_keep_text(struct glsl_linker *linker, const char *text);
const char *glsl_stage_name(enum program_stage stage);

/* What a name stands for in each stage. */
struct glsl_linked_name {
    struct glsl_global *globals[PROGRAM_STAGE_COUNT];
    struct glsl_definition *definitions[PROGRAM_STAGE_COUNT];
    const struct glsl_attribute_binding *binding;
};

struct glsl_linked_name *glsl_linked_name(struct glsl_linker *linker, const char *text);

/* globals.c */
void glsl_merge_globals(struct glsl_linker *linker);
/* NULL if the stage does not declare or name it. */
struct glsl_global *glsl_find_global(struct glsl_linker *linker, enum program_stage stage, const char *name);

/* functions.c: also marks what is live. */
void glsl_resolve_functions(struct glsl_linker *linker, struct glsl_linked_stage *stage);

/* interface.c */
void glsl_check_interface(struct glsl_linker *linker);
void glsl_list_varyings(struct glsl_linker *linker);

/* attributes.c */
void glsl_assign_attributes(struct glsl_linker *linker);

/* uniforms.c */
void glsl_list_uniforms(struct glsl_linker *linker);

/* lower/: fills in the stage of the program. */
void glsl_lower_stage(struct glsl_linker *linker, enum program_stage stage);
