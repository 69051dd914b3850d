/* Whole primitives, and the attributes set among them, become meshes. A mesh's other attributes are the
 * current values when the list runs.
 *
 * What a mesh cannot hold is replayed through immediate mode: half a primitive, one with other commands
 * inside it, and one whose first vertices depend on a current value that its later ones replace.
 *
 * Colours and materials may vary inside a mesh. A program reads the materials as constants, so under one that
 * reads those that vary, the mesh is drawn in parts, from one glBegin to the next. */
#include "gl/list/compiler.h"
#include "gl/vertex/immediate.h"
#include "util/fpu.h"

#include <stdlib.h>

#define POSITION_BIT (1ULL << PIPE_ATTRIB_POSITION)
#define COLOR_BIT (1ULL << PIPE_ATTRIB_COLOR)

enum { MESH_VERTICES = 1 << 18, FEW_VERTICES = 12, MAX_COPIED_VERTICES = 256 };

/* The attributes that can change a material. */
static const uint32_t material_sources =
    COLOR_BIT | ((1U << PIPE_ATTRIB_COUNT) - (1U << PIPE_ATTRIB_FRONT_MATERIAL));

/* Values in the order of their bits. The position is used last, and adds a vertex. */
struct attribs_node {
    uint64_t mask;
    gl_vec4 values[];
};

/* A list may be called after a glBegin. Its own first glBegin is then ignored, and the vertices that follow
 * join the open primitive. A mesh cannot give them back in order, so they are also kept here. */
struct first_primitive {
    struct ref ref;
    uint32_t count;
    uint32_t shapes;  /* the mesh's points, lines or triangles up to its end */
    gl_vec4 values[]; /* for each vertex, as in an attribs_node */
};

struct mesh_node {
    struct pipe_mesh *mesh;              /* NULL if the primitives were empty */
    const struct first_primitive *first; /* NULL if it has no vertices, or too many */
    uint64_t attribs;                    /* of the mesh */
    bool has_end;
    uint32_t sources; /* those of `material_sources` that vary */
    uint32_t break_count;
    uint32_t breaks[]; /* the points, lines or triangles in each part but the last */
};

ALWAYS_INLINE void set_attribs(struct gl_context *context, uint64_t mask, const gl_vec4 *values)
{
    const gl_vec4 *value = values + (mask & POSITION_BIT);
    FOR_EACH_BIT (attrib, mask & ~POSITION_BIT)
        gl_set_value(context, attrib, *value++);
    if (mask & POSITION_BIT)
        gl_set_value(context, PIPE_ATTRIB_POSITION, values[0]);
}

static void replay_attribs(struct gl_context *context, const void *arguments)
{
    const struct attribs_node *node = arguments;
    set_attribs(context, node->mask, node->values);
}

/* The attributes whose values reach the running programs through the materials. */
static uint32_t sources_read(const struct gl_context *context)
{
    uint32_t read = 0;
    for (enum program_stage stage = 0; stage < PROGRAM_STAGE_COUNT; stage++)
        read |= context->program.stages[stage].needs.materials;
    return read && read & gl_color_material_bits(context) ? read | COLOR_BIT : read;
}

NEVER_INLINE void replay_parts(struct gl_context *context, const struct mesh_node *node)
{
    float(*current)[4] = context->vertex.current.attribs, last[PIPE_DRAW_ATTRIB_COUNT][4];
    memcpy(last, current, sizeof last);
    struct pipe_mesh_cursor cursor = {0};
    for (uint32_t i = 0; i <= node->break_count; i++) {
        pipe_mesh_read(node->mesh, cursor, node->sources, current);
        struct pipe_mesh *part =
            pipe_mesh_take_part(node->mesh, &cursor, i < node->break_count ? node->breaks[i] : UINT32_MAX);
        if (!part) {
            gl_error_memory(context);
            break;
        }
        if (gl_validate(context))
            gl_submit_mesh(context, part, node->attribs);
        ref_drop(part);
    }
    memcpy(current, last, sizeof last);
}

