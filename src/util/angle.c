#include "util/angle.h"

#include <math.h>

struct sine_cosine angle_sine_cosine(double degrees)
{
    if (!isfinite(degrees))
        return (struct sine_cosine){NAN, NAN};

    /* The reduction to 45 degrees either way is exact, and there the Taylor series are short. */
    if (fabs(degrees) > 1e9)
        degrees = fmod(degrees, 360);
    int quadrant = (int)(degrees / 90 + copysign(0.5, degrees));
    double x = (degrees - 90.0 * quadrant) * (M_PI / 180), square = x * x, sine = 1, cosine = 1;
#pragma GCC unroll 7
    for (int power = 14; power > 0; power -= 2) {
        sine = 1 - sine * (square * (1.0 / (power * (power + 1))));
        cosine = 1 - cosine * (square * (1.0 / (power * (power - 1))));
    }
    sine *= x;

    switch (quadrant & 3) {
    case 0: return (struct sine_cosine){sine, cosine};
    case 1: return (struct sine_cosine){cosine, -sine};
    case 2: return (struct sine_cosine){-sine, -cosine};
    default: return (struct sine_cosine){-cosine, sine};
    }
}
