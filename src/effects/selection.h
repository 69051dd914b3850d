/* A list of effects as the user writes it: sharpen(amount=0.5):crt */
#pragma once

#include "effects/error.h"

enum { MAX_EFFECTS = 32, MAX_PARAMETERS = 64 };

struct effect_choice {
    const char *name; /* or a path */
    int argument_count;
    struct effect_argument {
        const char *name, *value;
    } arguments[MAX_PARAMETERS];
};

struct effect_selection {
    int count;
    struct effect_choice choices[MAX_EFFECTS];
    char text[];
};

/* The result is for free(). */
struct effect_selection *effect_selection_parse(const char *text, struct effect_error *error);