/* Commands before the list's first glEnd that draw whole primitives are errors, and are left out. */
NEVER_INLINE void replay_inside_begin(struct gl_context *context, const struct mesh_node *node)
{
    gl_error(context, GL_INVALID_OPERATION, "the list begins a primitive inside another");
    if (!node->has_end)
        return;
    const struct first_primitive *first = node->first;
    float(*current)[4] = context->vertex.current.attribs, last[PIPE_DRAW_ATTRIB_COUNT][4];
    memcpy(last, current, sizeof last);
    for (size_t i = 0; first && i < first->count; i++)
        set_attribs(context, node->attribs, first->values + i * __builtin_popcountll(node->attribs));
    gl_end_primitive(context);
    gl_flush_vertices(context);
    memcpy(current, last, sizeof last);
    if (!node->mesh || !gl_validate(context))
        return;

    struct pipe_mesh_cursor cursor = {0};
    struct pipe_mesh *skipped = pipe_mesh_take_part(node->mesh, &cursor, first ? first->shapes : 0),
                     *rest = skipped ? pipe_mesh_take_part(node->mesh, &cursor, UINT32_MAX) : NULL;
    if (rest)
        gl_submit_mesh(context, rest, node->attribs);
    else
        gl_error_memory(context);
    ref_drop(skipped);
    ref_drop(rest);
}

static void replay_mesh(struct gl_context *context, const void *arguments)
{
    const struct mesh_node *node = arguments;
    context->command = "glCallList";
    if (UNLIKELY(gl_vertex_inside_begin(&context->vertex)))
        return replay_inside_begin(context, node);
    gl_flush_vertices(context);
    if (!gl_validate(context) || !node->mesh)
        return;
    if (UNLIKELY(node->sources && node->sources & sources_read(context)))
        replay_parts(context, node);
    else
        gl_submit_mesh(context, node->mesh, node->attribs);
}

static void replay_begin(struct gl_context *context, const void *mode)
{
    gl_begin_primitive(context, *(const GLenum *)mode);
}

static void replay_end(struct gl_context *context, UNUSED const void *arguments)
{
    gl_end_primitive(context);
}

static void add_attribs_node(struct gl_context *context, uint64_t mask, float (*values)[4])
{
    if (!mask)
        return;
    struct attribs_node *node = gl_list_add_node(
        context, replay_attribs, sizeof(*node) + __builtin_popcountll(mask) * sizeof(gl_vec4));
    if (!node)
        return;
    node->mask = mask;
    gl_vec4 *value = node->values;
    FOR_EACH_BIT (attrib, mask)
        *value++ = *(gl_vec4 *)values[attrib];
}

static void add_begin_node(struct gl_context *context, GLenum mode)
{
    GLenum *node = gl_list_add_node(context, replay_begin, sizeof(*node));
    if (node)
        *node = mode;
}

/* Turns the run's breaks from vertices into sizes of parts, and leaves out those that start nothing. */
static void measure_parts(struct mesh_node *node, const struct list_run *run, const struct pipe_draw *draw)
{
    const struct pipe_range *range = draw->ranges, *end = range + draw->range_count;
    uint32_t before_range = 0, before_part = 0;
    for (uint32_t i = 0; i < run->break_count; i++) {
        for (; range < end && range->start + range->count <= run->breaks[i]; range++)
            before_range += pipe_shape_count(range);
        if (range == end)
            return;
        uint32_t before =
            before_range +
            pipe_shape_count(&(struct pipe_range){range->mode, 0, run->breaks[i] - range->start});
        if (before > before_part)
            node->breaks[node->break_count++] = before - before_part;
        before_part = before;
    }
}

static struct gl_array_view view_store(const struct vertex_store *store)
{
    static struct gl_buffer *const no_buffers[PIPE_DRAW_ATTRIB_COUNT];
    return (struct gl_array_view){store->enabled, 0, store->arrays, no_buffers};
}

static const struct first_primitive *
keep_first_primitive(struct gl_context *context, const struct list_run *run, const struct pipe_draw *draw)
{
    if (!run->has_end || !run->first_count || run->first_count > MAX_COPIED_VERTICES)
        return NULL;
    struct first_primitive *first =
        malloc(sizeof(*first) + sizeof(gl_vec4) * run->first_count * __builtin_popcountll(draw->enabled));
    if (!first) {
        gl_list_fail(context);
        return NULL;
    }
    *first = (struct first_primitive){.count = run->first_count};
    ref_init(&first->ref, free);

    uint32_t end = run->first_start + run->first_count;
    for (const struct pipe_range *range = draw->ranges;
         range < draw->ranges + draw->range_count && range->start < end; range++)
        first->shapes +=
            pipe_shape_count(&(struct pipe_range){range->mode, 0, MIN(range->count, end - range->start)});
    const struct gl_array_view view = view_store(&run->store);
    gl_vec4 *value = first->values;
    for (uint32_t vertex = run->first_start; vertex < end; vertex++)
        FOR_EACH_BIT (attrib, view.enabled)
            gl_array_fetch(&view, attrib, vertex, value++);
    return gl_list_keep(context, first) ? first : NULL;
}

