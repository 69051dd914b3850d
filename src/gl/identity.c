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
    unsigned versions;
};

/* The oldest come first, for programs that keep only the start of the string. */
static const struct extension extensions[] = {
    {"GL_ARB_multisample", IN_GL},
    {"GL_ARB_multitexture", IN_GL},
    {"GL_ARB_texture_border_clamp", IN_GL},
    {"GL_ARB_texture_compression", IN_GL},
    {"GL_ARB_texture_cube_map", IN_GL},
    {"GL_ARB_texture_env_add", IN_GL},
    {"GL_ARB_texture_env_combine", IN_GL},
    {"GL_ARB_texture_env_dot3", IN_GL},
    {"GL_ARB_transpose_matrix", IN_GL},
    {"GL_EXT_abgr", IN_GL},
    {"GL_EXT_bgra", IN_GL},
    {"GL_EXT_blend_color", IN_GL},
    {"GL_EXT_blend_minmax", IN_ALL},
    {"GL_EXT_blend_subtract", IN_GL},
    {"GL_EXT_compiled_vertex_array", IN_GL},
    {"GL_EXT_copy_texture", IN_GL},
    {"GL_EXT_draw_range_elements", IN_GL},
    {"GL_EXT_packed_pixels", IN_GL},
    {"GL_EXT_rescale_normal", IN_GL},
    {"GL_EXT_separate_specular_color", IN_GL},
    {"GL_EXT_subtexture", IN_GL},
    {"GL_EXT_texture", IN_GL},
    {"GL_EXT_texture3D", IN_GL},
    {"GL_EXT_texture_edge_clamp", IN_GL},
    {"GL_EXT_texture_env_add", IN_GL},
    {"GL_EXT_texture_env_combine", IN_GL},
    {"GL_EXT_texture_env_dot3", IN_GL},
    {"GL_EXT_texture_object", IN_GL},
    {"GL_EXT_vertex_array", IN_GL},
    {"GL_SGIS_texture_edge_clamp", IN_GL},
    {"GL_SGIS_texture_lod", IN_GL},
    {"GL_ARB_depth_texture", IN_GL_1_5},
    {"GL_ARB_fragment_program", IN_GL_1_5},
    {"GL_ARB_fragment_program_shadow", IN_GL_1_5},
    {"GL_ARB_framebuffer_object", IN_GL_1_5},
    {"GL_ARB_occlusion_query", IN_GL_1_5},
    {"GL_ARB_pixel_buffer_object", IN_GL_1_5},
    {"GL_ARB_point_parameters", IN_GL_1_5},
    {"GL_ARB_point_sprite", IN_GL_1_5},
    {"GL_ARB_shadow", IN_GL_1_5},
    {"GL_ARB_texture_env_crossbar", IN_GL_1_5},
    {"GL_ARB_texture_mirrored_repeat", IN_GL_1_5},
    {"GL_ARB_texture_non_power_of_two", IN_GL_1_5},
    {"GL_ARB_texture_rectangle", IN_GL_1_5},
    {"GL_ARB_vertex_buffer_object", IN_GL_1_5},
    {"GL_ARB_vertex_program", IN_GL_1_5},
    {"GL_ARB_window_pos", IN_GL_1_5},
    {"GL_EXT_blend_equation_separate", IN_GL_1_5},
    {"GL_EXT_blend_func_separate", IN_GL_1_5},
    {"GL_EXT_fog_coord", IN_GL_1_5},
    {"GL_EXT_framebuffer_blit", IN_GL_1_5},
    {"GL_EXT_framebuffer_multisample", IN_GL_1_5},
    {"GL_EXT_framebuffer_object", IN_GL_1_5},
    {"GL_EXT_multi_draw_arrays", IN_GL_1_5},
    {"GL_EXT_packed_depth_stencil", IN_GL_1_5},
    {"GL_EXT_paletted_texture", IN_GL_1_5},
    {"GL_EXT_pixel_buffer_object", IN_GL_1_5},
    {"GL_EXT_point_parameters", IN_GL_1_5},
    {"GL_EXT_secondary_color", IN_GL_1_5},
    {"GL_EXT_shadow_funcs", IN_GL_1_5},
    {"GL_EXT_stencil_two_side", IN_GL_1_5},
    {"GL_EXT_stencil_wrap", IN_GL_1_5},
    {"GL_EXT_texture_compression_s3tc", IN_GL_1_5 | IN_ES},
    {"GL_EXT_texture_cube_map", IN_GL_1_5},
    {"GL_EXT_texture_filter_anisotropic", IN_GL_1_5 | IN_ES},
    {"GL_EXT_texture_lod_bias", IN_GL_1_5},
    {"GL_EXT_texture_rectangle", IN_GL_1_5},
    {"GL_IBM_texture_mirrored_repeat", IN_GL_1_5},
    {"GL_INGR_blend_func_separate", IN_GL_1_5},
    {"GL_KHR_debug", IN_GL_1_5 | IN_ES},
    {"GL_NV_blend_square", IN_GL_1_5},
    {"GL_NV_packed_depth_stencil", IN_GL_1_5},
    {"GL_NV_texgen_reflection", IN_GL_1_5},
    {"GL_NV_texture_rectangle", IN_GL_1_5},
    {"GL_SGIS_generate_mipmap", IN_GL_1_5},
    {"GL_SGIS_texture_border_clamp", IN_GL_1_5},
    {"GL_ARB_ES2_compatibility", IN_GL_2_1},
    {"GL_ARB_clip_control", IN_GL_2_1},
    {"GL_ARB_color_buffer_float", IN_GL_2_1},
    {"GL_ARB_copy_buffer", IN_GL_2_1},
    {"GL_ARB_depth_buffer_float", IN_GL_2_1},
    {"GL_ARB_depth_clamp", IN_GL_2_1},
    {"GL_ARB_draw_buffers", IN_GL_2_1},
    {"GL_ARB_draw_elements_base_vertex", IN_GL_2_1},
    {"GL_ARB_draw_instanced", IN_GL_2_1},
    {"GL_ARB_fragment_shader", IN_GL_2_1},
    {"GL_ARB_framebuffer_sRGB", IN_GL_2_1},
    {"GL_ARB_half_float_pixel", IN_GL_2_1},
    {"GL_ARB_half_float_vertex", IN_GL_2_1},
    {"GL_ARB_instanced_arrays", IN_GL_2_1},
    {"GL_ARB_map_buffer_range", IN_GL_2_1},
    {"GL_ARB_occlusion_query2", IN_GL_2_1},
    {"GL_ARB_sampler_objects", IN_GL_2_1},
    {"GL_ARB_shader_objects", IN_GL_2_1},
    {"GL_ARB_shader_texture_lod", IN_GL_2_1},
    {"GL_ARB_shading_language_100", IN_GL_2_1},
    {"GL_ARB_sync", IN_GL_2_1},
    {"GL_ARB_texture_float", IN_GL_2_1},
    {"GL_ARB_texture_rg", IN_GL_2_1},
    {"GL_ARB_texture_storage", IN_GL_2_1},
    {"GL_ARB_texture_swizzle", IN_GL_2_1},
    {"GL_ARB_vertex_array_bgra", IN_GL_2_1},
    {"GL_ARB_vertex_array_object", IN_GL_2_1},
    {"GL_ARB_vertex_shader", IN_GL_2_1},
    {"GL_EXT_framebuffer_sRGB", IN_GL_2_1},
    {"GL_EXT_texture_sRGB", IN_GL_2_1},
    {"GL_EXT_texture_swizzle", IN_GL_2_1},
    {"GL_EXT_discard_framebuffer", IN_ES},
    {"GL_EXT_draw_buffers", IN_ES},
    {"GL_EXT_frag_depth", IN_ES},
    {"GL_EXT_read_format_bgra", IN_ES},
    {"GL_EXT_texture_format_BGRA8888", IN_ES},
    {"GL_EXT_texture_rg", IN_ES},
    {"GL_EXT_unpack_subimage", IN_ES},
    {"GL_OES_depth24", IN_ES},
    {"GL_OES_depth_texture", IN_ES},
    {"GL_OES_element_index_uint", IN_ES},
    {"GL_OES_fbo_render_mipmap", IN_ES},
    {"GL_OES_mapbuffer", IN_ES},
    {"GL_OES_packed_depth_stencil", IN_ES},
    {"GL_OES_rgb8_rgba8", IN_ES},
    {"GL_OES_standard_derivatives", IN_ES},
    {"GL_OES_surfaceless_context", IN_ES},
    {"GL_OES_texture_float", IN_ES},
    {"GL_OES_texture_float_linear", IN_ES},
    {"GL_OES_texture_half_float", IN_ES},
    {"GL_OES_texture_half_float_linear", IN_ES},
    {"GL_OES_texture_npot", IN_ES},
    {"GL_OES_vertex_array_object", IN_ES},
    {"GL_FIREFLY_halt", IN_ALL},
    {"GL_FIREFLY_lod", IN_ALL},
    {"GL_FIREFLY_object", IN_ALL},
    {"GL_FIREFLY_vertex_unit", IN_GL_1_5},
};

