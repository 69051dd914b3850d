/* Shadow mapping: the grid is drawn into a depth texture, and a shader darkens a floor where that is nearer.
 */
#include "grid.h"

enum { MAP_SIZE = 2048, COPIES = 8 };

struct shadows {
    const char *fragment;
    GLenum format;
    bool compared; /* by the sampler, and not by the shader */
};

/* clang-format off */
static const char vertex_shader[] = GLSL(
    attribute vec4 position;
    uniform mat4 matrix;
    void main() { gl_Position = matrix * position; at = vec3(position.xy * 0.5 + 0.5, 0.99); });

static const char by_sampler[] = GLSL(
    uniform sampler2DShadow map;
    void main() { gl_FragColor = vec4(at * (0.4 + 0.6 * shadow2D(map, at).r), 1.0); });

static const char by_shader[] = GLSL(
    uniform sampler2D map;
    void main() { gl_FragColor = vec4(at * (0.4 + 0.6 * step(at.z, texture2D(map, at.xy).r)), 1.0); });
/* clang-format on */

static GLuint framebuffer, caster, receiver;

static void prepare(const struct row *row)
{
    const struct shadows *shadows = row->data;
    grid_make(TRIANGLES, 10);
    glBindTexture(GL_TEXTURE_2D, 1);
    define_image(0, shadows->format, MAP_SIZE, MAP_SIZE, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, shadows->compared ? GL_LINEAR : GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, shadows->compared ? GL_LINEAR : GL_NEAREST);
    if (shadows->compared)
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_R_TO_TEXTURE);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, 1, 0);
    if (!context_is_es()) {
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
    }
    caster = make_program("varying vec3 at;", vertex_shader, GLSL(void main() { gl_FragColor = vec4(1.0); }));
    receiver = make_program("varying vec3 at;", vertex_shader, shadows->fragment);
    glUniformMatrix4fv(glGetUniformLocation(receiver, "matrix"), 1, GL_FALSE,
                       (float[16]){[0] = 1, [5] = 1, [10] = 1, [15] = 1});
}

static void draw(const struct row *row, int frame)
{
    static const struct row light = {.width = DEFAULT_WIDTH, .height = DEFAULT_HEIGHT};
    static const float floor[4][2] = {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, MAP_SIZE, MAP_SIZE);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glUseProgram(caster);
    set_attribute(POSITION, 3, sizeof(struct vertex), grid.vertices);
    for (int i = 0; i < COPIES; i++) {
        float matrix[16];
        place_matrix(&light, grid_placement(&light, i, COPIES, frame), matrix);
        glUniformMatrix4fv(glGetUniformLocation(caster, "matrix"), 1, GL_FALSE, matrix);
        glDrawElements(grid.mode, grid.index_count, GL_UNSIGNED_SHORT, grid.indices);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, row->width, row->height);
    glDisable(GL_DEPTH_TEST);
    glUseProgram(receiver);
    set_attribute(POSITION, 2, 0, floor);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

#define ROW(title, where, size, ...)                                                                         \
    {                                                                                                        \
        .name = (title), .prepare = prepare, .draw = draw, .apis = (where), .width = (size),                 \
        .height = (size), .data = &(struct shadows)                                                          \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

const struct row shadow_rows[] = {
    ROW("shadow-map", GL_ALONE, 0, by_sampler, GL_DEPTH_COMPONENT24, true),
    ROW("shadow-map-float", GL_ALONE, 0, by_sampler, GL_DEPTH_COMPONENT32F, true),
    ROW("shadow-map-by-shader", GL_AND_ES, 0, by_shader, GL_DEPTH_COMPONENT24, false),
    /* As a simulator's camera has: few of the map's texels are ever sampled. */
    ROW("shadow-map-84x84", GL_ALONE, 84, by_sampler, GL_DEPTH_COMPONENT24, true),
    {0},
};
