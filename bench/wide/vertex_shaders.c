/* The cost of a vertex under GLSL: copies of the grid, as in geometry.c. */
#include "grid.h"

#include "util/half.h"

enum { COPIES = 8, BONES = 24, HEIGHTS = 64 };

struct recipe {
    const char *vertex, *fragment; /* NULL for fixed function */
    enum shape shape;
    float area; /* of half a cell, in pixels; 0 for 10 */
    bool client_arrays, compact, instanced;
    bool built_in; /* it has the matrices, arrays, light and fog of fixed function */
};

static const char declarations[] =
    GLSL(varying vec4 shade; varying vec3 facing, eye, tangent; varying vec4 at;);

/* clang-format off */
#define INPUTS GLSL(attribute vec4 position, color; attribute vec3 normal; attribute vec2 coordinates; uniform mat4 matrix;)

static const char transform[] = INPUTS GLSL(void main() { shade = color; gl_Position = matrix * position; });

static const char lights[] = INPUTS GLSL(
    uniform vec4 places[4], colors[4];
    void main() {
        vec3 n = normalize(normal), sum = vec3(0.1);
        for (int i = 0; i < 4; i++) {
            vec3 toward = normalize(places[i].xyz - position.xyz);
            float shine = pow(max(dot(n, normalize(toward + vec3(0.0, 0.0, 1.0))), 0.0), places[i].w);
            sum += colors[i].rgb * (color.rgb * max(dot(n, toward), 0.0) + 0.5 * shine);
        }
        shade = vec4(sum, 1.0);
        gl_Position = matrix * position;
    });

static const char skinning[] = INPUTS GLSL(
    uniform mat4 bones[24];
    void main() {
        float along = coordinates.x * 12.0, share = fract(along);
        int first = int(along);
        mat4 skin = bones[first] * (0.5 - 0.5 * share) + bones[first + 1] * 0.5 + bones[first + 2] * (0.5 * share);
        shade = color * (skin * vec4(normal, 0.0)).z;
        gl_Position = matrix * (skin * position);
    });

static const char height_map[] = INPUTS GLSL(
    uniform sampler2D image;
    void main() {
        vec4 texel = texture2DLod(image, coordinates * 0.5, 0.0);
        shade = color * texel;
        gl_Position = matrix * (position + vec4(0.0, 6.0 * texel.g, 20.0 * texel.r, 0.0));
    });

static const char many_varyings[] = INPUTS GLSL(
    void main() {
        shade = color;
        facing = normal;
        tangent = cross(normal, vec3(0.0, 1.0, 0.0));
        eye = position.xyz * 0.002;
        at = vec4(coordinates, coordinates.yx * 0.3);
        gl_Position = matrix * position;
    });

static const char sized_points[] = INPUTS GLSL(
    void main() { shade = color; gl_PointSize = 6.0 + 6.0 * color.r; gl_Position = matrix * position; });

static const char instances[] = INPUTS GLSL(
    uniform mat4 matrices[8];
    void main() { shade = color; gl_Position = matrices[gl_InstanceIDARB] * position; });

static const char built_in_vertex[] = GLSL(
    void main() {
        vec4 seen = gl_ModelViewMatrix * gl_Vertex;
        float lit = dot(gl_NormalMatrix * gl_Normal, normalize(gl_LightSource[0].position.xyz));
        gl_FrontColor = gl_Color * gl_LightSource[0].diffuse * max(lit, 0.0);
        gl_TexCoord[0] = gl_TextureMatrix[0] * gl_MultiTexCoord0;
        gl_FogFragCoord = -seen.z;
        gl_Position = ftransform();
    });

static const char plain[] = GLSL(void main() { gl_FragColor = shade; });

static const char all_varyings[] = GLSL(
    void main() { gl_FragColor = shade * dot(facing, tangent + facing) * 0.6 + vec4(eye, 0.0) + at * 0.1; });

static const char discs[] = GLSL(
    void main() { gl_FragColor = shade * (1.0 - distance(gl_PointCoord, vec2(0.5, 0.3))); });

static const char built_in_fragment[] = GLSL(
    uniform sampler2D image;
    void main() {
        float clear = clamp((gl_Fog.end - gl_FogFragCoord) * gl_Fog.scale, 0.0, 1.0);
        gl_FragColor = mix(gl_Fog.color, gl_Color * texture2D(image, gl_TexCoord[0].xy), clear);
    });
/* clang-format on */

static GLuint program;

static void prepare_attributes(uintptr_t base)
{
    const int stride = sizeof(struct vertex);
    set_attribute(POSITION, 3, stride, (void *)base);
    set_attribute(NORMAL, 3, stride, (void *)(base + offsetof(struct vertex, normal)));
    set_attribute(COORDINATES, 2, stride, (void *)(base + offsetof(struct vertex, coordinates)));
    glVertexAttribPointer(COLOR, 4, GL_UNSIGNED_BYTE, GL_TRUE, stride,
                          (void *)(base + offsetof(struct vertex, color)));
    glEnableVertexAttribArray(COLOR);
}

/* Colours in Direct3D's order, and positions in half floats. */
static void prepare_compact_attributes(void)
{
    static uint16_t positions[VERTICES][4];
    for (int i = 0; i < VERTICES; i++)
        for (int axis = 0; axis < 3; axis++)
            positions[i][axis] = float_to_half(grid.vertices[i].position[axis]);
    glVertexAttribPointer(COLOR, GL_BGRA, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(struct vertex),
                          (void *)offsetof(struct vertex, color));
    glBindBuffer(GL_ARRAY_BUFFER, 3);
    glBufferData(GL_ARRAY_BUFFER, sizeof positions, positions, GL_STATIC_DRAW);
    glVertexAttribPointer(POSITION, 3, GL_HALF_FLOAT, GL_FALSE, sizeof *positions, NULL);
}

