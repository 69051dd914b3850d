/* Preloaded under piglit. Its shader_runner asks about GLSL before it reads a script, and so skips even the
 * scripts that hold only assembly programs. These stand in for the two functions that ask. */
#include <stdbool.h>

#define OVERRIDE __attribute__((visibility("default")))

OVERRIDE void piglit_require_GLSL(void);
OVERRIDE void piglit_get_glsl_version(bool *is_es, int *major, int *minor);

void piglit_require_GLSL(void) {}

/* Version 0.0, so that a script which does need GLSL still skips. */
void piglit_get_glsl_version(bool *is_es, int *major, int *minor)
{
    int *numbers[] = {major, minor};
    for (int i = 0; i < 2; i++)
        if (numbers[i])
            *numbers[i] = 0;
    if (is_es)
        *is_es = false;
}
