/* Formats, types, storage modes and transfer operations, against a slow reading of the specification. */
#include "gl/images.h"
#include "gl/pixel/rows.h"

#include <math.h>
#include <string.h>

struct format {
    GLenum name;
    const char *channels;
};

static const struct format formats[] = {
    {GL_RGBA, "rgba"},   {GL_BGRA, "bgra"}, {GL_ABGR_EXT, "abgr"},
    {GL_RGB, "rgb"},     {GL_BGR, "bgr"},   {GL_LUMINANCE_ALPHA, "la"},
    {GL_LUMINANCE, "l"}, {GL_RED, "r"},     {GL_GREEN, "g"},
    {GL_BLUE, "b"},      {GL_ALPHA, "a"},
};

struct type {
    GLenum name;
    int size;
    bool is_signed, reversed;
    int bits[4]; /* of a packed type's components */
};

static const struct type types[] = {
    {.name = GL_UNSIGNED_BYTE, .size = 1},
    {.name = GL_BYTE, .size = 1, .is_signed = true},
    {.name = GL_UNSIGNED_SHORT, .size = 2},
    {.name = GL_SHORT, .size = 2, .is_signed = true},
    {.name = GL_UNSIGNED_INT, .size = 4},
    {.name = GL_INT, .size = 4, .is_signed = true},
    {.name = GL_FLOAT, .size = 4},
    {GL_UNSIGNED_BYTE_3_3_2, 1, false, false, {3, 3, 2}},
    {GL_UNSIGNED_BYTE_2_3_3_REV, 1, false, true, {3, 3, 2}},
    {GL_UNSIGNED_SHORT_5_6_5, 2, false, false, {5, 6, 5}},
    {GL_UNSIGNED_SHORT_5_6_5_REV, 2, false, true, {5, 6, 5}},
    {GL_UNSIGNED_SHORT_4_4_4_4, 2, false, false, {4, 4, 4, 4}},
    {GL_UNSIGNED_SHORT_4_4_4_4_REV, 2, false, true, {4, 4, 4, 4}},
    {GL_UNSIGNED_SHORT_5_5_5_1, 2, false, false, {5, 5, 5, 1}},
    {GL_UNSIGNED_SHORT_1_5_5_5_REV, 2, false, true, {5, 5, 5, 1}},
    {GL_UNSIGNED_INT_8_8_8_8, 4, false, false, {8, 8, 8, 8}},
    {GL_UNSIGNED_INT_8_8_8_8_REV, 4, false, true, {8, 8, 8, 8}},
    {GL_UNSIGNED_INT_10_10_10_2, 4, false, false, {10, 10, 10, 2}},
    {GL_UNSIGNED_INT_2_10_10_10_REV, 4, false, true, {10, 10, 10, 2}},
};

enum { MAX_WIDTH = 300, MAX_HEIGHT = 3, MEMORY_SIZE = 16 * (MAX_WIDTH + 16) * (MAX_HEIGHT + 4) };

struct layout {
    const struct format *format;
    const struct type *type;
    int width, height, row_length, skip_pixels, skip_rows, alignment;
    bool swap;
};

static struct layout random_layout(void)
{
    struct layout layout;
    do {
        layout.format = &formats[random_int(0, ARRAY_COUNT(formats) - 1)];
        layout.type = &types[random_int(0, 2) ? random_int(0, ARRAY_COUNT(types) - 1) : 0];
    } while (layout.type->bits[3] ? strlen(layout.format->channels) != 4
                                  : layout.type->bits[0] && layout.format->name != GL_RGB);
    layout.width = random_int(1, random_int(0, 3) ? 40 : MAX_WIDTH);
    layout.height = random_int(1, MAX_HEIGHT);
    layout.skip_pixels = random_int(0, 5);
    layout.skip_rows = random_int(0, 2);
    layout.row_length = layout.width + layout.skip_pixels + random_int(0, 5);
    layout.alignment = 1 << random_int(0, 3);
    layout.swap = !random_int(0, 3);
    return layout;
}

/* The pack modes are in the same order as the unpack modes. */
static void set_storage(GLenum swap_bytes, const struct layout *layout)
{
    const GLint values[] = {layout->swap,     0, layout->row_length, layout->skip_rows, layout->skip_pixels,
                            layout->alignment};
    for (size_t i = 0; i < ARRAY_COUNT(values); i++)
        glPixelStorei(swap_bytes + i, values[i]);
}

