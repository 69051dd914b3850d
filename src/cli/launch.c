#include "cli/launch.h"

#include "cli/tools.h"
#include "loader/load.h"
#include "loader/select.h"
#include "util/environment.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/path.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *launch_driver_folder(void)
{
    static char folder[PATH_MAX];
    static const char *const places[] = {".", FIREFLY_DRIVER_FROM_COMMAND};
    char command[PATH_MAX], path[PATH_MAX];
    const char *home = realpath("/proc/self/exe", command) ? dirname(command) : ".";
    for (size_t i = 0; i < ARRAY_COUNT(places); i++)
        if (snprintf(path, sizeof path, "%s/%s", home, places[i]) < PATH_MAX && realpath(path, folder) &&
            loader_folder_has_firefly(folder))
            return folder;
    log_line("libfirefly.so is neither in %s nor in %s/%s", home, home, FIREFLY_DRIVER_FROM_COMMAND);
    return NULL;
}

const struct tools *tools_load(void)
{
    const char *folder = launch_driver_folder();
    void *driver = folder ? loader_open_driver(folder) : NULL;
    return driver ? dlsym(driver, "firefly_tools") : NULL;
}

/* Firefly goes last, since a sanitizer's runtime or a wrapper of GL expects to be first. */
static bool add_preload(const char *folder)
{
    static const char variable[] = "LD_PRELOAD", name[] = "libfirefly.so";
    char path[PATH_MAX + sizeof name];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    /* LD_PRELOAD splits at spaces, but LD_LIBRARY_PATH does not. */
    return environment_replace_file(variable, PRELOAD_SEPARATORS, name, NULL) &&
           environment_append(variable, strchr(path, ' ') ? name : path);
}

bool launch_prepare_environment(void)
{
    const char *folder = launch_driver_folder();
    if (!folder)
        return false;
    if (strpbrk(folder, ":;")) {
        log_line("the dynamic loader cannot use %s, because its name has a colon or a semicolon", folder);
        return false;
    }
    /* Either the preload or the library path is enough for GLX, so a start script may replace one. libglvnd's
     * variables are set here too, because a library may use GL before the preload's constructor has run. */
    if (environment_prepend("LD_LIBRARY_PATH", folder) && add_preload(folder) &&
        (loader_is_disabled() ? select_system_driver() : select_firefly(folder)) &&
        path_hand_down_start_folder())
        return true;
    log_line("out of memory");
    return false;
}
