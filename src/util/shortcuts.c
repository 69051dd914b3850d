#include "util/shortcuts.h"

#include "util/log.h"

#include <inttypes.h>
#include <stdlib.h>

const struct shortcut_description shortcut_table[SHORTCUT_COUNT] = {
    [SHORTCUT_TILE_REUSE] = {"tile-reuse", "tiles not drawn again"},
    [SHORTCUT_COARSE_DEPTH] = {"coarse-depth", "hidden blocks not scanned"},
    [SHORTCUT_OVERDRAW] = {"overdraw", "painted-over blocks not shaded"},
    [SHORTCUT_BLACK_LIGHT] = {"black-light", "black blocks not added"},
    [SHORTCUT_COMPACTION] = {"compaction", "uncovered pixels not shaded"},
    [SHORTCUT_SHIFTED_TEXELS] = {"shifted-texels", "blocks filtered without addresses"},
    [SHORTCUT_SOLID_TEXTURES] = {"solid-textures", "blocks not sampled"},
    [SHORTCUT_PLAIN_CELLS] = {"plain-cells", "cells not filled or copied again"},
    [SHORTCUT_DAMAGE] = {"damage", "tiles not sent again"},
    [SHORTCUT_PACKED_TEXELS] = {"packed-texels", "uploads not expanded"},
    [SHORTCUT_LAZY_DEPTH] = {"lazy-depth", "depth passes kept and not run"},
    [SHORTCUT_LAZY_FRONT] = {"lazy-front", "frames not copied to the front buffer"},
    [SHORTCUT_OBJECT_REUSE] = {"object-reuse", "objects composed and not drawn"},
    [SHORTCUT_TILE_STASH] = {"tile-stash", "tiles copied back and not drawn"},
    [SHORTCUT_TILE_BANDS] = {"tile-bands", "tiles shared between threads"},
};

struct shortcuts shortcuts;

static void print_counters(void)
{
    for (int shortcut = 0; shortcut < SHORTCUT_COUNT; shortcut++)
        log_line("%s: %" PRIu64 " %s", shortcut_table[shortcut].name, shortcuts.counters[shortcut],
                 shortcut_table[shortcut].counted);
}

void shortcuts_configure(unsigned off, bool print)
{
    shortcuts.off = off;
    shortcuts.counting = print && atexit(print_counters) == 0;
}
