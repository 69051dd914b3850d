/* Follows an object from frame to frame, and decides whether to draw it, buffer it or compose it. */
#include "objects/buffer.h"

#include "util/fpu.h"
#include "util/shortcuts.h"

#include <assert.h>
#include <stdlib.h>

enum {
    SLOW_SPEED = 2,        /* pixels a frame */
    TRANSLATING_RATIO = 4, /* of speed to deformation */
    SETTLING_FRAMES = 4,   /* an object that has been still for so long gets an exact image */
};

struct pipe_object_cache *pipe_object_cache_create(struct pipe_context *context)
{
    struct pipe_object_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    cache->context = context;
    TAILQ_INIT(&cache->holders);
    return cache;
}

void pipe_object_cache_destroy(struct pipe_object_cache *cache)
{
    assert(!cache || TAILQ_EMPTY(&cache->holders));
    free(cache);
}

size_t pipe_object_cache_bytes(const struct pipe_object_cache *cache) { return cache->bytes; }

struct pipe_object *pipe_object_create(struct pipe_object_cache *cache)
{
    struct pipe_object *object = calloc(1, sizeof *object);
    if (object)
        object->cache = cache;
    return object;
}

void pipe_object_destroy(struct pipe_object *object)
{
    if (!object)
        return;
    object_drop_memory(object);
    ref_drop(object->pose);
    free(object);
}

const struct pipe_object_report *pipe_object_report(const struct pipe_object *object)
{
    return &object->report;
}

bool pipe_object_has_buffer(const struct pipe_object *object)
{
    return object->buffer.pose && object->cache->losses == object->cache->context->losses;
}

void pipe_begin_object(struct pipe_object_cache *cache, struct pipe_object *object,
                       const struct pipe_object_frame *frame)
{
    cache->open = object;
    cache->frame = *frame;
    encoder_begin_object(cache->context, &frame->label);
    if (object)
        recorder_start(cache->context, object->recording ? object->recording->list : NULL);
}

/* How an object has come to its pose since the last frame. */
struct step {
    struct pose *pose;
    enum pipe_motion motion;
    double speed;
};

/* `alike`: nothing but its transforms has changed. An object is taken to be still until it is seen to move.
 */
static struct step find_step(const struct pipe_object *object, struct pose *pose, bool alike)
{
    const struct pose *last = object->pose;
    if (!last || last == pose)
        return (struct step){pose, PIPE_STILL, 0};
    if (!last->located || !pose->located)
        return (struct step){pose, object->recording ? PIPE_MOVING : PIPE_STILL, 0};
    if (!alike) {
        double speed = pose_distance(last, pose);
        return (struct step){pose, object->recording || speed ? PIPE_MOVING : PIPE_STILL, speed};
    }
    struct movement movement = pose_movement(last, pose);
    return (struct step){pose,
                         !movement.speed                                              ? PIPE_STILL
                         : TRANSLATING_RATIO * movement.deformation <= movement.speed ? PIPE_TRANSLATING
                         : movement.speed <= SLOW_SPEED                               ? PIPE_SLOW
                                                                                      : PIPE_MOVING,
                         movement.speed};
}

/* Whether an image of the pose `shown`, which has served for `age` frames, may be shifted to serve again. */
static bool may_shift(const struct pipe_object *object, struct pipe_leeway leeway, const struct step *step,
                      const struct pose *shown, int age, struct movement *movement)
{
    if ((!leeway.tolerance && !leeway.age) || (leeway.age && age >= leeway.age) ||
        step->motion == PIPE_MOVING || !shown || !shown->shiftable || !step->pose->shiftable)
        return false;
    *movement = pose_movement(shown, step->pose);
    if (leeway.tolerance && movement->error > leeway.tolerance)
        return false;
    /* The image lacks what was outside the window. */
    struct pipe_rect window = object->recording->outline->window;
    struct pipe_rect needed =
        rect_intersect(shown->extent, rect_move(window, -movement->shift_x, -movement->shift_y));
    return rect_is_empty(needed) || rect_equal(rect_intersect(needed, window), needed);
}

/* PIPE_DRAWN if the buffer cannot serve. */
static enum pipe_outcome find_reuse(const struct pipe_object *object, struct pipe_leeway leeway,
                                    const struct step *step, struct movement *movement)
{
    const struct object_buffer *buffer = &object->buffer;
    if (buffer->pose == step->pose)
        return PIPE_REUSED;
    bool settled = step->motion == PIPE_STILL && object->still_frames + 1 >= SETTLING_FRAMES;
    return !settled && may_shift(object, leeway, step, buffer->pose, buffer->age, movement) ? PIPE_SHIFTED
                                                                                            : PIPE_DRAWN;
}

static void take_step(struct pipe_object *object, const struct step *step)
{
    REF_ASSIGN(object->pose, step->pose);
    object->still_frames = step->motion == PIPE_STILL ? MIN(object->still_frames + 1, SETTLING_FRAMES) : 0;
    object->report = (struct pipe_object_report){.motion = step->motion,
                                                 .bounds = step->pose->bounds,
                                                 .depth = step->pose->depth,
                                                 .speed = (float)step->speed,
                                                 .detail = object->report.detail};
}

static void show(struct pipe_object *object, enum pipe_outcome outcome, const struct movement *movement)
{
    object->report.outcome = outcome;
    if (outcome == PIPE_DRAWN) {
        object_drop_buffer(object);
        command_list_play(object->cache->context, object->recording->list);
    } else {
        object_compose(object, outcome == PIPE_SHIFTED ? movement : NULL);
        shortcut_count(SHORTCUT_OBJECT_REUSE, outcome >= PIPE_REUSED);
        object->buffer.age += object->buffer.age < INT32_MAX;
    }
    encoder_end_object(object->cache->context, &object->report,
                       outcome >= PIPE_REUSED ? object->recording->list : NULL);
    object_account(object);
}

