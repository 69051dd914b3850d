#include "cli/launch.h"

#include "util/environment.h"
#include "util/log.h"
#include "util/macros.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool driver_path(char path[PATH_MAX], const char *folder)
{
    return snprintf(path, PATH_MAX, "%s/libfirefly.so", folder) < PATH_MAX && !access(path, R_OK);
}

const char *launch_driver_folder(void)
{
    static char folder[PATH_MAX];
    static const char *const places[] = {".", FIREFLY_DRIVER_FROM_COMMAND};
    char command[PATH_MAX], path[PATH_MAX];
    const char *home = realpath("/proc/self/exe", command) ? dirname(command) : ".";
    for (size_t i = 0; i < ARRAY_COUNT(places); i++)
        if (snprintf(path, sizeof path, "%s/%s", home, places[i]) < PATH_MAX && realpath(path, folder) &&
            driver_path(path, folder))
            return folder;
    log_line("libfirefly.so is neither in %s nor in %s/%s", home, home, FIREFLY_DRIVER_FROM_COMMAND);
    return NULL;
}

bool launch_prepare_environment(void)
{
    const char *folder = launch_driver_folder();
    char path[PATH_MAX];
    if (!folder || !driver_path(path, folder))
        return false;
    if (strpbrk(folder, ":;")) {
        log_line("the dynamic loader cannot use %s, because its name has a colon or a semicolon", folder);
        return false;
    }
    /* LD_PRELOAD splits at spaces, but LD_LIBRARY_PATH, which also supplies OSMesa, does not. */
    if (environment_prepend("LD_LIBRARY_PATH", folder) &&
        environment_prepend("LD_PRELOAD", strchr(path, ' ') ? "libfirefly.so" : path))
        return true;
    log_line("out of memory");
    return false;
}
