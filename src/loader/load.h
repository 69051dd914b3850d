/* Finding and loading the driver proper. The front libraries and the command hold no part of it. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* Whether FIREFLY_DISABLE asks for the system's driver. */
bool loader_is_disabled(void);

/* The real folder of the library that holds this code. */
bool loader_find_own_folder(char folder[PATH_MAX]);

/* Whether `folder` is a driver folder: one that holds libfirefly.so. */
bool loader_folder_has_firefly(const char *folder);

/* Returns a handle for dlsym, or NULL after a line on stderr. */
void *loader_open_driver(const char *folder);

/* The driver beside this library. NULL if Firefly is disabled, or after a line on stderr. */
void *loader_open_own_driver(void);
