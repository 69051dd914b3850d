#include "robust/hostile.h"

#include "robust/hostile_values.h"

#include <GL/firefly.h>
#include <xxhash.h>

enum { WIDTH = 70, HEIGHT = 66 };

const uint8_t *next_byte, *end_byte;
float memory[MEMORY_FLOATS], results[MEMORY_FLOATS];

static void toggle(void)
{
    set_enabled(ENUM(GL_DEPTH_TEST, GL_STENCIL_TEST, GL_SCISSOR_TEST, GL_BLEND, GL_ALPHA_TEST, GL_FOG,
                     GL_LIGHTING, GL_LIGHT0, GL_LIGHT7, GL_CULL_FACE, GL_CLIP_PLANE0, GL_CLIP_PLANE5,
                     GL_POINT_SMOOTH, GL_LINE_SMOOTH, GL_POLYGON_SMOOTH, GL_LINE_STIPPLE, GL_POLYGON_STIPPLE,
                     GL_POINT_SPRITE, GL_POLYGON_OFFSET_FILL, GL_POLYGON_OFFSET_LINE, GL_POLYGON_OFFSET_POINT,
                     GL_TEXTURE_1D, GL_TEXTURE_2D, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP, GL_TEXTURE_RECTANGLE,
                     GL_TEXTURE_GEN_S, GL_TEXTURE_GEN_Q, GL_MULTISAMPLE, GL_SAMPLE_COVERAGE,
                     GL_RESCALE_NORMAL, GL_VERTEX_PROGRAM_ARB, GL_FRAGMENT_PROGRAM_ARB,
                     GL_VERTEX_PROGRAM_POINT_SIZE, GL_VERTEX_PROGRAM_TWO_SIDE, GL_AUTO_NORMAL,
                     GL_COLOR_MATERIAL, GL_COLOR_SUM, GL_DEPTH_CLAMP, GL_FRAMEBUFFER_SRGB),
                below(4));
}

static void change_transform(void)
{
    switch (below(12)) {
    case 0: glMatrixMode(ENUM(GL_MODELVIEW, GL_PROJECTION, GL_TEXTURE)); break;
    case 1: glLoadMatrixf(reals(16)); break;
    case 2: glScalef(real(), real(), real()); break;
    case 3: glRotatef(real(), real(), real(), real()); break;
    case 4: glFrustum(real(), real(), real(), real(), real(), flag() ? real() : DBL_MAX); break;
    case 5: glClipPlane(GL_CLIP_PLANE0 + below(7), (double[]){real(), real(), real(), real()}); break;
    case 6: glViewport(integer(), integer(), integer(), integer()); break;
    case 7: glScissor(integer(), integer(), integer(), integer()); break;
    case 8: glDepthRange(real(), real()); break;
    case 9: glViewport(0, 0, WIDTH, HEIGHT); break;
    default: glLoadIdentity();
    }
}

