/* Random sequences of frames give the same bits whether objects and tiles are reused or not. */
#include "gl/display.h"
#include "gl/objects.h"
#include "util/shortcuts.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SEQUENCES = 24, FRAMES = 70, ITEMS = 5, VERTICES = 24, FAR_VERTEX = 2000, TEXTURE_SIZE = 16 };
enum source { FROM_LIST, FROM_MEMORY, FROM_SPARSE_MEMORY, FROM_BUFFER, FROM_CALLS, SOURCE_COUNT };

enum trait {
    TEXTURED = 1 << 0,
    LIT = 1 << 1,
    ALPHA_TESTED = 1 << 2,
    FOGGED = 1 << 3,
    TWO_PARTS = 1 << 4,
    OFFSET = 1 << 5,
    /* The rest are rarer. */
    COMMON_TRAITS = (1 << 6) - 1,
    BLENDED = 1 << 6,
    STENCILLED = 1 << 7,
    COUNTED = 1 << 8,
    MASKED = 1 << 9,
    SCISSORED = 1 << 10,
    CLIPPED = 1 << 11,
    WIRE = 1 << 12,
    POINTS = 1 << 13,
    NO_DEPTH_WRITE = 1 << 14,
    COVERAGE = 1 << 15,
    READS_INSIDE = 1 << 16,
    UPLOADS_INSIDE = 1 << 17,
    CLEARS_INSIDE = 1 << 18,
    BITMAP_INSIDE = 1 << 19,
    HALTS_INSIDE = 1 << 20,
    DYNAMIC = 1 << 21,
    MIXED_DEPTH = 1 << 22,
    NEAR = 1 << 23,
    RARE_TRAIT_COUNT = 18,
};

struct vertex {
    float texcoord[2];
    uint8_t color[4];
    float position[3];
};

struct item {
    struct vertex vertices[FAR_VERTEX + 1];
    enum source source;
    unsigned traits;
    float place[3], angle;
    GLuint name; /* of its object, list, buffer and texture */
    bool as_sent;
};

struct scene {
    bool objects;
    struct item items[ITEMS];
    int width, height;
    GLenum depth_func;
    GLbitfield cleared;
    float light, gray;
    uint64_t digest; /* of all that has been read back */
};

static struct scene scene;
static int outcomes[GL_SHIFTED_FIREFLY - GL_DRAWN_FIREFLY + 1], vouched, evictions;

static void digest(const void *bytes, size_t size)
{
    scene.digest = XXH3_64bits_withSeed(bytes, size, scene.digest);
}

static const struct display *display;

static void read_back(GLenum format, GLenum type)
{
    uint32_t *words = calloc((size_t)scene.width * scene.height, sizeof *words);
    glReadPixels(0, 0, scene.width, scene.height, format, type, words);
    digest(words, sizeof *words * scene.width * scene.height);
    free(words);
}

static void resize(void)
{
    struct gl_config config = {.double_buffered = true, .depth = true, .stencil = true};
    config.alpha = random_int(0, 1);
    config.samples = 1 << random_int(0, 2);
    scene.width = random_int(130, 270);
    scene.height = random_int(100, 200);
    display = display_open(&config, scene.width, scene.height);
}

static void random_vertex(struct vertex *vertex)
{
    for (int i = 0; i < 2; i++) {
        vertex->texcoord[i] = random_float(-1, 2);
        vertex->position[i] = random_float(-1, 1);
    }
    /* Few depths, so that fragments tie. */
    vertex->position[2] = random_int(0, 3) ? 0 : (float)random_int(-1, 1) / 2;
    memcpy(vertex->color, &(uint32_t){random_bits()}, sizeof vertex->color);
}

static void call_vertices(const struct item *item)
{
    glBegin(GL_TRIANGLES);
    for (const struct vertex *vertex = item->vertices; vertex < item->vertices + VERTICES; vertex++) {
        glTexCoord2fv(vertex->texcoord);
        glColor4ubv(vertex->color);
        glVertex3fv(vertex->position);
    }
    glEnd();
}

