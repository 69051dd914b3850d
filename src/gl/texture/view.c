/* From texture objects to the textures that pipe/ samples. */
#include "gl/state/translate.h"
#include "gl/texture/object.h"
#include "gl/texture/unit.h"
#include "util/settings.h"

static enum pipe_wrap translate_wrap(GLenum wrap)
{
    switch (wrap) {
    case GL_REPEAT: return PIPE_WRAP_REPEAT;
    case GL_CLAMP: return settings_get()->clamp_to_edge ? PIPE_WRAP_EDGE : PIPE_WRAP_CLAMP;
    case GL_CLAMP_TO_BORDER: return PIPE_WRAP_BORDER;
    case GL_MIRRORED_REPEAT: return PIPE_WRAP_MIRROR;
    default: return PIPE_WRAP_EDGE;
    }
}

static void translate_sampler(const struct gl_texture *texture, const struct texture_parameters *parameters,
                              enum pipe_format format, struct pipe_sampler *sampler)
{
    for (int axis = 0; axis < 3; axis++)
        sampler->wrap[axis] = translate_wrap(parameters->wrap[axis]);
    /* The filter enums have the filter within a level in bit 0, and the one between levels in bit 1. */
    GLenum filter = parameters->min_filter;
    sampler->min_filter = filter & 1;
    sampler->mag_filter = parameters->mag_filter & 1;
    sampler->mip_filter = filter == GL_NEAREST || filter == GL_LINEAR ? PIPE_FILTER_NONE : filter >> 1 & 1;
    sampler->min_lod = parameters->min_lod;
    sampler->max_lod = parameters->max_lod;
    sampler->lod_bias = CLAMP(parameters->lod_bias, -TEXTURE_MAX_LOD_BIAS, TEXTURE_MAX_LOD_BIAS);
    sampler->max_anisotropy = MIN(parameters->max_anisotropy, PIPE_MAX_ANISOTROPY);

    enum pipe_swizzle swizzle[4];
    pixel_expansion_swizzle(pixel_expansion_to_texel(texture->sampled_base), swizzle);
    const bool depth = pipe_format_info(format)->kind == PIPE_KIND_DEPTH;
    float choices[] = {[PIPE_ZERO] = 0, [PIPE_ONE] = 1};
    copy_clamped(choices, parameters->border_color, 4, depth || !pipe_format_is_float(format));
    for (int i = 0; i < 4; i++)
        sampler->border_color[i] = choices[depth ? PIPE_RED : swizzle[i]];
    sampler->compare = depth && parameters->compare_mode != GL_NONE;
    sampler->compare_func = translate_comparison(parameters->compare_func);
}

/* The program's swizzle picks from what the depth mode makes of a depth. */
static void translate_swizzle(const struct gl_texture *texture, bool depth, struct pipe_texture_desc *desc)
{
    enum pipe_swizzle mode[4];
    pixel_expansion_swizzle(pixel_expansion_to_texel(texture->sampled_base), mode);
    for (int channel = 0; channel < 4; channel++) {
        enum pipe_swizzle source = ENUM_INDEX(texture_swizzles, texture->parameters.swizzle[channel]);
        if (depth && source <= PIPE_ALPHA)
            source = mode[source] == PIPE_ALPHA ? PIPE_RED : mode[source];
        desc->swizzle[channel] = source;
        desc->swizzled |= source != (enum pipe_swizzle)channel;
    }
}

/* Returns false if the texture is incomplete. */
static bool describe(struct gl_texture *texture, const struct texture_parameters *sampling,
                     struct pipe_texture_desc *desc)
{
    if (!texture_has_base(texture))
        return false;
    int level = texture_first_level(texture), last = texture_last_level(texture);
    struct texture_image shape = texture->images[0][level];
    enum pixel_kind plane = shape.planes[PIXEL_DEPTH] ? PIXEL_DEPTH : PIXEL_COLOR;
    texture->sampled_base =
        plane == PIXEL_DEPTH ? texture->parameters.depth_mode : texture_base_format(texture, &shape);
    desc->target = texture->kind;
    desc->border = shape.border;
    desc->name = texture->object.name;
    desc->texel_bits = internal_format_chip_bits(shape.format);
    translate_sampler(texture, sampling, shape.format->storage, &desc->sampler);
    desc->srgb = shape.format->srgb;
    translate_swizzle(texture, plane == PIXEL_DEPTH, desc);
    bool mipmapped = desc->sampler.mip_filter != PIPE_FILTER_NONE;
    if (mipmapped && level > last)
        return false;

    do {
        for (int face = 0; face < texture_face_count(texture->kind); face++) {
            const struct texture_image *image = &texture->images[face][level];
            if (!texture_same_shape(image, &shape))
                return false;
            desc->images[face][desc->levels] = image->planes[plane];
        }
        desc->levels++;
    } while (mipmapped && level++ < last && texture_next_shape(texture->kind, &shape));
    return true;
}

NEVER_INLINE void build_view(struct gl_context *context, struct gl_texture *texture)
{
    bool ready = true;
    ZEROED(struct pipe_texture_desc, desc);
    pthread_mutex_lock(&context->shared->lock);
    if (!texture->view && describe(texture, &texture->parameters, &desc))
        ready = (texture->view = pipe_texture_create(&desc));
    atomic_store_explicit(&texture->view_ready, ready, memory_order_release);
    pthread_mutex_unlock(&context->shared->lock);
    if (!ready)
        gl_error_memory(context);
}

