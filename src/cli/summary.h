/* Reads the model's reports, of this or any earlier version, and prints them. */
#pragma once

#include "model/report.h"

#include <stdio.h>

/* Takes JSON or a page, with a NUL after it. On failure `problem` completes "the file ...". */
cJSON *summary_parse(const char *text, size_t length, const char **problem);
/* Says why on stderr if it cannot. */
cJSON *summary_load(const char *path);

/* `path` is keys joined by dots. What is missing is NaN, or "". */
double summary_number(const cJSON *report, const char *path);
const char *summary_text(const cJSON *report, const char *path);

/* `second` is NULL, or a report to compare with. */
void summary_print(FILE *out, const cJSON *first, const cJSON *second);
