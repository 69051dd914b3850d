/* Lists the active uniforms, and finds them by name. */
#include "compiler/glsl/link/linker.h"

#include <stdlib.h>

struct listing {
    struct glsl_linker *linker;
    const struct glsl_global *global;
    LIST(struct glsl_uniform) uniforms;
    int locations;
};

static void add_uniform(struct listing *listing, const char *name, const struct glsl_type *type, int offset)
{
    struct glsl_uniform uniform = {
        .name = glsl_keep_text(listing->linker, name),
        .shape = glsl_without_array(type)->shape,
        .is_array = glsl_is_array(type),
        .count = glsl_is_array(type) ? type->length : 1,
        .location = -1,
    };
    if (!listing->global->variable.builtin) {
        uniform.location = listing->locations;
        listing->locations += uniform.count;
    }
    for (int stage = 0; stage < PROGRAM_STAGE_COUNT; stage++)
        uniform.offsets[stage] =
            listing->global->offsets[stage] < 0 ? -1 : listing->global->offsets[stage] + offset;
    GLSL_APPEND(listing->linker->session, listing->uniforms, uniform);
}

static void add_members(struct listing *listing, const char *name, const struct glsl_type *type, int offset)
{
    struct glsl_session *session = listing->linker->session;
    if (glsl_without_array(type)->shape.base != GLSL_STRUCT) {
        add_uniform(listing, name, type, offset);
        return;
    }
    for (int i = 0; i < type->length; i++) {
        if (glsl_is_array(type))
            add_members(listing, glsl_format(session, "%s[%d]", name, i), type->element,
                        offset + i * type->element->size);
        else
            add_members(listing, glsl_format(session, "%s.%s", name, type->fields[i].name),
                        type->fields[i].type, offset + type->fields[i].offset);
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct glsl_uniform *const *)a)->name,
                  (*(const struct glsl_uniform *const *)b)->name);
}

void glsl_list_uniforms(struct glsl_linker *linker)
{
    struct listing listing = {.linker = linker};
    for (int stage = 0; stage < PROGRAM_STAGE_COUNT; stage++) {
        for (int i = 0; i < linker->stages[stage].globals.count; i++) {
            listing.global = linker->stages[stage].globals.items[i];
            if (listing.global->active)
                add_members(&listing, listing.global->variable.name, listing.global->variable.type, 0);
        }
    }
    int count = listing.uniforms.count;
    struct glsl_uniform *uniforms = glsl_keep(linker, count * sizeof *uniforms);
    const struct glsl_uniform **sorted = glsl_keep(linker, count * sizeof *sorted);
    int *owners = glsl_keep(linker, listing.locations * sizeof *owners);
    for (int i = 0; i < count; i++) {
        uniforms[i] = listing.uniforms.items[i];
        sorted[i] = &uniforms[i];
        for (int element = 0; uniforms[i].location >= 0 && element < uniforms[i].count; element++)
            owners[uniforms[i].location + element] = i;
    }
    qsort(sorted, count, sizeof *sorted, compare_names);

    struct glsl_program *program = linker->program;
    program->uniforms = uniforms;
    program->uniform_count = count;
    program->uniforms_by_name = sorted;
    program->location_uniforms = owners;
    program->location_count = listing.locations;
}

struct wanted_name {
    const char *text;
    size_t length;
};

static int compare_with_wanted(const void *key, const void *item)
{
    const struct wanted_name *wanted = key;
    const char *name = (*(const struct glsl_uniform *const *)item)->name;
    int order = strncmp(wanted->text, name, wanted->length);
    return order ? order : -(name[wanted->length] != 0);
}

/* The number in "[12]", which must be written as the linker would write it. -1 if it is not. */
static int subscript(const char *text)
{
    size_t digits = strspn(text + 1, "0123456789");
    if (!digits || digits > 9 || strcmp(text + 1 + digits, "]") != 0 || (text[1] == '0' && digits > 1))
        return -1;
    return (int)strtol(text + 1, NULL, 10);
}

int glsl_uniform_location(const struct glsl_program *program, const char *name)
{
    const char *bracket = strrchr(name, '[');
    int element = bracket ? subscript(bracket) : -1;
    struct wanted_name wanted = {name, element < 0 ? strlen(name) : (size_t)(bracket - name)};
    const struct glsl_uniform *const *found =
        !program->uniform_count ? NULL
                                : bsearch(&wanted, program->uniforms_by_name, program->uniform_count,
                                          sizeof *found, compare_with_wanted);
    if (!found || (*found)->location < 0 || element >= ((*found)->is_array ? (*found)->count : 0))
        return -1;
    return (*found)->location + MAX(element, 0);
}
