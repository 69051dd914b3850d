/* Transcendental functions from plain arithmetic, so that every machine gets the same bits. */
#pragma once

#include "simd/simd.h"

/* Relative error under 2e-7. Gives 0 below 2^-126 and for NaN, and infinity from 2^128. */
ALWAYS_INLINE vf vf_exp2(vf x)
{
    x = vf_clamp(x, -127, 128);
    vf whole = vf_floor(x), f = x - whole;
    vf power = 1 + f * (0.6931530732F +
                        f * (0.2401536171F + f * (0.0558263180F + f * (0.0089893397F + f * 0.0018775767F))));
    return power * (vf)((vi_round(whole) + 127) << 23);
}

/* Of the magnitude, with absolute error under 2e-7 near 1. Zero gives -127. */
ALWAYS_INLINE vf vf_log2(vf x)
{
    /* With the mantissa in [sqrt(1/2), sqrt(2)), the series for atanh converges fast. */
    const int32_t root_half = 0x3f3504f3;
    vi bits = (vi)vf_abs(x), exponent = (bits - root_half) >> 23;
    vf mantissa = (vf)((vu)bits - ((vu)exponent << 23));
    vf t = (mantissa - 1) / (mantissa + 1), square = t * t;
    return vf_from_int(exponent) +
           t * (2.8853900818F + square * (0.9617966939F + square * (0.5770780164F + square * 0.4342559F)));
}

/* The second half of vf_pow. */
ALWAYS_INLINE vf vf_pow_from_log2(vf base, vf logarithm, vf exponent)
{
    return (vf)((vi)vf_exp2(logarithm * exponent) & ((base > 0) | (exponent == 0)));
}

/* For base >= 0. Zero to the power of zero is 1, and to any other power 0. */
ALWAYS_INLINE vf vf_pow(vf base, vf exponent) { return vf_pow_from_log2(base, vf_log2(base), exponent); }

/* The sine of x + phase * pi, for a phase of 0 or 0.5. Absolute error under 3e-7 for x within 10^4. */
ALWAYS_INLINE vf vf_sine(vf x, float phase)
{
    /* Pi is in three parts, the first two so short that their multiples are exact. */
    vf half_turns = vf_floor(x * 0.31830988618F + (phase + 0.5F)), multiple = half_turns - phase;
    vf r = x - multiple * 3.140625F - multiple * 9.67502593994140625e-4F - multiple * 1.509957990978e-7F;
    vf square = r * r;
    vf series = -0.16666657F + square * (8.3330173e-3F + square * (-1.9806615e-4F + square * 2.6000548e-6F));
    vf sine = vf_clamp(r + r * square * series, -1, 1);
    return (vf)((vu)sine ^ (vu)vi_truncate(half_turns) << 31);
}
