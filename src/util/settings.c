#include "util/settings.h"

#include "util/ascii.h"
#include "util/cpu.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/path.h"
#include "util/shortcuts.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct word {
    const char *name;
    unsigned value;
};

static const struct word simd_words[] = {
    [SIMD_LEVEL_BASELINE] = {"baseline", SIMD_LEVEL_BASELINE},
    [SIMD_LEVEL_AVX2] = {"avx2", SIMD_LEVEL_AVX2},
    [SIMD_LEVEL_AVX512] = {"avx512", SIMD_LEVEL_AVX512},
    {0},
};

static const struct word version_words[] = {{"1.3", 13}, {"1.5", 15}, {"2.1", 21}, {0}};

static const struct word clamp_words[] = {{"border", false}, {"edge", true}, {0}};

static const struct word modifier_words[] = {{"shift", KEY_SHIFT},     {"ctrl", KEY_CONTROL},
                                             {"control", KEY_CONTROL}, {"alt", KEY_ALT},
                                             {"super", KEY_SUPER},     {0}};

static const struct word debug_words[] = {
    {"errors", DEBUG_ERRORS},
    {"flushes", DEBUG_FLUSHES},
    {"commands", DEBUG_COMMANDS},
    {"shortcuts", DEBUG_SHORTCUTS},
    {"shaders", DEBUG_SHADERS},
    {"eager-jit", DEBUG_EAGER_JIT},
    {"perf-map", DEBUG_PERF_MAP},
    {"no-shm", DEBUG_NO_SHM},
    {"fps", DEBUG_FPS},
    {"parallelism", DEBUG_PARALLELISM},
    {0},
};

static const struct word *find_word(const struct word *words, const char *text, size_t length)
{
    for (; words->name; words++)
        if (ascii_spells(text, length, words->name))
            return words;
    return NULL;
}

static bool parse_integer(const char *text, int low, int high, int *result)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (*end || value < low || value > high)
        return false;
    *result = (int)value;
    return true;
}

static bool parse_threads(const char *text, struct settings *settings)
{
    return parse_integer(text, 0, SETTINGS_MAX_THREADS, &settings->threads);
}

static bool parse_simd(const char *text, struct settings *settings)
{
    const struct word *word = find_word(simd_words, text, strlen(text));
    if (!word || word->value > cpu_simd_level())
        return false;
    settings->simd = word->value;
    return true;
}

static bool parse_jit(const char *text, struct settings *settings)
{
    int on;
    if (!parse_integer(text, 0, 1, &on))
        return false;
    settings->jit = on;
    return true;
}

static bool parse_swap_interval(const char *text, struct settings *settings)
{
    return parse_integer(text, 0, SETTINGS_MAX_SWAP_INTERVAL, &settings->swap_interval);
}

static bool parse_sync(const char *text, struct settings *settings)
{
    int on;
    if (!parse_integer(text, 0, 1, &on))
        return false;
    settings->sync = on;
    return true;
}

static bool parse_object_budget(const char *text, struct settings *settings)
{
    return parse_integer(text, 0, SETTINGS_MAX_OBJECT_BUDGET, &settings->object_budget);
}

static bool parse_gl_version(const char *text, struct settings *settings)
{
    const struct word *word = find_word(version_words, text, strlen(text));
    if (word)
        settings->gl_version = (int)word->value;
    return word;
}

static bool parse_hidden_extensions(const char *text, struct settings *settings)
{
    settings->hidden_extensions = text;
    return true;
}

static bool parse_clamp(const char *text, struct settings *settings)
{
    const struct word *word = find_word(clamp_words, text, strlen(text));
    if (word)
        settings->clamp_to_edge = word->value;
    return word;
}

/* The short cuts that a word such as no-tile-reuse turns off. */
static unsigned find_shortcuts(const char *text, size_t length)
{
    const size_t prefix = strlen("no-");
    if (length < prefix || !ascii_spells(text, prefix, "no-"))
        return 0;
    for (int shortcut = 0; shortcut < SHORTCUT_COUNT; shortcut++)
        if (ascii_spells(text + prefix, length - prefix, shortcut_table[shortcut].name))
            return 1U << shortcut;
    return ascii_spells(text + prefix, length - prefix, "shortcuts") ? ALL_SHORTCUTS : 0;
}

static bool parse_debug(const char *text, struct settings *settings)
{
    unsigned flags = 0, off = 0;
    while (*(text += strspn(text, SETTINGS_SEPARATORS))) {
        size_t length = strcspn(text, SETTINGS_SEPARATORS);
        const struct word *word = find_word(debug_words, text, length);
        unsigned named = find_shortcuts(text, length);
        if (!word && !named)
            return false;
        flags |= word ? word->value : 0;
        off |= named;
        text += length;
    }
    settings->debug = flags;
    settings->shortcuts_off = off;
    return true;
}

static bool parse_kms_device(const char *text, struct settings *settings)
{
    settings->kms_device = text;
    return true;
}

static bool parse_effects(const char *text, struct settings *settings)
{
    settings->effects = text;
    return true;
}

static bool parse_effects_key(const char *text, struct settings *settings)
{
    unsigned modifiers = 0;
    while (strchr(text, '+')) {
        size_t length = strcspn(text, "+ \t");
        const struct word *word = find_word(modifier_words, text, length);
        if (!word)
            return false;
        modifiers |= word->value;
        text += length + strspn(text + length, "+ \t");
    }
    if (!*text || strpbrk(text, SETTINGS_BLANKS))
        return false;
    settings->effects_key = ascii_same(text, "none") ? NULL : text;
    settings->effects_modifiers = modifiers;
    return true;
}

