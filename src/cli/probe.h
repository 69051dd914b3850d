#pragma once

#include <stdbool.h>

/* Makes a context through each front door, as a program would, and prints who answered or why nobody did.
 * Returns whether Firefly answered at any, and no other driver did. */
bool probe_front_doors(void);
