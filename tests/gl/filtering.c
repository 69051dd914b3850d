/* Filtered noise, in any perspective, agrees with the specification's formulas worked in doubles. */
#include "harness.h"

#include <math.h>

/* Weights have seven bits one way and eight the other, and neighbouring texels may differ by 255. */
enum { MAX_SIZE = 128, WORST_ERROR = 4 };

struct scene {
    int size[2];
    GLenum wrap[2];
    bool cube;
    float second_level_share;
    uint8_t texels[6][2][MAX_SIZE * MAX_SIZE];
    float w[3], coords[3][4]; /* at the corners of a triangle twice the window's size */
};

static int level_size(const struct scene *scene, int level, int axis)
{
    return MAX(scene->size[axis] >> level, 1);
}

/* -1 is the border. */
static int wrap_texel(int texel, int size, GLenum wrap)
{
    int folded = (texel % (2 * size) + 2 * size) % (2 * size);
    switch (wrap) {
    case GL_REPEAT: return folded % size;
    case GL_MIRRORED_REPEAT: return folded < size ? folded : 2 * size - 1 - folded;
    case GL_CLAMP_TO_EDGE: return CLAMP(texel, 0, size - 1);
    default: return texel >= 0 && texel < size ? texel : -1;
    }
}

static double filter(const struct scene *scene, int face, int level, const double at[2])
{
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        double weight = 1;
        int texel[2];
        for (int axis = 0; axis < 2; axis++) {
            int size = level_size(scene, level, axis), second = corner >> axis & 1;
            double place = at[axis] * size - 0.5, fraction = place - floor(place);
            texel[axis] = wrap_texel((int)floor(place) + second, size, scene->wrap[axis]);
            weight *= second ? fraction : 1 - fraction;
        }
        if (texel[0] >= 0 && texel[1] >= 0)
            sum += weight * scene->texels[face][level][texel[1] * level_size(scene, level, 0) + texel[0]];
    }
    return sum;
}

/* Returns -1 where rounding may choose another face. */
static int find_face(const double d[3], double at[2])
{
    int major = fabs(d[0]) > MAX(fabs(d[1]), fabs(d[2])) ? 0
                : fabs(d[1]) > fabs(d[2])                ? 1
                                                         : 2,
        face = 2 * major + (d[major] < 0);
    const double on_face[6][2] = {{-d[2], -d[1]}, {d[2], -d[1]}, {d[0], d[2]},
                                  {d[0], -d[2]},  {d[0], -d[1]}, {-d[0], -d[1]}};
    for (int axis = 0; axis < 2; axis++)
        at[axis] = on_face[face][axis] / fabs(d[major]) / 2 + 0.5;
    return MAX(fabs(at[0] - 0.5), fabs(at[1] - 0.5)) < 0.4999 ? face : -1;
}

/* Negative if it is not certain. */
static double expected_at(const struct scene *scene, int x, int y)
{
    double second = (x + 0.5) / (2 * HARNESS_SIZE), third = (y + 0.5) / (2 * HARNESS_SIZE), coords[4] = {0};
    for (int corner = 0; corner < 3; corner++)
        for (int k = 0; k < 4; k++)
            coords[k] += (const double[]){1 - second - third, second, third}[corner] / scene->w[corner] *
                         scene->coords[corner][k];
    double at[2] = {coords[0] / coords[3], coords[1] / coords[3]};
    int face = scene->cube ? find_face(coords, at) : 0;
    return face < 0 ? -1
                    : filter(scene, face, 0, at) * (1 - scene->second_level_share) +
                          filter(scene, face, 1, at) * scene->second_level_share;
}

static void make_texture(struct scene *scene)
{
    static const GLenum wraps[] = {GL_REPEAT, GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT,
                                   GL_CLAMP_TO_BORDER};
    GLenum target = scene->cube ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D;
    for (int axis = 0; axis < 2; axis++) {
        scene->size[axis] = random_int(0, 2) ? 2 << random_int(0, 6) : random_int(2, MAX_SIZE);
        scene->wrap[axis] = scene->cube ? GL_CLAMP_TO_EDGE : wraps[random_int(0, ARRAY_COUNT(wraps) - 1)];
        glTexParameteri(target, GL_TEXTURE_WRAP_S + axis, (GLint)scene->wrap[axis]);
    }
    scene->size[1] = scene->size[!scene->cube];
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (int image = 0; image < (scene->cube ? 12 : 2); image++) {
        int face = image / 2, level = image % 2;
        for (int i = 0; i < scene->size[0] * scene->size[1]; i++)
            scene->texels[face][level][i] = (uint8_t)random_bits();
        glTexImage2D(scene->cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target, level, GL_INTENSITY8,
                     level_size(scene, level, 0), level_size(scene, level, 1), 0, GL_LUMINANCE,
                     GL_UNSIGNED_BYTE, scene->texels[face][level]);
    }
    scene->second_level_share = (float)random_int(0, 3) / 4;
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, 1);
    glTexParameterf(target, GL_TEXTURE_MIN_LOD, scene->second_level_share);
    glTexParameterf(target, GL_TEXTURE_MAX_LOD, scene->second_level_share);
    glDisable(GL_TEXTURE_CUBE_MAP);
    glEnable(target);
}

static void draw(struct scene *scene)
{
    float depth = (const float[]){0, 0.1F, 2, 40}[random_int(0, 3)],
          span = (const float[]){0.1F, 1, 8}[random_int(0, 2)];
    bool projective = !scene->cube && !random_int(0, 3);
    float middle[3] = {random_float(-1, 2), random_float(-1, 2), random_float(-1, 1)};
    glBegin(GL_TRIANGLES);
    for (int corner = 0; corner < 3; corner++) {
        float w = scene->w[corner] = 1 + random_float(0, depth);
        for (int k = 0; k < 3; k++)
            scene->coords[corner][k] = middle[k] + random_float(-span, span);
        scene->coords[corner][3] = projective ? random_float(0.3F, 3) : 1;
        glTexCoord4fv(scene->coords[corner]);
        glVertex4f((corner == 1 ? 3.0F : -1.0F) * w, (corner == 2 ? 3.0F : -1.0F) * w, 0, w);
    }
    glEnd();
}

static void samples_are_as_exact_as_their_weights(UNUSED void **state)
{
    static struct scene scene;
    double squares = 0, count = 0;
    for (unsigned seed = 1; seed <= 300; seed++) {
        random_seed(seed);
        scene.cube = seed % 4 == 0;
        make_texture(&scene);
        draw(&scene);
        uint32_t *pixels = read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
        for (int i = 0; i < HARNESS_SIZE * HARNESS_SIZE; i++) {
            double expected = expected_at(&scene, i % HARNESS_SIZE, i / HARNESS_SIZE),
                   error = (pixels[i] & 255) - expected;
            if (expected < 0)
                continue;
            if (fabs(error) > WORST_ERROR)
                fail_msg("seed %u, pixel %d: %u and not %.1f", seed, i, pixels[i] & 255, expected);
            squares += error * error;
            count++;
        }
        free(pixels);
    }
    /* Rounding to eight bits alone gives 0.29. */
    assert_true(sqrt(squares / count) < 0.32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {GL_TEST(samples_are_as_exact_as_their_weights)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
