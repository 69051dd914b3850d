/* The cost of a call: thousands of small squares, with something changed before each. */
#include "wide.h"

enum { SQUARES = 3000, SQUARE_LIST = 1, FRAME_LIST = 2, SMALL_TEXTURE = 16 };

struct calls {
    void (*square)(int index);
    int squares; /* 0 for SQUARES */
    int textures;
    bool lit, compiled, selecting, feeding_back;
};

static const float corners[4][2] = {{0, 0}, {8, 0}, {8, 8}, {0, 8}};
static const float coordinates[4][2] = {{0, 0}, {0.4F, 0}, {0.4F, 0.4F}, {0, 0.4F}};
static int texture_count;

static GLuint hits[4 * SQUARES];
static float feedback[32 * SQUARES];
static GLint returned; /* by glRenderMode */

static void immediate_square(UNUSED int index)
{
    glBegin(GL_QUADS);
    for (int i = 0; i < 4; i++) {
        glTexCoord2fv(coordinates[i]);
        glVertex2fv(corners[i]);
    }
    glEnd();
}

static void array_square(UNUSED int index) { glDrawArrays(GL_TRIANGLE_FAN, 0, 4); }

static void element_square(UNUSED int index)
{
    glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, (GLubyte[]){0, 1, 2, 0, 2, 3});
}

static void list_square(UNUSED int index) { glCallList(SQUARE_LIST); }

static void changing_square(int index)
{
    (index & 1 ? glEnable : glDisable)(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, index & 2 ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA);
    (index & 4 ? glEnable : glDisable)(GL_DEPTH_TEST);
    glDepthMask(index & 1);
    array_square(index);
}

static void material_square(int index)
{
    glMaterialfv(GL_FRONT, GL_EMISSION, (float[]){index % 7 / 16.0F, 0, index % 5 / 16.0F, 1});
    glMaterialf(GL_FRONT, GL_SHININESS, 10 + index % 3 * 20);
    array_square(index);
}

static void pushed_square(int index)
{
    glPushAttrib(GL_ENABLE_BIT | GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_CURRENT_BIT);
    changing_square(index);
    glPopAttrib();
}

static void queried_square(int index)
{
    float matrix[16];
    GLint viewport[4];
    glGetFloatv(GL_MODELVIEW_MATRIX, matrix);
    glGetIntegerv(GL_VIEWPORT, viewport);
    glIsEnabled(GL_BLEND);
    array_square(index);
}

static void textured_square(int index)
{
    glBindTexture(GL_TEXTURE_2D, 1 + index % texture_count);
    array_square(index);
}

static void streamed_square(int index)
{
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STREAM_DRAW);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    array_square(index);
}

static void counted_square(int index)
{
    glBeginQuery(GL_SAMPLES_PASSED, 1 + index);
    array_square(index);
    glEndQuery(GL_SAMPLES_PASSED);
}

static void named_square(int index)
{
    glLoadName(index);
    immediate_square(index);
}

static void evaluated_square(UNUSED int index) { glEvalMesh2(GL_FILL, 0, 8, 0, 8); }

static void prepare(const struct row *row)
{
    const struct calls *calls = row->data;
    glVertexPointer(2, GL_FLOAT, 0, corners);
    glTexCoordPointer(2, GL_FLOAT, 0, coordinates);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    glNewList(SQUARE_LIST, GL_COMPILE);
    immediate_square(0);
    glEndList();
    texture_count = calls->textures;
    for (int i = 0; i < texture_count; i++)
        make_texture(1 + i, GL_RGBA8, SMALL_TEXTURE);
    if (texture_count)
        glEnable(GL_TEXTURE_2D);
    if (calls->lit)
        make_lights(1, false);

    float patch[4][4][3];
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++)
            for (int axis = 0; axis < 3; axis++)
                patch[y][x][axis] = (float[]){12 * x, 12 * y, 30 * drand48()}[axis];
    glMap2f(GL_MAP2_VERTEX_3, 0, 1, 3, 4, 0, 1, 12, 4, &patch[0][0][0]);
    glMapGrid2f(8, 0, 1, 8, 0, 1);
    glEnable(GL_MAP2_VERTEX_3);
    glEnable(GL_AUTO_NORMAL);
}

