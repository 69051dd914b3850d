/* What a run spends its cycles on, and which draws spend them. */
#pragma once

#include "model/work.h"

#include <stdbool.h>
#include <stdint.h>

/* Draws come from the first of these that applies. */
enum source_kind {
    SOURCE_NONE,
    SOURCE_OBJECT,
    SOURCE_LIST,
    SOURCE_TEXTURE, /* of the lowest unit in use */
    SOURCE_DRAW,    /* its place in the frame, from 1 */
};

struct source {
    enum source_kind kind;
    uint32_t name;
};

enum cost {
    /* What a change to the program would save. */
    COST_UNSHARED,
    COST_TOO_FINE,
    COST_UNSEEN,
    COST_HIDDEN_DRAWS,
    COST_HIDDEN_PIXELS, /* of the other draws */
    COST_BLENDED,
    /* These three make up all the cycles of draws. */
    COST_VERTICES,
    COST_MISSES,
    COST_SHADING,
    COST_DRAWS, /* one vertex cycle for each, to rank the sources by their number of draws */
    COST_COUNT,
};

enum { BLAME_SOURCES = 4096, MAX_CULPRITS = 3 };

struct blame {
    struct cost_total {
        double draws;
        struct shader_cycles cycles;
    } totals[COST_COUNT];
    /* By a hash of the source. Those that do not fit count only in the totals. */
    struct blame_row {
        struct source source;
        double cycles[COST_COUNT];
    } rows[BLAME_SOURCES];
};

/* The sources with most of some cost, the worst first. */
struct culprits {
    int count;
    struct culprit {
        struct source source;
        double share;
    } items[MAX_CULPRITS];
};

/* `needs_hidden`: the draw has a use for pixels that fail, as with a stencil test or a query. */
void blame_draw(struct blame *blame, struct source source, const struct work *draw, double miss_cycles,
                bool needs_hidden);
struct culprits blame_find(const struct blame *blame, enum cost cost);

/* Keeps the culprit if it is among the worst. */
void culprits_add(struct culprits *culprits, struct culprit culprit);
