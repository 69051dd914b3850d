#include "model/report.h"

#include "util/ascii.h"
#include "util/replace.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char page[] = {
#include "page.inc"
    0};

static void write_page(FILE *file, const void *data)
{
    const char *json = data;
    const char *rest = strstr(page, REPORT_IN_PAGE) + strlen(REPORT_IN_PAGE);
    fwrite(page, 1, rest - page, file);
    /* In JSON a '<' can only be inside a string, so escaped it means the same, and no text can end the
     * script. */
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1)
        fprintf(file, "%.*s\\u003c", (int)(bracket - json), json);
    fputs(json, file);
    fputs(rest, file);
}

static void write_plain(FILE *file, const void *json) { fprintf(file, "%s\n", (const char *)json); }

int report_save(json_object *report, const char *path)
{
    bool as_page = !ascii_ends_with(path, ".json");
    int style = as_page ? JSON_C_TO_STRING_PLAIN
                        : JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_PRETTY_TAB | JSON_C_TO_STRING_SPACED;
    const char *json = json_object_to_json_string_ext(report, style | JSON_C_TO_STRING_NOSLASHESCAPE);
    return json ? replace_file(path, as_page ? write_page : write_plain, json) : ENOMEM;
}
