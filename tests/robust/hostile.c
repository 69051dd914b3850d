#include "robust/hostile.h"

#include "gl/harness.h"
#include "scenes/scene.h"

#include <GL/firefly.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { WIDTH = 70, HEIGHT = 66, MAX_SIDE = 80, MEMORY_FLOATS = 4 * MAX_SIDE * MAX_SIDE, OBJECTS = 4 };

typedef const char *text;

static const uint8_t *next_byte, *end_byte;
static float memory[MEMORY_FLOATS], results[MEMORY_FLOATS];

static unsigned byte(void) { return next_byte < end_byte ? *next_byte++ : 0; }
static int below(int limit) { return (int)(byte() % limit); }
static bool flag(void) { return byte() & 1; }
static GLuint object(void) { return below(OBJECTS); }

#define ANY(type, ...) ((const type[]){__VA_ARGS__})[below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))]
/* Now and then it is none of them. */
#define ENUM(...) (byte() < 252 ? ANY(GLenum, __VA_ARGS__) : (GLenum)integer())

static float tame(void) { return (float)((int)byte() - 128) / 64; }

static float real(void)
{
    return byte() < 200
               ? tame()
               : ANY(float, 0, -0.0F, 1, NAN, -NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, FLT_MIN, 1e-42F,
                     1e-20F, 1e-6F, 255, 700, -700, 32768, 0x1p24F, 0x1p31F, -0x1p31F, 1e20F);
}

static int integer(void)
{
    return byte() < 200 ? below(MAX_SIDE)
                        : ANY(int, -1, -64, 255, 8192, -8193, 16384, 16385, 65536, 1 << 24, 1 << 30, INT_MAX,
                              INT_MAX - 40, INT_MIN, INT_MIN + 40);
}

/* Small, or too large to be accepted. A display list copies an image before it looks at its size. */
static int side(void)
{
    GLint list = 0;
    glGetIntegerv(GL_LIST_INDEX, &list);
    return byte() < 250 || list ? below(MAX_SIDE) : ANY(int, -1, 16387, INT_MAX, INT_MIN);
}

static const float *reals(int count)
{
    for (int i = 0; i < count; i++)
        memory[i] = real();
    return memory;
}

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
    switch (below(20)) {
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
    default: glTexGenfv(GL_S + below(4), GL_OBJECT_PLANE + flag(), reals(4));
    }
}

static void define_texture(GLenum target)
{
    bool depth = !below(4);
    GLint internal = depth ? GL_DEPTH_COMPONENT24 : ANY(GLint, GL_RGBA, GL_RGB, GL_INTENSITY);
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
    glBindSampler(ANY(GLuint, 0, 0, 1, 16), name);
    if (flag())
        glDeleteSamplers(1, &name);
}

static void change_texture(void)
{
    GLenum target = ENUM(GL_TEXTURE_2D, GL_TEXTURE_2D, GL_TEXTURE_1D, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP,
                         GL_TEXTURE_RECTANGLE);
    switch (below(16)) {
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
    case 8: glCopyTexImage2D(target, below(2), GL_RGBA, integer(), integer(), side(), side(), flag()); break;
    case 9:
        glCopyTexSubImage2D(target, 0, integer(), integer(), integer(), integer(), integer(), integer());
        break;
    case 10:
        glTexSubImage2D(target, 0, integer(), integer(), side(), side(), GL_RGBA, GL_FLOAT, memory);
        break;
    case 11: upload_bytes(target); break;
    case 12: upload_blocks(target); break;
    case 13: change_sampler(); break;
    default: define_texture(target);
    }
}

static void change_program(void)
{
    static const char *const texts[] = {
        "!!ARBvp1.0 ADDRESS a; PARAM p[4] = {program.env[0..3]}; ARL a.x, vertex.color.x;"
        "ADD result.position, vertex.position, p[a.x]; MOV result.pointsize, vertex.normal;"
        "LIT result.color.back, vertex.color; LOG result.texcoord, vertex.texcoord; END",
        "!!ARBvp1.0 OPTION ARB_position_invariant; POW result.color, vertex.color.x, program.env[0].y;"
        "EXP result.texcoord, vertex.texcoord.x; RSQ result.fogcoord, vertex.normal.x; END",
        "!!ARBfp1.0 TEMP t; TXB t, fragment.texcoord, texture, 2D; MUL t, t, program.env[0];"
        "TXP result.color, t, texture[1], CUBE; RCP result.depth.z, t.x; END",
        "!!ARBfp1.0 OPTION ARB_fog_exp; TEMP t; MAD t, fragment.position, program.env[0], fragment.texcoord;"
        "KIL t; TXB result.color, t, texture, 3D; END",
    };
    int which = below(ARRAY_COUNT(texts));
    GLenum target = which < 2 ? GL_VERTEX_PROGRAM_ARB : GL_FRAGMENT_PROGRAM_ARB;
    glProgramEnvParameter4fvARB(target, object(), reals(4));
    glProgramStringARB(target, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(texts[which]), texts[which]);
    set_enabled(target, flag());
}

