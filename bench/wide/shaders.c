/* Times GLSL fragment shaders, each over two triangles that fill the target and over many of ten pixels. */
#include "wide.h"

enum {
    TEXTURE_SIZE = 512,
    CELL_WIDTH = 5, /* a cell is two triangles */
    CELL_HEIGHT = 4,
};

struct recipe {
    const char *source;
    bool small, trilinear, depth_tested, cube, swizzled;
    GLenum internal_format, type; /* of the texture; 0 for RGBA8 and bytes */
};

/* `k` changes a little with each frame. */
static const char declarations[] = GLSL(uniform vec4 k[4]; uniform sampler2D image; uniform samplerCube sky;
                                        varying vec2 at; varying vec4 normal, place, color;);

/* clang-format off */
static const char vertex_shader[] = GLSL(
    attribute vec4 position;
    void main() {
        vec2 xy = position.xy;
        at = xy * 0.5 + 0.5;
        normal = vec4(xy * vec2(1.0, 0.6), 0.8, at.x * 0.5);
        place = vec4(xy * 0.5, -1.2 + 0.1 * xy.x, at.y);
        color = vec4(0.5 + 0.5 * at, 0.75, 1.0);
        gl_Position = position;
    });

static const char varyings[] = GLSL(void main() { gl_FragColor = vec4(normal.xyz + place.xyz + k[0].xyz, 1.0); });

static const char tint[] = GLSL(void main() { gl_FragColor = texture2D(image, at) * color; });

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

static const char repeated[] = GLSL(void main() { gl_FragColor = texture2D(image, at * 3.0 + k[1].x) * color; });

static const char dependent[] = GLSL(
    void main() { gl_FragColor = texture2D(image, at * 2.0 + texture2D(image, at + k[1].x).xz * 0.1); });

static const char explicit_level[] = GLSL(
    void main() { gl_FragColor = texture2DLod(image, at * 3.0 + k[1].x, 3.0 * at.x); });

static const char reflection[] = GLSL(
    void main() { gl_FragColor = textureCube(sky, reflect(place.xyz + k[1].xyz, normalize(normal.xyz))); });

static const char cut_out[] = GLSL(
    void main() {
        vec4 texel = texture2D(image, at * 2.0 + k[1].x);
        if (texel.a < 0.4)
            discard;
        gl_FragColor = texel * color;
    });

/* Lines of an even width, as distance fields have. */
static const char derivatives[] = GLSL(
    void main() {
        vec2 cell = at * (1.0 + at.yx) * (12.0 * k[0].z);
        vec2 away = abs(fract(cell) - 0.5) / fwidth(cell);
        gl_FragColor = mix(k[2], color, smoothstep(1.0, 3.0, min(away.x, away.y)));
    });

/* Balls with their own depths, as molecules are drawn. The depth test cuts off their rims. */
static const char impostors[] = GLSL(
    void main() {
        vec2 from_middle = fract(at * vec2(16.0, 9.0) + k[1].x) * 2.0 - 1.0;
        float height = sqrt(max(1.0 - dot(from_middle, from_middle), 0.0));
        FRAGMENT_DEPTH = 0.6 - 0.5 * height;
        gl_FragColor = color * height;
    });

static const char branches[] = GLSL(
    void main() {
        float stripe = fract(at.x * 5.0 + at.y + k[1].x);
        if (stripe < 0.3)
            gl_FragColor = texture2D(image, at * 2.0) * color;
        else if (stripe < 0.6)
            gl_FragColor = k[2] * pow(normalize(normal.xyz).z, 3.0);
        else
            gl_FragColor = k[3] * (0.6 + 0.4 * sin(at.y * 40.0));
    });
/* clang-format on */

static GLuint program;
static GLsizei index_count;

static void make_waves(const struct recipe *recipe)
{
    static uint8_t texels[TEXTURE_SIZE][TEXTURE_SIZE][4];
    static float wide[sizeof texels];
    for (int y = 0; y < TEXTURE_SIZE; y++)
        for (int x = 0; x < TEXTURE_SIZE; x++)
            for (int channel = 0; channel < 4; channel++)
                texels[y][x][channel] = (uint8_t)(128 + 100 * sin((x * (channel - 1) + y) * M_PI / 64));
    if (recipe->type)
        widen_bytes(recipe->type, texels, sizeof texels, wide);
    const GLenum target = recipe->cube ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D;
    for (int face = 0; face < 6 && recipe->cube; face++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGBA, TEXTURE_SIZE, TEXTURE_SIZE, 0,
                     GL_RGBA, GL_UNSIGNED_BYTE, texels);
    if (!recipe->cube)
        define_image(0, recipe->internal_format ?: GL_RGBA8, TEXTURE_SIZE, TEXTURE_SIZE, GL_RGBA,
                     recipe->type ?: GL_UNSIGNED_BYTE, recipe->type ? (void *)wide : texels);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, recipe->trilinear ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    if (recipe->trilinear)
        glGenerateMipmap(target);
    if (recipe->swizzled)
        glTexParameteriv(target, GL_TEXTURE_SWIZZLE_RGBA, (GLint[]){GL_ALPHA, GL_RED, GL_ONE, GL_BLUE});
}

