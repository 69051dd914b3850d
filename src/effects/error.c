#include "effects/error.h"

#include <stdarg.h>
#include <stdio.h>

bool effect_fail(struct effect_error *error, const char *format, ...)
{
    char message[sizeof error->text - sizeof "firefly: \n"];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    snprintf(error->text, sizeof error->text, "firefly: %s\n", message);
    return false;
}
