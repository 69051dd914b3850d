#include "util/macros.h"
#include "winsys/glx/glx.h"

/* Those not yet destroyed. The list holds a reference to each. */
static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, __GLXcontextRec) contexts;

/* Returns a new reference, or NULL if the handle is not a context's. */
static GLXContext take_context(GLXContext handle)
{
    GLXContext context;
    pthread_mutex_lock(&contexts_lock);
    LIST_FOREACH (context, &contexts, link)
        if (context == handle)
            break;
    ref_take(context);
    pthread_mutex_unlock(&contexts_lock);
    /* One that was destroyed while current still answers. */
    return context || handle != glx_current_context() ? context : ref_take(handle);
}

static GLXContext take_or_report(Display *display, GLXContext handle, int request)
{
    GLXContext context = handle ? take_context(handle) : NULL;
    if (!context)
        glx_report_error(display, GLX_ERROR(GLXBadContext), None, request);
    return context;
}

/* Takes a context out of the list: the one with this handle, or else any that was made on this display. */
static GLXContext remove_context(GLXContext handle, Display *display)
{
    GLXContext context;
    pthread_mutex_lock(&contexts_lock);
    LIST_FOREACH (context, &contexts, link)
        if (context == handle || context->display == display)
            break;
    if (context)
        LIST_REMOVE(context, link);
    pthread_mutex_unlock(&contexts_lock);
    return context;
}

void glx_destroy_context(UNUSED Display *display, GLXContext context)
{
    ref_drop(remove_context(context, NULL));
}

void glx_destroy_contexts(Display *display)
{
    GLXContext current = glx_current_context();
    if (current && current->current_display == display)
        context_make_current(NULL, NULL, NULL);
    for (GLXContext context; (context = remove_context(NULL, display));)
        ref_drop(context);
}

GLXContext glx_current_context(void)
{
    struct context *context = context_current();
    return context && context->door == CONTEXT_GLX ? (GLXContext)context : NULL;
}

Display *glx_current_display(void)
{
    GLXContext context = glx_current_context();
    return context ? context->current_display : NULL;
}

GLXDrawable glx_current_drawable(void)
{
    GLXContext context = glx_current_context();
    return context ? context->current_draw : None;
}

GLXDrawable glx_current_read_drawable(void)
{
    GLXContext context = glx_current_context();
    return context ? context->current_read : None;
}

struct context_request {
    int major, minor, flags, profile, render_type;
};

static const struct context_request default_request = {
    .major = 1, .profile = GLX_CONTEXT_CORE_PROFILE_BIT_ARB, .render_type = GLX_RGBA_TYPE};

static int check_request(const struct context_request *request)
{
    bool indexed = request->render_type == GLX_COLOR_INDEX_TYPE;
    bool forward = request->flags & GLX_CONTEXT_FORWARD_COMPATIBLE_BIT_ARB;
    if ((request->render_type != GLX_RGBA_TYPE && !indexed) ||
        request->flags & ~(GLX_CONTEXT_DEBUG_BIT_ARB | GLX_CONTEXT_FORWARD_COMPATIBLE_BIT_ARB))
        return BadValue;
    bool is_es = request->profile == GLX_CONTEXT_ES2_PROFILE_BIT_EXT;
    if (is_es ? !context_version_offered("OpenGL ES", request->major, request->minor)
              : request->profile != GLX_CONTEXT_CORE_PROFILE_BIT_ARB &&
                    request->profile != GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB)
        return GLX_ERROR(GLXBadProfileARB);
    if (!context_version_defined(request->major, request->minor) || (forward && request->major < 3) ||
        indexed)
        return BadMatch;
    return is_es || context_version_offered("OpenGL", request->major, request->minor)
               ? Success
               : GLX_ERROR(GLXBadFBConfig);
}

static GLXContext create_context(Display *display, GLXFBConfig config, GLXContext share_handle,
                                 const struct context_request *request, int x_request)
{
    GLXContext share = share_handle ? take_or_report(display, share_handle, x_request) : NULL, context = NULL;
    if (share_handle && !share)
        return NULL;
    int error = check_request(request);
    enum gl_api api = request->profile == GLX_CONTEXT_ES2_PROFILE_BIT_EXT ? API_OPENGL_ES : API_OPENGL;
    if (!error && share && glx_config_screen(share->config) != glx_config_screen(config))
        error = BadMatch;
    if (!error && glx_display_get(display))
        context = context_create_for(api, sizeof *context, &config->gl, (struct context *)share,
                                     request->flags & GLX_CONTEXT_DEBUG_BIT_ARB);
    ref_drop(share);
    if (!context) {
        glx_report_error(display, error ?: BadAlloc, None, x_request);
        return NULL;
    }
    context->base.door = CONTEXT_GLX;
    context->config = config;
    context->display = display;
    pthread_mutex_lock(&contexts_lock);
    LIST_INSERT_HEAD(&contexts, context, link);
    pthread_mutex_unlock(&contexts_lock);
    return context;
}

