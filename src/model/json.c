#include "model/json.h"

#include "util/log.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *json_read_file(const char *path, size_t max_bytes, size_t *length)
{
    FILE *file = fopen(path, "rbe");
    char *text = file ? malloc(max_bytes + 1) : NULL;
    *length = text ? fread(text, 1, max_bytes + 1, file) : 0;
    int error = !text || ferror(file) ? errno : *length > max_bytes ? EFBIG : 0;
    if (file)
        fclose(file);
    if (text && !error) {
        text[*length] = 0;
        return text;
    }
    log_line("cannot read %s: %s", path, strerror(error));
    free(text);
    return NULL;
}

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