/* Indices, loop counts and coordinates all come from uniforms and attributes. */
static void link_shaders(void)
{
    static const char *const vertex[] = {
        NULL,
        "attribute vec4 position, extra; uniform vec4 u[4]; uniform int n; varying vec4 v;"
        "void main() { gl_Position = position + u[n] * extra; gl_PointSize = extra.x; v = u[int(extra.y)]; }",
        "uniform mat4 m; uniform sampler2D s; varying vec4 v; void main() { gl_Position = ftransform();"
        "gl_ClipVertex = m * gl_Vertex; v = texture2DLod(s, gl_Color.xy, gl_Normal.x); gl_FrontColor = v; }",
    };
    static const char *const fragment[] = {
        NULL,
        "uniform vec4 u[4]; uniform int n; varying vec4 v; void main() { vec4 sum[3]; sum[0] = sum[1] = "
        "sum[2] = v;"
        "for (int i = 0; i < n && i < 9; i++) sum[int(v.x)] += u[i]; if (v.y < -1.0) discard; gl_FragColor = "
        "sum[n]; }",
        "uniform samplerCube s; uniform bool b; void main() { vec4 c = textureCube(s, gl_TexCoord[0].xyz, "
        "gl_Color.a);"
        "gl_FragData[0] = b ? dFdx(c) : c; gl_FragDepth = gl_FragCoord.z / c.x; }",
    };
    const char *vertex_text = vertex[below(ARRAY_COUNT(vertex))];
    GLuint program = link_program(vertex_text, fragment[below(ARRAY_COUNT(fragment))]);
    glUseProgram(program);
    if (flag())
        glDeleteProgram(program);
}

static void set_uniform(void)
{
    GLint program = 0;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    GLint location =
        byte() < 230 ? glGetUniformLocation(program, ANY(text, "u", "u[3]", "n", "m", "s", "b")) : integer();
    GLsizei count = ANY(GLsizei, 1, 1, 1, 0, -1, 4, 50);
    glUniform4fv(location, count, reals(8));
    glUniform1i(location, flag() ? below(3) : integer());
    glUniformMatrix4fv(location, count, flag(), memory);
    glGetUniformiv(program, location, (GLint *)results);
}

/* Shaders and programs take the first names, so any small number may be either. */
static void change_shaders(void)
{
    GLuint name = below(8), other = below(8);
    switch (below(16)) {
    case 0:
    case 1:
    case 2: link_shaders(); break;
    case 3: glUseProgram(0); break;
    case 4: glUseProgram(name); break;
    case 5: glDeleteObjectARB(name); break;
    case 6: (flag() ? glAttachShader : glDetachShader)(name, other); break;
    case 7: glBindAttribLocation(name, below(17), "extra"); break;
    case 8: (flag() ? glLinkProgram : glValidateProgram)(name); break;
    case 9: glGetActiveUniform(name, other, integer() % 64, NULL, NULL, NULL, (GLchar *)results); break;
    case 10: glVertexAttrib4fv(1 + below(16), reals(4)); break;
    default: set_uniform();
    }
}

static void change_framebuffer(void)
{
    GLenum point =
        ENUM(GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT, GL_STENCIL_ATTACHMENT);
    GLuint name = object();
    switch (below(8)) {
    case 0: glBindFramebufferEXT(ENUM(GL_FRAMEBUFFER, GL_READ_FRAMEBUFFER), name % 2); break;
    case 1: glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_2D, name, below(2)); break;
    case 2:
        glBindRenderbufferEXT(GL_RENDERBUFFER, name);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, flag() * below(6),
                                         point == GL_COLOR_ATTACHMENT0 ? GL_RGBA8 : GL_DEPTH24_STENCIL8,
                                         side(), side());
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, name);
        break;
    case 3: glDeleteRenderbuffers(1, &name); break;
    case 4: glDrawBuffer(ENUM(GL_NONE, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK, GL_COLOR_ATTACHMENT0)); break;
    case 5: glReadBuffer(ENUM(GL_NONE, GL_FRONT, GL_BACK, GL_COLOR_ATTACHMENT0)); break;
    case 6: harness_swap(); break;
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
    if (flag())
        glDrawElementsInstancedBaseVertex(below(GL_POLYGON + 1), below(9), GL_UNSIGNED_BYTE + 2 * flag(),
                                          NULL, below(6) - 1, (GLint)(integer() - 8U));
    else
        glDrawElementsBaseVertex(below(GL_POLYGON + 1), below(9), GL_UNSIGNED_BYTE, NULL,
                                 (GLint)(integer() - 8U));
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
    static void (*const parts[])(bool) = {scene_set_vertex_state, scene_set_fragment_state,
                                          scene_set_textures, scene_draw};
    random_seed(byte() << 8 | (unsigned)(end_byte - next_byte) % 256);
    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    parts[below(ARRAY_COUNT(parts))](false);
    glPopClientAttrib();
}

uint64_t hostile_run(const uint8_t *bytes, size_t size)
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
    harness_open(WIDTH, HEIGHT, &config);
    while (next_byte < end_byte)
        steps[below(ARRAY_COUNT(steps))]();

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
