/* Follows an object from frame to frame, and decides whether to draw it, buffer it or compose it. */
#include "objects/buffer.h"

#include "util/fpu.h"
#include "util/shortcuts.h"

#include <stdlib.h>

enum {
    SLOW_SPEED = 2,        /* pixels a frame */
    TRANSLATING_RATIO = 4, /* of speed to deformation */
    SETTLING_FRAMES = 4,   /* an object that has been still for so long gets an exact image */
};

struct pipe_object *pipe_object_create(struct pipe_context *context)
{
    struct pipe_object *object = calloc(1, sizeof *object);
    if (object)
        object->context = context;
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
bool pipe_object_has_buffer(const struct pipe_object *object) { return object->buffer.pose; }
size_t pipe_object_bytes(const struct pipe_context *context) { return context->objects.bytes; }

static void mark_beginning(struct pipe_context *context, const struct pipe_object_label *label)
{
    size_t size = strlen(label->text) + 1;
    struct pipe_object_label *copy =
        encoder_begin_commands(context) ? encoder_allocate(context, sizeof *copy + size) : NULL;
    if (!copy)
        return;
    *copy = *label;
    copy->text = memcpy(copy + 1, label->text, size);
    encoder_add_command(context, &(struct pipe_command){.kind = PIPE_COMMAND_BEGIN_OBJECT, .begin = copy}, 0);
}

static void mark_end(struct pipe_context *context, const struct pipe_object_report *report,
                     const struct recording *spared)
{
    struct pipe_pass *pass = encoder_begin_commands(context);
    struct pipe_object_report *copy = pass ? encoder_allocate(context, sizeof *copy) : NULL;
    if (!copy || !encoder_hold(context, &pass->others, spared))
        return;
    *copy = *report;
    copy->spared = spared ? spared->commands : NULL;
    encoder_add_command(context, &(struct pipe_command){.kind = PIPE_COMMAND_END_OBJECT, .end = copy}, 0);
}

void pipe_halt(struct pipe_context *context)
{
    context->objects.halt_follows = context->objects.inside;
    if (context->objects.inside || !encoder_begin_commands(context))
        return;
    encoder_add_command(context, &(struct pipe_command){.kind = PIPE_COMMAND_HALT}, 0);
    context->pass->halts = true;
    encoder_end_pass(context, "a halt", false);
}

bool object_holds_command(struct pipe_context *context)
{
    struct object_keeper *keeper = &context->objects;
    struct recording *recording = keeper->recording;
    if (context->bound.query) {
        object_stop_holding(context, "a query counts its samples");
    } else if (recording &&
               (recording->cost > MAX_PASS_COST || recording_bytes(recording) > MAX_PASS_BYTES)) {
        object_stop_holding(context, "it is too large to keep");
    } else if (!recording) {
        keeper->recording = recording_create(context, keeper->open->recording);
        keeper->displaced_pass = context->pass;
        if (keeper->recording)
            encoder_switch_pass(context, keeper->recording->pass);
        else
            object_stop_holding(context, "memory ran out");
    }
    return keeper->holding;
}

/* Returns the recording, or NULL if nothing was held. */
static struct recording *take_recording(struct pipe_context *context)
{
    struct object_keeper *keeper = &context->objects;
    struct recording *recording = keeper->recording;
    if (recording)
        encoder_switch_pass(context, keeper->displaced_pass);
    keeper->recording = NULL;
    keeper->holding = false;
    mark_beginning(context, &keeper->frame.label);
    return recording;
}

void object_stop_holding(struct pipe_context *context, const char *obstacle)
{
    struct recording *recording = take_recording(context);
    context->objects.obstacle = obstacle;
    if (recording)
        recording_play(context, recording);
    ref_drop(recording);
}

void pipe_begin_object(struct pipe_context *context, struct pipe_object *object,
                       const struct pipe_object_frame *frame)
{
    struct object_keeper *keeper = &context->objects;
    keeper->inside = true;
    keeper->holding = object;
    keeper->open = object;
    keeper->frame = *frame;
    keeper->obstacle = "it draws nothing";
    if (!object)
        mark_beginning(context, &frame->label);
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
        recording_play(object->context, object->recording);
    } else {
        object_compose(object, outcome == PIPE_SHIFTED ? movement : NULL);
        shortcut_count(SHORTCUT_OBJECT_REUSE, outcome >= PIPE_REUSED);
        object->buffer.age += object->buffer.age < INT32_MAX;
    }
    mark_end(object->context, &object->report, outcome >= PIPE_REUSED ? object->recording : NULL);
    object_account(object);
}

