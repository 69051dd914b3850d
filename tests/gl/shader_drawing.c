/* Draws under GLSL programs: attributes, instances, and shaders among the rest of OpenGL. */
#include "gl/glsl.h"
#include "gl/objects.h"

static void either_stage_may_stay_fixed(UNUSED void **state)
{
    bind_texel(0, rgba(255, 255, 0, 255));
    glEnable(GL_TEXTURE_2D);
    use_program("void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color.bgra; gl_TexCoord[0] = "
                "vec4(1); }",
                NULL);
    glColor3f(1, 1, 0);
    glRectf(-1, -1, 1, 1);
    assert_all(green);
    use_program(NULL, "void main() { gl_FragColor = gl_Color.gbra * gl_TexCoord[1]; }");
    glMultiTexCoord3f(GL_TEXTURE1, 0, 1, 1);
    glRectf(-1, -1, 1, 1);
    assert_all(blue);
    glUseProgram(0);
    glColor3f(1, 0, 1);
    glRectf(-1, -1, 1, 1);
    assert_all(red);
}

static void a_shader_takes_the_place_of_an_assembly_program(UNUSED void **state)
{
    static const char text[] = "!!ARBfp1.0 MOV result.color, {1, 0, 0, 1}; END";
    glEnable(GL_FRAGMENT_PROGRAM_ARB);
    use_program(NULL, "void main() { gl_FragColor = vec4(0, 1, 0, 1); }");
    glRectf(-1, -1, 1, 1);
    assert_all(green);
    glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, sizeof(text) - 1, text);
    use_program(PLAIN_VERTEX, NULL);
    glRectf(-1, -1, 1, 1);
    assert_all(red);
}

static void draw_both_colors(bool from_arrays)
{
    static const float reds[4][4] = {{1}, {1}, {1}, {1}},
                       blues[4][4] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    if (from_arrays) {
        glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
        glColorPointer(4, GL_FLOAT, 0, reds);
        glEnableClientState(GL_COLOR_ARRAY);
        glVertexAttribPointer(3, 4, GL_FLOAT, GL_FALSE, 0, blues);
        glEnableVertexAttribArray(3);
        draw_square();
        glPopClientAttrib();
        return;
    }
    glBegin(GL_QUADS);
    for (int i = 0; i < 4; i++) {
        /* Alpha varies, so that both become part of the vertices. */
        glColor4f(1, 0, 0, (float)i);
        glVertexAttrib4f(3, 0, 0, 1, (float)i);
        glVertexAttrib2fv(0, square[i]);
    }
    glEnd();
}

/* Attribute 3 is the colour in assembly programs. */
static void generic_attributes_are_apart_from_conventional_ones(UNUSED void **state)
{
    GLuint program = link_program("attribute vec4 extra; void main() { gl_Position = gl_Vertex;"
                                  "gl_FrontColor = vec4(gl_Color.rgb * 0.2 + extra.rgb * 0.4, 1); }",
                                  NULL);
    glBindAttribLocation(program, 3, "extra");
    glLinkProgram(program);
    for (int from_arrays = 0; from_arrays < 2; from_arrays++) {
        glNewList(1, GL_COMPILE);
        draw_both_colors(from_arrays);
        glEndList();
        for (int round = 0; round < 4; round++) {
            glUseProgram(round / 2 ? program : 0);
            glClear(GL_COLOR_BUFFER_BIT);
            if (round % 2)
                glCallList(1);
            else
                draw_both_colors(from_arrays);
            assert_int_equal(read_pixel(9, 20) & 0xffffff,
                             round / 2 ? rgba(51, 0, 102, 0) : rgba(255, 0, 0, 0));
        }
    }
    glColor3f(0, 1, 0);
    glVertexAttrib3f(3, 1, 0, 0);
    draw_square();
    assert_all(rgba(102, 51, 0, 255));
}

