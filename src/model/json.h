/* JSON, for the model and for the command that reads its reports. */
#pragma once

#include <json-c/json.h>

/* One JSON value and nothing else, for json_object_put. On failure `line` is where it goes wrong. */
json_object *json_parse(const char *text, size_t length, int *line);

/* NaN for what is not a number. */
double json_number(const json_object *value);