static void change_numbers(void)
{
    GLenum face = ENUM(GL_FRONT, GL_BACK, GL_FRONT_AND_BACK);
    switch (below(24)) {
    case 0: glPointSize(real()); break;
    case 1: glLineWidth(real()); break;
    case 2: glLineStipple(integer(), byte() * 257); break;
    case 3: glPolygonOffset(real(), real()); break;
    case 4: glPolygonMode(face, ENUM(GL_POINT, GL_LINE, GL_FILL)); break;
    case 5: glPointParameterfv(GL_POINT_SIZE_MIN + below(4), reals(3)); break;
    case 6: glLightfv(GL_LIGHT0 + 7 * flag(), GL_AMBIENT + below(11), reals(4)); break;
    case 7: glMaterialfv(face, ENUM(GL_DIFFUSE, GL_SPECULAR, GL_EMISSION, GL_SHININESS), reals(4)); break;
    case 8: glFogfv(GL_FOG_INDEX + below(6), reals(4)); break;
    case 9: glAlphaFunc(GL_NEVER + below(9), real()); break;
    case 10: glStencilFunc(GL_NEVER + below(9), integer(), integer()); break;
    case 11: glSampleCoverage(real(), flag()); break;
    case 12: glBlendColor(real(), real(), real(), real()); break;
    case 13: glPixelZoom(real(), real()); break;
    case 14: glClearColor(real(), real(), real(), real()); break;
    case 15: glClearDepth(real()); break;
    case 16: glStencilFuncSeparate(face, GL_NEVER + below(9), integer(), integer()); break;
    case 17: glClipControl(GL_LOWER_LEFT + flag(), GL_NEGATIVE_ONE_TO_ONE + below(3)); break;
    case 18: glClampColor(GL_CLAMP_VERTEX_COLOR + below(3), ENUM(GL_TRUE, GL_FALSE, GL_FIXED_ONLY)); break;
    case 19: glStencilOpSeparate(face, GL_KEEP + below(5), GL_INVERT, GL_INCR_WRAP + flag()); break;
    case 20: glStencilMaskSeparate(face, integer()); break;
    case 21: glDepthRangef(real(), real()); break;
    case 22: glClearDepthf(real()); break;
    default: glTexGenfv(GL_S + below(4), GL_OBJECT_PLANE + flag(), reals(4));
    }
}

static GLenum color_format(void)
{
    return ENUM(GL_RGBA, GL_RGBA, GL_RGBA8, GL_RGB8, GL_INTENSITY8, GL_RG8, GL_SRGB8_ALPHA8, GL_RGBA16,
                GL_R16F, GL_RGBA16F, GL_RG32F, GL_RGBA32F);
}

static void define_texture(GLenum target)
{
    bool depth = !below(4);
    GLint internal = depth ? ANY(GLint, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT32F) : (GLint)color_format();
    GLenum format = depth ? GL_DEPTH_COMPONENT : GL_RGBA;
    int border = !below(5), width = side(), height = side();
    glTexParameteri(target, GL_GENERATE_MIPMAP, below(4) != 0);
    if (target == GL_TEXTURE_1D)
        glTexImage1D(target, 0, internal, width, border, format, GL_FLOAT, memory);
    else if (target == GL_TEXTURE_3D)
        glTexImage3D(target, 0, internal, width, below(9), below(9), border, format, GL_FLOAT, memory);
    else if (target != GL_TEXTURE_CUBE_MAP)
        glTexImage2D(target, 0, internal, width, height, border, format, GL_FLOAT, flag() ? memory : NULL);
    for (GLenum face = 0; target == GL_TEXTURE_CUBE_MAP && face < 6; face++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, internal, width % 9, width % 9, border, format,
                     GL_FLOAT, memory);
    glEnable(target);
}

static void define_storage(GLenum target)
{
    GLenum format = flag() ? color_format() : ENUM(GL_DEPTH24_STENCIL8, GL_COMPRESSED_SRGB_S3TC_DXT1_EXT);
    int levels = flag() ? 1 + below(4) : integer(), width = side(), height = flag() ? width : side();
    if (target == GL_TEXTURE_1D)
        glTexStorage1D(target, levels, format, width);
    else if (target == GL_TEXTURE_3D)
        glTexStorage3D(target, levels, format, width, below(9), below(9));
    else
        glTexStorage2D(target, levels, format, width, height);
    glTexSubImage2D(target, below(2), 0, 0, below(9), below(9), ENUM(GL_RGBA, GL_RG), GL_HALF_FLOAT,
                    reals(8));
    glEnable(target);
}

/* Texels that need no conversion, which take paths of their own. */
static void upload_bytes(GLenum target)
{
    GLenum format = ENUM(GL_RGBA, GL_BGRA, GL_RGB, GL_LUMINANCE, GL_LUMINANCE_ALPHA, GL_ALPHA);
    int level = !below(4), width = below(MAX_SIDE), height = below(MAX_SIDE);
    if (flag())
        glTexImage2D(target, level, format == GL_BGRA ? GL_RGBA : (GLint)format, width, height, 0, format,
                     GL_UNSIGNED_BYTE, memory);
    else
        glTexSubImage2D(target, level, integer(), integer(), width, height, format, GL_UNSIGNED_BYTE, memory);
    glEnable(target);
}

