#include "gl/context.h"
#include "util/log.h"
#include "util/settings.h"

#include <stdarg.h>
#include <stdio.h>

enum { STEP_BUDGET_MESSAGE_ID = 1 };

static const char *error_name(GLenum error)
{
    switch (error) {
    case GL_INVALID_ENUM: return "GL_INVALID_ENUM";
    case GL_INVALID_VALUE: return "GL_INVALID_VALUE";
    case GL_STACK_OVERFLOW: return "GL_STACK_OVERFLOW";
    case GL_STACK_UNDERFLOW: return "GL_STACK_UNDERFLOW";
    case GL_TABLE_TOO_LARGE: return "GL_TABLE_TOO_LARGE";
    case GL_OUT_OF_MEMORY: return "GL_OUT_OF_MEMORY";
    case GL_INVALID_FRAMEBUFFER_OPERATION: return "GL_INVALID_FRAMEBUFFER_OPERATION";
    default: return "GL_INVALID_OPERATION";
    }
}

static void report(struct gl_context *context, GLenum type, GLuint id, const char *text)
{
    if (settings_get()->debug & DEBUG_ERRORS)
        log_line("%s", text);
    gl_debug_send(context,
                  &(struct debug_message){GL_DEBUG_SOURCE_API, type, GL_DEBUG_SEVERITY_HIGH, id, text});
}

void gl_error(struct gl_context *context, GLenum error, const char *format, ...)
{
    if (context->error == GL_NO_ERROR)
        context->error = error;
    /* Some programs raise thousands of errors a frame, and nobody listens. */
    if (!context->debug.output && !(settings_get()->debug & DEBUG_ERRORS))
        return;

    char text[512];
    int length = snprintf(text, sizeof(text), "%s in %s: ", error_name(error), context->command);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, sizeof(text) - length, format, arguments);
    va_end(arguments);
    report(context, GL_DEBUG_TYPE_ERROR, error, text);
}

void gl_error_enum(struct gl_context *context, const char *what, GLenum value)
{
    gl_error(context, GL_INVALID_ENUM, "0x%04X is not a valid %s", value, what);
}

void gl_error_memory(struct gl_context *context) { gl_error(context, GL_OUT_OF_MEMORY, "out of memory"); }

static const char inside_begin[] = "not allowed between glBegin and glEnd";

void gl_error_inside_begin(struct gl_context *context)
{
    gl_error(context, GL_INVALID_OPERATION, "%s", inside_begin);
}

void gl_record_inside_begin(struct gl_context *context)
{
    gl_list_append_error(context, GL_INVALID_OPERATION, inside_begin);
}

void gl_compile_inside_begin(struct gl_context *context)
{
    if (context->list.compiling)
        gl_record_inside_begin(context);
    gl_error_inside_begin(context);
}

void gl_error_version(struct gl_context *context, const char *command)
{
    context->command = command;
    gl_error(context, GL_INVALID_OPERATION, "the context's version of OpenGL does not have this command");
}

void gl_error_imaging(struct gl_context *context)
{
    gl_error(context, GL_INVALID_OPERATION, "Firefly does not have the optional imaging subset");
}

bool gl_check_size(struct gl_context *context, GLsizei width, GLsizei height)
{
    if (width < 0 || height < 0)
        gl_error(context, GL_INVALID_VALUE, "the size, %d by %d, is negative", width, height);
    return width >= 0 && height >= 0;
}

bool gl_check_buffer_size(struct gl_context *context, GLsizei size)
{
    if (size < 0)
        gl_error(context, GL_INVALID_VALUE, "the buffer's size, %d, is negative", size);
    return size >= 0;
}

void gl_report_faults(struct gl_context *context)
{
    unsigned faults = pipe_take_faults(context->pipe);
    if (faults & PIPE_FAULT_MEMORY)
        gl_error(context, GL_OUT_OF_MEMORY, "memory ran out, and some earlier drawing was dropped");
    if (faults & PIPE_FAULT_STEP_BUDGET) {
        char text[160];
        snprintf(text, sizeof(text),
                 "a vertex ran past the step budget of %d, or broke rule R3, R5 or R6 of the vertex unit, "
                 "so its primitives were dropped",
                 VERTEX_UNIT_STEP_BUDGET);
        report(context, GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR, STEP_BUDGET_MESSAGE_ID, text);
    }
}

GLenum gl_GetError(struct gl_context *context)
{
    gl_report_faults(context);
    GLenum error = context->error;
    context->error = GL_NO_ERROR;
    return error;
}