static void change_vertex(struct item *item, int index)
{
    random_vertex(&item->vertices[index]);
    item->vertices[FAR_VERTEX] = item->vertices[0];
    glBindBuffer(GL_ARRAY_BUFFER, item->name);
    glBufferSubData(GL_ARRAY_BUFFER, index * (GLintptr)sizeof(struct vertex), sizeof(struct vertex),
                    &item->vertices[index]);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glNewList(item->name, GL_COMPILE);
    call_vertices(item);
    glEndList();
}

static void upload(int size)
{
    uint32_t texels[TEXTURE_SIZE * TEXTURE_SIZE];
    for (int i = 0; i < size * size; i++)
        texels[i] = random_bits();
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, texels);
}

static void render_to_texture(GLuint texture)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glClearColor(random_float(0, 1), 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void choose_traits(struct item *item)
{
    item->traits = random_bits() & COMMON_TRAITS;
    while (random_int(0, 1))
        item->traits |= BLENDED << random_int(0, RARE_TRAIT_COUNT - 1);
    item->source = random_int(0, SOURCE_COUNT - 1);
}

static void move(struct item *item)
{
    item->place[0] = random_float(-2.5F, 2.5F);
    item->place[1] = random_float(-2.5F, 2.5F);
    item->place[2] = (float)random_int(-6, -5);
}

static void make_item(struct item *item, GLuint name)
{
    *item = (struct item){.name = name};
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, GL_TRUE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    upload(TEXTURE_SIZE);
    for (int i = 0; i < VERTICES; i++)
        random_vertex(&item->vertices[i]);
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferData(GL_ARRAY_BUFFER, VERTICES * sizeof(struct vertex), item->vertices, GL_STATIC_DRAW);
    change_vertex(item, 0);
    choose_traits(item);
    move(item);
}

static void change_item(struct item *item)
{
    static const GLenum filters[] = {GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR};
    glBindTexture(GL_TEXTURE_2D, item->name);
    /* The driver itself notices the first four, even for a program that vouches. */
    int change = random_int(0, 9);
    item->as_sent &= change < 4;
    switch (change) {
    case 0: upload(random_int(1, TEXTURE_SIZE)); break;
    case 1: glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 2, 2, 50, 50, 12, 12); break;
    case 2: render_to_texture(item->name); break;
    case 3: move(item); break;
    case 4: item->angle += random_float(0, 2); break;
    case 5: glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, (GLint)filters[random_int(0, 2)]); break;
    case 6: choose_traits(item); break;
    case 7: item->traits ^= 1U << random_int(0, 15); break;
    default: change_vertex(item, random_int(0, VERTICES - 1)); break;
    }
}

static void change_scene(void)
{
    static const GLenum funcs[] = {GL_LESS,    GL_LESS,   GL_LEQUAL, GL_LEQUAL,
                                   GL_GREATER, GL_GEQUAL, GL_ALWAYS, GL_NOTEQUAL};
    switch (random_int(0, 5)) {
    case 0: resize(); break;
    case 1: scene.depth_func = funcs[random_int(0, ARRAY_COUNT(funcs) - 1)]; break;
    case 2: scene.light = random_float(-2, 2); break;
    case 3: scene.gray = random_float(0, 1); break;
    case 4: glViewport(random_int(-9, 9), random_int(-9, 9), scene.width - 5, scene.height); break;
    default: scene.cleared = random_int(0, 1) ? ~0U : random_bits(); break;
    }
    for (int i = 0; i < ITEMS; i++)
        scene.items[i].as_sent = false;
}

static void enable_if(GLenum capability, bool enabled) { (enabled ? glEnable : glDisable)(capability); }

