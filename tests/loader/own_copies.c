/* Gives a program its own functions with the names of some that the driver uses. The driver must take the
 * allocator, and none of the others. At exit, the program loads a plug-in. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define FORBID(name)                                                                                         \
    EXPORTED void name(void);                                                                                \
    void name(void) { abort(); }

FORBID(XXH3_64bits)
FORBID(drmIoctl)
FORBID(json_object_new_object)
FORBID(json_tokener_new)

static atomic_bool driver_allocated;

void *__libc_calloc(size_t nmemb, size_t size);

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    Dl_info caller;
    if (!driver_allocated && dladdr(__builtin_return_address(0), &caller) &&
        strstr(caller.dli_fname, "libfirefly-driver"))
        driver_allocated = true;
    return __libc_calloc(nmemb, size);
}

__attribute__((destructor)) static void load_plugin(void)
{
    void *plugin = dlopen("libjson-c.so.5", RTLD_NOW);
    const char *(*describe)(void) = plugin ? dlsym(plugin, "plugin_describe") : NULL;
    printf("%s, %s\n", describe ? describe() : "another json-c",
           driver_allocated ? "own malloc" : "another malloc");
}
