#include "model/report.h"

#include "model/advice.h"
#include "model/equations.h"
#include "util/ascii.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

/* Something was left out of the report that is being made. */
static _Thread_local bool out_of_memory;

/* A NULL key adds to an array, and a NULL item is JSON's null. */
static bool insert(json_object *parent, const char *key, json_object *item)
{
    if (parent && !(key ? json_object_object_add(parent, key, item) : json_object_array_add(parent, item)))
        return true;
    json_object_put(item);
    out_of_memory = true;
    return false;
}

static json_object *add(json_object *parent, const char *key, json_object *item)
{
    out_of_memory |= !item;
    return insert(parent, key, item) ? item : NULL;
}

static json_object *add_object(json_object *parent, const char *key)
{
    return add(parent, key, json_object_new_object());
}
static json_object *add_array(json_object *parent, const char *key)
{
    return add(parent, key, json_object_new_array());
}

static void add_number(json_object *parent, const char *key, double value)
{
    if (!isfinite(value)) {
        insert(parent, key, NULL);
        return;
    }
    /* The library would write 0.1 as 0.10000000000000001, and a count as 5.0. */
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (ascii_to_double(text, NULL) != value)
        snprintf(text, sizeof text, "%.17g", value);
    add(parent, key, json_object_new_double_s(value, text));
}

/* A program's own bytes need not be UTF-8, but JSON must be. */
static void add_text(json_object *parent, const char *key, const char *text)
{
    char *copy = strdup(text);
    for (char *next = copy; next && *next;) {
        wchar_t character;
        size_t length = mbrtowc(&character, next, strnlen(next, 4), &(mbstate_t){0});
        if (length > 4 || character > 0x10ffff)
            *next++ = '?';
        else
            next += length;
    }
    add(parent, key, copy ? json_object_new_string(copy) : NULL);
    free(copy);
}

#define ADD_MEMBER(name) add_number(to, #name, work->name);

static void add_counts(json_object *to, const struct work *work) { WORK_COUNTS(ADD_MEMBER) }

static void add_estimate(json_object *to, const struct estimate *estimate, double frames)
{
    add_number(to, "cycles", estimate->cycles);
    add_number(to, "vertex_gated_cycles", estimate->gated.vertex);
    add_number(to, "pixel_gated_cycles", estimate->gated.pixel);
    add_number(to, "frame_seconds", ratio_of(estimate->seconds, frames));
    add_number(to, "watts", ratio_of(estimate->joules, estimate->seconds));
    add_number(to, "vertex_watts", ratio_of(estimate->vertex_joules, estimate->seconds));
    add_number(to, "pixel_watts", ratio_of(estimate->pixel_joules, estimate->seconds));
    add_number(to, "joules", estimate->joules);
    add_number(to, "vertex_joules", estimate->vertex_joules);
    add_number(to, "pixel_joules", estimate->pixel_joules);
}

static void add_modelled(json_object *to, const struct work *work, const struct model_constants *constants)
{
    struct shader_cycles busy = work_shader_cycles(work);
    WORK_MODELLED(ADD_MEMBER)
    add_text(to, "bottleneck", power_bottleneck(work, constants));
    add_number(to, "vertex_cycles", busy.vertex);
    add_number(to, "pixel_cycles", busy.pixel);
    json_object *stages = add_array(to, "stage_cycles");
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        add_number(stages, NULL, work->cycles[stage]);
}

/* `gated_as` has the halts that apply to the work. */
static void add_credits(json_object *to, const struct work *work, const struct work *gated_as,
                        const struct model_constants *constants)
{
    add_number(to, "joules_saved_by_objects", power_of_change(gated_as, work->saved_by_objects, constants));
    add_number(to, "joules_saved_by_detail", power_of_change(gated_as, work->saved_by_detail, constants));
}

static const char *const gating_names[GATING_COUNT] = {"never_gated", "gated_at_halts", "always_gated"};

static void add_totals(json_object *report, const struct profile *profile)
{
    const struct work *work = &profile->total.work;
    add_counts(add_object(report, "totals"), work);
    json_object *modelled = add_object(report, "modelled");
    add_modelled(modelled, work, &profile->constants);
    add_credits(modelled, work, work, &profile->constants);
    for (int gating = 0; gating < GATING_COUNT; gating++)
        add_estimate(add_object(modelled, gating_names[gating]), &profile->total.estimates[gating],
                     work->frames);
}

