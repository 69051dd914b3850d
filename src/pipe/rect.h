#pragma once

#include "pipe/resource.h"
#include "util/macros.h"

static inline bool rect_is_empty(struct pipe_rect rect) { return rect.x0 >= rect.x1 || rect.y0 >= rect.y1; }

static inline int64_t rect_area(struct pipe_rect rect)
{
    return rect_is_empty(rect) ? 0 : (int64_t)(rect.x1 - rect.x0) * (rect.y1 - rect.y0);
}

static inline bool rect_equal(struct pipe_rect a, struct pipe_rect b)
{
    return a.x0 == b.x0 && a.y0 == b.y0 && a.x1 == b.x1 && a.y1 == b.y1;
}

static inline struct pipe_rect rect_intersect(struct pipe_rect a, struct pipe_rect b)
{
    return (struct pipe_rect){MAX(a.x0, b.x0), MAX(a.y0, b.y0), MIN(a.x1, b.x1), MIN(a.y1, b.y1)};
}

static inline struct pipe_rect rect_union(struct pipe_rect a, struct pipe_rect b)
{
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    return (struct pipe_rect){MIN(a.x0, b.x0), MIN(a.y0, b.y0), MAX(a.x1, b.x1), MAX(a.y1, b.y1)};
}

static inline struct pipe_rect rect_move(struct pipe_rect rect, int x, int y)
{
    return (struct pipe_rect){rect.x0 + x, rect.y0 + y, rect.x1 + x, rect.y1 + y};
}

static inline bool rect_contains(struct pipe_rect rect, int x, int y)
{
    return x >= rect.x0 && x < rect.x1 && y >= rect.y0 && y < rect.y1;
}

static inline struct pipe_rect rect_of_image(const struct pipe_image *image)
{
    return (struct pipe_rect){0, 0, image->desc.width, image->desc.height};
}

static inline struct pipe_rect rect_of_box(const struct pipe_box *box)
{
    return (struct pipe_rect){box->x, box->y, box->x + box->width, box->y + box->height};
}
