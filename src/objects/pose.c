#include "objects/pose.h"

#include "util/matrix.h"

#include <math.h>
#include <stdlib.h>

#define FARTHEST_PIXEL 1e9
/* Some times what the geometry stage's floats can lose, against the size of the terms that it adds. */
#define ROUNDING 0x1p-20

struct interval {
    double low, high;
};

static const struct interval no_interval = {INFINITY, -INFINITY};

static void include(struct interval *interval, double value, double margin)
{
    interval->low = MIN(value - margin, interval->low);
    interval->high = MAX(value + margin, interval->high);
}

static double middle(struct interval interval) { return (interval.low + interval.high) / 2; }
static double radius(struct interval interval) { return (interval.high - interval.low) / 2; }

/* A vector, and for each component the sum of the sizes of the terms that made it. */
struct worked {
    double values[4], sizes[4];
};

static struct worked apply(const float matrix[16], const struct worked *vector)
{
    struct worked result = {0};
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 4; row++) {
            result.values[row] += matrix[4 * column + row] * vector->values[column];
            result.sizes[row] += fabsf(matrix[4 * column + row]) * vector->sizes[column];
        }
    return result;
}

struct survey {
    struct pose *pose;
    struct interval x, y, eye_depth;
};

static void add_corner(struct survey *survey, const struct worked *point,
                       const struct pipe_transform *transform, const struct pipe_viewport *viewport)
{
    struct worked eye = apply(transform->modelview, point), clip = apply(transform->projection, &eye);
    double w = clip.values[3], x = clip.values[0] / w, y = clip.values[1] / w, z = clip.values[2] / w;
    struct corner corner = {
        .x = viewport->x + (x + 1) / 2 * viewport->width,
        .y = viewport->y + (y + 1) / 2 * viewport->height,
        .depth = (viewport->depth_near + (z + 1) / 2 * (viewport->depth_far - viewport->depth_near)) *
                 PIPE_MAX_DEPTH,
        .eye_depth = -eye.values[2],
        .pixels_per_unit = fabsf(transform->projection[5]) * (double)viewport->height / 2 / w,
    };
    struct pose *pose = survey->pose;
    pose->corners[pose->corner_count++] = corner;
    pose->located &= w > ROUNDING * clip.sizes[3] && fabs(corner.x) < FARTHEST_PIXEL &&
                     fabs(corner.y) < FARTHEST_PIXEL && isfinite(corner.depth + corner.pixels_per_unit);
    pose->shiftable &= fabs(z) <= 1;
    include(&survey->x, corner.x, ROUNDING * (clip.sizes[0] + fabs(x) * clip.sizes[3]) / w * viewport->width);
    include(&survey->y, corner.y,
            ROUNDING * (clip.sizes[1] + fabs(y) * clip.sizes[3]) / w * viewport->height);
    include(&survey->eye_depth, corner.eye_depth, 0);
}

static void add_part(struct survey *survey, const struct box *box, const struct pipe_transform *transform,
                     const struct pipe_viewport *viewport)
{
    for (int corner = 0; corner < BOX_CORNERS; corner++) {
        struct worked point = {.values[3] = 1, .sizes[3] = 1};
        for (int axis = 0; axis < 3; axis++) {
            point.values[axis] = corner >> axis & 1 ? box->high[axis] : box->low[axis];
            point.sizes[axis] = fabs(point.values[axis]);
        }
        add_corner(survey, &point, transform, viewport);
    }
}

static int whole_pixel(double coordinate)
{
    return (int)floor(CLAMP(coordinate, -FARTHEST_PIXEL, FARTHEST_PIXEL));
}

struct pose *pose_create(const struct outline *outline, const struct pipe_command *commands,
                         const struct pipe_transform *from, const struct pipe_transform *to)
{
    size_t corners = outline->bounded ? (size_t)outline->part_count * BOX_CORNERS : 0;
    struct pose *pose = malloc(sizeof *pose + corners * sizeof *pose->corners);
    if (!pose)
        return NULL;
    *pose = (struct pose){.located = corners, .shiftable = outline->shiftable, .bounds = outline->drawable};
    ref_init(&pose->ref, free);
    float change[16];
    if (to) {
        pose->located &= matrix_invert(change, from->modelview);
        matrix_multiply(change, to->modelview, change);
    }

    struct survey survey = {pose, no_interval, no_interval, no_interval};
    const struct box *box = outline->boxes;
    for (const struct pipe_command *before = NULL, *command = commands; corners && command;
         before = command, command = command->next) {
        if (!outline_starts_part(before, command))
            continue;
        struct pipe_transform transform = *command->transform;
        if (to) {
            pose->located &= same_bytes(transform.projection, from->projection, sizeof from->projection);
            matrix_multiply(transform.modelview, change, transform.modelview);
            memcpy(transform.projection, to->projection, sizeof to->projection);
        }
        add_part(&survey, box++, &transform, command->pixel_state->viewport);
    }
    pose->depth = isfinite(middle(survey.eye_depth)) ? (float)middle(survey.eye_depth) : 0;
    pose->shiftable &= pose->located;
    if (pose->located) {
        int reach = outline->reach;
        pose->extent = (struct pipe_rect){
            whole_pixel(survey.x.low) - reach, whole_pixel(survey.y.low) - reach,
            whole_pixel(survey.x.high) + reach + 1, whole_pixel(survey.y.high) + reach + 1};
        pose->bounds = rect_intersect(pose->bounds, pose->extent);
    }
    if (rect_is_empty(pose->bounds))
        pose->bounds = (struct pipe_rect){0};
    return pose;
}

static double length(double x, double y) { return sqrt(x * x + y * y); }

struct movement pose_movement(const struct pose *from, const struct pose *to)
{
    struct interval x = no_interval, y = no_interval, depth = no_interval, eye_depth = no_interval;
    double speed = 0, pixels_per_unit = 0;
    for (int i = 0; i < to->corner_count; i++) {
        const struct corner *start = &from->corners[i], *end = &to->corners[i];
        include(&x, end->x - start->x, 0);
        include(&y, end->y - start->y, 0);
        include(&depth, end->depth - start->depth, 0);
        include(&eye_depth, end->eye_depth - start->eye_depth, 0);
        speed = MAX(speed, length(end->x - start->x, end->y - start->y));
        pixels_per_unit = MAX(pixels_per_unit, end->pixels_per_unit);
    }
    /* A flat object that tilts hardly moves on the screen, but cuts through others in another place. */
    double tilt = radius(eye_depth) * pixels_per_unit;
    int shift_x = whole_pixel(middle(x) + 0.5), shift_y = whole_pixel(middle(y) + 0.5);
    return (struct movement){
        .speed = MAX(speed, tilt),
        .deformation = MAX(MAX(radius(x), radius(y)), tilt),
        .error = MAX(MAX(radius(x) + fabs(middle(x) - shift_x), radius(y) + fabs(middle(y) - shift_y)), tilt),
        .shift_x = shift_x,
        .shift_y = shift_y,
        .shift_depth = whole_pixel(middle(depth) + 0.5),
    };
}

double pose_distance(const struct pose *from, const struct pose *to)
{
    struct pipe_rect a = from->extent, b = to->extent;
    return length((double)b.x0 + b.x1 - a.x0 - a.x1, (double)b.y0 + b.y1 - a.y0 - a.y1) / 2;
}
