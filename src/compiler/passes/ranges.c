/* Range analysis of colour code: bounds on each channel's exact value, and on how far the 16-bit one is from
 * it. */
#include "compiler/colors.h"

#include <math.h>

/* Errors are in units. One step of 8 bits is 128.5 of them. */
enum { MAX_ERROR = 64, MAX_DOUBLINGS = 3 };
/* A source is rounded once. A product is rounded too, and is divided by 32768 in place of 32767. */
#define SOURCE_ERROR 1.0F
#define PRODUCT_ERROR 1.5F

/* `error` is measured from the exact value after that is clamped to [-1, 1]. */
struct range {
    float low, high, error;
};

static float lost_above(struct range range) { return MAX(range.high - 1, 0) * COLOR_UNITS; }
static float lost_below(struct range range) { return MAX(-1 - range.low, 0) * COLOR_UNITS; }
static float whole_error(struct range range)
{
    return range.error + MAX(lost_above(range), lost_below(range));
}
static float magnitude(struct range range) { return MAX(range.high, -range.low); }
static struct range negate(struct range range)
{
    return (struct range){-range.high, -range.low, range.error};
}

/* Saturating does no harm if the other term can only push the sum further out. */
static float lost_in_sum(struct range term, struct range other)
{
    return MAX(other.low < 0 ? lost_above(term) : 0, other.high > 0 ? lost_below(term) : 0);
}

static struct range add(struct range x, struct range y)
{
    return (struct range){x.low + y.low, x.high + y.high,
                          x.error + y.error + lost_in_sum(x, y) + lost_in_sum(y, x)};
}

/* `y` has been halved `doublings` times. */
static struct range multiply(struct range x, struct range y, int doublings)
{
    const float scale = (float)(1 << doublings);
    const float corners[4] = {x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high};
    const float x_error = whole_error(x), y_error = whole_error(y);
    return (struct range){scale * MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
                          scale * MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])),
                          scale * (x_error * magnitude(y) + y_error * magnitude(x) +
                                   x_error * y_error / COLOR_UNITS + PRODUCT_ERROR)};
}

static struct range operate(const struct color_node *node, unsigned channel, int doublings,
                            const struct range *xs, const struct range *ys)
{
    const struct range x = xs[node->kind == COLOR_SWIZZLE ? (unsigned)node->values[channel] : channel],
                       y = ys[channel];
    switch (node->kind) {
    case COLOR_MERGE: return node->values[0] >> channel & 1 ? y : x;
    case COLOR_ADD: return add(x, y);
    case COLOR_SUBTRACT: return add(x, negate(y));
    case COLOR_SUBTRACT_FROM: return add(negate(x), y);
    case COLOR_MULTIPLY: return multiply(x, y, doublings);
    case COLOR_MIN: return (struct range){MIN(x.low, y.low), MIN(x.high, y.high), MAX(x.error, y.error)};
    case COLOR_MAX: return (struct range){MAX(x.low, y.low), MAX(x.high, y.high), MAX(x.error, y.error)};
    case COLOR_SATURATE: return (struct range){saturate(x.low), saturate(x.high), x.error};
    default: return x;
    }
}

/* Returns the number of halvings that it took to bring a factor within range. */
static int plan_constant(const struct color_node *node, bool is_factor, const uint32_t *scalars,
                         int16_t words[4], struct range ranges[4])
{
    float values[4] = {0};
    int halvings = 0;
    FOR_EACH_BIT (c, node->channels) {
        if (node->values[c])
            memcpy(&values[c], &scalars[node->values[c] - 1], sizeof(float));
        while (is_factor && halvings < MAX_DOUBLINGS && fabsf(values[c]) > (float)(1 << halvings))
            halvings++;
    }
    for (int c = 0; c < 4; c++) {
        float value = values[c] / (float)(1 << halvings), units = CLAMP(value, -1.0F, 1.0F) * COLOR_UNITS;
        words[c] = (int16_t)(units + copysignf(0.5F, units));
        ranges[c] = (struct range){value, value, 0.5F};
    }
    return halvings;
}

/* NaN and infinity would slip through the comparisons above. */
static bool is_bounded(struct range range) { return fabsf(range.low) < 1e4F && fabsf(range.high) < 1e4F; }

bool plan_color_code(struct color_code code, const uint32_t *scalars, struct color_plan *plan)
{
    struct range ranges[COLOR_MAX_NODES][4];
    bool accurate = true;
    for (int i = 0; i < code.count; i++) {
        const struct color_node *node = &code.nodes[i];
        const int x = (int)node->x, y = node->y < 0 ? x : (int)node->y;
        for (int c = 0; c < 4; c++)
            ranges[i][c] =
                (struct range){0, 1, node->kind == COLOR_VARYINGS ? COLOR_VARYING_ERROR : SOURCE_ERROR};
        plan->nodes[i].doublings = 0;
        plan->nodes[i].is_signed = false;
        if (node->kind == COLOR_CONSTANT)
            plan_constant(node, false, scalars, plan->nodes[i].constant, ranges[i]);
        if (node->kind == COLOR_MULTIPLY && code.nodes[y].kind == COLOR_CONSTANT)
            plan->nodes[i].doublings =
                plan_constant(&code.nodes[y], true, scalars, plan->nodes[y].constant, ranges[y]);
        FOR_EACH_BIT (c, node->channels) {
            if (x >= 0) {
                ranges[i][c] = operate(node, c, plan->nodes[i].doublings, ranges[x], ranges[y]);
                plan->nodes[i].is_signed |= ranges[y][c].low < 0;
            }
            accurate &= is_bounded(ranges[i][c]) && (i + 1 < code.count || ranges[i][c].error <= MAX_ERROR);
        }
    }
    return accurate;
}
