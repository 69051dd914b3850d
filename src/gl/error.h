/* GL errors. Each says what was wrong, to KHR_debug and under FIREFLY_DEBUG=errors. */
#pragma once

#include "gl/values.h"

struct gl_context;

/* The message gets the command's name in front: write "the width, %d, is negative". */
void gl_error(struct gl_context *context, GLenum error, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

/* GL_INVALID_ENUM: "0x1234 is not a valid `what`". */
void gl_error_enum(struct gl_context *context, const char *what, GLenum value) __attribute__((cold));
void gl_error_memory(struct gl_context *context) __attribute__((cold));
void gl_error_inside_begin(struct gl_context *context) __attribute__((cold));
/* The same, for the list being compiled to raise when it runs. */
void gl_record_inside_begin(struct gl_context *context) __attribute__((cold));
/* Both, for a command that such a list would have taken. */
void gl_compile_inside_begin(struct gl_context *context) __attribute__((cold));
void gl_error_version(struct gl_context *context, const char *command) __attribute__((cold));
void gl_error_imaging(struct gl_context *context) __attribute__((cold));

/* Returns false, after raising GL_INVALID_VALUE, if either side is negative. */
bool gl_check_size(struct gl_context *context, GLsizei width, GLsizei height);

/* The same for the size of the memory that a query fills. */
bool gl_check_buffer_size(struct gl_context *context, GLsizei size);

/* Reports what has gone wrong in queued work since the last call. */
void gl_report_faults(struct gl_context *context);
