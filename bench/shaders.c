/* Times GLSL fragment shaders, each over two triangles that fill the target and over many of ten pixels. */
#include "harness/harness.h"

#include <err.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    TEXTURE_SIZE = 512,
    CELL_WIDTH = 5, /* a cell is two triangles */
    CELL_HEIGHT = 4,
};

struct recipe {
    const char *source;
    bool small, trilinear;
};

#define GLSL(...) #__VA_ARGS__

/* `k` changes a little with each frame. */
static const char declarations[] =
    GLSL(uniform vec4 k[4]; uniform sampler2D image; varying vec2 at; varying vec4 normal, place;);

/* clang-format off */
static const char vertex_shader[] = GLSL(
    void main() {
        vec2 xy = gl_Vertex.xy;
        at = xy * 0.5 + 0.5;
        normal = vec4(xy * vec2(1.0, 0.6), 0.8, at.x * 0.5);
        place = vec4(xy * 0.5, -1.2 + 0.1 * xy.x, at.y);
        gl_FrontColor = vec4(0.5 + 0.5 * at, 0.75, 1.0);
        gl_Position = gl_Vertex;
    });

static const char varyings[] = GLSL(void main() { gl_FragColor = vec4(normal.xyz + place.xyz + k[0].xyz, 1.0); });

static const char tint[] = GLSL(void main() { gl_FragColor = texture2D(image, at) * gl_Color; });

static const char phong[] = GLSL(
    void main() {
        vec3 n = normalize(normal.xyz), light = normalize(k[0].xyz - place.xyz), eye = normalize(place.xyz);
        float shine = pow(max(dot(reflect(light, n), eye), 0.0), k[0].w);
        gl_FragColor = vec4(k[1].rgb + k[2].rgb * max(dot(n, light), 0.0) + k[3].rgb * shine, k[2].a);
    });

static const char bump[] = GLSL(
    void main() {
        vec3 n = normalize(normal.xyz + texture2D(image, at * 3.0).xyz);
        vec3 light = normalize(k[0].xyz - place.xyz), halfway = normalize(light - normalize(place.xyz));
        vec4 diffuse = k[1] + k[2] * max(dot(n, light), 0.0);
        gl_FragColor = texture2D(image, at * 4.0) * diffuse + k[3] * pow(max(dot(n, halfway), 0.0), k[0].w);
    });

/* Loops are written out, since llvmpipe is far slower on one that it does not unroll. */
static const char blur[] = GLSL(
    vec4 tap(float steps) { return texture2D(image, at + vec2(k[1].w, 0.0) * steps); }
    void main() {
        gl_FragColor = tap(-4.0) * 0.03 + tap(-3.0) * 0.07 + tap(-2.0) * 0.12 + tap(-1.0) * 0.18 +
                       tap(0.0) * 0.2 + tap(1.0) * 0.18 + tap(2.0) * 0.12 + tap(3.0) * 0.07 + tap(4.0) * 0.03;
    });

static const char noise[] = GLSL(
    float scramble(float n) {
        float square = (n * 34.0 + 1.0) * n;
        return square - 289.0 * floor(square * (1.0 / 289.0));
    }
    float along(float corner, float share) { return mix(scramble(corner), scramble(corner + 1.0), share); }
    float octave(vec2 point) {
        vec2 cell = floor(point), t = point - cell;
        t = t * t * (3.0 - 2.0 * t);
        return mix(along(scramble(cell.y) + cell.x, t.x), along(scramble(cell.y + 1.0) + cell.x, t.x), t.y);
    }
    void main() {
        vec2 point = at * (12.0 * k[0].z);
        float sum = octave(point) * 4.0 + octave(point * 2.0) * 2.0 + octave(point * 4.0) +
                    octave(point * 8.0) * 0.5;
        gl_FragColor = mix(k[2], k[3], 0.5 + 0.5 * sin(point.x + sum * (1.0 / 289.0)));
    });

#define TIMES_25(text) TIMES_5(TIMES_5(text))
#define TIMES_5(text) text text text text text
static const char mads[] =
    "void main() { vec4 a = normal, b = place, half_ = k[2] * 0.5, fifth = k[3] * 0.4;"
    TIMES_25("a = a * half_ + k[1]; b = a * fifth + b; a = b.yzwx * k[1] + a; b = b * a + k[1];")
    "gl_FragColor = b + normal * 0.25; }";

