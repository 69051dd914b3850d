#include "raster/screen.h"

#include "raster/sched/chain.h"
#include "raster/sched/sched.h"
#include "util/settings.h"

#include <pthread.h>

struct raster_screen {
    struct pipe_screen base;
    const struct kernels *kernels;
};

extern const struct kernels kernels_baseline, kernels_avx2, kernels_avx512;

static struct raster_screen the_screen;

static const struct kernels *choose_kernels(void)
{
#ifdef FIREFLY_WIDE_KERNELS
    switch (settings_get()->simd) {
    case SIMD_LEVEL_AVX512: return &kernels_avx512;
    case SIMD_LEVEL_AVX2: return &kernels_avx2;
    case SIMD_LEVEL_BASELINE: break;
    }
#endif
    return &kernels_baseline;
}

static const struct kernels *kernels_of(const struct pipe_screen *screen)
{
    return ((const struct raster_screen *)screen)->kernels;
}

static struct pipe_image *create_image(struct pipe_screen *screen, const struct pipe_image_desc *desc)
{
    return kernels_of(screen)->image_create(desc);
}

static void *find_initial_texels(struct pipe_screen *screen, struct pipe_image *image)
{
    return kernels_of(screen)->image_initial_texels(image);
}

static bool wants_whole_passes(struct pipe_screen *screen, const struct pipe_framebuffer *framebuffer)
{
    return kernels_of(screen)->wants_whole_passes(framebuffer);
}

static void create_screen(void)
{
    the_screen = (struct raster_screen){.base = {.image_create = create_image,
                                                 .image_initial_texels = find_initial_texels,
                                                 .wants_whole_passes = wants_whole_passes},
                                        .kernels = choose_kernels()};
    if (settings_get()->debug & DEBUG_PARALLELISM)
        chains_measure();
    sched_init(&the_screen.base, the_screen.kernels, settings_get()->threads, settings_get()->cpus);
}

struct pipe_screen *raster_screen(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_screen);
    return &the_screen.base;
}
