/* The back end's route for colours and depths that are floats, driven through the fixed function. */
#include "gl/harness.h"

#include <math.h>

enum { SIZE = 8 };

#define PICK(array) (array)[random_int(0, ARRAY_COUNT(array) - 1)]

static GLuint attach(GLenum attachment, GLenum format, int samples)
{
    GLuint renderbuffer;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, SIZE, SIZE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
    return renderbuffer;
}

static GLuint bind_target(GLenum color, GLenum depth, int samples)
{
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    attach(GL_COLOR_ATTACHMENT0, color, samples);
    if (depth)
        attach(GL_DEPTH_ATTACHMENT, depth, samples);
    assert_int_equal(glCheckFramebufferStatus(GL_FRAMEBUFFER), GL_FRAMEBUFFER_COMPLETE);
    glViewport(0, 0, SIZE, SIZE);
    return framebuffer;
}

static void read_floats(int x, float color[4]) { glReadPixels(x, 3, 1, 1, GL_RGBA, GL_FLOAT, color); }

static void random_color(float color[4], float low, float high)
{
    for (int channel = 0; channel < 4; channel++)
        color[channel] = random_float(low, high);
}

struct blending {
    GLenum equation, factors[2];
    float source[4], destination[4], constant[4];
};

static double factor_of(const struct blending *blending, GLenum factor, int channel)
{
    const float *source = blending->source, *destination = blending->destination;
    switch (factor) {
    case GL_ZERO: return 0;
    case GL_ONE: return 1;
    case GL_SRC_COLOR: return source[channel];
    case GL_ONE_MINUS_SRC_ALPHA: return 1 - source[3];
    case GL_ONE_MINUS_DST_COLOR: return 1 - destination[channel];
    case GL_SRC_ALPHA: return source[3];
    case GL_DST_COLOR: return destination[channel];
    case GL_DST_ALPHA: return destination[3];
    case GL_CONSTANT_COLOR: return blending->constant[channel];
    case GL_ONE_MINUS_CONSTANT_ALPHA: return 1 - blending->constant[3];
    default: return channel == 3 ? 1 : MIN(source[3], 1 - destination[3]);
    }
}

static double blended(const struct blending *blending, int channel)
{
    const double source = blending->source[channel], destination = blending->destination[channel],
                 first = source * factor_of(blending, blending->factors[0], channel),
                 second = destination * factor_of(blending, blending->factors[1], channel);
    switch (blending->equation) {
    case GL_FUNC_ADD: return first + second;
    case GL_FUNC_SUBTRACT: return first - second;
    case GL_FUNC_REVERSE_SUBTRACT: return second - first;
    case GL_MIN: return MIN(source, destination);
    default: return MAX(source, destination);
    }
}

static double to_srgb(double linear)
{
    return linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}
