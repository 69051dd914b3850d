/* The commands that read arrays. Each is written once, for drawing and for compiling. */
#include "gl/vertex/arrays.h"
#include "gl/vertex/immediate.h"

enum { CONVENTIONAL_SLOTS = (1 << GL_SLOT_COLOR_INDEX) - 1, RANGES_AT_ONCE = 128 };

static void refuse(struct gl_context *context, bool compile, GLenum error, const char *message)
{
    if (compile)
        gl_list_append_error(context, error, message);
    else
        gl_error(context, error, "%s", message);
}

NEVER_INLINE void merge_generic_arrays(struct gl_context *context, struct gl_array_view *view,
                                       uint32_t generic)
{
    const struct gl_arrays *arrays = &context->vertex.arrays;
    struct gl_merged_arrays *merged = &context->vertex.merged;
    *view = (struct gl_array_view){view->enabled | generic, merged->slots, merged->buffers};
    FOR_EACH_BIT (attrib, view->enabled) {
        unsigned slot = generic >> attrib & 1 ? GL_SLOT_GENERIC0 + attrib : attrib;
        merged->slots[attrib] = arrays->slots[slot];
        merged->buffers[attrib] = arrays->buffers[slot];
    }
}

/* Returns false if a buffer is mapped, which is an error, or empty. With `compile` the error is recorded. */
ALWAYS_INLINE bool view_arrays(struct gl_context *context, bool compile, bool for_list,
                               struct gl_array_view *view)
{
    struct gl_arrays *arrays = &context->vertex.arrays;
    uint64_t usable = arrays->enabled & arrays->readable;
    /* The fixed function reads only generic array 0. A list may yet run under a program, so it also takes
     * those that hide no conventional array. */
    if (usable >> GL_SLOT_GENERIC0 && !context->program.stages[PROGRAM_VERTEX].enabled)
        usable &= ((2ULL << GL_SLOT_GENERIC0) - 1) | (for_list ? ~usable << GL_SLOT_GENERIC0 : 0);

    for (uint64_t rest = usable & arrays->buffered; rest; rest &= rest - 1) {
        int slot = __builtin_ctzll(rest);
        const struct gl_buffer *buffer = arrays->buffers[slot];
        if (UNLIKELY(buffer->mapped))
            refuse(context, compile, GL_INVALID_OPERATION, "an array's buffer is mapped");
        if (UNLIKELY(buffer->mapped || !buffer->storage))
            return false;
        arrays->slots[slot].buffer = buffer->storage;
    }
    *view = (struct gl_array_view){usable & CONVENTIONAL_SLOTS, arrays->slots, arrays->buffers};
    if (usable >> GL_SLOT_GENERIC0)
        merge_generic_arrays(context, view, usable >> GL_SLOT_GENERIC0);
    return true;
}

static float convert(const struct pipe_array *array, const void *address)
{
    union {
        GLdouble real;
        GLbyte i8;
        GLubyte u8;
        GLshort i16;
        GLushort u16;
        GLint i32;
        GLuint u32;
    } raw = {0};
    memcpy(&raw, address, pipe_type_size(array->type));
    switch (array->type) {
    case PIPE_INT8: return array->normalized ? gl_normalize_byte(raw.i8) : (float)raw.i8;
    case PIPE_UINT8: return array->normalized ? gl_normalize_ubyte(raw.u8) : (float)raw.u8;
    case PIPE_INT16: return array->normalized ? gl_normalize_short(raw.i16) : (float)raw.i16;
    case PIPE_UINT16: return array->normalized ? gl_normalize_ushort(raw.u16) : (float)raw.u16;
    case PIPE_INT32: return array->normalized ? gl_normalize_int(raw.i32) : (float)raw.i32;
    case PIPE_UINT32: return array->normalized ? gl_normalize_uint(raw.u32) : (float)raw.u32;
    default: return (float)raw.real;
    }
}

NEVER_INLINE gl_vec4 convert_element(const struct pipe_array *array, const uint8_t *address)
{
    gl_vec4 value = {0, 0, 0, 1};
    for (int i = 0; i < array->size; i++)
        value[i] = convert(array, address + i * pipe_type_size(array->type));
    return value;
}

