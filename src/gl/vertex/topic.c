/* The initial values, queries and attribute groups of the vertex state. */
#include "gl/topic.h"
#include "gl/vertex/arrays.h"
#include "gl/vertex/eval.h"

#include <stdlib.h>

static bool init(struct gl_context *context)
{
    struct gl_vertex_state *vertex = &context->vertex;
    struct gl_current *current = &vertex->current;
    gl_vec4 *attribs = (gl_vec4 *)current->attribs;
    for (int i = 0; i < PIPE_DRAW_ATTRIB_COUNT; i++)
        attribs[i] = (gl_vec4){0, 0, 0, 1};
    attribs[PIPE_ATTRIB_NORMAL] = (gl_vec4){0, 0, 1, 1};
    attribs[PIPE_ATTRIB_COLOR] = (gl_vec4){1, 1, 1, 1};
    attribs[PIPE_ATTRIB_EDGE_FLAG] = (gl_vec4){1, 0, 0, 1};
    for (int face = 0; face < 2; face++) {
        gl_vec4 *material = attribs + PIPE_ATTRIB_FRONT_MATERIAL + face * PIPE_MATERIAL_COUNT;
        material[PIPE_MATERIAL_AMBIENT] = (gl_vec4){0.2f, 0.2f, 0.2f, 1};
        material[PIPE_MATERIAL_DIFFUSE] = (gl_vec4){0.8f, 0.8f, 0.8f, 1};
        current->material_indexes[face][1] = current->material_indexes[face][2] = 1;
    }
    current->index = 1;
    current->raster = (struct gl_raster_position){
        {.position = {0, 0, 0, 1}, .color = {1, 1, 1, 1}, .secondary = {0, 0, 0, 1}}, 1, true};
    for (int unit = 0; unit < PIPE_MAX_TEXCOORDS; unit++)
        current->raster.vertex.texcoords[unit][3] = 1;

    vertex->eval = (struct gl_eval){
        .grid1_segments = 1, .grid2_segments = {1, 1}, .grid1_domain = {0, 1}, .grid2_domain = {0, 1, 0, 1}};
    for (int i = 0; i < GL_VERTEX_MAP_COUNT; i++)
        vertex->maps[0][i] = vertex->maps[1][i] =
            (struct gl_map){.order = {1, 1}, .domain = {{0, 1}, {0, 1}}};
    vertex->render_mode = GL_RENDER;
    vertex->feedback.type = GL_2D;
    vertex_store_init(&vertex->store, current->attribs);
    gl_route_inputs(&vertex->routes, NULL, NULL);
    gl_names_init(&vertex->array_objects);
    vertex->arrays = &vertex->default_object.arrays;
    gl_arrays_init(vertex->arrays);
    return true;
}

static void finish(struct gl_context *context)
{
    struct gl_vertex_state *vertex = &context->vertex;
    vertex_store_finish(&vertex->store);
    gl_arrays_release(&vertex->default_object.arrays);
    gl_names_finish(&vertex->array_objects);
    ref_drop(vertex->array_buffer);
    ref_drop(vertex->copy_read_buffer);
    ref_drop(vertex->copy_write_buffer);
    ref_drop(vertex->pack_buffer);
    ref_drop(vertex->unpack_buffer);
    for (int i = 0; i < GL_VERTEX_MAP_COUNT; i++) {
        free(vertex->maps[0][i].points);
        free(vertex->maps[1][i].points);
    }
}

