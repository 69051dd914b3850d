/* libOSMesa.so.8: Mesa's off-screen interface, as GL/osmesa.h describes it. */
#include "util/macros.h"
#include "winsys/context.h"
#include "winsys/osmesa/target.h"

#include <stdlib.h>
#include <string.h>

struct osmesa_context {
    struct context base;
    struct gl_config config;
    int depth_bits;
    struct osmesa_buffer buffer;
    struct drawable *drawable;
    void *depth_copy; /* what OSMesaGetDepthBuffer last returned */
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
        context->depth_bits = depth_bits;
        context->buffer = (struct osmesa_buffer){.format = format, .y_up = true};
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

OSMesaContext OSMesaGetCurrentContext(void) { return (OSMesaContext)context_current(); }

void OSMesaDestroyContext(OSMesaContext context)
{
    if (!context)
        return;
    context->buffer.pixels = NULL; /* the program may have freed it */
    if (context == OSMesaGetCurrentContext())
        context_make_current(NULL, NULL, NULL);
    ref_drop(context->drawable);
    free(context->depth_copy);
    ref_drop(context);
}

static struct drawable *drawable_of_size(OSMesaContext context, int width, int height)
{
    struct drawable *drawable = context->drawable;
    if (drawable && drawable->base.width == width && drawable->base.height == height)
        return ref_take(drawable);
    struct target *target = osmesa_target_create(&context->buffer);
    drawable = target ? drawable_create(&context->config, width, height, target) : NULL;
    ref_drop(target);
    return drawable;
}

GLboolean OSMesaMakeCurrent(OSMesaContext context, void *pixels, GLenum type, GLsizei width, GLsizei height)
{
    if (!context && !pixels)
        return context_make_current(NULL, NULL, NULL);
    if (!context || !pixels || !osmesa_type_suits(context->buffer.format, type) || MIN(width, height) < 1 ||
        MAX(width, height) > PIPE_MAX_IMAGE_SIZE ||
        (context->base.bound && context != OSMesaGetCurrentContext()))
        return GL_FALSE;
    struct drawable *drawable = drawable_of_size(context, width, height);
    if (!drawable)
        return GL_FALSE;
    /* Rebinding flushes, and a buffer that is being replaced may already have been freed. */
    if (pixels != context->buffer.pixels || type != context->buffer.type || drawable != context->drawable)
        context->buffer.pixels = NULL;
    bool bound = context_make_current(&context->base, drawable, drawable);
    REF_ASSIGN(context->drawable, drawable);
    ref_drop(drawable);
    context->buffer.pixels = pixels;
    context->buffer.type = type;
    return bound;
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
    case OSMESA_WIDTH: *value = context->drawable->base.width; break;
    case OSMESA_HEIGHT: *value = context->drawable->base.height; break;
    case OSMESA_FORMAT: *value = (GLint)context->buffer.format; break;
    case OSMESA_TYPE: *value = (GLint)context->buffer.type; break;
    case OSMESA_ROW_LENGTH: *value = context->buffer.row_length; break;
    case OSMESA_Y_UP: *value = context->buffer.y_up; break;
    }
}

static GLboolean describe(OSMesaContext context, void *contents, GLint detail, GLint *width, GLint *height,
                          GLint *detail_result, void **result)
{
    *width = contents ? context->drawable->base.width : 0;
    *height = contents ? context->drawable->base.height : 0;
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

/* Values have as many bits as the context asked for, and rows run as the colour buffer's do. */
static void *copy_depth(OSMesaContext context)
{
    const struct gl_drawable *drawable = &context->drawable->base;
    size_t count = (size_t)drawable->width * drawable->height;
    uint32_t *words = realloc(context->depth_copy, count * sizeof *words);
    if (!words)
        return NULL;
    context->depth_copy = words;
    struct pipe_context *pipe = context_borrow_pipe();
    if (!pipe)
        return NULL;
    struct pipe_memory memory = {words, (ptrdiff_t)drawable->width * 4, PIPE_LAYOUT_NATIVE};
    if (!context->buffer.y_up)
        memory = (struct pipe_memory){words + count - drawable->width, -memory.stride, memory.layout};
    pipe_read(pipe, (struct pipe_surface){drawable->depth, 0},
              &(struct pipe_rect){0, 0, drawable->width, drawable->height}, &memory);
    context_return_pipe(pipe);
    for (size_t i = 0; context->depth_bits <= 16 && i < count; i++)
        ((uint16_t *)words)[i] = words[i] >> 8;
    for (size_t i = 0; context->depth_bits > 24 && i < count; i++)
        words[i] = words[i] << 8 | words[i] >> 16;
    return words;
}

GLboolean OSMesaGetDepthBuffer(OSMesaContext context, GLint *width, GLint *height, GLint *value_bytes,
                               void **buffer)
{
    void *depth = context && context->drawable && context->config.depth ? copy_depth(context) : NULL;
    return describe(context, depth, depth && context->depth_bits <= 16 ? 2 : 4, width, height, value_bytes,
                    buffer);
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
