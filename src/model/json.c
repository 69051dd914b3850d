#include "model/json.h"

#include <stdbool.h>
#include <string.h>

cJSON *json_parse(const char *text, size_t length, int *line)
{
    const char *end = text;
    cJSON *value = cJSON_ParseWithLengthOpts(text, length, &end, false);
    while (value && end < text + length && *end && strchr(" \t\r\n", *end))
        end++;
    if (value && end == text + length)
        return value;
    for (*line = 1; text < end; text++)
        *line += *text == '\n';
    cJSON_Delete(value);
    return NULL;
}