static void add_mesh_node(struct gl_context *context, const struct list_run *run,
                          const struct pipe_draw *draw)
{
    /* Any command may end a mesh, and finding its bounds is arithmetic. */
    uint64_t fpu_mode = fpu_enter();
    struct pipe_mesh *mesh = draw->range_count ? pipe_mesh_create(draw) : NULL;
    fpu_leave(fpu_mode);
    if (draw->range_count && !mesh)
        return gl_list_fail(context);
    if (mesh && !gl_list_keep(context, mesh))
        return;
    for (uint32_t i = 0; i < draw->range_count; i++)
        context->list.compiler->list->vertex_count += draw->ranges[i].count;
    const struct first_primitive *first = keep_first_primitive(context, run, draw);
    struct mesh_node *node =
        gl_list_add_node(context, replay_mesh, sizeof(*node) + run->break_count * sizeof(*node->breaks));
    if (!node)
        return;
    *node = (struct mesh_node){mesh, first, draw->enabled, run->has_end, draw->enabled & material_sources, 0};
    if (mesh)
        measure_parts(node, run, draw);
}

static void add_open_primitive(struct gl_context *context, const struct vertex_store *store)
{
    const struct pipe_range *range = &store->ranges[store->range_count - 1];
    const struct gl_array_view view = view_store(store);
    add_begin_node(context, range->mode);
    for (uint32_t vertex = range->start; vertex < store->count; vertex++) {
        float values[PIPE_DRAW_ATTRIB_COUNT][4];
        FOR_EACH_BIT (attrib, store->enabled)
            gl_array_fetch(&view, attrib, vertex, (gl_vec4 *)values[attrib]);
        add_attribs_node(context, store->enabled, values);
    }
}

/* An attribute outside the mesh's format had its last value for every vertex, and the mesh ignores the
 * current values of the others. So all of them can be set first. */
static void end_mesh(struct gl_context *context, struct list_run *run)
{
    struct vertex_store *store = &run->store;
    add_attribs_node(context, run->unsaved, run->values);
    run->unsaved = 0;
    if (!run->has_primitives && !store->open)
        return;

    struct pipe_draw draw = vertex_store_draw(store);
    draw.range_count -= store->open;
    draw.list = context->list.name;
    if (run->has_primitives)
        add_mesh_node(context, run, &draw);
    if (store->open) {
        add_open_primitive(context, store);
        run->unsaved = store->enabled & ~POSITION_BIT;
    }
    run->has_primitives = run->has_end = false;
    run->break_count = run->material_start = 0;
    vertex_store_clear(store);
}

/* `extra` names more of the deferred values for the same node. */
static void add_deferred_node(struct gl_context *context, struct list_run *run, uint64_t extra)
{
    end_mesh(context, run);
    FOR_EACH_BIT (attrib, run->unsaved & ~run->deferred)
        memcpy(run->deferred_values[attrib], run->values[attrib], sizeof(gl_vec4));
    add_attribs_node(context, run->deferred | run->unsaved | extra, run->deferred_values);
    run->known = run->unsaved = run->deferred = 0;
}

void gl_list_end_run(struct gl_context *context)
{
    add_deferred_node(context, &context->list.compiler->run, 0);
}

static void widen(struct gl_context *context, struct vertex_store *store, unsigned attrib, unsigned size)
{
    if (store->sizes[attrib] < size && !vertex_store_widen(store, attrib, size))
        gl_list_fail(context);
}

static void begin(struct gl_context *context, struct vertex_store *store, GLenum mode)
{
    if (!vertex_store_begin(store, mode))
        gl_list_fail(context);
}

static void defer(struct list_run *run, unsigned attrib, gl_vec4 value)
{
    run->deferred |= 1ULL << attrib;
    *(gl_vec4 *)run->deferred_values[attrib] = value;
}

