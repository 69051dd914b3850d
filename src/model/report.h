/* A profile as a stored report. docs/reports.md describes the format. */
#pragma once

#include "model/json.h"

#include <stdbool.h>

struct profile;

#define REPORT_FORMAT "firefly-report"
enum { REPORT_VERSION = 1 };

/* In a page, the report follows this, up to the next '<'. */
#define REPORT_IN_PAGE "<script id=\"report\" type=\"application/json\">"

/* These need a UTF-8 locale with decimal points. `complete`: the program has ended. */
json_object *report_create(const struct profile *profile, const char *program, bool complete);
/* Replaces the file in one step, with JSON or a page as its name ends. Returns 0 or an errno. */
int report_save(json_object *report, const char *path);
