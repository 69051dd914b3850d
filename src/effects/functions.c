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

/* The first has so few bits that its multiples are exact. */
static const double ln2_high = 0x1.62e42fp-1, ln2_low = 0x1.df473de6af279p-26;

static double exponential(const double *x)
{
    if (isnan(x[0]))
        return NAN;
    double bounded = CLAMP(x[0], -1000, 1000), doublings = round(bounded / M_LN2),
           rest = bounded - doublings * ln2_high - doublings * ln2_low, sum = 1;
    for (int term = 14; term > 0; term--)
        sum = 1 + sum * rest / term;
    return ldexp(sum, (int)doublings);
}

static double logarithm(const double *x)
{
    if (!(x[0] > 0) || isinf(x[0]))
        return x[0] == 0 ? -INFINITY : x[0] > 0 ? INFINITY : NAN;
    int doublings;
    frexp(x[0] * M_SQRT1_2, &doublings);
    double near_one = ldexp(x[0], -doublings), ratio = (near_one - 1) / (near_one + 1), sum = 0;
    for (int term = 23; term > 0; term -= 2)
        sum = 1.0 / term + sum * ratio * ratio;
    return doublings * ln2_high + (2 * ratio * sum + doublings * ln2_low);
}

/* Whole exponents multiply, so that pow(10, 2) is exactly 100. */
static double power(const double *x)
{
    if (x[1] != floor(x[1]) || fabs(x[1]) > INT32_MAX)
        return x[0] == 1 ? 1 : exponential((double[]){x[1] * logarithm(x)});
    double result = 1, square = x[0];
    for (uint32_t bits = (uint32_t)fabs(x[1]); bits; bits >>= 1) {
        result *= bits & 1 ? square : 1;
        square *= square;
    }
    return x[1] < 0 ? 1 / result : result;
}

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
    {"pow", 2, power},
    {"exp", 1, exponential},
    {"log", 1, logarithm},
    {"noise", 1, noise},
    {0},
};
