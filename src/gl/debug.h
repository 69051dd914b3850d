/* KHR_debug's messages. */
#pragma once

#include "gl/values.h"

struct gl_context;
struct gl_object;

enum {
    DEBUG_MAX_MESSAGE_LENGTH = 4096,
    DEBUG_MAX_LOGGED_MESSAGES = 64,
    DEBUG_MAX_GROUP_DEPTH = 64,
    DEBUG_MAX_LABEL_LENGTH = 256,
};

struct debug_message {
    GLenum source, type, severity;
    GLuint id;
    const char *text;
};

struct debug_state {
    bool output, synchronous; /* messages are always synchronous */
    GLint context_flags;
    GLDEBUGPROC callback;
    const void *callback_argument;
    struct debug_group *group; /* the top of the stack */
    int group_depth;
    struct debug_message log[DEBUG_MAX_LOGGED_MESSAGES]; /* oldest first; they own their texts */
    int logged;
};

/* Passes the message to the program's callback or to the log, if the program wants it. */
void gl_debug_send(struct gl_context *context, const struct debug_message *message);

/* Copies a string argument, which is null-terminated if `length` is negative and must be shorter than
 * `limit`. Returns NULL after raising an error. */
char *gl_debug_copy_text(struct gl_context *context, const char *text, GLsizei length, size_t limit);

/* Moves the label, if there is an object to replace, to the new object that takes its name. */
void gl_label_inherit(struct gl_context *context, struct gl_object *object, struct gl_object *replaced);