GLXContext glx_create_context(Display *display, XVisualInfo *visual, GLXContext share, UNUSED Bool direct)
{
    GLXFBConfig config = glx_config_of_visual(display, visual->screen, visual->visualid);
    if (config)
        return create_context(display, config, share, &default_request, X_GLXCreateContext);
    glx_report_error(display, BadValue, visual->visualid, X_GLXCreateContext);
    return NULL;
}

GLXContext glx_create_new_context(Display *display, GLXFBConfig config, int render_type, GLXContext share,
                                  UNUSED Bool direct)
{
    struct context_request request = default_request;
    request.render_type = render_type;
    return create_context(display, config, share, &request, X_GLXCreateNewContext);
}

GLXContext glx_create_context_attribs(Display *display, GLXFBConfig config, GLXContext share,
                                      UNUSED Bool direct, const int *attributes)
{
    struct context_request request = default_request;
    int error = config ? Success : GLX_ERROR(GLXBadFBConfig);
    for (; !error && attributes && *attributes != None; attributes += 2) {
        switch (attributes[0]) {
        case GLX_CONTEXT_MAJOR_VERSION_ARB: request.major = attributes[1]; break;
        case GLX_CONTEXT_MINOR_VERSION_ARB: request.minor = attributes[1]; break;
        case GLX_CONTEXT_FLAGS_ARB: request.flags = attributes[1]; break;
        case GLX_CONTEXT_PROFILE_MASK_ARB: request.profile = attributes[1]; break;
        case GLX_RENDER_TYPE: request.render_type = attributes[1]; break;
        default: error = BadValue;
        }
    }
    if (!error)
        return create_context(display, config, share, &request, X_GLXCreateContextAttribsARB);
    glx_report_error(display, error, None, X_GLXCreateContextAttribsARB);
    return NULL;
}

static bool bind_context(Display *display, GLXDrawable draw_id, GLXDrawable read_id, GLXContext context)
{
    bool fetch_draw = false, fetch_read = false;
    struct drawable *draw = glx_drawable_for_context(display, draw_id, context->config, &fetch_draw);
    struct drawable *read =
        draw ? glx_drawable_for_context(display, read_id, context->config, &fetch_read) : NULL;
    bool bound = read && context_make_current(&context->base, draw, read);
    if (read && !bound)
        glx_report_error(display, BadAccess, None, X_GLXMakeContextCurrent);
    if (bound) {
        context->current_display = display;
        context->current_draw = draw_id;
        context->current_read = read_id;
    }
    if (bound && fetch_draw)
        drawable_fetch(draw);
    if (bound && fetch_read)
        drawable_fetch(read);
    ref_drop(draw);
    ref_drop(read);
    return bound;
}

Bool glx_make_context_current(Display *display, GLXDrawable draw, GLXDrawable read, GLXContext handle)
{
    if (!handle)
        return context_make_current(NULL, NULL, NULL);
    if (draw == None || read == None) {
        glx_report_error(display, BadMatch, None, X_GLXMakeContextCurrent);
        return False;
    }
    GLXContext context = take_or_report(display, handle, X_GLXMakeContextCurrent);
    bool bound = context && bind_context(display, draw, read, context);
    ref_drop(context);
    return bound;
}

Bool glx_make_current(Display *display, GLXDrawable drawable, GLXContext context)
{
    return glx_make_context_current(display, drawable, drawable, context);
}

void glx_copy_context(Display *display, GLXContext source_handle, GLXContext destination_handle,
                      unsigned long mask)
{
    GLXContext source = take_or_report(display, source_handle, X_GLXCopyContext);
    GLXContext destination = source ? take_or_report(display, destination_handle, X_GLXCopyContext) : NULL;
    if (destination && glx_config_screen(source->config) != glx_config_screen(destination->config)) {
        glx_report_error(display, BadMatch, None, X_GLXCopyContext);
    } else if (destination && destination->base.bound) {
        glx_report_error(display, BadAccess, None, X_GLXCopyContext);
    } else if (destination) {
        if (source == glx_current_context())
            gl_current_flush();
        gl_context_copy(destination->base.gl, source->base.gl, mask);
    }
    ref_drop(source);
    ref_drop(destination);
}

Bool glx_is_direct(UNUSED Display *display, UNUSED GLXContext context) { return True; }

int glx_query_context(Display *display, GLXContext handle, int name, int *value)
{
    GLXContext context = take_or_report(display, handle, X_GLXQueryContext);
    int status = context ? GLX_BAD_ATTRIBUTE : GLX_BAD_CONTEXT;
    if (context && name == GLX_RENDER_TYPE) {
        *value = GLX_RGBA_TYPE;
        status = Success;
    } else if (context && (name == GLX_FBCONFIG_ID || name == GLX_SCREEN || name == GLX_VISUAL_ID)) {
        status = glx_get_fb_config_attrib(display, context->config, name, value);
    }
    ref_drop(context);
    return status;
}

void glx_wait_gl(void)
{
    if (glx_current_context())
        gl_current_finish();
}

void glx_wait_x(void)
{
    if (glx_current_context())
        context_wait_for_native();
}
