#include "raster/present/present.h"

#include "raster/image/color.h"
#include "util/shortcuts.h"

#include <stdlib.h>

enum {
    ON_DISPLAY = PIPE_MAX_FRAME_SLOTS,
    MAX_DAMAGE = PIPE_MAX_IMAGE_SIZE / TILE_SIZE, /* rectangles: one for each row of tiles, at least */
    /* Between two of them. From this width, a display spends less on a request than on the pixels. */
    MIN_GAP = 2 * TILE_SIZE,
};

/* The cells of a slot's tile that hold only `color`. They need not be written again while they stay so. */
struct background {
    struct hash hash; /* of the contents that this was found for */
    uint64_t cells;
    uint32_t color;
};

struct history {
    int width, height;
    uint64_t frame;           /* names the last one acquired */
    struct pipe_rect covered; /* its tiles that have some of an overlay */
    struct hash hashes[];     /* of the tiles in each slot, then of those on display; zeros match none */
    /* Then the backgrounds of the tiles in each slot. */
};

static struct history *find_history(struct pipe_presenter *presenter, const struct image *image)
{
    const struct pipe_image_desc *desc = &image->base.desc;
    struct history *history = presenter->history;
    if (history && history->width == desc->width && history->height == desc->height)
        return history;
    free(history);
    history = presenter->history = calloc(
        1, sizeof *history + image_tile_count(image) * ((ON_DISPLAY + 1) * sizeof(struct hash) +
                                                        PIPE_MAX_FRAME_SLOTS * sizeof(struct background)));
    if (history) {
        history->width = desc->width;
        history->height = desc->height;
    }
    return history;
}

/* Returns NULL if the frame is dropped. */
static struct history *acquire_frame(struct pipe_presenter *presenter, const struct image *image,
                                     struct pipe_frame *frame)
{
    pthread_mutex_lock(&presenter->history_lock);
    struct history *history = find_history(presenter, image);
    if (history && presenter->acquire(presenter, frame))
        history->frame = image_unique_hash().low;
    else
        history = NULL;
    pthread_mutex_unlock(&presenter->history_lock);
    return history;
}

void present_begin(struct presentation *presentation, const struct pipe_output *output)
{
    struct image *image = image_of(output->source.image);
    *presentation =
        (struct presentation){.image = image,
                              .presenter = output->presenter,
                              .overlay = output->overlay,
                              .frame = {.width = image->base.desc.width, .height = image->base.desc.height}};
    struct history *history =
        output->presenter ? acquire_frame(output->presenter, image, &presentation->frame) : NULL;
    if (!history)
        return;
    presentation->in_buffer = history->hashes + presentation->frame.slot * image_tile_count(image);
    presentation->backgrounds =
        (struct background *)(history->hashes + (ON_DISPLAY + 1) * image_tile_count(image)) +
        presentation->frame.slot * image_tile_count(image);
    if (presentation->frame.slot_is_new)
        memset(presentation->in_buffer, 0, image_tile_count(image) * sizeof(struct hash));
}

static bool is_there(struct hash held, const struct tile *tile)
{
    return hash_equal(held, tile->hash) && shortcut_is_on(SHORTCUT_DAMAGE);
}

void present_tile(const struct presentation *presentation, int tile_x, int tile_y)
{
    const struct image *image = presentation->image;
    int index = image_tile_index(image, 0, tile_x, tile_y);
    if (!presentation->in_buffer || is_there(presentation->in_buffer[index], &image->tiles[index]))
        return;
    struct background *old = &presentation->backgrounds[index],
                      now = {image->tiles[index].hash, image_plain_cells(image, index),
                             image->tiles[index].fill.words[0]};
    bool alike = old->color == now.color && hash_is_known(old->hash) &&
                 hash_equal(old->hash, presentation->in_buffer[index]);
    image_show_tile(image, index, alike ? old->cells & now.cells : 0, presentation->frame.memory);
    presentation->in_buffer[index] = now.hash;
    *old = now;
}

/* Joins the last rectangle to one that ends just below it and is as wide. Returns the new count. */
static int join_upwards(struct pipe_rect *damage, int count)
{
    const struct pipe_rect last = damage[count - 1];
    for (int i = count - 2; i >= 0; i--)
        if (damage[i].y1 == last.y0 && damage[i].x0 == last.x0 && damage[i].x1 == last.x1) {
            damage[i].y1 = last.y1;
            return count - 1;
        }
    return count;
}

/* A rectangle for each run of changed tiles, or for those of several rows that changed alike. */
static int find_damage(const struct image *image, struct hash *on_display, struct pipe_rect *damage)
{
    int count = 0;
    for (int y = 0; y < image->tiles_down; y++) {
        struct pipe_rect run = {0};
        for (int x = 0; x < image->tiles_across; x++) {
            int index = image_tile_index(image, 0, x, y);
            if (is_there(on_display[index], &image->tiles[index])) {
                shortcut_count(SHORTCUT_DAMAGE, 1);
                continue;
            }
            on_display[index] = image->tiles[index].hash;
            /* Each row that is left keeps its place in the list. */
            if (!rect_is_empty(run) && x * TILE_SIZE >= run.x1 + MIN_GAP &&
                count + image->tiles_down - y < MAX_DAMAGE) {
                damage[count] = run;
                count = join_upwards(damage, count + 1);
                run = (struct pipe_rect){0};
            }
            run = rect_union(run, rect_intersect(tile_rect(x, y), rect_of_image(&image->base)));
        }
        damage[count] = run;
        count = rect_is_empty(run) ? count : join_upwards(damage, count + 1);
    }
    return count;
}

