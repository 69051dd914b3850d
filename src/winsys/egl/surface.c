#include "util/macros.h"
#include "winsys/egl/egl.h"

/* The older calls have lists of EGLint, and EGL 1.5's of EGLAttrib. */
struct attribute_list {
    const EGLint *narrow;
    const EGLAttrib *wide;
};

static EGLint list_item(struct attribute_list list, int index)
{
    if (list.wide)
        return (EGLint)list.wide[index];
    return list.narrow ? list.narrow[index] : EGL_NONE;
}

/* For an attribute with two values, of which no config supports the second. */
static EGLint require_value(EGLint value, EGLint supported, EGLint unsupported)
{
    if (value == supported)
        return EGL_SUCCESS;
    return value == unsupported ? EGL_BAD_MATCH : EGL_BAD_ATTRIBUTE;
}

static EGLint set_pbuffer_attribute(struct egl_surface_state *state, EGLint name, EGLint value)
{
    switch (name) {
    case EGL_WIDTH: state->width = value; return value < 0 ? EGL_BAD_PARAMETER : EGL_SUCCESS;
    case EGL_HEIGHT: state->height = value; return value < 0 ? EGL_BAD_PARAMETER : EGL_SUCCESS;
    case EGL_LARGEST_PBUFFER: state->largest = !!value; return EGL_SUCCESS;
    case EGL_MIPMAP_TEXTURE: state->mipmap_texture = !!value; return EGL_SUCCESS;
    case EGL_TEXTURE_FORMAT:
    case EGL_TEXTURE_TARGET: return value == EGL_NO_TEXTURE ? EGL_SUCCESS : EGL_BAD_ATTRIBUTE;
    default: return EGL_BAD_ATTRIBUTE;
    }
}

static EGLint set_attribute(struct egl_surface_state *state, EGLint name, EGLint value)
{
    switch (name) {
    case EGL_GL_COLORSPACE: return require_value(value, EGL_GL_COLORSPACE_LINEAR, EGL_GL_COLORSPACE_SRGB);
    case EGL_VG_COLORSPACE: return require_value(value, EGL_VG_COLORSPACE_sRGB, EGL_VG_COLORSPACE_LINEAR);
    case EGL_VG_ALPHA_FORMAT:
        return require_value(value, EGL_VG_ALPHA_FORMAT_NONPRE, EGL_VG_ALPHA_FORMAT_PRE);
    case EGL_RENDER_BUFFER:
        state->render_buffer = value;
        return state->type == EGL_WINDOW_BIT && (value == EGL_BACK_BUFFER || value == EGL_SINGLE_BUFFER)
                   ? EGL_SUCCESS
                   : EGL_BAD_ATTRIBUTE;
    default:
        return state->type == EGL_PBUFFER_BIT ? set_pbuffer_attribute(state, name, value) : EGL_BAD_ATTRIBUTE;
    }
}

static bool has_surface(struct egl_display *display, const struct egl_surface_state *state)
{
    const struct egl_object *object;
    pthread_mutex_lock(&display->lock);
    LIST_FOREACH (object, &display->objects, link)
        if (object->surface.type == state->type && object->surface.native == state->native)
            break;
    pthread_mutex_unlock(&display->lock);
    return object;
}

static EGLint create_target(struct egl_display *display, struct egl_surface_state *state,
                            struct target **target)
{
    if (state->type == EGL_PBUFFER_BIT) {
        if (MAX(state->width, state->height) > PIPE_MAX_IMAGE_SIZE && !state->largest)
            return EGL_BAD_ALLOC;
        state->width = MIN(state->width, PIPE_MAX_IMAGE_SIZE);
        state->height = MIN(state->height, PIPE_MAX_IMAGE_SIZE);
        return EGL_SUCCESS;
    }
    const struct egl_platform *platform = display->platform;
    bool is_window = state->type == EGL_WINDOW_BIT;
    __typeof__(platform->create_window) create =
        is_window ? platform->create_window : platform->create_pixmap;
    if (!create)
        return is_window ? EGL_BAD_NATIVE_WINDOW : EGL_BAD_NATIVE_PIXMAP;
    return has_surface(display, state) ? EGL_BAD_ALLOC : create(display, state->native, target);
}

static EGLSurface create_surface(EGLDisplay handle, EGLConfig config, EGLint type, uintptr_t native,
                                 struct attribute_list attributes)
{
    struct egl_display *display = egl_display_ready(handle);
    if (!display)
        return EGL_NO_SURFACE;
    struct egl_object model = {
        .kind = EGL_KIND_SURFACE,
        .surface = {.type = type,
                    .native = native,
                    .render_buffer = type == EGL_PIXMAP_BIT ? EGL_SINGLE_BUFFER : EGL_BACK_BUFFER,
                    .swap_behavior = EGL_BUFFER_PRESERVED},
    };
    struct egl_surface_state *state = &model.surface;
    for (int i = 0; list_item(attributes, i) != EGL_NONE; i += 2)
        if (!egl_finish(set_attribute(state, list_item(attributes, i), list_item(attributes, i + 1))))
            return EGL_NO_SURFACE;
    struct target *target = NULL;
    if (egl_finish(create_target(display, state, &target)) &&
        (model.config = egl_config_find(display, config))) {
        struct gl_config gl = model.config->gl;
        /* A pbuffer has one colour buffer, which GL_FRONT and GL_BACK both reach. */
        gl.double_buffered = type == EGL_WINDOW_BIT && state->render_buffer == EGL_BACK_BUFFER;
        model.handle = drawable_create(&gl, state->width, state->height, target);
    }
    ref_drop(target);
    return model.config ? egl_object_add(display, model) : EGL_NO_SURFACE;
}

