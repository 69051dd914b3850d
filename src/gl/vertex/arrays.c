/* The commands that describe arrays. None of them affects buffered vertices. */
#include "gl/vertex/arrays.h"

#include "gl/vertex/immediate.h"

enum {
    REAL_TYPES = 1 << PIPE_FLOAT | 1 << PIPE_DOUBLE | 1 << PIPE_HALF,
    COORDINATE_TYPES = REAL_TYPES | 1 << PIPE_INT16 | 1 << PIPE_INT32,
    SMALL_TYPES = 1 << PIPE_INT8 | 1 << PIPE_UINT8 | 1 << PIPE_INT16 | 1 << PIPE_UINT16,
    COLOR_TYPES = COORDINATE_TYPES | SMALL_TYPES | 1 << PIPE_UINT32 | 1 << PIPE_BGRA8,
    TYPES_SINCE_2_1 = 1 << PIPE_HALF | 1 << PIPE_FIXED | 1 << PIPE_BGRA8,
    ES_TYPES = SMALL_TYPES | 1 << PIPE_FLOAT | 1 << PIPE_FIXED,
    NO_TYPE = PIPE_TYPE_COUNT,
    NO_SLOT = GL_SLOT_COUNT,
};

enum property { ENABLED, SIZE, TYPE, STRIDE, BUFFER, POINTER, PROPERTY_COUNT };

/* What one kind of array accepts, and the names of its state. */
struct array_kind {
    uint16_t types;
    uint8_t min_size, max_size;
    bool normalized;
    GLenum names[PROPERTY_COUNT];
};

#define ARRAY_NAMES(array, size)                                                                             \
    {                                                                                                        \
        GL_##array, size, GL_##array##_TYPE, GL_##array##_STRIDE, GL_##array##_BUFFER_BINDING,               \
            GL_##array##_POINTER                                                                             \
    }

static const struct array_kind kinds[PIPE_ATTRIB_GENERIC0 + 1] = {
    [PIPE_ATTRIB_POSITION] = {COORDINATE_TYPES, 2, 4, false, ARRAY_NAMES(VERTEX_ARRAY, GL_VERTEX_ARRAY_SIZE)},
    [PIPE_ATTRIB_NORMAL] = {COORDINATE_TYPES | 1 << PIPE_INT8, 3, 3, true, ARRAY_NAMES(NORMAL_ARRAY, 0)},
    [PIPE_ATTRIB_COLOR] = {COLOR_TYPES, 3, 4, true, ARRAY_NAMES(COLOR_ARRAY, GL_COLOR_ARRAY_SIZE)},
    [PIPE_ATTRIB_SECONDARY] = {COLOR_TYPES, 3, 3, true,
                               ARRAY_NAMES(SECONDARY_COLOR_ARRAY, GL_SECONDARY_COLOR_ARRAY_SIZE)},
    [PIPE_ATTRIB_FOG] = {REAL_TYPES, 1, 1, false, ARRAY_NAMES(FOG_COORD_ARRAY, 0)},
    [PIPE_ATTRIB_TEXCOORD0] = {COORDINATE_TYPES, 1, 4, false,
                               ARRAY_NAMES(TEXTURE_COORD_ARRAY, GL_TEXTURE_COORD_ARRAY_SIZE)},
    [PIPE_ATTRIB_EDGE_FLAG] =
        {1 << PIPE_UINT8,
         1,
         1,
         false,
         {GL_EDGE_FLAG_ARRAY, 0, 0, GL_EDGE_FLAG_ARRAY_STRIDE, GL_EDGE_FLAG_ARRAY_BUFFER_BINDING,
          GL_EDGE_FLAG_ARRAY_POINTER}},
    [GL_SLOT_COLOR_INDEX] = {(COORDINATE_TYPES | 1 << PIPE_UINT8) & ~TYPES_SINCE_2_1, 1, 1, false,
                             ARRAY_NAMES(INDEX_ARRAY, 0)},
    [PIPE_ATTRIB_GENERIC0] = {COLOR_TYPES | 1 << PIPE_FIXED,
                              1,
                              4,
                              false,
                              {GL_VERTEX_ATTRIB_ARRAY_ENABLED, GL_VERTEX_ATTRIB_ARRAY_SIZE,
                               GL_VERTEX_ATTRIB_ARRAY_TYPE, GL_VERTEX_ATTRIB_ARRAY_STRIDE,
                               GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING}},
};

