/* Draws seeded scenes through OSMesa, and writes the renderer's name, a newline, and their pixels to stdout.
 *
 *     scenes any|portable FIRST_SEED COUNT
 *
 * In the first kind, seeds 3, 7, 11 and so on use assembly programs, and 1, 6, 11 and so on a shadow map. */
#include "scene.h"

#include <GL/osmesa.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 150, HEIGHT = 131 };

static void create_multisampled_framebuffer(int samples)
{
    const GLenum formats[] = {GL_RGBA8, GL_DEPTH24_STENCIL8},
                 attachments[] = {GL_COLOR_ATTACHMENT0, GL_DEPTH_STENCIL_ATTACHMENT};
    GLuint framebuffer, renderbuffers[2];
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(2, renderbuffers);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, renderbuffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, formats[i], WIDTH, HEIGHT);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER, renderbuffers[i]);
    }
}

static void draw_scene(unsigned seed, bool portable)
{
    random_seed(seed);
    bool multisampled = one_in(5), with_programs = !portable && seed % 4 == 3;
    if (multisampled)
        create_multisampled_framebuffer(portable || one_in(2) ? 4 : 2);
    glClearColor(0.2F, 0.4F, 0.6F, 0.8F);
    glClearDepth(0.9);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    for (int draws = portable ? 2 : 8; draws; draws--) {
        scene_set_vertex_state(portable);
        scene_set_fragment_state(portable);
        scene_set_textures(portable);
        if (with_programs)
            scene_set_programs();
        scene_draw(portable);
    }
    if (!portable && seed % 5 == 1)
        scene_draw_shadows(with_programs);
    if (multisampled) {
        glDisable(GL_SCISSOR_TEST);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
        glBlitFramebuffer(0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    }
    glFinish();
}

int main(int argc, char **argv)
{
    static GLubyte pixels[WIDTH * HEIGHT * 4];
    if (argc != 4)
        return 2;
    unsigned first = strtoul(argv[2], NULL, 10), count = strtoul(argv[3], NULL, 10);
    for (unsigned seed = first; seed < first + count; seed++) {
        OSMesaContext context = OSMesaCreateContextExt(OSMESA_RGBA, 24, 8, 0, NULL);
        if (!context || !OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, WIDTH, HEIGHT))
            return 1;
        if (seed == first)
            puts((const char *)glGetString(GL_RENDERER));
        draw_scene(seed, strcmp(argv[1], "portable") == 0);
        GLenum error = glGetError();
        OSMesaDestroyContext(context);
        if (error) {
            fprintf(stderr, "seed %u left GL error %#x\n", seed, error);
            return 1;
        }
        fwrite(pixels, sizeof pixels, 1, stdout);
    }
    return 0;
}
