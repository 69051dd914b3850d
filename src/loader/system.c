#include "loader/system.h"

#include "loader/load.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Any Firefly would only hand the call on again. */
static void *open_unless_firefly(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    char origin[PATH_MAX];
    if (library && (dlinfo(library, RTLD_DI_ORIGIN, origin) || loader_folder_has_firefly(origin))) {
        dlclose(library);
        return NULL;
    }
    return library;
}

/* A JSON library would be loaded into every process, for the sake of one string. */
static void *open_manifest_library(const char *manifest)
{
    static const char key[] = "\"library_path\"";
    char text[4096] = "", name[1024], path[PATH_MAX];
    FILE *file = fopen(manifest, "re");
    if (!file)
        return NULL;
    const char *member = fread(text, 1, sizeof text - 1, file) ? strstr(text, key) : NULL;
    fclose(file);
    if (!member || sscanf(member + strlen(key), " : \"%1023[^\"]", name) != 1)
        return NULL;
    if (*name == '/' || !strchr(name, '/'))
        return open_unless_firefly(name);
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(manifest) - manifest), manifest, name);
    return open_unless_firefly(path);
}

void *system_open_egl_vendor(void)
{
    if (strchr(secure_getenv("__EGL_VENDOR_LIBRARY_FILENAMES") ?: "", ':'))
        return NULL;
    const char *folders =
        secure_getenv("__EGL_VENDOR_LIBRARY_DIRS") ?: "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d";
    void *library = NULL;
    while (!library && *(folders += strspn(folders, ":"))) {
        char pattern[PATH_MAX];
        int length = (int)strcspn(folders, ":");
        snprintf(pattern, sizeof pattern, "%.*s/*.json", length, folders);
        folders += length;
        glob_t manifests = {0};
        glob(pattern, 0, NULL, &manifests);
        for (size_t i = 0; !library && i < manifests.gl_pathc; i++)
            library = open_manifest_library(manifests.gl_pathv[i]);
        globfree(&manifests);
    }
    return library;
}

void *system_open_osmesa(void)
{
    /* The bare name would find Firefly's library, which is loaded, so each folder of the path is tried. */
    void *program = dlopen(NULL, RTLD_LAZY), *library = NULL;
    Dl_serinfo size, *search;
    if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) || !(search = malloc(size.dls_size)))
        return NULL;
    *search = size;
    unsigned count = dlinfo(program, RTLD_DI_SERINFO, search) ? 0 : search->dls_cnt;
    for (const Dl_serpath *folder = search->dls_serpath; !library && count--; folder++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/libOSMesa.so.8", folder->dls_name);
        library = open_unless_firefly(path);
    }
    free(search);
    return library;
}