static void bind_view(struct gl_context *context, int unit, struct pipe_texture *view)
{
    struct texture_state *state = &context->texture;
    if (state->views[unit] == view)
        return;
    state->views[unit] = view;
    state->used_units = (state->used_units & ~(1u << unit)) | (unsigned)(view != NULL) << unit;
    pipe_bind_texture(context->pipe, PROGRAM_FRAGMENT, unit, view);
}

/* A sampler object may ask for what a rectangle texture lacks. */
static void suit_rectangle(struct texture_parameters *sampling)
{
    sampling->min_filter = sampling->min_filter & 1 ? GL_LINEAR : GL_NEAREST;
    for (int axis = 0; axis < 3; axis++)
        if (sampling->wrap[axis] == GL_REPEAT || sampling->wrap[axis] == GL_MIRRORED_REPEAT)
            sampling->wrap[axis] = GL_CLAMP_TO_EDGE;
}

/* NULL if the texture is incomplete for this sampler; or, with `*failed` set, if memory ran out. */
static struct pipe_texture *add_variant(struct gl_texture *texture, const struct gl_sampler *sampler,
                                        float unit_bias, bool *failed)
{
    struct texture_parameters sampling = sampler ? sampler->parameters : texture->parameters;
    sampling.lod_bias += unit_bias;
    if (texture->kind == PIPE_TEXTURE_RECT)
        suit_rectangle(&sampling);
    ZEROED(struct pipe_texture_desc, desc);
    if (!describe(texture, &sampling, &desc))
        return NULL;
    struct texture_variant *variants = texture->variants;
    ref_drop(variants[TEXTURE_VARIANTS - 1].view);
    memmove(variants + 1, variants, (TEXTURE_VARIANTS - 1) * sizeof *variants);
    *variants =
        (struct texture_variant){pipe_texture_create(&desc), sampler ? sampler->serial : 0, unit_bias};
    *failed = !variants->view;
    return variants->view;
}

/* Another context may push a variant out of the texture, so the unit holds it too. */
NEVER_INLINE struct pipe_texture *find_variant(struct gl_context *context, int unit,
                                               struct gl_texture *texture)
{
    struct texture_state *state = &context->texture;
    const struct gl_sampler *sampler = state->samplers[unit];
    float bias = state->units[unit].lod_bias;
    struct pipe_texture *view = NULL;
    bool failed = false;
    pthread_mutex_lock(&context->shared->lock);
    for (const struct texture_variant *variant = texture->variants;
         !view && variant < texture->variants + TEXTURE_VARIANTS; variant++)
        if (variant->sampler == (sampler ? sampler->serial : 0) && variant->unit_bias == bias)
            view = variant->view;
    if (!view)
        view = add_variant(texture, sampler, bias, &failed);
    if (state->variants[unit] != view)
        REF_ASSIGN(state->variants[unit], view);
    pthread_mutex_unlock(&context->shared->lock);
    if (failed)
        gl_error_memory(context);
    return view;
}

struct pipe_texture *texture_view_of_unit(struct gl_context *context, int unit, enum pipe_texture_target kind)
{
    struct texture_unit *state = &context->texture.units[unit];
    struct gl_texture *texture = state->bound[kind];
    if (UNLIKELY(!atomic_load_explicit(&texture->view_ready, memory_order_acquire)))
        build_view(context, texture);
    state->stamps[kind] = texture->stamp;
    return UNLIKELY(state->lod_bias != 0 || context->texture.samplers[unit])
               ? find_variant(context, unit, texture)
               : texture->view;
}

static bool find_enabled_target(const struct texture_unit *unit, enum pipe_texture_target *kind)
{
    static const uint8_t by_priority[] = {PIPE_TEXTURE_CUBE, PIPE_TEXTURE_3D, PIPE_TEXTURE_RECT,
                                          PIPE_TEXTURE_2D, PIPE_TEXTURE_1D};
    static const bool none[TEXTURE_TARGET_COUNT];
    if (memcmp(unit->enabled, none, sizeof none) == 0)
        return false;
    for (size_t i = 0; !unit->enabled[ *kind = by_priority[i]];)
        i++;
    return true;
}

void texture_translate(struct gl_context *context, bool environments, uint32_t samplers,
                       const uint8_t *targets, const uint8_t *sampler_units)
{
    struct texture_state *state = &context->texture;
    uint32_t units = samplers;
    FOR_EACH_BIT (sampler, samplers)
        bind_view(context, (int)sampler,
                  texture_view_of_unit(context, sampler_units ? sampler_units[sampler] : (int)sampler,
                                       targets[sampler]));
    for (int unit = 0; unit < PIPE_MAX_TEXCOORDS; unit++) {
        enum pipe_texture_target kind;
        GLenum base = 0;
        if (!targets && find_enabled_target(&state->units[unit], &kind)) {
            bind_view(context, unit, texture_view_of_unit(context, unit, kind));
            base = state->views[unit] ? state->units[unit].bound[kind]->sampled_base : 0;
            units |= 1u << unit;
        }
        environments |= state->sampled_bases[unit] != base;
        state->sampled_bases[unit] = base;
    }
    FOR_EACH_BIT (unit, state->used_units & ~units)
        bind_view(context, (int)unit, NULL);
    if (environments)
        texture_translate_environments(context);
}
