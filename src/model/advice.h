/* What a program could change, and the energy that each change alone would save. */
#pragma once

#include "model/profile.h"

enum { MAX_ADVICE = 16 };

struct advice {
    const char *kind;
    char text[2 * PROFILE_LABEL_BYTES];
    double joules; /* over the whole run */
};

struct advice_list {
    int count;
    struct advice items[MAX_ADVICE]; /* the largest saving first */
};

void advice_find(struct advice_list *list, const struct profile *profile);
