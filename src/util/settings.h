/* The FIREFLY_* environment variables, read once. docs/settings.md describes them. */
#pragma once

#include <stdbool.h>

enum simd_level { SIMD_LEVEL_BASELINE, SIMD_LEVEL_AVX2, SIMD_LEVEL_AVX512 };

enum debug_flag {
    DEBUG_ERRORS = 1 << 0,
    DEBUG_FLUSHES = 1 << 1,
    DEBUG_COMMANDS = 1 << 2,
    DEBUG_SHORTCUTS = 1 << 3,
    DEBUG_NO_SHM = 1 << 4,
    DEBUG_FPS = 1 << 5,
    DEBUG_PARALLELISM = 1 << 6,
    DEBUG_SHADERS = 1 << 8,
    DEBUG_EAGER_JIT = 1 << 9,
    DEBUG_PERF_MAP = 1 << 10,
};

enum key_modifier { KEY_SHIFT = 1 << 0, KEY_CONTROL = 1 << 1, KEY_ALT = 1 << 2, KEY_SUPER = 1 << 3 };

enum { SETTINGS_MAX_THREADS = 64, SETTINGS_MAX_SWAP_INTERVAL = 1000, SETTINGS_MAX_OBJECT_BUDGET = 1 << 20 };

/* What may stand around a value, and between the words of a list. */
#define SETTINGS_BLANKS " \t\r\n"
#define SETTINGS_SEPARATORS ",:" SETTINGS_BLANKS

struct settings {
    int threads;                   /* worker threads; 0 renders on the calling thread */
    int cpus;                      /* what affinity and the cgroup quota allow */
    enum simd_level simd;          /* never more than this CPU runs */
    bool jit;                      /* shaders may become machine code */
    int swap_interval;             /* negative: the program decides */
    int gl_version;                /* 13 or 15 */
    int object_budget;             /* MiB for each context */
    bool clamp_to_edge;            /* GL_CLAMP acts as GL_CLAMP_TO_EDGE */
    const char *hidden_extensions; /* a list of names, or NULL */
    const char *kms_device;        /* NULL for any card */
    const char *effects;           /* NULL for none */
    const char *effects_key;       /* the name of an X keysym, or NULL for none */
    unsigned effects_modifiers;    /* enum key_modifier */
    const char *report;            /* a file, or NULL */
    const char *model_constants;   /* a file, or NULL */
    bool hud;
    bool sync;              /* a frame has reached the display when the call that presents it returns */
    bool counts;            /* the Firefly1 model is on, for a report or the HUD */
    unsigned debug;         /* enum debug_flag */
    unsigned shortcuts_off; /* bits, by enum shortcut */
};

const struct settings *settings_get(void);

/* One variable. `firefly run` makes its flags and its help from these. */
struct setting {
    const char *variable;
    const char *flag;     /* without the dashes */
    const char *argument; /* its name in the help */
    const char *summary;
    const char *choices; /* completes "must be ..." */
    /* Given text that is trimmed and not empty, and that lasts as long as the process. Changes nothing if it
     * returns false. */
    bool (*parse)(const char *text, struct settings *settings);
};

/* Ends with a row whose variable is NULL. */
extern const struct setting setting_table[];

/* Parses `text` as the variable's value. Blank text changes nothing; bad text gets a line on stderr. */
bool setting_apply(const struct setting *setting, const char *text, struct settings *settings);

const char *simd_level_name(enum simd_level level);
