/* JSON, for the model and for the command that reads its reports. */
#pragma once

#include <cjson/cJSON.h>

/* One JSON value and nothing else. On failure `line` is where it goes wrong. */
cJSON *json_parse(const char *text, size_t length, int *line);
