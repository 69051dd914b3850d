/* What expressions can compute. None of it depends on the C library's rounding. */
#include "effects/tree.h"
#include "util/angle.h"

#include <math.h>
#include <xxhash.h>

double random_from_seed(uint64_t seed) { return (double)(XXH3_64bits(&seed, sizeof seed) >> 11) * 0x1p-53; }

static double add(const double *x) { return x[0] + x[1]; }
static double subtract(const double *x) { return x[0] - x[1]; }
static double multiply(const double *x) { return x[0] * x[1]; }
static double divide(const double *x) { return x[0] / x[1]; }
static double modulo(const double *x) { return x[0] - x[1] * floor(x[0] / x[1]); }
static double negate(const double *x) { return -x[0]; }
static double is_less(const double *x) { return x[0] < x[1]; }
static double is_at_most(const double *x) { return x[0] <= x[1]; }
static double is_greater(const double *x) { return x[0] > x[1]; }
static double is_at_least(const double *x) { return x[0] >= x[1]; }
static double is_equal(const double *x) { return x[0] == x[1]; }
static double is_unequal(const double *x) { return x[0] != x[1]; }
static double is_false(const double *x) { return x[0] == 0; }
static double both(const double *x) { return x[0] != 0 && x[1] != 0; }
static double either(const double *x) { return x[0] != 0 || x[1] != 0; }
static double choose(const double *x) { return x[0] != 0 ? x[1] : x[2]; }

static double toward_zero(const double *x) { return trunc(x[0]); }
static double down(const double *x) { return floor(x[0]); }
static double up(const double *x) { return ceil(x[0]); }
static double nearest(const double *x) { return round(x[0]); }
static double fraction(const double *x) { return x[0] - floor(x[0]); }
static double magnitude(const double *x) { return fabs(x[0]); }
static double square_root(const double *x) { return sqrt(x[0]); }
static double least(const double *x) { return MIN(x[0], x[1]); }
static double greatest(const double *x) { return MAX(x[0], x[1]); }
static double clamp(const double *x) { return CLAMP(x[0], x[1], x[2]); }
static double mix(const double *x) { return x[0] + (x[1] - x[0]) * x[2]; }
static double sine(const double *x) { return angle_sine_cosine(x[0] * (180 / M_PI)).sine; }
static double cosine(const double *x) { return angle_sine_cosine(x[0] * (180 / M_PI)).cosine; }

static double noise(const double *x)
{
    double whole = floor(CLAMP(x[0], -0x1p62, 0x1p62)), share = CLAMP(x[0] - whole, 0, 1);
    uint64_t seed = ~(uint64_t)(int64_t)whole;
    return mix(
        (double[]){random_from_seed(seed), random_from_seed(seed - 1), share * share * (3 - 2 * share)});
}

const struct function script_functions[] = {
    {"+", 2, add},
    {"-", 2, subtract},
    {"*", 2, multiply},
    {"/", 2, divide},
    {"%", 2, modulo},
    {"-", 1, negate},
    {"<", 2, is_less},
    {"<=", 2, is_at_most},
    {">", 2, is_greater},
    {">=", 2, is_at_least},
    {"==", 2, is_equal},
    {"!=", 2, is_unequal},
    {"!", 1, is_false},
    {"&&", 2, both},
    {"||", 2, either},
    {"?", 3, choose},
    {"trunc", 1, toward_zero},
    {"floor", 1, down},
    {"ceil", 1, up},
    {"round", 1, nearest},
    {"fract", 1, fraction},
    {"abs", 1, magnitude},
    {"sqrt", 1, square_root},
    {"min", 2, least},
    {"max", 2, greatest},
    {"clamp", 3, clamp},
    {"mix", 3, mix},
    {"sin", 1, sine},
    {"cos", 1, cosine},
    {"noise", 1, noise},
    {0},
};
