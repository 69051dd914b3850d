/* What a program could change, and the energy that each change alone would save. */
#pragma once

#include "model/profile.h"

enum { MAX_ADVICE = 16, ADVICE_TEXT_BYTES = 768 };

struct advice {
    const char *kind;
    char text[ADVICE_TEXT_BYTES];
    double joules; /* over the whole run */
    struct culprits culprits;
};

struct advice_list {
    int count;
    struct advice items[MAX_ADVICE]; /* the largest saving first */
};

void advice_find(struct advice_list *list, const struct profile *profile);
