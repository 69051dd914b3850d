#include "model/json.h"

#include "util/ascii.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DEPTH = 1001 };

/* Returns where the string ends. */
static size_t copy_string(FILE *out, const char *text, size_t at, size_t length)
{
    fputc(text[at++], out);
    for (bool escaped = false; at < length && (escaped || text[at] != '"'); at++) {
        fprintf(out, (unsigned char)text[at] < ' ' ? "\\u%04x" : "%c", text[at]);
        escaped = !escaped && text[at] == '\\';
    }
    if (at < length)
        fputc(text[at++], out);
    return at;
}

static size_t copy_number(FILE *out, const char *text, size_t at, size_t length)
{
    size_t first = at;
    if (text[at] == '-')
        fputc(text[at++], out);
    while (at < length && text[at] == '0')
        at++;
    bool has_zeros = at > first && text[at - 1] == '0';
    if (at == length || !ascii_is_one_of(text[at], "123456789"))
        fputs(has_zeros || (at + 1 < length && text[at] == '.' && text[at + 1] >= '0') ? "0" : "", out);
    for (; at < length && ascii_is_one_of(text[at], "0123456789+-.eE"); at++) {
        fputc(text[at], out);
        if (text[at] == '.' && (at + 1 == length || !ascii_is_one_of(text[at + 1], "0123456789")))
            fputc('0', out);
    }
    return at;
}

/* Stored files may have what JSON forbids: a byte-order mark, control characters, and numbers such as 0150,
 * 1. and -.5. This spells them as JSON does. */
static void make_strict(FILE *out, const char *text, size_t length)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    for (size_t at = length >= 3 && !memcmp(text, byte_order_mark, 3) ? 3 : 0; at < length;) {
        char next = text[at];
        if (next == '"') {
            at = copy_string(out, text, at, length);
        } else if (ascii_is_one_of(next, "-0123456789")) {
            at = copy_number(out, text, at, length);
        } else {
            fputc((unsigned char)next < ' ' && next != '\n' ? ' ' : next, out);
            at++;
        }
    }
}

json_object *json_parse(const char *text, size_t length, int *line)
{
    char *strict = NULL;
    size_t size = 0, end = 0;
    FILE *out = open_memstream(&strict, &size);
    if (out)
        make_strict(out, text, length);
    json_tokener *tokener = out && !fclose(out) && strict ? json_tokener_new_ex(MAX_DEPTH) : NULL;
    json_object *value = NULL;
    if (tokener) {
        json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
        value = json_tokener_parse_ex(tokener, strict, (int)size);
        end = json_tokener_get_parse_end(tokener);
        json_tokener_free(tokener);
    }
    *line = 1;
    for (size_t i = 0; i < end && i < size; i++)
        *line += strict[i] == '\n';
    free(strict);
    if (end == size)
        return value;
    json_object_put(value);
    return NULL;
}

double json_number(const json_object *value)
{
    bool is_number =
        json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    return is_number ? json_object_get_double(value) : NAN;
}
