#include "model/advice.h"

#include <stdarg.h>
#include <stdio.h>

/* As a share of the run's energy. */
#define LEAST_SAVING 0.002

struct adviser {
    struct advice_list *list;
    const struct profile *profile;
};

__attribute__((format(printf, 4, 5))) static void offer(struct adviser adviser, const char *kind,
                                                        double joules, const char *format, ...)
{
    struct advice_list *list = adviser.list;
    int place = list->count;
    while (place && list->items[place - 1].joules < joules)
        place--;
    if (place == MAX_ADVICE ||
        joules <= LEAST_SAVING * adviser.profile->total.estimates[GATING_AT_HALTS].joules)
        return;
    list->count = MIN(list->count + 1, MAX_ADVICE);
    struct advice *advice = &list->items[place];
    memmove(advice + 1, advice, (list->count - 1 - place) * sizeof *advice);
    advice->kind = kind;
    advice->joules = joules;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(advice->text, sizeof advice->text, format, arguments);
    va_end(arguments);
}

static double saving(const struct profile *profile, double vertex_cycles, double pixel_cycles)
{
    return -power_of_change(&profile->total.work, (struct shader_cycles){-vertex_cycles, -pixel_cycles},
                            &profile->constants);
}

static void advise_on_draws(struct adviser adviser)
{
    const struct profile *profile = adviser.profile;
    double draws = profile->total.work.draws;
    offer(adviser, "share_vertices", saving(profile, profile->unshared.cycles, 0),
          "These draws share few or no vertices: %.0f of %.0f. Use strips, indexed draws or glEvalMesh2.",
          profile->unshared.draws, draws);
    offer(adviser, "level_of_detail", saving(profile, profile->too_fine.cycles, 0),
          "These draws have triangles smaller than a pixel: %.0f of %.0f. Give them levels of detail.",
          profile->too_fine.draws, draws);
    offer(adviser, "skip_unseen", saving(profile, profile->unseen.cycles, 0),
          "These draws are wholly out of view: %.0f of %.0f. Test their bounds, and skip them.",
          profile->unseen.draws, draws);
}

static void advise_on_static(struct adviser adviser)
{
    const struct profile *profile = adviser.profile;
    for (const struct profile_list *list = profile->lists; list < profile->lists + PROFILE_LISTS; list++)
        if (list->still_frames && 2 * list->still_frames >= list->frames)
            offer(adviser, "mark_static",
                  saving(profile, list->still_cycles.vertex, list->still_cycles.pixel),
                  "Display list %u %s changes: mark it static. It was the same in %.0f of %.0f frames.",
                  list->name, list->still_frames + 1 == list->frames ? "never" : "seldom",
                  list->still_frames + 1, list->frames);
    for (const struct profile_object *object = profile->objects;
         object < profile->objects + profile->object_count; object++) {
        const struct work *work = &object->work;
        struct shader_cycles cycles = work_shader_cycles(work);
        if (object->is_static && object->obstacle && !work->objects_reused)
            offer(adviser, "static_obstacle", saving(profile, cycles.vertex, cycles.pixel),
                  "Object %u \"%s\" is marked static but is never reused, because %s.", object->name,
                  object->label, object->obstacle);
        else if (2 * object->still_frames >= work->objects)
            offer(adviser, "mark_static",
                  saving(profile, object->still_cycles.vertex, object->still_cycles.pixel),
                  "Object %u \"%s\" was still in %.0f of %.0f frames: mark it static.", object->name,
                  object->label, object->still_frames + 1, work->objects);
    }
}

static void advise_on_textures(struct adviser adviser)
{
    const struct profile *profile = adviser.profile;
    const struct cache_page *victim = NULL;
    const struct eviction *worst = &(struct eviction){0};
    for (const struct cache_page *page = profile->pages; page < profile->pages + profile->page_count; page++)
        for (int i = 0; i < CACHE_MAX_EVICTORS; i++)
            if (page->evictions[i].reloads > worst->reloads) {
                victim = page;
                worst = &page->evictions[i];
            }
    if (victim)
        offer(adviser, "sort_by_texture",
              saving(profile, 0, profile->total.work.texture_reloads * profile->constants.miss_cycles),
              "Textures evict each other from the cache, above all %u and %u: sort by texture.", victim->name,
              worst->by->name);
}

void advice_find(struct advice_list *list, const struct profile *profile)
{
    struct adviser adviser = {list, profile};
    const struct estimate *estimates = profile->total.estimates;
    list->count = 0;
    offer(adviser, "halt", estimates[GATING_AT_HALTS].joules - estimates[GATING_ALWAYS].joules,
          "The shaders idle with their clocks running: call glHaltFIREFLY after each frame's last draw.");
    advise_on_draws(adviser);
    advise_on_static(adviser);
    advise_on_textures(adviser);
}
