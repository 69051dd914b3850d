#include "scene.h"

static void set_lighting(bool portable)
{
    float values[4];
    for (GLenum light = GL_LIGHT0; light < GL_LIGHT3; light++) {
        set_enabled(light, light == GL_LIGHT0 || one_in(2));
        for (GLenum name = GL_AMBIENT; name <= GL_SPECULAR; name++) {
            random_floats(values, 4, 0, name == GL_AMBIENT ? 0.2F : 1);
            glLightfv(light, name, values);
        }
        random_floats(values, 3, -4, 4);
        values[3] = one_in(2);
        glLightfv(light, GL_POSITION, values);
        glLightf(light, GL_LINEAR_ATTENUATION, one_in(2) ? random_float(0, 0.3F) : 0);
        glLightf(light, GL_SPOT_CUTOFF, values[3] != 0 && one_in(3) ? random_float(40, 90) : 180);
        glLightf(light, GL_SPOT_EXPONENT, random_float(0, 4));
    }
    /* Drawing from a colour array leaves the materials that followed it undefined, so all are set again. */
    glDisable(GL_COLOR_MATERIAL);
    for (GLenum face = GL_FRONT; face <= GL_BACK; face++) {
        const GLenum names[] = {GL_AMBIENT, GL_DIFFUSE, GL_SPECULAR, GL_EMISSION};
        for (size_t k = 0; k < ARRAY_COUNT(names); k++) {
            random_floats(values, 4, 0, names[k] == GL_EMISSION ? 0.2F : 1);
            glMaterialfv(face, names[k], values);
        }
        glMaterialf(face, GL_SHININESS, random_float(1, 40));
    }
    /* Mesa lights back faces wrongly when only their material follows the colour. */
    GLenum face = PICK(GL_FRONT, portable ? GL_FRONT : GL_BACK, GL_FRONT_AND_BACK);
    glColorMaterial(face, PICK(GL_DIFFUSE, GL_AMBIENT_AND_DIFFUSE, GL_SPECULAR));
    set_enabled(GL_COLOR_MATERIAL, one_in(2));
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, one_in(2));
    glLightModeli(GL_LIGHT_MODEL_LOCAL_VIEWER, one_in(2));
    glLightModeli(GL_LIGHT_MODEL_COLOR_CONTROL, (GLint)PICK(GL_SINGLE_COLOR, GL_SEPARATE_SPECULAR_COLOR));
}

static void set_fixed_vertex_state(bool portable)
{
    float values[4];
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    double nearest = one_in(4) ? 1.8 : 1.2, farthest = one_in(4) ? 2.6 : 9;
    (one_in(3) ? glOrtho : glFrustum)(-0.7, 0.7, -0.6, 0.6, nearest, farthest);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    for (GLenum plane = GL_CLIP_PLANE0; plane <= GL_CLIP_PLANE1; plane++) {
        random_floats(values, 3, -1, 1);
        glClipPlane(plane, (double[]){values[0], values[1], values[2] / 8, 0.5});
        set_enabled(plane, one_in(8));
    }
    glTranslatef(0, 0, -2.2F);
    random_floats(values, 4, -1, 1);
    glRotatef(values[3] * 50, values[0], values[1], values[2]);

    bool lit = one_in(3);
    set_enabled(GL_LIGHTING, lit);
    set_enabled(GL_NORMALIZE, one_in(2));
    if (lit)
        set_lighting(portable);
    glShadeModel(one_in(5) ? GL_FLAT : GL_SMOOTH);
    glPointSize(portable ? (float)random_int(1, 12) : random_float(0.5F, 12));
    glLineStipple(2, 0x3f15);

    const GLenum loose[] = {
        GL_POINT_SMOOTH, GL_LINE_SMOOTH,         GL_POLYGON_SMOOTH,          GL_LINE_STIPPLE,
        GL_POINT_SPRITE, GL_POLYGON_OFFSET_LINE, GL_SAMPLE_ALPHA_TO_COVERAGE};
    for (size_t i = 0; i < ARRAY_COUNT(loose); i++)
        set_enabled(loose[i], !portable && one_in(6));
    for (GLenum face = GL_FRONT; face <= GL_BACK; face++)
        glPolygonMode(face, !portable && one_in(6) ? PICK(GL_LINE, GL_POINT) : GL_FILL);
}

