/* The cost of a draw under GLSL: thousands of small squares, each with new uniforms or vertices. */
#include "wide.h"

#include <stdio.h>

enum { SQUARES = 3000, PROGRAMS = 8, MESHES = 16, TEXTURES = 64, PALETTE = 32, BATCH = 100, FENCES = 3 };
enum { FIRST_MESH_BUFFER = 1, STREAM_BUFFER = FIRST_MESH_BUFFER + MESHES, OTHER_BUFFER };

/* What changes from one square to the next. */
struct square {
    float x, y, z, shade;
};

struct draws {
    /* Draws the square `index`, which has its place in `squares`. */
    void (*square)(const struct row *row, int index);
    const char *vertex, *fragment; /* NULL for `placed` and `tinted` */
    int step;                      /* how many squares a call of `square` draws; 0 for one */
};

/* clang-format off */
static const char placed[] = GLSL(
    uniform vec4 place;
    void main() { at = position / 20.0; shade = place.w; gl_Position = project(place.xy + position); });

static const char by_matrix[] = GLSL(
    uniform mat4 matrix;
    void main() { at = position / 20.0; shade = 0.8; gl_Position = matrix * vec4(position, 0.0, 1.0); });

static const char by_attribute[] = GLSL(
    attribute vec4 placement;
    void main() { at = position / 20.0; shade = placement.w; gl_Position = project(placement.xy + position); });

static const char by_palette[] = GLSL(
    uniform vec4 place[32];
    void main() {
        vec4 chosen = place[int(position.x) + 3];
        at = position / 20.0;
        shade = chosen.w;
        gl_Position = project(place[0].xy + position);
    });

static const char tinted[] = GLSL(uniform vec4 tint; void main() { gl_FragColor = tint * shade * BRIGHTNESS; });

static const char textured[] = GLSL(
    uniform sampler2D image;
    void main() { gl_FragColor = texture2D(image, at) * shade; });
/* clang-format on */

static const float corners[4][2] = {{0, 0}, {8, 0}, {8, 8}, {0, 8}};
static struct square squares[SQUARES + PALETTE];

static struct program {
    GLuint name;
    GLint place, matrix, tint;
} programs[PROGRAMS];
static GLuint vertex_arrays[MESHES], samplers[2];
static GLsync fences[FENCES];
static __typeof__(&glBindVertexArray) bind_vertex_array;
static __typeof__(&glMapBuffer) map_buffer;
static __typeof__(&glUnmapBuffer) unmap_buffer;

static void draw_square(void) { glDrawArrays(GL_TRIANGLE_FAN, 0, 4); }

static void uniform_square(UNUSED const struct row *row, int index)
{
    glUniform4fv(programs->place, 1, &squares[index].x);
    draw_square();
}

static void tinted_square(const struct row *row, int index)
{
    glUniform4f(programs->tint, 1, index % 7 / 6.0F, index % 5 / 4.0F, 1);
    uniform_square(row, index);
}

static void matrix_square(const struct row *row, int index)
{
    float matrix[16];
    place_matrix(row, (struct placement){squares[index].x, squares[index].y, 0, 0}, matrix);
    glUniformMatrix4fv(programs->matrix, 1, GL_FALSE, matrix);
    draw_square();
}

static void palette_square(UNUSED const struct row *row, int index)
{
    glUniform4fv(programs->place, PALETTE, &squares[index].x);
    draw_square();
}

static void looked_up_square(UNUSED const struct row *row, int index)
{
    glUniform4fv(glGetUniformLocation(programs->name, "place"), 1, &squares[index].x);
    glUniform4f(glGetUniformLocation(programs->name, "tint"), 1, 0.8F, 0.4F, 1);
    draw_square();
}

static void constant_square(UNUSED const struct row *row, int index)
{
    glVertexAttrib4fv(PLACEMENT, &squares[index].x);
    draw_square();
}

static void switching_square(UNUSED const struct row *row, int index)
{
    const struct program *program = &programs[index % PROGRAMS];
    glUseProgram(program->name);
    glUniform4fv(program->place, 1, &squares[index].x);
    draw_square();
}

static void sometimes_fixed_square(const struct row *row, int index)
{
    if (index & 1)
        return switching_square(row, index);
    glUseProgram(0);
    load_placement((struct placement){squares[index].x, squares[index].y, 0, 0});
    glRecti(0, 0, 8, 8);
}

static void textured_square(const struct row *row, int index)
{
    glBindTexture(GL_TEXTURE_2D, 1 + index % TEXTURES);
    uniform_square(row, index);
}

static void sampler_square(const struct row *row, int index)
{
    glBindSampler(0, samplers[index & 1]);
    uniform_square(row, index);
}

static void pointed_square(const struct row *row, int index)
{
    glBindBuffer(GL_ARRAY_BUFFER, FIRST_MESH_BUFFER + index % MESHES);
    set_attribute(POSITION, 2, 0, NULL);
    uniform_square(row, index);
}

static void vertex_array_square(const struct row *row, int index)
{
    bind_vertex_array(vertex_arrays[index % MESHES]);
    uniform_square(row, index);
}