ALWAYS_INLINE bool fetch(const struct gl_array_view *view, unsigned attrib, uint32_t index, gl_vec4 *value)
{
    typedef float unaligned_float __attribute__((aligned(1)));
    const struct pipe_array *array = &view->arrays[attrib];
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
        *value = (gl_vec4){bytes[0], bytes[1], bytes[2], bytes[3]} / 255;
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
    const struct gl_arrays *arrays = &context->vertex.arrays;
    gl_vec4 value;
    if (gl_array_fetch(&(struct gl_array_view){0, arrays->slots, arrays->buffers}, GL_SLOT_COLOR_INDEX, index,
                       &value))
        context->vertex.current.index = value[0];
}

void gl_ArrayElement(struct gl_context *context, GLint index)
{
    if (index < 0)
        return gl_vertex_error(context, "glArrayElement", GL_INVALID_VALUE, "the index is negative");
    struct gl_array_view view;
    bool only_compile = context->list.compiling && !context->list.executing;
    context->command = "glArrayElement";
    if (!view_arrays(context, only_compile, context->list.compiling, &view))
        return;
    const struct gl_arrays *arrays = &context->vertex.arrays;
    if (UNLIKELY((arrays->enabled & arrays->readable) >> GL_SLOT_COLOR_INDEX & 1) && !only_compile)
        read_color_index(context, index);

    gl_vec4 value;
    FOR_EACH_BIT (attrib, view.enabled & ~1U)
        if (fetch(&view, attrib, index, &value))
            gl_attrib(context, attrib, value[0], value[1], value[2], value[3]);
    if (view.enabled & 1 && fetch(&view, PIPE_ATTRIB_POSITION, index, &value))
        gl_attrib(context, PIPE_ATTRIB_POSITION, value[0], value[1], value[2], value[3]);
}

/* Returns whether there is anything to draw. */
ALWAYS_INLINE bool prepare(struct gl_context *context, bool compile, GLenum mode, const GLsizei *counts,
                           GLsizei draws, struct gl_array_view *view)
{
    GLsizei signs = draws;
    for (GLsizei i = 0; i < draws; i++)
        signs |= counts[i];
    if (mode > GL_POLYGON) {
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
        !view_arrays(context, compile, compile, view))
        return false;
    /* Programs for other drivers count on a vertex program needing no array 0. */
    return view->enabled & 1U << PIPE_ATTRIB_POSITION ||
           (view->enabled && context->program.stages[PROGRAM_VERTEX].enabled);
}

ALWAYS_INLINE struct pipe_draw describe_draw(struct gl_context *context, const struct gl_array_view *view,
                                             const struct pipe_range *ranges)
{
    return (struct pipe_draw){.enabled = view->enabled,
                              .arrays = view->arrays,
                              .current = gl_current_attribs(context),
                              .ranges = ranges};
}

ALWAYS_INLINE void draw_arrays(struct gl_context *context, bool compile, GLenum mode, const GLint *firsts,
                               const GLsizei *counts, GLsizei draws)
{
    for (GLsizei i = 0; i < draws; i++)
        if (firsts[i] < 0)
            return refuse(context, compile, GL_INVALID_VALUE, "the first element is negative");
    struct gl_array_view view;
    if (!prepare(context, compile, mode, counts, draws, &view))
        return;

    struct pipe_range ranges[RANGES_AT_ONCE];
    struct pipe_draw draw = describe_draw(context, &view, ranges);
    for (GLsizei i = 0; i < draws; i++) {
        if (compile)
            gl_compile_elements(context, mode, &view,
                                &(struct gl_elements){.first = firsts[i], .count = counts[i]});
        else if (counts[i])
            ranges[draw.range_count++] = (struct pipe_range){mode, firsts[i], counts[i]};
        if (draw.range_count == RANGES_AT_ONCE || (draw.range_count && i == draws - 1)) {
            gl_submit(context, &draw);
            draw.range_count = 0;
        }
    }
}