static const struct layout tight = {.alignment = 1};

static int pixel_size(const struct layout *layout)
{
    return layout->type->size * (layout->type->bits[0] ? 1 : (int)strlen(layout->format->channels));
}

static size_t pixel_offset(const struct layout *layout, int x, int y)
{
    size_t stride = ALIGN_UP(layout->row_length * pixel_size(layout), layout->alignment);
    return (y + layout->skip_rows) * stride + (size_t)(x + layout->skip_pixels) * pixel_size(layout);
}

/* Gives a component's value, and the distance to the next value that it can have. */
static double component(const struct layout *layout, const uint8_t *pixel, int index, double *step)
{
    const struct type *type = layout->type;
    const uint8_t *element = pixel + (type->bits[0] ? 0 : index * type->size);
    uint32_t bits = 0;
    for (int i = 0; i < type->size; i++)
        bits |= (uint32_t)element[layout->swap ? type->size - 1 - i : i] << 8 * i;
    *step = 1 / (exp2(type->bits[0] ? type->bits[index] : 8 * type->size) - 1);
    if (type->bits[0]) {
        int before = 0;
        for (int i = 0; i < index; i++)
            before += type->bits[i];
        int shift = type->reversed ? before : 8 * type->size - before - type->bits[index];
        return (bits >> shift & ((1u << type->bits[index]) - 1)) * *step;
    }
    if (type->name == GL_FLOAT) {
        float value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (!type->is_signed)
        return bits * *step;
    double value = (2 * (bits - (bits >> (8 * type->size - 1)) * exp2(8 * type->size)) + 1) * *step;
    *step *= 2;
    return value;
}

static void assert_near(double actual, double expected, double tolerance, const struct layout *layout)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("format 0x%x, type 0x%x: %f is not %f", layout->format->name, layout->type->name, actual,
                 expected);
}

static void unpacking_follows_the_specification(UNUSED void **state)
{
    static uint8_t memory[MEMORY_SIZE];
    uint32_t texels[MAX_WIDTH * MAX_HEIGHT];
    random_seed(1);
    fill_randomly(memory, sizeof memory);
    for (int round = 0; round < 1000; round++) {
        struct layout layout = random_layout();
        float scale = round % 4 ? 1 : random_float(0, 2), bias = round % 4 ? 0 : random_float(-0.5f, 0.5f);
        glPixelTransferf(GL_GREEN_SCALE, scale);
        glPixelTransferf(GL_GREEN_BIAS, bias);
        set_storage(GL_UNPACK_SWAP_BYTES, &layout);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, layout.width, layout.height, 0, layout.format->name,
                     layout.type->name, memory + 1);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);

        for (int i = 0; i < layout.width * layout.height; i++) {
            const uint8_t *pixel = memory + 1 + pixel_offset(&layout, i % layout.width, i / layout.width);
            for (int channel = 0; channel < 4; channel++) {
                const char *channels = layout.format->channels, *found = strchr(channels, "rgba"[channel]);
                if (!found && channel < 3)
                    found = strchr(channels, 'l');
                double step,
                    value = found ? component(&layout, pixel, (int)(found - channels), &step) : channel == 3;
                value = channel == 1 ? value * scale + bias : value;
                assert_near(channel_of(texels[i], channel), 255 * CLAMP(value, 0, 1), 0.501, &layout);
            }
        }
    }
}

static void packing_follows_the_specification_and_writes_nothing_else(UNUSED void **state)
{
    static uint8_t memory[MEMORY_SIZE], untouched[MEMORY_SIZE];
    uint32_t texels[MAX_WIDTH * MAX_HEIGHT];
    random_seed(2);
    fill_randomly(texels, sizeof texels);
    memset(untouched, 0xa5, sizeof untouched);
    memcpy(memory, untouched, sizeof memory);
    set_storage(GL_UNPACK_SWAP_BYTES, &tight);
    for (int round = 0; round < 1000; round++) {
        struct layout layout = random_layout();
        give_texels(GL_RGBA, layout.width, layout.height, texels);
        set_storage(GL_PACK_SWAP_BYTES, &layout);
        glGetTexImage(GL_TEXTURE_2D, 0, layout.format->name, layout.type->name, memory + 1);

        for (int i = 0; i < layout.width * layout.height; i++) {
            uint8_t *pixel = memory + 1 + pixel_offset(&layout, i % layout.width, i / layout.width);
            for (int index = 0; layout.format->channels[index]; index++) {
                static const char order[] = "rgbal";
                int channel = (int)(strchr(order, layout.format->channels[index]) - order) % 4;
                double step, value = component(&layout, pixel, index, &step);
                assert_near(value, channel_of(texels[i], channel) / 255.0, step / 2 + 1e-6, &layout);
            }
            memset(pixel, 0xa5, pixel_size(&layout));
        }
        assert_int_equal(memcmp(memory, untouched, sizeof memory), 0);
    }
}

