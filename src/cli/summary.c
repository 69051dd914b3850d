#include "cli/summary.h"

#include "cli/terminal.h"
#include "util/ascii.h"
#include "util/file.h"
#include "util/log.h"
#include "util/macros.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REPORT_BYTES = 64 << 20 };

static json_object *find_member(json_object *object, const char *name, size_t length)
{
    if (!json_object_is_type(object, json_type_object))
        return NULL;
    json_object_object_foreach (object, key, value)
        if (ascii_spells(name, length, key))
            return value;
    return NULL;
}

static json_object *find(json_object *item, const char *path)
{
    for (; item && *path; path += *path == '.') {
        size_t length = strcspn(path, ".");
        item = find_member(item, path, length);
        path += length;
    }
    return item;
}

double summary_number(json_object *report, const char *path) { return json_number(find(report, path)); }

const char *summary_text(json_object *report, const char *path)
{
    json_object *item = find(report, path);
    return json_object_is_type(item, json_type_string) ? json_object_get_string(item) : "";
}

json_object *summary_parse(const char *text, size_t length, const char **problem)
{
    int line;
    json_object *report = json_parse(text, length, &line);
    const char *in_page = report ? NULL : strstr(text, REPORT_IN_PAGE);
    if (in_page) {
        in_page += strlen(REPORT_IN_PAGE);
        report = json_parse(in_page, strcspn(in_page, "<"), &line);
    }
    double version = summary_number(report, "version");
    if (!report)
        *problem = "is not whole JSON in UTF-8, nor a report's page";
    else if (strcmp(summary_text(report, "format"), REPORT_FORMAT) != 0 || !(version >= 1))
        *problem = "is not a Firefly report";
    else if (version > REPORT_VERSION)
        *problem = "was written by a later Firefly, in a format that this one does not know";
    else if (!(summary_number(report, "totals.frames") >= 0))
        *problem = "has no totals";
    else
        return report;
    json_object_put(report);
    return NULL;
}

json_object *summary_load(const char *path)
{
    struct file_contents file = file_read_named(path, MAX_REPORT_BYTES);
    const char *problem = NULL;
    json_object *report = file.bytes ? summary_parse(file.bytes, file.size, &problem) : NULL;
    if (problem)
        log_line("%s %s", path, problem);
    free(file.bytes);
    return report;
}

enum { WHOLE = false, A_FRAME = true };

static const struct row {
    const char *label, *path; /* a heading has no path */
    bool a_frame;
    int decimals;
    double scale;
} rows[] = {
    {.label = "Counted"},
    {"frames", "totals.frames", WHOLE, 0, 1},
    {"draws a frame", "totals.draws", A_FRAME, 1, 1},
    {"vertices shaded a frame", "totals.vertices_shaded", A_FRAME, 0, 1},
    {"triangles in a frame", "totals.triangles_in", A_FRAME, 0, 1},
    {"pixels shaded a frame", "totals.pixels_shaded", A_FRAME, 0, 1},
    {"pixels passed a frame", "totals.pixels_passed", A_FRAME, 0, 1},
    {"sharing ratio", "workload.sharing_ratio", WHOLE, 2, 1},
    {"outside the frustum, %", "workload.frustum_rejected_fraction", WHOLE, 1, 100},
    {"culled, %", "workload.culled_fraction", WHOLE, 1, 100},
    {"pixels a triangle", "workload.pixels_a_triangle", WHOLE, 1, 1},
    {"load ratio, pixels a vertex", "workload.load_ratio", WHOLE, 2, 1},
    {.label = "Modelled, for a frame on the Firefly1"},
    {"vertex shader cycles", "modelled.vertex_cycles", A_FRAME, 0, 1},
    {"pixel shader cycles", "modelled.pixel_cycles", A_FRAME, 0, 1},
    {"texture misses", "modelled.texture_misses", A_FRAME, 0, 1},
    {"never gated: ms", "modelled.never_gated.frame_seconds", WHOLE, 3, 1e3},
    {"             W", "modelled.never_gated.watts", WHOLE, 3, 1},
    {"             mJ", "modelled.never_gated.joules", A_FRAME, 3, 1e3},
    {"gated at halts: ms", "modelled.gated_at_halts.frame_seconds", WHOLE, 3, 1e3},
    {"                W", "modelled.gated_at_halts.watts", WHOLE, 3, 1},
    {"                mJ", "modelled.gated_at_halts.joules", A_FRAME, 3, 1e3},
    {"always gated: ms", "modelled.always_gated.frame_seconds", WHOLE, 3, 1e3},
    {"              W", "modelled.always_gated.watts", WHOLE, 3, 1},
    {"              mJ", "modelled.always_gated.joules", A_FRAME, 3, 1e3},
    {"mJ saved by static objects", "modelled.joules_saved_by_objects", A_FRAME, 3, 1e3},
    {"mJ saved by level of detail", "modelled.joules_saved_by_detail", A_FRAME, 3, 1e3},
};

static double print_value(FILE *out, json_object *report, const struct row *row)
{
    double value = summary_number(report, row->path) * row->scale /
                   (row->a_frame ? summary_number(report, "totals.frames") : 1);
    if (isfinite(value))
        fprintf(out, " %14.*f", row->decimals, value);
    else
        fprintf(out, " %14s", "-");
    return value;
}

static void print_row(FILE *out, const struct row *row, json_object *first, json_object *second)
{
    if (!row->path) {
        fprintf(out, second ? "\n%-38s       A              B    change\n" : "\n%s\n", row->label);
        return;
    }
    fprintf(out, "  %-29s", row->label);
    double before = print_value(out, first, row);
    double change = second ? (print_value(out, second, row) / before - 1) * 100 : NAN;
    if (isfinite(change))
        fprintf(out, " %+8.1f%%", change);
    fputc('\n', out);
}

static void print_title(FILE *out, const char *letter, json_object *report)
{
    fputs(letter, out);
    print_harmlessly(out, summary_text(report, "program"), '?');
    fputs(json_object_get_boolean(find(report, "complete")) ? "" : " (saved before it ended)", out);
    fputs("; modelled bottleneck: ", out);
    print_harmlessly(out, summary_text(report, "modelled.bottleneck"), '?');
    fputc('\n', out);
}

static void print_advice(FILE *out, json_object *report)
{
    json_object *list = find(report, "advice");
    size_t count = json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
    if (count)
        fputs("\nAdvice, by the modelled share of energy that each would save\n", out);
    for (size_t i = 0; i < count; i++) {
        json_object *advice = json_object_array_get_idx(list, i);
        fprintf(out, "  %5.1f%%  ",
                100 * summary_number(advice, "modelled_joules_saved") /
                    summary_number(report, "modelled.gated_at_halts.joules"));
        print_harmlessly(out, summary_text(advice, "text"), '?');
        fputc('\n', out);
    }
}

void summary_print(FILE *out, json_object *first, json_object *second)
{
    print_title(out, second ? "A: " : "", first);
    if (second)
        print_title(out, "B: ", second);
    for (const struct row *row = rows; row < rows + ARRAY_COUNT(rows); row++)
        print_row(out, row, first, second);
    if (!second)
        print_advice(out, first);
}