static void add_primitives(json_object *primitives, const struct tally_row rows[TALLY_KINDS])
{
    static const char *const names[TALLY_KINDS] = {
        [PIPE_POINTS] = "points",
        [PIPE_LINES] = "lines",
        [PIPE_LINE_LOOP] = "line_loop",
        [PIPE_LINE_STRIP] = "line_strip",
        [PIPE_TRIANGLES] = "triangles",
        [PIPE_TRIANGLE_STRIP] = "triangle_strip",
        [PIPE_TRIANGLE_FAN] = "triangle_fan",
        [PIPE_QUADS] = "quads",
        [PIPE_QUAD_STRIP] = "quad_strip",
        [PIPE_POLYGON] = "polygon",
        [TALLY_GRID] = "grid",
        [TALLY_PATCH] = "triangular_patch",
    };
    for (int kind = 0; kind < TALLY_KINDS; kind++) {
        json_object *to = add_object(primitives, names[kind]);
        int corners = kind == PIPE_POINTS ? 1 : kind < PIPE_TRIANGLES ? 2 : 3;
        add_number(to, "primitives", rows[kind].primitives);
        add_number(to, "parts", rows[kind].parts);
        add_number(to, "vertices_shaded", rows[kind].vertices);
        add_number(to, "sharing_ratio", ratio_of(corners * rows[kind].parts, rows[kind].vertices));
    }
}

static void add_equations(json_object *report, const struct profile *profile)
{
    const struct work *work = &profile->total.work;
    struct workload workload = workload_measure(work, profile->kinds);
    struct solution solution = workload_solve(&workload);
    double load_ratio = ratio_of(work->pixels_shaded, work->vertices_shaded);

    json_object *to = add_object(report, "workload");
    add_number(to, "sharing_ratio", ratio_of(work->corners_in, work->vertices_shaded));
    add_number(to, "load_ratio", load_ratio);
    add_number(to, "plane_cut_fraction", workload.planes.cut);
    add_number(to, "plane_cut_mean_vertices", workload.planes.vertices);
    add_number(to, "plane_rejected_fraction", workload.planes.rejected);
    add_number(to, "frustum_cut_fraction", workload.frustum.cut);
    add_number(to, "frustum_cut_mean_vertices", workload.frustum.vertices);
    add_number(to, "frustum_rejected_fraction", workload.frustum.rejected);
    add_number(to, "culled_fraction", workload.culled);
    add_number(to, "pixels_a_triangle", workload.pixels_a_triangle);

    const struct tally_row *strips = &profile->kinds[PIPE_QUAD_STRIP];
    const double equations[][2] = {
        {solution.pixels, work->pixels_shaded},
        {solution.load_ratio, load_ratio},
        {solution.triangles, work->triangles_in},
        {solution.vertices, work->vertices_shaded},
        {solution.after_planes, work->triangles_after_planes},
        {solution.after_frustum, work->triangles_after_frustum},
        {solution.after_culling, work->triangles_rasterized},
        {solution.pixels, work->triangle_pixels},
        {solution.quad_strip_sharing, ratio_of(3 * strips->parts, strips->vertices)},
    };
    json_object *list = add_array(report, "equations");
    for (size_t i = 0; i < ARRAY_COUNT(equations); i++) {
        to = add_object(list, NULL);
        add_number(to, "number", (double)i + 1);
        add_number(to, "formula", equations[i][0]);
        add_number(to, "counted", equations[i][1]);
    }
}

static void add_series(json_object *series, const struct profile *profile)
{
    for (const struct period *point = profile->points; point < profile->points + profile->point_count;
         point++) {
        json_object *to = add_object(series, NULL);
        add_counts(add_object(to, "counts"), &point->work);
        to = add_object(to, "modelled");
        add_modelled(to, &point->work, &profile->constants);
        for (int gating = 0; gating < GATING_COUNT; gating++) {
            json_object *estimate = add_object(to, gating_names[gating]);
            add_number(estimate, "frame_seconds", point->estimates[gating].seconds / point->work.frames);
            add_number(estimate, "joules", point->estimates[gating].joules);
        }
    }
}

static void add_objects(json_object *objects, const struct profile *profile)
{
    for (const struct profile_object *object = profile->objects; object <= profile->objects + PROFILE_OBJECTS;
         object++) {
        const struct work *work = &object->work;
        if (!work->objects)
            continue;
        json_object *to = add_object(objects, NULL);
        add_number(to, "name", object->name);
        add_text(to, "label", object < profile->objects + PROFILE_OBJECTS ? object->label : "(all others)");
        add(to, "static", json_object_new_boolean(object->is_static));
        add_text(to, "obstacle", object->obstacle ?: "");
        add_counts(add_object(to, "counts"), work);
        to = add_object(to, "modelled");
        add_modelled(to, work, &profile->constants);
        add_credits(to, work, &profile->total.work, &profile->constants);
        struct shader_cycles own = work_shader_cycles(work), all = work_shader_cycles(&profile->total.work);
        add_number(to, "joules",
                   ratio_of(own.vertex + own.pixel, all.vertex + all.pixel) *
                       profile->total.estimates[GATING_AT_HALTS].joules);
    }
}

