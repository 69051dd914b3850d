#include "model/json.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

json_object *json_parse(const char *text, size_t length, int *line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t start = length >= 3 && !memcmp(text, byte_order_mark, 3) ? 3 : 0, end = start;
    json_object *value = NULL;
    json_tokener *tokener = json_tokener_new();
    if (tokener) {
        json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
        value = json_tokener_parse_ex(tokener, text + start, (int)(length - start));
        end += json_tokener_get_parse_end(tokener);
        json_tokener_free(tokener);
    }
    if (value && end == length)
        return value;
    *line = 1;
    for (size_t i = 0; i < end && i < length; i++)
        *line += text[i] == '\n';
    json_object_put(value);
    return NULL;
}

double json_number(const json_object *value)
{
    bool is_number =
        json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    return is_number ? json_object_get_double(value) : NAN;
}
