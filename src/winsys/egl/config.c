#include "util/macros.h"
#include "util/settings.h"
#include "winsys/egl/egl.h"

static int own_value(const struct gl_config *gl, int name)
{
    const struct egl_config *config = (const struct egl_config *)gl;
    const struct egl_platform *platform = config->display->platform;
    switch (name) {
    case EGL_CONFIG_ID: return config->id;
    case EGL_NATIVE_VISUAL_ID: return config->display->native_visual;
    case EGL_NATIVE_VISUAL_TYPE: return config->display->native_visual_type;
    case EGL_RENDERABLE_TYPE:
    case EGL_CONFORMANT: return EGL_OPENGL_BIT | (gl_api_version(API_OPENGL_ES) ? EGL_OPENGL_ES2_BIT : 0);
    case EGL_NATIVE_RENDERABLE: return platform && platform->create_pixmap;
    default:
        return EGL_PBUFFER_BIT | EGL_SWAP_BEHAVIOR_PRESERVED_BIT |
               (platform && platform->create_window ? EGL_WINDOW_BIT : 0) |
               (platform && platform->create_pixmap ? EGL_PIXMAP_BIT : 0);
    }
}

enum { ANY = CONFIG_DONT_CARE };

static const struct config_rule rule_list[] = {
    {EGL_CONFIG_ID, MATCH_EXACT, ANY, CONFIG_OWN, 0},
    {EGL_SURFACE_TYPE, MATCH_MASK, EGL_WINDOW_BIT, CONFIG_OWN, 0},
    {EGL_NATIVE_VISUAL_ID, MATCH_ANY, ANY, CONFIG_OWN, 0},
    {EGL_NATIVE_VISUAL_TYPE, MATCH_EXACT, ANY, CONFIG_OWN, 0},
    {EGL_NATIVE_RENDERABLE, MATCH_EXACT, ANY, CONFIG_OWN, 0},
    {EGL_BUFFER_SIZE, MATCH_AT_LEAST, 0, CONFIG_BUFFER_BITS, 0},
    {EGL_RED_SIZE, MATCH_AT_LEAST, 0, CONFIG_FIXED, 8},
    {EGL_GREEN_SIZE, MATCH_AT_LEAST, 0, CONFIG_FIXED, 8},
    {EGL_BLUE_SIZE, MATCH_AT_LEAST, 0, CONFIG_FIXED, 8},
    {EGL_ALPHA_SIZE, MATCH_AT_LEAST, 0, CONFIG_ALPHA_BITS, 0},
    {EGL_DEPTH_SIZE, MATCH_AT_LEAST, 0, CONFIG_DEPTH_BITS, 0},
    {EGL_STENCIL_SIZE, MATCH_AT_LEAST, 0, CONFIG_STENCIL_BITS, 0},
    {EGL_SAMPLE_BUFFERS, MATCH_AT_LEAST, 0, CONFIG_SAMPLE_BUFFERS, 0},
    {EGL_SAMPLES, MATCH_AT_LEAST, 0, CONFIG_SAMPLES, 0},
    {EGL_RENDERABLE_TYPE, MATCH_MASK, ANY, CONFIG_OWN, 0},
    {EGL_CONFORMANT, MATCH_MASK, 0, CONFIG_OWN, 0},
    {EGL_COLOR_BUFFER_TYPE, MATCH_EXACT, EGL_RGB_BUFFER, CONFIG_FIXED, EGL_RGB_BUFFER},
    {EGL_LUMINANCE_SIZE, MATCH_AT_LEAST, 0, CONFIG_FIXED, 0},
    {EGL_ALPHA_MASK_SIZE, MATCH_AT_LEAST, 0, CONFIG_FIXED, 0},
    {EGL_BIND_TO_TEXTURE_RGB, MATCH_EXACT, ANY, CONFIG_FIXED, EGL_FALSE},
    {EGL_BIND_TO_TEXTURE_RGBA, MATCH_EXACT, ANY, CONFIG_FIXED, EGL_FALSE},
    {EGL_CONFIG_CAVEAT, MATCH_EXACT, ANY, CONFIG_FIXED, EGL_NONE},
    {EGL_LEVEL, MATCH_EXACT, 0, CONFIG_FIXED, 0},
    {EGL_MAX_PBUFFER_WIDTH, MATCH_ANY, ANY, CONFIG_FIXED, PIPE_MAX_IMAGE_SIZE},
    {EGL_MAX_PBUFFER_HEIGHT, MATCH_ANY, ANY, CONFIG_FIXED, PIPE_MAX_IMAGE_SIZE},
    {EGL_MAX_PBUFFER_PIXELS, MATCH_ANY, ANY, CONFIG_FIXED, PIPE_MAX_IMAGE_TEXELS},
    {EGL_MIN_SWAP_INTERVAL, MATCH_EXACT, ANY, CONFIG_FIXED, 0},
    {EGL_MAX_SWAP_INTERVAL, MATCH_EXACT, ANY, CONFIG_FIXED, SETTINGS_MAX_SWAP_INTERVAL},
    {EGL_TRANSPARENT_TYPE, MATCH_EXACT, EGL_NONE, CONFIG_FIXED, EGL_NONE},
    {EGL_TRANSPARENT_RED_VALUE, MATCH_ANY, ANY, CONFIG_FIXED, 0},
    {EGL_TRANSPARENT_GREEN_VALUE, MATCH_ANY, ANY, CONFIG_FIXED, 0},
    {EGL_TRANSPARENT_BLUE_VALUE, MATCH_ANY, ANY, CONFIG_FIXED, 0},
};
_Static_assert(ARRAY_COUNT(rule_list) <= CONFIG_MAX_RULES, "a request must hold every rule");

