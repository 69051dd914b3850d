/* Compares an object's commands with the last frame's. Equal things may look different, which only costs a
 * redraw. */
#include "objects/recording.h"
#include "stream/assemble.h"

#define SAME(member) same_bytes(a->member, b->member, sizeof *a->member)
#define SAME_COUNTED(member, size_of)                                                                        \
    (a->member->count == b->member->count && same_bytes(a->member, b->member, size_of(a->member)))
#define SAME_PROGRAM                                                                                         \
    (a->program == b->program &&                                                                             \
     (!a->program ||                                                                                         \
      same_bytes(a->constants, b->constants, a->program->constant_count * sizeof *a->constants)))

static bool same_pixel_state(const struct pipe_pixel_state *a, const struct pipe_pixel_state *b)
{
    return rect_equal(a->scissor, b->scissor) && SAME(viewport) && SAME(rasterizer) && SAME(stipple) &&
           SAME_COUNTED(combiners, pipe_combiners_size) && SAME(fragment) && SAME(depth_stencil) &&
           SAME(blend) && SAME_PROGRAM && same_bytes(a->textures, b->textures, sizeof a->textures) &&
           a->varyings == b->varyings;
}

static bool same_vertex_state(const struct pipe_vertex_state *a, const struct pipe_vertex_state *b,
                              uint64_t varyings)
{
    FOR_EACH_BIT (unit, texcoord_units(varyings))
        if (!SAME(texgen[unit]))
            return false;
    FOR_EACH_BIT (unit, a->program && a->program == b->program ? a->program->textures : 0)
        if (a->textures[unit] != b->textures[unit])
            return false;
    return SAME_COUNTED(clip, pipe_clip_size) && SAME_COUNTED(lighting, pipe_lighting_size) && SAME_PROGRAM;
}

static bool same_element(const struct pipe_element *a, const struct pipe_element *b)
{
    if (a->stride != b->stride || a->type != b->type || a->size != b->size || a->normalized != b->normalized)
        return false;
    return a->stride ? a->address == b->address
                     : same_bytes((void *)a->address, (void *)b->address, a->size * pipe_type_size(a->type));
}

static bool same_vertices(const struct pipe_vertices *a, const struct pipe_vertices *b)
{
    bool same = a->attribs == b->attribs && a->last_vertex == b->last_vertex && a->indices == b->indices &&
                a->index_size == b->index_size;
    for (int i = 0; same && i < __builtin_popcount(a->attribs); i++)
        same = same_element(&a->elements[i], &b->elements[i]);
    return same;
}

static bool same_slice(struct pipe_slice a, struct pipe_slice b)
{
    if (a.first != b.first || a.count != b.count)
        return false;
    for (int64_t left = (int64_t)a.first + a.count; left > 0; left -= pipe_primitive_count(a.ranges++))
        if (!same_bytes(a.ranges, b.ranges++, sizeof *a.ranges))
            return false;
    return true;
}

static bool same_primitives(const struct pipe_command *a, const struct pipe_command *b)
{
    if (a->kind != b->kind || !command_has_vertices(a))
        return false;
    return a->kind == PIPE_COMMAND_DRAW ? same_slice(a->slice, b->slice)
                                        : a->clusters == b->clusters && a->cluster_count == b->cluster_count;
}

enum likeness recording_compare(const struct recording *last, const struct recording *recording)
{
    if (recording->list->new_copies || recording->texture_writes != last->texture_writes)
        return LIKENESS_NONE;
    enum likeness likeness = LIKENESS_EXACT;
    const struct pipe_command none = {0}, *a = last->list->commands, *b = recording->list->commands;
    const struct pipe_command *before_a = &none, *before_b = &none;
    for (; a && b; before_a = a, before_b = b, a = a->next, b = b->next) {
#define REPEATS(member) (a->member == before_a->member && b->member == before_b->member)
        if (!same_primitives(a, b) ||
            !(REPEATS(pixel_state) || same_pixel_state(a->pixel_state, b->pixel_state)) ||
            !(REPEATS(vertex_state) ||
              same_vertex_state(a->vertex_state, b->vertex_state, a->pixel_state->varyings)) ||
            !(REPEATS(vertices) || same_vertices(a->vertices, b->vertices)))
            return LIKENESS_NONE;
        if (REPEATS(transform))
            continue;
        /* An outline's parts must line up with the transforms. */
        if (outline_starts_part(before_a, a) != outline_starts_part(before_b, b))
            return LIKENESS_NONE;
        if (!SAME(transform))
            likeness = LIKENESS_BUT_TRANSFORMS;
    }
    return a || b ? LIKENESS_NONE : likeness;
}
