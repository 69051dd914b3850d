/* The GL limits of docs/limits.md. Each is refused within the memory and CPU time that main allows. */
#include "gl/glsl.h"

#include <GL/firefly.h>
#include <limits.h>
#include <string.h>
#include <sys/resource.h>

enum { SIDE = 16384, NAMES = 1 << 22 };

static int get(GLenum name)
{
    GLint values[4];
    glGetIntegerv(name, values);
    return values[0];
}

static void assert_stack_depth(void (*push)(void), int pushes)
{
    while (pushes--)
        push();
    assert_refused(push(), GL_STACK_OVERFLOW);
}

static void push_attributes(void) { glPushAttrib(GL_ALL_ATTRIB_BITS); }
static void push_client_attributes(void) { glPushClientAttrib(GL_CLIENT_ALL_ATTRIB_BITS); }
static void push_group(void) { glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "group"); }
static void push_name(void) { glPushName(1); }

static void stacks(UNUSED void **state)
{
    for (GLenum mode = GL_MODELVIEW; mode <= GL_TEXTURE; mode++) {
        glMatrixMode(mode);
        assert_stack_depth(glPushMatrix, 31);
    }
    assert_stack_depth(push_attributes, 64);
    assert_stack_depth(push_client_attributes, 64);
    assert_stack_depth(push_group, 63);
    glSelectBuffer(1, (GLuint[1]){0});
    glRenderMode(GL_SELECT);
    assert_stack_depth(push_name, 128);
}

static void counts_of_things(UNUSED void **state)
{
    assert_refused(glEnable(GL_LIGHT0 + 8), GL_INVALID_ENUM);
    assert_refused(glEnable(GL_CLIP_PLANE0 + 6), GL_INVALID_ENUM);
    assert_refused(glActiveTexture(GL_TEXTURE0 + 16), GL_INVALID_ENUM);
    glActiveTexture(GL_TEXTURE0 + 8);
    assert_refused(glEnable(GL_TEXTURE_2D), GL_INVALID_OPERATION);
    assert_refused(assert_int_equal(glGenLists(NAMES + 1), 0), GL_OUT_OF_MEMORY);
    static GLuint names[NAMES + 1];
    assert_refused(glGenTextures(NAMES + 1, names), GL_OUT_OF_MEMORY);
    assert_refused(glGenBuffers(NAMES + 1, names), GL_OUT_OF_MEMORY);
    static const float values[31 * 17];
    assert_refused(glPixelMapfv(GL_PIXEL_MAP_R_TO_R, 257, values), GL_INVALID_VALUE);
    assert_refused(
        glObjLodDepthsFIREFLY(1, 16, (float[16]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}),
        GL_INVALID_VALUE);
    assert_refused(glProgramEnvParameter4fvARB(GL_VERTEX_PROGRAM_ARB, 256, values), GL_INVALID_VALUE);
    assert_refused(glProgramLocalParameter4fvARB(GL_VERTEX_PROGRAM_ARB, 1024, values), GL_INVALID_VALUE);
    assert_refused(glMap1f(GL_MAP1_VERTEX_3, 0, 1, 3, 31, values), GL_INVALID_VALUE);
}

static void sizes_are_clamped(UNUSED void **state)
{
    GLint viewport[4];
    glViewport(0, 0, INT_MAX, INT_MAX);
    glGetIntegerv(GL_VIEWPORT, viewport);
    assert_true(viewport[2] == SIDE && viewport[3] == SIDE);

    harness_open(300, 300, NULL);
    glPointSize(1e9F);
    glBegin(GL_POINTS);
    glVertex2f(0, 0);
    glEnd();
    assert_pixel(150 + 120, 150, rgba(255, 255, 255, 255));
    assert_pixel(150 + 135, 150, 0);
}

static void geometry(UNUSED void **state)
{
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    assert_refused(glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)INT_MAX + 1, NULL, GL_STATIC_DRAW),
                   GL_OUT_OF_MEMORY);
    glMap2f(GL_MAP2_VERTEX_3, 0, 1, 3, 1, 0, 1, 3, 1, (float[3]){0});
    glEnable(GL_MAP2_VERTEX_3);
    assert_refused(glEvalMesh2(GL_FILL, 0, 4096, 0, 4096), GL_OUT_OF_MEMORY);
    assert_refused(glEvalMesh2(GL_POINT, INT_MIN, INT_MAX, INT_MIN, INT_MAX), GL_OUT_OF_MEMORY);
}

