/* Changing the environment. This works in a library's constructor too. False means that memory ran out. */
#pragma once

#include <stdbool.h>

/* A NULL value removes the variable. */
bool environment_set(const char *variable, const char *value);

/* These add `entry` to a list joined by colons. The first does nothing if the list starts with it already. */
bool environment_prepend(const char *variable, const char *entry);
bool environment_append(const char *variable, const char *entry);

/* In a list of paths, the first whose last component is `name`, or NULL. The rest of the list follows it. */
const char *environment_find_file(const char *variable, const char *separators, const char *name);

/* Replaces that path, if there is one. NULL removes it, and the variable too if nothing else is left. */
bool environment_replace_file(const char *variable, const char *separators, const char *name,
                              const char *path);
