/* Reads the model's reports, of this or any earlier version, and prints them. */
#pragma once

#include "model/report.h"

#include <stdio.h>

/* Takes JSON or a page, with a NUL after it. On failure `problem` completes "the file ...". */
json_object *summary_parse(const char *text, size_t length, const char **problem);
/* Says why on stderr if it cannot. */
json_object *summary_load(const char *path);

/* `path` is keys joined by dots. What is missing is NaN, or "". */
double summary_number(json_object *report, const char *path);
const char *summary_text(json_object *report, const char *path);

/* `second` is NULL, or a report to compare with. */
void summary_print(FILE *out, json_object *first, json_object *second);