static void instruction_sets_convert_alike(UNUSED void **state)
{
    const struct pixel_rows *sets[] = {&pixel_rows_baseline, pixel_rows()};
    static const struct pixel_state scaling = {.transfer = {.scale = {0.3f, 1, 1.7f, 1}, .bias = {0.1f}}};
    random_seed(3);
    for (int round = 0; round < 300; round++) {
        struct layout layout = random_layout();
        struct pixel_array array;
        assert_int_equal(pixel_array_init(&array, IN_GL, layout.format->name, layout.type->name),
                         GL_NO_ERROR);
        if (round % 2)
            pixel_array_use_transfer(&array, &scaling);
        uint8_t given[16 * MAX_WIDTH], packed[2][16 * MAX_WIDTH];
        uint32_t words[2][MAX_WIDTH];
        fill_randomly(given, sizeof given);
        for (int set = 0; set < 2; set++) {
            sets[set]->unpack(&array, PIXEL_COLOR, given, layout.width, words[set]);
            sets[set]->pack(&array, PIXEL_COLOR, packed[set], layout.width, words[set]);
        }
        assert_memory_equal(words[0], words[1], layout.width * sizeof(uint32_t));
        assert_memory_equal(packed[0], packed[1], (size_t)layout.width * array.pixel_size);
    }
}

static void depth_and_stencil_survive_a_round_trip(UNUSED void **state)
{
    enum { SIZE = 37 };
    uint32_t given[SIZE * SIZE], packed[SIZE * SIZE];
    float depths[SIZE * SIZE];
    uint16_t stencils[SIZE * SIZE];
    random_seed(4);
    fill_randomly(given, sizeof given);
    glWindowPos2i(3, 5);
    glDrawPixels(SIZE, SIZE, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, given);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(3, 5, SIZE, SIZE, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, packed);
    glReadPixels(3, 5, SIZE, SIZE, GL_DEPTH_COMPONENT, GL_FLOAT, depths);
    glReadPixels(3, 5, SIZE, SIZE, GL_STENCIL_INDEX, GL_UNSIGNED_SHORT, stencils);
    assert_memory_equal(packed, given, sizeof given);
    for (int i = 0; i < SIZE * SIZE; i++) {
        assert_true(fabs(depths[i] * 16777215.0 - (given[i] >> 8)) <= 0.5);
        assert_int_equal(stencils[i], given[i] & 0xff);
    }
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, 0);
}

static void integer_depths_round_to_nearest(UNUSED void **state)
{
    enum { COUNT = 4096 };
    static uint32_t given[COUNT], kept[COUNT];
    static uint16_t shorts[COUNT];
    fill_randomly(given, sizeof given);
    given[0] = 0;
    given[1] = UINT32_MAX;
    glTexImage1D(GL_TEXTURE_1D, 0, GL_DEPTH_COMPONENT, COUNT, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, given);
    glGetTexImage(GL_TEXTURE_1D, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, kept);
    glGetTexImage(GL_TEXTURE_1D, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, shorts);
    for (int i = 0; i < COUNT; i++) {
        uint64_t depth = ((uint64_t)given[i] * 0xffffff + UINT32_MAX / 2) / UINT32_MAX;
        assert_int_equal(kept[i] >> 8, depth);
        assert_int_equal(shorts[i], (depth * UINT16_MAX + 0xffffff / 2) / 0xffffff);
    }
}

