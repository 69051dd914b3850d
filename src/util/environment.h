#pragma once

#include <stdbool.h>

/* Puts `entry` first in a variable that holds a list joined by colons, unless it is already first. */
bool environment_prepend(const char *variable, const char *entry);
