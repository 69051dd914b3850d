/* Finding scripts and their data, and seeing them change. */
#pragma once

#include "effects/error.h"
#include "util/file.h"

#include <limits.h>

/* The user's effects, the shipped ones, then those that XDG_DATA_DIRS has. A folder that is unknown is empty.
 */
enum { EFFECT_FOLDERS = 10 };
const char *effect_folder(int index);

/* Takes a name, or a path: anything with a slash or the ending .pss or .frag. */
bool effect_find_script(const char *name, char path[PATH_MAX], struct effect_error *error);

/* Whether the file is one GLSL shader, and not a script. */
bool effect_is_plain_shader(const char *path);

/* Looks beside the script and then in the effect folders. A name that the user gave is first tried as any
 * path of theirs would be. If there is no such file, `path` is the first place that was tried. */
void effect_find_data(const char *name, bool from_user, const char *script_path, char path[PATH_MAX]);

/* The names in the effect folders, sorted, once each, and ending with NULL. NULL when memory runs out. */
char **effect_list_names(void);
void effect_free_names(char **names);

/* Changes when the file is written, replaced or removed. */
uint64_t file_stamp(const char *path);
