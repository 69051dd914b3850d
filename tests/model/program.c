/* A program to profile. It prints a hash of its pictures. Arguments: an object's label, and "kill" or none.
 */
#include "model/rig.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

enum { WIDTH = 200, HEIGHT = 150, TEXTURE_SIZE = 32, FRAMES = 5 };

static void prepare(void)
{
    uint32_t texels[TEXTURE_SIZE * TEXTURE_SIZE];
    for (GLuint name = 1; name <= 2; name++) {
        for (size_t i = 0; i < ARRAY_COUNT(texels); i++)
            texels[i] = random_bits();
        glBindTexture(GL_TEXTURE_2D, name);
        glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, true);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA4, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     texels);
    }
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_TEXTURE_2D);
    glEnable(GL_CULL_FACE);
    glEnable(GL_CLIP_PLANE0);
    glClipPlane(GL_CLIP_PLANE0, (double[]){1, 1, 0, 1});
    glNewList(1, GL_COMPILE);
    draw_quads(70, 1.5F);
    glEndList();
}

static void draw_triangles(int draw)
{
    glBindTexture(GL_TEXTURE_2D, 1 + draw % 2);
    glAlphaFunc(draw % 3 ? GL_ALWAYS : GL_LESS, 0.5F);
    glEnable(GL_ALPHA_TEST);
    glBegin(GL_TRIANGLES);
    for (int i = 0; i < 9; i++) {
        float values[6];
        for (size_t k = 0; k < ARRAY_COUNT(values); k++)
            values[k] = random_float(-1.5F, 1.5F);
        glTexCoord2fv(values);
        values[5] += 1.4F;
        glVertex4fv(values + 2);
    }
    glEnd();
    glDisable(GL_ALPHA_TEST);
}

int main(int argc, char **argv)
{
    uint64_t hash = 0;
    GLuint object;
    random_seed(1);
    harness_open(WIDTH, HEIGHT, NULL);
    if (chdir("/"))
        return EXIT_FAILURE;
    prepare();
    glGenObjsFIREFLY(1, &object);
    for (int frame = 0; frame < FRAMES; frame++) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glBeginObjFIREFLY(GL_DYNAMIC_OBJ_FIREFLY, object);
        glCallList(1);
        glEndObjFIREFLY();
        glObjectLabel(GL_OBJ_FIREFLY, object, -1, argv[1]);
        for (int draw = 0; draw < 10; draw++)
            draw_triangles(draw);
        uint32_t *pixels = read_pixels(0, 0, WIDTH, HEIGHT);
        hash = XXH3_64bits_withSeed(pixels, sizeof *pixels * WIDTH * HEIGHT, hash);
        free(pixels);
    }
    assert_gl_error(GL_NO_ERROR);
    if (argc > 2)
        raise(SIGKILL);
    harness_close();
    printf("%llx\n", (unsigned long long)hash);
    return EXIT_SUCCESS;
}
