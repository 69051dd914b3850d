/* Runs jobs by gathering each texel of the footprint: for images with border texels. */
#include "raster/sampler/wrap.h"

ALWAYS_INLINE struct colors filter_row(const uint32_t *rows, vi start, struct texels columns,
                                       enum pipe_filter filter)
{
    struct colors first = texel_unpack(vi_gather(rows, start + columns.first));
    if (filter == PIPE_FILTER_NEAREST)
        return first;
    return colors_mix(first, texel_unpack(vi_gather(rows, start + columns.second)),
                      colors_spread(columns.fraction << 7));
}

static struct colors filter_slice(const struct image *image, vi slice, const struct footprint *at,
                                  enum pipe_filter filter)
{
    int width = image->base.desc.width;
    vi first_row = slice * image->base.desc.height;
    struct colors texels = filter_row(image->rows, (first_row + at->t.first) * width, at->s, filter);
    if (filter == PIPE_FILTER_NEAREST)
        return texels;
    return colors_mix(texels, filter_row(image->rows, (first_row + at->t.second) * width, at->s, filter),
                      colors_spread(at->t.fraction << 7));
}

void sampler_run_taps(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    const struct job_queue *queue = &sampler->queues[filter][kind];
    vs border = texel_border_color(sampler);
    for (int number = 0; number < queue->count; number++) {
        const struct job *job = &queue->jobs[number];
        const struct extent extent = extent_of(sampler, job->image, false);
        for (int h = 0; h < BLOCK_VECTORS; h++) {
            struct footprint at;
            find_footprint(&at, sampler, &extent, job, h, filter, false, sampler->bordered);
            bool solid = sampler->request.texture->target == PIPE_TEXTURE_3D;
            struct texels slices = solid ? find_slices(sampler, job, h, sampler->wrap[2],
                                                       sampler->request.texture->border, filter, &at.inside)
                                         : (struct texels){0};
            struct colors texels = filter_slice(job->image, slices.first, &at, filter);
            if (solid && filter == PIPE_FILTER_LINEAR)
                texels = colors_mix(texels, filter_slice(job->image, slices.second, &at, filter),
                                    colors_spread(slices.fraction << 7));
            texels = colors_mix(texels, (struct colors){border, border},
                                colors_spread(vi_round((1 - at.inside) * COLOR_ONE)));
            add_to_sum(sampler->request.colors + job->block * BLOCK_VECTORS + h, texels,
                       colors_spread(job_weights(sampler, number, h, filter, kind)), kind);
        }
    }
}
