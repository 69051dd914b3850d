/* The environment variables that put a process, and those that it starts, on Firefly. */
#pragma once

#include <stdbool.h>

#define PRELOAD_SEPARATORS " :"

/* Lets a program that uses AddressSanitizer start although another library comes before its runtime. That is
 * safe here, because Firefly replaces no function. */
#define ASAN_ALLOW_PRELOAD "verify_asan_link_order=0"

/* Names the Firefly in `folder` as libglvnd's only vendor. Returns false if memory ran out. */
bool select_firefly(const char *folder);

/* Takes Firefly out of libglvnd's variables, and leaves any other vendor that they name. */
bool select_system_driver(void);
