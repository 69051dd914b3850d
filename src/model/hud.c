#include "model/hud.h"

#include "model/model.h"
#include "model/profile.h"
#include "util/clock.h"

#include <stb/stb_easy_font.h>
#include <stdio.h>

enum {
    MARGIN = 4,
    REFRESH_NANOSECONDS = NANOSECONDS_PER_SECOND / 4,
    MAX_STROKES = 1024,
    LARGE_WINDOW = 1000
};

#define PAPER 0xff101820U
#define INK 0xfffff080U
#define RULE 0xff404850U
#define BAR 0xff70d070U
#define COUNTED_BAR 0xff909090U

enum {
    HUD_WIDTH = 200,
    TEXT_HEIGHT = 78,
    GRAPH_WIDTH = HUD_WIDTH - 2 * MARGIN,
    GRAPH_HEIGHT = 32,
    HUD_HEIGHT = TEXT_HEIGHT + GRAPH_HEIGHT + MARGIN,
    HUD_TEXT_BYTES = 256,
    MAX_ZOOM = 2,
};

struct hud {
    struct ref ref;
    struct pipe_overlay *overlay;
    int64_t since, last_frame;
    int frames; /* since then */
    bool counting;
    unsigned bar_count;
    struct bar {
        int64_t time;
        bool counted;
    } bars[GRAPH_WIDTH];
    int64_t graph_time;                    /* of a bar of full height */
    uint32_t panel[HUD_HEIGHT][HUD_WIDTH]; /* top row first */
};

static void describe(char text[HUD_TEXT_BYTES], const struct hud *hud, const struct profile *profile,
                     double milliseconds)
{
    const struct work *work = &profile->last.work;
    const struct estimate *estimate = &profile->last.estimates[GATING_AT_HALTS];
    snprintf(
        text, HUD_TEXT_BYTES,
        "%.0f frames a second, %.1f ms\nload %.1f pixels a vertex\nreuse %.1fx vertices, %.0f/%.0f objects\n"
        "modelled %.1f ms, bound: %s\nmodelled %.2f W, %.1f mJ\nframe times, 0 to %.0f ms",
        ratio_of(1e3, milliseconds), milliseconds, ratio_of(work->pixels_shaded, work->vertices_shaded),
        ratio_of(work->corners_in, work->vertices_shaded), work->objects_reused, work->objects,
        estimate->seconds * 1e3, power_bottleneck(work, &profile->constants),
        ratio_of(estimate->joules, estimate->seconds), estimate->joules * 1e3, (double)hud->graph_time / 1e6);
}

static void letter(struct hud *hud, char *text)
{
    /* The font is made of rectangles. */
    struct {
        float x, y, z;
        uint32_t color;
    }(*strokes)[4] = malloc(MAX_STROKES * sizeof *strokes);
    int count =
        strokes ? stb_easy_font_print(MARGIN, MARGIN, text, NULL, strokes, MAX_STROKES * sizeof *strokes) : 0;
    for (int y = 0; y < HUD_HEIGHT; y++)
        for (int x = 0; x < HUD_WIDTH; x++)
            hud->panel[y][x] = PAPER;
    for (int i = 0; i < count; i++)
        for (int y = (int)strokes[i][0].y; y < MIN((int)strokes[i][2].y, HUD_HEIGHT); y++)
            for (int x = (int)strokes[i][0].x; x < MIN((int)strokes[i][2].x, HUD_WIDTH); x++)
                hud->panel[y][x] = INK;
    free(strokes);
}

/* The scale is a power of two milliseconds, and leaves room above the mean. */
static void scale_graph(struct hud *hud)
{
    int64_t sum = 0, count = MIN(hud->bar_count, GRAPH_WIDTH);
    for (int i = 0; i < count; i++)
        sum += hud->bars[i].time;
    for (hud->graph_time = NANOSECONDS_PER_SECOND / 1000; hud->graph_time * count < 3 * sum / 2;)
        hud->graph_time *= 2;
}

static void draw_graph(struct hud *hud)
{
    for (int x = 0; x < GRAPH_WIDTH; x++) {
        const struct bar *bar = &hud->bars[(hud->bar_count + x) % GRAPH_WIDTH];
        int64_t height = DIVIDE_UP(bar->time * GRAPH_HEIGHT, hud->graph_time);
        for (int y = 0; y < GRAPH_HEIGHT; y++)
            hud->panel[TEXT_HEIGHT + GRAPH_HEIGHT - 1 - y][MARGIN + x] = y >= height    ? RULE
                                                                         : bar->counted ? COUNTED_BAR
                                                                                        : BAR;
    }
}

/* Returns whether the panel has changed. */
static bool refresh(struct hud *hud)
{
    int64_t now = clock_now();
    if (hud->last_frame)
        hud->bars[hud->bar_count++ % GRAPH_WIDTH] = (struct bar){now - hud->last_frame, hud->counting};
    hud->last_frame = now;
    hud->counting = tally_is_on();
    hud->frames++;
    if (hud->since && now - hud->since < REFRESH_NANOSECONDS)
        return false;
    scale_graph(hud);
    struct surroundings saved;
    const struct profile *profile = model_enter(&saved);
    char text[HUD_TEXT_BYTES];
    describe(text, hud, profile, hud->since ? (double)(now - hud->since) / hud->frames / 1e6 : 0);
    letter(hud, text);
    model_leave(&saved);
    draw_graph(hud);
    hud->since = now;
    hud->frames = 0;
    return true;
}

static void destroy(void *object)
{
    ref_drop(((struct hud *)object)->overlay);
    free(object);
}

static struct pipe_overlay *make_overlay(const struct hud *hud, int zoom)
{
    struct pipe_overlay *overlay = malloc(sizeof *overlay + sizeof hud->panel * zoom * zoom);
    if (!overlay)
        return NULL;
    ref_init(&overlay->ref, free);
    overlay->width = zoom * HUD_WIDTH;
    overlay->height = zoom * HUD_HEIGHT;
    uint32_t *words = overlay->words;
    for (int y = 0; y < overlay->height; y++)
        for (int x = 0; x < overlay->width; x++)
            *words++ = hud->panel[y / zoom][x / zoom];
    return overlay;
}

struct pipe_overlay *hud_update(struct hud **slot, int window_width)
{
    if (!*slot && (*slot = calloc(1, sizeof **slot)))
        ref_init(&(*slot)->ref, destroy);
    struct hud *hud = *slot;
    if (hud && refresh(hud)) {
        ref_drop(hud->overlay);
        hud->overlay = make_overlay(hud, window_width >= LARGE_WINDOW ? MAX_ZOOM : 1);
    }
    return hud ? hud->overlay : NULL;
}
