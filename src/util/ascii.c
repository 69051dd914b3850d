#include "util/ascii.h"

#include <locale.h>
#include <stdlib.h>

/* The C library has this locale built in, so getting it neither allocates nor fails. */
static locale_t plain_locale(void) { return newlocale(LC_ALL_MASK, "C", NULL); }

double ascii_to_double(const char *text, char **end) { return strtod_l(text, end, plain_locale()); }
float ascii_to_float(const char *text) { return strtof_l(text, NULL, plain_locale()); }