static const struct config_rules rules = {rule_list, ARRAY_COUNT(rule_list), EGL_CONFIG_ID, own_value};

/* EGL has no attribute for double buffering or accumulation. An unused buffer costs nothing, so they come
 * with the rest. */
void egl_configs_init(struct egl_display *display)
{
    for (int i = 0; i < CONFIG_COUNT; i++) {
        struct gl_config gl = config_at(i);
        if (gl.double_buffered && gl.accum == gl.stencil) {
            display->configs[display->config_count] =
                (struct egl_config){gl, display, display->config_count + 1};
            display->config_count++;
        }
    }
}

const struct egl_config *egl_config_find(struct egl_display *display, EGLConfig handle)
{
    for (int i = 0; i < display->config_count; i++)
        if (handle == &display->configs[i])
            return handle;
    return egl_fail(EGL_BAD_CONFIG);
}

/* A NULL request matches all. */
static EGLBoolean list_configs(struct egl_display *display, const struct config_request *request,
                               EGLConfig *configs, EGLint capacity, EGLint *count)
{
    if (!count)
        return egl_finish(EGL_BAD_PARAMETER);
    *count = 0;
    for (int i = 0; i < display->config_count && (!configs || *count < capacity); i++) {
        if (request && !config_request_matches(request, &display->configs[i].gl))
            continue;
        if (configs)
            configs[*count] = &display->configs[i];
        ++*count;
    }
    return egl_finish(EGL_SUCCESS);
}

EGLBoolean egl_get_configs(EGLDisplay handle, EGLConfig *configs, EGLint capacity, EGLint *count)
{
    struct egl_display *display = egl_display_ready(handle);
    return display && list_configs(display, NULL, configs, capacity, count);
}

/* Desktop programs leave OpenGL ES 1 as the default, or even name it, because Mesa's configs serve every API.
 * So that bit is ignored. A program that does mean it is refused when it creates a context. */
static EGLint required_apis(EGLint apis)
{
    if (apis != EGL_DONT_CARE && apis & (EGL_OPENGL_ES2_BIT | EGL_OPENGL_ES3_BIT))
        context_version_offered("OpenGL ES", apis & EGL_OPENGL_ES3_BIT ? 3 : 2, 0);
    return apis == EGL_DONT_CARE ? apis : apis & ~EGL_OPENGL_ES_BIT;
}

