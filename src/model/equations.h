/* The paper's workload equations, with a term for the triangles that clipping removes whole. */
#pragma once

#include "model/work.h"
#include "pipe/tally.h"

struct clipping {
    double cut, rejected; /* fractions of the triangles */
    double vertices;      /* of a cut one, on average */
};

struct workload {
    double primitives[TALLY_KINDS];
    struct tally_size sizes[TALLY_KINDS]; /* on average */
    struct clipping planes, frustum;
    double culled, pixels_a_triangle;
};

struct solution {
    double triangles, vertices;                        /* equations 3 and 4 */
    double after_planes, after_frustum, after_culling; /* 5, 6 and 7 */
    double pixels, load_ratio;                         /* 8, which is also 1, and 2 */
    double quad_strip_sharing;                         /* 9 */
};

struct workload workload_measure(const struct work *work, const struct tally_row kinds[TALLY_KINDS]);
struct solution workload_solve(const struct workload *workload);
