#include "util/path.h"

#include "util/environment.h"
#include "util/macros.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char start_folder[PATH_MAX];

static bool paths_may_be_given(void)
{
    static const char *const variables[] = {"FIREFLY_EFFECTS", "FIREFLY_REPORT", "FIREFLY_CONSTANTS",
                                            "FIREFLY_KMS_DEVICE"};
    for (size_t i = 0; i < ARRAY_COUNT(variables); i++)
        if (*(secure_getenv(variables[i]) ?: ""))
            return true;
    return false;
}

static const char *inherited_folder(void)
{
    const char *folder = secure_getenv(PATH_START_VARIABLE);
    return folder && *folder == '/' ? folder : NULL;
}

bool path_hand_down_start_folder(void)
{
    char folder[PATH_MAX];
    if (!paths_may_be_given() || inherited_folder() || !getcwd(folder, sizeof folder))
        return true;
    return environment_set(PATH_START_VARIABLE, folder);
}

static void find_start_folder(void)
{
    const char *inherited = inherited_folder();
    if (inherited)
        snprintf(start_folder, sizeof start_folder, "%s", inherited);
    else if (!getcwd(start_folder, sizeof start_folder))
        *start_folder = 0;
}

const char *path_start_folder(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_start_folder);
    return start_folder;
}

const char *path_resolve(char path[PATH_MAX], const char *name)
{
    const char *folder = *name == '/' ? "" : path_start_folder();
    /* A path that was cut short might name another file. The root is one that nothing can read or replace. */
    if (snprintf(path, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", name) >= PATH_MAX)
        snprintf(path, PATH_MAX, "/");
    return path;
}