static bool in_range(EGLint name, EGLint value)
{
    enum {
        SURFACE_BITS = EGL_PBUFFER_BIT | EGL_PIXMAP_BIT | EGL_WINDOW_BIT | EGL_VG_COLORSPACE_LINEAR_BIT |
                       EGL_VG_ALPHA_FORMAT_PRE_BIT | EGL_MULTISAMPLE_RESOLVE_BOX_BIT |
                       EGL_SWAP_BEHAVIOR_PRESERVED_BIT,
        API_BITS =
            EGL_OPENGL_ES_BIT | EGL_OPENVG_BIT | EGL_OPENGL_ES2_BIT | EGL_OPENGL_BIT | EGL_OPENGL_ES3_BIT,
    };
    if (value == EGL_DONT_CARE)
        return name != EGL_LEVEL && name != EGL_MATCH_NATIVE_PIXMAP;
    switch (name) {
    case EGL_BIND_TO_TEXTURE_RGB:
    case EGL_BIND_TO_TEXTURE_RGBA:
    case EGL_NATIVE_RENDERABLE:
    case EGL_SAMPLE_BUFFERS: return value == 0 || value == 1;
    case EGL_COLOR_BUFFER_TYPE: return value == EGL_RGB_BUFFER || value == EGL_LUMINANCE_BUFFER;
    case EGL_CONFIG_CAVEAT:
        return value == EGL_NONE || value == EGL_SLOW_CONFIG || value == EGL_NON_CONFORMANT_CONFIG;
    case EGL_TRANSPARENT_TYPE: return value == EGL_NONE || value == EGL_TRANSPARENT_RGB;
    case EGL_SURFACE_TYPE: return !(value & ~SURFACE_BITS);
    case EGL_RENDERABLE_TYPE:
    case EGL_CONFORMANT: return !(value & ~API_BITS);
    case EGL_LEVEL:
    case EGL_MATCH_NATIVE_PIXMAP:
    case EGL_NATIVE_VISUAL_ID:
    case EGL_NATIVE_VISUAL_TYPE: return true;
    default: return value >= 0;
    }
}

EGLBoolean egl_choose_config(EGLDisplay handle, const EGLint *attributes, EGLConfig *configs, EGLint capacity,
                             EGLint *count)
{
    struct egl_display *display = egl_display_ready(handle);
    if (!display)
        return EGL_FALSE;
    struct config_request request;
    config_request_init(&request, &rules);
    bool wants_window = true;
    for (; attributes && *attributes != EGL_NONE; attributes += 2) {
        EGLint name = attributes[0], value = attributes[1];
        if (!in_range(name, value))
            return egl_finish(EGL_BAD_ATTRIBUTE);
        if (name == EGL_RENDERABLE_TYPE)
            value = required_apis(value);
        if (name == EGL_SURFACE_TYPE)
            wants_window = value & EGL_WINDOW_BIT;
        /* Every config suits every pixmap that any does. */
        if (name != EGL_MATCH_NATIVE_PIXMAP && !config_request_set(&request, name, value))
            return egl_finish(EGL_BAD_ATTRIBUTE);
    }
    if (!wants_window || display->native_visual_type == EGL_NONE)
        config_request_set(&request, EGL_NATIVE_VISUAL_TYPE, EGL_DONT_CARE);
    return list_configs(display, &request, configs, capacity, count);
}

EGLBoolean egl_get_config_attrib(EGLDisplay handle, EGLConfig config_handle, EGLint name, EGLint *value)
{
    struct egl_display *display = egl_display_ready(handle);
    const struct egl_config *config = display ? egl_config_find(display, config_handle) : NULL;
    if (config && !value)
        return egl_finish(EGL_BAD_PARAMETER);
    return config &&
           egl_finish(config_get(&rules, &config->gl, name, value) ? EGL_SUCCESS : EGL_BAD_ATTRIBUTE);
}
