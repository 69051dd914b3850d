/* A small torus flies through one of 200,000 triangles, which is a static object. Tab makes the large one
 * drift, so that its image is shifted.
 *
 *     cc static_object.c -o static_object $(pkg-config --cflags --libs firefly sdl2 gl) -lm
 *     firefly run ./static_object [FRAMES] */
#include "demo.h"

static const char *describe(const FireflyCommands *firefly, GLuint object)
{
    GLint outcome;
    firefly->GetObjParameteriv(object, GL_OBJ_OUTCOME_FIREFLY, &outcome);
    return outcome == GL_REUSED_FIREFLY    ? "reused (Tab: drift)"
           : outcome == GL_SHIFTED_FIREFLY ? "shifted (Tab: rest)"
                                           : "drawn";
}

int main(int argc, char **argv)
{
    struct demo demo = demo_open("Static object", argc, argv);
    const FireflyCommands *firefly = &demo.firefly;
    GLuint large = demo_make_torus(224), small = demo_make_torus(12), object;
    firefly->GenObjs(1, &object);
    firefly->ObjParameterf(object, GL_OBJ_TOLERANCE_FIREFLY, 1.5F);

    for (float drift = 0; demo_begin_frame(&demo);) {
        drift += demo.other ? 0.005F : 0;
        demo_place(sinf(drift), 0, -8, -35);
        glColor3f(1, 0.7F, 0.2F);
        firefly->BeginObj(demo.on ? GL_STATIC_OBJ_FIREFLY : GL_DYNAMIC_OBJ_FIREFLY, object);
        glCallList(large);
        firefly->EndObj();

        float time = (float)demo.frame / 60;
        demo_place(1.1F * cosf(time), 0, 1.1F * sinf(time) - 8, 90 * time);
        glPushAttrib(GL_ENABLE_BIT);
        glEnable(GL_NORMALIZE);
        glScalef(0.3F, 0.3F, 0.3F);
        glColor3f(0.3F, 0.8F, 1);
        glCallList(small);
        glPopAttrib();
        demo_end_frame(&demo, describe(firefly, object));
    }
    SDL_Quit();
    return EXIT_SUCCESS;
}