struct identity {
    enum gl_version version;
    const char *version_string, *language_string;
};

static const struct identity identities[] = {
    {VERSION_GL_1_3, "1.3 Firefly " FIREFLY_VERSION, NULL},
    {VERSION_GL_1_5, "1.5 Firefly " FIREFLY_VERSION, NULL},
    {VERSION_GL_2_1, "2.1 Firefly " FIREFLY_VERSION, "1.20"},
    {VERSION_ES_2_0, "OpenGL ES 2.0 Firefly " FIREFLY_VERSION, "OpenGL ES GLSL ES 1.00"},
};

static char extension_strings[ARRAY_COUNT(identities)][EXTENSION_STRING_SIZE];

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
    for (size_t identity = 0; identity < ARRAY_COUNT(identities); identity++) {
        char *end = extension_strings[identity];
        /* The last name has a space too: programs search for a name and a space. */
        for (size_t i = 0; i < ARRAY_COUNT(extensions); i++)
            if (!hidden[i] && extensions[i].versions & identities[identity].version)
                end = stpcpy(stpcpy(end, extensions[i].name), " ");
    }
}

static const char *get_extension_string(const struct identity *identity)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_extensions);
    return extension_strings[identity - identities];
}

const char *gl_vendor_name(void) { return "Firefly"; }
const char *gl_renderer_name(void) { return "Firefly"; }

static const char *get_string(struct gl_context *context, GLenum name)
{
    const struct identity *identity = identities;
    while (identity->version != context->version)
        identity++;
    if (name == GL_SHADING_LANGUAGE_VERSION && identity->language_string)
        return identity->language_string;
    if (name == GL_PROGRAM_ERROR_STRING_ARB && gl_is(context, IN_GL))
        return context->program.error_string;
    switch (name) {
    case GL_VENDOR: return gl_vendor_name();
    case GL_RENDERER: return gl_renderer_name();
    case GL_VERSION: return identity->version_string;
    case GL_EXTENSIONS: return get_extension_string(identity);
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
