/* One script, with its parameters fixed, its files loaded, and what it keeps from frame to frame.
 * docs/effects.md defines the language. */
#pragma once

#include "effects/files.h"
#include "effects/recording.h"
#include "effects/selection.h"

enum {
    SCRIPT_MAX_BYTES = 1 << 20,
    SCRIPT_MAX_NESTING = 200,
    SCRIPT_MAX_SHADERS = 256,
    SCRIPT_MAX_TEXTURES = 64,
    SCRIPT_MAX_TEXTURE_TEXELS = 1 << 26,
    SCRIPT_MAX_SURFACES = 256,
    SCRIPT_MAX_SURFACE_TEXELS = 1 << 27,
    /* In one frame. */
    SCRIPT_MAX_STEPS = 1000000,
    SCRIPT_MAX_PASSES = 256,
    SCRIPT_MAX_DRAWINGS = 16384,
};

struct script;

/* The files that loading a script read, or tried to. */
struct script_files {
    int count;
    struct {
        char *path;
        uint64_t stamp;
    } items[SCRIPT_MAX_TEXTURES + SCRIPT_MAX_SHADERS + 1];
};

bool script_files_changed(const struct script_files *files);
void script_files_clear(struct script_files *files);

/* `files` must be clear, and is filled in even if loading fails. */
struct script *script_load(const char *path, const struct effect_choice *choice, struct script_files *files,
                           struct effect_error *error);
/* The same for text that is already in memory, which it takes over. */
struct script *script_compile(const char *path, struct file_contents text, const struct effect_choice *choice,
                              struct script_files *files, struct effect_error *error);
/* Its recorded work must have been submitted or taken back. */
void script_destroy(struct script *script);

struct script_parameter {
    const char *name, *fallback, *range,
        *description; /* as the script spells them; the last two may be empty */
};

struct script_summary {
    const char *description;
    int parameter_count;
    struct script_parameter parameters[MAX_PARAMETERS];
    int shader_count, passes; /* passes: in the last frame */
};

const struct script_summary *script_summary(const struct script *script);

struct effect_time {
    double elapsed; /* seconds since the effects started */
    double of_day;  /* seconds since midnight */
};

/* Records one frame's work; or, on an error, nothing. */
bool script_run(struct script *script, struct recording *recording, struct effect_time time,
                struct effect_error *error);