/* The platform calls take the address of an X id. Other platforms have no such thing to read. */
static uintptr_t native_at(EGLDisplay handle, const void *address)
{
    struct egl_display *display = egl_display_ready(handle);
    return address && display && display->connection ? *(const unsigned long *)address : (uintptr_t)address;
}

EGLSurface egl_create_window_surface(EGLDisplay display, EGLConfig config, EGLNativeWindowType window,
                                     const EGLint *list)
{
    return create_surface(display, config, EGL_WINDOW_BIT, window, (struct attribute_list){.narrow = list});
}

EGLSurface egl_create_pixmap_surface(EGLDisplay display, EGLConfig config, EGLNativePixmapType pixmap,
                                     const EGLint *list)
{
    return create_surface(display, config, EGL_PIXMAP_BIT, pixmap, (struct attribute_list){.narrow = list});
}

EGLSurface egl_create_pbuffer_surface(EGLDisplay display, EGLConfig config, const EGLint *list)
{
    return create_surface(display, config, EGL_PBUFFER_BIT, 0, (struct attribute_list){.narrow = list});
}

EGLSurface egl_create_platform_window_surface(EGLDisplay display, EGLConfig config, void *window,
                                              const EGLAttrib *list)
{
    return create_surface(display, config, EGL_WINDOW_BIT, native_at(display, window),
                          (struct attribute_list){.wide = list});
}

EGLSurface egl_create_platform_pixmap_surface(EGLDisplay display, EGLConfig config, void *pixmap,
                                              const EGLAttrib *list)
{
    return create_surface(display, config, EGL_PIXMAP_BIT, native_at(display, pixmap),
                          (struct attribute_list){.wide = list});
}

EGLSurface egl_create_platform_window_surface_ext(EGLDisplay display, EGLConfig config, void *window,
                                                  const EGLint *list)
{
    return egl_create_window_surface(display, config, native_at(display, window), list);
}

EGLSurface egl_create_platform_pixmap_surface_ext(EGLDisplay display, EGLConfig config, void *pixmap,
                                                  const EGLint *list)
{
    return egl_create_pixmap_surface(display, config, native_at(display, pixmap), list);
}

/* The only kind of client buffer is OpenVG's. */
EGLSurface egl_create_pbuffer_from_client_buffer(EGLDisplay display, UNUSED EGLenum type,
                                                 UNUSED EGLClientBuffer buffer, UNUSED EGLConfig config,
                                                 UNUSED const EGLint *list)
{
    return egl_display_ready(display) ? egl_fail(EGL_BAD_PARAMETER) : EGL_NO_SURFACE;
}

EGLBoolean egl_destroy_surface(EGLDisplay display, EGLSurface surface)
{
    return egl_object_destroy(display, EGL_KIND_SURFACE, surface);
}

static EGLint query(struct egl_object *object, EGLint name, EGLint *value)
{
    struct egl_surface_state *state = &object->surface;
    bool is_pbuffer = state->type == EGL_PBUFFER_BIT;
    if (!is_pbuffer && (name == EGL_WIDTH || name == EGL_HEIGHT))
        drawable_query_size(object->handle, &state->width, &state->height);
    const struct {
        EGLint name, value;
        bool applies; /* if not, the value is left alone */
    } rows[] = {
        {EGL_WIDTH, state->width, true},
        {EGL_HEIGHT, state->height, true},
        {EGL_CONFIG_ID, object->config->id, true},
        {EGL_RENDER_BUFFER, state->render_buffer, true},
        {EGL_SWAP_BEHAVIOR, state->swap_behavior, true},
        {EGL_MULTISAMPLE_RESOLVE, EGL_MULTISAMPLE_RESOLVE_DEFAULT, true},
        {EGL_GL_COLORSPACE, EGL_GL_COLORSPACE_LINEAR, true},
        {EGL_VG_COLORSPACE, EGL_VG_COLORSPACE_sRGB, true},
        {EGL_VG_ALPHA_FORMAT, EGL_VG_ALPHA_FORMAT_NONPRE, true},
        {EGL_HORIZONTAL_RESOLUTION, EGL_UNKNOWN, true},
        {EGL_VERTICAL_RESOLUTION, EGL_UNKNOWN, true},
        {EGL_PIXEL_ASPECT_RATIO, EGL_UNKNOWN, true},
        {EGL_LARGEST_PBUFFER, state->largest, is_pbuffer},
        {EGL_TEXTURE_FORMAT, EGL_NO_TEXTURE, is_pbuffer},
        {EGL_TEXTURE_TARGET, EGL_NO_TEXTURE, is_pbuffer},
        {EGL_MIPMAP_TEXTURE, state->mipmap_texture, is_pbuffer},
        {EGL_MIPMAP_LEVEL, state->mipmap_level, is_pbuffer},
    };
    for (size_t i = 0; i < ARRAY_COUNT(rows); i++) {
        if (rows[i].name == name && rows[i].applies)
            *value = rows[i].value;
        if (rows[i].name == name)
            return EGL_SUCCESS;
    }
    return EGL_BAD_ATTRIBUTE;
}