static void add_cache(json_object *cache, const struct profile *profile)
{
    add_number(cache, "sampled_frames", profile->sampled_frames);
    json_object *textures = add_array(cache, "textures");
    for (const struct cache_page *page = profile->pages; page < profile->pages + ARRAY_COUNT(profile->pages);
         page++) {
        if (!page->fetches)
            continue;
        json_object *to = add_object(textures, NULL);
        add_number(to, "name", page->name);
        add_number(to, "width", page->width);
        add_number(to, "height", page->height);
        add_number(to, "bits", page->bits);
        add_number(to, "fetches", page->fetches);
        add_number(to, "misses", page->misses);
        add_number(to, "reloads", page->reloads);
        json_object *evictors = add_array(to, "evicted_by");
        for (int i = 0; i < CACHE_MAX_EVICTORS && page->evictions[i].by; i++) {
            json_object *evictor = add_object(evictors, NULL);
            add_number(evictor, "name", page->evictions[i].by->name);
            add_number(evictor, "reloads", page->evictions[i].reloads);
        }
    }
}

static const char overdraw_digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";
enum { HIGHEST_DIGIT = sizeof overdraw_digits - 2 };

static double times_shaded(const struct overdraw *overdraw, int x, int y)
{
    int side = 1 << overdraw->shift;
    return (double)overdraw->cells[y][x] /
           (MIN(side, overdraw->width - x * side) * MIN(side, overdraw->height - y * side));
}

/* Returns the most that a pixel was shaded. */
static double add_overdraw_rows(json_object *rows, const struct overdraw *overdraw, double unit)
{
    double most = 0;
    for (int y = DIVIDE_UP(overdraw->height, 1 << overdraw->shift) - 1; y >= 0; y--) {
        char row[OVERDRAW_CELLS + 1] = {0};
        for (int x = 0; x < DIVIDE_UP(overdraw->width, 1 << overdraw->shift); x++) {
            double times = times_shaded(overdraw, x, y);
            row[x] = overdraw_digits[(int)MIN(round(times / unit), HIGHEST_DIGIT)];
            most = MAX(most, times);
        }
        add_text(rows, NULL, row);
    }
    return round(most);
}

static void add_overdraw(json_object *to, const struct overdraw *overdraw)
{
    add_number(to, "frame", overdraw->frame);
    add_number(to, "width", overdraw->width);
    add_number(to, "height", overdraw->height);
    double most = add_overdraw_rows(add_array(to, "rows"), overdraw, 1), unit = ceil(most / HIGHEST_DIGIT);
    add_number(to, "most", most);
    if (unit <= 1)
        return;
    add_number(to, "coarse_unit", unit);
    add_overdraw_rows(add_array(to, "coarse_rows"), overdraw, unit);
}

static void add_culprits(json_object *list, const struct culprits *culprits)
{
    static const char *const kinds[] = {[SOURCE_OBJECT] = "object",
                                        [SOURCE_LIST] = "list",
                                        [SOURCE_TEXTURE] = "texture",
                                        [SOURCE_DRAW] = "draw"};
    for (int i = 0; i < culprits->count; i++) {
        json_object *to = add_object(list, NULL);
        add_text(to, "kind", kinds[culprits->items[i].source.kind]);
        add_number(to, "name", culprits->items[i].source.name);
        add_number(to, "share", culprits->items[i].share);
    }
}

static void add_advice(json_object *list, const struct profile *profile)
{
    struct advice_list advice;
    advice_find(&advice, profile);
    for (int i = 0; i < advice.count; i++) {
        json_object *to = add_object(list, NULL);
        add_text(to, "kind", advice.items[i].kind);
        add_text(to, "text", advice.items[i].text);
        add_number(to, "modelled_joules_saved", advice.items[i].joules);
        add_culprits(add_array(to, "blame"), &advice.items[i].culprits);
    }
}

static void add_constants(json_object *constants, const struct model_constants *values)
{
    for (int row = 0; row < CONSTANT_COUNT; row++) {
        json_object *to = add_object(constants, constant_rows[row].name);
        add_number(to, "value", constant_value(values, row));
        add_text(to, "origin", constant_origin(values, row));
        add_text(to, "meaning", constant_rows[row].meaning);
    }
}

json_object *report_create(const struct profile *profile, const char *program, bool complete)
{
    json_object *report = json_object_new_object();
    out_of_memory = false;
    add_text(report, "format", REPORT_FORMAT);
    add_number(report, "version", REPORT_VERSION);
    add_text(report, "firefly", FIREFLY_VERSION);
    add_text(report, "program", program);
    add(report, "complete", json_object_new_boolean(complete));
    add_totals(report, profile);
    add_advice(add_array(report, "advice"), profile);
    add_primitives(add_object(report, "primitives"), profile->kinds);
    add_equations(report, profile);
    add_objects(add_array(report, "objects"), profile);
    add_cache(add_object(report, "modelled_texture_cache"), profile);
    add_constants(add_object(report, "constants"), &profile->constants);
    add_series(add_array(report, "series"), profile);
    add_overdraw(add_object(report, "overdraw"), &profile->busiest);
    if (!out_of_memory)
        return report;
    json_object_put(report);
    return NULL;
}