static const GLenum gl_types[] = {
    [PIPE_FLOAT] = GL_FLOAT,         [PIPE_DOUBLE] = GL_DOUBLE,       [PIPE_INT8] = GL_BYTE,
    [PIPE_UINT8] = GL_UNSIGNED_BYTE, [PIPE_INT16] = GL_SHORT,         [PIPE_UINT16] = GL_UNSIGNED_SHORT,
    [PIPE_INT32] = GL_INT,           [PIPE_UINT32] = GL_UNSIGNED_INT, [PIPE_HALF] = GL_HALF_FLOAT,
    [PIPE_FIXED] = GL_FIXED,         [PIPE_BGRA8] = GL_UNSIGNED_BYTE,
};

static unsigned to_pipe_type(GLenum type)
{
    if (type == GL_FLOAT)
        return PIPE_FLOAT;
    if (type >= GL_BYTE && type <= GL_UNSIGNED_INT)
        return PIPE_INT8 + (type - GL_BYTE);
    return type == GL_DOUBLE       ? PIPE_DOUBLE
           : type == GL_HALF_FLOAT ? PIPE_HALF
           : type == GL_FIXED      ? PIPE_FIXED
                                   : NO_TYPE;
}

static unsigned types_in_version(const struct gl_context *context)
{
    return gl_is(context, IN_GL_2_1) ? ~0U : gl_is(context, IN_ES) ? ES_TYPES : ~(unsigned)TYPES_SINCE_2_1;
}

static const struct array_kind *kind_of(unsigned slot)
{
    bool texcoord = slot - PIPE_ATTRIB_TEXCOORD0 < PIPE_MAX_TEXCOORDS;
    return &kinds[texcoord ? PIPE_ATTRIB_TEXCOORD0 : MIN(slot, PIPE_ATTRIB_GENERIC0)];
}

static void set_bit(uint64_t *mask, unsigned slot, bool value)
{
    *mask = (*mask & ~(1ULL << slot)) | (uint64_t)value << slot;
}

void gl_arrays_init(struct gl_arrays *arrays)
{
    for (unsigned slot = 0; slot < GL_SLOT_COUNT; slot++)
        arrays->slots[slot] = (struct pipe_array){.type = PIPE_FLOAT, .size = kind_of(slot)->max_size};
}

void gl_arrays_retain(const struct gl_arrays *arrays)
{
    for (uint64_t rest = arrays->buffered; rest; rest &= rest - 1)
        ref_take(arrays->buffers[__builtin_ctzll(rest)]);
    ref_take(arrays->element_buffer);
}

void gl_arrays_release(const struct gl_arrays *arrays)
{
    for (uint64_t rest = arrays->buffered; rest; rest &= rest - 1)
        ref_drop(arrays->buffers[__builtin_ctzll(rest)]);
    ref_drop(arrays->element_buffer);
}

static void bind_slot(struct gl_arrays *arrays, unsigned slot, struct gl_buffer *buffer)
{
    REF_ASSIGN(arrays->buffers[slot], buffer);
    set_bit(&arrays->buffered, slot, buffer);
    arrays->slots[slot].buffer = NULL;
}

void gl_arrays_forget_buffer(struct gl_arrays *arrays, const struct gl_buffer *buffer)
{
    if (arrays->element_buffer == buffer)
        REF_ASSIGN(arrays->element_buffer, NULL);
    FOR_EACH_BIT (slot, arrays->buffered) {
        if (arrays->buffers[slot] == buffer) {
            bind_slot(arrays, slot, NULL);
            /* Its offset must not be taken for an address. */
            set_bit(&arrays->readable, slot, false);
        }
    }
}