static void indices_are_shifted_offset_and_mapped(UNUSED void **state)
{
    static const GLushort reds[4] = {0, 0x4040, 0x8080, 0xffff};
    static const GLuint stencils[4] = {10, 20, 30, 0x140};
    static const GLfloat indices[2] = {0.5f, 1};
    glPixelMapusv(GL_PIXEL_MAP_I_TO_R, 4, reds);
    glPixelMapuiv(GL_PIXEL_MAP_S_TO_S, 4, stencils);
    glPixelTransferi(GL_INDEX_SHIFT, 1);
    glPixelTransferi(GL_INDEX_OFFSET, 5);
    glPixelTransferi(GL_MAP_STENCIL, GL_TRUE);
    glWindowPos2i(0, 0);
    glDrawPixels(2, 1, GL_COLOR_INDEX, GL_FLOAT, indices);
    glDrawPixels(2, 1, GL_STENCIL_INDEX, GL_FLOAT, indices);
    glPixelTransferi(GL_MAP_STENCIL, GL_FALSE);
    assert_pixel(0, 0, rgba(0x80, 0, 0, 0));
    assert_pixel(1, 0, rgba(0xff, 0, 0, 0));
    assert_int_equal(read_stencil(0, 0), 30 * 2 + 5);
    assert_int_equal(read_stencil(1, 0), 0x40 * 2 + 5);

    GLushort returned[4];
    glGetPixelMapusv(GL_PIXEL_MAP_I_TO_R, returned);
    assert_memory_equal(returned, reds, sizeof reds);
    glPixelMapusv(GL_PIXEL_MAP_I_TO_R, 3, reds);
    assert_gl_error(GL_INVALID_VALUE);
}

static void read_luminance_is_the_sum_of_the_colours(UNUSED void **state)
{
    uint8_t pixel[2];
    clear_to(rgba(10, 20, 40, 77));
    glReadPixels(0, 0, 1, 1, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, pixel);
    assert_int_equal(pixel[0], 70);
    assert_int_equal(pixel[1], 77);
}

static void the_stipple_obeys_the_storage_modes(UNUSED void **state)
{
    uint8_t given[32][8], shifted[32][8] = {0}, returned[32][4];
    random_seed(5);
    fill_randomly(given, sizeof given);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 64);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 3);
    glPixelStorei(GL_UNPACK_LSB_FIRST, GL_TRUE);
    glPolygonStipple(given[0]);
    glGetPolygonStipple(returned[0]);
    glPixelStorei(GL_PACK_ROW_LENGTH, 64);
    glPixelStorei(GL_PACK_SKIP_PIXELS, 9);
    glGetPolygonStipple(shifted[0]);
    for (int y = 0; y < 32; y++) {
        for (int x = 0; x < 32; x++) {
            int bit = given[y][(x + 3) / 8] >> (x + 3) % 8 & 1;
            assert_int_equal(returned[y][x / 8] >> (7 - x % 8) & 1, bit);
            assert_int_equal(shifted[y][(x + 9) / 8] >> (7 - (x + 9) % 8) & 1, bit);
        }
    }
}

static void pixel_buffers_are_never_overrun(UNUSED void **state)
{
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 1);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 1);
    glBufferData(GL_PIXEL_PACK_BUFFER, 68, NULL, GL_STREAM_COPY);
    clear_to(GREEN);
    glReadPixels(0, 0, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE, (void *)4);
    give_texels(GL_RGBA, 1, 1, (void *)64);
    assert_gl_error(GL_NO_ERROR);

    glReadPixels(0, 0, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE, (void *)5);
    assert_gl_error(GL_INVALID_OPERATION);
    glReadPixels(0, 0, 1, 1, GL_RED, GL_FLOAT, (void *)2);
    assert_gl_error(GL_INVALID_OPERATION);
    glDrawPixels(INT32_MAX, INT32_MAX, GL_RGBA, GL_FLOAT, NULL);
    assert_gl_error(GL_INVALID_OPERATION);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 1 << 30);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 1 << 30);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_FLOAT, NULL);
    assert_gl_error(GL_INVALID_OPERATION);

    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    assert_int_equal(only_texel(GL_TEXTURE_2D, 0), GREEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(unpacking_follows_the_specification),
        GL_TEST(packing_follows_the_specification_and_writes_nothing_else),
        GL_TEST(instruction_sets_convert_alike),
        GL_TEST(depth_and_stencil_survive_a_round_trip),
        GL_TEST(integer_depths_round_to_nearest),
        GL_TEST(indices_are_shifted_offset_and_mapped),
        GL_TEST(read_luminance_is_the_sum_of_the_colours),
        GL_TEST(the_stipple_obeys_the_storage_modes),
        GL_TEST(pixel_buffers_are_never_overrun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