static void prepare_built_in_state(void)
{
    grid_point_arrays(0);
    glEnableClientState(GL_NORMAL_ARRAY);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    make_lights(1, false);
    glEnable(GL_TEXTURE_2D);
    glEnable(GL_FOG);
    glFogi(GL_FOG_MODE, GL_LINEAR);
    glFogf(GL_FOG_END, 2000);
}

static void prepare(const struct row *row)
{
    const struct recipe *recipe = row->data;
    grid_make(recipe->shape, recipe->area ?: 10);
    make_texture(1, GL_RGBA8, recipe->built_in ? 256 : HEIGHTS);
    program = make_program(declarations, recipe->vertex, recipe->fragment);
    if (!recipe->client_arrays)
        grid_fill_buffers();
    if (recipe->built_in)
        prepare_built_in_state();
    else
        prepare_attributes(recipe->client_arrays ? (uintptr_t)grid.vertices : 0);
    if (recipe->compact)
        prepare_compact_attributes();
    /* ES has both always. */
    if (recipe->shape == POINTS && !context_is_es()) {
        glEnable(GL_VERTEX_PROGRAM_POINT_SIZE);
        glEnable(GL_POINT_SPRITE);
    }
    glEnable(GL_DEPTH_TEST);
}

/* Those that the program lacks have the location -1, which is ignored. */
static void set_frame_uniforms(int frame)
{
    float places[4][4], colors[4][4], bones[BONES][16] = {0};
    for (int i = 0; i < 4; i++) {
        memcpy(places[i], (float[]){150 * i - 200, 100 * swing(frame + i), 300, 30}, sizeof *places);
        memcpy(colors[i], (float[]){0.25F, 0.25F - 0.03F * i, 0.15F + 0.03F * i, 1}, sizeof *colors);
    }
    for (int i = 0; i < BONES; i++) {
        bones[i][0] = bones[i][5] = bones[i][10] = bones[i][15] = 1;
        bones[i][13] = 8 * swing(frame + 2 * i);
    }
    glUniform4fv(glGetUniformLocation(program, "places"), 4, *places);
    glUniform4fv(glGetUniformLocation(program, "colors"), 4, *colors);
    glUniformMatrix4fv(glGetUniformLocation(program, "bones"), BONES, GL_FALSE, *bones);
}

static void draw(const struct row *row, int frame)
{
    const struct recipe *recipe = row->data;
    float matrices[COPIES][16];
    clear_frame(frame, GL_DEPTH_BUFFER_BIT);
    set_frame_uniforms(frame);
    for (int i = 0; i < COPIES; i++)
        place_matrix(row, grid_placement(row, i, COPIES, frame), matrices[i]);
    if (recipe->instanced) {
        glUniformMatrix4fv(glGetUniformLocation(program, "matrices"), COPIES, GL_FALSE, *matrices);
        glDrawElementsInstancedARB(grid.mode, grid.index_count, GL_UNSIGNED_SHORT, NULL, COPIES);
        return;
    }
    for (int i = 0; i < COPIES; i++) {
        if (recipe->built_in)
            load_placement(grid_placement(row, i, COPIES, frame));
        else
            glUniformMatrix4fv(glGetUniformLocation(program, "matrix"), 1, GL_FALSE, matrices[i]);
        glDrawElements(grid.mode, grid.index_count, GL_UNSIGNED_SHORT,
                       recipe->client_arrays ? grid.indices : NULL);
    }
}

#define ROW(title, where, vertex_shader, ...)                                                                \
    {                                                                                                        \
        .name = (title), .prepare = prepare, .draw = draw, .apis = (where), .data = &(struct recipe)         \
        {                                                                                                    \
            .vertex = (vertex_shader), .fragment = __VA_ARGS__                                               \
        }                                                                                                    \
    }

const struct row vertex_shader_rows[] = {
    ROW("vertex-transform", GL_AND_ES, transform, plain),
    ROW("vertex-transform-tiny", GL_AND_ES, transform, plain, .area = 1),
    ROW("vertex-client-arrays", GL_AND_ES, transform, plain, .client_arrays = true),
    ROW("vertex-half-floats", GL_ALONE, transform, plain, .compact = true),
    ROW("vertex-lights", GL_AND_ES, lights, plain),
    ROW("vertex-skinning", GL_AND_ES, skinning, plain),
    ROW("vertex-texture", GL_AND_ES, height_map, plain),
    ROW("vertex-varyings", GL_AND_ES, many_varyings, all_varyings),
    ROW("vertex-lines", GL_AND_ES, transform, plain, .shape = LINES, .area = 50),
    ROW("vertex-points", GL_AND_ES, sized_points, discs, .shape = POINTS, .area = 50),
    ROW("vertex-instances", GL_ALONE, instances, plain, .instanced = true),
    ROW("mixed-vertex-shader", GL_ALONE, built_in_vertex, NULL, .built_in = true),
    ROW("mixed-fragment-shader", GL_ALONE, NULL, built_in_fragment, .built_in = true),
    ROW("mixed-built-in-state", GL_ALONE, built_in_vertex, built_in_fragment, .built_in = true),
    {0},
};
