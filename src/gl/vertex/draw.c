/* The commands that read arrays. Each is written once, for drawing and for compiling. */
#include "gl/vertex/arrays.h"
#include "gl/vertex/immediate.h"
#include "util/fpu.h"

enum { RANGES_AT_ONCE = 128 };

/* The arguments of any command that draws from arrays. */
struct draw_call {
    GLenum mode;
    GLsizei draws, instances;
    const GLsizei *counts;
    const GLint *firsts; /* the first elements; with indices, the base vertices or NULL */
    GLenum type;
    const void *const *indices;
};

static void refuse(struct gl_context *context, bool compile, GLenum error, const char *message)
{
    if (compile)
        gl_list_append_error(context, error, message);
    else
        gl_error(context, error, "%s", message);
}

/* Views the enabled arrays among `wanted`. Returns false if a buffer is mapped, which is an error, or empty.
 * With `compile` the error is recorded. */
ALWAYS_INLINE bool view_arrays(struct gl_context *context, bool compile, uint64_t wanted,
                               struct gl_array_view *view)
{
    struct gl_arrays *arrays = context->vertex.arrays;
    uint64_t usable = arrays->enabled & arrays->readable & wanted;
    /* Generic array 0 hides the array of positions. */
    usable &= ~(usable >> PIPE_ATTRIB_GENERIC0 & 1);
    FOR_EACH_BIT (slot, usable & arrays->buffered) {
        const struct gl_buffer *buffer = arrays->buffers[slot];
        if (UNLIKELY(buffer->mapped))
            refuse(context, compile, GL_INVALID_OPERATION, "an array's buffer is mapped");
        if (UNLIKELY(buffer->mapped || !buffer->storage))
            return false;
        arrays->slots[slot].buffer = buffer->storage;
    }
    *view = (struct gl_array_view){usable, usable & arrays->instanced, arrays->slots, arrays->buffers};
    return true;
}

/* What a list or glArrayElement reads, since any vertex program may come to run. */
static const uint64_t every_attrib = ~(1ULL << GL_SLOT_COLOR_INDEX);

/* A double may overflow, and an integer may have to be rounded. */
NEVER_INLINE gl_vec4 convert_element(const struct pipe_array *array, const uint8_t *address)
{
    gl_vec4 value;
    uint64_t mode = fpu_enter_briefly();
    pipe_read_vertex((float *)&value, address, array->size, array->type, array->normalized);
    fpu_leave(mode);
    return value;
}

ALWAYS_INLINE bool fetch(const struct gl_array_view *view, unsigned attrib, uint32_t index, gl_vec4 *value)
{
    typedef float unaligned_float __attribute__((aligned(1)));
    const struct pipe_array *array = &view->arrays[attrib];
    if (view->instanced >> attrib & 1)
        index = 0;
    uintptr_t place = (uintptr_t)array->pointer + (size_t)index * array->stride;
    const uint8_t *bytes = (const uint8_t *)place;
    const struct gl_buffer *buffer = view->buffers[attrib];
    if (buffer && (place < (uintptr_t)array->pointer ||
                   !(bytes = gl_buffer_range(buffer, place, array->size * pipe_type_size(array->type)))))
        return false;

    const unaligned_float *floats = (const unaligned_float *)bytes;
    if (array->type == PIPE_FLOAT)
        *value = (gl_vec4){floats[0], array->size > 1 ? floats[1] : 0, array->size > 2 ? floats[2] : 0,
                           array->size > 3 ? floats[3] : 1};
    else if (array->type == PIPE_UINT8 && array->normalized && array->size == 4)
        *value = (gl_vec4){pipe_normalize_ubyte(bytes[0]), pipe_normalize_ubyte(bytes[1]),
                           pipe_normalize_ubyte(bytes[2]), pipe_normalize_ubyte(bytes[3])};
    else
        *value = convert_element(array, bytes);
    return true;
}

bool gl_array_fetch(const struct gl_array_view *view, unsigned attrib, uint32_t index, gl_vec4 *value)
{
    return fetch(view, attrib, index, value);
}