ALWAYS_INLINE void describe(struct gl_context *context, unsigned slot, GLint size, GLenum type,
                            bool normalized, GLsizei stride, const void *pointer)
{
    const struct array_kind *kind = kind_of(slot);
    unsigned pipe_type = to_pipe_type(type), types = kind->types & types_in_version(context);
    bool bgra = size == GL_BGRA && types >> PIPE_BGRA8 & 1;
    if (!bgra && (size < kind->min_size || size > kind->max_size))
        return gl_error(context, GL_INVALID_VALUE, "this array cannot have %d components", size);
    if (stride < 0)
        return gl_error(context, GL_INVALID_VALUE, "the stride, %d, is negative", stride);
    if (!(types >> pipe_type & 1))
        return gl_error_enum(context, "type for this array", type);
    if (UNLIKELY(bgra)) {
        if (type != GL_UNSIGNED_BYTE || !(normalized || kind->normalized))
            return gl_error(context, GL_INVALID_OPERATION, "GL_BGRA needs normalized unsigned bytes");
        pipe_type = PIPE_BGRA8;
        size = 4;
    }
    struct gl_arrays *arrays = context->vertex.arrays;
    struct gl_buffer *buffer = context->vertex.array_buffer;
    if (UNLIKELY(arrays != &context->vertex.default_object.arrays) && pointer && !buffer)
        return gl_error(context, GL_INVALID_OPERATION, "a vertex array object cannot use client memory");

    struct pipe_array *array = &arrays->slots[slot];
    array->pointer = pointer;
    array->stride = stride ? (size_t)stride : size * pipe_type_size(pipe_type);
    array->type = pipe_type;
    array->size = size;
    array->normalized = normalized || kind->normalized;
    arrays->given_strides[slot] = stride;
    set_bit(&arrays->readable, slot, pointer || buffer);
    if (arrays->buffers[slot] != buffer)
        bind_slot(arrays, slot, buffer);
}

void gl_array_pointer(struct gl_context *context, unsigned slot, GLint size, GLenum type, GLsizei stride,
                      const void *pointer)
{
    describe(context, slot, size, type, false, stride, pointer);
}

void gl_counted_pointer(struct gl_context *context, unsigned slot, GLint size, GLenum type, GLsizei stride,
                        GLsizei count, const void *pointer)
{
    if (count < 0)
        return gl_error(context, GL_INVALID_VALUE, "the count, %d, is negative", count);
    gl_array_pointer(context, slot, size, type, stride, pointer);
}

static bool check_generic(struct gl_context *context, GLuint index)
{
    if (index >= GL_VERTEX_GENERIC_COUNT)
        gl_error(context, GL_INVALID_VALUE, "there is no attribute %u", index);
    return index < GL_VERTEX_GENERIC_COUNT;
}

void gl_VertexAttribPointer(struct gl_context *context, GLuint index, GLint size, GLenum type,
                            GLboolean normalized, GLsizei stride, const void *pointer)
{
    if (check_generic(context, index))
        describe(context, PIPE_ATTRIB_GENERIC0 + index, size, type, normalized, stride, pointer);
}

void gl_VertexAttribDivisor(struct gl_context *context, GLuint index, GLuint divisor)
{
    if (!check_generic(context, index))
        return;
    context->vertex.arrays->divisors[PIPE_ATTRIB_GENERIC0 + index] = divisor;
    set_bit(&context->vertex.arrays->instanced, PIPE_ATTRIB_GENERIC0 + index, divisor);
}

ALWAYS_INLINE unsigned find_slot(const struct gl_context *context, enum property property, GLenum name)
{
#pragma GCC unroll 32
    for (unsigned slot = 0; slot <= GL_SLOT_COLOR_INDEX; slot++)
        if (kinds[slot].names[property] && kinds[slot].names[property] == name)
            return slot == PIPE_ATTRIB_TEXCOORD0 ? gl_texcoord_slot(context) : slot;
    return NO_SLOT;
}

