#include "loader/select.h"

#include "util/environment.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char glx_variable[] = "__GLX_VENDOR_LIBRARY_NAME", vendor_name[] = "firefly";
static const char egl_variable[] = "__EGL_VENDOR_LIBRARY_FILENAMES", manifest_name[] = "firefly.json";

/* libGLX takes a vendor that is named for one screen before the one that is named for all. */
static void remove_screen_vendors(void)
{
    static const char prefix[] = "__GLX_FORCE_VENDOR_LIBRARY_";
    size_t count = 0;
    while (environ && environ[count])
        count++;
    /* Backwards, since a removal moves the later entries. Removing a repeated name takes several. */
    while (count--) {
        const char *entry = environ[count];
        char name[64];
        if (entry && !strncmp(entry, prefix, strlen(prefix)) &&
            snprintf(name, sizeof name, "%.*s", (int)strcspn(entry, "="), entry) < (int)sizeof name)
            environment_set(name, NULL);
    }
}

bool select_firefly(const char *folder)
{
    char manifest[PATH_MAX + sizeof manifest_name];
    snprintf(manifest, sizeof manifest, "%s/%s", folder, manifest_name);
    remove_screen_vendors();
    return environment_set(glx_variable, vendor_name) && environment_set(egl_variable, manifest) &&
           environment_prepend("ASAN_OPTIONS", ASAN_ALLOW_PRELOAD);
}

bool select_system_driver(void)
{
    return environment_replace_file(glx_variable, "", vendor_name, NULL) &&
           environment_replace_file(egl_variable, ":", manifest_name, NULL);
}
