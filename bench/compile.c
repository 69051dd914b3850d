/* Times compiling and linking a lighting shader with 2, 20 and 200 lights, and then also drawing a first
 * frame. */
#include "harness/surface.h"
#include "util/clock.h"
#include "util/macros.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 16, RUNS = 7, PATIENCE_SECONDS = 2 };

static const char *const vertex_text = "attribute vec4 position; attribute vec3 normal; uniform mat4 view, "
                                       "projection; varying vec3 eye, facing;\n"
                                       "void main() {\n"
                                       "    eye = (view * position).xyz;\n"
                                       "    facing = (view * vec4(normal, 0.0)).xyz;\n"
                                       "    gl_Position = position + projection * vec4(eye, 1.0);\n"
                                       "}\n";

/* No two texts are alike, so that no cache helps. */
static char *fragment_text(int lights)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fputs("uniform sampler2D base; varying vec3 eye, facing;\n", out);
    for (int i = 0; i < lights; i++)
        fprintf(out,
                "uniform vec3 position%d, color%d;\n"
                "vec3 light%d(vec3 normal, vec3 albedo) {\n"
                "    vec3 toward = position%d - eye;\n"
                "    float fade = 1.0 / (1.0 + 0.%d * dot(toward, toward));\n"
                "    toward = normalize(toward);\n"
                "    float shine = pow(max(dot(reflect(toward, normal), normalize(eye)), 0.0), 24.0);\n"
                "    return (albedo * max(dot(normal, toward), 0.0) + shine) * color%d * fade;\n"
                "}\n",
                i, i, i, i, (int)(clock_now() % 1000000), i);
    fputs("void main() {\n    vec3 normal = normalize(facing), albedo = texture2D(base, eye.xy).rgb, sum = "
          "vec3(0.0);\n",
          out);
    for (int i = 0; i < lights; i++)
        fprintf(out, "    sum += light%d(normal, albedo);\n", i);
    fputs("    gl_FragColor = vec4(sum, 1.0);\n}\n", out);
    fclose(out);
    return text;
}

static void attach(GLuint program, GLenum kind, const char *text)
{
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

/* Gives the milliseconds until the program is linked, and until its first frame is read. */
static void measure(const char *text, double times[2])
{
    int64_t start = clock_now();
    GLuint program = glCreateProgram();
    GLint linked;
    attach(program, GL_VERTEX_SHADER, vertex_text);
    attach(program, GL_FRAGMENT_SHADER, text);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    times[0] = (clock_now() - start) / 1e6;

    GLubyte pixel[4];
    glUseProgram(program);
    glClear(GL_COLOR_BUFFER_BIT);
    glRectf(-1, -1, 1, 1);
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    times[1] = (clock_now() - start) / 1e6;
    if (!linked || pixel[3] != 255)
        errx(EXIT_FAILURE, "the program does not link and draw");
    glDeleteProgram(program);
}

int main(void)
{
    pbuffer_open(SIZE, SIZE);
    printf("%s\nlights\tlinked, ms\tdrawn, ms\n", glGetString(GL_RENDERER));
    for (int lights = 2; lights <= 200; lights *= 10) {
        double least[2] = {INFINITY, INFINITY}, times[2];
        const int64_t end = clock_now() + PATIENCE_SECONDS * (int64_t)NANOSECONDS_PER_SECOND;
        for (int run = 0; run < RUNS && clock_now() < end; run++) {
            char *text = fragment_text(lights);
            measure(text, times);
            free(text);
            for (int i = 0; i < 2; i++)
                least[i] = MIN(least[i], times[i]);
        }
        printf("%d\t%.3f\t%.3f\n", lights, least[0], least[1]);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