void scene_set_vertex_state(bool portable)
{
    set_enabled(GL_CULL_FACE, one_in(4));
    glFrontFace(PICK(GL_CW, GL_CCW));
    /* With multisampling, llvmpipe's values along a line are half a pixel out. */
    glLineWidth(one_in(2) || (portable && scene_is_multisampled()) ? 1
                : portable                                         ? (float)random_int(2, 5)
                                                                   : random_float(0.5F, 9));
    glPolygonOffset(random_float(-1, 1), 4);
    set_enabled(GL_POLYGON_OFFSET_FILL, one_in(6));
    if (!scene_is_es())
        set_fixed_vertex_state(portable);
}

static GLenum random_factor(void)
{
    return one_in(2)
               ? PICK(GL_ONE, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA)
               : PICK(GL_ZERO, GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR, GL_DST_COLOR, GL_ONE_MINUS_DST_COLOR,
                      GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA, GL_CONSTANT_COLOR, GL_ONE_MINUS_CONSTANT_ALPHA);
}

static void set_blending(void)
{
    float values[4];
    GLenum factors[4];
    for (int i = 0; i < 4; i++)
        factors[i] = i < 2 || one_in(6) ? random_factor() : factors[i - 2];
    set_enabled(GL_BLEND, one_in(2));
    glBlendFuncSeparate(factors[0], factors[1], factors[2], factors[3]);
    glBlendEquation(one_in(5) ? PICK(GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT) : GL_FUNC_ADD);
    if (!scene_is_es() && one_in(10))
        glBlendEquation(PICK(GL_MIN, GL_MAX));
    random_floats(values, 4, 0, 1);
    glBlendColor(values[0], values[1], values[2], values[3]);
    int mask = one_in(6) ? random_int(0, 15) : 15;
    glColorMask(mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3);
}

static void set_fixed_fragment_state(bool portable)
{
    float values[4];
    set_enabled(GL_ALPHA_TEST, one_in(5));
    /* With these references, it makes no difference whether alpha is rounded to 8 bits first. */
    if (one_in(2))
        glAlphaFunc(PICK(GL_LESS, GL_GEQUAL), 109.51F / 255);
    else
        glAlphaFunc(PICK(GL_LEQUAL, GL_GREATER), 110.49F / 255);
    set_enabled(GL_FOG, one_in(5));
    glFogi(GL_FOG_MODE, (GLint)PICK(GL_LINEAR, GL_EXP, GL_EXP2));
    random_floats(values, 4, 0, 1);
    glFogfv(GL_FOG_COLOR, values);
    glFogf(GL_FOG_DENSITY, values[3] / 2);
    glFogf(GL_FOG_END, 4);
    set_enabled(GL_COLOR_SUM, one_in(8));
    /* Mesa leaves out the clamp between the colour sum and fog. */
    GLint control;
    glGetIntegerv(GL_LIGHT_MODEL_COLOR_CONTROL, &control);
    if (portable && (glIsEnabled(GL_COLOR_SUM) || control == GL_SEPARATE_SPECULAR_COLOR))
        glDisable(GL_FOG);
    /* Logic turns a difference in the last bit into a large one. */
    set_enabled(GL_COLOR_LOGIC_OP, !portable && one_in(12));
    glLogicOp(random_int(GL_CLEAR, GL_SET));
}

void scene_set_fragment_state(bool portable)
{
    float values[4];
    set_enabled(GL_DEPTH_TEST, !one_in(4));
    glDepthFunc(one_in(4) ? PICK(GL_GREATER, GL_GEQUAL, GL_ALWAYS, GL_NOTEQUAL) : PICK(GL_LESS, GL_LEQUAL));
    glDepthMask(!one_in(4));

    GLenum operations[3];
    for (int i = 0; i < 3; i++)
        operations[i] = PICK(GL_KEEP, GL_KEEP, GL_ZERO, GL_REPLACE, GL_INCR, GL_DECR, GL_INVERT, GL_INCR_WRAP,
                             GL_DECR_WRAP);
    set_enabled(GL_STENCIL_TEST, one_in(4));
    GLenum func = random_int(GL_LESS, GL_ALWAYS);
    glStencilFunc(func, random_int(0, 2), 0xfb);
    glStencilOp(operations[0], operations[1], operations[2]);
    glStencilMask(one_in(3) ? 0x0e : 0xff);

    /* llvmpipe writes samples of the pixels to the left of the box, and below it. */
    set_enabled(GL_SCISSOR_TEST, one_in(6) && !(portable && scene_is_multisampled()));
    random_floats(values, 4, 0, 60);
    glScissor((int)values[0], (int)values[1], (int)values[2] + 40, (int)values[3] + 40);
    set_blending();
    if (!scene_is_es())
        set_fixed_fragment_state(portable);
}