static void set_state(const struct item *item)
{
    unsigned traits = item->traits;
    glBindTexture(GL_TEXTURE_2D, item->name);
    enable_if(GL_TEXTURE_2D, traits & TEXTURED);
    enable_if(GL_LIGHTING, traits & LIT);
    enable_if(GL_ALPHA_TEST, traits & ALPHA_TESTED);
    enable_if(GL_FOG, traits & FOGGED);
    enable_if(GL_POLYGON_OFFSET_FILL, traits & OFFSET);
    enable_if(GL_BLEND, traits & BLENDED);
    enable_if(GL_STENCIL_TEST, traits & STENCILLED);
    enable_if(GL_SCISSOR_TEST, traits & SCISSORED);
    enable_if(GL_CLIP_PLANE0, traits & CLIPPED);
    enable_if(GL_SAMPLE_ALPHA_TO_COVERAGE, traits & COVERAGE);
    glColorMask(!(traits & MASKED), GL_TRUE, GL_TRUE, !(traits & MASKED));
    glPolygonMode(GL_FRONT_AND_BACK, traits & WIRE ? GL_LINE : traits & POINTS ? GL_POINT : GL_FILL);
    glDepthMask(!(traits & NO_DEPTH_WRITE));
    glDepthFunc(scene.depth_func);
    glLoadIdentity();
    glTranslatef(item->place[0], item->place[1], traits & NEAR ? -0.2F : item->place[2]);
}

static void send_geometry(const struct item *item)
{
    GLushort indices[VERTICES] = {item->source == FROM_SPARSE_MEMORY ? FAR_VERTEX : 0};
    for (int i = 1; i < VERTICES; i++)
        indices[i] = i;
    if (item->source == FROM_LIST)
        return glCallList(item->name);
    if (item->source == FROM_CALLS)
        return call_vertices(item);
    glBindBuffer(GL_ARRAY_BUFFER, item->source == FROM_BUFFER ? item->name : 0);
    glInterleavedArrays(GL_T2F_C4UB_V3F, 0, item->source == FROM_BUFFER ? NULL : item->vertices);
    glDrawElements(GL_TRIANGLES, VERTICES, GL_UNSIGNED_SHORT, indices);
}

static void send(const struct item *item)
{
    unsigned traits = item->traits;
    glRotatef(item->angle, 1, 1, 0);
    send_geometry(item);
    if (traits & READS_INSIDE)
        digest(&(uint32_t){read_pixel(scene.width / 2, scene.height / 2)}, sizeof(uint32_t));
    if (traits & UPLOADS_INSIDE)
        upload(4);
    if (traits & CLEARS_INSIDE)
        glClear(GL_DEPTH_BUFFER_BIT);
    if (traits & BITMAP_INSIDE) {
        glColor3f(1, 0, 1);
        glTexCoord2f(0, 0);
        glWindowPos2i(60, 60);
        glBitmap(8, 2, 0, 0, 0, 0, item->vertices->color);
    }
    if (traits & HALTS_INSIDE && scene.objects)
        glHaltFIREFLY();
    if (traits & MIXED_DEPTH)
        glDepthFunc(scene.depth_func == GL_LESS ? GL_LEQUAL : GL_LESS);
    if (traits & (TWO_PARTS | MIXED_DEPTH)) {
        glRotatef(90, 0, 0, 1);
        send_geometry(item);
    }
}

static void send_as_object(struct item *item, bool vouches)
{
    bool had_buffer = item->as_sent && object_integer(item->name, GL_OBJ_OUTCOME_FIREFLY) != GL_DRAWN_FIREFLY;
    evictions += had_buffer && !object_integer(item->name, GL_OBJ_HAS_BUFFER_FIREFLY);
    if (vouches && item->as_sent && glReuseObjFIREFLY(item->name)) {
        vouched++;
        return;
    }
    glBeginObjFIREFLY(item->traits & DYNAMIC ? GL_DYNAMIC_OBJ_FIREFLY : GL_STATIC_OBJ_FIREFLY, item->name);
    send(item);
    glEndObjFIREFLY();
    item->as_sent = true;
    outcomes[object_integer(item->name, GL_OBJ_OUTCOME_FIREFLY) - GL_DRAWN_FIREFLY]++;
}

static void draw_item(struct item *item)
{
    bool vouches = !random_int(0, 3);
    set_state(item);
    if (item->traits & COUNTED)
        glBeginQuery(GL_SAMPLES_PASSED, 1);
    if (scene.objects)
        send_as_object(item, vouches);
    else
        send(item);
    if (item->traits & COUNTED) {
        GLuint samples;
        glEndQuery(GL_SAMPLES_PASSED);
        glGetQueryObjectuiv(1, GL_QUERY_RESULT, &samples);
        digest(&samples, sizeof samples);
    }
}