static void upload_blocks(GLenum target)
{
    int kind = below(4), level = !below(4), width = below(MAX_SIDE), height = below(MAX_SIDE);
    GLenum format = GL_COMPRESSED_RGB_S3TC_DXT1_EXT + kind;
    int size = DIVIDE_UP(width, 4) * DIVIDE_UP(height, 4) * (kind < 2 ? 8 : 16);
    if (flag())
        glCompressedTexImage2D(target, level, format, width, height, 0, size, reals(4));
    else
        glCompressedTexSubImage2D(target, level, 4 * below(4), integer(), width, height, format, size,
                                  memory);
    glEnable(target);
}

static void change_sampler(void)
{
    GLuint name = object();
    if (!glIsSampler(name))
        glGenSamplers(1, &name);
    glSamplerParameteri(name, GL_TEXTURE_MIN_FILTER,
                        flag() ? GL_LINEAR : GL_NEAREST_MIPMAP_NEAREST + below(4));
    glSamplerParameterfv(name, ENUM(GL_TEXTURE_MIN_LOD, GL_TEXTURE_LOD_BIAS, GL_TEXTURE_BORDER_COLOR),
                         reals(4));
    glGetSamplerParameteriv(name, ENUM(GL_TEXTURE_MIN_LOD, GL_TEXTURE_BORDER_COLOR), (GLint *)results);
    glBindSampler(ANY(GLuint, 0, 0, 1, 16), name);
    if (flag())
        glDeleteSamplers(1, &name);
}

static void change_texture(void)
{
    GLenum target = ENUM(GL_TEXTURE_2D, GL_TEXTURE_2D, GL_TEXTURE_1D, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP,
                         GL_TEXTURE_RECTANGLE);
    switch (below(20)) {
    case 0: glActiveTexture(GL_TEXTURE0 + ANY(int, 0, 0, 0, 1, 7, 15, 16)); break;
    case 1: glBindTexture(target, object()); break;
    case 2: glDeleteTextures(1, (GLuint[]){object()}); break;
    case 3:
        glTexParameterfv(target,
                         ENUM(GL_TEXTURE_MIN_LOD, GL_TEXTURE_MAX_LOD, GL_TEXTURE_LOD_BIAS,
                              GL_TEXTURE_BASE_LEVEL, GL_TEXTURE_MAX_LEVEL, GL_TEXTURE_MAX_ANISOTROPY_EXT,
                              GL_TEXTURE_BORDER_COLOR),
                         reals(4));
        break;
    case 4:
        glTexParameteri(
            target, ENUM(GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R),
            ANY(GLint, GL_REPEAT, GL_CLAMP, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER, GL_MIRRORED_REPEAT));
        break;
    case 5:
        glTexParameteri(target, GL_TEXTURE_MAG_FILTER + flag(),
                        flag() ? GL_NEAREST + flag() : GL_NEAREST_MIPMAP_NEAREST + below(4));
        break;
    case 6: glTexParameteri(target, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_R_TO_TEXTURE); break;
    case 7: glTexEnvi(GL_POINT_SPRITE, GL_COORD_REPLACE, flag()); break;
    case 8:
        glCopyTexImage2D(target, below(2), color_format(), integer(), integer(), side(), side(), flag());
        break;
    case 9:
        glCopyTexSubImage2D(target, 0, integer(), integer(), integer(), integer(), integer(), integer());
        break;
    case 10:
        glTexSubImage2D(target, 0, integer(), integer(), side(), side(), GL_RGBA, GL_FLOAT, memory);
        break;
    case 11: upload_bytes(target); break;
    case 12: upload_blocks(target); break;
    case 13: change_sampler(); break;
    case 14: define_storage(target); break;
    case 15:
        glTexParameteri(target, GL_TEXTURE_SWIZZLE_R + below(4), (GLint)ENUM(GL_ALPHA, GL_RED, GL_ONE));
        break;
    case 16: glGenerateMipmap(target); break;
    default: define_texture(target);
    }
}