/* For an attribute that is outside the format, or too narrow in it. */
static void change_value(struct gl_context *context, struct list_run *run, unsigned attrib, unsigned size,
                         gl_vec4 value)
{
    struct vertex_store *store = &run->store;
    uint64_t bit = 1ULL << attrib;
    if (run->known & bit && gl_vec4_equal(run->values[attrib], value))
        return;
    if (store->count && run->known & bit) {
        widen(context, store, attrib, size);
    } else if (store->count) {
        const struct pipe_range range = store->ranges[store->range_count - 1];
        if (range.start < store->count) {
            end_mesh(context, run);
            return defer(run, attrib, value);
        }
        vertex_store_end(store);
        end_mesh(context, run);
        begin(context, store, range.mode);
    }
    run->known |= bit;
    run->unsaved |= bit;
    *(gl_vec4 *)run->values[attrib] = value;
}

ALWAYS_INLINE void set_value(struct gl_context *context, struct list_run *run, unsigned attrib, unsigned size,
                             gl_vec4 value)
{
    if (UNLIKELY(!run->store.open)) {
        defer(run, attrib, value);
    } else if (UNLIKELY(run->store.sizes[attrib] < size)) {
        change_value(context, run, attrib, size, value);
    } else {
        run->unsaved |= 1ULL << attrib;
        *(gl_vec4 *)run->values[attrib] = value;
    }
}

void gl_compile_attrib(struct gl_context *context, unsigned attrib, unsigned size, gl_vec4 value)
{
    set_value(context, &context->list.compiler->run, attrib, size, value);
    if (UNLIKELY(context->list.executing))
        gl_set_attrib(context, attrib, size, value);
}

NEVER_INLINE void add_vertex_slowly(struct gl_context *context, struct list_run *run, unsigned size,
                                    gl_vec4 position)
{
    if (!run->store.open) {
        *(gl_vec4 *)run->deferred_values[PIPE_ATTRIB_POSITION] = position;
        return add_deferred_node(context, run, POSITION_BIT);
    }
    widen(context, &run->store, PIPE_ATTRIB_POSITION, size);
    if (!vertex_store_grow(&run->store))
        return gl_list_fail(context);
    vertex_store_add(&run->store, position);
}

ALWAYS_INLINE void add_vertex(struct gl_context *context, struct list_run *run, unsigned size,
                              gl_vec4 position)
{
    if (UNLIKELY(!vertex_store_has_room(&run->store) || run->store.sizes[PIPE_ATTRIB_POSITION] < size))
        add_vertex_slowly(context, run, size, position);
    else
        vertex_store_add(&run->store, position);
}

void gl_compile_vertex(struct gl_context *context, unsigned size, gl_vec4 position)
{
    add_vertex(context, &context->list.compiler->run, size, position);
    if (UNLIKELY(context->list.executing))
        gl_set_attrib(context, PIPE_ATTRIB_POSITION, size, position);
}

static bool changes_material(const struct list_run *run)
{
    FOR_EACH_BIT (attrib, run->deferred & material_sources & ~COLOR_BIT)
        if (!gl_vec4_equal(run->values[attrib], *(const gl_vec4 *)run->deferred_values[attrib]))
            return true;
    return false;
}

/* Whether a primitive that reads the `supplied` attributes from arrays can join the run's mesh. */
static bool can_join(const struct list_run *run, uint64_t supplied)
{
    const struct vertex_store *store = &run->store;
    uint64_t given = (supplied | run->deferred) & ~POSITION_BIT, stored = store->enabled & ~POSITION_BIT;
    if ((given ^ stored) & ~run->known || store->count >= MESH_VERTICES)
        return false;
    /* Materials that vary are slow to light, but a mesh for every few vertices is slower. */
    return store->count - run->material_start < FEW_VERTICES || !changes_material(run);
}

static void add_break(struct gl_context *context, struct list_run *run)
{
    uint32_t *breaks =
        gl_list_reserve(context, run->breaks, &run->break_capacity, (run->break_count + 1) * sizeof(*breaks));
    if (!breaks)
        return;
    run->breaks = breaks;
    breaks[run->break_count++] = run->store.count;
}

/* Returns false when memory runs out. */
static bool open_primitive(struct gl_context *context, struct list_run *run, GLenum mode, uint64_t supplied)
{
    if (run->store.count && !can_join(run, supplied))
        end_mesh(context, run);
    begin(context, &run->store, mode);
    if (!run->store.open)
        return false;
    if (!run->store.count || changes_material(run))
        run->material_start = run->store.count;
    uint64_t deferred = run->deferred;
    run->deferred = 0;
    FOR_EACH_BIT (attrib, deferred) {
        gl_vec4 value = *(gl_vec4 *)run->deferred_values[attrib];
        /* The earlier vertices have their own values, from arrays. */
        run->known |= run->store.enabled & 1ULL << attrib;
        if (run->store.sizes[attrib])
            widen(context, &run->store, attrib, gl_attrib_size(attrib, value[2], value[3]));
        set_value(context, run, attrib, gl_attrib_size(attrib, value[2], value[3]), value);
    }
    if (run->store.count && run->store.enabled & material_sources)
        add_break(context, run);
    return true;
}

