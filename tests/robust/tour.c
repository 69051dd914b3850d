#include "robust/tour.h"

#include <GL/firefly.h>
#include <string.h>

enum { SIDE = 8, SHADOW_SIDE = 512 };

static const float triangle[][3] = {{-0.93F, -0.81F, 0.3F}, {0.77F, -0.63F, -1.7F}, {0.11F, 0.97F, 0.1F}};
static const char texels[SIDE * SIDE * 4] =
    "Any bytes at all make a picture, as long as they are the same ones.";

static uint8_t learnt[HARNESS_SIZE * HARNESS_SIZE * 4];

static void draw_triangle(GLenum mode)
{
    glRotatef(37.3F, 0.1F, 0.2F, 1);
    glBegin(mode);
    for (int i = 0; i < 3; i++) {
        glColor4ub(77 * i, 200 - 33 * i, 99, 170);
        glNormal3fv(triangle[2 - i]);
        glTexCoord3fv(triangle[i]);
        glVertex3fv(triangle[i]);
    }
    glEnd();
}

static void draw_textured(void)
{
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, GL_TRUE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glEnable(GL_TEXTURE_2D);
    draw_triangle(GL_TRIANGLES);
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 1, 1, 30, 30, 4, 4);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 4, 4, 2, 2, GL_RGB, GL_UNSIGNED_SHORT_5_6_5, texels);
    draw_triangle(GL_LINE_LOOP);
    glDisable(GL_TEXTURE_2D);
    glDeleteTextures(1, &texture);
}

static void draw_list(void)
{
    GLuint list = glGenLists(1);
    glNewList(list, GL_COMPILE);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glLightf(GL_LIGHT0, GL_SPOT_CUTOFF, 71.3F);
    draw_triangle(GL_POLYGON);
    glWindowPos2i(3, 5);
    glBitmap(SIDE, SIDE, 0, 0, 9.1F, 0, (const GLubyte *)texels);
    glEndList();
    glCallList(list);
    glDisable(GL_LIGHTING);
    glDeleteLists(list, 1);
}

static void draw_arrays(void)
{
    static const GLubyte indices[] = {2, 0, 1};
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(3, GL_FLOAT, 0, triangle);
    glDrawElements(GL_POINTS, 3, GL_UNSIGNED_BYTE, indices);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    if (glIsBuffer(buffer)) {
        glBufferData(GL_ARRAY_BUFFER, sizeof triangle, triangle, GL_STATIC_DRAW);
        glVertexPointer(3, GL_FLOAT, 0, NULL);
        glDrawArrays(GL_LINE_STRIP, 0, 3);
        glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof triangle[0], &triangle[0][1]);
        glDrawArrays(GL_LINES, 0, 2);
    }
    glDisableClientState(GL_VERTEX_ARRAY);
    glDeleteBuffers(1, &buffer);
}

static void draw_with_programs(void)
{
    static const GLenum targets[] = {GL_VERTEX_PROGRAM_ARB, GL_FRAGMENT_PROGRAM_ARB};
    static const char *const texts[] = {
        "!!ARBvp1.0 MUL result.position, vertex.position, {0.31, 0.47, 0.5, 1.0}; MOV result.color, "
        "vertex.color;"
        "END",
        "!!ARBfp1.0 TEMP t; MUL t, {0.7, 0.35, 1.1e-1, 1}, 1.3; MAD result.color, fragment.color, t, "
        "program.local[3]; END"};
    GLuint programs[2] = {0};
    glGenProgramsARB(2, programs);
    for (int i = 0; i < 2; i++) {
        glBindProgramARB(targets[i], programs[i]);
        glProgramStringARB(targets[i], GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(texts[i]), texts[i]);
        glProgramLocalParameter4fARB(targets[i], 3, 0.1F, 0.2F, 0.3F, 0);
        glEnable(targets[i]);
    }
    draw_triangle(GL_TRIANGLES);
    for (int i = 0; i < 2; i++)
        glDisable(targets[i]);
    glDeleteProgramsARB(2, programs);
}

static void draw_with_shaders(void)
{
    GLuint program = link_program(
        "#define SCALED(x) (x * scale)\n attribute vec4 position; uniform float scale; varying vec3 place;"
        "void main() { place = position.xyz; gl_Position = gl_ModelViewMatrix * vec4(SCALED(place), 1); }",
        "uniform samplerCube map; varying vec3 place; float fold(float x) { while (x > 0.25) x *= 0.7; "
        "return "
        "x; }"
        "void main() { gl_FragColor = textureCube(map, place) + fold(place.x); }");
    GLuint array_object = 0;
    glUseProgram(program);
    glUniform1f(glGetUniformLocation(program, "scale"), 0.4F);
    glObjectLabel(GL_PROGRAM, program, -1, "folds");
    draw_triangle(GL_TRIANGLES);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, triangle);
    glEnableVertexAttribArray(0);
    glDrawArraysInstanced(GL_LINE_LOOP, 0, 3, 2);
    glDisableVertexAttribArray(0);
    glGenVertexArrays(1, &array_object);
    glBindVertexArray(array_object);
    glDeleteVertexArrays(1, &array_object);
    glDeleteSync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
    glUseProgram(0);
    glDeleteProgram(program);
}

