/* Builds the text of a random program. */
#pragma once

#include "scene.h"

#include <stdio.h>

struct text {
    char bytes[4096];
    int length;
};

__attribute__((format(printf, 2, 3))) static inline void add(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text->length +=
        vsnprintf(text->bytes + text->length, sizeof text->bytes - text->length, format, arguments);
    va_end(arguments);
}

static inline const char *pick(const char *const *words, size_t count)
{
    return words[random_int(0, (int)count - 1)];
}

#define PICK_TEXT(...)                                                                                       \
    pick((const char *const[]){__VA_ARGS__}, ARRAY_COUNT(((const char *const[]){__VA_ARGS__})))