static void based_square(UNUSED const struct row *row, int index)
{
    glUniform4fv(programs->place, 1, &squares[index].x);
    glDrawElementsBaseVertex(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, NULL, index % 2 * 4);
}

static void instanced_squares(UNUSED const struct row *row, int index)
{
    glBindBuffer(GL_ARRAY_BUFFER, STREAM_BUFFER);
    glBufferData(GL_ARRAY_BUFFER, sizeof(struct square[BATCH]), squares + index, GL_STREAM_DRAW);
    set_attribute(PLACEMENT, 4, 0, NULL);
    glVertexAttribDivisorARB(PLACEMENT, 1);
    glDrawArraysInstancedARB(GL_TRIANGLE_FAN, 0, 4, BATCH);
}

/* The streaming rows write whole triangles, a few squares at a time, as a sprite batch or a toolkit does. */
enum {
    STREAMED = 10,
    STREAMED_VERTICES = 6 * STREAMED,
    STREAMED_BYTES = sizeof(float[STREAMED_VERTICES][2])
};
enum { RING_BYTES = STREAMED_BYTES * SQUARES / STREAMED };

static const GLubyte square_indices[6] = {0, 1, 2, 0, 2, 3};

static void *write_squares(int index, float (*vertices)[2])
{
    for (int i = 0; i < STREAMED_VERTICES; i++) {
        vertices[i][0] = squares[index + i / 6].x + corners[square_indices[i % 6]][0];
        vertices[i][1] = squares[index + i / 6].y + corners[square_indices[i % 6]][1];
    }
    return vertices;
}

static int ring_offset(int index) { return index / STREAMED * STREAMED_BYTES; }

static void draw_streamed(int offset)
{
    set_attribute(POSITION, 2, 0, (void *)(intptr_t)offset);
    glDrawArrays(GL_TRIANGLES, 0, STREAMED_VERTICES);
}

static void stream_anew(UNUSED const struct row *row, int index)
{
    glBufferData(GL_ARRAY_BUFFER, STREAMED_BYTES, write_squares(index, (float[STREAMED_VERTICES][2]){0}),
                 GL_STREAM_DRAW);
    draw_streamed(0);
}

static void stream_at(int offset, int index)
{
    glBufferSubData(GL_ARRAY_BUFFER, offset, STREAMED_BYTES,
                    write_squares(index, (float[STREAMED_VERTICES][2]){0}));
    draw_streamed(offset);
}

static void stream_in_place(UNUSED const struct row *row, int index) { stream_at(0, index); }
static void stream_appending(UNUSED const struct row *row, int index)
{
    stream_at(ring_offset(index), index);
}

static void stream_mapped(UNUSED const struct row *row, int index)
{
    glBufferData(GL_ARRAY_BUFFER, STREAMED_BYTES, NULL, GL_STREAM_DRAW);
    write_squares(index, map_buffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY));
    unmap_buffer(GL_ARRAY_BUFFER);
    draw_streamed(0);
}

static void stream_range(int offset, int index, GLbitfield flags)
{
    write_squares(index, glMapBufferRange(GL_ARRAY_BUFFER, offset, STREAMED_BYTES, GL_MAP_WRITE_BIT | flags));
    glUnmapBuffer(GL_ARRAY_BUFFER);
    draw_streamed(offset);
}

static void stream_ring(UNUSED const struct row *row, int index)
{
    stream_range(ring_offset(index), index, index ? GL_MAP_UNSYNCHRONIZED_BIT : GL_MAP_INVALIDATE_BUFFER_BIT);
}

/* A short ring, each part of which is written again once its fence has passed. */
static void stream_fenced(UNUSED const struct row *row, int index)
{
    enum { PART = 25 * STREAMED };
    GLsync *fence = &fences[index / PART % FENCES];
    if (index % PART == 0 && *fence) {
        glClientWaitSync(*fence, GL_SYNC_FLUSH_COMMANDS_BIT, GL_TIMEOUT_IGNORED);
        glDeleteSync(*fence);
    }
    stream_range(ring_offset(index % (PART * FENCES)), index, GL_MAP_UNSYNCHRONIZED_BIT);
    if ((index + STREAMED) % PART == 0)
        *fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

static void stream_copied(UNUSED const struct row *row, int index)
{
    glBindBuffer(GL_COPY_READ_BUFFER, OTHER_BUFFER + 1);
    glBufferData(GL_COPY_READ_BUFFER, STREAMED_BYTES, write_squares(index, (float[STREAMED_VERTICES][2]){0}),
                 GL_STREAM_COPY);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, ring_offset(index), STREAMED_BYTES);
    draw_streamed(ring_offset(index));
}

