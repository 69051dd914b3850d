#include "model/profile.h"

#include "model/cycles.h"

#include <stdio.h>
#include <xxhash.h>

enum {
    /* Each frame earns the right to trace some texture fetches, so that tracing has a steady mean cost. */
    FIRST_CREDIT = 1 << 22,
    CREDIT_A_FRAME = 1 << 16,
    FETCHES_A_TRIANGLE = 16,
    LIST_PROBES = 8,
    /* A rough sample should be too short to see as a stutter. */
    ROUGH_FETCHES = 1 << 17,
    MAX_ROW_STEP = 32,
};

void profile_init(struct profile *profile)
{
    profile->frames_a_point = 1;
    profile->credit = FIRST_CREDIT;
    profile->sampling = true;
    profile->row_step = MAX_ROW_STEP / 4;
    /* No two units are ever in the same epoch. */
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
        profile->caches[unit].epoch = (uint64_t)(unit + 1) << 48;
}

void profile_flush_caches(struct profile *profile)
{
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
        cache_flush(&profile->caches[unit]);
}

static struct cache_page *find_page(struct profile *profile, const struct pipe_texture_desc *texture)
{
    const struct pipe_image_desc *base = &texture->images[0][0]->desc;
    struct cache_page *page = profile->pages;
    for (; page < profile->pages + profile->page_count; page++)
        if (page->name == texture->name && page->width == base->width && page->height == base->height &&
            page->bits == (int)texture->texel_bits)
            return page;
    if (profile->page_count == PROFILE_TEXTURES) {
        page += __builtin_ctz(texture->texel_bits / 4);
    } else {
        profile->page_count++;
        page->name = texture->name;
        page->width = base->width;
        page->height = base->height;
    }
    page->bits = texture->texel_bits;
    return page;
}

/* S3TC has 4 bits a texel, or 8 with alpha. */
static struct cache_trial find_trial(const struct pipe_texture_desc *texture)
{
    enum pipe_format format = pipe_texture_format(texture);
    bool is_flat = texture->target == PIPE_TEXTURE_2D || texture->target == PIPE_TEXTURE_CUBE;
    int bits = format == PIPE_FORMAT_RGBX8 ? 4 : format == PIPE_FORMAT_RGBA8 ? 8 : 0;
    return (struct cache_trial){
        .compressed_bits = is_flat && bits < (int)texture->texel_bits ? bits : 0,
        .mipmaps = is_flat && pipe_format_info(format)->kind == PIPE_KIND_COLOR &&
                   texture->sampler.mip_filter == PIPE_FILTER_NONE,
    };
}

struct cache *profile_cache(struct profile *profile, int unit, const struct pipe_texture_desc *texture)
{
    cache_bind(&profile->caches[unit], find_page(profile, texture), texture->images[0][0],
               profile->is_rough ? (struct cache_trial){0} : find_trial(texture));
    return &profile->caches[unit];
}

/* The picture is of the frame's largest colour target. */
struct overdraw *profile_overdraw(struct profile *profile, const struct pipe_framebuffer *framebuffer)
{
    struct overdraw *overdraw = &profile->overdraw;
    int width = framebuffer->width, height = framebuffer->height;
    if (!profile->sampling || profile->is_rough || !framebuffer->color_count)
        return NULL;
    if (width * height > overdraw->width * overdraw->height) {
        overdraw->width = width;
        overdraw->height = height;
        for (overdraw->shift = 0; MAX(width, height) > OVERDRAW_CELLS << overdraw->shift;)
            overdraw->shift++;
        memset(overdraw->cells, 0, DIVIDE_UP(height, 1 << overdraw->shift) * sizeof overdraw->cells[0]);
    }
    return width == overdraw->width && height == overdraw->height ? overdraw : NULL;
}

static void add_misses(struct profile *profile, struct work *work)
{
    if (!work->texture_fetches || profile->is_rough)
        return;
    if (!profile->sampling) {
        work->texture_misses = work->texture_fetches * profile->misses_a_fetch;
        work->texture_reloads = work->texture_fetches * profile->reloads_a_fetch;
    }
    for (struct cache *cache = profile->caches; cache < profile->caches + PIPE_MAX_TEXTURES; cache++) {
        work->texture_misses += cache->misses;
        work->texture_reloads += cache->reloads;
        cache->misses = cache->reloads = 0;
    }
    work->cycles[STAGE_PIXEL_SHADER] += work->texture_misses * profile->constants.miss_cycles;
}

static void end_draw(struct profile *profile)
{
    const struct work *draw = &profile->draw;
    if (!draw->draws)
        return;
    blame_draw(&profile->blame, profile->draw_source, draw, profile->constants.miss_cycles,
               profile->draw_needs_hidden);
    if (profile->draw_list)
        shader_cycles_add(&profile->draw_list->cycles, work_shader_cycles(draw));
    profile->draw = (struct work){0};
}