static const char chain[] =
    "void main() { float x = at.x;"
    TIMES_25("x = x * at.y + k[1].x; x = x * at.y - k[1].y; x = x * at.y + k[1].z; x = x * at.y + k[1].w;")
    "gl_FragColor = vec4(x); }";

static const char mandelbrot[] = GLSL(
    void main() {
        vec2 start = at * vec2(3.0, 2.4 * k[0].z) - vec2(2.1, 1.2), z = start;
        float turns = 0.0;
        for (int i = 0; i < 64 && dot(z, z) < 4.0; i++) {
            z = start + vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y);
            turns += 1.0;
        }
        gl_FragColor = k[2] * (turns / 64.0);
    });
/* clang-format on */

static GLuint program;
static GLsizei index_count;

static void attach(GLenum stage, const char *source)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, (const char *[]){declarations, source}, NULL);
    glCompileShader(shader);
    GLint compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        errx(EXIT_FAILURE, "%s", log);
    }
    glAttachShader(program, shader);
}

static void make_texture(bool trilinear)
{
    static uint8_t texels[TEXTURE_SIZE][TEXTURE_SIZE][4];
    for (int y = 0; y < TEXTURE_SIZE; y++)
        for (int x = 0; x < TEXTURE_SIZE; x++)
            for (int channel = 0; channel < 4; channel++)
                texels[y][x][channel] = (uint8_t)(128 + 100 * sin((x * (channel - 1) + y) * M_PI / 64));
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, trilinear);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, trilinear ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 texels);
}

static void make_grid(int columns, int rows)
{
    index_count = 6 * columns * rows;
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)sizeof(float[2]) * (columns + 1) * (rows + 1), NULL,
                 GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)sizeof(GLuint) * index_count, NULL, GL_STATIC_DRAW);
    float *vertex = glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY);
    GLuint *index = glMapBuffer(GL_ELEMENT_ARRAY_BUFFER, GL_WRITE_ONLY);
    const int behind[6] = {0, 1, columns + 1, columns + 1, 1, columns + 2};
    for (int y = 0; y <= rows; y++)
        for (int x = 0; x <= columns; x++) {
            *vertex++ = 2.0F * x / columns - 1;
            *vertex++ = 2.0F * y / rows - 1;
            for (int corner = 0; corner < 6 && x && y; corner++)
                *index++ = y * (columns + 1) + x - behind[corner];
        }
    glUnmapBuffer(GL_ARRAY_BUFFER);
    glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    glEnableClientState(GL_VERTEX_ARRAY);
}

static void prepare(const struct row *row)
{
    const struct recipe *recipe = row->data;
    program = glCreateProgram();
    attach(GL_VERTEX_SHADER, vertex_shader);
    attach(GL_FRAGMENT_SHADER, recipe->source);
    glLinkProgram(program);
    glUseProgram(program);
    make_texture(recipe->trilinear);
    make_grid(recipe->small ? row->width / CELL_WIDTH : 1, recipe->small ? row->height / CELL_HEIGHT : 1);
}

static void draw(UNUSED const struct row *row, int frame)
{
    const float wobble = 0.05F * cosf((float)frame);
    const float k[4][4] = {{0.5F, 0.8F, 1 + wobble, 24},
                           {0.15F + wobble, 0.06F, 0.1F, 1.5F / TEXTURE_SIZE + wobble / 100},
                           {0.8F, 0.3F, 0.2F, 1},
                           {0.55F, 0.5F, 0.35F, 0.5F}};
    glUniform4fv(glGetUniformLocation(program, "k"), ARRAY_COUNT(k), *k);
    glDrawElements(GL_TRIANGLES, index_count, GL_UNSIGNED_INT, NULL);
}

#define ROW(name, ...)                                                                                       \
    {                                                                                                        \
        name, prepare, draw, .data = &(const struct recipe) { __VA_ARGS__ }                                  \
    }
#define ROWS(name, shader, mipmaps)                                                                          \
    ROW("glsl-" name, shader, false, mipmaps), ROW("glsl-" name "-small", shader, true, mipmaps)

static const struct row rows[] = {
    ROWS("varyings", varyings, false),
    ROWS("tint", tint, false),
    ROWS("phong", phong, false),
    ROWS("bump", bump, true),
    ROWS("blur", blur, false),
    ROWS("noise", noise, false),
    ROWS("mad-100", mads, false),
    ROWS("chain-100", chain, false),
    ROWS("mandelbrot", mandelbrot, false),
    {0},
};

int main(int argc, char **argv) { return bench_main(argc, argv, (const struct row *const[]){rows, NULL}); }