NEVER_INLINE void read_color_index(struct gl_context *context, GLint index)
{
    const struct gl_arrays *arrays = context->vertex.arrays;
    gl_vec4 value;
    if (gl_array_fetch(&(struct gl_array_view){0, 0, arrays->slots, arrays->buffers}, GL_SLOT_COLOR_INDEX,
                       index, &value))
        context->vertex.current.index = value[0];
}

void gl_ArrayElement(struct gl_context *context, GLint index)
{
    if (index < 0)
        return gl_vertex_error(context, "glArrayElement", GL_INVALID_VALUE, "the index is negative");
    struct gl_array_view view;
    bool only_compile = context->list.compiling && !context->list.executing;
    context->command = "glArrayElement";
    if (!view_arrays(context, only_compile, every_attrib, &view))
        return;
    const struct gl_arrays *arrays = context->vertex.arrays;
    if (UNLIKELY((arrays->enabled & arrays->readable) >> GL_SLOT_COLOR_INDEX & 1) && !only_compile)
        read_color_index(context, index);

    gl_vec4 value;
    FOR_EACH_BIT (attrib, view.enabled & ~GL_POSITION_SLOTS) {
        gl_note_given(context, attrib);
        if (fetch(&view, attrib, index, &value))
            gl_attrib(context, attrib, value[0], value[1], value[2], value[3]);
    }
    FOR_EACH_BIT (slot, view.enabled & GL_POSITION_SLOTS)
        if (fetch(&view, slot, index, &value))
            gl_attrib(context, PIPE_ATTRIB_POSITION, value[0], value[1], value[2], value[3]);
}

/* Returns whether there is anything to draw. */
ALWAYS_INLINE bool prepare(struct gl_context *context, bool compile, const struct draw_call *call,
                           struct gl_array_view *view)
{
    GLsizei signs = call->draws | call->instances;
    for (GLsizei i = 0; i < call->draws; i++)
        signs |= call->counts[i];
    if (call->mode > GL_TRIANGLE_FAN && (call->mode > GL_POLYGON || gl_is(context, IN_ES))) {
        refuse(context, compile, GL_INVALID_ENUM, "the primitive is not valid");
        return false;
    }
    if (signs < 0) {
        refuse(context, compile, GL_INVALID_VALUE, "a count is negative");
        return false;
    }
    if (!compile)
        gl_flush_vertices(context);
    if (!(compile ? gl_compile_draw(context) : gl_validate(context)) ||
        !view_arrays(context, compile, compile ? every_attrib : context->vertex.routes.read, view))
        return false;
    /* Programs for other drivers count on a vertex program needing no array 0. OpenGL ES has no fixed
     * function. */
    if (compile)
        return view->enabled & GL_POSITION_SLOTS || view->enabled >> PIPE_ATTRIB_GENERIC0;
    return call->instances && (context->vertex.routes.programmed ||
                               (view->enabled & GL_POSITION_SLOTS && gl_is(context, IN_GL)));
}

ALWAYS_INLINE struct pipe_draw describe_draw(const struct gl_context *context, const struct draw_call *call,
                                             const struct gl_array_view *view,
                                             const struct pipe_range *ranges)
{
    return (struct pipe_draw){.enabled = view->enabled & ~view->instanced,
                              .arrays = view->arrays,
                              .ranges = ranges,
                              .last_instance = call->instances - 1,
                              .instanced = view->instanced,
                              .divisors = context->vertex.arrays->divisors};
}

ALWAYS_INLINE void draw_arrays(struct gl_context *context, bool compile, struct draw_call call)
{
    for (GLsizei i = 0; i < call.draws; i++)
        if (call.firsts[i] < 0)
            return refuse(context, compile, GL_INVALID_VALUE, "the first element is negative");
    struct gl_array_view view;
    if (!prepare(context, compile, &call, &view))
        return;

    struct pipe_range ranges[RANGES_AT_ONCE];
    struct pipe_draw draw = describe_draw(context, &call, &view, ranges);
    for (GLsizei i = 0; i < call.draws; i++) {
        if (compile)
            gl_compile_elements(context, call.mode, &view,
                                &(struct gl_elements){.first = call.firsts[i], .count = call.counts[i]});
        else if (call.counts[i])
            ranges[draw.range_count++] = (struct pipe_range){call.mode, call.firsts[i], call.counts[i]};
        if (draw.range_count == RANGES_AT_ONCE || (draw.range_count && i == call.draws - 1)) {
            gl_submit(context, &draw);
            draw.range_count = 0;
        }
    }
}