/* No two programs are alike, so that a driver cannot share their code. */
static void prepare_program(const struct row *row, int index)
{
    const struct draws *draws = row->data;
    char declarations[128], vertex[1024];
    snprintf(declarations, sizeof declarations,
             "varying vec2 at; varying float shade; const float BRIGHTNESS = %f;", 1 - 0.05 * index);
    snprintf(vertex, sizeof vertex,
             "attribute vec2 position; vec4 project(vec2 pixel) { return vec4(pixel * 2.0 / vec2(%d, %d) - "
             "1.0, 0, 1); } %s",
             row->width, row->height, draws->vertex ?: placed);
    GLuint name = make_program(declarations, vertex, draws->fragment ?: tinted);
    programs[index] =
        (struct program){name, glGetUniformLocation(name, "place"), glGetUniformLocation(name, "matrix"),
                         glGetUniformLocation(name, "tint")};
    glUniform4f(programs[index].place, 0, 0, 0, 1);
    glUniform4f(programs[index].tint, 1, 0.8F, 0.4F, 1);
}

static void prepare_meshes(void)
{
    COMMAND(glGenVertexArrays, OES)(MESHES, vertex_arrays);
    for (int i = 0; i < MESHES; i++) {
        bind_vertex_array(vertex_arrays[i]);
        glBindBuffer(GL_ARRAY_BUFFER, FIRST_MESH_BUFFER + i);
        glBufferData(GL_ARRAY_BUFFER, 2 * sizeof corners, NULL, GL_STATIC_DRAW);
        for (int copy = 0; copy < 2; copy++)
            glBufferSubData(GL_ARRAY_BUFFER, copy * sizeof corners, sizeof corners, corners);
        set_attribute(POSITION, 2, 0, NULL);
    }
    bind_vertex_array(0);
    set_attribute(POSITION, 2, 0, NULL);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, OTHER_BUFFER);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof square_indices, square_indices, GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, STREAM_BUFFER);
    glBufferData(GL_ARRAY_BUFFER, RING_BYTES, NULL, GL_STREAM_DRAW);
}

static void prepare(const struct row *row)
{
    const struct draws *draws = row->data;
    bind_vertex_array = COMMAND(glBindVertexArray, OES);
    map_buffer = COMMAND(glMapBuffer, OES);
    unmap_buffer = COMMAND(glUnmapBuffer, OES);
    memset(fences, 0, sizeof fences);
    for (int i = PROGRAMS - 1; i >= 0; i--)
        prepare_program(row, i);
    prepare_meshes();
    for (int i = 0; i < TEXTURES && draws->fragment == textured; i++)
        make_texture(1 + i, GL_RGBA8, 16);
    if (draws->square == sampler_square) {
        glGenSamplers(2, samplers);
        glSamplerParameteri(samplers[1], GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    }
}

static void draw(const struct row *row, int frame)
{
    const struct draws *draws = row->data;
    const float drift = 5 + 5 * swing(frame);
    for (int i = 0; i < (int)ARRAY_COUNT(squares); i++)
        squares[i] = (struct square){i * 967 % (row->width - 23) + drift,
                                     i * 409 % (row->height - 19) + drift, 0, 0.5F + i % 64 / 128.0F};
    clear_frame(frame, 0);
    for (int i = 0; i < SQUARES; i += draws->step ?: 1)
        draws->square(row, i);
}

#define ROW(title, where, ...)                                                                               \
    {                                                                                                        \
        .name = (title), .prepare = prepare, .draw = draw, .apis = (where), .data = &(struct draws)          \
        {                                                                                                    \
            .square = __VA_ARGS__                                                                            \
        }                                                                                                    \
    }
#define STREAM(title, where, function) ROW("stream-" title, where, function, .step = STREAMED)

const struct row draw_rows[] = {
    ROW("draws-vertex-uniform", GL_AND_ES, uniform_square),
    ROW("draws-fragment-uniform", GL_AND_ES, tinted_square),
    ROW("draws-uniform-matrix", GL_AND_ES, matrix_square, .vertex = by_matrix),
    ROW("draws-uniform-array", GL_AND_ES, palette_square, .vertex = by_palette),
    ROW("draws-uniform-look-ups", GL_AND_ES, looked_up_square),
    ROW("draws-constant-attribute", GL_AND_ES, constant_square, .vertex = by_attribute),
    ROW("draws-program-switches", GL_AND_ES, switching_square),
    ROW("draws-texture-binds", GL_AND_ES, textured_square, .fragment = textured),
    ROW("draws-sampler-objects", GL_ALONE, sampler_square, .fragment = textured),
    ROW("draws-attribute-pointers", GL_AND_ES, pointed_square),
    ROW("draws-vertex-arrays", GL_AND_ES, vertex_array_square),
    ROW("draws-base-vertex", GL_ALONE, based_square),
    ROW("draws-instanced", GL_ALONE, instanced_squares, .vertex = by_attribute, .step = BATCH),
    ROW("mixed-switches", GL_ALONE, sometimes_fixed_square),
    STREAM("anew", GL_AND_ES, stream_anew),
    STREAM("in-place", GL_AND_ES, stream_in_place),
    STREAM("appending", GL_AND_ES, stream_appending),
    STREAM("mapped", GL_AND_ES, stream_mapped),
    STREAM("mapped-ranges", GL_ALONE, stream_ring),
    STREAM("fences", GL_ALONE, stream_fenced),
    STREAM("copied", GL_ALONE, stream_copied),
    {0},
};
