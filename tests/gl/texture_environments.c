/* Texture environments and coordinate generation, against values worked out from the specification. */
#include "gl/images.h"

#include <math.h>

struct color {
    float at[4];
};

static struct color random_color(uint32_t *word)
{
    struct color color;
    *word = random_bits();
    for (int channel = 0; channel < 4; channel++)
        color.at[channel] = (float)channel_of(*word, channel) / 255;
    return color;
}

static void draw_and_compare(struct color expected, int tolerance)
{
    uint32_t word = 0;
    for (int channel = 0; channel < 4; channel++)
        word |= (uint32_t)lround(255 * CLAMP(expected.at[channel], 0.0, 1.0)) << 8 * channel;
    glRectf(-1, -1, 1, 1);
    assert_pixel_near(7, 7, word, tolerance);
}

static float classic_channel(GLenum mode, GLenum base, int channel, struct color texel, float fragment,
                             float constant)
{
    bool gray = base == GL_LUMINANCE || base == GL_LUMINANCE_ALPHA, alpha = channel == 3;
    if (alpha ? base == GL_RGB || base == GL_LUMINANCE || mode == GL_DECAL : base == GL_ALPHA)
        return fragment;
    float texture = texel.at[base == GL_INTENSITY || (gray && !alpha) ? 0 : channel];
    if (mode == GL_REPLACE || (mode == GL_DECAL && base == GL_RGB))
        return texture;
    if (mode == GL_DECAL)
        return fragment * (1 - texel.at[3]) + texture * texel.at[3];
    if (mode == GL_MODULATE || (alpha && base != GL_INTENSITY))
        return fragment * texture;
    return mode == GL_ADD ? fragment + texture : fragment * (1 - texture) + constant * texture;
}

static void classic_modes_depend_on_the_base_format(UNUSED void **state)
{
    static const GLenum modes[] = {GL_REPLACE, GL_MODULATE, GL_DECAL, GL_BLEND, GL_ADD};
    static const GLenum bases[] = {GL_RGB, GL_RGBA, GL_ALPHA, GL_LUMINANCE, GL_LUMINANCE_ALPHA, GL_INTENSITY};
    random_seed(1);
    use_new_texture(GL_TEXTURE_2D);
    for (size_t round = 0; round < 4 * ARRAY_COUNT(modes) * ARRAY_COUNT(bases); round++) {
        GLenum mode = modes[round % ARRAY_COUNT(modes)], base = bases[round % ARRAY_COUNT(bases)];
        if (mode == GL_DECAL && base != GL_RGB && base != GL_RGBA)
            continue;
        uint32_t word;
        struct color fragment = random_color(&word), constant = random_color(&word),
                     texel = random_color(&word), expected;
        give_texels(base, 1, 1, &word);
        glColor4fv(fragment.at);
        glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, (GLint)mode);
        glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, constant.at);
        for (int channel = 0; channel < 4; channel++)
            expected.at[channel] =
                classic_channel(mode, base, channel, texel, fragment.at[channel], constant.at[channel]);
        draw_and_compare(expected, 1);
    }
}

static const GLenum sources[] = {GL_TEXTURE0, GL_TEXTURE, GL_PREVIOUS, GL_PRIMARY_COLOR, GL_CONSTANT};

/* Sets the colour or the alpha function at random, and returns what it gives for these sources. */
static struct color random_combine(bool alpha, const struct color values[], GLenum *chosen)
{
    static const GLenum operations[] = {GL_REPLACE,     GL_MODULATE, GL_ADD,      GL_ADD_SIGNED,
                                        GL_INTERPOLATE, GL_SUBTRACT, GL_DOT3_RGB, GL_DOT3_RGBA};
    GLenum operation = *chosen = operations[random_int(0, alpha ? 5 : 7)];
    float scale = (float)(1 << random_int(0, 2)), arguments[3][4], dot = 0;
    glTexEnvi(GL_TEXTURE_ENV, alpha ? GL_COMBINE_ALPHA : GL_COMBINE_RGB, (GLint)operation);
    glTexEnvf(GL_TEXTURE_ENV, alpha ? GL_ALPHA_SCALE : GL_RGB_SCALE, scale);
    for (int i = 0; i < 3; i++) {
        int source = random_int(0, ARRAY_COUNT(sources) - 1);
        GLenum operand = random_int(alpha ? GL_SRC_ALPHA : GL_SRC_COLOR, GL_ONE_MINUS_SRC_ALPHA);
        glTexEnvi(GL_TEXTURE_ENV, (alpha ? GL_SOURCE0_ALPHA : GL_SOURCE0_RGB) + i, (GLint)sources[source]);
        glTexEnvi(GL_TEXTURE_ENV, (alpha ? GL_OPERAND0_ALPHA : GL_OPERAND0_RGB) + i, (GLint)operand);
        for (int channel = 0; channel < 4; channel++) {
            float value = values[source].at[operand >= GL_SRC_ALPHA ? 3 : channel];
            arguments[i][channel] = operand % 2 ? 1 - value : value;
        }
    }
    for (int channel = 0; channel < 3; channel++)
        dot += 4 * (arguments[0][channel] - 0.5f) * (arguments[1][channel] - 0.5f);