/* Two draw buffers, of which one is then sampled. */
static void draw_wide(void)
{
    static const GLenum formats[] = {GL_SRGB8_ALPHA8, GL_RGBA16F},
                        buffers[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    GLuint textures[2] = {0}, framebuffer = 0, sampler = 0;
    glGenTextures(2, textures);
    glGenFramebuffers(1, &framebuffer);
    glGenSamplers(1, &sampler);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int i = 0; i < 2; i++) {
        glBindTexture(GL_TEXTURE_2D, textures[i]);
        if (glIsTexture(textures[i]))
            glTexStorage2D(GL_TEXTURE_2D, 1, formats[i], HARNESS_SIZE, HARNESS_SIZE);
        glFramebufferTexture2D(GL_FRAMEBUFFER, buffers[i], GL_TEXTURE_2D, textures[i], 0);
    }
    glDrawBuffers(2, buffers);
    draw_triangle(GL_TRIANGLES);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glBindSampler(0, sampler);
    glEnable(GL_TEXTURE_2D);
    draw_triangle(GL_LINE_LOOP);
    glDisable(GL_TEXTURE_2D);
    glDeleteSamplers(1, &sampler);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteTextures(2, textures);
}

/* The second time, the map has been sampled, so its drawing is deferred. */
static void draw_shadow(void)
{
    GLuint texture = 0, framebuffer = 0;
    glGenTextures(1, &texture);
    glGenFramebuffers(1, &framebuffer);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, SHADOW_SIDE, SHADOW_SIDE, 0, GL_DEPTH_COMPONENT,
                 GL_FLOAT, NULL);
    for (int round = 0; round < 2; round++) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, texture, 0);
        glDrawBuffer(GL_NONE);
        glClear(GL_DEPTH_BUFFER_BIT);
        draw_triangle(GL_TRIANGLES);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glDrawBuffer(GL_BACK);
        glEnable(GL_TEXTURE_2D);
        draw_triangle(GL_LINES);
        glDisable(GL_TEXTURE_2D);
    }
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteTextures(1, &texture);
}

static void draw_object(void)
{
    for (int frame = 0; frame < 3; frame++) {
        glLoadIdentity();
        glScalef(0.3F, 0.3F, 0.5F);
        glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, 1);
        draw_triangle(GL_TRIANGLES);
        glEndObjFIREFLY();
    }
    glDeleteObjsFIREFLY(1, (GLuint[]){1});
}

static void draw_pixels(void)
{
    glDisable(GL_DEPTH_TEST);
    glWindowPos2i(50, 50);
    glDrawPixels(SIDE, SIDE, GL_BGRA, GL_UNSIGNED_BYTE, texels);
    glWindowPos2i(46, 47);
    glCopyPixels(50, 50, SIDE, SIDE, GL_COLOR);
    glAccum(GL_LOAD, 0.7F);
    glAccum(GL_RETURN, 1.3F);
    harness_swap();
}

static void ask_questions(void)
{
    GLuint query = 0, samples;
    float fed_back[64];
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    draw_triangle(GL_LINES);
    glEndQuery(GL_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    glDeleteQueries(1, &query);
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    glPushMatrix();
    glFeedbackBuffer(ARRAY_COUNT(fed_back), GL_3D_COLOR, fed_back);
    glRenderMode(GL_FEEDBACK);
    draw_triangle(GL_TRIANGLES);
    glRenderMode(GL_RENDER);
    glPopMatrix();
    glPopAttrib();
}

/* Running out of memory may show after an error that it caused. */
static void note_errors(struct tour *tour)
{
    for (GLenum error; (error = glGetError());)
        if (!tour->error || error == GL_OUT_OF_MEMORY)
            tour->error = error;
}

struct tour tour_draw(void)
{
    static void (*const stops[])(void) = {draw_textured,     draw_list,    draw_arrays, draw_with_programs,
                                          draw_with_shaders, draw_wide,    draw_shadow, draw_object,
                                          draw_pixels,       ask_questions};
    struct tour tour = {0};
    glLoadIdentity();
    glClearColor(0.3F, 0.1F, 0.7F, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    for (size_t i = 0; i < ARRAY_COUNT(stops); i++) {
        stops[i]();
        note_errors(&tour);
    }
    uint8_t pixels[sizeof learnt] = {0};
    glReadPixels(0, 0, HARNESS_SIZE, HARNESS_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    note_errors(&tour);
    tour.differs = memcmp(pixels, learnt, sizeof pixels) != 0;
    return tour;
}

void tour_learn(void)
{
    harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
    assert_int_equal(tour_draw().error, GL_NO_ERROR);
    glReadPixels(0, 0, HARNESS_SIZE, HARNESS_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, learnt);
    assert_int_not_equal(read_pixel(32, 32), read_pixel(0, 63));
    harness_close();
}
