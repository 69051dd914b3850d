/* Prints the renderer that OSMesa gives it. It is linked with -z now, against the system's library. */
#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    GLuint pixel = 0;
    OSMesaContext context = OSMesaCreateContext(OSMESA_RGBA, NULL);
    if (!context || !OSMesaMakeCurrent(context, &pixel, GL_UNSIGNED_BYTE, 1, 1))
        return EXIT_FAILURE;
    /* Commands of later versions must be there to link to, and answer zero. */
    if (glIsProgramPipeline(1) || glIsTransformFeedback(1))
        return EXIT_FAILURE;
    glClearColor(1, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glFinish();
    puts(pixel == 0xffff00ff ? (const char *)glGetString(GL_RENDERER) : "the wrong colour");
    OSMesaDestroyContext(context);
    return EXIT_SUCCESS;
}
