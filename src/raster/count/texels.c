/* Feeds the texture caches in the chip's order: primitive by primitive, row by row, pixel by pixel.
 *
 * A primitive's shading stages run again, one row of tiles at a time, while the sampler reports what it is
 * asked for. That comes in blocks, so it is filed by place, and then read out in rows. */
#include "raster/count/count.h"

#include "raster/sampler/cube.h"
#include "raster/scratch.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_FETCHES = 1 << 18, MAX_REPEATS = 1 << 14 };

/* One block's fetches from one texture. */
struct fetch {
    const struct pipe_texture_desc *texture;
    uint32_t next; /* in the same block, from 1; or 0 */
    uint16_t lanes, unit;
    float coords[3][BLOCK_PIXELS];
    uint8_t face[BLOCK_PIXELS], level[BLOCK_PIXELS], levels[BLOCK_PIXELS], taps[BLOCK_PIXELS];
    uint8_t fitting_level[BLOCK_PIXELS]; /* the nearest, if the texture had them all */
};

struct texel_trace {
    struct sampler_trace base;
    struct scratch *scratch;
    struct profile *profile;
    struct arena arena;
    bool failed;
    struct cache *caches[PIPE_MAX_TEXTURES]; /* those that the command has bound so far */

    struct fetch *fetches;
    uint32_t count, capacity;
    struct span {
        int first, end;
    } spans[TILE_BLOCKS_ACROSS]; /* of the blocks in use, in each row */
    int blocks_across;
    struct place {
        uint32_t first, last; /* fetches, from 1 */
    } places[];
};

static bool observe(struct sampler_trace *base, const struct sample_request *request);

struct texel_trace *count_start_trace(struct scratch *scratch, struct profile *profile,
                                      const struct pipe_framebuffer *framebuffer)
{
    int across = ALIGN_UP(framebuffer->width, TILE_SIZE) / BLOCK_SIZE;
    struct texel_trace *trace = calloc(1, sizeof *trace + sizeof(struct place) * across * TILE_BLOCKS_ACROSS);
    if (!trace)
        return NULL;
    trace->scratch = scratch;
    trace->profile = profile;
    trace->blocks_across = across;
    trace->base.observe = observe;
    scratch->batch->sampler.trace = &trace->base;
    return trace;
}

bool count_end_trace(struct texel_trace *trace)
{
    bool complete = !trace->failed;
    trace->scratch->batch->sampler.trace = NULL;
    arena_finish(&trace->arena);
    free(trace->fetches);
    free(trace);
    return complete;
}

static struct fetch *file_fetch(struct texel_trace *trace, unsigned place_in_tile)
{
    if (trace->count == MAX_FETCHES)
        return NULL;
    if (trace->count == trace->capacity) {
        uint32_t capacity = MAX(2 * trace->capacity, TILE_BLOCKS);
        struct fetch *grown = reallocarray(trace->fetches, capacity, sizeof *grown);
        trace->failed |= !grown;
        if (!grown)
            return NULL;
        trace->fetches = grown;
        trace->capacity = capacity;
    }
    int row = block_y(place_in_tile) / BLOCK_SIZE,
        column = trace->scratch->batch->targets->x * TILE_BLOCKS_ACROSS + block_x(place_in_tile) / BLOCK_SIZE;
    struct span *span = &trace->spans[row];
    *span = (struct span){span->end ? MIN(span->first, column) : column, MAX(span->end, column + 1)};
    struct place *place = &trace->places[row * trace->blocks_across + column];
    *(place->first ? &trace->fetches[place->last - 1].next : &place->first) = ++trace->count;
    place->last = trace->count;
    trace->fetches[trace->count - 1].next = 0;
    return &trace->fetches[trace->count - 1];
}

static void find_coordinates(struct fetch *fetch, const struct sample_request *request, int block)
{
    const struct pipe_texture_desc *texture = request->texture;
    const struct pipe_image_desc *base = &texture->images[0][0]->desc;
    int axes = texture->target == PIPE_TEXTURE_CUBE ? 3 : sampler_axes(texture);
    FOR_EACH_VECTOR (h) {
        struct direction at = {0};
        vi face = {0};
        for (int axis = 0; axis < axes; axis++)
            at.v[axis] = request->coords[axis][block * BLOCK_VECTORS + h];
        if (texture->target == PIPE_TEXTURE_CUBE) {
            face = face_number(find_face(at));
            at = project_on(find_face(at), at);
            at = (struct direction){{at.v[0] + 0.5F, at.v[1] + 0.5F}};
        } else if (texture->target == PIPE_TEXTURE_RECT) {
            at = (struct direction){{at.v[0] / (float)base->width, at.v[1] / (float)base->height}};
        }
        for (int axis = 0; axis < 3; axis++)
            vf_store(fetch->coords[axis] + h * LANES, vf_clamp(at.v[axis], -MAX_REPEATS, MAX_REPEATS));
        for (int lane = 0; lane < LANES; lane++)
            fetch->face[h * LANES + lane] = face[lane];
    }
}

