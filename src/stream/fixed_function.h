/* The texture environments, as a fragment program. The back end's own stages for them work in 15 bits, so
 * this takes their place when colours have to be floats. */
#pragma once

#include "compiler/program.h"
#include "pipe/state.h"

/* All that the program depends on. Its constant n is combiner n's colour. */
struct fixed_function_key {
    bool color_sum, unclamped;
    uint8_t textures, shadow_textures; /* a bit for each unit */
    uint8_t targets[PIPE_MAX_TEXCOORDS];
    uint8_t combiner_count;
    struct {
        struct pipe_combine_func rgb, alpha;
    } combiners[PIPE_MAX_TEXCOORDS];
};

/* A context's recent programs, by a hash of their keys. It starts as zeros. */
struct fixed_function_cache {
    struct {
        struct fixed_function_key key;
        struct program *program;
    } entries[64];
};

/* A bit for each unit that the combiners sample. */
uint32_t fixed_function_textures(const struct pipe_combiners *combiners);

/* The program lasts until the next call. Returns NULL when memory runs out. */
const struct program *fixed_function_find(struct fixed_function_cache *cache,
                                          const struct pipe_combiners *combiners,
                                          struct pipe_texture *const textures[], bool color_sum,
                                          bool unclamped);
void fixed_function_finish(struct fixed_function_cache *cache);
