/* libOSMesa.so.8: Mesa's off-screen interface, as GL/osmesa.h describes it. */
#include "util/macros.h"
#include "winsys/context.h"
#include "winsys/osmesa/target.h"

#include <stdlib.h>
#include <string.h>

struct osmesa_context {
    struct context base;
    struct gl_config config;
    struct osmesa_buffer buffer;
};

OSMesaContext OSMesaCreateContextExt(GLenum format, GLint depth_bits, GLint stencil_bits, GLint accum_bits,
                                     OSMesaContext share)
{
    if (!osmesa_format_exists(format) || depth_bits < 0 || stencil_bits < 0 || accum_bits < 0)
        return NULL;
    struct gl_config config = {.alpha = osmesa_format_has_alpha(format),
                               .depth = depth_bits,
                               .stencil = stencil_bits,
                               .accum = accum_bits,
                               .samples = 1};
    OSMesaContext context = context_create(sizeof *context, &config, (struct context *)share, false);
    if (context) {
        context->config = config;
        context->base.door = CONTEXT_OSMESA;
        context->buffer = (struct osmesa_buffer){.format = format, .y_up = true};
        osmesa_depth_init(&context->buffer.depth, depth_bits, stencil_bits);
    }
    return context;
}

OSMesaContext OSMesaCreateContext(GLenum format, OSMesaContext share)
{
    return OSMesaCreateContextExt(format, 24, 8, 0, share);
}

OSMesaContext OSMesaCreateContextAttribs(const int *attributes, OSMesaContext share)
{
    int format = OSMESA_RGBA, depth = 0, stencil = 0, accum = 0, profile = OSMESA_COMPAT_PROFILE, major = 1,
        minor = 0;
    for (; attributes && *attributes; attributes += 2) {
        switch (attributes[0]) {
        case OSMESA_FORMAT: format = attributes[1]; break;
        case OSMESA_DEPTH_BITS: depth = attributes[1]; break;
        case OSMESA_STENCIL_BITS: stencil = attributes[1]; break;
        case OSMESA_ACCUM_BITS: accum = attributes[1]; break;
        case OSMESA_PROFILE: profile = attributes[1]; break;
        case OSMESA_CONTEXT_MAJOR_VERSION: major = attributes[1]; break;
        case OSMESA_CONTEXT_MINOR_VERSION: minor = attributes[1]; break;
        default: return NULL;
        }
    }
    if (!context_version_defined(major, minor) ||
        !context_version_offered(profile == OSMESA_COMPAT_PROFILE ? "OpenGL" : "core-profile OpenGL", major,
                                 minor))
        return NULL;
    return OSMesaCreateContextExt(format, depth, stencil, accum, share);
}

OSMesaContext OSMesaGetCurrentContext(void)
{
    struct context *context = context_current();
    return context && context->door == CONTEXT_OSMESA ? (OSMesaContext)context : NULL;
}

/* Other threads may still have it current, and the last of them frees the rest. */
void OSMesaDestroyContext(OSMesaContext context)
{
    if (!context)
        return;
    pthread_mutex_lock(&context->base.adoption_lock);
    context->buffer.pixels = NULL; /* the program may have freed it */
    pthread_mutex_unlock(&context->base.adoption_lock);
    if (context == OSMesaGetCurrentContext())
        context_make_current(NULL, NULL, NULL);
    free(context->buffer.depth.values);
    ref_drop(context);
}

static struct drawable *drawable_of_size(OSMesaContext context, int width, int height)
{
    struct drawable *drawable = context->base.draw;
    if (drawable && drawable->base.images->width == width && drawable->base.images->height == height)
        return ref_take(drawable);
    struct target *target = osmesa_target_create(&context->buffer);
    drawable = target ? drawable_create(&context->config, width, height, target) : NULL;
    ref_drop(target);
    return drawable;
}

/* At the same size, what has been drawn stays, and the next flush writes it to the new buffer. */
GLboolean OSMesaMakeCurrent(OSMesaContext context, void *pixels, GLenum type, GLsizei width, GLsizei height)
{
    if (!context && !pixels)
        return !OSMesaGetCurrentContext() || context_make_current(NULL, NULL, NULL);
    if (!context || !pixels || !osmesa_type_suits(context->buffer.format, type) || MIN(width, height) < 1 ||
        MAX(width, height) > PIPE_MAX_IMAGE_SIZE)
        return GL_FALSE;
    struct drawable *drawable = drawable_of_size(context, width, height);
    if (!drawable)
        return GL_FALSE;
    context_adopt(&context->base);
    if (drawable != context->base.draw) {
        /* This flushes, and the old buffer may have been freed. */
        context->buffer.pixels = NULL;
        context_make_current(&context->base, drawable, drawable);
    }
    ref_drop(drawable);
    context->buffer.pixels = pixels;
    context->buffer.type = type;
    return GL_TRUE;
}

