/* Built without the instruction set under test, so that it can ask first whether the CPU has it. */
#include "util/cpu.h"

enum { SKIPPED = 77 };

int simd_run_tests(void);

int main(void) { return cpu_simd_level() < NEEDED_LEVEL ? SKIPPED : simd_run_tests(); }