/* Returns NULL for a draw that no object buffer could hold, or that is in an object already. */
static struct profile_list *follow_list(struct profile *profile, const struct pipe_command *command)
{
    const struct pipe_pixel_state *state = command->pixel_state;
    uint32_t name = command->tally->list;
    if (!name || profile->object || state->blend->enabled || !state->depth_stencil->depth_test ||
        !state->depth_stencil->depth_write)
        return NULL;
    for (uint32_t probe = 0; probe < LIST_PROBES; probe++) {
        struct profile_list *list = &profile->lists[(name + probe) % PROFILE_LISTS];
        if (list->name && list->name != name)
            continue;
        const struct pipe_lighting *lighting = command->vertex_state->lighting;
        uint64_t hash = list->signature + command->tally->serial;
        hash = XXH3_64bits_withSeed(command->transform, sizeof *command->transform, hash);
        hash = XXH3_64bits_withSeed(state->viewport, sizeof *state->viewport, hash);
        list->signature =
            XXH3_64bits_withSeed(lighting->lights, lighting->count * sizeof *lighting->lights, hash);
        list->name = name;
        return list;
    }
    return NULL;
}

static struct source find_source(const struct profile *profile, const struct pipe_command *command)
{
    if (profile->object && profile->object->name)
        return (struct source){SOURCE_OBJECT, profile->object->name};
    if (command->tally->list)
        return (struct source){SOURCE_LIST, command->tally->list};
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
        if (command->pixel_state->textures[unit])
            return (struct source){SOURCE_TEXTURE, command->pixel_state->textures[unit]->desc.name};
    return (struct source){SOURCE_DRAW, (uint32_t)profile->frame.draws + 1};
}

static void begin_draw(struct profile *profile, const struct pipe_command *command)
{
    end_draw(profile);
    profile->draw_list = follow_list(profile, command);
    profile->draw_source = find_source(profile, command);
    profile->draw_needs_hidden =
        command->pixel_state->query || command->pixel_state->depth_stencil->stencil_test;
    for (int kind = 0; kind < TALLY_KINDS; kind++) {
        const struct tally_row *row = &command->tally->kinds[kind];
        profile->kinds[kind].primitives += row->primitives;
        profile->kinds[kind].parts += row->parts;
        profile->kinds[kind].vertices += row->vertices;
    }
}

static void begin_object(struct profile *profile, const struct pipe_object_label *label)
{
    struct profile_object *object = profile->objects, *end = object + profile->object_count;
    while (object < end && (object->name != label->name ||
                            strncmp(object->label, label->text, sizeof object->label - 1) != 0))
        object++;
    if (object == end && profile->object_count < PROFILE_OBJECTS) {
        profile->object_count++;
        object->name = label->name;
        snprintf(object->label, sizeof object->label, "%s", label->text);
    }
    object->is_static = label->is_static;
    profile->object = object;
    profile->bracket = (struct work){0};
}

/* A reuse is credited with what the object cost when it was last drawn. */
static void end_object(struct profile *profile, const struct pipe_object_report *report)
{
    struct profile_object *object = profile->object;
    const struct work *bracket = &profile->bracket;
    struct shader_cycles cycles = work_shader_cycles(bracket);
    struct work credit = {.objects = 1, .objects_reused = report->outcome >= PIPE_REUSED};
    if (credit.objects_reused) {
        credit.vertices_saved_by_objects = object->last_drawn.vertices_shaded;
        credit.pixels_saved_by_objects = object->last_drawn.pixels_shaded;
        credit.saved_by_objects = work_shader_cycles(&object->last_drawn);
    } else {
        object->last_drawn = *bracket;
    }
    if (report->detail.vertices && report->detail.finest_vertices > report->detail.vertices) {
        double spared = (double)(report->detail.finest_vertices - report->detail.vertices);
        /* The finest level is taken to share vertices as well as this one. */
        credit.vertices_saved_by_detail = ratio_of(spared * bracket->vertices_shaded, bracket->vertices_in);
        credit.saved_by_detail.vertex = ratio_of(spared * cycles.vertex, bracket->vertices_in);
    }
    if (report->motion == PIPE_STILL && object->work.objects && !object->is_static) {
        object->still_frames++;
        shader_cycles_add(&object->still_cycles, cycles);
    }
    object->obstacle = report->obstacle;
    work_add(&object->work, bracket);
    work_add(&object->work, &credit);
    work_add(&profile->frame, &credit);
    profile->object = NULL;
}

static void halt(struct profile *profile)
{
    profile->frame.halts++;
    profile->frame.halted = work_shader_cycles(&profile->frame);
    profile->starts_halted |= !profile->frame.commands;
}

