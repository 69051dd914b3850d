/* When LD_PRELOAD names libfirefly.so, its constructor names it as libglvnd's vendor. libglvnd reads its
 * variables late, and finds the library already loaded, by its soname. This may run in every process of a
 * container, so it opens no file and starts nothing. */
#include "loader/load.h"
#include "loader/select.h"
#include "util/environment.h"
#include "util/log.h"
#include "util/path.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const char preload_variable[] = "LD_PRELOAD";

/* AddressSanitizer calls this before any constructor, unless the program has its own. */
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void) { return ASAN_ALLOW_PRELOAD; }

/* A child process may start in another folder. */
static bool make_entry_absolute(const char *name, const char *folder)
{
    char path[PATH_MAX + sizeof "/libfirefly.so"];
    snprintf(path, sizeof path, "%s/libfirefly.so", folder);
    return strpbrk(path, PRELOAD_SEPARATORS) ||
           environment_replace_file(preload_variable, PRELOAD_SEPARATORS, name, path);
}

static bool select_vendor(const char *name, bool is_absolute)
{
    char folder[PATH_MAX];
    if (!loader_find_own_folder(folder))
        return true;
    if (!is_absolute && !make_entry_absolute(name, folder))
        return false;
    return loader_is_disabled() ? select_system_driver()
                                : select_firefly(folder) && path_hand_down_start_folder();
}

__attribute__((constructor)) static void start(void)
{
    Dl_info self;
    if (!dladdr(preload_variable, &self))
        return;
    const char *name = basename(self.dli_fname);
    const char *entry = environment_find_file(preload_variable, PRELOAD_SEPARATORS, name);
    if (entry && !select_vendor(name, *entry == '/'))
        log_line("out of memory: cannot choose the OpenGL driver");
}
