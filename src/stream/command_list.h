/* Commands that are recorded outside the stream, to be compared, and played any number of times.
 *
 * A list has references to all that its commands use, so a mesh, a texture or a buffer's storage at the same
 * address in two lists is the same one. */
#pragma once

#include "stream/stream.h"

struct command_list {
    struct ref ref;
    struct pipe_pass *pass; /* only for its arena and references */
    const struct pipe_command *commands, **command_link;
    size_t cost;

    /* What was copied from the program's memory, in order. */
    struct pipe_held *copies, **copy_link;
    const struct pipe_held *expected_copy; /* in the previous list */
    bool new_copies;                       /* some differ from that list's */
    size_t copied_bytes;
};

/* A context's part. While it is active, commands go to a list, until something else has to follow them in the
 * stream. That is an interruption: the list is played, and the recording ends. */
struct recorder {
    bool active;
    const struct command_list *previous;
    const char *interruption; /* a literal that says what it was; or NULL */

    /* From the first command on. The list's pass then stands in for the open one. */
    struct command_list *list;
    struct pipe_pass *displaced_pass;
};

struct span {
    uint32_t first, last;
};

/* Client memory that is as it was in `previous` keeps its address. That list may be NULL, and must last until
 * the recorder is stopped. */
void recorder_start(struct pipe_context *context, const struct command_list *previous);
/* Returns NULL if there were no commands, or there was an interruption. */
struct command_list *recorder_stop(struct pipe_context *context);

size_t command_list_bytes(const struct command_list *list);
/* Adds the commands to the stream, for the bound framebuffer. */
void command_list_play(struct pipe_context *context, const struct command_list *list);

/* The rest is for the encoder, while the recorder is active. */
void recorder_interrupt(struct pipe_context *context, const char *reason);
/* Returns whether the next command goes to the list. */
bool recorder_takes_command(struct pipe_context *context);
void recorder_add(struct pipe_context *context, const struct pipe_command *command, size_t cost);
/* A copy that lasts as long as the list. */
const void *recorder_copy(struct pipe_context *context, const void *bytes, size_t size);
/* The least and greatest index in such a copy, which is searched only once. */
struct span recorder_index_span(const void *indices, int index_size);