ALWAYS_INLINE void draw_elements(struct gl_context *context, bool compile, GLenum mode, const GLsizei *counts,
                                 GLenum type, const void *const *indices, GLsizei draws)
{
    if (type != GL_UNSIGNED_BYTE && type != GL_UNSIGNED_SHORT && type != GL_UNSIGNED_INT)
        return refuse(context, compile, GL_INVALID_ENUM, "the type of the indices is not valid");
    const struct gl_buffer *buffer = context->vertex.arrays.element_buffer;
    if (buffer && buffer->mapped)
        return refuse(context, compile, GL_INVALID_OPERATION, "the buffer of indices is mapped");
    struct gl_array_view view;
    if (!prepare(context, compile, mode, counts, draws, &view) || (buffer && !buffer->storage))
        return;

    enum pipe_type pipe_type = PIPE_UINT8 + (type - GL_UNSIGNED_BYTE);
    size_t index_size = pipe_type_size(pipe_type);
    for (GLsizei i = 0; i < draws; i++) {
        const void *memory = indices[i];
        if (buffer && compile)
            memory = gl_buffer_range(buffer, (uintptr_t)indices[i], counts[i] * index_size);
        if (!counts[i] || (!memory && (compile || !buffer)))
            continue;
        if (compile) {
            gl_compile_elements(context, mode, &view, &(struct gl_elements){0, counts[i], memory, pipe_type});
            continue;
        }
        struct pipe_range range = {mode, 0, counts[i]};
        struct pipe_draw draw = describe_draw(context, &view, &range);
        draw.range_count = 1;
        draw.indices =
            (struct pipe_array){buffer ? buffer->storage : NULL, memory, index_size, pipe_type, 1, false};
        gl_submit(context, &draw);
    }
}

/* The range is only checked: programs often get it wrong, and pipe/ finds the true one. */
static void draw_range(struct gl_context *context, bool compile, GLenum mode, GLuint start, GLuint end,
                       GLsizei count, GLenum type, const void *indices)
{
    if (end < start)
        return refuse(context, compile, GL_INVALID_VALUE, "the range ends before it starts");
    (compile ? gl_save_DrawElements : gl_DrawElements)(context, mode, count, type, indices);
}

void gl_DrawArrays(struct gl_context *context, GLenum mode, GLint first, GLsizei count)
{
    draw_arrays(context, false, mode, &first, &count, 1);
}

void gl_save_DrawArrays(struct gl_context *context, GLenum mode, GLint first, GLsizei count)
{
    gl_save_MultiDrawArrays(context, mode, &first, &count, 1);
}

void gl_MultiDrawArrays(struct gl_context *context, GLenum mode, const GLint *firsts, const GLsizei *counts,
                        GLsizei draws)
{
    draw_arrays(context, false, mode, firsts, counts, draws);
}

void gl_save_MultiDrawArrays(struct gl_context *context, GLenum mode, const GLint *firsts,
                             const GLsizei *counts, GLsizei draws)
{
    draw_arrays(context, true, mode, firsts, counts, draws);
}

void gl_DrawElements(struct gl_context *context, GLenum mode, GLsizei count, GLenum type, const void *indices)
{
    draw_elements(context, false, mode, &count, type, &indices, 1);
}

void gl_save_DrawElements(struct gl_context *context, GLenum mode, GLsizei count, GLenum type,
                          const void *indices)
{
    gl_save_MultiDrawElements(context, mode, &count, type, &indices, 1);
}

void gl_MultiDrawElements(struct gl_context *context, GLenum mode, const GLsizei *counts, GLenum type,
                          const void *const *indices, GLsizei draws)
{
    draw_elements(context, false, mode, counts, type, indices, draws);
}

void gl_save_MultiDrawElements(struct gl_context *context, GLenum mode, const GLsizei *counts, GLenum type,
                               const void *const *indices, GLsizei draws)
{
    draw_elements(context, true, mode, counts, type, indices, draws);
}

void gl_DrawRangeElements(struct gl_context *context, GLenum mode, GLuint start, GLuint end, GLsizei count,
                          GLenum type, const void *indices)
{
    draw_range(context, false, mode, start, end, count, type, indices);
}

void gl_save_DrawRangeElements(struct gl_context *context, GLenum mode, GLuint start, GLuint end,
                               GLsizei count, GLenum type, const void *indices)
{
    draw_range(context, true, mode, start, end, count, type, indices);
}
