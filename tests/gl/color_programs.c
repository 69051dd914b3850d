/* Fragment programs take two quick ways: colour code in 16-bit lanes, and the block sampler for affine
 * coordinates. Each is compared with a twin program that cannot take it. */
#include "compiler/assemble.h"
#include "exec/code.h"
#include "gl/harness.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PIXELS = HARNESS_SIZE * HARNESS_SIZE, PARAMETERS = 4 };

static char body[4096];

/* Returns the compiler's own view of it. */
static struct program *load(const char *prefix)
{
    char text[sizeof body + 256];
    snprintf(text, sizeof text, "!!ARBfp1.0 TEMP t0, t1, t2; PARAM k[] = {program.env[0..4]}; %s %s END",
             prefix, body);
    glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(text), text);
    glEnable(GL_FRAGMENT_PROGRAM_ARB);
    assert_gl_error(GL_NO_ERROR);
    return program_assemble(PROGRAM_ARB_FRAGMENT, text, strlen(text), &(struct text_error){0});
}

static void make_texture(bool smooth, GLenum filter)
{
    static uint32_t texels[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        float x = (float)(i % HARNESS_SIZE) * 6.2832F / HARNESS_SIZE, y = (float)i * 6.2832F / PIXELS;
        texels[i] =
            smooth ? rgba((int)(128 + 120 * sinf(x)), (int)(128 + 120 * sinf(y)), 0, 255) : random_bits();
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, (GLint)filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, (GLint)filter);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, HARNESS_SIZE, HARNESS_SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 texels);
}

/* A quad whose first triangle has one colour in coordinate set 1, and whose second has not. */
static uint32_t *draw(float perspective)
{
    glClear(GL_COLOR_BUFFER_BIT);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        float x = (float)(corner & 1), y = (float)(corner >> 1), w = 1 + perspective * y;
        glColor4f(x, y, 1 - x, 0.75F);
        glTexCoord4f(x, y, 0, 1 + perspective * x);
        glMultiTexCoord4f(GL_TEXTURE1, 0.25F, 1, corner == 3 ? 3 : 0.5F, 0.875F);
        glVertex4f((2 * x - 1) * w, (2 * y - 1) * w, 0, w);
    }
    glEnd();
    return read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
}

/* Frees both, and returns the number of channels that differ at all. */
static int compare(uint32_t *quick, uint32_t *plain, int tolerance)
{
    int different = 0;
    for (int i = 0; i < 4 * PIXELS; i++) {
        int a = ((uint8_t *)quick)[i], b = ((uint8_t *)plain)[i];
        if (abs(a - b) > tolerance)
            fail_msg("channel %d of pixel %d is %d, not %d\n%s", i % 4, i / 4, a, b, body);
        different += a != b;
    }
    free(quick);
    free(plain);
    return different;
}

static char *write_source(char *end)
{
    static const char *const sources[] = {
        "t0", "t0", "t1", "t2", "fragment.color", "fragment.texcoord[1]", "k[0]", "k[1]", "k[2]", "0.5", "1"};
    static const char *const swizzles[] = {"", "", "", "", "", ".w", ".zyxw", ".yzwx"};
    const char *source = sources[random_int(0, ARRAY_COUNT(sources) - 1)];
    const char *swizzle = strchr("01", *source) ? "" : swizzles[random_int(0, ARRAY_COUNT(swizzles) - 1)];
    return end + sprintf(end, ", %s%s%s", random_int(0, 9) ? "" : "-", source, swizzle);
}

static void write_color_program(void)
{
    static const char *const names[] = {"MUL", "MUL", "ADD", "SUB", "MIN", "MAX", "DP3", "MAD", "LRP"};
    char *end =
        stpcpy(body, "TEX t0, fragment.texcoord, texture, 2D; MOV t1, t0.wzyx; MOV t2, fragment.color;");
    for (int left = random_int(1, 5); left > 0; left--) {
        int op = random_int(0, ARRAY_COUNT(names) - 1);
        end += sprintf(end, "\n%s%s t%d", names[op], random_int(0, 2) ? "" : "_SAT",
                       left == 1 ? 0 : random_int(0, 2));
        end = stpcpy(end, random_int(0, 3) ? "" : ".xyz");
        for (int k = 0; k < (op < 7 ? 2 : 3); k++)
            end = write_source(end);
        end = stpcpy(end, ";");
    }
    stpcpy(end, "MOV result.color, t0;");
}

static void set_parameters(void)
{
    for (int i = 0; i < PARAMETERS; i++) {
        float values[4], high = (float[]){1, 1, 1, 1.5F, 6, 100}[random_int(0, 5)],
                         low = random_int(0, 4) ? 0 : -high;
        for (int c = 0; c < 4; c++)
            values[c] = random_int(0, 99) ? random_float(low, high) : NAN;
        glProgramEnvParameter4fvARB(GL_FRAGMENT_PROGRAM_ARB, i, values);
    }
}

static void color_code_is_within_one_step_of_floats(UNUSED void **state)
{
    enum { PROGRAMS = 1500 };
    int with_code = 0, rounded_otherwise = 0;
    random_seed(1);
    make_texture(false, GL_LINEAR);
    for (int i = 0; i < PROGRAMS; i++) {
        write_color_program();
        set_parameters();
        struct program *program = load("");
        with_code += program->code->colors.count > 0;
        ref_drop(program);
        uint32_t *quick = draw(0.5F);
        /* A program that may discard has no colour code. */
        ref_drop(load("KIL k[4];"));
        rounded_otherwise += compare(quick, draw(0.5F), 1) > 0;
    }
    assert_true(with_code > PROGRAMS / 3);
    assert_true(rounded_otherwise > PROGRAMS / 16);
}