static void get_derived(struct gl_context *context, GLenum name, struct gl_result result)
{
    const struct gl_vertex_state *vertex = &context->vertex;
    const float(*attribs)[4] = vertex->current.attribs;
    switch (name) {
    case GL_CURRENT_NORMAL: return gl_return_normalized(result, attribs[PIPE_ATTRIB_NORMAL], 3);
    case GL_CLIENT_ACTIVE_TEXTURE: return gl_return(result, GL_TEXTURE0 + vertex->client.unit);
    case GL_ARRAY_BUFFER_BINDING: return gl_return(result, gl_buffer_name(vertex->array_buffer));
    case GL_VERTEX_ARRAY_BINDING: return gl_return(result, gl_bound_array_object(context));
    case GL_COPY_READ_BUFFER: return gl_return(result, gl_buffer_name(vertex->copy_read_buffer));
    case GL_COPY_WRITE_BUFFER: return gl_return(result, gl_buffer_name(vertex->copy_write_buffer));
    case GL_ELEMENT_ARRAY_BUFFER_BINDING:
        return gl_return(result, gl_buffer_name(vertex->arrays->element_buffer));
    case GL_PIXEL_PACK_BUFFER_BINDING: return gl_return(result, gl_buffer_name(vertex->pack_buffer));
    default: return gl_return(result, gl_buffer_name(vertex->unpack_buffer));
    }
}

static void get_texcoords(struct gl_context *context, GLenum name, struct gl_result result)
{
    const struct gl_current *current = &context->vertex.current;
    int unit = context->texture.active;
    if (unit >= PIPE_MAX_TEXCOORDS)
        return gl_error(context, GL_INVALID_OPERATION, "texture unit %d has no coordinates", unit);
    gl_return_floats(result,
                     name == GL_CURRENT_TEXTURE_COORDS ? current->attribs[PIPE_ATTRIB_TEXCOORD0 + unit]
                                                       : current->raster.vertex.texcoords[unit],
                     4);
}