static void draw(const struct row *row, int frame)
{
    const struct calls *calls = row->data;
    if (calls->selecting) {
        glSelectBuffer(ARRAY_COUNT(hits), hits);
        glRenderMode(GL_SELECT);
        glPushName(0);
    } else if (calls->feeding_back) {
        glFeedbackBuffer(ARRAY_COUNT(feedback), GL_3D, feedback);
        glRenderMode(GL_FEEDBACK);
    } else {
        glDepthMask(GL_TRUE);
        clear_frame(frame, GL_DEPTH_BUFFER_BIT);
    }
    if (calls->compiled)
        glNewList(FRAME_LIST, GL_COMPILE);
    float drift = 5 + 5 * swing(frame);
    for (int i = 0; i < (calls->squares ?: SQUARES); i++) {
        glPushMatrix();
        glTranslatef(i * 967 % (row->width - 23) + drift, i * 409 % (row->height - 19) + drift, i % 100);
        glColor4ub(255 - i % 128, 100 + i % 150, 200, 160);
        calls->square(i);
        glPopMatrix();
    }
    if (calls->compiled) {
        glEndList();
        glCallList(FRAME_LIST);
    }
    if (calls->selecting || calls->feeding_back)
        returned = glRenderMode(GL_RENDER);
}

/* A square for each hit, in a place for its name, and coloured by its depths. */
static void reveal_hits(UNUSED const struct row *row)
{
    clear_frame(0, 0);
    for (const GLuint *hit = hits; hit < hits + 4 * returned; hit += 4) {
        int x = hit[3] % 80 * 16, y = hit[3] / 80 * 16;
        glColor3ui(UINT32_MAX, hit[1], hit[2]);
        glRecti(x, y, x + 12, y + 12);
    }
}

static void reveal_feedback(UNUSED const struct row *row)
{
    clear_frame(0, 0);
    glColor3f(1, 1, 1);
    glDisableClientState(GL_TEXTURE_COORD_ARRAY);
    for (const float *token = feedback; token < feedback + returned; token += 2 + 3 * (int)token[1]) {
        glVertexPointer(2, GL_FLOAT, sizeof(float[3]), token + 2);
        glDrawArrays(GL_POLYGON, 0, (int)token[1]);
    }
}

#define ROW(title, shown, ...)                                                                               \
    {                                                                                                        \
        .name = (title), .prepare = prepare, .draw = draw, .reveal = (shown), .data = &(struct calls)        \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define CALLS(title, ...) ROW(title, NULL, __VA_ARGS__)

const struct row call_rows[] = {
    CALLS("calls-tiny-immediate", .square = immediate_square),
    CALLS("calls-tiny-arrays", .square = array_square),
    CALLS("calls-tiny-elements", .square = element_square),
    CALLS("calls-tiny-lists", .square = list_square),
    CALLS("calls-tiny-lists-lit", .square = list_square, .lit = true),
    CALLS("calls-state-changes", .square = changing_square),
    CALLS("calls-materials", .square = material_square, .lit = true),
    CALLS("calls-push-attrib", .square = pushed_square),
    CALLS("calls-get", .square = queried_square),
    CALLS("calls-texture-binds", .square = textured_square, .textures = 64),
    CALLS("calls-buffer-updates", .square = streamed_square),
    CALLS("calls-occlusion-queries", .square = counted_square, .squares = 300),
    CALLS("calls-evaluators", .square = evaluated_square, .squares = 100, .lit = true),
    CALLS("calls-list-compiling", .square = immediate_square, .compiled = true),
    ROW("calls-select", reveal_hits, .square = named_square, .selecting = true),
    ROW("calls-feedback", reveal_feedback, .square = immediate_square, .feeding_back = true),
    CALLS("scale-draws-1x", .square = changing_square, .squares = 3000),
    CALLS("scale-draws-10x", .square = changing_square, .squares = 30000),
    CALLS("scale-textures-1x", .square = textured_square, .squares = 1000, .textures = 1000),
    CALLS("scale-textures-10x", .square = textured_square, .squares = 10000, .textures = 10000),
    {0},
};