    struct color result;
    for (int channel = 0; channel < 4; channel++) {
        float a = arguments[0][channel], b = arguments[1][channel], c = arguments[2][channel];
        const float by_operation[] = {a, a * b, a + b, a + b - 0.5f, a * c + b * (1 - c), a - b, dot, dot};
        for (size_t i = 0; i < ARRAY_COUNT(operations); i++)
            if (operations[i] == operation)
                result.at[channel] = scale * by_operation[i];
    }
    return result;
}

static void random_combiners_give_their_formulas(UNUSED void **state)
{
    random_seed(2);
    use_new_texture(GL_TEXTURE_2D);
    glActiveTexture(GL_TEXTURE5);
    use_new_texture(GL_TEXTURE_2D);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE);
    for (int round = 0; round < 500; round++) {
        struct color values[ARRAY_COUNT(sources)];
        uint32_t word;
        for (int unit = 0; unit < 2; unit++) {
            values[unit] = random_color(&word);
            glActiveTexture(unit ? GL_TEXTURE5 : GL_TEXTURE0);
            give_texels(GL_RGBA, 1, 1, &word);
        }
        values[3] = random_color(&word);
        values[4] = random_color(&word);
        for (int channel = 0; channel < 4; channel++)
            values[2].at[channel] = roundf(255 * values[0].at[channel] * values[3].at[channel]) / 255;
        glColor4fv(values[3].at);
        glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, values[4].at);

        GLenum operation;
        struct color alpha = random_combine(true, values, &operation),
                     expected = random_combine(false, values, &operation);
        if (operation != GL_DOT3_RGBA)
            expected.at[3] = alpha.at[3];
        draw_and_compare(expected, 4);
    }
}

static void a_source_without_a_texture_skips_the_unit(UNUSED void **state)
{
    use_new_texture(GL_TEXTURE_2D);
    give_texels(GL_RGBA, 1, 1, (uint32_t[]){RED});
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE);
    glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE1_RGB, GL_TEXTURE3);
    glRectf(-1, -1, 1, 1);
    assert_pixel(0, 0, WHITE);
}

static void generate(GLenum mode)
{
    for (int i = 0; i < 3; i++) {
        glTexGeni(GL_S + i, GL_TEXTURE_GEN_MODE, (GLint)mode);
        glEnable(GL_TEXTURE_GEN_S + i);
    }
}

static int face_seen(float x, float y, float z)
{
    glNormal3f(x, y, z);
    glRectf(-1, -1, 1, 1);
    return channel_of(read_pixel(32, 32), 0);
}

static void reflections_and_normals_choose_the_cube_face(UNUSED void **state)
{
    use_new_texture(GL_TEXTURE_CUBE_MAP);
    for (int face = 0; face < 6; face++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGB, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     &face);
    glEnable(GL_NORMALIZE);
    glMatrixMode(GL_PROJECTION);
    glOrtho(-1, 1, -1, 1, 1, 200);
    glMatrixMode(GL_MODELVIEW);
    glTranslatef(0, 0, -100);

    /* The eye looks down -z, and a mirror at 45 degrees turns that sideways. */
    generate(GL_REFLECTION_MAP);
    assert_int_equal(face_seen(1, 0, 1), 0);
    assert_int_equal(face_seen(-1, 0, 1), 1);
    assert_int_equal(face_seen(0, 1, 1.2f), 2);
    assert_int_equal(face_seen(0, -1, 1), 3);
    assert_int_equal(face_seen(0, 0, 1), 4);
    assert_int_equal(face_seen(1, 0, 0), 5);
    generate(GL_NORMAL_MAP);
    assert_int_equal(face_seen(0, 1, 1.2f), 4);
    assert_int_equal(face_seen(1, 0, 0), 0);

    glTexGeni(GL_Q, GL_TEXTURE_GEN_MODE, GL_REFLECTION_MAP);
    assert_gl_error(GL_INVALID_ENUM);
    glTexGeni(GL_R, GL_TEXTURE_GEN_MODE, GL_SPHERE_MAP);
    assert_gl_error(GL_INVALID_ENUM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(classic_modes_depend_on_the_base_format),
        GL_TEST(random_combiners_give_their_formulas),
        GL_TEST(a_source_without_a_texture_skips_the_unit),
        GL_TEST(reflections_and_normals_choose_the_cube_face),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
