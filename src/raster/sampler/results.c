/* From the sums of the jobs to the results: the swizzle, and then colours or floats. */
#include "raster/sampler/sampler.h"

void sampler_swizzle_colors(const struct pipe_texture_desc *texture, struct colors *colors, uint32_t blocks)
{
    /* A quarter holds two pixels. */
    int16_t order[8], ones[4];
    for (int channel = 0; channel < 4; channel++) {
        enum pipe_swizzle source = pipe_texture_channel(texture, channel);
        order[channel] = (int16_t)(source > PIPE_ALPHA ? 0x8080 : 0x0100 + 0x0202 * source);
        order[channel + 4] = (int16_t)(order[channel] | 0x0808);
        ones[channel] = source == PIPE_ONE ? COLOR_ONE : 0;
    }
    const quarter bytes = *(const unaligned_quarter *)order;
    FOR_EACH_BIT (block, blocks) {
        vi *halves = (vi *)(colors + block * BLOCK_VECTORS);
        for (int i = 0; i < 2 * BLOCK_VECTORS; i++)
            halves[i] = vi_shuffle_bytes(halves[i], bytes) | (vi)vs_repeat_four(ones);
    }
}

void sampler_colors_to_floats(const struct pipe_texture_desc *texture, const struct colors *colors,
                              int vectors, vf *const floats[4])
{
    if (!sampler_is_exact(texture)) {
        colors_to_floats(colors, vectors, (float *const *)floats);
        return;
    }
    /* A byte's colour is the byte times 128.5, rounded either way, and so the byte is its top 8 bits. */
    vf *const to[4] = {floats[0], floats[1], floats[2], floats[3]};
    for (int i = 0; i < vectors; i++) {
        vi bytes = vi_pack_shorts_to_bytes((vi)(colors[i].low >> 7), (vi)(colors[i].high >> 7));
        UNROLLED
        for (int channel = 0; channel < 4; channel++)
            if (to[channel])
                to[channel][i] = vf_from_byte(bytes, 8 * channel);
    }
}

static void depths_to_colors(const struct sampler *sampler, const struct sample_request *request)
{
    const struct value_channels channels = depth_channels_of(request->texture);
    struct colors *colors = request->colors;
    for (int i = 0, count = request->blocks * BLOCK_VECTORS; i < count; i++)
        colors[i] = colors_of_value(channels_from_floats(sampler->floats[0][i]), channels);
}

static void give_floats(const struct sampler *sampler, const struct sample_request *request)
{
    const vf constants[2] = {vf_splat(0), vf_splat(1)};
    const vf *from[4];
    ptrdiff_t steps[4];
    for (int channel = 0; channel < 4; channel++) {
        enum pipe_swizzle source = request->texture        ? pipe_texture_channel(request->texture, channel)
                                   : channel == PIPE_ALPHA ? PIPE_ONE
                                                           : PIPE_ZERO;
        steps[channel] = source <= PIPE_ALPHA;
        from[channel] = steps[channel] ? sampler->floats[source] : &constants[source - PIPE_ZERO];
    }
    const int count = request->blocks * BLOCK_VECTORS;
    for (int i = 0; request->colors && i < count; i++)
        request->colors[i] = colors_from_channels(
            channels_from_floats(from[0][i * steps[0]]), channels_from_floats(from[1][i * steps[1]]),
            channels_from_floats(from[2][i * steps[2]]), channels_from_floats(from[3][i * steps[3]]));
    for (int channel = 0; !request->colors && channel < 4; channel++) {
        vf *to = request->floats[channel];
        for (int i = 0; to && i < count; i++)
            to[i] = from[channel][i * steps[channel]];
    }
}

void sampler_give_results(const struct sampler *sampler, const struct sample_request *request)
{
    const struct pipe_texture_desc *texture = request->texture;
    if (texture && !sampler_sums_floats(texture)) {
        if (texture->swizzled)
            sampler_swizzle_colors(texture, sampler->request.colors, UINT32_MAX >> (32 - request->blocks));
        if (!request->colors)
            sampler_colors_to_floats(texture, sampler->colors, request->blocks * BLOCK_VECTORS,
                                     request->floats);
    } else if (texture && request->colors && !image_is_color(image_of(texture->images[0][0]))) {
        depths_to_colors(sampler, request);
    } else {
        give_floats(sampler, request);
    }
}
