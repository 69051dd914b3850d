/* A shadow map, drawn and then sampled as a real program would. */
#include "scene.h"

#include <string.h>

enum { MAP_NAME = 100 };

static void reset_state(void)
{
    const GLenum capabilities[] = {GL_VERTEX_PROGRAM_ARB,
                                   GL_FRAGMENT_PROGRAM_ARB,
                                   GL_ALPHA_TEST,
                                   GL_STENCIL_TEST,
                                   GL_SCISSOR_TEST,
                                   GL_CULL_FACE,
                                   GL_LIGHTING,
                                   GL_FOG,
                                   GL_POLYGON_SMOOTH,
                                   GL_CLIP_PLANE0,
                                   GL_CLIP_PLANE1,
                                   GL_COLOR_LOGIC_OP,
                                   GL_SAMPLE_ALPHA_TO_COVERAGE};
    for (size_t i = 0; i < ARRAY_COUNT(capabilities); i++)
        glDisable(capabilities[i]);
    for (int unit = SCENE_UNITS - 1; unit >= 0; unit--) {
        glActiveTexture(GL_TEXTURE0 + unit);
        for (int k = 0; k < SCENE_TARGETS; k++)
            glDisable(scene_targets[k]);
    }
    glDisable(GL_TEXTURE_GEN_S);
    glDisable(GL_TEXTURE_GEN_T);
    for (GLenum matrix = GL_TEXTURE; matrix >= GL_MODELVIEW; matrix--) {
        glMatrixMode(matrix);
        glLoadIdentity();
    }
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    glColorMask(true, true, true, true);
    glDepthMask(true);
    glDepthFunc(GL_LESS);
}

static float floor_depth(float x, float y) { return 0.4F + 0.2F * x - 0.1F * y; }

static void draw_casters(void)
{
    glEnable(GL_DEPTH_TEST);
    glClearDepth(1);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(random_float(0, 3), 8);
    glBegin(GL_QUADS);
    for (int corner = 0; corner < 4; corner++) {
        float x = (corner + 1) & 2 ? 0.95F : -0.9F, y = corner & 2 ? 0.9F : -0.95F;
        glVertex3f(x, y, floor_depth(x, y));
    }
    glEnd();
    glBegin(GL_TRIANGLES);
    for (int count = random_int(3, 80); count; count--) {
        float middle[3], offset[3], size = one_in(8) ? 0.4F : 0.06F;
        random_floats(middle, 3, -0.9F, 0.7F);
        for (int corner = 0; corner < 3; corner++) {
            random_floats(offset, 3, -size, size);
            glVertex3f(middle[0] + offset[0], middle[1] + offset[1], middle[2] + offset[2]);
        }
    }
    glEnd();
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDisable(GL_DEPTH_TEST);
}

static void draw_map(void)
{
    GLint viewport[4], before;
    GLuint framebuffer;
    glGetIntegerv(GL_VIEWPORT, viewport);
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &before);
    int width = (int)PICK(640, 1024, 900), height = (int)PICK(640, 777);
    glBindTexture(GL_TEXTURE_2D, MAP_NAME);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, width, height, 0, GL_DEPTH_COMPONENT,
                 GL_UNSIGNED_INT, NULL);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, MAP_NAME, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    glViewport(0, 0, width, height);
    draw_casters();
    glBindFramebuffer(GL_FRAMEBUFFER, before);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
}

/* From near enough that the map is magnified, to so far that few of its texels are read. */
static void draw_floor(void)
{
    float span = (float)PICK(3, 20, 110) / 100, tilt = random_float(-0.4F, 0.4F), middle[2];
    random_floats(middle, 2, -0.5F, 0.5F);
    glColor4f(1, 0.9F, 0.8F, 0.6F);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        float u = corner & 1 ? 1 : -1, v = corner & 2 ? 1 : -1, x = middle[0] + span * u,
              y = middle[1] + span * v;
        glTexCoord3f(0.5F + x / 2, 0.5F + y / 2, 0.5F + floor_depth(x, y) / 2);
        glVertex4f(u, v, 0, 1 + tilt * (u + v));
    }
    glEnd();
}

void scene_draw_shadows(bool with_program)
{
    static const char program[] = "!!ARBfp1.0 OPTION ARB_fragment_program_shadow; TEMP t;"
                                  "TXP t, fragment.texcoord[0], texture[0], SHADOW2D;"
                                  "MUL result.color, t, fragment.color; END";
    reset_state();
    draw_map();
    GLint filter = (GLint)PICK(GL_NEAREST, GL_LINEAR, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    GLint wrap = (GLint)PICK(GL_CLAMP_TO_EDGE, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER, GL_REPEAT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap);
    scene_set_comparison(GL_TEXTURE_2D, with_program || !one_in(6));
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_MODULATE);
    glEnable(GL_TEXTURE_2D);
    glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(program),
                       program);
    set_enabled(GL_FRAGMENT_PROGRAM_ARB, with_program);
    /* The scene shows through. */
    glEnable(GL_BLEND);
    glBlendEquation(GL_FUNC_ADD);
    glBlendColor(0, 0, 0, 0.5F);
    glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA);
    draw_floor();
}