static void play_frame(void)
{
    while (!random_int(0, 2))
        change_item(&scene.items[random_int(0, ITEMS - 1)]);
    if (!random_int(0, 11))
        change_scene();
    set_state(&(struct item){0});
    glLightfv(GL_LIGHT0, GL_POSITION, (float[]){scene.light, 1, 1, 1});
    glClearColor(scene.gray, scene.gray, 0.5F, 0.5F);
    glClearDepth(scene.depth_func == GL_GREATER || scene.depth_func == GL_GEQUAL ? 0 : 1);
    glClear(scene.cleared & (GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT));
    int skipped = random_int(0, 3 * ITEMS);
    for (int i = 0; i < ITEMS; i++)
        if (i != skipped)
            draw_item(&scene.items[i]);
    set_state(&(struct item){0});
    harness_swap();
    if (!random_int(0, 2)) {
        glFinish();
        digest(display->screen, sizeof *display->screen * scene.width * scene.height);
    }
    if (random_int(0, 2)) {
        glReadBuffer(random_int(0, 1) ? GL_FRONT : GL_BACK);
        read_back(GL_RGBA, GL_UNSIGNED_BYTE);
        read_back(GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8);
    }
}

static void start_scene(unsigned seed, bool objects, bool tiles)
{
    random_seed(seed);
    harness_open(1, 1, NULL);
    struct settings *settings = change_settings();
    shortcuts.off = !tiles << SHORTCUT_TILE_REUSE;
    settings->effects = seed % 4 == 1   ? SHADERS "/sharpen.pss:" SHADERS "/sepia.pss"
                        : seed % 8 == 2 ? SHADERS "/bloom.pss"
                                        : NULL;
    settings->object_budget = seed % 3 ? 64 : 1;
    scene = (struct scene){.objects = objects, .depth_func = GL_LESS, .cleared = ~0U};
    resize();
    glMatrixMode(GL_PROJECTION);
    glFrustum(-0.05, 0.05, -0.05, 0.05, 0.1, 20);
    glMatrixMode(GL_MODELVIEW);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHT0);
    glEnable(GL_COLOR_MATERIAL);
    glAlphaFunc(GL_GREATER, 0.3F);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glStencilFunc(GL_GEQUAL, 2, 3);
    glStencilOp(GL_INCR_WRAP, GL_KEEP, GL_INCR_WRAP);
    glFogf(GL_FOG_DENSITY, 0.1F);
    glPolygonOffset(1, 4);
    glScissor(21, 13, 90, 70);
    glClipPlane(GL_CLIP_PLANE0, (double[]){1, 1, 0, 0.5});
    glLineWidth(7);
    glPointSize(12);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glGenFramebuffers(1, &(GLuint){0});
    for (int i = 0; i < ITEMS; i++)
        make_item(&scene.items[i], i + 1);
}

static uint64_t count_reused_tiles(void)
{
    glFinish();
    return pipe_statistics(gl_current_pipe())->tiles_reused;
}

static void reuse_changes_no_bit(UNUSED void **state)
{
    uint64_t tiles_reused[2] = {0};
    for (unsigned seed = 1; seed <= SEQUENCES; seed++) {
        uint64_t expected[FRAMES];
        for (int mode = 0; mode < 4; mode++) {
            bool objects = mode & 1, tiles = mode & 2;
            start_scene(seed, objects, tiles);
            for (int frame = 0; frame < FRAMES; frame++) {
                play_frame();
                if (!mode)
                    expected[frame] = scene.digest;
                if (scene.digest != expected[frame])
                    fail_msg("seed %u differs by frame %d, with objects %d and tiles %d", seed, frame,
                             objects, tiles);
            }
            assert_gl_error(GL_NO_ERROR);
            tiles_reused[objects] += count_reused_tiles();
            assert_true(tiles || !count_reused_tiles());
        }
    }
    assert_in_range(tiles_reused[false], SEQUENCES * FRAMES, UINT32_MAX);
    assert_in_range(tiles_reused[true], SEQUENCES * FRAMES, UINT32_MAX);
    assert_in_range(outcomes[GL_REUSED_FIREFLY - GL_DRAWN_FIREFLY], SEQUENCES * FRAMES, UINT32_MAX);
    assert_int_equal(outcomes[GL_SHIFTED_FIREFLY - GL_DRAWN_FIREFLY], 0);
    assert_in_range(vouched, SEQUENCES, UINT32_MAX);
    assert_in_range(evictions, 1, UINT32_MAX);
}