static void make_grid(int columns, int rows)
{
    index_count = 6 * columns * rows;
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)sizeof(float[2]) * (columns + 1) * (rows + 1), NULL,
                 GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)sizeof(GLuint) * index_count, NULL, GL_STATIC_DRAW);
    float *vertex = COMMAND(glMapBuffer, OES)(GL_ARRAY_BUFFER, GL_WRITE_ONLY);
    GLuint *index = COMMAND(glMapBuffer, OES)(GL_ELEMENT_ARRAY_BUFFER, GL_WRITE_ONLY);
    const int behind[6] = {0, 1, columns + 1, columns + 1, 1, columns + 2};
    for (int y = 0; y <= rows; y++)
        for (int x = 0; x <= columns; x++) {
            *vertex++ = 2.0F * x / columns - 1;
            *vertex++ = 2.0F * y / rows - 1;
            for (int corner = 0; corner < 6 && x && y; corner++)
                *index++ = y * (columns + 1) + x - behind[corner];
        }
    COMMAND(glUnmapBuffer, OES)(GL_ARRAY_BUFFER);
    COMMAND(glUnmapBuffer, OES)(GL_ELEMENT_ARRAY_BUFFER);
    set_attribute(POSITION, 2, 0, NULL);
}

static void prepare(const struct row *row)
{
    const struct recipe *recipe = row->data;
    program = make_program(declarations, vertex_shader, recipe->source);
    make_waves(recipe);
    if (recipe->depth_tested) {
        glEnable(GL_DEPTH_TEST);
        glClearDepthf(0.55F);
    }
    make_grid(recipe->small ? row->width / CELL_WIDTH : 1, recipe->small ? row->height / CELL_HEIGHT : 1);
}

static void draw(const struct row *row, int frame)
{
    const float wobble = 0.05F * cosf((float)frame);
    const float k[4][4] = {{0.5F, 0.8F, 1 + wobble, 24},
                           {0.15F + wobble, 0.06F, 0.1F, 1.5F / TEXTURE_SIZE + wobble / 100},
                           {0.8F, 0.3F, 0.2F, 1},
                           {0.55F, 0.5F, 0.35F, 0.5F}};
    const struct recipe *recipe = row->data;
    if (recipe->depth_tested)
        clear_frame(frame, GL_DEPTH_BUFFER_BIT);
    glUniform4fv(glGetUniformLocation(program, "k"), ARRAY_COUNT(k), *k);
    glDrawElements(GL_TRIANGLES, index_count, GL_UNSIGNED_INT, NULL);
}

#define ROW(title, where, ...)                                                                               \
    {                                                                                                        \
        .name = "glsl-" title, .prepare = prepare, .draw = draw, .apis = (where), .data = &(struct recipe)   \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define BOTH_SIZES(title, ...)                                                                               \
    ROW(title, GL_AND_ES, __VA_ARGS__), ROW(title "-small", GL_ALONE, __VA_ARGS__, .small = true)

const struct row shader_rows[] = {
    BOTH_SIZES("varyings", .source = varyings),
    BOTH_SIZES("tint", .source = tint),
    BOTH_SIZES("phong", .source = phong),
    BOTH_SIZES("bump", .source = bump, .trilinear = true),
    BOTH_SIZES("blur", .source = blur),
    BOTH_SIZES("noise", .source = noise),
    BOTH_SIZES("mad-100", .source = mads),
    BOTH_SIZES("chain-100", .source = chain),
    BOTH_SIZES("mandelbrot", .source = mandelbrot),
    ROW("branches", GL_AND_ES, .source = branches),
    ROW("derivatives", GL_AND_ES, .source = derivatives),
    ROW("discard", GL_AND_ES, .source = cut_out, .depth_tested = true),
    ROW("depth", GL_AND_ES, .source = impostors, .depth_tested = true),
    ROW("texture-trilinear", GL_AND_ES, .source = repeated, .trilinear = true),
    ROW("texture-dependent", GL_AND_ES, .source = dependent),
    ROW("texture-cube", GL_AND_ES, .source = reflection, .cube = true),
    ROW("texture-half", GL_AND_ES, .source = repeated, .internal_format = GL_RGBA16F, .type = GL_HALF_FLOAT),
    ROW("texture-float", GL_AND_ES, .source = repeated, .internal_format = GL_RGBA32F, .type = GL_FLOAT),
    ROW("texture-srgb", GL_ALONE, .source = repeated, .internal_format = GL_SRGB8_ALPHA8),
    ROW("texture-swizzled", GL_ALONE, .source = repeated, .swizzled = true),
    ROW("texture-level", GL_ALONE, .source = explicit_level, .trilinear = true),
    {0},
};