/* Attaching at random seldom makes a complete framebuffer. */
static void bind_several_targets(void)
{
    int samples = below(4) ? 0 : 4, width = 1 + below(MAX_SIDE);
    GLenum buffers[OBJECTS];
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    for (GLuint i = 0; i < OBJECTS; i++) {
        GLenum format = color_format();
        glBindRenderbuffer(GL_RENDERBUFFER, 1 + i);
        glRenderbufferStorage(GL_RENDERBUFFER, format, width, HEIGHT);
        if (samples)
            glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, width, HEIGHT);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i, GL_RENDERBUFFER,
                                  1 + below(OBJECTS));
        buffers[i] = ENUM(GL_COLOR_ATTACHMENT0 + i, GL_COLOR_ATTACHMENT0 + i, GL_NONE);
    }
    glDrawBuffers(below(OBJECTS + 2) - 1, buffers);
}

static void change_framebuffer(void)
{
    GLenum point = ENUM(GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1, GL_DEPTH_ATTACHMENT,
                        GL_STENCIL_ATTACHMENT);
    GLuint name = object();
    switch (below(11)) {
    case 0: glBindFramebufferEXT(ENUM(GL_FRAMEBUFFER, GL_READ_FRAMEBUFFER), name % 2); break;
    case 1: glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_2D, name, below(2)); break;
    case 2:
        glBindRenderbufferEXT(GL_RENDERBUFFER, name);
        glRenderbufferStorageMultisample(
            GL_RENDERBUFFER, flag() * below(6),
            point <= GL_COLOR_ATTACHMENT1 ? color_format() : ENUM(GL_DEPTH24_STENCIL8, GL_DEPTH32F_STENCIL8),
            side(), side());
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, name);
        break;
    case 3: glDeleteRenderbuffers(1, &name); break;
    case 4: glDrawBuffer(ENUM(GL_NONE, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK, GL_COLOR_ATTACHMENT0)); break;
    case 5: glReadBuffer(ENUM(GL_NONE, GL_FRONT, GL_BACK, GL_COLOR_ATTACHMENT0)); break;
    case 6: harness_swap(); break;
    case 7: bind_several_targets(); break;
    case 8:
        glDrawBuffers(2, (GLenum[]){ENUM(GL_BACK_LEFT, GL_NONE, point), ENUM(GL_FRONT_LEFT, point)});
        break;
    case 9:
        ((PFNGLINVALIDATEFRAMEBUFFERPROC)gl_get_proc_address("glDiscardFramebufferEXT"))(
            GL_FRAMEBUFFER, below(3) - 1, &point);
        break;
    default:
        glClear(ENUM(GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT, GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT));
    }
}

static void move_pixels(void)
{
    GLenum format = ENUM(GL_RGBA, GL_DEPTH_COMPONENT, GL_STENCIL_INDEX);
    switch (below(8)) {
    case 0: glRasterPos4fv(reals(4)); break;
    case 1: glWindowPos3fv(reals(3)); break;
    case 2:
        glBitmap(below(MAX_SIDE), below(MAX_SIDE), real(), real(), real(), real(), (GLubyte *)memory);
        break;
    case 3: glDrawPixels(below(MAX_SIDE), below(MAX_SIDE), format, GL_FLOAT, memory); break;
    case 4: glCopyPixels(integer(), integer(), integer(), integer(), GL_COLOR + below(4)); break;
    case 5:
        glReadPixels(integer(), integer(), below(MAX_SIDE), below(MAX_SIDE), format, GL_FLOAT, results);
        break;
    case 6: glAccum(GL_ACCUM + below(6), real()); break;
    default:
        glBlitFramebuffer(integer(), integer(), integer(), integer(), integer(), integer(), integer(),
                          integer(), ENUM(GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT), GL_NEAREST + flag());
    }
}