static void an_identical_frame_shades_and_sends_nothing(UNUSED void **state)
{
    struct settings *settings = change_settings();
    shortcuts.off = 0;
    settings->effects = NULL;
    display_open(&(struct gl_config){.double_buffered = true, .depth = true, .samples = 1}, 256, 192);
    const struct pipe_statistics *statistics = pipe_statistics(gl_current_pipe());
    use_window_coordinates();
    glEnable(GL_DEPTH_TEST);
    /* Twelve tiles at first, none when nothing changes, and one when the small square moves inside it. */
    const int places[] = {10, 10, 10, 20, 20}, tiles[] = {12, 0, 0, 1, 0};
    for (size_t frame = 0; frame < ARRAY_COUNT(places); frame++) {
        uint64_t shaded = statistics->tiles_shaded, sent = statistics->pixels_sent;
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glDepthFunc(GL_LESS);
        glRecti(0, 0, 256, 192);
        glDepthFunc(GL_ALWAYS);
        glRecti(places[frame], 10, places[frame] + 9, 19);
        harness_swap();
        glFinish();
        assert_int_equal(statistics->tiles_shaded - shaded, tiles[frame]);
        assert_int_equal(statistics->pixels_sent - sent, tiles[frame] * 64 * 64);
    }
}

static void attachments_that_change_places_are_drawn_again(UNUSED void **state)
{
    shortcuts.off = 0;
    GLuint framebuffer, buffers[2];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, buffers);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, HARNESS_SIZE, HARNESS_SIZE);
    }
    glDrawBuffers(2, (GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
    use_program(NULL,
                "void main() { gl_FragData[0] = vec4(1, 0, 0, 1); gl_FragData[1] = vec4(0, 1, 0, 1); }");
    for (int frame = 0; frame < 2; frame++) {
        for (int i = 0; i < 2; i++)
            glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i, GL_RENDERBUFFER,
                                      buffers[i ^ frame]);
        glClear(GL_COLOR_BUFFER_BIT);
        glRecti(-1, -1, 1, 1);
        assert_pixel(1, 1, rgba(255, 0, 0, 255));
    }
}

static void a_first_pass_that_is_drawn_over_is_copied_back(UNUSED void **state)
{
    shortcuts.off = 0;
    const struct pipe_statistics *statistics = pipe_statistics(gl_current_pipe());
    use_window_coordinates();
    /* The first frame makes the stash, the second is noted, and the third is copied. */
    const int reused[] = {0, 0, 0, 1, 1};
    for (int frame = 0; frame < (int)ARRAY_COUNT(reused); frame++) {
        const uint64_t before = statistics->tiles_reused;
        glClear(GL_COLOR_BUFFER_BIT);
        glColor3ub(255, 0, 0);
        glRecti(0, 0, 20, 20);
        glFinish();
        glColor3ub(0, 255, 0);
        glRecti(frame, 0, frame + 1, 20);
        assert_rect(0, 0, frame, 20, rgba(255, 0, 0, 255));
        assert_pixel(frame, 0, rgba(0, 255, 0, 255));
        assert_int_equal(statistics->tiles_reused - before, reused[frame]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {GL_TEST(attachments_that_change_places_are_drawn_again),
                                       GL_TEST(a_first_pass_that_is_drawn_over_is_copied_back),
                                       GL_TEST(reuse_changes_no_bit),
                                       GL_TEST(an_identical_frame_shades_and_sends_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
