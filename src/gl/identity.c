/* What the driver says it is, and the entry points by name. */
#include "gl/context.h"
#include "gl/entry.h"
#include "util/ascii.h"
#include "util/log.h"
#include "util/settings.h"

#include <stdlib.h>

/* Old games copy the extension string into a buffer of 4096 bytes. */
enum { EXTENSION_STRING_SIZE = 4096 };

struct extension {
    const char *name;
    int version; /* the lowest FIREFLY_GL_VERSION that shows it */
};

/* The oldest come first, for programs that keep only the start of the string. */
static const struct extension extensions[] = {
    {"GL_ARB_multisample", 13},
    {"GL_ARB_multitexture", 13},
    {"GL_ARB_texture_border_clamp", 13},
    {"GL_ARB_texture_compression", 13},
    {"GL_ARB_texture_cube_map", 13},
    {"GL_ARB_texture_env_add", 13},
    {"GL_ARB_texture_env_combine", 13},
    {"GL_ARB_texture_env_dot3", 13},
    {"GL_ARB_transpose_matrix", 13},
    {"GL_EXT_abgr", 13},
    {"GL_EXT_bgra", 13},
    {"GL_EXT_blend_color", 13},
    {"GL_EXT_blend_minmax", 13},
    {"GL_EXT_blend_subtract", 13},
    {"GL_EXT_compiled_vertex_array", 13},
    {"GL_EXT_copy_texture", 13},
    {"GL_EXT_draw_range_elements", 13},
    {"GL_EXT_packed_pixels", 13},
    {"GL_EXT_rescale_normal", 13},
    {"GL_EXT_separate_specular_color", 13},
    {"GL_EXT_subtexture", 13},
    {"GL_EXT_texture", 13},
    {"GL_EXT_texture3D", 13},
    {"GL_EXT_texture_edge_clamp", 13},
    {"GL_EXT_texture_env_add", 13},
    {"GL_EXT_texture_env_combine", 13},
    {"GL_EXT_texture_env_dot3", 13},
    {"GL_EXT_texture_object", 13},
    {"GL_EXT_vertex_array", 13},
    {"GL_SGIS_texture_edge_clamp", 13},
    {"GL_SGIS_texture_lod", 13},
    {"GL_ARB_depth_texture", 15},
    {"GL_ARB_fragment_program", 15},
    {"GL_ARB_fragment_program_shadow", 15},
    {"GL_ARB_framebuffer_object", 15},
    {"GL_ARB_occlusion_query", 15},
    {"GL_ARB_pixel_buffer_object", 15},
    {"GL_ARB_point_parameters", 15},
    {"GL_ARB_point_sprite", 15},
    {"GL_ARB_shadow", 15},
    {"GL_ARB_texture_env_crossbar", 15},
    {"GL_ARB_texture_mirrored_repeat", 15},
    {"GL_ARB_texture_non_power_of_two", 15},
    {"GL_ARB_texture_rectangle", 15},
    {"GL_ARB_vertex_buffer_object", 15},
    {"GL_ARB_vertex_program", 15},
    {"GL_ARB_window_pos", 15},
    {"GL_EXT_blend_equation_separate", 15},
    {"GL_EXT_blend_func_separate", 15},
    {"GL_EXT_fog_coord", 15},
    {"GL_EXT_framebuffer_blit", 15},
    {"GL_EXT_framebuffer_multisample", 15},
    {"GL_EXT_framebuffer_object", 15},
    {"GL_EXT_multi_draw_arrays", 15},
    {"GL_EXT_packed_depth_stencil", 15},
    {"GL_EXT_paletted_texture", 15},
    {"GL_EXT_point_parameters", 15},
    {"GL_EXT_secondary_color", 15},
    {"GL_EXT_shadow_funcs", 15},
    {"GL_EXT_stencil_two_side", 15},
    {"GL_EXT_stencil_wrap", 15},
    {"GL_EXT_texture_compression_s3tc", 15},
    {"GL_EXT_texture_filter_anisotropic", 15},
    {"GL_EXT_texture_lod_bias", 15},
    {"GL_EXT_texture_rectangle", 15},
    {"GL_KHR_debug", 15},
    {"GL_NV_blend_square", 15},
    {"GL_NV_texgen_reflection", 15},
    {"GL_SGIS_generate_mipmap", 15},
    {"GL_FIREFLY_halt", 13},
    {"GL_FIREFLY_lod", 13},
    {"GL_FIREFLY_object", 13},
    {"GL_FIREFLY_vertex_unit", 15},
};

static char extension_string[EXTENSION_STRING_SIZE];

static int find_extension(const char *name, size_t length)
{
    for (size_t i = 0; i < ARRAY_COUNT(extensions); i++)
        if (ascii_spells(name, length, extensions[i].name))
            return (int)i;
    return -1;
}

static void hide_extensions(const char *names, bool *hidden)
{
    while (*(names += strspn(names, SETTINGS_SEPARATORS))) {
        size_t length = strcspn(names, SETTINGS_SEPARATORS);
        int index = find_extension(names, length);
        if (index < 0)
            log_line("FIREFLY_HIDE_EXTENSIONS has \"%.*s\", which is not among the GL extensions that "
                     "\"firefly run glxinfo\" lists",
                     (int)length, names);
        else
            hidden[index] = true;
        names += length;
    }
}

static void choose_extensions(void)
{
    const struct settings *settings = settings_get();
    bool hidden[ARRAY_COUNT(extensions)] = {0};
    if (settings->hidden_extensions)
        hide_extensions(settings->hidden_extensions, hidden);
    char *end = extension_string;
    for (size_t i = 0; i < ARRAY_COUNT(extensions); i++) {
        hidden[i] |= extensions[i].version > settings->gl_version;
        /* The last name has a space too: programs search for a name and a space. */
        if (!hidden[i])
            end = stpcpy(stpcpy(end, extensions[i].name), " ");
    }
}

static const char *get_extension_string(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_extensions);
    return extension_string;
}

const char *gl_vendor_name(void) { return "Firefly"; }
const char *gl_renderer_name(void) { return "Firefly"; }

static const char *get_string(struct gl_context *context, GLenum name)
{
    switch (name) {
    case GL_VENDOR: return gl_vendor_name();
    case GL_RENDERER: return gl_renderer_name();
    case GL_VERSION:
        return settings_get()->gl_version == 13 ? "1.3 Firefly " FIREFLY_VERSION
                                                : "1.5 Firefly " FIREFLY_VERSION;
    case GL_EXTENSIONS: return get_extension_string();
    case GL_PROGRAM_ERROR_STRING_ARB: return context->program.error_string;
    default: gl_error_enum(context, "name of a string", name); return NULL;
    }
}

const GLubyte *gl_GetString(struct gl_context *context, GLenum name)
{
    return (const GLubyte *)get_string(context, name);
}

static int compare_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const struct gl_entry *)entry)->name);
}

void *gl_get_proc_address(const char *name)
{
    const struct gl_entry *entry = bsearch(name, gl_entries, gl_entry_count, sizeof(*entry), compare_entry);
    return entry ? entry->function : NULL;
}
