#include "util/environment.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Bash has functions of its own with these names, which do not work before its main. */
#define FROM_LIBC(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function) ?: (function))

bool environment_set(const char *variable, const char *value)
{
    return !(value ? FROM_LIBC(setenv)(variable, value, true) : FROM_LIBC(unsetenv)(variable));
}

__attribute__((format(printf, 2, 3))) static bool set_formatted(const char *variable, const char *format, ...)
{
    char *value;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&value, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;
    bool done = environment_set(variable, value);
    free(value);
    return done;
}

bool environment_prepend(const char *variable, const char *entry)
{
    const char *list = secure_getenv(variable) ?: "";
    size_t first_length = strcspn(list, ":");
    return (first_length == strlen(entry) && !strncmp(list, entry, first_length)) ||
           set_formatted(variable, "%s%s%s", entry, *list ? ":" : "", list);
}

bool environment_append(const char *variable, const char *entry)
{
    const char *list = secure_getenv(variable) ?: "";
    return set_formatted(variable, "%s%s%s", list, *list ? ":" : "", entry);
}

const char *environment_find_file(const char *variable, const char *separators, const char *name)
{
    const char *list = secure_getenv(variable) ?: "";
    for (size_t length; *(list += strspn(list, separators)); list += length) {
        length = strcspn(list, separators);
        const char *slash = memrchr(list, '/', length), *last = slash ? slash + 1 : list;
        if (last + strlen(name) == list + length && !strncmp(last, name, strlen(name)))
            return list;
    }
    return NULL;
}

bool environment_replace_file(const char *variable, const char *separators, const char *name,
                              const char *path)
{
    const char *list = secure_getenv(variable), *entry = environment_find_file(variable, separators, name);
    if (!entry)
        return true;
    const char *rest = entry + strcspn(entry, separators);
    if (!path)
        rest += strspn(rest, separators);
    if (!path && entry == list && !*rest)
        return environment_set(variable, NULL);
    return set_formatted(variable, "%.*s%s%s", (int)(entry - list), list, path ?: "", rest);
}