/* Gives the recording its outline and pose, from the last one where it can. False when memory runs out. */
static bool survey(struct pipe_context *context, struct recording *recording, const struct recording *last,
                   enum likeness *likeness)
{
    recording->texture_writes = recording_count_texture_writes(context, recording);
    *likeness = last && recording_fits(context, last) ? recording_compare(last, recording) : LIKENESS_NONE;
    recording->outline =
        last && *likeness != LIKENESS_NONE ? ref_take(last->outline) : outline_create(recording->commands);
    if (last && *likeness == LIKENESS_EXACT)
        recording->pose = ref_take(last->pose);
    else if (recording->outline)
        recording->pose = pose_create(recording->outline, recording->commands, NULL, NULL);
    return recording->pose;
}

static void end_recorded(struct pipe_object *object, struct recording *recording, enum likeness likeness)
{
    const struct pipe_object_frame *frame = &object->context->objects.frame;
    struct step step = find_step(object, recording->pose, likeness != LIKENESS_NONE);
    const char *obstacle = !frame->label.is_static ? NULL
                           : !shortcut_is_on(SHORTCUT_OBJECT_REUSE)
                               ? "object reuse is turned off"
                               : recording_find_obstacle(object->context, recording);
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

/* For an object whose commands, if any, have all gone to the stream. */
static void end_unrecorded(struct pipe_context *context, bool drew, const struct pipe_detail *detail)
{
    struct object_keeper *keeper = &context->objects;
    struct pipe_object_report report = {.motion = PIPE_MOVING,
                                        .obstacle = keeper->frame.label.is_static ? keeper->obstacle : NULL,
                                        .bounds =
                                            drew ? bound_scissor(&context->bound) : (struct pipe_rect){0},
                                        .detail = *detail};
    mark_end(context, &report, NULL);
    if (keeper->open) {
        keeper->open->report = report;
        object_drop_buffer(keeper->open);
        object_account(keeper->open);
    }
}

void pipe_end_object(struct pipe_context *context, const struct pipe_detail *detail)
{
    struct object_keeper *keeper = &context->objects;
    uint64_t fpu_mode = fpu_enter();
    bool drew = !keeper->holding || keeper->recording;
    struct recording *recording = keeper->holding ? take_recording(context) : NULL;
    enum likeness likeness;
    if (recording && survey(context, recording, keeper->open->recording, &likeness)) {
        keeper->open->report.detail = *detail;
        end_recorded(keeper->open, recording, likeness);
    } else {
        if (recording) {
            keeper->obstacle = "memory ran out";
            recording_play(context, recording);
        }
        end_unrecorded(context, drew, detail);
    }
    ref_drop(recording);
    fpu_leave(fpu_mode);
    keeper->inside = false;
    if (keeper->halt_follows)
        pipe_halt(context);
}

bool pipe_reuse_object(struct pipe_object *object, const struct pipe_object_frame *frame)
{
    struct pipe_context *context = object->context;
    const struct recording *recording = object->recording;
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
            : pose_create(recording->outline, recording->commands, &then->transform, &now->transform);
    struct step step = pose ? find_step(object, pose, true) : (struct step){0};
    struct movement movement;
    enum pipe_outcome outcome = pose ? find_reuse(object, frame->leeway, &step, &movement) : PIPE_DRAWN;
    if (outcome != PIPE_DRAWN) {
        mark_beginning(context, &frame->label);
        take_step(object, &step);
        show(object, outcome, &movement);
    }
    ref_drop(pose);
    fpu_leave(fpu_mode);
    return outcome != PIPE_DRAWN;
}