static void close_primitive(struct list_run *run)
{
    vertex_store_end(&run->store);
    run->has_primitives = true;
}

void gl_compile_begin(struct gl_context *context, GLenum mode)
{
    struct list_run *run = &context->list.compiler->run;
    if (run->store.open || mode > GL_POLYGON) {
        gl_list_end_run(context);
        add_begin_node(context, mode);
    } else {
        open_primitive(context, run, mode, 0);
    }
}

void gl_compile_end(struct gl_context *context)
{
    struct list_run *run = &context->list.compiler->run;
    struct pipe_range range =
        run->store.open ? run->store.ranges[run->store.range_count - 1] : (struct pipe_range){0};
    range.count = run->store.count - range.start;
    /* A mesh would lose leftover vertices, which a first primitive may yet need. */
    bool has_leftovers = vertex_store_used(range.mode, range.count) < range.count;
    if (!run->store.open || (!run->has_end && has_leftovers && range.count <= MAX_COPIED_VERTICES)) {
        gl_list_append(context, replay_end, 0);
        return;
    }
    if (!run->has_end) {
        run->first_start = range.start;
        run->first_count = range.count;
    }
    close_primitive(run);
    run->has_end = true;
}

bool gl_compile_draw(struct gl_context *context)
{
    struct list_run *run = &context->list.compiler->run;
    if (run->store.open) {
        gl_record_inside_begin(context);
        return false;
    }
    run->has_primitives = true;
    return true;
}

void gl_compile_rect(struct gl_context *context, const gl_vec4 corners[4])
{
    struct list_run *run = &context->list.compiler->run;
    if (!gl_compile_draw(context) || !open_primitive(context, run, GL_POLYGON, 0))
        return;
    for (int i = 0; i < 4; i++)
        add_vertex(context, run, 3, corners[i]);
    close_primitive(run);
}

static bool is_inside_buffers(const struct gl_array_view *view, const struct gl_elements *elements)
{
    uint32_t last = gl_element_at(elements, elements->count - 1);
    for (uint32_t i = 0; elements->indices && i < elements->count; i++)
        last = MAX(last, gl_element_at(elements, i));
    /* An index that the base takes below 0 wraps around. */
    if (elements->base < 0 && last >= (uint32_t)elements->base)
        return false;
    gl_vec4 unused;
    FOR_EACH_BIT (attrib, view->enabled)
        if (!gl_array_fetch(view, attrib, last, &unused))
            return false;
    return true;
}

static unsigned attrib_of_slot(unsigned slot)
{
    return slot == PIPE_ATTRIB_GENERIC0 ? PIPE_ATTRIB_POSITION : slot;
}

/* As in a direct draw, the current values stay as they were. */
void gl_compile_elements(struct gl_context *context, GLenum mode, const struct gl_array_view *view,
                         const struct gl_elements *elements)
{
    struct list_run *run = &context->list.compiler->run;
    uint64_t supplied = view->enabled & ~(1ULL << PIPE_ATTRIB_GENERIC0);
    if (!elements->count || !is_inside_buffers(view, elements) ||
        !open_primitive(context, run, mode, supplied))
        return;
    float kept[PIPE_DRAW_ATTRIB_COUNT][4];
    FOR_EACH_BIT (slot, view->enabled) {
        widen(context, &run->store, attrib_of_slot(slot), view->arrays[slot].size);
        memcpy(kept[slot], run->values[attrib_of_slot(slot)], sizeof(gl_vec4));
    }
    for (uint32_t i = 0; i < elements->count && !context->list.compiler->failed; i++) {
        uint32_t index = gl_element_at(elements, i);
        FOR_EACH_BIT (slot, view->enabled)
            gl_array_fetch(view, slot, index, (gl_vec4 *)run->values[attrib_of_slot(slot)]);
        add_vertex(context, run, 0, *(gl_vec4 *)run->values[PIPE_ATTRIB_POSITION]);
    }
    FOR_EACH_BIT (slot, view->enabled)
        memcpy(run->values[attrib_of_slot(slot)], kept[slot], sizeof(gl_vec4));
    close_primitive(run);
}
