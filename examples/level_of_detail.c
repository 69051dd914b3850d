/* A crowd recedes and returns, and the driver chooses a level for each member. Tab colours them by level.
 *
 *     cc level_of_detail.c -o level_of_detail $(pkg-config --cflags --libs firefly sdl2 gl) -lm
 *     firefly run ./level_of_detail [FRAMES] */
#include "demo.h"

enum { LEVELS = 4, COLUMNS = 6, CROWD = 96 };

int main(int argc, char **argv)
{
    static const int sides[LEVELS] = {40, 20, 10, 5};
    static const float depths[LEVELS - 1] = {20, 40, 80};
    static const float colors[LEVELS][3] = {
        {1, 0.7F, 0.2F}, {0.4F, 1, 0.3F}, {0.3F, 0.8F, 1}, {1, 0.4F, 0.9F}};
    struct demo demo = demo_open("Level of detail", argc, argv);
    const FireflyCommands *firefly = &demo.firefly;
    GLuint lists[LEVELS], objects[CROWD];
    for (int level = 0; level < LEVELS; level++)
        lists[level] = demo_make_torus(sides[level]);
    firefly->GenObjs(CROWD, objects);

    while (demo_begin_frame(&demo)) {
        int triangles = 0;
        for (int member = 0; member < CROWD; member++) {
            int row = member / COLUMNS, level;
            float depth = 40 - 25 * cosf((float)demo.frame / 120) + 5 * (float)row;
            demo_place(3 * (float)(member % COLUMNS) - 7.5F, 0.5F * (float)row - 2, -depth,
                       (float)(demo.frame + member));
            firefly->ObjLodDepths(objects[member], demo.on ? LEVELS - 1 : 0, depths);
            firefly->BeginObj(GL_DYNAMIC_OBJ_FIREFLY, objects[member]);
            firefly->GetObjParameteriv(objects[member], GL_OBJ_LOD_LEVEL_FIREFLY, &level);
            glColor3fv(colors[demo.other ? level : 0]);
            firefly->CallLodLists(LEVELS, lists);
            firefly->EndObj();
            triangles += 4 * sides[level] * sides[level];
        }
        char status[64];
        snprintf(status, sizeof status, "%d triangles (Tab: colours)", triangles);
        demo_end_frame(&demo, status);
    }
    SDL_Quit();
    return EXIT_SUCCESS;
}
