#include "model/constants.h"

#include "model/json.h"
#include "util/ascii.h"
#include "util/file.h"
#include "util/log.h"
#include "util/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 20 };

#define CONSTANT_ROW(name, value, least, most, origin, meaning) {#name, origin, meaning, least, most},
#define CONSTANT_VALUE(name, value, ...) value,

const struct constant_row constant_rows[CONSTANT_COUNT] = {MODEL_CONSTANTS(CONSTANT_ROW)};
const struct model_constants default_constants = {MODEL_CONSTANTS(CONSTANT_VALUE)};

/* The parser keeps only the last value of a key. The file has no other strings, so its text shows a repeat.
 */
static bool is_repeated(const char *text, size_t length, const char *key)
{
    char quoted[64];
    size_t size = snprintf(quoted, sizeof quoted, "\"%.60s\"", key);
    const char *first = memmem(text, length, quoted, size);
    return first && memmem(first + 1, text + length - first - 1, quoted, size);
}

static bool apply(struct model_constants *constants, const char *key, double value, bool repeated,
                  bool seen[CONSTANT_COUNT], char message[CONSTANTS_MESSAGE_BYTES])
{
    int number = 0;
    while (number < CONSTANT_COUNT && !ascii_same(constant_rows[number].name, key))
        number++;
    const struct constant_row *row = &constant_rows[number];
    if (number == CONSTANT_COUNT) {
        snprintf(message, CONSTANTS_MESSAGE_BYTES,
                 "there is no constant \"%.60s\"; `firefly report --constants` lists them", key);
    } else if (repeated || seen[number]) {
        snprintf(message, CONSTANTS_MESSAGE_BYTES, "%s is given twice", row->name);
    } else if (!(value >= row->least && value <= row->most)) {
        snprintf(message, CONSTANTS_MESSAGE_BYTES, "%s must be a number from %g to %.0f", row->name,
                 row->least, row->most);
    } else {
        ((double *)constants)[number] = value;
        return seen[number] = true;
    }
    return false;
}

bool constants_parse(struct model_constants *constants, const char *text, size_t length,
                     char message[CONSTANTS_MESSAGE_BYTES])
{
    int line = 1;
    json_object *root = json_parse(text, length, &line);
    bool good = json_object_is_type(root, json_type_object), seen[CONSTANT_COUNT] = {0};
    if (!good)
        snprintf(message, CONSTANTS_MESSAGE_BYTES,
                 "line %d: expected a JSON object in UTF-8, with no comment or trailing comma, such as "
                 "{\"clock_mhz\": 150}",
                 line);
    struct model_constants changed = *constants;
    if (good) {
        json_object_object_foreach (root, key, value)
            good = good &&
                   apply(&changed, key, json_number(value), is_repeated(text, length, key), seen, message);
    }
    json_object_put(root);
    if (good)
        *constants = changed;
    return good;
}

bool constants_load(struct model_constants *constants, const char *name)
{
    *constants = default_constants;
    if (!name)
        return true;
    char path[PATH_MAX];
    struct file_contents file = file_read_named(path_resolve(path, name), MAX_FILE_BYTES);
    char message[CONSTANTS_MESSAGE_BYTES];
    bool good = file.bytes && constants_parse(constants, file.bytes, file.size, message);
    if (file.bytes && !good)
        log_line("%s is not used: %s", path, message);
    free(file.bytes);
    return good;
}
