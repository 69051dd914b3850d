/* An object's memory: its last recording, and its buffer. Either may be taken back between its frames. */
#pragma once

#include "objects/recording.h"

#include <sys/queue.h>

struct pipe_object_cache {
    struct pipe_context *context;
    struct pipe_object *open; /* NULL outside a bracket, and in one that only marks the stream */
    struct pipe_object_frame frame;

    TAILQ_HEAD(, pipe_object) holders; /* of memory; the least recently used first */
    size_t bytes;
    uint64_t clock;  /* counts brackets */
    unsigned losses; /* the context's, when the buffers were last checked */
};

struct object_buffer {
    struct pipe_image *color, *depth;
    struct pipe_rect touched; /* only these parts of the images take memory */
    struct pose *pose;        /* what it shows, of draws like the recording's; NULL if there is no buffer */
    int age;                  /* frames that it has served for */
    uint64_t serial;
};

struct pipe_object {
    struct pipe_object_cache *cache;
    struct recording *recording; /* of the last frame that was sent */
    struct pose *pose;           /* of the last frame */
    struct object_buffer buffer;
    int still_frames;
    struct pipe_object_report report;

    TAILQ_ENTRY(pipe_object) link; /* while `bytes` is not 0 */
    size_t bytes;
    uint64_t last_use;
};

/* Drops every buffer if the context has dropped some work, which may have been for one of them. */
void object_check_buffers(struct pipe_object_cache *cache);
void object_drop_buffer(struct pipe_object *object);
void object_drop_memory(struct pipe_object *object);
/* Ends a frame: settles what the object holds with the budget, which may take its recording. */
void object_account(struct pipe_object *object);

/* Draws the recording into the buffer. Returns false if there is no memory for one. */
bool object_fill_buffer(struct pipe_object *object);
/* Adds the command that composes the buffer. Without a movement it is exact. */
void object_compose(const struct pipe_object *object, const struct movement *movement);
