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

/* For base >= 0. Zero to the power of zero is 1, and to any other power 0. */
ALWAYS_INLINE vf vf_pow(vf base, vf exponent)
{
    vf power = vf_exp2(vf_log2(base) * exponent);
    return (vf)((vi)power & ((base > 0) | (exponent == 0)));
}
