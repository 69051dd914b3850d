/* Draws generator.h's programs through OSMesa. Even seeds run as fragment shaders, and odd ones as vertex
 * shaders.
 *
 *     random_shaders FIRST_SEED COUNT    prints the renderer's name, then a line of pixels for each seed
 *     random_shaders SEED                prints that seed's shader
 */
#include "glsl/generator.h"
#include "support.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>

enum { SIDE = 8 };

static const char *const vertex_main = "varying vec4 color;\nvoid main() {\n"
                                       "gl_Position = vec4((gl_Vertex.xy + 0.5) / 4.0 - 1.0, 0.0, 1.0);\n"
                                       "color = compute(gl_Vertex.xy) / 255.0;\n}\n";
static const char *const fragment_main =
    "void main() { gl_FragColor = compute(floor(gl_FragCoord.xy)) / 255.0; }\n";

static bool is_vertex(unsigned seed) { return seed % 2; }

static void write_shader(FILE *out, unsigned seed)
{
    generate_glsl(out, seed, !is_vertex(seed));
    fputs(is_vertex(seed) ? vertex_main : fragment_main, out);
}

static void attach(GLuint program, GLenum kind, const char *text)
{
    char log[1024] = "";
    GLint compiled = 0;
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    if (!compiled)
        fputs(log, stderr);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint make_program(unsigned seed)
{
    char *text, log[1024] = "";
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    write_shader(stream, seed);
    fclose(stream);

    GLuint program = glCreateProgram();
    attach(program, is_vertex(seed) ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER, text);
    if (is_vertex(seed))
        attach(program, GL_FRAGMENT_SHADER, "varying vec4 color; void main() { gl_FragColor = color; }");
    free(text);
    GLint linked = 0;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    if (!linked)
        fprintf(stderr, "seed %u: %s", seed, log);
    return program;
}

static void draw(unsigned seed)
{
    GLuint program = make_program(seed);
    glUseProgram(program);
    glDeleteProgram(program);
    glClear(GL_COLOR_BUFFER_BIT);
    if (is_vertex(seed)) {
        glBegin(GL_POINTS);
        for (int i = 0; i < SIDE * SIDE; i++)
            glVertex2i(i % SIDE, i / SIDE);
        glEnd();
    } else {
        glRectf(-1, -1, 1, 1);
    }
    glFinish();
}

int main(int argc, char **argv)
{
    static uint32_t pixels[SIDE * SIDE];
    if (argc < 2)
        return 2;
    unsigned first = strtoul(argv[1], NULL, 10);
    if (argc == 2) {
        write_shader(stdout, first);
        return 0;
    }
    OSMesaContext context = OSMesaCreateContext(OSMESA_RGBA, NULL);
    if (!context || !OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, SIDE, SIDE))
        return 1;
    puts((const char *)glGetString(GL_RENDERER));
    glDisable(GL_DITHER);
    for (unsigned seed = first, end = first + strtoul(argv[2], NULL, 10); seed < end; seed++) {
        draw(seed);
        for (int i = 0; i < SIDE * SIDE; i++)
            printf("%08x%c", pixels[i], i + 1 < SIDE * SIDE ? ' ' : '\n');
    }
    GLenum error = glGetError();
    OSMesaDestroyContext(context);
    return error != GL_NO_ERROR;
}
