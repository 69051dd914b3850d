/* A relative path in a setting is taken from the start folder: the one in which the setting was given. Games
 * often change folder before they draw, or start through a script that does. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Hands the start folder down to the processes that use the settings. */
#define PATH_START_VARIABLE "FIREFLY_START_FOLDER"

/* If the environment has a setting that may hold a path, makes the current folder the start folder of this
 * process and its children. An inherited one is kept. Returns false if memory ran out. */
bool path_hand_down_start_folder(void);

/* The folder that was handed down, or else the current one at the first call. Empty if that is unknown. */
const char *path_start_folder(void);

/* Fills `path` with `name` as taken from the start folder, and returns it. The file need not exist. */
const char *path_resolve(char path[PATH_MAX], const char *name);
