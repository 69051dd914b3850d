/* Pixel storage modes, transfer modes and maps, and the polygon stipple. */
#include "gl/pixel/command.h"
#include "gl/pixel/rows.h"
#include "gl/topic.h"

/* OpenGL ES has the alignments, and from EXT_unpack_subimage the `subimage` rows for unpacking. */
#define STORE_ROWS(PACK, pack, subimage)                                                                     \
    GET(GL_##PACK##_SWAP_BYTES, pixel.pack.swap_bytes), GET(GL_##PACK##_LSB_FIRST, pixel.pack.lsb_first),    \
        GET(GL_##PACK##_ROW_LENGTH, pixel.pack.row_length, subimage),                                        \
        GET(GL_##PACK##_IMAGE_HEIGHT, pixel.pack.image_height),                                              \
        GET(GL_##PACK##_SKIP_ROWS, pixel.pack.skip_rows, subimage),                                          \
        GET(GL_##PACK##_SKIP_PIXELS, pixel.pack.skip_pixels, subimage),                                      \
        GET(GL_##PACK##_SKIP_IMAGES, pixel.pack.skip_images),                                                \
        GET(GL_##PACK##_ALIGNMENT, pixel.pack.alignment, IN_ALL)

#define CHANNEL_ROWS(CHANNEL, index)                                                                         \
    GET(GL_##CHANNEL##_SCALE, pixel.transfer.scale[index]),                                                  \
        GET(GL_##CHANNEL##_BIAS, pixel.transfer.bias[index])

#define MAP_ROW(MAP) GET(GL_PIXEL_MAP_##MAP##_SIZE, pixel.maps[GL_PIXEL_MAP_##MAP - GL_PIXEL_MAP_I_TO_I].size)

static const struct gl_row rows[] = {
    STORE_ROWS(PACK, pack, IN_GL),
    STORE_ROWS(UNPACK, unpack, IN_ALL),
    CHANNEL_ROWS(RED, 0),
    CHANNEL_ROWS(GREEN, 1),
    CHANNEL_ROWS(BLUE, 2),
    CHANNEL_ROWS(ALPHA, 3),
    GET(GL_DEPTH_SCALE, pixel.transfer.depth_scale),
    GET(GL_DEPTH_BIAS, pixel.transfer.depth_bias),
    GET(GL_MAP_COLOR, pixel.transfer.map_color),
    GET(GL_MAP_STENCIL, pixel.transfer.map_stencil),
    GET(GL_INDEX_SHIFT, pixel.transfer.index_shift),
    GET(GL_INDEX_OFFSET, pixel.transfer.index_offset),
    GET(GL_ZOOM_X, pixel.transfer.zoom_x),
    GET(GL_ZOOM_Y, pixel.transfer.zoom_y),
    MAP_ROW(I_TO_I),
    MAP_ROW(S_TO_S),
    MAP_ROW(I_TO_R),
    MAP_ROW(I_TO_G),
    MAP_ROW(I_TO_B),
    MAP_ROW(I_TO_A),
    MAP_ROW(R_TO_R),
    MAP_ROW(G_TO_G),
    MAP_ROW(B_TO_B),
    MAP_ROW(A_TO_A),
    GET_CONSTANT(GL_MAX_PIXEL_MAP_TABLE, PIXEL_MAX_MAP_SIZE),
    GET_NORMALIZED(GL_ACCUM_CLEAR_VALUE, pixel.accum_clear),
};

/* glPixelStore and glPixelTransfer set what glGet gets, so the rows serve them too. */
static const struct gl_row *find_mode(const struct gl_context *context, GLenum name, size_t start,
                                      size_t size)
{
    const struct gl_row *row = gl_find_row(context, name);
    return row && row->offset >= start && row->offset < start + size ? row : NULL;
}

static void set_mode(struct gl_context *context, const struct gl_row *row, const struct gl_params *value)
{
    void *member = (char *)context + row->offset;
    if (row->type == ROW_BOOL)
        *(bool *)member = value->values[0] != 0;
    else if (row->type == ROW_INT)
        *(int *)member = gl_param_int(value);
    else
        *(float *)member = gl_param_float(value);
}

void gl_PixelStore(struct gl_context *context, GLenum name, const struct gl_params *value)
{
    const struct gl_row *row =
        find_mode(context, name, offsetof(struct gl_context, pixel.pack), 2 * sizeof(struct pixel_store));
    if (!row)
        return gl_error_enum(context, "storage mode", name);
    int number = gl_param_int(value);
    bool alignment = name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT;
    if (alignment ? number != 1 && number != 2 && number != 4 && number != 8
                  : row->type == ROW_INT && number < 0)
        return gl_error(context, GL_INVALID_VALUE, "storage mode 0x%04x cannot be %d", name, number);
    set_mode(context, row, value);
}

void gl_PixelTransfer(struct gl_context *context, GLenum name, const struct gl_params *value)
{
    const struct gl_row *row = find_mode(context, name, offsetof(struct gl_context, pixel.transfer),
                                         offsetof(struct pixel_transfer, zoom_x));
    if (!row)
        return gl_error_enum(context, "transfer mode", name);
    set_mode(context, row, value);
}

void gl_PixelZoom(struct gl_context *context, GLfloat x, GLfloat y)
{
    context->pixel.transfer.zoom_x = x;
    context->pixel.transfer.zoom_y = y;
}

static struct pixel_map *find_map(struct gl_context *context, GLenum name)
{
    if (name >= GL_PIXEL_MAP_I_TO_I && name <= GL_PIXEL_MAP_A_TO_A)
        return &context->pixel.maps[name - GL_PIXEL_MAP_I_TO_I];
    gl_error_enum(context, "pixel map", name);
    return NULL;
}

union map_entry {
    GLfloat real;
    GLuint whole; /* a GLushort lands in the low half */
};

static size_t map_entry_size(GLenum type) { return type == GL_UNSIGNED_SHORT ? 2 : 4; }

/* What an integer entry is for a colour of 1, or 1 for a map that holds indices. */
static double map_entry_scale(GLenum name, GLenum type)
{
    return name <= GL_PIXEL_MAP_S_TO_S ? 1 : type == GL_UNSIGNED_SHORT ? UINT16_MAX : UINT32_MAX;
}

void pixel_run_map(struct gl_context *context, const struct pixel_command *command)
{
    GLenum name = command->target, type = command->type;
    struct pixel_map *map = find_map(context, name);
    int size = command->box.width;
    if (!map)
        return;
    if (size < 1 || size > PIXEL_MAX_MAP_SIZE || (name < GL_PIXEL_MAP_R_TO_R && (size & (size - 1))))
        return gl_error(context, GL_INVALID_VALUE, "this map cannot have %d entries", size);
    const uint8_t *bytes;
    if (!pixel_source_bytes(context, command, map_entry_size(type), &bytes) || !bytes)
        return;

    map->size = size;
    for (int i = 0; i < size; i++) {
        union map_entry entry = {.whole = 0};
        memcpy(&entry, bytes + i * map_entry_size(type), map_entry_size(type));
        double value = type == GL_FLOAT ? entry.real : entry.whole / map_entry_scale(name, type);
        if (name == GL_PIXEL_MAP_S_TO_S && type == GL_FLOAT)
            value = gl_round(value);
        map->values[i] = name <= GL_PIXEL_MAP_S_TO_S ? CLAMP(value, -0x1p31, 0x1p32) : CLAMP(value, 0, 1);
    }
}

void pixel_get_map(struct gl_context *context, GLenum name, GLenum type, void *values)
{
    const struct pixel_map *map = find_map(context, name);
    size_t unit = map_entry_size(type);
    uint8_t *bytes;
    if (!map || !pixel_destination_bytes(context, values, map->size * unit, unit, &bytes) || !bytes)
        return;
    for (int i = 0; i < map->size; i++) {
        union map_entry entry = {.real = map->values[i]};
        if (type != GL_FLOAT)
            gl_return((struct gl_result){&entry, RESULT_UINT}, map->values[i] * map_entry_scale(name, type));
        memcpy(bytes + i * unit, &entry, unit);
    }
}

enum { STIPPLE_SIZE = 32 };

void pixel_run_stipple(struct gl_context *context, const struct pixel_command *command)
{
    struct pixel_array array;
    pixel_array_init(&array, IN_GL, GL_COLOR_INDEX, GL_BITMAP);
    if (!pixel_source(context, command, &array) || !array.pixels)
        return;
    struct pipe_polygon_stipple stipple = {0};
    for (int y = 0; y < STIPPLE_SIZE; y++) {
        uint32_t bits[STIPPLE_SIZE];
        pixel_rows()->unpack(&array, PIXEL_MASK, pixel_array_row(&array, y, 0), STIPPLE_SIZE, bits);
        for (int x = 0; x < STIPPLE_SIZE; x++)
            stipple.rows[y] |= bits[x] << x;
    }
    gl_store(context, DIRTY_STIPPLE, &context->pixel.stipple, &stipple, sizeof stipple);
}

void gl_GetPolygonStipple(struct gl_context *context, GLubyte *mask)
{
    struct pixel_array array;
    pixel_array_init(&array, IN_GL, GL_COLOR_INDEX, GL_BITMAP);
    const struct pipe_box size = {.width = STIPPLE_SIZE, .height = STIPPLE_SIZE, .depth = 1};
    if (!pixel_destination(context, 2, &size, mask, &array) || !array.pixels)
        return;
    for (int y = 0; y < STIPPLE_SIZE; y++) {
        uint32_t bits[STIPPLE_SIZE];
        for (int x = 0; x < STIPPLE_SIZE; x++)
            bits[x] = context->pixel.stipple.rows[y] >> x & 1;
        pixel_rows()->pack(&array, PIXEL_MASK, pixel_array_row(&array, y, 0), STIPPLE_SIZE, bits);
    }
}

static bool init(struct gl_context *context)
{
    struct pixel_state *state = &context->pixel;
    state->pack.alignment = state->unpack.alignment = 4;
    state->transfer =
        (struct pixel_transfer){.scale = {1, 1, 1, 1}, .depth_scale = 1, .zoom_x = 1, .zoom_y = 1};
    for (int i = 0; i < PIXEL_MAP_COUNT; i++)
        state->maps[i].size = 1;
    memset(&state->stipple, 0xff, sizeof state->stipple);
    return true;
}

static const struct gl_group groups[] = {
    GROUP(GL_PIXEL_MODE_BIT, pixel.transfer, 0),
    GROUP(GL_ACCUM_BUFFER_BIT, pixel.accum_clear, 0),
    GROUP(GL_POLYGON_STIPPLE_BIT, pixel.stipple, DIRTY_STIPPLE),
    CLIENT_GROUP(GL_CLIENT_PIXEL_STORE_BIT, pixel.pack),
    CLIENT_GROUP(GL_CLIENT_PIXEL_STORE_BIT, pixel.unpack),
};

const struct gl_topic gl_pixel_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