/* Of any size and perspective, with colours that are flat, smooth or out of range. */
static uint32_t *draw_colored_triangles(unsigned seed)
{
    random_seed(seed);
    glClear(GL_COLOR_BUFFER_BIT);
    glBegin(GL_TRIANGLES);
    for (int triangle = 0; triangle < 12; triangle++) {
        const float size = (float[]){0.05F, 0.3F, 2}[random_int(0, 2)],
                    depth = (float[]){0, 0, 0.01F, 3}[random_int(0, 3)], excess = random_int(0, 5) ? 0 : 0.5F,
                    x = random_float(-1, 1), y = random_float(-1, 1);
        const bool flat = !random_int(0, 3);
        float color[4];
        for (int corner = 0; corner < 3; corner++) {
            for (int c = 0; c < 4 && !(flat && corner); c++)
                color[c] = random_int(0, 2) ? random_float(-excess, 1 + excess) : (float)random_int(0, 1);
            const float w = 1 + random_float(0, depth), right = random_float(-size, size),
                        up = random_float(-size, size);
            glMultiTexCoord4fv(GL_TEXTURE1, color);
            glVertex4f((x + right) * w, (y + up) * w, 0, w);
        }
    }
    glEnd();
    return read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
}

static void a_varying_as_a_color_is_within_one_step_of_floats(UNUSED void **state)
{
    enum { PICTURES = 300 };
    int rounded_otherwise = 0;
    for (unsigned seed = 1; seed <= PICTURES; seed++) {
        sprintf(body, "MAD result.color, fragment.texcoord[1], %s;", seed % 2 ? "0.5, 0.25" : "3, 0");
        ref_drop(load(""));
        uint32_t *quick = draw_colored_triangles(seed);
        ref_drop(load("KIL k[4];"));
        rounded_otherwise += compare(quick, draw_colored_triangles(seed), 1) > 0;
    }
    assert_true(rounded_otherwise > PICTURES / 2);
}

static void texture_times_color_matches_modulation(UNUSED void **state)
{
    make_texture(false, GL_LINEAR);
    glEnable(GL_TEXTURE_2D);
    uint32_t *fixed = draw(0);
    stpcpy(body, "TEX t0, fragment.texcoord, texture, 2D; MUL result.color, t0, fragment.color;");
    ref_drop(load(""));
    compare(draw(0), fixed, 1);
}

static void affine_coordinates_sample_what_computed_ones_do(UNUSED void **state)
{
    static const char *const coordinates[] = {
        "MOV t0, fragment.texcoord; TEX",
        "MOV t0, fragment.texcoord.yxzw; TEX",
        "MOV t0, fragment.texcoord; TXP",
        "MAD t0, fragment.texcoord, k[0], k[1]; TEX",
        "SUB t0, k[1], fragment.texcoord; MUL t0, -t0, k[0]; SUB t0, t0, 0.25; TEX",
        "MAD t0, fragment.position, k[2], k[1]; TEX",
        "MAD t0, fragment.position.yxzw, k[2], k[1]; TEX",
        "MUL t0.x, fragment.position, k[2]; MOV t0.y, fragment.texcoord[1].w; TEX",
    };
    make_texture(true, GL_LINEAR);
    glProgramEnvParameter4fARB(GL_FRAGMENT_PROGRAM_ARB, 0, 1.5F, -0.75F, 0, 0);
    glProgramEnvParameter4fARB(GL_FRAGMENT_PROGRAM_ARB, 1, 0.125F, 0.3F, 0, 0);
    glProgramEnvParameter4fARB(GL_FRAGMENT_PROGRAM_ARB, 2, 0.02F, -0.01F, 0, 0);
    for (size_t i = 0; i < ARRAY_COUNT(coordinates); i++) {
        int length = (int)strlen(coordinates[i]) - 3;
        uint32_t *pictures[2];
        for (int computed = 0; computed < 2; computed++) {
            sprintf(body, "%.*s %s %s result.color, t0, texture, 2D;", length, coordinates[i],
                    computed ? "MIN t0, t0, 1000;" : "", coordinates[i] + length);
            struct program *program = load("");
            assert_int_equal(program->code->samples[0].lod, computed ? EXEC_LOD_IMPLICIT : EXEC_LOD_AFFINE);
            ref_drop(program);
            pictures[computed] = draw(0.5F);
        }
        compare(pictures[0], pictures[1], 1);
    }
}

/* Palette lookups depend on it. */
static void an_unfiltered_texel_is_exactly_its_byte(UNUSED void **state)
{
    make_texture(false, GL_NEAREST);
    stpcpy(body, "TEX t0, fragment.texcoord, texture, 2D; MAD t0, t0, 255, 0.5; FRC t0, t0; SUB t0, t0, 0.5;"
                 "MAD result.color, t0, 32, 0.251;");
    ref_drop(load(""));
    free(draw(0));
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, rgba(64, 64, 64, 64));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(color_code_is_within_one_step_of_floats),
        GL_TEST(a_varying_as_a_color_is_within_one_step_of_floats),
        GL_TEST(texture_times_color_matches_modulation),
        GL_TEST(affine_coordinates_sample_what_computed_ones_do),
        GL_TEST(an_unfiltered_texel_is_exactly_its_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