static void draw_immediately(void)
{
    glBegin(below(GL_POLYGON + 2));
    for (int count = below(9); count; count--) {
        switch (below(6)) {
        case 0: glColor4fv(reals(4)); break;
        case 1: glNormal3fv(reals(3)); break;
        case 2: glMultiTexCoord4fv(GL_TEXTURE0 + ANY(int, 1, 7, 8), reals(4)); break;
        case 3: glEdgeFlag(flag()); break;
        default: glTexCoord4fv(reals(4));
        }
        if (flag())
            glVertex3f(tame(), tame(), tame() / 2);
        else
            glVertex4fv(reals(4));
    }
    glEnd();
}

static const void *offset(void) { return (const void *)(intptr_t)integer(); }

/* Every array is in a buffer object, so no index or offset can be the program's fault. */
static void draw_from_buffers(void)
{
    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 1 + flag());
    if (flag())
        glBufferData(GL_ARRAY_BUFFER, 8 * (GLsizeiptr)byte(), reals(24), GL_STREAM_DRAW);
    if (flag())
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, below(MAX_SIDE), memory, GL_STREAM_DRAW);
    glBufferSubData(GL_ARRAY_BUFFER, integer(), below(16), memory);
    glInterleavedArrays(GL_V2F + below(14), flag() ? 0 : below(MAX_SIDE), flag() ? NULL : offset());
    if (flag())
        glVertexPointer(2 + below(3), ENUM(GL_SHORT, GL_INT, GL_FLOAT, GL_DOUBLE), integer(), offset());
    for (GLenum unit = 0; unit < SCENE_UNITS; unit++) {
        glClientActiveTexture(GL_TEXTURE0 + unit);
        glTexCoordPointer(2, GL_FLOAT, 0, NULL);
    }
    if (flag())
        glDrawArrays(below(GL_POLYGON + 1), integer(), integer());
    else
        glDrawElements(below(GL_POLYGON + 1), integer(), GL_UNSIGNED_BYTE + 2 * below(3), offset());
    glPopClientAttrib();
}

static void draw_instances(void)
{
    GLuint array_object = 0, index = below(3);
    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    glGenVertexArrays(1, &array_object);
    glBindVertexArray(array_object);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
    glBufferData(GL_ARRAY_BUFFER, 8 * (GLsizeiptr)byte(), reals(24), GL_STREAM_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, 8, (GLubyte[]){0, 1, 2, 0, byte(), 0, 3, byte()}, GL_STREAM_DRAW);
    glVertexPointer(3, GL_FLOAT, 0, NULL);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexAttribPointer(index, ANY(GLint, 1, 3, 4, GL_BGRA),
                          ENUM(GL_UNSIGNED_BYTE, GL_SHORT, GL_HALF_FLOAT, GL_FIXED, GL_FLOAT), flag(),
                          flag() ? 0 : integer(), flag() ? NULL : offset());
    glVertexAttribDivisor(index, flag() ? 0 : integer());
    glEnableVertexAttribArray(index);
    GLenum mode = below(GL_POLYGON + 1), type = GL_UNSIGNED_BYTE + 2 * flag();
    GLint count = below(9), instances = below(6) - 1, base = (GLint)(integer() - 8U);
    switch (below(6)) {
    case 0: glDrawElementsInstancedBaseVertex(mode, count, type, NULL, instances, base); break;
    case 1: glDrawArraysInstanced(mode, base, count, instances); break;
    case 2: glDrawElementsBaseVertex(mode, count, type, NULL, base); break;
    case 3: glDrawRangeElementsBaseVertex(mode, integer(), integer(), count, type, NULL, base); break;
    case 4:
        glMultiDrawElementsBaseVertex(mode, (GLsizei[]){count, integer()}, type,
                                      (const void *[]){NULL, offset()}, 2, (GLint[]){0, base});
        break;
    default: glDrawElements(mode, count, type, NULL);
    }
    glGetVertexAttribiv(index, GL_CURRENT_VERTEX_ATTRIB, (GLint *)results);
    glDeleteVertexArrays(1, &array_object);
    glPopClientAttrib();
}

