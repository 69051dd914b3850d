/* One thread's working memory. Each module includes the headers of the parts that it uses. */
#pragma once

#include <stdint.h>

struct scratch {
    struct geometry *geometry;
    struct rasterizer *rasterizer;
    struct rasterizer *lazy_rasterizer; /* for a depth tile that is sampled while the other is at work */
    struct fragment_batch *batch;
    struct exec_batch *program;
    struct filter_work *filter;
    uint8_t *outcomes; /* one for each tile of the pass that this thread runs */
};