/* Unchecked, this would be 3 to the power of 64 calls. */
static void a_list_that_calls_itself_ends(UNUSED void **state)
{
    glNewList(1, GL_COMPILE);
    glTranslatef(1, 0, 0);
    glCallLists(3, GL_UNSIGNED_BYTE, "\1\1\1");
    glEndList();
    glCallList(1);
    float matrix[16];
    glGetFloatv(GL_MODELVIEW_MATRIX, matrix);
    assert_in_range((int)matrix[12], 64, 2 * 4096);
}

/* Unchecked, each vertex and pixel would run for ever. */
static void endless_loops_end(UNUSED void **state)
{
#define ENDLESS "varying float v; float grow(float x) { while (x > 0.0) while (x > 0.5) x += x; return x; }"
    use_program(ENDLESS "void main() { gl_Position = gl_Vertex; v = min(grow(gl_Vertex.w), 1.0); }",
                ENDLESS "void main() { gl_FragColor = vec4(v, grow(gl_FragCoord.w), 0, 0); }");
    glRecti(-1, -1, 1, 1);
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, rgba(255, 255, 0, 0));
}

static void define(GLenum target, int width, int height, int border)
{
    glTexImage2D(target, 0, GL_RGBA, width, height, border, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

static void images(UNUSED void **state)
{
    assert_refused(define(GL_TEXTURE_2D, SIDE + 1, 1, 0), GL_INVALID_VALUE);
    assert_refused(define(GL_TEXTURE_RECTANGLE, 1, SIDE + 1, 0), GL_INVALID_VALUE);
    assert_refused(define(GL_TEXTURE_CUBE_MAP_POSITIVE_X, 8193, 8193, 0), GL_INVALID_VALUE);
    assert_refused(define(GL_TEXTURE_2D, SIDE + 2, SIDE + 2, 1), GL_OUT_OF_MEMORY);
    assert_refused(glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA, 1, 1, 513, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL),
                   GL_INVALID_VALUE);
    static const GLubyte palette[2 * 65536];
    assert_refused(
        glColorTableEXT(GL_TEXTURE_2D, GL_RGBA, sizeof palette, GL_LUMINANCE, GL_UNSIGNED_BYTE, palette),
        GL_TABLE_TOO_LARGE);
    glBindRenderbufferEXT(GL_RENDERBUFFER, 1);
    assert_refused(glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIDE + 1, 1), GL_INVALID_VALUE);
    assert_refused(glRenderbufferStorageMultisample(GL_RENDERBUFFER, 5, GL_RGBA8, 1, 1), GL_INVALID_VALUE);
    glBindFramebufferEXT(GL_FRAMEBUFFER, 1);
    assert_refused(glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT8, GL_RENDERBUFFER, 1),
                   GL_INVALID_OPERATION);
}

/* These are within the limits, but not within the memory. */
static void the_largest_objects_leave_the_context_working(UNUSED void **state)
{
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    assert_refused(glBufferData(GL_ARRAY_BUFFER, INT_MAX, NULL, GL_STATIC_DRAW), GL_OUT_OF_MEMORY);
    define(GL_TEXTURE_2D, SIDE, SIDE, 0);
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, 8, 8);
    glGenerateMipmap(GL_TEXTURE_2D);
    glFinish();
    assert_gl_error(GL_OUT_OF_MEMORY);
    define(GL_TEXTURE_2D, 1, 1, 0);
    glRecti(-1, -1, 1, 1);
    assert_pixel(1, 1, rgba(255, 255, 255, 255));
}

static void debug_output(UNUSED void **state)
{
    static char text[4096];
    memset(text, 'x', sizeof text);
    glEnable(GL_DEBUG_OUTPUT);
    for (int i = 0; i < 100; i++)
        glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_OTHER, 0, GL_DEBUG_SEVERITY_HIGH,
                             4095, text);
    assert_int_equal(get(GL_DEBUG_LOGGED_MESSAGES), 64);
    assert_refused(glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 4096, text), GL_INVALID_VALUE);
    glBindTexture(GL_TEXTURE_2D, 1);
    glObjectLabel(GL_TEXTURE, 1, 255, text);
    assert_refused(glObjectLabel(GL_TEXTURE, 1, 256, text), GL_INVALID_VALUE);
}

int main(void)
{
    setenv("FIREFLY_THREADS", "1", true);
    if (setrlimit(RLIMIT_AS, &(struct rlimit){1000000000, 1000000000}) ||
        setrlimit(RLIMIT_CPU, &(struct rlimit){10, 10}))
        return 1;
    const struct CMUnitTest tests[] = {
        GL_TEST(stacks),
        GL_TEST(counts_of_things),
        GL_TEST(sizes_are_clamped),
        GL_TEST(geometry),
        GL_TEST(a_list_that_calls_itself_ends),
        GL_TEST(endless_loops_end),
        GL_TEST(images),
        GL_TEST(the_largest_objects_leave_the_context_working),
        GL_TEST(debug_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
