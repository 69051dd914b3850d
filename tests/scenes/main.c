/* Draws seeded scenes, and writes the renderer's name, a newline, and their pixels to stdout.
 *
 *     scenes any|portable FIRST_SEED COUNT
 *
 * Seeds 2, 5, 8 and so on use GLSL, as all do in OpenGL ES. In the first kind, other seeds among 3, 7, 11 and
 * so on use assembly programs, and 1, 6, 11 and so on have a shadow map. */
#include "surface.h"

#include <stdio.h>

static void draw_scene(unsigned seed, bool portable)
{
    /* Neighbouring seeds start with much the same number. */
    random_seed(seed);
    random_seed(random_bits());
    bool es = scene_is_es(), with_shaders = es || seed % 3 == 2,
         with_programs = !with_shaders && !portable && seed % 4 == 3;
    int buffers = targets_choose(portable);
    glClearColor(0.2F, 0.4F, 0.6F, 0.8F);
    if (!es)
        glClearDepth(0.9);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    for (int draws = portable ? 2 : 8; draws; draws--) {
        GLenum mode = scene_choose_mode(portable);
        scene_set_vertex_state(portable);
        scene_set_fragment_state(portable);
        if (with_shaders)
            scene_set_shaders(mode, buffers, portable);
        else
            scene_set_textures(portable);
        if (with_programs)
            scene_set_programs();
        scene_draw(mode, portable);
    }
    glUseProgram(0);
    if (!portable && !es && seed % 5 == 1)
        scene_draw_shadows(with_programs);
}

int main(int argc, char **argv)
{
    static GLubyte pixels[SCENE_HEIGHT][4 * SCENE_WIDTH];
    if (argc != 4)
        return 2;
    bool portable = strcmp(argv[1], "portable") == 0;
    unsigned first = strtoul(argv[2], NULL, 10), count = strtoul(argv[3], NULL, 10);
    for (unsigned seed = first; seed < first + count; seed++) {
        if (!surface_open())
            return 1;
        if (seed == first)
            puts((const char *)glGetString(GL_RENDERER));
        draw_scene(seed, portable);
        targets_read(pixels, portable);
        GLenum error = glGetError();
        surface_close();
        if (error) {
            fprintf(stderr, "seed %u left GL error %#x\n", seed, error);
            return 1;
        }
        fwrite(pixels, sizeof pixels, 1, stdout);
    }
    return 0;
}
