#include "model/cycles.h"

#include "pipe/rect.h"
#include "pipe/tally.h"

double cycles_of_fetch(const struct model_constants *constants, int texel_bits, bool scaled)
{
    return scaled            ? constants->fetch_scaled_cycles
           : texel_bits == 8 ? constants->fetch_8_bit_cycles
                             : constants->fetch_cycles;
}

static void add_tally(struct work *work, const struct pipe_tally *tally)
{
    work->draws = 1;
    work->vertices_in = tally->vertices_given;
    for (int kind = 0; kind < TALLY_KINDS; kind++) {
        const struct tally_row *row = &tally->kinds[kind];
        work->vertices_shaded += row->vertices;
        if (kind == PIPE_POINTS)
            work->points_in += row->parts;
        else if (kind < PIPE_TRIANGLES)
            work->lines_in += row->parts;
        else
            work->triangles_in += row->parts;
    }
    work->corners_in = work->points_in + 2 * work->lines_in + 3 * work->triangles_in;
}

/* Sets `needs_normal` if lighting or coordinate generation reads it. */
static double fixed_vertex_cycles(const struct pipe_command *command, const struct model_constants *constants,
                                  bool *needs_normal)
{
    const struct pipe_vertex_state *state = command->vertex_state;
    const struct pipe_lighting *lighting = state->lighting;
    double cycles = 0;
    *needs_normal = lighting->enabled;
    for (int i = 0; lighting->enabled && i < lighting->count; i++)
        cycles += constants->light_cycles * (1 + lighting->two_sided) +
                  (lighting->lights[i].position[3] != 0) * constants->local_light_cycles;
    FOR_EACH_BIT (unit, texcoord_units(command->pixel_state->varyings)) {
        const struct pipe_texgen *texgen = state->texgen[unit];
        bool generated = false;
        for (int axis = 0; axis < 4; axis++) {
            generated |= texgen->modes[axis] != PIPE_TEXGEN_OFF;
            *needs_normal |= texgen->modes[axis] >= PIPE_TEXGEN_SPHERE;
        }
        cycles += constants->texcoord_cycles + (generated + texgen->has_matrix) * constants->texgen_cycles;
    }
    return cycles;
}

static void add_geometry(struct work *work, const struct pipe_command *command,
                         const struct model_constants *constants)
{
    const struct pipe_vertex_state *state = command->vertex_state;
    const struct program *program = state->program;
    bool needs_normal = false;
    double each = program ? program->usage.instructions * constants->program_step_cycles
                          : fixed_vertex_cycles(command, constants, &needs_normal);
    if (needs_normal && state->lighting->normals != PIPE_NORMAL_AS_GIVEN)
        work->normals_normalized = work->vertices_shaded;

    double *cycles = work->cycles, others = work->lines_in + work->points_in,
           primitives = work->triangles_in + others, step = constants->primitive_cycles;
    if (!program || program->position_invariant)
        cycles[STAGE_TRANSFORM] = work->vertices_shaded * constants->transform_cycles;
    cycles[STAGE_NORMALS] = work->normals_normalized * constants->normalize_cycles;
    cycles[STAGE_VERTEX_SHADER] = work->vertices_shaded * (constants->vertex_cycles + each);
    cycles[STAGE_ASSEMBLY] = primitives * step;
    cycles[STAGE_PLANES] = primitives * state->clip->count * step + work->plane_cut * constants->cut_cycles;
    cycles[STAGE_FRUSTUM] =
        (work->triangles_after_planes + others) * step + work->frustum_cut * constants->cut_cycles;
    cycles[STAGE_WINDOW] = work->vertices_to_window * constants->window_cycles;
    cycles[STAGE_CULLING] = work->triangles_after_frustum * step;
    cycles[STAGE_RASTERIZER] =
        (work->triangles_rasterized + work->lines_rasterized + work->points_rasterized) *
        constants->setup_cycles;
}

static bool is_scaled(const struct pipe_sampler *sampler)
{
    return sampler->min_filter == PIPE_FILTER_LINEAR || sampler->mag_filter == PIPE_FILTER_LINEAR ||
           sampler->mip_filter != PIPE_FILTER_NONE;
}

static void add_pixels(struct work *work, const struct pipe_pixel_state *state,
                       const struct model_constants *constants)
{
    double fetches = 0, each = 0;
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++) {
        const struct pipe_texture *texture = state->textures[unit];
        fetches += texture != NULL;
        if (texture)
            each += cycles_of_fetch(constants, texture->desc.texel_bits, is_scaled(&texture->desc.sampler));
    }
    if (state->shades && state->program) {
        const struct program_usage *usage = &state->program->usage;
        each = ratio_of(each, fetches) * usage->texture_instructions +
               usage->alu_instructions * constants->program_step_cycles;
        fetches = fetches ? usage->texture_instructions : 0;
    }
    int extras = state->shades ? (state->fragment->fog != PIPE_FOG_OFF) + state->color_sum : 0;
    each += (!fetches + extras) * constants->pixel_cycles;

    work->texture_fetches = work->pixels_shaded * fetches;
    work->pixels_blended = state->blend->enabled || state->blend->logic ? work->pixels_written : 0;
    work->cycles[STAGE_PIXEL_SHADER] = work->pixels_shaded * each;
}

void cycles_complete(struct work *work, const struct pipe_command *command,
                     const struct model_constants *constants)
{
    bool has_vertices = command->kind <= PIPE_COMMAND_MESH;
    /* The driver cuts a large draw into several commands, and the first has the tally. */
    work->commands = !has_vertices || command->tally;
    if (has_vertices && command->tally)
        add_tally(work, command->tally);
    if (has_vertices)
        add_geometry(work, command, constants);

    if (command->kind == PIPE_COMMAND_CLEAR)
        work->pixels_cleared = (double)rect_area(command->clear->rect);
    else if (command->kind == PIPE_COMMAND_COMPOSE)
        work->pixels_composed = (double)rect_area(command->compose->rect);
    else
        add_pixels(work, command->pixel_state, constants);

    double *cycles = work->cycles;
    cycles[STAGE_COMMAND] = work->commands * constants->command_cycles;
    cycles[STAGE_RASTERIZER] += work->pixels_shaded * constants->raster_cycles;
    cycles[STAGE_FRAGMENTS] = (work->pixels_shaded + work->pixels_composed) * constants->fragment_cycles;
    cycles[STAGE_COLOR_BUFFER] =
        (work->pixels_written + work->pixels_blended + work->pixels_composed) * constants->write_cycles +
        work->pixels_cleared * constants->clear_cycles;
}
