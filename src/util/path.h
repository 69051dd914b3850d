#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* Spells `name` so that it means the same file after a change of folder. The file need not exist. */
static inline bool path_make_absolute(char path[PATH_MAX], const char *name)
{
    char folder[PATH_MAX] = "";
    return (*name == '/' || getcwd(folder, sizeof folder)) &&
           snprintf(path, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", name) < PATH_MAX;
}
