#include "gl/harness.h"

#include "winsys/context.h"

static void open_api(enum gl_api api, int width, int height, const struct gl_config *config)
{
    static const struct gl_config everything = {
        .double_buffered = true, .alpha = true, .depth = true, .stencil = true, .accum = true, .samples = 1};
    config = config ?: &everything;
    struct drawable *drawable = drawable_create(config, width, height, NULL);
    struct context *context = context_create_for(api, sizeof *context, config, NULL, false);
    assert_non_null(drawable);
    assert_non_null(context);
    assert_true(context_make_current(context, drawable, drawable));
    ref_drop(context);
    ref_drop(drawable);
    assert_firefly_answers();
}

void harness_open(int width, int height, const struct gl_config *config)
{
    open_api(API_OPENGL, width, height, config);
}
void harness_open_es(void) { open_api(API_OPENGL_ES, HARNESS_SIZE, HARNESS_SIZE, NULL); }
void harness_close(void) { context_make_current(NULL, NULL, NULL); }

void harness_swap(void) { drawable_swap(context_current()->draw); }

int harness_setup(UNUSED void **state)
{
    random_seed(1);
    harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
    return 0;
}

int harness_teardown(UNUSED void **state)
{
    GLenum error = context_current() ? glGetError() : GL_NO_ERROR;
    harness_close();
    if (error)
        print_error("The test left the GL error 0x%04x\n", error);
    return error ? -1 : 0;
}
