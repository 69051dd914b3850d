/* Seeded random programs, with every operation and kind of control flow, and a plain evaluator for them. */
#pragma once

#include "rig.h"

enum { RANDOM_INPUT_SLOTS = 2, RANDOM_OUTPUT_SLOTS = 3, RANDOM_CONSTANT_VECTORS = 8 };

/* Makes a program, and fills rig.inputs and rig.env, with NaN, infinities and zeros among the numbers. The
 * evaluator can follow derivatives only of inputs, so `any_derivatives` is for comparing engines with each
 * other. */
struct program *random_program_create(unsigned seed, bool any_derivatives);

/* Runs the last program for one lane, with C's own arithmetic. Returns false if the lane is discarded. */
bool random_program_evaluate(int lane, float outputs[RANDOM_OUTPUT_SLOTS][4]);
