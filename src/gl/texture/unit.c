/* Texture units: their initial state, their queries and their attribute group. */
#include "gl/texture/unit.h"

#include "gl/texture/object.h"
#include "gl/topic.h"

static const struct texture_unit initial_unit = {
    .environment =
        {
            .mode = GL_MODULATE,
            .rgb = {GL_MODULATE,
                    {GL_TEXTURE, GL_PREVIOUS, GL_CONSTANT},
                    {GL_SRC_COLOR, GL_SRC_COLOR, GL_SRC_ALPHA},
                    1},
            .alpha = {GL_MODULATE,
                      {GL_TEXTURE, GL_PREVIOUS, GL_CONSTANT},
                      {GL_SRC_ALPHA, GL_SRC_ALPHA, GL_SRC_ALPHA},
                      1},
        },
    .generation =
        {
            .modes = {GL_EYE_LINEAR, GL_EYE_LINEAR, GL_EYE_LINEAR, GL_EYE_LINEAR},
            .object_planes = {{1, 0, 0, 0}, {0, 1, 0, 0}},
            .eye_planes = {{1, 0, 0, 0}, {0, 1, 0, 0}},
        },
};

void gl_ActiveTexture(struct gl_context *context, GLenum texture)
{
    unsigned unit = texture - GL_TEXTURE0;
    if (unit >= (gl_is(context, VERSION_GL_1_3) ? PIPE_MAX_TEXCOORDS : PIPE_MAX_TEXTURES))
        return gl_error_enum(context, "texture unit", texture);
    context->texture.active = (int)unit;
    context->texture.highest = MAX(context->texture.highest, (int)unit);
}

struct texture_unit *texture_fixed_unit(struct gl_context *context)
{
    int active = context->texture.active;
    if (active < PIPE_MAX_TEXCOORDS)
        return &context->texture.units[active];
    gl_error(context, GL_INVALID_OPERATION, "texture unit %d is only for fragment programs", active);
    return NULL;
}

static void get_active(struct gl_context *context, UNUSED GLenum name, struct gl_result result)
{
    gl_return(result, GL_TEXTURE0 + context->texture.active);
}

static void get_binding(struct gl_context *context, GLenum name, struct gl_result result)
{
    static const GLenum names[] = {
        [PIPE_TEXTURE_1D] = GL_TEXTURE_BINDING_1D,          [PIPE_TEXTURE_2D] = GL_TEXTURE_BINDING_2D,
        [PIPE_TEXTURE_3D] = GL_TEXTURE_BINDING_3D,          [PIPE_TEXTURE_CUBE] = GL_TEXTURE_BINDING_CUBE_MAP,
        [PIPE_TEXTURE_RECT] = GL_TEXTURE_BINDING_RECTANGLE,
    };
    gl_return(result,
              context->texture.units[context->texture.active].bound[ENUM_INDEX(names, name)]->object.name);
}

static void get_compressed_formats(struct gl_context *context, GLenum name, struct gl_result result)
{
    /* GL_COMPRESSED_RGBA_S3TC_DXT1_EXT is left out, since its one bit of alpha does not suit general use.
     * OpenGL ES lists every format. */
    static const GLenum formats[] = {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_COMPRESSED_RGBA_S3TC_DXT3_EXT,
                                     GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, GL_COMPRESSED_RGBA_S3TC_DXT1_EXT};
    int count = internal_format_find(context->version, formats[0])
                    ? (int)ARRAY_COUNT(formats) - gl_is(context, IN_GL)
                    : 0;
    if (name == GL_NUM_COMPRESSED_TEXTURE_FORMATS)
        return gl_return(result, count);
    for (int i = 0; i < count; i++)
        gl_return_at(result, i, formats[i]);
}

static const struct gl_row rows[] = {
    ENABLE_UNIT(GL_TEXTURE_1D, enabled[PIPE_TEXTURE_1D], DIRTY_TEXTURES),
    ENABLE_UNIT(GL_TEXTURE_2D, enabled[PIPE_TEXTURE_2D], DIRTY_TEXTURES),
    ENABLE_UNIT(GL_TEXTURE_3D, enabled[PIPE_TEXTURE_3D], DIRTY_TEXTURES),
    ENABLE_UNIT(GL_TEXTURE_CUBE_MAP, enabled[PIPE_TEXTURE_CUBE], DIRTY_TEXTURES),
    ENABLE_UNIT(GL_TEXTURE_RECTANGLE, enabled[PIPE_TEXTURE_RECT], DIRTY_TEXTURES),
    ENABLE_UNIT(GL_TEXTURE_GEN_S, generation.enabled[0], DIRTY_TEXGEN),
    ENABLE_UNIT(GL_TEXTURE_GEN_T, generation.enabled[1], DIRTY_TEXGEN),
    ENABLE_UNIT(GL_TEXTURE_GEN_R, generation.enabled[2], DIRTY_TEXGEN),
    ENABLE_UNIT(GL_TEXTURE_GEN_Q, generation.enabled[3], DIRTY_TEXGEN),
    GET_FUNCTION(GL_ACTIVE_TEXTURE, get_active, IN_ALL),
    GET_FUNCTION(GL_TEXTURE_BINDING_1D, get_binding),
    GET_FUNCTION(GL_TEXTURE_BINDING_2D, get_binding, IN_ALL),
    GET_FUNCTION(GL_TEXTURE_BINDING_3D, get_binding),
    GET_FUNCTION(GL_TEXTURE_BINDING_CUBE_MAP, get_binding, IN_ALL),
    GET_FUNCTION(GL_TEXTURE_BINDING_RECTANGLE, get_binding),
    GET_FUNCTION(GL_NUM_COMPRESSED_TEXTURE_FORMATS, get_compressed_formats, IN_ALL),
    GET_FUNCTION(GL_COMPRESSED_TEXTURE_FORMATS, get_compressed_formats, IN_ALL),
    GET_CONSTANT(GL_MAX_TEXTURE_SIZE, TEXTURE_MAX_SIZE, IN_ALL),
    GET_CONSTANT(GL_MAX_RECTANGLE_TEXTURE_SIZE, TEXTURE_MAX_SIZE),
    GET_CONSTANT(GL_MAX_3D_TEXTURE_SIZE, TEXTURE_MAX_3D_SIZE),
    GET_CONSTANT(GL_MAX_CUBE_MAP_TEXTURE_SIZE, TEXTURE_MAX_CUBE_SIZE, IN_ALL),
    GET_CONSTANT(GL_MAX_TEXTURE_UNITS, PIPE_MAX_TEXCOORDS),
    GET_CONSTANT(GL_MAX_TEXTURE_COORDS, PIPE_MAX_TEXCOORDS),
    GET_CONSTANT(GL_MAX_TEXTURE_IMAGE_UNITS, PIPE_MAX_TEXTURES, IN_ALL),
    GET_CONSTANT(GL_MAX_TEXTURE_LOD_BIAS, TEXTURE_MAX_LOD_BIAS),
    GET_CONSTANT(GL_MAX_TEXTURE_MAX_ANISOTROPY_EXT, PIPE_MAX_ANISOTROPY, IN_ALL),
};