/* clang-format off */
#define ARRAY_ROWS(array)                                                                                    \
    IS_ENABLED(GL_##array, gl_get_array_state),                                                              \
    GET_FUNCTION(GL_##array##_STRIDE, gl_get_array_state),                                                   \
    GET_FUNCTION(GL_##array##_BUFFER_BINDING, gl_get_array_state)
#define TYPED_ARRAY_ROWS(array) ARRAY_ROWS(array), GET_FUNCTION(GL_##array##_TYPE, gl_get_array_state)
#define SIZED_ARRAY_ROWS(array) TYPED_ARRAY_ROWS(array), GET_FUNCTION(GL_##array##_SIZE, gl_get_array_state)
#define MAP_ROWS(map)                                                                                        \
    ENABLE(GL_MAP1_##map, vertex.eval.enabled[0][GL_MAP1_##map - GL_MAP1_COLOR_4], 0),                       \
    ENABLE(GL_MAP2_##map, vertex.eval.enabled[1][GL_MAP2_##map - GL_MAP2_COLOR_4], 0)
/* clang-format on */

static const struct gl_row rows[] = {
    GET_NORMALIZED(GL_CURRENT_COLOR, vertex.current.attribs[PIPE_ATTRIB_COLOR]),
    GET_NORMALIZED(GL_CURRENT_SECONDARY_COLOR, vertex.current.attribs[PIPE_ATTRIB_SECONDARY]),
    GET(GL_CURRENT_FOG_COORD, vertex.current.attribs[PIPE_ATTRIB_FOG][0]),
    GET(GL_EDGE_FLAG, vertex.current.attribs[PIPE_ATTRIB_EDGE_FLAG][0]),
    GET(GL_CURRENT_INDEX, vertex.current.index),
    GET_FUNCTION(GL_CURRENT_NORMAL, get_derived),
    GET_FUNCTION(GL_CURRENT_TEXTURE_COORDS, get_texcoords),
    GET_CONSTANT(GL_MAX_VERTEX_ATTRIBS, GL_VERTEX_GENERIC_COUNT, IN_ALL),

    GET(GL_CURRENT_RASTER_POSITION, vertex.current.raster.vertex.position),
    GET(GL_CURRENT_RASTER_POSITION_VALID, vertex.current.raster.valid),
    GET(GL_CURRENT_RASTER_DISTANCE, vertex.current.raster.vertex.fog),
    GET(GL_CURRENT_RASTER_INDEX, vertex.current.raster.index),
    GET_NORMALIZED(GL_CURRENT_RASTER_COLOR, vertex.current.raster.vertex.color),
    GET_NORMALIZED(GL_CURRENT_RASTER_SECONDARY_COLOR, vertex.current.raster.vertex.secondary),
    GET_FUNCTION(GL_CURRENT_RASTER_TEXTURE_COORDS, get_texcoords),

    SIZED_ARRAY_ROWS(VERTEX_ARRAY),
    SIZED_ARRAY_ROWS(COLOR_ARRAY),
    SIZED_ARRAY_ROWS(SECONDARY_COLOR_ARRAY),
    SIZED_ARRAY_ROWS(TEXTURE_COORD_ARRAY),
    TYPED_ARRAY_ROWS(NORMAL_ARRAY),
    TYPED_ARRAY_ROWS(FOG_COORD_ARRAY),
    TYPED_ARRAY_ROWS(INDEX_ARRAY),
    ARRAY_ROWS(EDGE_FLAG_ARRAY),
    GET_CONSTANT(GL_VERTEX_ARRAY_COUNT_EXT, 0),
    GET_CONSTANT(GL_COLOR_ARRAY_COUNT_EXT, 0),
    GET_CONSTANT(GL_TEXTURE_COORD_ARRAY_COUNT_EXT, 0),
    GET_CONSTANT(GL_NORMAL_ARRAY_COUNT_EXT, 0),
    GET_CONSTANT(GL_INDEX_ARRAY_COUNT_EXT, 0),
    GET_CONSTANT(GL_EDGE_FLAG_ARRAY_COUNT_EXT, 0),
    GET(GL_ARRAY_ELEMENT_LOCK_FIRST_EXT, vertex.client.lock_first),
    GET(GL_ARRAY_ELEMENT_LOCK_COUNT_EXT, vertex.client.lock_count),
    GET_CONSTANT(GL_MAX_ELEMENTS_VERTICES, 1 << 20),
    GET_CONSTANT(GL_MAX_ELEMENTS_INDICES, 1 << 20),
    GET_FUNCTION(GL_CLIENT_ACTIVE_TEXTURE, get_derived),
    GET_FUNCTION(GL_ARRAY_BUFFER_BINDING, get_derived, IN_ALL),
    GET_FUNCTION(GL_ELEMENT_ARRAY_BUFFER_BINDING, get_derived, IN_ALL),
    GET_FUNCTION(GL_VERTEX_ARRAY_BINDING, get_derived, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_COPY_READ_BUFFER, get_derived, IN_GL_2_1),
    GET_FUNCTION(GL_COPY_WRITE_BUFFER, get_derived, IN_GL_2_1),
    GET_FUNCTION(GL_PIXEL_PACK_BUFFER_BINDING, get_derived),
    GET_FUNCTION(GL_PIXEL_UNPACK_BUFFER_BINDING, get_derived),

    MAP_ROWS(COLOR_4),
    MAP_ROWS(INDEX),
    MAP_ROWS(NORMAL),
    MAP_ROWS(TEXTURE_COORD_1),
    MAP_ROWS(TEXTURE_COORD_2),
    MAP_ROWS(TEXTURE_COORD_3),
    MAP_ROWS(TEXTURE_COORD_4),
    MAP_ROWS(VERTEX_3),
    MAP_ROWS(VERTEX_4),
    ENABLE(GL_AUTO_NORMAL, vertex.eval.auto_normal, 0),
    GET(GL_MAP1_GRID_SEGMENTS, vertex.eval.grid1_segments),
    GET(GL_MAP1_GRID_DOMAIN, vertex.eval.grid1_domain),
    GET(GL_MAP2_GRID_SEGMENTS, vertex.eval.grid2_segments),
    GET(GL_MAP2_GRID_DOMAIN, vertex.eval.grid2_domain),
    GET_CONSTANT(GL_MAX_EVAL_ORDER, GL_VERTEX_MAX_EVAL_ORDER),

    GET(GL_RENDER_MODE, vertex.render_mode),
    GET(GL_NAME_STACK_DEPTH, vertex.selection.depth),
    GET_CONSTANT(GL_MAX_NAME_STACK_DEPTH, GL_VERTEX_MAX_NAMES),
    GET(GL_SELECTION_BUFFER_SIZE, vertex.selection.size),
    GET(GL_FEEDBACK_BUFFER_SIZE, vertex.feedback.size),
    GET(GL_FEEDBACK_BUFFER_TYPE, vertex.feedback.type),
};

struct saved_arrays {
    GLuint object;
    struct gl_buffer *array_buffer;
    struct gl_arrays arrays;
};

static bool save_arrays(const struct gl_context *context, void *memory)
{
    struct saved_arrays *saved = memory;
    saved->object = gl_bound_array_object(context);
    saved->array_buffer = ref_take(context->vertex.array_buffer);
    saved->arrays = *context->vertex.arrays;
    gl_arrays_retain(&saved->arrays);
    return true;
}

/* An array keeps reading a buffer that has been deleted meanwhile, but nothing deleted is bound again. */
static void restore_arrays(struct gl_context *context, const void *memory)
{
    const struct saved_arrays *saved = memory;
    REF_ASSIGN(context->vertex.array_buffer, gl_buffer_if_alive(context, saved->array_buffer));
    struct gl_array_object *object = gl_find_array_object(context, saved->object);
    if (!object)
        return;
    struct gl_arrays *arrays = context->vertex.arrays = &object->arrays;
    gl_arrays_release(arrays);
    *arrays = saved->arrays;
    arrays->element_buffer = gl_buffer_if_alive(context, arrays->element_buffer);
    gl_arrays_retain(arrays);
}

static void discard_arrays(void *memory)
{
    const struct saved_arrays *saved = memory;
    ref_drop(saved->array_buffer);
    gl_arrays_release(&saved->arrays);
}

struct pixel_buffers {
    struct gl_buffer *pack, *unpack;
};

static bool save_pixel_buffers(const struct gl_context *context, void *saved)
{
    *(struct pixel_buffers *)saved = (struct pixel_buffers){ref_take(context->vertex.pack_buffer),
                                                            ref_take(context->vertex.unpack_buffer)};
    return true;
}

static void restore_pixel_buffers(struct gl_context *context, const void *saved)
{
    const struct pixel_buffers *buffers = saved;
    REF_ASSIGN(context->vertex.pack_buffer, gl_buffer_if_alive(context, buffers->pack));
    REF_ASSIGN(context->vertex.unpack_buffer, gl_buffer_if_alive(context, buffers->unpack));
}

static void discard_pixel_buffers(void *saved)
{
    ref_drop(((struct pixel_buffers *)saved)->pack);
    ref_drop(((struct pixel_buffers *)saved)->unpack);
}

static const struct gl_group groups[] = {
    {.bit = GL_CURRENT_BIT,
     .offset = offsetof(struct gl_context, vertex.current.attribs),
     .size = sizeof(float[PIPE_ATTRIB_FRONT_MATERIAL][4])},
    {.bit = GL_CURRENT_BIT,
     .offset = offsetof(struct gl_context, vertex.current.attribs[PIPE_ATTRIB_GENERIC0]),
     .size = sizeof(float[GL_VERTEX_GENERIC_COUNT][4])},
    CLIENT_GROUP(GL_CLIENT_VERTEX_ARRAY_BIT, vertex.client),
    GROUP(GL_CURRENT_BIT, vertex.current.index, 0),
    GROUP(GL_CURRENT_BIT, vertex.current.raster, 0),
    GROUP(GL_EVAL_BIT, vertex.eval, 0),
    {.bit = GL_CLIENT_VERTEX_ARRAY_BIT,
     .client = true,
     .size = sizeof(struct saved_arrays),
     .save = save_arrays,
     .restore = restore_arrays,
     .discard = discard_arrays},
    {.bit = GL_CLIENT_PIXEL_STORE_BIT,
     .client = true,
     .size = sizeof(struct pixel_buffers),
     .save = save_pixel_buffers,
     .restore = restore_pixel_buffers,
     .discard = discard_pixel_buffers},
};

const struct gl_topic gl_vertex_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init,
                                         .finish = finish};
