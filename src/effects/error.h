#pragma once

#include "compiler/assemble.h"

/* A whole report, of one or more lines, ready for stderr. */
struct effect_error {
    char text[TEXT_ERROR_REPORT_BYTES];
};

/* For a fault that has no place in a file. Returns false. */
bool effect_fail(struct effect_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
