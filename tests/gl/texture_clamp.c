/* GL_CLAMP, as specified and as old games expect it. The test runs once with each FIREFLY_CLAMP. */
#include "gl/images.h"

#include <string.h>

static uint32_t edge_pixel(GLenum wrap)
{
    use_new_texture(GL_TEXTURE_2D);
    give_texels(GL_RGB, 1, 1, (uint32_t[]){WHITE});
    set_filters(GL_TEXTURE_2D, GL_LINEAR, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, (GLint)wrap);
    draw_textured(0, 1);
    return read_pixel(0, 0);
}

static void clamp_takes_half_of_the_border_unless_told_not_to(UNUSED void **state)
{
    const char *setting = getenv("FIREFLY_CLAMP");
    if (setting && strcmp(setting, "edge") == 0)
        assert_int_equal(edge_pixel(GL_CLAMP), WHITE);
    else
        assert_in_range(channel_of(edge_pixel(GL_CLAMP), 0), 126, 129);
}

static void the_other_clamps_ignore_the_setting(UNUSED void **state)
{
    assert_int_equal(edge_pixel(GL_CLAMP_TO_EDGE), WHITE);
    assert_in_range(channel_of(edge_pixel(GL_CLAMP_TO_BORDER), 0), 126, 129);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(clamp_takes_half_of_the_border_unless_told_not_to),
        GL_TEST(the_other_clamps_ignore_the_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
