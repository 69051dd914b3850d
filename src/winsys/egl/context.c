#include "util/macros.h"
#include "util/settings.h"
#include "winsys/egl/egl.h"

struct context *egl_current_context(void)
{
    struct context *context = context_current();
    return context && context->door == CONTEXT_EGL ? context : NULL;
}

struct context_request {
    enum gl_api api;
    int major, minor, flags, reset_strategy;
};

static EGLint set_flag(struct context_request *request, int flag, EGLint value)
{
    request->flags = value ? request->flags | flag : request->flags & ~flag;
    return value == EGL_TRUE || value == EGL_FALSE ? EGL_SUCCESS : EGL_BAD_ATTRIBUTE;
}

static EGLint set_attribute(struct context_request *request, EGLint name, EGLint value)
{
    enum {
        KNOWN_FLAGS = EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR | EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR |
                      EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR
    };
    bool only_for_desktop = name == EGL_CONTEXT_OPENGL_PROFILE_MASK ||
                            name == EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE ||
                            (name == EGL_CONTEXT_FLAGS_KHR && value & ~EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR);
    if (only_for_desktop && request->api != API_OPENGL)
        return EGL_BAD_ATTRIBUTE;
    switch (name) {
    case EGL_CONTEXT_MAJOR_VERSION: request->major = value; return EGL_SUCCESS;
    case EGL_CONTEXT_MINOR_VERSION: request->minor = value; return EGL_SUCCESS;
    case EGL_CONTEXT_OPENGL_PROFILE_MASK: return EGL_SUCCESS; /* ignored below version 3.2 */
    case EGL_CONTEXT_FLAGS_KHR:
        request->flags |= value;
        return value & ~KNOWN_FLAGS ? EGL_BAD_ATTRIBUTE : EGL_SUCCESS;
    case EGL_CONTEXT_OPENGL_DEBUG: return set_flag(request, EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR, value);
    case EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE:
        return set_flag(request, EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR, value);
    case EGL_CONTEXT_OPENGL_ROBUST_ACCESS:
        return set_flag(request, EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR, value);
    case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY:
        request->reset_strategy = value;
        return value == EGL_NO_RESET_NOTIFICATION || value == EGL_LOSE_CONTEXT_ON_RESET ? EGL_SUCCESS
                                                                                        : EGL_BAD_ATTRIBUTE;
    default: return EGL_BAD_ATTRIBUTE;
    }
}

static EGLint check_version(const struct context_request *request, bool has_config)
{
    int major = request->major, minor = request->minor;
    if (request->api == API_OPENGL)
        return context_version_defined(major, minor) && context_version_offered("OpenGL", major, minor)
                   ? EGL_SUCCESS
                   : EGL_BAD_MATCH;
    static const int last_minor[] = {[1] = 1, [2] = 0, [3] = 2};
    if (major < 1 || major >= (int)ARRAY_COUNT(last_minor) || minor < 0 || minor > last_minor[major])
        return EGL_BAD_MATCH;
    if (context_version_offered("OpenGL ES", major, minor))
        return EGL_SUCCESS;
    /* Each major version has a bit of its own in a config. */
    return has_config ? EGL_BAD_CONFIG : EGL_BAD_MATCH;
}

static EGLint parse_request(const EGLint *attributes, bool has_config, struct context_request *request)
{
    *request = (struct context_request){.api = egl_bound_api() == EGL_OPENGL_API ? API_OPENGL : API_OPENGL_ES,
                                        .major = 1,
                                        .reset_strategy = EGL_NO_RESET_NOTIFICATION};
    for (; attributes && *attributes != EGL_NONE; attributes += 2) {
        EGLint error = set_attribute(request, attributes[0], attributes[1]);
        if (error != EGL_SUCCESS)
            return error;
    }
    EGLint error = check_version(request, has_config);
    bool possible = !(request->flags & ~EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR) &&
                    request->reset_strategy == EGL_NO_RESET_NOTIFICATION;
    return error == EGL_SUCCESS && !possible ? EGL_BAD_MATCH : error;
}

EGLContext egl_create_context(EGLDisplay handle, EGLConfig config_handle, EGLContext share,
                              const EGLint *attributes)
{
    struct egl_display *display = egl_display_ready(handle);
    const struct egl_config *config =
        display && config_handle ? egl_config_find(display, config_handle) : NULL;
    struct context_request request;
    struct egl_object shared;
    if (!display || (config_handle && !config) || !egl_finish(parse_request(attributes, config, &request)) ||
        (share && !egl_object_take(display, EGL_KIND_CONTEXT, share, &shared)))
        return EGL_NO_CONTEXT;
    /* Every context starts on GL_BACK, so that it is right for a window after a pbuffer. */
    static const struct gl_config no_config = {.double_buffered = true, .samples = 1};
    struct context *context =
        context_create_for(request.api, sizeof *context, config ? &config->gl : &no_config, share,
                           request.flags & EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR);
    ref_drop(share);
    if (context)
        context->door = CONTEXT_EGL;
    return egl_object_add(display,
                          (struct egl_object){.kind = EGL_KIND_CONTEXT, .handle = context, .config = config});
}