ALWAYS_INLINE void draw_elements(struct gl_context *context, bool compile, struct draw_call call)
{
    if (call.type != GL_UNSIGNED_BYTE && call.type != GL_UNSIGNED_SHORT && call.type != GL_UNSIGNED_INT)
        return refuse(context, compile, GL_INVALID_ENUM, "the type of the indices is not valid");
    const struct gl_buffer *buffer = context->vertex.arrays->element_buffer;
    if (buffer && buffer->mapped)
        return refuse(context, compile, GL_INVALID_OPERATION, "the buffer of indices is mapped");
    struct gl_array_view view;
    if (!prepare(context, compile, &call, &view) || (buffer && !buffer->storage))
        return;

    enum pipe_type type = PIPE_UINT8 + (call.type - GL_UNSIGNED_BYTE);
    size_t index_size = pipe_type_size(type);
    for (GLsizei i = 0; i < call.draws; i++) {
        const void *memory = call.indices[i];
        GLsizei count = call.counts[i];
        GLint base = call.firsts ? call.firsts[i] : 0;
        if (buffer && compile)
            memory = gl_buffer_range(buffer, (uintptr_t)memory, count * index_size);
        if (!count || (!memory && (compile || !buffer)))
            continue;
        if (compile) {
            gl_compile_elements(context, call.mode, &view,
                                &(struct gl_elements){0, count, memory, type, base});
            continue;
        }
        struct pipe_range range = {call.mode, 0, count};
        struct pipe_draw draw = describe_draw(context, &call, &view, &range);
        draw.range_count = 1;
        draw.base_vertex = base;
        draw.indices =
            (struct pipe_array){buffer ? buffer->storage : NULL, memory, index_size, type, 1, false};
        gl_submit(context, &draw);
    }
}

void gl_draw_arrays(struct gl_context *context, GLenum mode, GLint first, GLsizei count, GLsizei instances)
{
    draw_arrays(context, false, (struct draw_call){mode, 1, instances, &count, &first, 0, NULL});
}

void gl_draw_elements(struct gl_context *context, GLenum mode, GLsizei count, GLenum type,
                      const void *indices, GLsizei instances, GLint base)
{
    draw_elements(context, false, (struct draw_call){mode, 1, instances, &count, &base, type, &indices});
}

void gl_MultiDrawArrays(struct gl_context *context, GLenum mode, const GLint *firsts, const GLsizei *counts,
                        GLsizei draws)
{
    draw_arrays(context, false, (struct draw_call){mode, draws, 1, counts, firsts, 0, NULL});
}

void gl_save_MultiDrawArrays(struct gl_context *context, GLenum mode, const GLint *firsts,
                             const GLsizei *counts, GLsizei draws)
{
    draw_arrays(context, true, (struct draw_call){mode, draws, 1, counts, firsts, 0, NULL});
}

void gl_MultiDrawElementsBaseVertex(struct gl_context *context, GLenum mode, const GLsizei *counts,
                                    GLenum type, const void *const *indices, GLsizei draws,
                                    const GLint *bases)
{
    draw_elements(context, false, (struct draw_call){mode, draws, 1, counts, bases, type, indices});
}

void gl_save_MultiDrawElementsBaseVertex(struct gl_context *context, GLenum mode, const GLsizei *counts,
                                         GLenum type, const void *const *indices, GLsizei draws,
                                         const GLint *bases)
{
    draw_elements(context, true, (struct draw_call){mode, draws, 1, counts, bases, type, indices});
}

/* The range is only checked: programs often get it wrong, and pipe/ finds the true one. */
bool gl_check_draw_range(struct gl_context *context, bool compile, GLuint start, GLuint end)
{
    if (end < start)
        refuse(context, compile, GL_INVALID_VALUE, "the range ends before it starts");
    return end >= start;
}

bool gl_check_not_compiling(struct gl_context *context)
{
    if (context->list.compiling)
        gl_error(context, GL_INVALID_OPERATION, "a display list cannot hold instances");
    return !context->list.compiling;
}
