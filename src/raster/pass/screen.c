#include "raster/screen.h"

#include "raster/sched/workers.h"
#include "util/settings.h"

#include <pthread.h>

static struct pipe_screen screen;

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

static void create_screen(void)
{
    const struct kernels *kernels = choose_kernels();
    workers_init(kernels, settings_get()->threads, settings_get()->cpus);
    screen = (struct pipe_screen){
        .image_create = kernels->image_create,
        .image_initial_texels = kernels->image_initial_texels,
        .reserve = workers_reserve,
        .submit_segment = workers_submit_segment,
        .submit_pass = workers_submit_pass,
        .wants_whole_passes = kernels->wants_whole_passes,
        .fence_done = workers_fence_done,
        .fence_wait = workers_fence_wait,
        .fill = workers_fill,
        .read_if_idle = workers_read_if_idle,
        .write_if_idle = workers_write_if_idle,
        .feedback = workers_feedback,
    };
}

struct pipe_screen *raster_screen(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_screen);
    return &screen;
}
