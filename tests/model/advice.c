/* Each test draws a wasteful scene, follows the advice, and compares the saving with the promise. */
#include "model/advice.h"
#include "model/rig.h"

enum { SIZE = 128, FRAMES = 4, TEXTURE_SIZE = 256, BUSY_TEXTURE = 5 };

typedef void scene_function(bool followed);

static struct advice_list advice;

static void begin_run(void)
{
    harness_open(SIZE, SIZE, NULL);
    struct profile *profile = model_lock();
    memset(profile, 0, sizeof *profile);
    profile->constants = default_constants;
    profile_init(profile);
    model_unlock();
    use_window_coordinates();
}

/* Returns the energy. */
static double run(scene_function *scene, bool followed)
{
    begin_run();
    for (int frame = 0; frame < FRAMES; frame++) {
        glPushAttrib(GL_ALL_ATTRIB_BITS);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        scene(followed);
        glPopAttrib();
        end_frame();
    }
    assert_gl_error(GL_NO_ERROR);
    advice_find(&advice, the_profile());
    return the_profile()->total.estimates[GATING_AT_HALTS].joules;
}

static const struct advice *find(const char *kind)
{
    for (int i = 0; i < advice.count; i++)
        if (!strcmp(advice.items[i].kind, kind))
            return &advice.items[i];
    return NULL;
}

static void follow(scene_function *scene, const char *kind, const char *blamed)
{
    double before = run(scene, false);
    const struct advice *given = find(kind);
    assert_non_null(given);
    if (!strstr(given->text, blamed))
        fail_msg("\"%s\" lacks \"%s\"", given->text, blamed);
    double promise = given->joules;
    harness_close();
    assert_near((before - run(scene, true)) / promise, 1, 0.2);
}

static void bind_texture(GLuint name, GLenum format, GLenum filter)
{
    static const GLubyte texels[TEXTURE_SIZE * TEXTURE_SIZE];
    bool exists = glIsTexture(name);
    glEnable(GL_TEXTURE_2D);
    glBindTexture(GL_TEXTURE_2D, name);
    if (exists)
        return;
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, true);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, (GLint)filter);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_LUMINANCE,
                 GL_UNSIGNED_BYTE, texels);
}

/* The texture lies askew, so that rows of pixels cross rows of texels. */
static void draw_square(float side, float texels_a_pixel)
{
    float scale = texels_a_pixel / TEXTURE_SIZE;
    glBegin(GL_QUADS);
    for (int corner = 0; corner < 4; corner++) {
        float x = corner == 1 || corner == 2 ? side : 0, y = corner >= 2 ? side : 0;
        glTexCoord2f(scale * (0.8F * x + 0.6F * y), scale * (0.8F * y - 0.6F * x));
        glVertex2f(x, y);
    }
    glEnd();
}

static void deep_textures(bool followed)
{
    bind_texture(BUSY_TEXTURE, followed ? GL_COMPRESSED_RGB_S3TC_DXT1_EXT : GL_RGB8, GL_LINEAR_MIPMAP_LINEAR);
    draw_square(SIZE, 1.3F);
    bind_texture(2, followed ? GL_COMPRESSED_RGBA_S3TC_DXT5_EXT : GL_RGBA8, GL_LINEAR_MIPMAP_LINEAR);
    draw_square(SIZE / 2.0F, 0.7F);
}

static void compressing(UNUSED void **state)
{
    follow(deep_textures, "compress_textures", "with texture 5 of 256x256");
}

static void shrunken_texture(bool followed)
{
    bind_texture(BUSY_TEXTURE, GL_LUMINANCE8, followed ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR);
    draw_square(SIZE, 5);
}

static void mipmapping(UNUSED void **state) { follow(shrunken_texture, "use_mipmaps", "texture 5"); }

static void alternating_textures(bool followed)
{
    for (int i = 0; i < 40; i++) {
        bind_texture(1 + (followed ? i / 20 : i % 2), GL_LUMINANCE8, GL_LINEAR);
        draw_square(16, 1);
    }
}

static void sorting(UNUSED void **state) { follow(alternating_textures, "sort_by_texture", "1 and 2"); }

static void loose_quads(bool followed)
{
    enum { SIDE = 32 };
    if (!followed)
        return draw_quads(SIDE, 2 * SIDE);
    for (int y = 0; y < SIDE; y++) {
        glBegin(GL_QUAD_STRIP);
        for (int x = 0; x <= SIDE; x++) {
            glVertex2i(2 * x, 2 * y + 2);
            glVertex2i(2 * x, 2 * y);
        }
        glEnd();
    }
}

static void sharing(UNUSED void **state)
{
    follow(loose_quads, "share_vertices", "the frame's draw 1 (100%)");
}

static void room_behind_a_wall(bool followed)
{
    glEnable(GL_DEPTH_TEST);
    draw_square(SIZE, 1);
    if (followed)
        return;
    glBeginObjFIREFLY(GL_DYNAMIC_OBJ_FIREFLY, 3);
    draw_quads(4, SIZE);
    glEndObjFIREFLY();
    glObjectLabel(GL_OBJ_FIREFLY, 3, -1, "cellar");
}

static void skipping_hidden(UNUSED void **state)
{
    follow(room_behind_a_wall, "skip_hidden", "object 3 \"cellar\"");
}

static void smoke(bool followed)
{
    draw_square(SIZE, 1);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE);
    bind_texture(BUSY_TEXTURE, GL_LUMINANCE8, GL_LINEAR);
    for (int i = 0; i < (followed ? 3 : 6); i++)
        draw_square(SIZE, 0.1F);
}

static void thinning_layers(UNUSED void **state) { follow(smoke, "fewer_layers", "shaded 7.0 times"); }

static void idling(bool followed)
{
    draw_square(SIZE, 1);
    if (followed)
        glHaltFIREFLY();
}

static void halting(UNUSED void **state)
{
    follow(idling, "halt", "glHaltFIREFLY");
    assert_null(find("halt"));
}

static void halting_after_each_swap_is_enough(UNUSED void **state)
{
    begin_run();
    for (int frame = 0; frame < FRAMES; frame++) {
        draw_square(SIZE, 1);
        end_frame();
        glHaltFIREFLY();
        glFinish();
        advice_find(&advice, the_profile());
        assert_null(find("halt"));
    }
}

static void one_plain_square(bool followed) { draw_square(followed ? 0.7F * SIZE : SIZE, 1); }

static void shrinking_what_has_no_fault(UNUSED void **state)
{
    follow(one_plain_square, "largest_cost", "Shading pixels takes 100%");
}

static void tiny_draws(bool followed)
{
    for (int i = 0; i < 200; i++) {
        glDepthMask(followed ? i / 2 % 2 : i % 2);
        draw_square(2, 1);
    }
}

static void merging(UNUSED void **state) { follow(tiny_draws, "largest_cost", "201 commands a frame"); }

#define TEST(function) cmocka_unit_test_teardown(function, harness_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(compressing),
        TEST(mipmapping),
        TEST(sorting),
        TEST(sharing),
        TEST(skipping_hidden),
        TEST(thinning_layers),
        TEST(halting),
        TEST(halting_after_each_swap_is_enough),
        TEST(shrinking_what_has_no_fault),
        TEST(merging),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
