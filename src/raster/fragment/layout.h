/* Where a vertex keeps its varyings. The geometry stage chooses this for each cluster, so that a vertex holds
 * only what the fragments read. */
#pragma once

#include "stream/stream.h"

enum { MAX_VERTEX_WORDS = 4 * VARYING_SLOTS };

/* A vertex is a series of 32-bit words: its position, its colours, and then a float for each other component.
 * A colour is four 16-bit channels in two words, or four floats. */
struct vertex_layout {
    uint8_t words;            /* a multiple of 4 */
    uint8_t first_float, end; /* the words after the colours, without the padding */
    uint8_t back;             /* from the front colours to the back ones; 0 if there are none */
    bool float_colors;
    bool one_color, white, opaque;     /* of the primary colour of every vertex */
    uint8_t offsets[VARYING_SLOTS][4]; /* of each component; 0 if it is absent, which makes a fourth one 1 */
};