EGLBoolean egl_destroy_context(EGLDisplay display, EGLContext context)
{
    return egl_object_destroy(display, EGL_KIND_CONTEXT, context);
}

static bool is_current_elsewhere(const struct drawable *drawable)
{
    struct context *current = context_current();
    return drawable &&
           drawable->bindings > (current && (current->draw == drawable || current->read == drawable));
}

/* A pixmap starts with what it holds. */
static void start_surface(EGLDisplay display, struct drawable *drawable)
{
    struct egl_object *object = drawable ? egl_object_lock(display, EGL_KIND_SURFACE, drawable) : NULL;
    if (!object)
        return;
    bool is_first = !object->surface.has_been_current;
    object->surface.has_been_current = true;
    egl_unlock(display);
    if (is_first)
        drawable_fetch(drawable);
}

EGLBoolean egl_make_current(EGLDisplay display, EGLSurface draw, EGLSurface read, EGLContext context)
{
    if (!context && !draw && !read)
        return egl_display_find(display) && egl_release_thread();
    if (!egl_display_ready(display))
        return EGL_FALSE;
    if (!context || !draw != !read)
        return egl_finish(EGL_BAD_MATCH);

    struct egl_object taken[3] = {0};
    bool done = egl_object_take(display, EGL_KIND_CONTEXT, context, &taken[0]) &&
                (!draw || (egl_object_take(display, EGL_KIND_SURFACE, draw, &taken[1]) &&
                           egl_object_take(display, EGL_KIND_SURFACE, read, &taken[2])));
    if (done && (is_current_elsewhere(draw) || is_current_elsewhere(read) ||
                 !context_make_current(context, draw, read)))
        done = egl_finish(EGL_BAD_ACCESS);
    if (done) {
        start_surface(display, draw);
        start_surface(display, read);
    }
    for (size_t i = 0; i < ARRAY_COUNT(taken); i++)
        ref_drop(taken[i].handle);
    return done && egl_finish(EGL_SUCCESS);
}

EGLBoolean egl_release_thread(void)
{
    if (egl_current_context())
        context_make_current(NULL, NULL, NULL);
    return egl_finish(EGL_SUCCESS);
}

static EGLint render_buffer(const struct context *context)
{
    if (context != context_current() || !context->draw)
        return EGL_NONE;
    const struct drawable *draw = context->draw;
    bool is_pbuffer = !draw->target;
    return is_pbuffer || draw->base.config.double_buffered ? EGL_BACK_BUFFER : EGL_SINGLE_BUFFER;
}

EGLBoolean egl_query_context(EGLDisplay display, EGLContext context, EGLint name, EGLint *value)
{
    struct egl_object *object = egl_object_lock(display, EGL_KIND_CONTEXT, context);
    if (!object)
        return EGL_FALSE;
    EGLint error = value ? EGL_SUCCESS : EGL_BAD_PARAMETER, result = 0;
    enum gl_api api = ((const struct context *)context)->api;
    switch (name) {
    case EGL_CONFIG_ID: result = object->config ? object->config->id : 0; break;
    case EGL_CONTEXT_CLIENT_TYPE: result = api == API_OPENGL ? EGL_OPENGL_API : EGL_OPENGL_ES_API; break;
    case EGL_CONTEXT_CLIENT_VERSION: result = gl_api_version(api) / 10; break;
    case EGL_RENDER_BUFFER: result = render_buffer(context); break;
    default: error = EGL_BAD_ATTRIBUTE;
    }
    egl_unlock(display);
    if (error == EGL_SUCCESS)
        *value = result;
    return egl_finish(error);
}

EGLBoolean egl_swap_interval(EGLDisplay display, EGLint interval)
{
    struct context *context = egl_current_context();
    if (!egl_display_ready(display))
        return EGL_FALSE;
    if (!context || !context->draw)
        return egl_finish(context ? EGL_BAD_SURFACE : EGL_BAD_CONTEXT);
    context->draw->swap_interval = CLAMP(interval, 0, SETTINGS_MAX_SWAP_INTERVAL);
    return egl_finish(EGL_SUCCESS);
}

EGLBoolean egl_wait_client(void)
{
    if (egl_current_context())
        gl_current_finish();
    return egl_finish(EGL_SUCCESS);
}

EGLBoolean egl_wait_native(EGLint engine)
{
    if (engine != EGL_CORE_NATIVE_ENGINE)
        return egl_finish(EGL_BAD_PARAMETER);
    if (egl_current_context())
        context_wait_for_native();
    return egl_finish(EGL_SUCCESS);
}
