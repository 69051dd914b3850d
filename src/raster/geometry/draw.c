/* Takes commands through the geometry stage. */
#include "raster/geometry/geometry.h"
#include "raster/tile/compose.h"

void geometry_begin(struct geometry *geometry, const struct pipe_framebuffer *framebuffer,
                    struct program_memory memory, const struct geometry_hooks *hooks)
{
    geometry->framebuffer = framebuffer;
    geometry->feedback = NULL;
    geometry->depth_scale = depth_scale(framebuffer && framebuffer_has_float_depth(framebuffer));
    geometry->memory = memory;
    geometry->hooks = hooks ? *hooks : (struct geometry_hooks){0};
    geometry->faults = 0;
    geometry->binner.failed = false;
    geometry->normals_for = NULL;
    geometry->lights_for = NULL;
    geometry_forget_states(geometry);
    geometry->constants[0] = vf_splat(0);
    geometry->constants[1] = vf_splat(1);
}

static void free_columns(struct geometry *geometry)
{
    geometry->columns_used = 0;
    geometry->constants_used = 2;
}

static bool indices_are_valid(const struct geometry *geometry)
{
    vu last = (vu)vi_splat((int32_t)geometry->command->vertices->last_vertex);
    vi valid = vi_splat(-1);
    for (ptrdiff_t i = 0; i < geometry->count; i += LANES)
        valid &= (vu)vi_load(geometry->indices + i) <= last;
    return vi_signs(valid) == ALL_LANES;
}

/* Narrows the vertices to those of the survivors. */
static void compact_vertices(struct geometry *geometry)
{
    const struct pipe_cluster *cluster = geometry->cluster;
    _Alignas(64) int32_t used[CLUSTER_VERTICES];
    for (int vertex = 0; vertex < cluster->vertex_count; vertex += LANES)
        vi_store(used + vertex, vi_splat(0));
    const uint8_t *first = cluster->corners[0], *second = cluster->corners[1], *third = cluster->corners[2];
    for (int i = 0, count = geometry->survivor_count; i < count; i++) {
        int primitive = geometry->survivors[i] & SURVIVOR_NUMBER;
        used[first[primitive]] = used[second[primitive]] = used[third[primitive]] = -1;
    }
    uint16_t listed[CLUSTER_VERTICES + LANES];
    int count = 0;
    for (int vertex = 0; vertex < cluster->vertex_count; vertex += LANES)
        count += list_bits(listed + count, vi_signs(vi_load(used + vertex)), vertex);
    const uint32_t *indices = cluster->vertices;
    for (ptrdiff_t i = 0; i < count; i++) {
        const size_t vertex = listed[i];
        geometry->shaded_as[vertex] = i;
        geometry->shaded_from[i] = vertex;
        geometry->indices[i] = indices[vertex];
    }
    geometry_begin_vertices(geometry, count);
}

static void run_cluster(struct geometry *geometry, const struct pipe_cluster *cluster)
{
    geometry->cluster = cluster;
    free_columns(geometry);
    memcpy(geometry->indices, cluster->vertices, cluster->vertex_count * sizeof *geometry->indices);
    geometry_begin_vertices(geometry, cluster->vertex_count);
    if (!indices_are_valid(geometry))
        return;

    geometry_find_positions(geometry);
    if (UNLIKELY(geometry->hooks.positions_found))
        geometry->hooks.positions_found(geometry);
    geometry_cull(geometry);
    if (!geometry->survivor_count)
        return;
    /* A program has shaded them all already. */
    geometry->compacted = !geometry->vertex_state->program && geometry->count > 16 &&
                          4 * geometry->survivor_count < 3 * cluster->primitive_count;
    if (geometry->compacted)
        compact_vertices(geometry);
    geometry_shade(geometry);
    if (geometry->feedback)
        geometry_report_survivors(geometry);
    else
        geometry_bin_survivors(geometry);
}

static void run_draw(struct geometry *geometry, const struct pipe_command *command)
{
    const struct pipe_vertices *vertices = command->vertices;
    const struct pipe_element *element = vertices->elements;
    FOR_EACH_BIT (attrib, vertices->attribs)
        geometry->elements[attrib] = element++;
    geometry->vertex_state = command->vertex_state;
    geometry->stipple_count = 0;
    geometry_prepare_transform(geometry);

    if (command->kind == PIPE_COMMAND_MESH) {
        for (const struct pipe_cluster *cluster = command->clusters;
             cluster < command->clusters + command->cluster_count; cluster++)
            if (geometry_may_see(geometry, cluster) || geometry->hooks.positions_found)
                run_cluster(geometry, cluster);
    } else {
        assembler_start(&geometry->assembler, command->slice, vertices->indices, vertices->index_size);
        for (const struct pipe_cluster *cluster; (cluster = assembler_next(&geometry->assembler));)
            run_cluster(geometry, cluster);
    }
}

static void bin_rect(struct geometry *geometry, struct bin_group group, struct pipe_rect rect)
{
    int number = binner_add_group(&geometry->binner, group);
    if (number >= 0)
        binner_add_rect(&geometry->binner, bin_entry_of(0, 0, 0, number, 0), rect);
}

void geometry_run_command(struct geometry *geometry, const struct pipe_command *command)
{
    if (command->kind == PIPE_COMMAND_CLEAR)
        return bin_rect(
            geometry,
            (struct bin_group){.clear = command->clear,
                               .targets_used = (command->clear->clear.stencil_mask != 0) << TARGET_STENCIL},
            command->clear->rect);
    if (command->kind == PIPE_COMMAND_COMPOSE)
        return bin_rect(geometry, tile_compose_group(command->compose), command->compose->rect);
    if (command->kind > PIPE_COMMAND_COMPOSE)
        return;
    geometry->command = command;
    geometry->pixel_state = command->pixel_state;
    geometry->rasterizer = command->pixel_state->rasterizer;
    if (command->kind == PIPE_COMMAND_PIXELS) {
        free_columns(geometry);
        geometry_bin_pixels(geometry, command->pixels);
    } else {
        run_draw(geometry, command);
    }
}
