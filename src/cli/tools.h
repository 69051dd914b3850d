/* The parts of `firefly` that need the driver's insides. They are built into the driver, so that the command
 * holds no copy of it. */
#pragma once

#include "effects/picture.h"

struct effect_job {
    const char *effects, *input;
    double time, clock; /* the clock is negative for the real one */
    double frames;
};

/* Each says on stderr why it fails. */
struct tools {
    int (*command_check)(int argc, char **argv);
    int (*command_effects)(int argc, char **argv);
    /* Whether every script of a chain is found and free of errors. */
    bool (*check_effects)(const char *effects);
    /* The result's words are for free(), even after a failure. */
    bool (*apply_effects)(const struct effect_job *job, struct picture *result);
};

/* Loads the driver. NULL after a line on stderr. */
const struct tools *tools_load(void);