/* GL_TEXTURE_BIT. The bindings hold references, and NULL stands for a default texture. */
struct saved_units {
    int active, highest;
    struct texture_unit units[PIPE_MAX_TEXTURES];
    struct texture_parameters bound[PIPE_MAX_TEXTURES][TEXTURE_TARGET_COUNT], defaults[TEXTURE_TARGET_COUNT];
};

static bool save(const struct gl_context *context, void *memory)
{
    const struct texture_state *state = &context->texture;
    struct saved_units *saved = memory;
    saved->active = state->active;
    saved->highest = state->highest;
    memcpy(saved->units, state->units, (state->highest + 1) * sizeof *saved->units);
    for (int kind = 0; kind < TEXTURE_TARGET_COUNT; kind++) {
        saved->defaults[kind] = state->defaults[kind]->parameters;
        for (int unit = 0; unit <= state->highest; unit++) {
            struct gl_texture **texture = &saved->units[unit].bound[kind];
            *texture = *texture == state->defaults[kind] ? NULL : ref_take(*texture);
            if (*texture)
                saved->bound[unit][kind] = (*texture)->parameters;
        }
    }
    return true;
}

static void restore(struct gl_context *context, const void *memory)
{
    struct texture_state *state = &context->texture;
    const struct saved_units *saved = memory;
    state->active = saved->active;
    state->highest = MAX(state->highest, saved->highest);
    for (int kind = 0; kind < TEXTURE_TARGET_COUNT; kind++)
        texture_set_parameters(context, state->defaults[kind], &saved->defaults[kind]);
    for (int unit = 0; unit <= state->highest; unit++) {
        const struct texture_unit *from = unit <= saved->highest ? &saved->units[unit] : &initial_unit;
        struct texture_unit *to = &state->units[unit];
        gl_store(context, DIRTY_TEXTURES, to->enabled, from->enabled, sizeof to->enabled);
        gl_store(context, DIRTY_TEXTURES, &to->lod_bias, &from->lod_bias, sizeof to->lod_bias);
        gl_store(context, DIRTY_ENVIRONMENTS, &to->environment, &from->environment, sizeof to->environment);
        gl_store(context, DIRTY_TEXGEN, &to->generation, &from->generation, sizeof to->generation);
        for (int kind = 0; kind < TEXTURE_TARGET_COUNT; kind++) {
            struct gl_texture *texture = from->bound[kind];
            if (texture && !texture->deleted)
                texture_set_parameters(context, texture, &saved->bound[unit][kind]);
            else
                texture = state->defaults[kind];
            texture_bind(context, unit, texture);
        }
    }
}

static void drop_bindings(const struct texture_unit *units, int count)
{
    for (int unit = 0; unit < count; unit++)
        for (int kind = 0; kind < TEXTURE_TARGET_COUNT; kind++)
            ref_drop(units[unit].bound[kind]);
}

static void discard(void *memory)
{
    const struct saved_units *saved = memory;
    drop_bindings(saved->units, saved->highest + 1);
}

static const struct gl_group groups[] = {
    {.bit = GL_TEXTURE_BIT,
     .size = sizeof(struct saved_units),
     .save = save,
     .restore = restore,
     .discard = discard},
    GROUP(GL_POINT_BIT, texture.coord_replace, DIRTY_RASTERIZER),
};

static bool init(struct gl_context *context)
{
    struct texture_state *state = &context->texture;
    for (int kind = 0; kind < TEXTURE_TARGET_COUNT; kind++) {
        state->defaults[kind] = texture_create(kind, 0);
        if (!state->defaults[kind])
            return false;
    }
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++) {
        state->units[unit] = initial_unit;
        for (int kind = 0; kind < TEXTURE_TARGET_COUNT; kind++)
            state->units[unit].bound[kind] = ref_take(state->defaults[kind]);
    }
    return true;
}

static void finish(struct gl_context *context)
{
    drop_bindings(context->texture.units, PIPE_MAX_TEXTURES);
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
        ref_drop(context->texture.variants[unit]);
    for (int kind = 0; kind < TEXTURE_TARGET_COUNT; kind++) {
        ref_drop(context->texture.defaults[kind]);
        ref_drop(context->texture.proxies[kind]);
    }
}

const struct gl_topic gl_texture_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init,
                                          .finish = finish};
