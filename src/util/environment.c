#include "util/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool environment_prepend(const char *variable, const char *entry)
{
    const char *rest = getenv(variable) ?: "";
    size_t first_length = strcspn(rest, ":");
    if (first_length == strlen(entry) && !strncmp(rest, entry, first_length))
        return true;
    char *list;
    if (asprintf(&list, "%s%s%s", entry, *rest ? ":" : "", rest) < 0)
        return false;
    bool done = !setenv(variable, list, 1);
    free(list);
    return done;
}
