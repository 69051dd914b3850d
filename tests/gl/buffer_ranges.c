/* Ranged maps, copies between buffers, and sync objects. */
#include "gl/glsl.h"
#include "winsys/context.h"

#include <string.h>

struct point {
    float position[2];
    uint32_t color;
};

/* A ring of points that is rewritten under queued draws, in every way that programs stream. */
static void a_write_never_reaches_an_earlier_draw(UNUSED void **state)
{
    enum { RING = 50, POINTS = HARNESS_SIZE * 16 };
    static const GLbitfield ways[] = {0,
                                      GL_MAP_READ_BIT,
                                      GL_MAP_INVALIDATE_RANGE_BIT,
                                      GL_MAP_INVALIDATE_BUFFER_BIT,
                                      GL_MAP_UNSYNCHRONIZED_BIT,
                                      GL_MAP_FLUSH_EXPLICIT_BIT};
    uint32_t colors[POINTS];
    use_window_coordinates();
    glBindBuffer(GL_COPY_READ_BUFFER, 2);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, RING * sizeof(struct point), NULL, GL_STREAM_DRAW);
    glVertexPointer(2, GL_FLOAT, sizeof(struct point), NULL);
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(struct point), (void *)offsetof(struct point, color));
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    for (int i = 0; i < POINTS; i++) {
        int row = i / HARNESS_SIZE, way = random_int(0, ARRAY_COUNT(ways));
        const struct point point = {{(float)(i % HARNESS_SIZE) + 0.5F, (float)row + 0.5F},
                                    colors[i] = random_bits()};
        GLintptr offset = i % RING * (GLintptr)sizeof(point);
        if (way == ARRAY_COUNT(ways)) {
            glBufferData(GL_COPY_READ_BUFFER, sizeof(point), &point, GL_STREAM_COPY);
            glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, offset, sizeof(point));
        } else {
            memcpy(glMapBufferRange(GL_ARRAY_BUFFER, offset, sizeof(point), GL_MAP_WRITE_BIT | ways[way]),
                   &point, sizeof(point));
            if (ways[way] == GL_MAP_FLUSH_EXPLICIT_BIT)
                glFlushMappedBufferRange(GL_ARRAY_BUFFER, 0, sizeof(point));
            assert_true(glUnmapBuffer(GL_ARRAY_BUFFER));
        }
        glDrawArrays(GL_POINTS, i % RING, 1);
    }
    uint32_t *pixels = read_pixels(0, 0, HARNESS_SIZE, POINTS / HARNESS_SIZE);
    assert_memory_equal(pixels, colors, sizeof(colors));
    free(pixels);
}

static void ranges_and_flags_are_checked(UNUSED void **state)
{
    glBindBuffer(GL_COPY_WRITE_BUFFER, 1);
    const GLenum target = GL_COPY_WRITE_BUFFER;
    glBufferData(target, 8, "abcdefgh", GL_STATIC_DRAW);
    assert_refused(glMapBufferRange(target, 4, 5, GL_MAP_READ_BIT), GL_INVALID_VALUE);
    assert_refused(glMapBufferRange(target, -1, 1, GL_MAP_READ_BIT), GL_INVALID_VALUE);
    assert_refused(glMapBufferRange(target, 0, 0, GL_MAP_READ_BIT), GL_INVALID_OPERATION);
    assert_refused(glMapBufferRange(target, 0, 1, 0), GL_INVALID_OPERATION);
    assert_refused(glMapBufferRange(target, 0, 1, GL_MAP_READ_BIT | GL_MAP_UNSYNCHRONIZED_BIT),
                   GL_INVALID_OPERATION);
    assert_refused(glCopyBufferSubData(target, target, 0, 2, 3), GL_INVALID_VALUE);
    glCopyBufferSubData(target, target, 0, 3, 3);
    assert_memory_equal(glMapBufferRange(target, 2, 5, GL_MAP_READ_BIT), "cabcg", 5);
    GLint offset;
    glGetBufferParameteriv(target, GL_BUFFER_MAP_OFFSET, &offset);
    assert_int_equal(offset, 2);
    assert_refused(glFlushMappedBufferRange(target, 0, 1), GL_INVALID_OPERATION);
    assert_refused(glCopyBufferSubData(target, target, 0, 3, 3), GL_INVALID_OPERATION);
}

static void a_fence_waits_for_earlier_work_and_cuts_no_pass(UNUSED void **state)
{
    GLuint samples;
    glBeginQuery(GL_SAMPLES_PASSED, 1);
    glRectf(-1, -1, 1, 1);
    glEndQuery(GL_SAMPLES_PASSED);
    uint64_t mark = pipe_mark(context_borrow_pipe());
    GLsync sync = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glRectf(-1, -1, 1, 1);
    assert_int_equal(pipe_mark(context_borrow_pipe()), mark);

    GLenum status = glClientWaitSync(sync, GL_SYNC_FLUSH_COMMANDS_BIT, GL_TIMEOUT_IGNORED);
    assert_true(status == GL_ALREADY_SIGNALED || status == GL_CONDITION_SATISFIED);
    glGetQueryObjectuiv(1, GL_QUERY_RESULT_AVAILABLE, &samples);
    assert_true(samples);
    GLint value;
    glGetSynciv(sync, GL_SYNC_STATUS, 1, NULL, &value);
    assert_int_equal(value, GL_SIGNALED);

    char label[8];
    glObjectPtrLabel(sync, -1, "frame");
    glGetObjectPtrLabel(sync, sizeof(label), NULL, label);
    assert_string_equal(label, "frame");
    glDeleteSync(sync);
    assert_false(glIsSync(sync));
    assert_refused(glWaitSync(sync, 0, GL_TIMEOUT_IGNORED), GL_INVALID_VALUE);
    assert_refused(glDeleteSync((GLsync)label), GL_INVALID_VALUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(a_write_never_reaches_an_earlier_draw),
        GL_TEST(ranges_and_flags_are_checked),
        GL_TEST(a_fence_waits_for_earlier_work_and_cuts_no_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