static bool parse_report(const char *text, struct settings *settings)
{
    if (!ascii_ends_with(text, ".json") && !ascii_ends_with(text, ".html"))
        return false;
    settings->report = text;
    return settings->counts = true;
}

static bool parse_hud(const char *text, struct settings *settings)
{
    int on;
    if (!parse_integer(text, 0, 1, &on))
        return false;
    settings->counts |= settings->hud = on;
    return true;
}

static bool parse_model_constants(const char *text, struct settings *settings)
{
    settings->model_constants = text;
    return true;
}

/* The loader acts on this one, before there is a driver. */
static bool parse_disable(const char *text, UNUSED struct settings *settings)
{
    int on;
    return parse_integer(text, 0, 1, &on);
}

const struct setting setting_table[] = {
    {"FIREFLY_EFFECTS", "effects", "EFFECTS", "post-process effects, as in sharpen(amount=0.5):crt",
     "names or paths joined by colons; `firefly effects` lists the names", parse_effects},
    {"FIREFLY_EFFECTS_KEY", "effects-key", "KEY", "the key that toggles the effects",
     "none, or a key's name after any of Shift+, Ctrl+, Alt+ and Super+", parse_effects_key},
    {"FIREFLY_THREADS", "threads", "N", "worker threads; 0 renders on the calling thread",
     "a number from 0 to 64", parse_threads},
    {"FIREFLY_SIMD", "simd", "SET", "the instruction set",
     "baseline, avx2 or avx512, and one that this CPU has", parse_simd},
    {"FIREFLY_JIT", "jit", "ON", "turns shaders into machine code; 0 interprets them", "0 or 1", parse_jit},
    {"FIREFLY_SWAP_INTERVAL", "swap-interval", "N", "sixtieths of a second between swaps; 0 is unthrottled",
     "a number from 0 to 1000", parse_swap_interval},
    {"FIREFLY_SYNC", "sync", "ON", "a swap waits until the display has the frame", "0 or 1", parse_sync},
    {"FIREFLY_GL_VERSION", "gl-version", "VERSION", "the OpenGL version to show", "1.3, 1.5 or 2.1",
     parse_gl_version},
    {"FIREFLY_HIDE_EXTENSIONS", "hide-extensions", "NAMES",
     "GL extensions not to advertise, joined by commas", "names of GL extensions", parse_hidden_extensions},
    {"FIREFLY_KMS_DEVICE", "kms-device", "PATH",
     "the display controller to use when there is no display server", "a file such as /dev/dri/card0",
     parse_kms_device},
    {"FIREFLY_CLAMP", "clamp", "MODE", "what GL_CLAMP filters with at a texture's edge", "border or edge",
     parse_clamp},
    {"FIREFLY_OBJECT_BUDGET", "object-budget", "MIB", "memory for the objects of each context",
     "a number of MiB from 0 to 1048576", parse_object_budget},
    {"FIREFLY_REPORT", "report", "FILE", "profiles the program as if it ran on the Firefly1 chip",
     "a name that ends in .json or .html", parse_report},
    {"FIREFLY_HUD", "hud", "ON", "shows frame rate, frame times and modelled power over the picture",
     "0 or 1", parse_hud},
    {"FIREFLY_CONSTANTS", "constants", "FILE", "overrides constants of the Firefly1 model", "a JSON file",
     parse_model_constants},
    {"FIREFLY_DISABLE", "disable", "ON", "gives programs the system's driver instead of Firefly", "0 or 1",
     parse_disable},
    {"FIREFLY_DEBUG", "debug", "WORDS", "diagnostics, joined by commas",
     "any of errors, flushes, commands, fps, parallelism, shaders, eager-jit, perf-map, no-shm, shortcuts, "
     "no-shortcuts, and no- before a short cut's name, as in no-tile-reuse",
     parse_debug},
    {0},
};

bool setting_apply(const struct setting *setting, const char *text, struct settings *settings)
{
    /* The copies are kept: settings may point into them, and the program may rewrite its environment. */
    static char *copies[ARRAY_COUNT(setting_table)];

    text += strspn(text, SETTINGS_BLANKS);
    size_t length = strlen(text);
    while (length && strchr(SETTINGS_BLANKS, text[length - 1]))
        length--;
    if (!length)
        return true;
    char *copy = strndup(text, length);
    if (copy && setting->parse(copy, settings)) {
        free(copies[setting - setting_table]);
        copies[setting - setting_table] = copy;
        return true;
    }
    log_line("%s is \"%.*s\", but must be %s", setting->variable, (int)length, text, setting->choices);
    free(copy);
    return false;
}

const char *simd_level_name(enum simd_level level) { return simd_words[level].name; }

static struct settings process_settings;

static void read_environment(void)
{
    path_start_folder(); /* before the program can change folder again */
    int cpus = cpu_count();
    enum simd_level widest = cpu_simd_level();
    process_settings = (struct settings){
        /* The program's thread is one more: it works whenever it would wait. */
        .threads = MIN(cpus - 1, SETTINGS_MAX_THREADS),
        .cpus = cpus,
        .simd = cpu_prefers_avx512() ? widest : MIN(widest, SIMD_LEVEL_AVX2),
        .jit = true,
        .swap_interval = -1,
        .gl_version = 21,
        .object_budget = 256,
        .effects_key = "F12",
        .effects_modifiers = KEY_SHIFT,
    };
    for (const struct setting *setting = setting_table; setting->variable; setting++) {
        /* Some settings name files, which a privileged program must not take from its caller. */
        const char *text = secure_getenv(setting->variable);
        if (text)
            setting_apply(setting, text, &process_settings);
    }
    shortcuts_configure(process_settings.shortcuts_off, process_settings.debug & DEBUG_SHORTCUTS);
}

const struct settings *settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &process_settings;
}
