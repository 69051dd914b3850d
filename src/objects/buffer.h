/* An object's memory: its last recording, and its buffer. Either may be taken back between its frames. */
#pragma once

#include "objects/recording.h"

struct object_buffer {
    struct pipe_image *color, *depth;
    struct pipe_rect touched; /* only these parts of the images take memory */
    struct pose *pose;        /* what it shows, of draws like the recording's; NULL if there is no buffer */
    int age;                  /* frames that it has served for */
    uint64_t serial;
};

struct pipe_object {
    struct pipe_context *context;
    struct recording *recording; /* of the last frame that was sent */
    struct pose *pose;           /* of the last frame */
    struct object_buffer buffer;
    int still_frames;
    struct pipe_object_report report;

    TAILQ_ENTRY(pipe_object) link; /* while `bytes` is not 0 */
    size_t bytes;
    uint64_t last_use;
};

void object_drop_buffer(struct pipe_object *object);
void object_drop_memory(struct pipe_object *object);
/* Ends a frame: settles what the object holds with the budget, which may take its recording. */
void object_account(struct pipe_object *object);

/* Draws the recording into the buffer. Returns false if there is no memory for one. */
bool object_fill_buffer(struct pipe_object *object);
/* Adds the command that composes the buffer. Without a movement it is exact. */
void object_compose(const struct pipe_object *object, const struct movement *movement);
