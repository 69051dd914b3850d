/* JSON files, for the model and for the command that reads its reports. */
#pragma once

#include <cjson/cJSON.h>

/* The whole file with a NUL after it, to free; NULL, after a line on stderr, if it is unreadable or too
 * large. */
char *json_read_file(const char *path, size_t max_bytes, size_t *length);

/* One JSON value and nothing else. On failure `line` is where it goes wrong. */
cJSON *json_parse(const char *text, size_t length, int *line);