/* The chip chooses a level for each 2x2 quad. */
static void find_levels(struct fetch *fetch, const struct sample_request *request, int block)
{
    const struct pipe_image_desc *base = &request->texture->images[0][0]->desc;
    const int sizes[3] = {base->width, base->height, base->depth};
    static const int corners[] = {0, 2, 2 * BLOCK_SIZE, 2 * BLOCK_SIZE + 2};
    float squares[BLOCK_PIXELS];
    for (const int *corner = corners; corner < corners + ARRAY_COUNT(corners); corner++) {
        float across = 0, up = 0, *quad = squares + *corner;
        for (int axis = 0; axis < 3; axis++) {
            const float *at = fetch->coords[axis] + *corner;
            float step_across = (at[1] - at[0]) * sizes[axis],
                  step_up = (at[BLOCK_SIZE] - at[0]) * sizes[axis];
            across += step_across * step_across;
            up += step_up * step_up;
        }
        quad[0] = quad[1] = quad[BLOCK_SIZE] = quad[BLOCK_SIZE + 1] = MAX(across, up);
    }
    for (int lane = 0; lane < BLOCK_PIXELS; lane++)
        fetch->fitting_level[lane] =
            squares[lane] > 2 ? MIN(ilogbf(2 * squares[lane]) / 2, PIPE_MAX_LEVELS) : 0;
    const struct level_rule rule = level_rule_of(request->texture);
    FOR_EACH_VECTOR (h) {
        struct levels levels = choose_levels(
            &rule, request->lod_mode == LOD_EXPLICIT ? vf_splat(1) : vf_load(squares + h * LANES),
            request->lod ? request->lod[block * BLOCK_VECTORS + h] : vf_splat(0));
        for (int lane = 0; lane < LANES; lane++) {
            fetch->level[h * LANES + lane] = levels.level[lane];
            fetch->levels[h * LANES + lane] = 1 + (levels.next_weight[lane] != 0);
            fetch->taps[h * LANES + lane] = 1 + (levels.filter[lane] == PIPE_FILTER_LINEAR);
        }
    }
}

static bool observe(struct sampler_trace *base, const struct sample_request *request)
{
    struct texel_trace *trace = (struct texel_trace *)base;
    const struct queued_block *queued = trace->scratch->batch->blocks;
    for (int block = 0; block < request->blocks; block++) {
        unsigned lanes = coverage_pixels(request->mask[block]);
        struct fetch *fetch = lanes ? file_fetch(trace, queued[block].index) : NULL;
        if (!fetch)
            continue;
        fetch->texture = request->texture;
        fetch->lanes = lanes;
        fetch->unit = request->unit;
        find_coordinates(fetch, request, block);
        find_levels(fetch, request, block);
        if (!trace->caches[fetch->unit])
            trace->caches[fetch->unit] = profile_cache(trace->profile, fetch->unit, fetch->texture);
        trace->caches[fetch->unit]->page->fetches += __builtin_popcount(lanes);
    }
    return request->whole_quads || !request->colors;
}

ALWAYS_INLINE unsigned wrap(int texel, int size, enum pipe_wrap mode)
{
    if (mode == PIPE_WRAP_REPEAT && !(size & (size - 1)))
        return texel & (size - 1);
    if (mode != PIPE_WRAP_REPEAT && mode != PIPE_WRAP_MIRROR)
        return CLAMP(texel, 0, size - 1);
    int period = mode == PIPE_WRAP_MIRROR ? 2 * size : size;
    texel = (texel % period + period) % period;
    return texel < size ? texel : period - 1 - texel;
}

ALWAYS_INLINE int first_texel(float coordinate, int size, int taps)
{
    float place = coordinate * size - (taps - 1) * 0.5F;
    return (int)place - (place < (int)place);
}

