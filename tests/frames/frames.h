/* Random programs of many frames. A program is a list of steps, which runs once for each frame and is edited
 * a little in between.
 *
 * A step takes every choice from the random numbers, which are seeded with its own seed, and sets all the
 * state that it uses. So it does the same in each frame until it is edited, as the short cuts need in order
 * to fire.
 *
 * To add an ingredient, add a row to `looks` in looks.c, or to `step_kinds` in main.c. */
#pragma once

#include "gl/harness.h"
#include "scenes/scene.h"

#include <GL/firefly.h>

struct step {
    void (*run)(const struct step *step);
    uint32_t seed;
    bool skipped;
    int variant; /* changes its colours, vertices or bytes */
    int shift;   /* moves it */
};

enum frame_target {
    ON_BACK,
    ON_FRONT,
    ON_TEXTURE,
    ON_MULTISAMPLED,
    ON_MAP,         /* only depth, and large enough to be drawn lazily */
    ON_STENCIL_MAP, /* the same, with stencil */
    FRAME_TARGETS,
};

/* Texture names. Those before the first target's are uploaded. */
enum {
    TEXTURE_RGBA = 1,
    TEXTURE_LUMINANCE,
    TEXTURE_ALPHA,
    TEXTURE_DXT1,
    TEXTURE_DXT5,
    TEXTURE_TARGET,
    TEXTURE_MAP,
    TEXTURE_STENCIL_MAP,
};

enum { UPLOADED_SIZE = 64, BUFFER_VERTICES = 96, VERTEX_BUFFER = 1, OBJECTS = 6, QUERIES = 3 };

struct frame_vertex {
    float position[3], color[4], texcoord[4];
};

/* What lasts from step to step. */
extern struct world {
    const struct display *display;
    int sizes[FRAME_TARGETS][2];
    enum frame_target target; /* the one that is bound */
    bool reversed;            /* nearer is greater */
    bool float_depth;         /* in all but the window */
    int definitions;          /* counts the textures that were defined again */
    uint64_t sent[OBJECTS];   /* names what each object last drew; 0 if the program cannot vouch for it */
} world;

static inline bool is_map(enum frame_target target) { return target >= ON_MAP; }

/* main.c. Adds bytes to what the two runs must agree on. */
void observe(const char *what, const void *bytes, size_t size);

/* world.c */
void world_create(void);
void world_bind(GLenum binding, enum frame_target target);
/* The texture that the target draws to, or 0. */
GLuint world_texture_of(enum frame_target target);
void world_observe_everything(void);
void step_window_target(const struct step *step);
void step_offscreen_target(const struct step *step);
void step_map_target(const struct step *step);
void step_clear(const struct step *step);
void step_flush(const struct step *step);
void step_end_frame(const struct step *step);
void step_read_target(const struct step *step);
void step_read_display(const struct step *step);
void step_read_query(const struct step *step);

/* looks.c. A look sets the state for a draw. One with several layers draws the same vertices for each. */
struct look {
    void (*set)(int layer);
    int layers;
    int weight, weight_on_maps;
};

void looks_create(void);
const struct look *look_choose(void);
/* Undoes what glPopAttrib does not. */
void look_reset(void);

/* draws.c */
void make_vertices(struct frame_vertex *vertices, int count, float size);
void step_draw(const struct step *step);
void step_crowd(const struct step *step);
void step_object(const struct step *step);
void step_query(const struct step *step);
void step_pixels(const struct step *step);

/* later.c */
void step_es(const struct step *step);
void step_several_buffers(const struct step *step);
void later_finish(void);

/* sprites.c */
void step_sprite(const struct step *step);

/* transfers.c */
/* Bytes that depend on the step's variant too. They last until the next call. */
const void *random_bytes(size_t count, int variant);
void define_texture(GLuint texture, int variant);
void step_update_texture(const struct step *step);
void step_copy_to_texture(const struct step *step);
void step_update_buffer(const struct step *step);
void step_blit(const struct step *step);
