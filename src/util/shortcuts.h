/* Short cuts: work that the driver skips because its result is known, or will never be seen. Each gives the
 * same bits when it is off. docs/architecture.md describes them. */
#pragma once

#include "util/macros.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum shortcut {
    SHORTCUT_TILE_REUSE,
    SHORTCUT_COARSE_DEPTH,
    SHORTCUT_OVERDRAW,
    SHORTCUT_BLACK_LIGHT,
    SHORTCUT_COMPACTION,
    SHORTCUT_SHIFTED_TEXELS,
    SHORTCUT_SOLID_TEXTURES,
    SHORTCUT_PLAIN_CELLS,
    SHORTCUT_DAMAGE,
    SHORTCUT_PACKED_TEXELS,
    SHORTCUT_LAZY_DEPTH,
    SHORTCUT_LAZY_FRONT,
    SHORTCUT_OBJECT_REUSE,
    SHORTCUT_TILE_BANDS,
    SHORTCUT_TILE_STASH,
    SHORTCUT_COUNT,
};

enum { ALL_SHORTCUTS = (1 << SHORTCUT_COUNT) - 1 };

struct shortcut_description {
    const char *name;    /* FIREFLY_DEBUG=no-NAME turns it off */
    const char *counted; /* what its counter counts */
};

extern const struct shortcut_description shortcut_table[SHORTCUT_COUNT];

/* The settings fill this in. A test may change it while no work is queued. */
struct shortcuts {
    unsigned off; /* bits, by enum shortcut */
    bool counting;
    /* Threads would wait for each other here, so counting is off unless it is asked for. */
    _Alignas(64) _Atomic uint64_t counters[SHORTCUT_COUNT];
};

extern HIDDEN struct shortcuts shortcuts;

static inline bool shortcut_is_on(enum shortcut shortcut) { return !(shortcuts.off >> shortcut & 1); }

static inline void shortcut_count(enum shortcut shortcut, uint64_t amount)
{
    if (UNLIKELY(shortcuts.counting))
        atomic_fetch_add_explicit(&shortcuts.counters[shortcut], amount, memory_order_relaxed);
}

/* With `print`, the counters are printed at exit. */
void shortcuts_configure(unsigned off, bool print);
