/* Why LD_PRELOAD might not reach a program. */
#pragma once

#include <stdbool.h>

enum executable_verdict {
    EXECUTABLE_FINE,
    EXECUTABLE_MISSING,
    EXECUTABLE_SCRIPT,
    EXECUTABLE_STATIC,
    EXECUTABLE_FOREIGN,
    EXECUTABLE_PRIVILEGED,
};

/* Looks the name up in PATH, as the shell would. */
enum executable_verdict executable_examine(const char *name);

/* Completes a sentence that starts with the program's name. */
const char *executable_describe(enum executable_verdict verdict);