static double from_srgb(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

struct target {
    GLenum format;
    unsigned channels; /* bit 0 is red */
    bool is_float;
    double tolerance;
};

static void check_blend(const struct target *target)
{
    static const GLenum equations[] = {GL_FUNC_ADD, GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT,
                                       GL_MIN,      GL_MAX};
    static const GLenum factors[] = {GL_ZERO,
                                     GL_ONE,
                                     GL_SRC_COLOR,
                                     GL_ONE_MINUS_SRC_ALPHA,
                                     GL_ONE_MINUS_DST_COLOR,
                                     GL_DST_ALPHA,
                                     GL_CONSTANT_COLOR,
                                     GL_ONE_MINUS_CONSTANT_ALPHA};
    const bool is_float = target->is_float, srgb = target->format == GL_SRGB8_ALPHA8;
    struct blending blending = {
        .equation = PICK(equations),
        .factors = {random_int(0, 8) ? PICK(factors) : GL_SRC_ALPHA_SATURATE, PICK(factors)}};
    if (random_int(0, 1)) {
        static const GLenum common[][2] = {{GL_ONE, GL_ZERO},
                                           {GL_ONE, GL_ONE},
                                           {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA},
                                           {GL_SRC_ALPHA, GL_ONE},
                                           {GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
                                           {GL_DST_COLOR, GL_ZERO},
                                           {GL_ZERO, GL_SRC_COLOR},
                                           {GL_DST_COLOR, GL_SRC_COLOR}};
        blending.equation = GL_FUNC_ADD;
        memcpy(blending.factors, PICK(common), sizeof blending.factors);
    }
    const unsigned mask = random_int(0, 1) ? 15 : random_int(0, 15);
    float before[4], after[4], beside[4];
    random_color(blending.source, is_float ? -2 : 0, is_float ? 2 : 1);
    random_color(blending.constant, is_float ? -2 : 0, is_float ? 2 : 1);
    random_color(before, is_float ? -2 : 0, is_float ? 2 : 1);
    glColorMask(true, true, true, true);
    glClearColor(before[0], before[1], before[2], before[3]);
    glClear(GL_COLOR_BUFFER_BIT);
    read_floats(3, before);
    for (int channel = 0; channel < 4; channel++)
        blending.destination[channel] =
            srgb && channel < 3 ? (float)from_srgb(before[channel]) : before[channel];

    glColorMask(mask & 1, mask & 2, mask & 4, mask & 8);
    glBlendEquation(blending.equation);
    glBlendFunc(blending.factors[0], blending.factors[1]);
    glBlendColor(blending.constant[0], blending.constant[1], blending.constant[2], blending.constant[3]);
    glColor4fv(blending.source);
    /* Its right edge may cut the block, just beside the pixel that is read. */
    const bool whole = random_int(0, 1);
    glRectf(-1, -1, whole ? 1 : -0.25F, 1);
    read_floats(2, after);
    read_floats(3, beside);
    assert_memory_equal(beside, whole ? after : before, sizeof beside);
    for (int channel = 0; channel < 4; channel++) {
        double expected =
            is_float ? blended(&blending, channel) : saturate((float)blended(&blending, channel));
        expected = srgb && channel < 3 ? to_srgb(expected) : expected;
        expected = (mask & target->channels) >> channel & 1 ? expected : before[channel];
        assert_float_equal(after[channel], expected, target->tolerance);
    }
}

static void blending_follows_its_formula_in_every_format(UNUSED void **state)
{
    static const struct target targets[] = {{GL_RGBA32F, 15, true, 1e-5},
                                            {GL_RGB32F, 7, true, 1e-5},
                                            {GL_RG32F, 3, true, 1e-5},
                                            {GL_R32F, 1, true, 1e-5},
                                            {GL_RGBA16F, 15, true, 1e-2},
                                            {GL_RGB16F, 7, true, 1e-2},
                                            {GL_RG16F, 3, true, 1e-2},
                                            {GL_R16F, 1, true, 1e-2},
                                            {GL_RGBA16, 15, false, 2e-5},
                                            {GL_RGB16, 7, false, 2e-5},
                                            {GL_RG16, 3, false, 2e-5},
                                            {GL_R16, 1, false, 2e-5},
                                            {GL_SRGB8_ALPHA8, 15, false, 0.55 / 255}};
    random_seed(1);
    glClampColor(GL_CLAMP_VERTEX_COLOR, GL_FALSE);
    glEnable(GL_FRAMEBUFFER_SRGB);
    glEnable(GL_BLEND);
    for (size_t k = 0; k < ARRAY_COUNT(targets); k++) {
        bind_target(targets[k].format, 0, 0);
        for (int round = 0; round < 200; round++)
            check_blend(&targets[k]);
    }
}

static void choose_environment(void)
{
    static const GLenum functions[] = {GL_REPLACE,    GL_MODULATE,    GL_ADD,
                                       GL_ADD_SIGNED, GL_INTERPOLATE, GL_SUBTRACT};
    static const GLenum sources[] = {GL_TEXTURE, GL_TEXTURE0, GL_CONSTANT, GL_PRIMARY_COLOR, GL_PREVIOUS};
    static const GLenum operands[] = {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_SRC_COLOR,
                                      GL_ONE_MINUS_SRC_COLOR};
    const uint32_t texel = random_bits();
    float constant[4];
    random_color(constant, 0, 1);
    glEnable(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
    glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, constant);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE);
    glTexEnvi(GL_TEXTURE_ENV, GL_COMBINE_RGB,
              random_int(0, 5) ? (int)PICK(functions) : GL_DOT3_RGB + random_int(0, 1));
    glTexEnvi(GL_TEXTURE_ENV, GL_COMBINE_ALPHA, (int)PICK(functions));
    glTexEnvi(GL_TEXTURE_ENV, GL_RGB_SCALE, random_int(1, 2));
    for (int k = 0; k < 3; k++) {
        glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE0_RGB + k, (int)PICK(sources));
        glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE0_ALPHA + k, (int)PICK(sources));
        glTexEnvi(GL_TEXTURE_ENV, GL_OPERAND0_RGB + k, (int)PICK(operands));
        glTexEnvi(GL_TEXTURE_ENV, GL_OPERAND0_ALPHA + k, (int)operands[random_int(0, 1)]);
    }
}

