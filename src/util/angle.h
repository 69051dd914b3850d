/* Sines and cosines that do not depend on the C library. */
#pragma once

struct sine_cosine {
    double sine, cosine;
};

/* Exact at multiples of 90 degrees, and otherwise within 1e-13. */
struct sine_cosine angle_sine_cosine(double degrees);
