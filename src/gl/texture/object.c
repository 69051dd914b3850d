/* Making, binding and deleting textures. */
#include "gl/texture/object.h"

#include "gl/context.h"
#include "gl/framebuffer/object.h"
#include "util/fpu.h"

#include <stdlib.h>

struct texture_target texture_target_find_uncommon(const struct gl_context *context, GLenum target)
{
#define OBJECT(kind)                                                                                         \
    ((struct texture_target){kind, texture_dimensions(kind), 0, false, true, (kind) != PIPE_TEXTURE_CUBE})
#define PROXY(kind) ((struct texture_target){kind, texture_dimensions(kind), 0, true, false, true})
    if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
        return (struct texture_target){.kind = PIPE_TEXTURE_CUBE,
                                       .dimensions = 2,
                                       .face = target - GL_TEXTURE_CUBE_MAP_POSITIVE_X,
                                       .names_image = true};
    if (gl_is(context, IN_ES) && target != GL_TEXTURE_CUBE_MAP)
        return (struct texture_target){0};
    if ((target == GL_TEXTURE_RECTANGLE || target == GL_PROXY_TEXTURE_RECTANGLE) && gl_is(context, IN_GL_1_5))
        return target == GL_TEXTURE_RECTANGLE ? OBJECT(PIPE_TEXTURE_RECT) : PROXY(PIPE_TEXTURE_RECT);
    switch (target) {
    case GL_TEXTURE_1D: return OBJECT(PIPE_TEXTURE_1D);
    case GL_TEXTURE_3D: return OBJECT(PIPE_TEXTURE_3D);
    case GL_TEXTURE_CUBE_MAP: return OBJECT(PIPE_TEXTURE_CUBE);
    case GL_PROXY_TEXTURE_1D: return PROXY(PIPE_TEXTURE_1D);
    case GL_PROXY_TEXTURE_2D: return PROXY(PIPE_TEXTURE_2D);
    case GL_PROXY_TEXTURE_3D: return PROXY(PIPE_TEXTURE_3D);
    case GL_PROXY_TEXTURE_CUBE_MAP: return PROXY(PIPE_TEXTURE_CUBE);
    default: return (struct texture_target){0};
    }
#undef OBJECT
#undef PROXY
}

int texture_max_size(enum pipe_texture_target kind)
{
    return kind == PIPE_TEXTURE_3D     ? TEXTURE_MAX_3D_SIZE
           : kind == PIPE_TEXTURE_CUBE ? TEXTURE_MAX_CUBE_SIZE
                                       : TEXTURE_MAX_SIZE;
}

int texture_level_count(enum pipe_texture_target kind)
{
    return kind == PIPE_TEXTURE_RECT ? 1 : __builtin_ctz(texture_max_size(kind)) + 1;
}

bool texture_check_level(struct gl_context *context, enum pipe_texture_target kind, int level)
{
    if (level >= 0 && level < texture_level_count(kind))
        return true;
    gl_error(context, GL_INVALID_VALUE, "the level, %d, is not from 0 to %d", level,
             texture_level_count(kind) - 1);
    return false;
}

static void drop_views(struct gl_texture *texture)
{
    REF_ASSIGN(texture->view, NULL);
    for (int i = 0; i < TEXTURE_VARIANTS; i++)
        REF_ASSIGN(texture->variants[i].view, NULL);
}

static void destroy(void *object)
{
    struct gl_texture *texture = object;
    for (int face = 0; face < texture_face_count(texture->kind); face++)
        for (int level = 0; level < PIPE_MAX_LEVELS; level++)
            texture_image_release(&texture->images[face][level]);
    drop_views(texture);
    free(texture->palette.texels);
    gl_object_free(texture);
}

struct texture_parameters texture_initial_parameters(enum pipe_texture_target kind)
{
    GLenum wrap = kind == PIPE_TEXTURE_RECT ? GL_CLAMP_TO_EDGE : GL_REPEAT;
    return (struct texture_parameters){
        .min_filter = kind == PIPE_TEXTURE_RECT ? GL_LINEAR : GL_NEAREST_MIPMAP_LINEAR,
        .mag_filter = GL_LINEAR,
        .wrap = {wrap, wrap, wrap},
        .depth_mode = GL_LUMINANCE,
        .compare_func = GL_LEQUAL,
        .swizzle = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA},
        .max_level = 1000,
        .min_lod = -1000,
        .max_lod = 1000,
        .max_anisotropy = 1,
        .priority = 1,
    };
}

struct gl_texture *texture_create(enum pipe_texture_target kind, GLuint name)
{
    struct gl_texture *texture = gl_object_create(
        sizeof *texture + texture_face_count(kind) * sizeof texture->images[0], name, destroy);
    if (!texture)
        return NULL;
    texture->kind = kind;
    texture->parameters = texture_initial_parameters(kind);
    return texture;
}

