#include "util/angle.h"

#include <math.h>

/* Alternating reciprocals of the odd and of the even factorials. */
static const double sine_series[8] = {1,
                                      -1.0 / 6,
                                      1.0 / 120,
                                      -1.0 / 5040,
                                      1.0 / 362880,
                                      -1.0 / 39916800,
                                      1.0 / 6227020800,
                                      -1.0 / 1307674368000};
static const double cosine_series[8] = {1,           -1.0 / 2,       1.0 / 24,        -1.0 / 720,
                                        1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200};

/* In pairs, which do not wait for each other. */
static inline double evaluate(const double c[8], double x)
{
    double square = x * x;
    return (c[0] + c[1] * x) + (c[2] + c[3] * x) * square +
           ((c[4] + c[5] * x) + (c[6] + c[7] * x) * square) * (square * square);
}

struct sine_cosine angle_sine_cosine(double degrees)
{
    if (!isfinite(degrees))
        return (struct sine_cosine){NAN, NAN};

    /* The reduction to 45 degrees either way is exact, and there the Taylor series are short. */
    if (fabs(degrees) > 1e9)
        degrees = fmod(degrees, 360);
    int quadrant = (int)(degrees * (1.0 / 90) + copysign(0.5, degrees));
    double x = (degrees - 90.0 * quadrant) * (M_PI / 180), square = x * x;
    double sine = x * evaluate(sine_series, square), cosine = evaluate(cosine_series, square);

    switch (quadrant & 3) {
    case 0: return (struct sine_cosine){sine, cosine};
    case 1: return (struct sine_cosine){cosine, -sine};
    case 2: return (struct sine_cosine){-sine, -cosine};
    default: return (struct sine_cosine){-cosine, sine};
    }
}
