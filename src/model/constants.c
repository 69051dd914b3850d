#include "model/constants.h"

#include "model/json.h"
#include "util/ascii.h"
#include "util/file.h"
#include "util/log.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_FILE_BYTES = 1 << 20 };

#define CONSTANT_ROW(name, value, least, most, origin, meaning) {#name, origin, meaning, least, most},
#define CONSTANT_VALUE(name, value, ...) value,

const struct constant_row constant_rows[CONSTANT_COUNT] = {MODEL_CONSTANTS(CONSTANT_ROW)};
const struct model_constants default_constants = {MODEL_CONSTANTS(CONSTANT_VALUE)};

static bool apply(struct model_constants *constants, const cJSON *item, bool seen[CONSTANT_COUNT],
                  char message[CONSTANTS_MESSAGE_BYTES])
{
    int number = 0;
    while (number < CONSTANT_COUNT && !ascii_same(constant_rows[number].name, item->string))
        number++;
    const struct constant_row *row = &constant_rows[number];
    if (number == CONSTANT_COUNT) {
        snprintf(message, CONSTANTS_MESSAGE_BYTES,
                 "there is no constant \"%.60s\"; `firefly report --constants` lists them", item->string);
    } else if (seen[number]) {
        snprintf(message, CONSTANTS_MESSAGE_BYTES, "%s is given twice", row->name);
    } else if (!cJSON_IsNumber(item) || item->valuedouble < row->least || item->valuedouble > row->most) {
        snprintf(message, CONSTANTS_MESSAGE_BYTES, "%s must be a number from %g to %.0f", row->name,
                 row->least, row->most);
    } else {
        ((double *)constants)[number] = item->valuedouble;
        return seen[number] = true;
    }
    return false;
}

bool constants_parse(struct model_constants *constants, const char *text, size_t length,
                     char message[CONSTANTS_MESSAGE_BYTES])
{
    int line = 1;
    cJSON *root = json_parse(text, length, &line);
    bool good = cJSON_IsObject(root), seen[CONSTANT_COUNT] = {0};
    if (!good)
        snprintf(message, CONSTANTS_MESSAGE_BYTES,
                 "line %d: expected a JSON object in UTF-8, with no comment or trailing comma, such as "
                 "{\"clock_mhz\": 150}",
                 line);
    struct model_constants changed = *constants;
    for (const cJSON *item = good ? root->child : NULL; good && item; item = item->next)
        good = apply(&changed, item, seen, message);
    cJSON_Delete(root);
    if (good)
        *constants = changed;
    return good;
}

bool constants_load(struct model_constants *constants, const char *path)
{
    *constants = default_constants;
    if (!path)
        return true;
    struct file_contents file = file_read_named(path, MAX_FILE_BYTES);
    char message[CONSTANTS_MESSAGE_BYTES];
    bool good = file.bytes && constants_parse(constants, file.bytes, file.size, message);
    if (file.bytes && !good)
        log_line("%s is not used: %s", path, message);
    free(file.bytes);
    return good;
}
