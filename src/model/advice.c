#include "model/advice.h"

#include <stdarg.h>
#include <stdio.h>

/* As a share of the run's energy. */
#define LEAST_SAVING 0.002
/* Advice covers a cost if it would save this share of it. */
#define COVERING_SHARE 0.25

struct adviser {
    struct advice_list *list;
    const struct profile *profile;
    /* The most that one piece of advice saves of each. */
    double vertices_covered, misses_covered, shading_covered;
};

struct offer {
    const char *kind;
    double joules;
    struct culprits culprits;
    const char *lead_in; /* to the culprits' names; NULL if the text has them already */
};

__attribute__((format(printf, 2, 3))) static void append(struct advice *advice, const char *format, ...)
{
    size_t used = strlen(advice->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(advice->text + used, sizeof advice->text - used, format, arguments);
    va_end(arguments);
}

static void append_source(struct advice *advice, const struct profile *profile, struct source source)
{
    static const char *const nouns[] = {[SOURCE_OBJECT] = "object",
                                        [SOURCE_LIST] = "display list",
                                        [SOURCE_TEXTURE] = "texture",
                                        [SOURCE_DRAW] = "the frame's draw"};
    append(advice, "%s %u", nouns[source.kind], source.name);
    for (int i = profile->object_count - 1; source.kind == SOURCE_OBJECT && i >= 0; i--)
        if (profile->objects[i].name == source.name && *profile->objects[i].label)
            return append(advice, " \"%.100s\"", profile->objects[i].label);
    for (int i = profile->page_count - 1; source.kind == SOURCE_TEXTURE && i >= 0; i--)
        if (profile->pages[i].name == source.name)
            return append(advice, " of %dx%d", profile->pages[i].width, profile->pages[i].height);
}

__attribute__((format(printf, 3, 4))) static void make(struct adviser *adviser, struct offer offer,
                                                       const char *format, ...)
{
    struct advice_list *list = adviser->list;
    int place = list->count;
    while (place && list->items[place - 1].joules < offer.joules)
        place--;
    if (place == MAX_ADVICE ||
        offer.joules <= LEAST_SAVING * adviser->profile->total.estimates[GATING_AT_HALTS].joules)
        return;
    list->count = MIN(list->count + 1, MAX_ADVICE);
    struct advice *advice = &list->items[place];
    memmove(advice + 1, advice, (list->count - 1 - place) * sizeof *advice);
    *advice = (struct advice){.kind = offer.kind, .joules = offer.joules, .culprits = offer.culprits};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(advice->text, sizeof advice->text, format, arguments);
    va_end(arguments);
    for (int i = 0; offer.lead_in && i < offer.culprits.count; i++) {
        append(advice, "%s ", i ? "," : offer.lead_in);
        append_source(advice, adviser->profile, offer.culprits.items[i].source);
        append(advice, " (%.0f%%)%s", 100 * offer.culprits.items[i].share,
               i + 1 == offer.culprits.count ? "." : "");
    }
}

static double saving(const struct profile *profile, struct shader_cycles cycles)
{
    return -power_of_change(&profile->total.work, (struct shader_cycles){-cycles.vertex, -cycles.pixel},
                            &profile->constants);
}

/* Drawing less saves shading and misses alike. */
static struct offer offer_less_drawing(struct adviser *adviser, const char *kind, struct shader_cycles cycles)
{
    const struct profile *profile = adviser->profile;
    struct shader_cycles all = work_shader_cycles(&profile->total.work);
    adviser->vertices_covered = MAX(adviser->vertices_covered, ratio_of(cycles.vertex, all.vertex));
    adviser->shading_covered = MAX(adviser->shading_covered, ratio_of(cycles.pixel, all.pixel));
    adviser->misses_covered = MAX(adviser->misses_covered, ratio_of(cycles.pixel, all.pixel));
    return (struct offer){.kind = kind, .joules = saving(profile, cycles)};
}

static struct offer offer_share_of_cost(struct adviser *adviser, const char *kind, enum cost cost,
                                        double share)
{
    const struct blame *blame = &adviser->profile->blame;
    struct shader_cycles cycles = blame->totals[cost].cycles;
    struct offer offer = offer_less_drawing(
        adviser, kind, (struct shader_cycles){share * cycles.vertex, share * cycles.pixel});
    offer.culprits = blame_find(blame, cost);
    offer.lead_in = " The worst sources are";
    return offer;
}

/* A program that halts after each swap has not yet halted in its first frame, so later frames are the judge.
 */
static void advise_on_halts(struct adviser *adviser)
{
    const struct profile *profile = adviser->profile;
    const struct estimate *all = profile->total.estimates, *first = profile->first.estimates;
    double joules = all[GATING_AT_HALTS].joules - all[GATING_ALWAYS].joules;
    if (profile->total.work.halts || profile->frame.halts)
        joules -= profile->first.work.halts ? 0 : first[GATING_AT_HALTS].joules - first[GATING_ALWAYS].joules;
    make(adviser, (struct offer){.kind = "halt", .joules = joules},
         "The shaders idle with their clocks running: call glHaltFIREFLY after each frame's last draw.");
}

static void advise_on_draws(struct adviser *adviser)
{
    static const struct {
        const char *kind;
        enum cost cost;
        const char *fault, *remedy;
    } rows[] = {
        {"share_vertices", COST_UNSHARED, "share few or no vertices",
         "Use strips, indexed draws or glEvalMesh2"},
        {"level_of_detail", COST_TOO_FINE, "have triangles smaller than a pixel",
         "Give them levels of detail"},
        {"skip_unseen", COST_UNSEEN, "are wholly out of view", "Test their bounds, and skip them"},
        {"skip_hidden", COST_HIDDEN_DRAWS, "are shaded, but none of their pixels passes the tests",
         "Find them with occlusion queries or portals, and skip them"},
    };
    const struct profile *profile = adviser->profile;
    for (size_t i = 0; i < ARRAY_COUNT(rows); i++)
        make(adviser, offer_share_of_cost(adviser, rows[i].kind, rows[i].cost, 1),
             "%.0f of %.0f draws %s. %s.", profile->blame.totals[rows[i].cost].draws,
             profile->total.work.draws, rows[i].fault, rows[i].remedy);
}

static void advise_on_overdraw(struct adviser *adviser)
{
    const struct profile *profile = adviser->profile;
    const struct work *work = &profile->total.work;
    double area = work->frames * profile->busiest.width * profile->busiest.height;
    if (!area || work->pixels_shaded < 1.5 * area)
        return;
    if (work->pixels_blended > area)
        make(adviser, offer_share_of_cost(adviser, "fewer_layers", COST_BLENDED, 0.5),
             "Each pixel is shaded %.1f times, and blended %.1f times. Halve the blending, with fewer or "
             "smaller "
             "layers.",
             work->pixels_shaded / area, work->pixels_blended / area);
    make(
        adviser, offer_share_of_cost(adviser, "trim_hidden", COST_HIDDEN_PIXELS, 0.5),
        "%.0f%% of pixels fail a test, which this chip does only after shading. Halve those of partly hidden "
        "draws, by splitting the draws or trimming their transparent edges.",
        100 * (1 - work->pixels_passed / work->pixels_shaded));
}

static struct offer offer_for_one(struct adviser *adviser, const char *kind, struct shader_cycles cycles,
                                  struct source source)
{
    struct offer offer = offer_less_drawing(adviser, kind, cycles);
    culprits_add(&offer.culprits, (struct culprit){source, 1});
    return offer;
}

static void advise_on_static(struct adviser *adviser)
{
    const struct profile *profile = adviser->profile;
    for (const struct profile_list *list = profile->lists; list < profile->lists + PROFILE_LISTS; list++)
        if (list->still_frames && 2 * list->still_frames >= list->frames)
            make(adviser,
                 offer_for_one(adviser, "mark_static", list->still_cycles,
                               (struct source){SOURCE_LIST, list->name}),
                 "Display list %u %s changes: mark it static. It was the same in %.0f of %.0f frames.",
                 list->name, list->still_frames + 1 == list->frames ? "never" : "seldom",
                 list->still_frames + 1, list->frames);
    for (const struct profile_object *object = profile->objects;
         object < profile->objects + profile->object_count; object++) {
        const struct work *work = &object->work;
        struct source source = {SOURCE_OBJECT, object->name};
        if (object->is_static && object->obstacle && !work->objects_reused)
            make(adviser, offer_for_one(adviser, "static_obstacle", work_shader_cycles(work), source),
                 "Object %u \"%s\" is marked static but is never reused, because %s.", object->name,
                 object->label, object->obstacle);
        else if (2 * object->still_frames >= work->objects)
            make(adviser, offer_for_one(adviser, "mark_static", object->still_cycles, source),
                 "Object %u \"%s\" was still in %.0f of %.0f frames: mark it static.", object->name,
                 object->label, object->still_frames + 1, work->objects);
    }
}

/* The misses of a texture that some advice is about. */
typedef double miss_counter(const struct cache_page *page);

static double all_misses(const struct cache_page *page) { return page->misses; }
static double reloads(const struct cache_page *page) { return page->reloads; }
static double spared_by_compression(const struct cache_page *page)
{
    return MAX(page->misses_spared[CHANGE_COMPRESSION], 0);
}
static double spared_by_mipmaps(const struct cache_page *page)
{
    return MAX(page->misses_spared[CHANGE_MIPMAPS], 0);
}

static double sum_misses(const struct profile *profile, miss_counter *count)
{
    double sum = 0;
    for (size_t i = 0; i < ARRAY_COUNT(profile->pages); i++)
        sum += count(&profile->pages[i]);
    return sum;
}

/* The sampled frames give the share of the run's misses. */
static struct offer offer_fewer_misses(struct adviser *adviser, const char *kind, miss_counter *count,
                                       double part)
{
    const struct profile *profile = adviser->profile;
    double sum = sum_misses(profile, count), share = part * ratio_of(sum, sum_misses(profile, all_misses));
    double cycles = share * profile->total.work.texture_misses * profile->constants.miss_cycles;
    adviser->misses_covered = MAX(adviser->misses_covered, share);
    struct offer offer = {kind, saving(profile, (struct shader_cycles){0, cycles}), .lead_in = " Start with"};
    for (const struct cache_page *page = profile->pages; page < profile->pages + profile->page_count; page++)
        culprits_add(&offer.culprits,
                     (struct culprit){{SOURCE_TEXTURE, page->name}, ratio_of(count(page), sum)});
    return offer;
}

static double percent_of_cycles(const struct profile *profile, double cycles)
{
    struct shader_cycles all = work_shader_cycles(&profile->total.work);
    return 100 * ratio_of(cycles, all.vertex + all.pixel);
}

static void advise_on_textures(struct adviser *adviser)
{
    const struct profile *profile = adviser->profile;
    double percent =
        percent_of_cycles(profile, profile->total.work.texture_misses * profile->constants.miss_cycles);
    make(adviser, offer_fewer_misses(adviser, "compress_textures", spared_by_compression, 1),
         "Texture misses take %.0f%% of the shaders' cycles. Compress textures with S3TC, so that more "
         "texels fit "
         "the cache.",
         percent);
    make(adviser, offer_fewer_misses(adviser, "use_mipmaps", spared_by_mipmaps, 1),
         "Textures without mipmaps are drawn small, and miss the cache. Use GL_LINEAR_MIPMAP_NEAREST.");

    const struct cache_page *victim = NULL;
    const struct eviction *worst = &(struct eviction){0};
    for (const struct cache_page *page = profile->pages; page < profile->pages + profile->page_count; page++)
        for (int i = 0; i < CACHE_MAX_EVICTORS; i++)
            if (page->evictions[i].reloads > worst->reloads) {
                victim = page;
                worst = &page->evictions[i];
            }
    struct offer sorting = offer_fewer_misses(adviser, "sort_by_texture", reloads, 1);
    sorting.lead_in = NULL;
    if (victim)
        make(adviser, sorting,
             "Textures evict each other from the cache, above all %u and %u: sort by texture.", victim->name,
             worst->by->name);
}

static void advise_on_slowest_stage(struct adviser *adviser, int stage)
{
    const struct profile *profile = adviser->profile;
    struct work halved = profile->total.work;
    halved.cycles[stage] /= 2;
    enum cost cost = stage == STAGE_COMMAND     ? COST_DRAWS
                     : stage < STAGE_RASTERIZER ? COST_VERTICES
                                                : COST_SHADING;
    struct offer offer = offer_share_of_cost(adviser, "largest_cost", cost, 0);
    offer.joules = power_estimate(&profile->total.work, GATING_AT_HALTS, &profile->constants).joules -
                   power_estimate(&halved, GATING_AT_HALTS, &profile->constants).joules;
    if (stage == STAGE_COMMAND)
        make(adviser, offer, "The shaders wait for %.0f commands a frame. Halve them by merging small draws.",
             halved.commands / halved.frames);
    else
        make(adviser, offer, "The shaders wait for stage %d of the pipeline. Halve the %s that it gets.",
             stage + 1, cost == COST_VERTICES ? "primitives" : "primitives and pixels, clears included,");
}

/* Comes last, and speaks only if nothing more exact has been said of that cost. */
static void advise_on_largest_cost(struct adviser *adviser)
{
    const struct profile *profile = adviser->profile;
    const struct work *work = &profile->total.work;
    if (!strcmp(power_bottleneck(work, &profile->constants), "other"))
        return advise_on_slowest_stage(adviser, power_slowest_other_stage(work));
    struct shader_cycles all = work_shader_cycles(work);
    double misses = work->texture_misses * profile->constants.miss_cycles, shading = all.pixel - misses;
    double largest = MAX(all.vertex, MAX(misses, shading)), percent = percent_of_cycles(profile, largest);
    if (largest == all.vertex && adviser->vertices_covered < COVERING_SHARE)
        make(adviser, offer_share_of_cost(adviser, "largest_cost", COST_VERTICES, 0.5),
             "Vertices take %.0f%% of the shaders' cycles. Halve that, with coarser meshes or fewer lights.",
             percent);
    else if (largest == misses && adviser->misses_covered < COVERING_SHARE)
        make(adviser, offer_fewer_misses(adviser, "largest_cost", all_misses, 0.5),
             "Texture misses take %.0f%% of the shaders' cycles. Halve them, with smaller textures.",
             percent);
    else if (largest == shading && adviser->shading_covered < COVERING_SHARE)
        make(
            adviser, offer_share_of_cost(adviser, "largest_cost", COST_SHADING, 0.5),
            "Shading pixels takes %.0f%% of the shaders' cycles. Halve that, with a smaller picture or fewer "
            "textures and instructions.",
            percent);
}

void advice_find(struct advice_list *list, const struct profile *profile)
{
    struct adviser adviser = {.list = list, .profile = profile};
    list->count = 0;
    advise_on_halts(&adviser);
    advise_on_draws(&adviser);
    advise_on_overdraw(&adviser);
    advise_on_static(&adviser);
    advise_on_textures(&adviser);
    advise_on_largest_cost(&adviser);
}
