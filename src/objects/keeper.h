/* A context's part in keeping objects, and the calls that the rest of the encoder makes to it. */
#pragma once

#include "stream/stream.h"

#include <sys/queue.h>

struct span {
    uint32_t first, last;
};

struct object_keeper {
    bool inside;  /* a bracket is open */
    bool holding; /* and its commands are kept from the stream */
    bool halt_follows;
    struct pipe_object *open;
    struct pipe_object_frame frame;

    /* From the first command held. The recording's pass then stands in for the open one. */
    struct recording *recording;
    struct pipe_pass *displaced_pass;
    const char *obstacle; /* why the holding stopped early */

    TAILQ_HEAD(, pipe_object) holders; /* of memory; the least recently used first */
    size_t bytes;
    uint64_t clock; /* counts brackets */
};

/* While holding: returns whether the next command goes to the recording. */
bool object_holds_command(struct pipe_context *context);
/* Gives the stream what was held, for good: something must now follow it. `obstacle` is a literal. */
void object_stop_holding(struct pipe_context *context, const char *obstacle);
/* Some work was dropped, perhaps from a buffer. */
void object_distrust_buffers(struct pipe_context *context);

void recording_add(struct pipe_context *context, const struct pipe_command *command, size_t cost);
/* A copy that lasts as long as the recording. Bytes that are as in the last frame keep their address. */
const void *recording_copy(struct pipe_context *context, const void *bytes, size_t size);
/* The least and greatest index in such a copy, which is searched only once. */
struct span recording_index_span(const void *indices, int index_size);
