/* cc -Iinclude examples/first_object.c -o first_object -lSDL2 -lGL && firefly run ./first_object */
#include <GL/firefly.h>
#include <SDL2/SDL.h>
int main(void)
{
    FireflyCommands firefly;
    SDL_Window *window = SDL_CreateWindow("Firefly", 0, 0, 640, 480, SDL_WINDOW_OPENGL);
    if (!SDL_GL_CreateContext(window) || !fireflyLoad(&firefly, SDL_GL_GetProcAddress))
        return SDL_Log("This needs a display, and `firefly run`"), 1;
    SDL_GL_SetSwapInterval(1);
    glEnable(GL_DEPTH_TEST);
    for (int frame = 0; frame < 120 && !SDL_QuitRequested(); frame++) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        firefly.BeginObj(GL_STATIC_OBJ_FIREFLY, 1); /* drawn once, and reused from then on */
        glRectf(-0.5F, -0.5F, 0.5F, 0.5F);
        firefly.EndObj();
        SDL_GL_SwapWindow(window);
        firefly.Halt(); /* the threads that draw sleep until the next frame */
    }
}