void gl_enable_array(struct gl_context *context, GLenum array, bool enable)
{
    unsigned slot = find_slot(context, ENABLED, array);
    if (slot == NO_SLOT)
        return gl_error_enum(context, "array", array);
    set_bit(&context->vertex.arrays->enabled, slot, enable);
}

bool gl_is_array_name(const struct gl_context *context, GLenum name)
{
    return gl_is(context, IN_GL) && find_slot(context, ENABLED, name) != NO_SLOT;
}

void gl_enable_generic_array(struct gl_context *context, GLuint index, bool enable)
{
    if (check_generic(context, index))
        set_bit(&context->vertex.arrays->enabled, PIPE_ATTRIB_GENERIC0 + index, enable);
}

void gl_ClientActiveTexture(struct gl_context *context, GLenum unit)
{
    if (unit - GL_TEXTURE0 >= PIPE_MAX_TEXCOORDS)
        return gl_error_enum(context, "texture unit", unit);
    context->vertex.client.unit = unit - GL_TEXTURE0;
}

void gl_InterleavedArrays(struct gl_context *context, GLenum format, GLsizei stride, const void *pointer)
{
    /* The 32-bit words of texture coordinates, colour, normal and position. A colour in one word is bytes. */
    static const uint8_t formats[][4] = {
        [GL_V2F - GL_V2F] = {0, 0, 0, 2},
        [GL_V3F - GL_V2F] = {0, 0, 0, 3},
        [GL_C4UB_V2F - GL_V2F] = {0, 1, 0, 2},
        [GL_C4UB_V3F - GL_V2F] = {0, 1, 0, 3},
        [GL_C3F_V3F - GL_V2F] = {0, 3, 0, 3},
        [GL_N3F_V3F - GL_V2F] = {0, 0, 3, 3},
        [GL_C4F_N3F_V3F - GL_V2F] = {0, 4, 3, 3},
        [GL_T2F_V3F - GL_V2F] = {2, 0, 0, 3},
        [GL_T4F_V4F - GL_V2F] = {4, 0, 0, 4},
        [GL_T2F_C4UB_V3F - GL_V2F] = {2, 1, 0, 3},
        [GL_T2F_C3F_V3F - GL_V2F] = {2, 3, 0, 3},
        [GL_T2F_N3F_V3F - GL_V2F] = {2, 0, 3, 3},
        [GL_T2F_C4F_N3F_V3F - GL_V2F] = {2, 4, 3, 3},
        [GL_T4F_C4F_N3F_V4F - GL_V2F] = {4, 4, 3, 4},
    };
    if (stride < 0)
        return gl_error(context, GL_INVALID_VALUE, "the stride, %d, is negative", stride);
    if (format - GL_V2F >= ARRAY_COUNT(formats))
        return gl_error_enum(context, "format", format);

    const uint8_t *words = formats[format - GL_V2F];
    const unsigned slots[] = {gl_texcoord_slot(context), PIPE_ATTRIB_COLOR, PIPE_ATTRIB_NORMAL,
                              PIPE_ATTRIB_POSITION};
    uint64_t *enabled = &context->vertex.arrays->enabled;
    *enabled &= ~(1ULL << PIPE_ATTRIB_EDGE_FLAG | 1ULL << GL_SLOT_COLOR_INDEX |
                  1ULL << PIPE_ATTRIB_SECONDARY | 1ULL << PIPE_ATTRIB_FOG);
    if (!stride)
        stride = 4 * (words[0] + words[1] + words[2] + words[3]);
    uintptr_t address = (uintptr_t)pointer;
    for (int i = 0; i < 4; i++) {
        bool bytes = words[i] == 1;
        set_bit(enabled, slots[i], words[i]);
        if (words[i])
            gl_array_pointer(context, slots[i], bytes ? 4 : words[i], bytes ? GL_UNSIGNED_BYTE : GL_FLOAT,
                             stride, (const void *)address);
        address += 4 * words[i];
    }
}