static void instances_step_through_their_arrays(UNUSED void **state)
{
    enum { INSTANCES = HARNESS_SIZE * HARNESS_SIZE, DIVISOR = 3 };
    GLuint program = use_program(
        "#extension GL_ARB_draw_instanced : require\n attribute vec4 position, color;"
        "void main() { int row = gl_InstanceIDARB / 64; vec2 cell = vec2(gl_InstanceIDARB - 64 * row, row);"
        "gl_Position = vec4((cell + position.xy * 0.5 + 0.5) / 32.0 - 1.0, 0, 1); gl_FrontColor = color; }",
        NULL);
    static uint32_t colors[INSTANCES / DIVISOR + 1];
    for (size_t i = 0; i < ARRAY_COUNT(colors); i++)
        colors[i] = random_bits();
    GLint color = glGetAttribLocation(program, "color");
    glVertexAttribPointer(color, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, colors);
    glVertexAttribDivisor(color, DIVISOR);
    glEnableVertexAttribArray(color);
    draw_square();
    assert_pixel(0, 0, colors[0]);

    static const GLubyte indices[] = {1, 2, 3, 1, 3, 4};
    glDrawElementsInstancedBaseVertex(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, indices, INSTANCES, -1);
    uint32_t *pixels = read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
    for (int i = 0; i < INSTANCES; i++)
        assert_int_equal(pixels[i], colors[i / DIVISOR]);
    free(pixels);

    /* Instances past the end of a buffer are dropped. */
    glClear(GL_COLOR_BUFFER_BIT);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof(*colors), colors, GL_STATIC_DRAW);
    glVertexAttribPointer(color, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, NULL);
    glDrawArraysInstanced(GL_QUADS, 0, 4, INT32_MAX);
    assert_pixel(DIVISOR - 1, 0, colors[0]);
    assert_pixel(DIVISOR, 0, 0);
    glNewList(1, GL_COMPILE);
    assert_refused(glDrawArraysInstanced(GL_QUADS, 0, 4, 1), GL_INVALID_OPERATION);
    glEndList();
}

static void clip_planes_use_the_clip_vertex(UNUSED void **state)
{
    use_program("void main() { gl_Position = gl_Vertex; gl_ClipVertex = gl_Vertex.yxzw; gl_FrontColor = "
                "vec4(0, 1, 0, 1); }",
                NULL);
    glClipPlane(GL_CLIP_PLANE2, (double[]){1, 0, 0, 0});
    glEnable(GL_CLIP_PLANE2);
    glMatrixMode(GL_PROJECTION);
    glScalef(-1, -1, 1);
    glRectf(-1, -1, 1, 1);
    assert_rect(0, 0, HARNESS_SIZE, 32, 0);
    assert_rect(0, 32, HARNESS_SIZE, 32, green);
}

static void feedback_and_the_raster_position_run_the_shader(UNUSED void **state)
{
    use_program("void main() { gl_Position = gl_Vertex + vec4(0.5, 0, 0, 0); }", NULL);
    float values[4];
    glRasterPos2f(0, 0);
    glGetFloatv(GL_CURRENT_RASTER_POSITION, values);
    assert_true(values[0] == 48 && values[1] == 32);
    glFeedbackBuffer(4, GL_2D, values);
    glRenderMode(GL_FEEDBACK);
    glBegin(GL_POINTS);
    glVertex2f(-1, 0);
    glEnd();
    assert_int_equal(glRenderMode(GL_RENDER), 3);
    assert_true(values[1] == 16);
}

static void a_static_object_is_reused_until_a_uniform_changes(UNUSED void **state)
{
    GLuint program = use_program(PLAIN_VERTEX, UNIFORM_FRAGMENT);
    glEnable(GL_DEPTH_TEST);
    for (int frame = 0; frame < 10; frame++) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glUniform4f(glGetUniformLocation(program, "color"), frame < 5, frame >= 5, 0, 1);
        glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, 1);
        draw_square();
        glEndObjFIREFLY();
        glHaltFIREFLY();
        assert_all(frame < 5 ? red : green);
        if (frame % 5 != 1)
            assert_int_equal(object_integer(1, GL_OBJ_OUTCOME_FIREFLY) == GL_REUSED_FIREFLY, frame % 5 > 1);
        harness_swap();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(either_stage_may_stay_fixed),
        GL_TEST(a_shader_takes_the_place_of_an_assembly_program),
        GL_TEST(generic_attributes_are_apart_from_conventional_ones),
        GL_TEST(instances_step_through_their_arrays),
        GL_TEST(clip_planes_use_the_clip_vertex),
        GL_TEST(feedback_and_the_raster_position_run_the_shader),
        GL_TEST(a_static_object_is_reused_until_a_uniform_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