struct gl_texture *texture_for_target(struct gl_context *context, struct texture_target target)
{
    struct texture_state *state = &context->texture;
    if (!target.proxy)
        return state->units[state->active].bound[target.kind];
    if (!state->proxies[target.kind] && !(state->proxies[target.kind] = texture_create(target.kind, 0)))
        gl_error_memory(context);
    return state->proxies[target.kind];
}

struct gl_texture *texture_for_object_target(struct gl_context *context, GLenum target)
{
    struct texture_target found = texture_target_find(context, target);
    if (found.names_object)
        return texture_for_target(context, found);
    gl_error_enum(context, "texture target", target);
    return NULL;
}

void texture_change(struct gl_context *context, struct gl_texture *texture)
{
    gl_change(context, DIRTY_TEXTURES);
    pthread_mutex_lock(&context->shared->lock);
    texture->stamp++;
    atomic_store_explicit(&texture->view_ready, false, memory_order_relaxed);
    drop_views(texture);
    pthread_mutex_unlock(&context->shared->lock);
}

void texture_bind(struct gl_context *context, int unit, struct gl_texture *texture)
{
    struct texture_unit *state = &context->texture.units[unit];
    enum pipe_texture_target kind = texture->kind;
    /* Binding a texture again is how a context learns of another's changes to it. */
    if (state->bound[kind] == texture && state->stamps[kind] == texture->stamp)
        return;
    gl_change(context, DIRTY_TEXTURES);
    REF_ASSIGN(state->bound[kind], texture);
    state->stamps[kind] = texture->stamp;
}

void gl_BindTexture(struct gl_context *context, GLenum target, GLuint name)
{
    struct texture_target found = texture_target_find(context, target);
    if (!found.names_object)
        return gl_error_enum(context, "texture target", target);
    struct gl_names *names = &context->shared->names[NAMES_TEXTURES];
    struct gl_texture *texture = name ? gl_names_find(names, name) : context->texture.defaults[found.kind];
    if (!texture && (!(texture = texture_create(found.kind, name)) || !gl_names_insert(names, texture)))
        return gl_error_memory(context);
    if (texture->kind != found.kind)
        return gl_error(context, GL_INVALID_OPERATION, "texture %u has another target", name);
    texture_bind(context, context->texture.active, texture);
}

static void unbind(struct gl_context *context, void *object)
{
    struct gl_texture *texture = object;
    texture->deleted = true;
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
        if (context->texture.units[unit].bound[texture->kind] == texture)
            texture_bind(context, unit, context->texture.defaults[texture->kind]);
    framebuffer_detach(context, texture);
}

void gl_DeleteTextures(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, &context->shared->names[NAMES_TEXTURES], count, names, unbind);
}

/* Every texture is resident. */
GLboolean gl_AreTexturesResident(struct gl_context *context, GLsizei count, const GLuint *names,
                                 UNUSED GLboolean *residences)
{
    bool valid = count >= 0 && (names || !count);
    for (int i = 0; valid && i < count; i++)
        valid = gl_names_find(&context->shared->names[NAMES_TEXTURES], names[i]);
    if (!valid)
        gl_error(context, GL_INVALID_VALUE, "the %d names are not all of textures", count);
    return valid;
}

static void prioritize(struct gl_context *context, GLuint name, GLfloat priority)
{
    struct gl_texture *texture = gl_names_find(&context->shared->names[NAMES_TEXTURES], name);
    if (texture)
        texture->parameters.priority = CLAMP(priority, 0, 1);
}

void gl_PrioritizeTextures(struct gl_context *context, GLsizei count, const GLuint *names,
                           const GLclampf *priorities)
{
    if (count < 0)
        return gl_error(context, GL_INVALID_VALUE, "the count, %d, is negative", count);
    for (int i = 0; names && priorities && i < count; i++)
        prioritize(context, names[i], priorities[i]);
}

struct recorded_priority {
    GLsizei count; /* 1, or what is wrong */
    GLuint name;
    GLclampf priority;
};

static void replay_priority(struct gl_context *context, const void *arguments)
{
    const struct recorded_priority *recorded = arguments;
    context->command = "glPrioritizeTextures";
    if (gl_vertex_inside_begin(&context->vertex))
        return gl_error_inside_begin(context);
    uint64_t fpu_mode = fpu_enter();
    gl_PrioritizeTextures(context, recorded->count, &recorded->name, &recorded->priority);
    fpu_leave(fpu_mode);
}

void gl_save_PrioritizeTextures(struct gl_context *context, GLsizei count, const GLuint *names,
                                const GLclampf *priorities)
{
    for (int i = 0; i < MAX(count, 1); i++) {
        struct recorded_priority *recorded = gl_list_append(context, replay_priority, sizeof *recorded);
        if (!recorded)
            return;
        *recorded = count > 0 && names && priorities ? (struct recorded_priority){1, names[i], priorities[i]}
                                                     : (struct recorded_priority){.count = MIN(count, 0)};
    }
}
