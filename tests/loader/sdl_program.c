/* Links no GL library: SDL loads one. Prints the renderer and the colour that a clear gave. */
#include <SDL.h>
#include <SDL_opengl.h>
#include <stdio.h>

#define GL(name) ((__typeof__(&(name)))SDL_GL_GetProcAddress(#name))

int main(void)
{
    SDL_Window *window = NULL;
    if (!SDL_Init(SDL_INIT_VIDEO) && !SDL_GL_SetAttribute(SDL_GL_ACCELERATED_VISUAL, 1) &&
        !SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 1))
        window = SDL_CreateWindow("test", 0, 0, 64, 64, SDL_WINDOW_OPENGL);
    if (!window || !SDL_GL_CreateContext(window)) {
        puts(SDL_GetError());
        return 1;
    }
    GLubyte pixel[4] = {0};
    GL(glClearColor)(1, 0, 1, 1);
    GL(glClear)(GL_COLOR_BUFFER_BIT);
    GL(glReadPixels)(1, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    SDL_GL_SwapWindow(window);
    printf("%s drew %d,%d,%d\n", GL(glGetString)(GL_RENDERER), pixel[0], pixel[1], pixel[2]);
    SDL_Quit();
    return 0;
}
