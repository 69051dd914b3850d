#include "effects/selection.h"

#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

static char *trim(char *text)
{
    text += strspn(text, blanks);
    for (char *end = strchr(text, 0); end > text && strchr(blanks, end[-1]);)
        *--end = 0;
    return text;
}

/* Cuts off the text up to the first `separator` that no brackets or double quotes hide. `*opening` is the
 * last bracket that is inside no other. */
static char *take_item(char **rest, char separator, char **opening)
{
    char *item = *rest, *at = item;
    int depth = 0;
    *opening = NULL;
    for (bool quoted = false; *at && (quoted || depth || *at != separator); at++) {
        quoted ^= *at == '"';
        if (!quoted && *at == '(' && !depth++)
            *opening = at;
        depth -= !quoted && *at == ')' && depth;
    }
    *rest = *at ? at + 1 : NULL;
    *at = 0;
    return trim(item);
}

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || *text != '"' || text[length - 1] != '"')
        return text;
    text[length - 1] = 0;
    return text + 1;
}

static bool parse_arguments(char *rest, struct effect_choice *choice, struct effect_error *error)
{
    while (rest) {
        char *opening, *item = take_item(&rest, ',', &opening), *equals = strchr(item, '=');
        if (!*item)
            continue;
        if (!equals)
            return effect_fail(error, "%s: \"%s\" is not NAME=VALUE (numbers take a decimal point)",
                               choice->name, item);
        if (choice->argument_count == MAX_PARAMETERS)
            return effect_fail(error, "%s: more than %d parameters", choice->name, MAX_PARAMETERS);
        *equals = 0;
        choice->arguments[choice->argument_count++] =
            (struct effect_argument){trim(item), unquote(trim(equals + 1))};
    }
    return true;
}

static bool parse_choices(struct effect_selection *selection, struct effect_error *error)
{
    for (char *rest = selection->text; rest;) {
        char *opening, *item = take_item(&rest, ':', &opening), *end = strchr(item, 0);
        if (!*item)
            continue;
        if (selection->count == MAX_EFFECTS)
            return effect_fail(error, "a chain can have at most %d effects", MAX_EFFECTS);
        if (opening && !strchr(opening, ')'))
            return effect_fail(error, "\"%s\" lacks a closing bracket", item);
        bool has_arguments = opening && end[-1] == ')';
        if (has_arguments)
            *opening = end[-1] = 0;
        struct effect_choice *choice = &selection->choices[selection->count++];
        choice->name = unquote(trim(item));
        if (has_arguments && !parse_arguments(opening + 1, choice, error))
            return false;
    }
    return true;
}

struct effect_selection *effect_selection_parse(const char *text, struct effect_error *error)
{
    size_t size = strlen(text) + 1;
    struct effect_selection *selection = calloc(1, sizeof *selection + size);
    if (!selection) {
        effect_fail(error, "out of memory");
        return NULL;
    }
    memcpy(selection->text, text, size);
    if (parse_choices(selection, error))
        return selection;
    free(selection);
    return NULL;
}