/* A lock is only recorded. Programs change colours and texture coordinates under it, and some positions. */
void gl_LockArraysEXT(struct gl_context *context, GLint first, GLsizei count)
{
    struct gl_client_arrays *arrays = &context->vertex.client;
    if (first < 0 || count <= 0)
        return gl_error(context, GL_INVALID_VALUE, "cannot lock %d elements from %d", count, first);
    if (arrays->lock_count)
        return gl_error(context, GL_INVALID_OPERATION, "the arrays are locked already");
    arrays->lock_first = first;
    arrays->lock_count = count;
}

void gl_UnlockArraysEXT(struct gl_context *context)
{
    struct gl_client_arrays *arrays = &context->vertex.client;
    if (!arrays->lock_count)
        return gl_error(context, GL_INVALID_OPERATION, "the arrays are not locked");
    arrays->lock_first = arrays->lock_count = 0;
}

static GLuint get_property(const struct gl_arrays *arrays, unsigned slot, enum property property)
{
    switch (property) {
    case ENABLED: return arrays->enabled >> slot & 1;
    case SIZE: return arrays->slots[slot].type == PIPE_BGRA8 ? GL_BGRA : arrays->slots[slot].size;
    case TYPE: return gl_types[arrays->slots[slot].type];
    case STRIDE: return arrays->given_strides[slot];
    default: return gl_buffer_name(arrays->buffers[slot]);
    }
}

void gl_get_array_state(struct gl_context *context, GLenum name, struct gl_result result)
{
    for (enum property property = 0; property < POINTER; property++) {
        unsigned slot = find_slot(context, property, name);
        if (slot != NO_SLOT)
            return gl_return(result, get_property(context->vertex.arrays, slot, property));
    }
}

bool gl_vertex_get_pointer(struct gl_context *context, GLenum name, void **pointer)
{
    if (gl_is(context, IN_ES))
        return false;
    unsigned slot = find_slot(context, POINTER, name);
    if (slot != NO_SLOT)
        *pointer = (void *)context->vertex.arrays->slots[slot].pointer;
    else if (name == GL_FEEDBACK_BUFFER_POINTER)
        *pointer = context->vertex.feedback.buffer;
    else if (name == GL_SELECTION_BUFFER_POINTER)
        *pointer = context->vertex.selection.buffer;
    else
        return false;
    return true;
}

void gl_GetVertexAttrib(struct gl_context *context, GLuint index, GLenum pname, struct gl_result result)
{
    if (!check_generic(context, index))
        return;
    const struct gl_arrays *arrays = context->vertex.arrays;
    if (pname == GL_CURRENT_VERTEX_ATTRIB && index == 0 && gl_is(context, IN_GL))
        return gl_error(context, GL_INVALID_OPERATION, "attribute 0 has no current value");
    if (pname == GL_CURRENT_VERTEX_ATTRIB)
        return gl_return_floats(result, context->vertex.current.attribs[gl_generic_attrib_number(index)], 4);
    if (pname == GL_VERTEX_ATTRIB_ARRAY_DIVISOR && gl_is(context, IN_GL_2_1))
        return gl_return(result, arrays->divisors[PIPE_ATTRIB_GENERIC0 + index]);
    if (pname == GL_VERTEX_ATTRIB_ARRAY_NORMALIZED)
        return gl_return(result, arrays->slots[PIPE_ATTRIB_GENERIC0 + index].normalized);
    for (enum property property = 0; property < POINTER; property++)
        if (kinds[PIPE_ATTRIB_GENERIC0].names[property] == pname)
            return gl_return(result, get_property(arrays, PIPE_ATTRIB_GENERIC0 + index, property));
    gl_error_enum(context, "attribute parameter", pname);
}

void gl_GetVertexAttribPointerv(struct gl_context *context, GLuint index, GLenum pname, void **pointer)
{
    if (!check_generic(context, index))
        return;
    if (pname != GL_VERTEX_ATTRIB_ARRAY_POINTER)
        return gl_error_enum(context, "attribute pointer", pname);
    *pointer = (void *)context->vertex.arrays->slots[PIPE_ATTRIB_GENERIC0 + index].pointer;
}
