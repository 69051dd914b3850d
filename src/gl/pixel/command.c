#include "gl/pixel/command.h"

#include "gl/context.h"
#include "gl/pixel/rows.h"
#include "gl/texture/object.h"
#include "util/fpu.h"
#include "util/settings.h"

#include <stdlib.h>

const struct pixel_rows *pixel_rows(void)
{
#ifdef FIREFLY_WIDE_KERNELS
    if (settings_get()->simd >= SIMD_LEVEL_AVX2)
        return &pixel_rows_avx2;
#endif
    return &pixel_rows_baseline;
}

bool pixel_array_check(struct gl_context *context, struct pixel_array *array, GLenum format, GLenum type)
{
    GLenum error = pixel_array_init(array, context->version, format, type);
    if (error)
        gl_error(context, error, "pixels cannot have the format 0x%04x and the type 0x%04x", format, type);
    return !error;
}

/* Finds bytes `start` to `end` from a command's pointer, which is an offset if there is a buffer. */
static bool locate(struct gl_context *context, struct gl_buffer *buffer, bool write, const void *pointer,
                   size_t start, size_t end, size_t unit, uint8_t **bytes)
{
    uintptr_t address = (uintptr_t)pointer + start;
    if (!buffer) {
        *bytes = pointer && end > start ? (uint8_t *)address : NULL;
        return true;
    }
    if ((unit > 1 && (uintptr_t)pointer % unit) || address < start) {
        gl_error(context, GL_INVALID_OPERATION, "the buffer offset, %p, does not suit the type", pointer);
        return false;
    }
    *bytes = NULL;
    if (end == start && !buffer->mapped)
        return true;
    *bytes = write ? gl_buffer_write(context, buffer, (void *)address, end - start)
                   : (uint8_t *)gl_buffer_read(context, buffer, (void *)address, end - start);
    return *bytes;
}

static bool locate_array(struct gl_context *context, struct gl_buffer *buffer, bool write,
                         const void *pointer, const struct pixel_store *store, int dimensions,
                         const struct pipe_box *size, struct pixel_array *array)
{
    size_t start, end;
    if (pixel_array_place(array, store, dimensions, size, &start, &end))
        return locate(context, buffer, write, pointer, start, end, array->type->size, &array->pixels);
    gl_error(context, GL_INVALID_OPERATION, "the pixel storage modes reach beyond all memory");
    return false;
}

bool pixel_source(struct gl_context *context, const struct pixel_command *command, struct pixel_array *array)
{
    const struct pixel_store *captured = command->captured;
    return locate_array(context, captured ? NULL : context->vertex.unpack_buffer, false, command->pixels,
                        captured ? captured : &context->pixel.unpack, command->dimensions, &command->box,
                        array);
}

bool pixel_destination(struct gl_context *context, int dimensions, const struct pipe_box *size, void *pointer,
                       struct pixel_array *array)
{
    return locate_array(context, context->vertex.pack_buffer, true, pointer, &context->pixel.pack, dimensions,
                        size, array);
}

bool pixel_source_bytes(struct gl_context *context, const struct pixel_command *command, size_t unit,
                        const uint8_t **bytes)
{
    return locate(context, command->captured ? NULL : context->vertex.unpack_buffer, false, command->pixels,
                  0, command->byte_count, unit, (uint8_t **)bytes);
}

bool pixel_destination_bytes(struct gl_context *context, void *pointer, size_t size, size_t unit,
                             uint8_t **bytes)
{
    return locate(context, context->vertex.pack_buffer, true, pointer, 0, size, unit, bytes);
}

static void unpack_rows(void *data, int first, int end, struct pipe_memory to)
{
    const struct pixel_unpacking *job = data;
    const struct pixel_rows *rows = pixel_rows();
    int width = job->size->width, height = job->size->height;
    const bool wide = pipe_format_is_wide(job->format);
    const struct pixel_array texels = wide ? pixel_array_of_texels(job->format) : (struct pixel_array){0};
    for (int row = first, y = first % height, z = first / height; row < end; row++) {
        const uint8_t *from = pixel_array_row(job->array, y, z);
        uint32_t *words = (uint32_t *)((char *)to.pixels + (row - first) * to.stride);
        if (wide) {
            enum pipe_swizzle swizzle[4];
            rows->convert(job->array, from, pixel_expansion_swizzle(job->expansion, swizzle), &texels,
                          (uint8_t *)words, width);
        } else {
            rows->unpack(job->array, pixel_kind_of_words(job->kind, job->format), from, width, words);
            if (pixel_expansion_changes(job->expansion))
                rows->expand(job->expansion, words, width);
        }
        if (++y == height) {
            y = 0;
            z++;
        }
    }
}