void OSMesaPixelStore(GLint name, GLint value)
{
    OSMesaContext context = OSMesaGetCurrentContext();
    if (context && name == OSMESA_ROW_LENGTH && value >= 0)
        context->buffer.row_length = value;
    else if (context && name == OSMESA_Y_UP)
        context->buffer.y_up = value;
}

void OSMesaGetIntegerv(GLint name, GLint *value)
{
    OSMesaContext context = OSMesaGetCurrentContext();
    if (name == OSMESA_MAX_WIDTH || name == OSMESA_MAX_HEIGHT)
        *value = PIPE_MAX_IMAGE_SIZE;
    if (!context)
        return;
    switch (name) {
    case OSMESA_WIDTH: *value = context->base.draw->base.images->width; break;
    case OSMESA_HEIGHT: *value = context->base.draw->base.images->height; break;
    case OSMESA_FORMAT: *value = (GLint)context->buffer.format; break;
    case OSMESA_TYPE: *value = (GLint)context->buffer.type; break;
    case OSMESA_ROW_LENGTH: *value = context->buffer.row_length; break;
    case OSMESA_Y_UP: *value = context->buffer.y_up; break;
    }
}

static GLboolean describe(OSMesaContext context, void *contents, GLint detail, GLint *width, GLint *height,
                          GLint *detail_result, void **result)
{
    *width = contents ? context->base.draw->base.images->width : 0;
    *height = contents ? context->base.draw->base.images->height : 0;
    *detail_result = contents ? detail : 0;
    *result = contents;
    return contents != NULL;
}

GLboolean OSMesaGetColorBuffer(OSMesaContext context, GLint *width, GLint *height, GLint *format,
                               void **buffer)
{
    if (context && context == OSMesaGetCurrentContext())
        gl_current_flush();
    struct osmesa_buffer color = context ? context->buffer : (struct osmesa_buffer){0};
    return describe(context, color.pixels, (GLint)color.format, width, height, format, buffer);
}

GLboolean OSMesaGetDepthBuffer(OSMesaContext context, GLint *width, GLint *height, GLint *value_bytes,
                               void **buffer)
{
    struct osmesa_depth *depth = context && context->base.draw ? &context->buffer.depth : NULL;
    if (!depth || !depth->value_bytes || !osmesa_depth_reserve(depth, context->base.draw->base.images) ||
        !osmesa_depth_fill(depth, context->base.draw->base.images))
        return describe(context, NULL, 0, width, height, value_bytes, buffer);
    return describe(context, depth->values, depth->value_bytes, width, height, value_bytes, buffer);
}

/* Colour is stored in 8 bits, so it is always clamped. */
void OSMesaColorClamp(UNUSED GLboolean enable) {}

/* Mesa ignores a filter that it lacks, and Firefly has none of Mesa's. */
void OSMesaPostprocess(UNUSED OSMesaContext context, UNUSED const char *filter, UNUSED unsigned value) {}

OSMESAproc OSMesaGetProcAddress(const char *name)
{
#define ROW(function)                                                                                        \
    {                                                                                                        \
#function, (OSMESAproc)(void *)(function)                                                            \
    }
    static const struct {
        const char *name;
        OSMESAproc function;
    } functions[] = {
        ROW(OSMesaCreateContext),  ROW(OSMesaCreateContextExt), ROW(OSMesaCreateContextAttribs),
        ROW(OSMesaDestroyContext), ROW(OSMesaMakeCurrent),      ROW(OSMesaGetCurrentContext),
        ROW(OSMesaPixelStore),     ROW(OSMesaGetIntegerv),      ROW(OSMesaGetDepthBuffer),
        ROW(OSMesaGetColorBuffer), ROW(OSMesaGetProcAddress),   ROW(OSMesaColorClamp),
        ROW(OSMesaPostprocess),
    };
    for (size_t i = 0; name && i < ARRAY_COUNT(functions); i++)
        if (!strcmp(name, functions[i].name))
            return functions[i].function;
    return name ? (OSMESAproc)gl_get_proc_address(name) : NULL;
}