void profile_add_command(struct profile *profile, const struct pipe_command *command, struct work *work)
{
    if (command->kind == PIPE_COMMAND_BEGIN_OBJECT)
        begin_object(profile, command->begin);
    else if (command->kind == PIPE_COMMAND_END_OBJECT && profile->object)
        end_object(profile, command->end);
    else if (command->kind == PIPE_COMMAND_HALT)
        halt(profile);
    if (command->kind > PIPE_COMMAND_COMPOSE)
        return;

    cycles_complete(work, command, &profile->constants);
    add_misses(profile, work);
    if (command->tally)
        begin_draw(profile, command);
    if (command->kind <= PIPE_COMMAND_MESH)
        work_add(&profile->draw, work);
    if (profile->object)
        work_add(&profile->bracket, work);
    work_add(&profile->frame, work);
}

static void compare_lists(struct profile *profile)
{
    for (struct profile_list *list = profile->lists; list < profile->lists + PROFILE_LISTS; list++) {
        list->frames += list->signature != 0;
        if (list->signature && list->signature == list->last_signature) {
            list->still_frames++;
            shader_cycles_add(&list->still_cycles, list->cycles);
        }
        list->last_signature = list->signature;
        list->signature = 0;
        list->cycles = (struct shader_cycles){0};
    }
}

static void period_add(struct period *sum, const struct period *more)
{
    work_add(&sum->work, &more->work);
    for (int gating = 0; gating < GATING_COUNT; gating++)
        estimate_add(&sum->estimates[gating], &more->estimates[gating]);
}

/* When the points run out, neighbours merge. */
static void add_point(struct profile *profile, const struct period *frame)
{
    struct period *points = profile->points;
    if (profile->point_count && points[profile->point_count - 1].work.frames < profile->frames_a_point) {
        period_add(&points[profile->point_count - 1], frame);
        return;
    }
    if (profile->point_count == PROFILE_POINTS) {
        profile->point_count /= 2;
        profile->frames_a_point *= 2;
        for (int i = 0; i < profile->point_count; i++) {
            points[i] = points[2 * i];
            period_add(&points[i], &points[2 * i + 1]);
        }
    }
    points[profile->point_count++] = *frame;
}

static void end_sample(struct profile *profile)
{
    const struct work *frame = &profile->frame;
    profile->sampled_frames++;
    if (frame->texture_fetches) {
        profile->misses_a_fetch = frame->texture_misses / frame->texture_fetches;
        profile->reloads_a_fetch = frame->texture_reloads / frame->texture_fetches;
        profile->credit -= frame->texture_fetches + FETCHES_A_TRIANGLE * frame->triangles_rasterized;
    }
    profile->overdraw.frame = profile->total.work.frames;
    profile->overdraw.pixels = frame->pixels_shaded;
    if (profile->overdraw.width && profile->overdraw.pixels > profile->busiest.pixels)
        profile->busiest = profile->overdraw;
    profile->overdraw.width = profile->overdraw.height = 0;
    profile_flush_caches(profile);
}

static void end_rough_sample(struct profile *profile)
{
    static const double memory = 0.8;
    profile->recent_fetches *= memory;
    profile->recent_misses *= memory;
    for (struct cache_page *page = profile->pages; page < profile->pages + ARRAY_COUNT(profile->pages);
         page++)
        if (page->fetches) {
            profile->recent_fetches += page->fetches;
            profile->recent_misses += page->misses;
            page->fetches = page->misses = 0;
        }
    struct work *frame = &profile->frame;
    frame->texture_misses =
        frame->texture_fetches * ratio_of(profile->recent_misses, profile->recent_fetches);
    frame->cycles[STAGE_PIXEL_SHADER] += frame->texture_misses * profile->constants.miss_cycles;
    profile->row_step = (int)CLAMP(frame->texture_fetches / ROUGH_FETCHES, 1, MAX_ROW_STEP);
}

void profile_end_frame(struct profile *profile)
{
    end_draw(profile);
    compare_lists(profile);
    if (profile->is_rough)
        end_rough_sample(profile);
    struct period *last = &profile->last;
    last->work = profile->frame;
    last->work.frames = 1;
    if (profile->starts_halted)
        last->work.halted = work_shader_cycles(&last->work);
    for (int gating = 0; gating < GATING_COUNT; gating++)
        last->estimates[gating] = power_estimate(&last->work, gating, &profile->constants);
    if (!profile->total.work.frames)
        profile->first = *last;
    period_add(&profile->total, last);
    add_point(profile, last);

    if (profile->sampling)
        end_sample(profile);
    profile->credit = MIN(profile->credit + CREDIT_A_FRAME, FIRST_CREDIT);
    profile->sampling = profile->credit > 0 || profile->is_rough;
    profile->frame = (struct work){0};
    profile->starts_halted = false;
}
