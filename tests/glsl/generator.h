/* Seeded GLSL 1.20 whose result the specification fixes exactly.
 *
 * Every number in it is a small whole one, so no operation rounds. Variables start with values, indices are
 * in range, and no expression depends on the order in which its operands are evaluated. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Writes declarations that end with `vec4 compute(vec2 at)`, which takes a pixel's whole coordinates and
 * gives four whole numbers from 0 to 255. It reseeds support.h's random numbers. */
void generate_glsl(FILE *out, unsigned seed, bool may_discard);
