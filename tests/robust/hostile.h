/* Sequences of GL calls with the worst values that a program may pass. Only its own memory is always valid.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Makes the calls that the bytes spell in a new context, and returns a hash of the picture. */
uint64_t hostile_run(const uint8_t *bytes, size_t size);