/* `read` is a constant, so this is two functions. */
ALWAYS_INLINE void read_level(struct cache *cache, const struct fetch *fetch, int lane, int level,
                              const struct pipe_image_desc *image, cache_reader *read)
{
    const enum pipe_wrap *modes = fetch->texture->sampler.wrap;
    int taps = fetch->taps[lane], x = first_texel(fetch->coords[0][lane], image->width, taps),
        y = first_texel(fetch->coords[1][lane], image->height, taps), slices = image->depth > 1 ? taps : 1,
        z = first_texel(fetch->coords[2][lane], image->depth, slices);
    unsigned left = wrap(x, image->width, modes[0]), right = wrap(x + taps - 1, image->width, modes[0]);
    for (int slice = z; slice < z + slices; slice++) {
        unsigned plane = (wrap(slice, image->depth, modes[2]) + fetch->face[lane]) * PIPE_MAX_LEVELS + level;
        for (int row = y; row < y + taps; row++) {
            unsigned v = wrap(row, image->height, modes[1]);
            read(cache, left, v, plane);
            read(cache, right, v, plane);
        }
    }
}

static void read_texels(struct cache *cache, const struct fetch *fetch, int lane)
{
    struct pipe_image *const *images = fetch->texture->images[fetch->face[lane]];
    for (int level = fetch->level[lane], end = level + fetch->levels[lane]; level < end; level++)
        read_level(cache, fetch, lane, level, &images[level]->desc, cache_read);
    if (!cache->tries[CHANGE_MIPMAPS])
        return;
    struct pipe_image_desc image = images[0]->desc;
    int level = fetch->fitting_level[lane];
    image.width = MAX(image.width >> level, 1);
    image.height = MAX(image.height >> level, 1);
    read_level(cache, fetch, lane, level, &image, cache_read_mipmapped);
}

static void read_row(const struct texel_trace *trace, const struct place *first, const struct place *end,
                     int row)
{
    for (const struct place *place = first; place < end; place++)
        for (int lane = row * BLOCK_SIZE; lane < (row + 1) * BLOCK_SIZE; lane++)
            for (uint32_t number = place->first; number; number = trace->fetches[number - 1].next) {
                const struct fetch *fetch = &trace->fetches[number - 1];
                if (fetch->lanes >> lane & 1)
                    read_texels(trace->caches[fetch->unit], fetch, lane);
            }
}

static void read_out(struct texel_trace *trace)
{
    for (int block_row = 0; trace->count && block_row < TILE_BLOCKS_ACROSS; block_row++) {
        struct span *span = &trace->spans[block_row];
        struct place *places = trace->places + block_row * trace->blocks_across;
        if (!span->end)
            continue;
        for (int row = 0; row < BLOCK_SIZE; row++)
            read_row(trace, places + span->first, places + span->end, row);
        memset(places + span->first, 0, (span->end - span->first) * sizeof *places);
        *span = (struct span){0};
    }
    trace->count = 0;
}

static bool has_textures(const struct pipe_pixel_state *state)
{
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
        if (state->textures[unit])
            return true;
    return false;
}

void count_trace(struct texel_trace *trace, const struct bins *bins, const struct binned *first,
                 const struct binned *end)
{
    if (first == end || !has_textures(bins->groups[first->entry.group].state->pixel))
        return;
    memset(trace->caches, 0, sizeof trace->caches);
    const struct fragment_state *state = NULL, *copy = NULL;
    for (const struct binned *binned = first; binned < end; binned++) {
        if (state != bins->groups[binned->entry.group].state) {
            state = bins->groups[binned->entry.group].state;
            struct stage_list list;
            stages_compile_shading(&list, &state->variant->key);
            arena_finish(&trace->arena);
            trace->arena = (struct arena){0};
            copy = count_copy_untested(&trace->arena, state, &list);
            trace->failed |= !copy;
        }
        if (copy && profile_traces_row(trace->profile, binned->tile_y))
            count_scan(trace->scratch, binned->tile_x, binned->tile_y, copy, bins, &binned->entry, 1);
        /* A primitive is binned row by row, from the left. */
        if (binned + 1 == end || binned[1].tile_y != binned->tile_y || binned[1].tile_x <= binned->tile_x ||
            memcmp(&binned[1].entry, &binned->entry, sizeof binned->entry) != 0)
            read_out(trace);
    }
}