static void stream_buffers(void)
{
    glBindBuffer(GL_COPY_READ_BUFFER, object());
    glBindBuffer(GL_COPY_WRITE_BUFFER, object());
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, integer(), integer(), integer());
    /* What is invalidated is undefined until it is written, so it is all written. */
    GLsizeiptr length = integer();
    GLbitfield access = below(64) & ~GL_MAP_INVALIDATE_BUFFER_BIT;
    void *mapped = glMapBufferRange(GL_COPY_WRITE_BUFFER, integer(), length, access);
    if (mapped && access & GL_MAP_WRITE_BIT)
        memset(mapped, (int)byte(), length);
    glFlushMappedBufferRange(GL_COPY_WRITE_BUFFER, integer(), integer());
    glUnmapBuffer(GL_COPY_WRITE_BUFFER);

    glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    GLsync sync = (GLsync)(intptr_t)(flag() ? below(4) : integer());
    glClientWaitSync(sync, flag(), flag());
    glWaitSync(sync, flag(), GL_TIMEOUT_IGNORED);
    glGetSynciv(sync, GL_OBJECT_TYPE + below(5), integer(), NULL, (GLint *)results);
    if (flag())
        glDeleteSync(sync);
}

static void change_mode(void)
{
    static GLuint selected[8];
    static float fed_back[40];
    switch (below(12)) {
    case 0: glNewList(object(), GL_COMPILE + flag()); break;
    case 1: glCallList(object()); break;
    case 2: glPushAttrib(flag() ? GL_ALL_ATTRIB_BITS : (GLbitfield)integer()); break;
    case 3: glPopAttrib(); break;
    case 4: glBeginQuery(ENUM(GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED), object()); break;
    case 5: glEndQuery(ENUM(GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED)); break;
    case 6: glDeleteQueries(1, (GLuint[]){object()}); break;
    case 7:
        glSelectBuffer(ARRAY_COUNT(selected), selected);
        glFeedbackBuffer(ARRAY_COUNT(fed_back), GL_2D + below(5), fed_back);
        glRenderMode(GL_RENDER + below(3));
        break;
    case 8: glFlush(); break;
    case 9: glRenderMode(GL_RENDER); break;
    default: glEndList();
    }
}

static void evaluate(void)
{
    glMap2f(GL_MAP2_VERTEX_4, real(), real(), 4, below(4), real(), real(), 12, below(4), reals(16));
    glEnable(GL_MAP2_VERTEX_4);
    glMapGrid2f(integer(), real(), real(), integer(), real(), real());
    glEvalMesh2(GL_POINT + below(3), 0, below(4), 0, below(4));
}

/* The same calls over several frames, so that the object is buffered, reused and shifted. */
static void animate_object(void)
{
    GLuint name = object();
    GLenum mode = ENUM(GL_STATIC_OBJ_FIREFLY, GL_DYNAMIC_OBJ_FIREFLY);
    float x = flag() ? tame() / 16 : real(), y = tame() / 16, z = flag() ? real() : 0;
    glEnable(GL_DEPTH_TEST);
    const uint8_t *start = next_byte;
    for (int frame = 0; frame < 4; frame++) {
        next_byte = start;
        glTranslatef(x, y, z);
        if (flag() && glReuseObjFIREFLY(name))
            continue;
        glBeginObjFIREFLY(mode, name);
        draw_immediately();
        glEndObjFIREFLY();
    }
}

