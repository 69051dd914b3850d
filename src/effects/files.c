#include "effects/files.h"

#include "util/ascii.h"
#include "util/macros.h"
#include "util/path.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { USER_FOLDER, SHIPPED_FOLDER, FIRST_SYSTEM_FOLDER };

static const char script_ending[] = ".pss", shader_ending[] = ".frag";
static char folders[EFFECT_FOLDERS][PATH_MAX];

/* Returns true if the result exists. */
static bool join(char path[PATH_MAX], const char *folder, int length, const char *name)
{
    return snprintf(path, PATH_MAX, "%.*s/%s", length, folder, name) < PATH_MAX && !access(path, F_OK);
}

/* The folder of the library or command that holds this code. */
static bool find_origin(char origin[PATH_MAX])
{
    Dl_info info;
    struct link_map *map;
    if (!dladdr1(folders, &info, (void **)&map, RTLD_DL_LINKMAP))
        return false;
    if (*map->l_name)
        return !dlinfo(map, RTLD_DI_ORIGIN, origin);
    return realpath("/proc/self/exe", origin);
}

/* The build tree, like an installation, has the shipped folder under one of the code's ancestors. */
static void find_shipped_folder(char path[PATH_MAX])
{
    char origin[PATH_MAX], real[PATH_MAX];
    if (find_origin(origin) && realpath(origin, real))
        for (const char *end = strchr(real, 0); end; end = memrchr(real, '/', end - real))
            if (join(path, real, (int)(end - real), FIREFLY_EFFECTS_FOLDER))
                return;
    *path = 0;
}

/* These come after the shipped folder, or a build would run the effects of an older, installed Firefly. */
static void find_system_folders(void)
{
    const char *list = secure_getenv("XDG_DATA_DIRS");
    if (!list || !*list)
        list = "/usr/local/share:/usr/share";
    char path[PATH_MAX];
    for (int count = FIRST_SYSTEM_FOLDER; count < EFFECT_FOLDERS && *(list += strspn(list, ":"));) {
        int length = (int)strcspn(list, ":");
        if (*list == '/' && join(path, list, length, "firefly/effects") &&
            strcmp(path, folders[SHIPPED_FOLDER]) != 0)
            memcpy(folders[count++], path, sizeof path);
        list += length;
    }
}

static void find_folders(void)
{
    const char *data = secure_getenv("XDG_DATA_HOME"), *home = secure_getenv("HOME");
    if (data && *data == '/')
        join(folders[USER_FOLDER], data, PATH_MAX, "firefly/effects");
    else if (home && *home)
        join(folders[USER_FOLDER], home, PATH_MAX, ".local/share/firefly/effects");
    find_shipped_folder(folders[SHIPPED_FOLDER]);
    find_system_folders();
}

const char *effect_folder(int index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_folders);
    return folders[index];
}

static bool find_in_folders(const char *name, char path[PATH_MAX])
{
    for (int i = 0; i < EFFECT_FOLDERS; i++)
        if (*effect_folder(i) && join(path, effect_folder(i), PATH_MAX, name))
            return true;
    return false;
}

/* No shell expands a ~ inside quotes. */
static bool find_users_path(const char *name, char path[PATH_MAX])
{
    const char *home = secure_getenv("HOME");
    if (home && !strncmp(name, "~/", 2))
        return join(path, home, PATH_MAX, name + 2);
    return !access(path_resolve(path, name), F_OK);
}

static bool fail_with_names(const char *name, struct effect_error *error)
{
    char known[sizeof error->text / 2] = "", **names = effect_list_names();
    for (size_t i = 0, used = 0; names && names[i] && used < sizeof known; i++)
        used += snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", names[i]);
    effect_free_names(names);
    return effect_fail(error, "there is no effect \"%s\"; the effects are: %s", name,
                       *known ? known : "none");
}

/* Letter case does not matter, unless it is all that tells two files apart. */
static bool find_named_script(const char *folder, const char *file, char path[PATH_MAX])
{
    if (join(path, folder, PATH_MAX, file))
        return true;
    DIR *entries = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; entries && !found && (entry = readdir(entries));)
        found = ascii_same(entry->d_name, file) && join(path, folder, PATH_MAX, entry->d_name);
    if (entries)
        closedir(entries);
    return found;
}

bool effect_is_plain_shader(const char *path) { return ascii_ends_with(path, shader_ending); }

static bool has_effect_ending(const char *name)
{
    return ascii_ends_with(name, script_ending) || effect_is_plain_shader(name);
}

bool effect_find_script(const char *name, char path[PATH_MAX], struct effect_error *error)
{
    if (strchr(name, '/') || has_effect_ending(name))
        return find_users_path(name, path) || (!strchr(name, '/') && find_in_folders(name, path)) ||
               effect_fail(error, "cannot read %s: %s", name, strerror(ENOENT));
    char script[NAME_MAX + 2], shader[NAME_MAX + 2];
    snprintf(script, sizeof script, "%s%s", name, script_ending);
    snprintf(shader, sizeof shader, "%s%s", name, shader_ending);
    /* All scripts come first, so that a script's own shader file of the same name never hides one. */
    for (int i = 0; i < 2 * EFFECT_FOLDERS; i++) {
        const char *folder = effect_folder(i % EFFECT_FOLDERS);
        if (*folder && find_named_script(folder, i < EFFECT_FOLDERS ? script : shader, path))
            return true;
    }
    return fail_with_names(name, error);
}

static bool find_beside(const char *name, const char *script_path, char path[PATH_MAX])
{
    const char *slash = strrchr(script_path, '/');
    return slash ? join(path, script_path, (int)(slash - script_path), name) : join(path, ".", 1, name);
}

void effect_find_data(const char *name, bool from_user, const char *script_path, char path[PATH_MAX])
{
    bool rooted = *name == '/' || !strncmp(name, "~/", 2);
    if (((from_user || rooted) && find_users_path(name, path)) || rooted ||
        find_beside(name, script_path, path) || find_in_folders(name, path))
        return;
    if (from_user)
        find_users_path(name, path);
    else
        find_beside(name, script_path, path);
}

static int is_script(const struct dirent *entry)
{
    return *entry->d_name != '.' && has_effect_ending(entry->d_name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **effect_list_names(void)
{
    struct dirent **entries[EFFECT_FOLDERS] = {0};
    int counts[EFFECT_FOLDERS], total = 0, used = 0;
    for (int i = 0; i < EFFECT_FOLDERS; i++) {
        int count = scandir(effect_folder(i), &entries[i], is_script, NULL);
        total += counts[i] = MAX(count, 0);
    }
    char **names = calloc(total + 1, sizeof *names);
    for (int i = 0; i < EFFECT_FOLDERS; i++) {
        for (int k = 0; k < counts[i]; k++) {
            char *name = entries[i][k]->d_name;
            *strrchr(name, '.') = 0;
            if (names)
                used += (names[used] = strdup(name)) != NULL;
            free(entries[i][k]);
        }
        free(entries[i]);
    }
    if (!names)
        return NULL;
    qsort(names, used, sizeof *names, compare_names);
    for (int i = 0, kept = 0; i < used; i++) {
        char *name = names[i];
        names[i] = NULL;
        if (kept && !strcmp(name, names[kept - 1]))
            free(name);
        else
            names[kept++] = name;
    }
    return names;
}

void effect_free_names(char **names)
{
    for (char **name = names; name && *name; name++)
        free(*name);
    free(names);
}

uint64_t file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return 0;
    int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return XXH3_64bits(facts, sizeof facts);
}
