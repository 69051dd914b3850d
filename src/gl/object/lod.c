/* Chooses an object's level of detail, and draws that level. */
#include "gl/list/compiler.h"
#include "gl/vertex/arrays.h"
#include "util/matrix.h"

#include <math.h>

/* The share of a new measurement in the smoothed speed. */
#define SPEED_WEIGHT 0.25F

/* The speed is the centre's, and not the geometry's, which would jump with the level and feed back on it. */
static void track_speed(struct lod_track *track, const float clip[4], const int viewport[4])
{
    float x = clip[0] / clip[3] * (float)viewport[2] / 2, y = clip[1] / clip[3] * (float)viewport[3] / 2;
    float across = x - track->position[0], up = y - track->position[1],
          speed = sqrtf(across * across + up * up);
    bool in_front = clip[3] > 0;
    speed = in_front && track->in_front ? CLAMP(speed, 0, PIPE_MAX_IMAGE_SIZE) : 0;
    /* A jump in a single frame is a cut, and no reason to lose detail. */
    track->speed += SPEED_WEIGHT * (MIN(speed, track->last_speed) - track->speed);
    track->last_speed = speed;
    track->in_front = in_front;
    track->position[0] = x;
    track->position[1] = y;
}

struct lod_track gl_lod_advance(const struct gl_context *context, const struct drawn_object *object)
{
    const struct lod_settings *lod = &object->lod;
    struct lod_track track = object->track;
    if (!lod->threshold_count)
        return track;
    float eye[4], clip[4];
    matrix_transform(eye, context->matrices[MATRIX_MODELVIEW].top,
                     (float[]){lod->center[0], lod->center[1], lod->center[2], 1});
    matrix_transform(clip, context->matrices[MATRIX_PROJECTION].top, eye);
    track_speed(&track, clip, context->viewport.rect);

    float depth = -eye[2] * (lod->speed ? 1 + track.speed / lod->speed : 1);
    float margin = track.chosen ? lod->hysteresis : 0;
    while (track.level < lod->threshold_count && depth >= lod->thresholds[track.level] * (1 + margin))
        track.level++;
    while (track.level > 0 && depth < lod->thresholds[track.level - 1] * (1 - margin))
        track.level--;
    track.chosen = true;
    return track;
}

void gl_ObjLodDepthsFIREFLY(struct gl_context *context, GLuint name, GLsizei count, const GLfloat *depths)
{
    if (count < 0 || count >= MAX_LOD_LEVELS)
        return gl_error(context, GL_INVALID_VALUE, "the number of depths, %d, is not from 0 to %d", count,
                        MAX_LOD_LEVELS - 1);
    for (int i = 0; i < count; i++)
        if (!(depths[i] > (i ? depths[i - 1] : 0)))
            return gl_error(context, GL_INVALID_VALUE, "the depths must be positive, and must increase");
    struct drawn_object *object = gl_use_drawn_object(context, name);
    if (!object)
        return;
    /* A program may set them in every frame, which must not defeat the hysteresis. */
    object->lod.threshold_count = count;
    object->track.level = MIN(object->track.level, count);
    for (int i = 0; i < count; i++)
        object->lod.thresholds[i] = depths[i];
}

/* Which of `count` levels to draw; -1 for none. */
static int choose(struct gl_context *context, GLsizei count)
{
    if (count < 0)
        gl_error(context, GL_INVALID_VALUE, "the number of levels, %d, is negative", count);
    else if (!context->object.mode)
        gl_error(context, GL_INVALID_OPERATION, "no object is open");
    else
        return MIN(context->object.level, count - 1);
    return -1;
}

static size_t count_list_vertices(struct gl_context *context, GLuint name)
{
    const struct gl_list *list = gl_names_find(&context->shared->names[NAMES_LISTS], name);
    return list ? list->vertex_count : 0;
}

void gl_CallLodListsFIREFLY(struct gl_context *context, GLsizei count, const GLuint *lists)
{
    int level = choose(context, count);
    if (level < 0 || !gl_enter_lists(context))
        return;
    context->object.detail.vertices += count_list_vertices(context, lists[level]);
    context->object.detail.finest_vertices += count_list_vertices(context, lists[0]);
    gl_leave_lists(context);
    gl_CallList(context, lists[level]);
}

void gl_DrawLodElementsFIREFLY(struct gl_context *context, GLenum mode, const GLsizei *counts, GLenum type,
                               const void *const *indices, GLsizei levels)
{
    if (context->list.compiling)
        return gl_error(context, GL_INVALID_OPERATION, "a list takes its levels from glCallLodListsFIREFLY");
    int level = choose(context, levels);
    if (level < 0)
        return;
    context->object.detail.vertices += MAX(counts[level], 0);
    context->object.detail.finest_vertices += MAX(counts[0], 0);
    gl_draw_elements(context, mode, counts[level], type, indices[level], 1, 0);
}