/* Gives the recording its outline and pose, from the last one where it can. False when memory runs out. */
static bool survey(struct pipe_context *context, struct recording *recording, const struct recording *last,
                   enum likeness *likeness)
{
    recording->texture_writes = recording_count_texture_writes(context, recording);
    *likeness = last && recording_fits(context, last) ? recording_compare(last, recording) : LIKENESS_NONE;
    recording->outline = last && *likeness != LIKENESS_NONE ? ref_take(last->outline)
                                                            : outline_create(recording->list->commands);
    if (last && *likeness == LIKENESS_EXACT)
        recording->pose = ref_take(last->pose);
    else if (recording->outline)
        recording->pose = pose_create(recording->outline, recording->list->commands, NULL, NULL);
    return recording->pose;
}

static void end_recorded(struct pipe_object *object, struct recording *recording, enum likeness likeness)
{
    const struct pipe_object_frame *frame = &object->cache->frame;
    struct step step = find_step(object, recording->pose, likeness != LIKENESS_NONE);
    const char *obstacle = !frame->label.is_static ? NULL
                           : !shortcut_is_on(SHORTCUT_OBJECT_REUSE)
                               ? "object reuse is turned off"
                               : recording_find_obstacle(object->cache->context, recording);
    if (likeness == LIKENESS_NONE || obstacle || !frame->label.is_static)
        object_drop_buffer(object);
    REF_ASSIGN(object->recording, recording);

    struct movement movement;
    enum pipe_outcome outcome = find_reuse(object, frame->leeway, &step, &movement);
    /* A buffer is worth filling if one that was filled a frame ago would serve now. */
    bool wants_buffer = outcome == PIPE_DRAWN && frame->label.is_static && !obstacle;
    if (wants_buffer && step.motion != PIPE_STILL &&
        !may_shift(object, frame->leeway, &step, object->pose, 1, &movement))
        obstacle = likeness == LIKENESS_NONE ? "it has changed" : "it has moved";
    take_step(object, &step);
    if (wants_buffer && !obstacle) {
        if (object_fill_buffer(object))
            outcome = PIPE_BUFFERED;
        else
            obstacle = "the budget has no room";
    }
    object->report.obstacle = obstacle;
    show(object, outcome, &movement);
}

/* For an object whose commands, if any, have all gone to the stream. `obstacle` is NULL if it had none. */
static void end_unrecorded(struct pipe_object_cache *cache, const char *obstacle,
                           const struct pipe_detail *detail)
{
    struct pipe_object_report report = {
        .motion = PIPE_MOVING,
        .obstacle = cache->frame.label.is_static ? obstacle ?: "it draws nothing" : NULL,
        .bounds = obstacle ? bound_scissor(&cache->context->bound) : (struct pipe_rect){0},
        .detail = *detail};
    encoder_end_object(cache->context, &report, NULL);
    if (cache->open) {
        cache->open->report = report;
        object_drop_buffer(cache->open);
        object_account(cache->open);
    }
}

void pipe_end_object(struct pipe_object_cache *cache, const struct pipe_detail *detail)
{
    struct pipe_context *context = cache->context;
    if (!cache->open)
        return end_unrecorded(cache, "it has no name", detail);
    uint64_t fpu_mode = fpu_enter();
    object_check_buffers(cache);
    struct command_list *list = recorder_stop(context);
    struct recording *recording = list ? recording_create(context, list, &cache->frame.placement) : NULL;
    enum likeness likeness;
    if (recording && survey(context, recording, cache->open->recording, &likeness)) {
        cache->open->report.detail = *detail;
        end_recorded(cache->open, recording, likeness);
    } else if (list) {
        command_list_play(context, list);
        end_unrecorded(cache, "memory ran out", detail);
    } else {
        end_unrecorded(cache, context->recorder.interruption, detail);
    }
    ref_drop(recording);
    ref_drop(list);
    cache->open = NULL;
    fpu_leave(fpu_mode);
}

bool pipe_reuse_object(struct pipe_object *object, const struct pipe_object_frame *frame)
{
    struct pipe_context *context = object->cache->context;
    const struct recording *recording = object->recording;
    object_check_buffers(object->cache);
    if (!object->buffer.pose)
        return false;
    const struct pipe_placement *then = &recording->placement, *now = &frame->placement;
    if (context->bound.query || !recording_fits(context, recording) ||
        memcmp(then->viewport, now->viewport, sizeof now->viewport) != 0 ||
        memcmp(then->scissor, now->scissor, sizeof now->scissor) != 0 ||
        recording_count_texture_writes(context, recording) != recording->texture_writes)
        return false;

    uint64_t fpu_mode = fpu_enter();
    struct pose *pose =
        same_bytes(&then->transform, &now->transform, sizeof now->transform)
            ? ref_take(recording->pose)
            : pose_create(recording->outline, recording->list->commands, &then->transform, &now->transform);
    struct step step = pose ? find_step(object, pose, true) : (struct step){0};
    struct movement movement;
    enum pipe_outcome outcome = pose ? find_reuse(object, frame->leeway, &step, &movement) : PIPE_DRAWN;
    if (outcome != PIPE_DRAWN) {
        encoder_begin_object(context, &frame->label);
        take_step(object, &step);
        show(object, outcome, &movement);
    }
    ref_drop(pose);
    fpu_leave(fpu_mode);
    return outcome != PIPE_DRAWN;
}
