#include "loader/load.h"

#include "util/log.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char driver_name[] = "libfirefly-driver.so";

bool loader_is_disabled(void)
{
    char *end;
    return strtol(secure_getenv("FIREFLY_DISABLE") ?: "", &end, 10) == 1 &&
           !end[strspn(end, SETTINGS_BLANKS)];
}

bool loader_find_own_folder(char folder[PATH_MAX])
{
    /* The library's name may be relative to a folder that the program has left. Its origin is absolute. */
    Dl_info info;
    struct link_map *map;
    char origin[PATH_MAX], path[PATH_MAX];
    if (!dladdr1(driver_name, &info, (void **)&map, RTLD_DL_LINKMAP) || dlinfo(map, RTLD_DI_ORIGIN, origin))
        return false;
    const char *slash = strrchr(map->l_name, '/');
    return snprintf(path, sizeof path, "%s/%s", origin, slash ? slash + 1 : map->l_name) < PATH_MAX &&
           realpath(path, folder) && dirname(folder);
}

bool loader_folder_has_firefly(const char *folder)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/libfirefly.so", folder) < PATH_MAX && !access(path, R_OK);
}

void *loader_open_driver(const char *folder)
{
    char path[PATH_MAX + sizeof driver_name];
    snprintf(path, sizeof path, "%s/%s", folder, driver_name);
    /* RTLD_LOCAL keeps the X libraries out of the program's look-ups. RTLD_DEEPBIND would take the driver
     * past the program's own malloc, and sanitizers refuse it. */
    void *driver = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!driver)
        log_line("cannot load the driver: %s", dlerror());
    return driver;
}

void *loader_open_own_driver(void)
{
    char folder[PATH_MAX];
    if (loader_is_disabled())
        return NULL;
    if (loader_find_own_folder(folder))
        return loader_open_driver(folder);
    log_line("cannot load the driver: its folder has been moved or removed");
    return NULL;
}