EGLBoolean egl_query_surface(EGLDisplay display, EGLSurface surface, EGLint name, EGLint *value)
{
    struct egl_object object;
    if (!egl_object_take(display, EGL_KIND_SURFACE, surface, &object))
        return EGL_FALSE;
    EGLint error = value ? query(&object, name, value) : EGL_BAD_PARAMETER;
    ref_drop(surface);
    return egl_finish(error);
}

EGLBoolean egl_surface_attrib(EGLDisplay display, EGLSurface surface, EGLint name, EGLint value)
{
    struct egl_object *object = egl_object_lock(display, EGL_KIND_SURFACE, surface);
    if (!object)
        return EGL_FALSE;
    EGLint error = EGL_SUCCESS;
    if (name == EGL_MIPMAP_LEVEL)
        object->surface.mipmap_level = value;
    else if (name == EGL_MULTISAMPLE_RESOLVE)
        error = require_value(value, EGL_MULTISAMPLE_RESOLVE_DEFAULT, EGL_MULTISAMPLE_RESOLVE_BOX);
    else if (name == EGL_SWAP_BEHAVIOR && (value == EGL_BUFFER_PRESERVED || value == EGL_BUFFER_DESTROYED))
        object->surface.swap_behavior = value;
    else
        error = name == EGL_SWAP_BEHAVIOR ? EGL_BAD_PARAMETER : EGL_BAD_ATTRIBUTE;
    egl_unlock(display);
    return egl_finish(error);
}

/* No config binds to textures, so every pbuffer's format is EGL_NO_TEXTURE. */
EGLBoolean egl_bind_tex_image(EGLDisplay display, EGLSurface surface, EGLint buffer)
{
    struct egl_object *object = egl_object_lock(display, EGL_KIND_SURFACE, surface);
    if (!object)
        return EGL_FALSE;
    EGLint error = object->surface.type == EGL_PBUFFER_BIT ? EGL_BAD_MATCH : EGL_BAD_SURFACE;
    egl_unlock(display);
    return egl_finish(buffer == EGL_BACK_BUFFER ? error : EGL_BAD_PARAMETER);
}

/* Returns the type of the thread's draw surface, or 0, with the error set, for any other handle. */
static EGLint current_surface_type(EGLDisplay display, EGLSurface surface)
{
    struct egl_object *object = egl_object_lock(display, EGL_KIND_SURFACE, surface);
    if (!object)
        return 0;
    EGLint type = object->surface.type;
    egl_unlock(display);
    struct context *context = egl_current_context();
    return egl_finish(context && context->draw == surface ? EGL_SUCCESS : EGL_BAD_SURFACE) ? type : 0;
}

EGLBoolean egl_swap_buffers(EGLDisplay display, EGLSurface surface)
{
    EGLint type = current_surface_type(display, surface);
    if (type == EGL_WINDOW_BIT)
        drawable_swap(surface);
    else if (type)
        drawable_flush_frame();
    return type != 0;
}

EGLBoolean egl_copy_buffers(EGLDisplay handle, EGLSurface surface, EGLNativePixmapType pixmap)
{
    if (!current_surface_type(handle, surface))
        return EGL_FALSE;
    struct egl_display *display = handle;
    struct target *target = NULL;
    EGLint error = display->platform->create_pixmap
                       ? display->platform->create_pixmap(display, pixmap, &target)
                       : EGL_BAD_NATIVE_PIXMAP;
    if (error != EGL_SUCCESS)
        return egl_finish(error);
    const struct gl_images *source = ((const struct gl_drawable *)surface)->images;
    struct drawable *copy = drawable_create(&(struct gl_config){.samples = 1}, 0, 0, target);
    ref_drop(target);
    if (!copy || copy->base.images->width != source->width || copy->base.images->height != source->height) {
        error = copy ? EGL_BAD_MATCH : EGL_BAD_ALLOC;
    } else {
        drawable_copy_to_front(&copy->base, source->back ?: source->front, gl_current_pipe());
        copy->base.show_front(&copy->base, gl_current_pipe());
        copy->base.wait_for_display(&copy->base);
    }
    ref_drop(copy);
    return egl_finish(error);
}