struct pipe_writer pixel_writer(struct pixel_unpacking *job)
{
    size_t pixels = box_texels(job->size);
    return (struct pipe_writer){unpack_rows, job,
                                job->array->shortcut && !pipe_format_is_wide(job->format)
                                    ? pipe_copying_effort(pixels * sizeof(uint32_t))
                                    : (int64_t)pixels};
}

void pixel_unpack_box(struct gl_context *context, const struct pixel_array *array, enum pixel_kind kind,
                      const struct pipe_box *size, struct pixel_expansion expansion, uint32_t *words)
{
    struct pixel_unpacking job = {array, kind, size, expansion, PIPE_FORMAT_RGBA8};
    if (box_texels(size))
        pipe_fill(context->pipe, pixel_writer(&job), size->height * size->depth,
                  (struct pipe_memory){.pixels = words, .stride = size->width * (ptrdiff_t)sizeof *words});
}

struct recorded_command {
    struct pixel_command command;
    struct pixel_store store;
    const char *name;
    bool has_pixels;
    uint8_t pixels[];
};

static void replay(struct gl_context *context, const void *arguments)
{
    const struct recorded_command *recorded = arguments;
    context->command = recorded->name;
    if (gl_vertex_inside_begin(&context->vertex))
        return gl_error_inside_begin(context);
    gl_flush_vertices(context);

    struct pixel_command command = recorded->command;
    command.captured = &recorded->store;
    command.pixels = recorded->has_pixels ? recorded->pixels : NULL;
    uint64_t fpu_mode = fpu_enter();
    command.run(context, &command);
    fpu_leave(fpu_mode);
}

/* Pixels are copied only if the command can read them. If it cannot, running the list raises the error. */
static bool has_readable_size(const struct pixel_command *command)
{
    int limit = command->target ? UINT16_MAX + 1 : INT32_MAX - 8;
    const struct pipe_box *box = &command->box;
    return MIN(MIN(box->width, box->height), box->depth) > 0 &&
           MAX(MAX(box->width, box->height), box->depth) <= limit && command->byte_count >= 0;
}

static void record(struct gl_context *context, const struct pixel_command *command)
{
    struct pixel_array array = {0};
    struct pipe_box size = command->box;
    size_t row_size = 0;
    if (has_readable_size(command) && command->plain_bytes) {
        if (!pixel_source_bytes(context, command, 1, (const uint8_t **)&array.pixels))
            return;
        size.height = size.depth = 1;
        row_size = command->byte_count;
    } else if (has_readable_size(command) &&
               !pixel_array_init(&array, context->version, command->format, command->type)) {
        if (!pixel_source(context, command, &array))
            return;
        row_size = array.pixel_size ? (size_t)size.width * array.pixel_size
                                    : DIVIDE_UP(array.first_bit + size.width, 8);
    }

    size_t total = 0;
    if (array.pixels && (__builtin_mul_overflow(row_size, (size_t)size.height * size.depth, &total) ||
                         total > PTRDIFF_MAX / 2))
        return gl_error_memory(context);
    struct recorded_command *recorded = gl_list_append(context, replay, sizeof(*recorded) + total);
    if (!recorded)
        return;
    recorded->command = *command;
    recorded->name = context->command;
    recorded->has_pixels = array.pixels;
    recorded->store = (struct pixel_store){.swap_bytes = array.swap_bytes,
                                           .lsb_first = array.lsb_first,
                                           .skip_pixels = (int)array.first_bit,
                                           .row_length = (int)array.first_bit + size.width,
                                           .alignment = 1};
    for (int z = 0; array.pixels && z < size.depth; z++)
        for (int y = 0; y < size.height; y++)
            memcpy(recorded->pixels + ((size_t)z * size.height + y) * row_size, pixel_array_row(&array, y, z),
                   row_size);
}

void pixel_submit(struct gl_context *context, const struct pixel_command *command)
{
    if (UNLIKELY(context->list.compiling) && !texture_target_find(context, command->target).proxy) {
        record(context, command);
        if (!context->list.executing)
            return;
    }
    command->run(context, command);
}