struct settling {
    struct image *image;
    struct pipe_memory frame;
    struct pipe_rect skipped;
    struct hash hash;
};

static void settle_part(void *data, int layer, struct pipe_rect part)
{
    const struct settling *settling = data;
    if (!rect_is_empty(rect_intersect(part, settling->skipped)))
        return;
    _Alignas(64) uint32_t words[TILE_PIXELS];
    for (int y = part.y0; y < part.y1; y++) {
        uint32_t *row = words + (y - part.y0) * TILE_SIZE;
        memcpy(row, memory_at(settling->frame, part.x0, y).pixels, (part.x1 - part.x0) * sizeof *row);
        for (int x = 0; x < TILE_SIZE; x += LANES)
            vi_store(row + x, pixels_swap_red_and_blue(vi_load(row + x)));
    }
    image_write(settling->image, layer, part, ALL_SAMPLES, words, TILE_SIZE, settling->hash);
}

/* Copies part of a frame back to an image that has been acquired. `skipped` is whole tiles. */
static void settle_rect(struct scratch *scratch, struct image *image, struct pipe_memory frame,
                        struct pipe_rect rect, struct pipe_rect skipped)
{
    rect = rect_intersect(rect, rect_of_image(&image->base));
    image_for_each_tile(scratch, rect, 0, 1, settle_part,
                        &(struct settling){image, frame, skipped, image_unique_hash()});
    image_release(image, rect, 0, 1, true);
}

/* The copy cannot get the covered tiles from the frame later, so it takes them now. */
static void draw_overlay(struct scratch *scratch, const struct presentation *presentation, struct image *copy)
{
    const struct pipe_overlay *overlay = presentation->overlay;
    const struct image *image = presentation->image;
    const struct pipe_frame *frame = &presentation->frame;
    struct history *history = presentation->presenter->history;
    if (!overlay || (copy && !image_acquire(scratch, copy, IMAGE_DRAW)))
        return;
    const struct pipe_rect rect = {0, MAX(frame->height - overlay->height, 0),
                                   MIN(overlay->width, frame->width), frame->height},
                           tiles = tiles_of(rect);
    history->covered =
        rect_intersect(rect_union(tile_rect(tiles.x0, tiles.y0), tile_rect(tiles.x1 - 1, tiles.y1 - 1)),
                       rect_of_image(&image->base));
    if (copy)
        settle_rect(scratch, copy, frame->memory, history->covered, (struct pipe_rect){0});
    for (int y = rect.y0; y < rect.y1; y++)
        memcpy(memory_at(frame->memory, 0, y).pixels, overlay->words + (rect.y1 - 1 - y) * overlay->width,
               rect.x1 * sizeof *overlay->words);
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++) {
            const int index = image_tile_index(image, 0, x, y);
            presentation->in_buffer[index] = history->hashes[ON_DISPLAY * image_tile_count(image) + index] =
                (struct hash){0};
        }
}

bool present_end(struct scratch *scratch, struct presentation *presentation, struct image *copy)
{
    struct pipe_presenter *presenter = presentation->presenter;
    struct image *image = presentation->image;
    if (!presentation->in_buffer) {
        if (!copy)
            return true;
        image_discard(copy);
        struct pipe_rect all = rect_intersect(rect_of_image(&image->base), rect_of_image(&copy->base));
        struct pipe_blit blit = {.source.image = &image->base,
                                 .destination.image = &copy->base,
                                 .from = all,
                                 .to = all,
                                 .scissor = &all};
        return image_run_transfer(scratch, &(struct pipe_transfer){.blit = blit});
    }

    struct history *history = presenter->history;
    history->covered = (struct pipe_rect){0};
    draw_overlay(scratch, presentation, copy);
    struct pipe_rect damage[MAX_DAMAGE] = {0};
    int count = find_damage(image, history->hashes + ON_DISPLAY * image_tile_count(image), damage);
    presenter->show(presenter, &presentation->frame, damage, count);
    for (int i = 0; i < count; i++)
        presentation->pixels_sent += rect_area(damage[i]);
    if (!copy)
        return true;
    REF_ASSIGN(copy->mirror.presenter, presenter);
    copy->mirror.resolve = present_settle;
    copy->mirror.frame = history->frame;
    copy->mirror.memory = presentation->frame.memory;
    if (!shortcut_is_on(SHORTCUT_LAZY_FRONT))
        return present_settle(scratch, copy);
    shortcut_count(SHORTCUT_LAZY_FRONT, 1);
    return true;
}

bool present_settle(struct scratch *scratch, struct image *image)
{
    /* It is set aside, or acquiring the image would come back here. */
    struct pipe_presenter *presenter = image->mirror.presenter;
    image->mirror.presenter = NULL;
    if (!image_acquire(scratch, image, IMAGE_DRAW)) {
        image->mirror.presenter = presenter;
        return false;
    }
    /* After a resize, another context may present the new buffers while this one still uses the old. */
    pthread_mutex_lock(&presenter->history_lock);
    const struct history *history = presenter->history;
    if (history && history->frame == image->mirror.frame)
        settle_rect(scratch, image, image->mirror.memory,
                    (struct pipe_rect){0, 0, history->width, history->height}, history->covered);
    pthread_mutex_unlock(&presenter->history_lock);
    ref_drop(presenter);
    return true;
}