static void set_enabled(GLenum capability, bool on) { (on ? glEnable : glDisable)(capability); }

static void floats_agree_with_fifteen_bits(UNUSED void **state)
{
    const GLuint framebuffers[] = {bind_target(GL_RGBA8, 0, 0), bind_target(GL_RGBA32F, 0, 0)};
    random_seed(2);
    glClampColor(GL_CLAMP_FRAGMENT_COLOR, GL_TRUE);
    for (int round = 0; round < 200; round++) {
        float colors[3][4], results[2][4];
        for (int unit = 0; unit < 2; unit++) {
            glActiveTexture(GL_TEXTURE0 + unit);
            glBindTexture(GL_TEXTURE_2D, 1 + unit);
            choose_environment();
        }
        for (int corner = 0; corner < 3; corner++)
            random_color(colors[corner], 0, 1);
        glShadeModel(random_int(0, 1) ? GL_FLAT : GL_SMOOTH);
        glSecondaryColor3fv(colors[1]);
        glFogfv(GL_FOG_COLOR, colors[2]);
        set_enabled(GL_COLOR_SUM, random_int(0, 1));
        set_enabled(GL_FOG, random_int(0, 1));
        for (int k = 0; k < 2; k++) {
            glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[k]);
            glBegin(GL_TRIANGLES);
            for (int corner = 0; corner < 3; corner++) {
                glColor4fv(colors[corner]);
                glVertex3f(corner == 1 ? 3 : -1, corner == 2 ? 3 : -1, -0.5F);
            }
            glEnd();
            read_floats(3, results[k]);
        }
        for (int channel = 0; channel < 4; channel++)
            assert_float_equal(results[0][channel], results[1][channel], 2.0 / 255);
    }
}

static void channels_that_a_target_lacks_stay_as_they_are(UNUSED void **state)
{
    bind_target(GL_RG8, 0, 0);
    glColor4f(1, 1, 1, 0);
    glRectf(-1, -1, 1, 1);
    assert_pixel(3, 3, rgba(255, 255, 0, 255));
}

static void draw_at_depth(float depth, float red)
{
    glLoadIdentity();
    glTranslatef(0, 0, depth);
    glColor3f(red, 0, 0);
    glRectf(-1, -1, 1, 1);
}

static void float_depth_tells_tiny_depths_apart(UNUSED void **state)
{
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GREATER);
    glClearDepth(0);
    for (int samples = 0; samples <= 4; samples += 2) {
        const GLuint resolved = bind_target(GL_RGBA8, GL_DEPTH_COMPONENT32F, 0);
        bind_target(GL_RGBA8, GL_DEPTH_COMPONENT32F, samples);
        glClear(GL_DEPTH_BUFFER_BIT);
        draw_at_depth(1.00e-9F, 0);
        draw_at_depth(1.02e-9F, 1);
        draw_at_depth(1.01e-9F, 0);
        draw_at_depth(-0.5F, 0); /* before the near plane */
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved);
        glBlitFramebuffer(0, 0, SIZE, SIZE, 0, 0, SIZE, SIZE, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT,
                          GL_NEAREST);
        glBindFramebuffer(GL_FRAMEBUFFER, resolved);
        assert_rect(0, 0, SIZE, SIZE, rgba(255, 0, 0, 255));
        assert_true(read_depth(3, 3) == 1.02e-9F);
    }
}

static void clamped_depth_is_neither_clipped_nor_out_of_range(UNUSED void **state)
{
    static const GLenum formats[] = {GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT32F};
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_DEPTH_CLAMP);
    glDepthFunc(GL_ALWAYS);
    glDepthRange(0.75, 0.25);
    for (size_t k = 0; k < ARRAY_COUNT(formats); k++) {
        bind_target(GL_RGBA8, formats[k], 0);
        draw_at_depth(-7, 1);
        assert_float_equal(read_depth(3, 3), 0.75, 1e-6);
        draw_at_depth(7, 1);
        assert_float_equal(read_depth(3, 3), 0.25, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(blending_follows_its_formula_in_every_format), GL_TEST(floats_agree_with_fifteen_bits),
        GL_TEST(channels_that_a_target_lacks_stay_as_they_are), GL_TEST(float_depth_tells_tiny_depths_apart),
        GL_TEST(clamped_depth_is_neither_clipped_nor_out_of_range)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