static void change_object(void)
{
    switch (below(12)) {
    case 0: glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, object()); break;
    case 1: glEndObjFIREFLY(); break;
    case 2: glReuseObjFIREFLY(object()); break;
    case 3: glDeleteObjsFIREFLY(1, (GLuint[]){object()}); break;
    case 4: glHaltFIREFLY(); break;
    case 5: glObjLodDepthsFIREFLY(object(), below(4), reals(3)); break;
    case 6: glCallLodListsFIREFLY(below(3), (GLuint[]){object(), object()}); break;
    case 7:
    case 8:
        glObjParameterfvFIREFLY(object(),
                                ENUM(GL_OBJ_TOLERANCE_FIREFLY, GL_OBJ_MAX_AGE_FIREFLY,
                                     GL_OBJ_LOD_CENTER_FIREFLY, GL_OBJ_LOD_HYSTERESIS_FIREFLY,
                                     GL_OBJ_LOD_SPEED_FIREFLY),
                                reals(3));
        break;
    default: animate_object();
    }
}

/* Valid state and geometry, which take the hostile values deep into the rasterizer. */
static void borrow_from_scenes(void)
{
    random_seed(byte() << 8 | (unsigned)(end_byte - next_byte) % 256);
    GLenum mode = scene_choose_mode(false);
    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    switch (below(6)) {
    case 0: scene_set_vertex_state(false); break;
    case 1: scene_set_fragment_state(false); break;
    case 2: scene_set_textures(false); break;
    case 3: scene_set_shaders(mode, 1 + below(OBJECTS), false); break;
    default: scene_draw(mode, false);
    }
    glPopClientAttrib();
}

static void take_step(void)
{
    static void (*const steps[])(void) = {toggle,
                                          toggle,
                                          change_transform,
                                          change_numbers,
                                          change_numbers,
                                          change_texture,
                                          change_texture,
                                          change_program,
                                          change_shaders,
                                          change_shaders,
                                          draw_instances,
                                          stream_buffers,
                                          change_framebuffer,
                                          move_pixels,
                                          change_mode,
                                          draw_immediately,
                                          draw_immediately,
                                          draw_immediately,
                                          draw_from_buffers,
                                          evaluate,
                                          borrow_from_scenes,
                                          change_object};
    steps[below(ARRAY_COUNT(steps))]();
}

/* OpenGL ES refuses much of what each step calls. It has no stack that would put the arrays back, so it
 * leaves out the step that draws any number of vertices. */
static void take_es_step(void)
{
    static void (*const steps[])(void) = {toggle,         change_transform,   change_numbers,
                                          change_texture, change_shaders,     change_shaders,
                                          draw_instances, stream_buffers,     change_framebuffer,
                                          move_pixels,    borrow_from_scenes, borrow_from_scenes,
                                          change_object};
    steps[below(ARRAY_COUNT(steps))]();
}

uint64_t hostile_run(const uint8_t *bytes, size_t size)
{
    next_byte = bytes;
    end_byte = bytes + size;
    for (int i = 0; i < MEMORY_FLOATS; i++)
        memory[i] = (float)(i % 23) / 16 - 0.25F;
    const struct gl_config config = {.double_buffered = true,
                                     .alpha = flag(),
                                     .depth = below(4),
                                     .stencil = below(4),
                                     .accum = true,
                                     .samples = ANY(int, 1, 1, 2, 4)};
    bool es = !below(5);
    if (es)
        harness_open_es();
    else
        harness_open(WIDTH, HEIGHT, &config);
    while (next_byte < end_byte)
        (es ? take_es_step : take_step)();

    glEnd();
    glEndList();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glReadBuffer(GL_BACK);
    uint32_t *pixels = read_pixels(0, 0, WIDTH, HEIGHT);
    uint64_t hash = XXH3_64bits(pixels, sizeof *pixels * WIDTH * HEIGHT);
    free(pixels);
    harness_close();
    return hash;
}
