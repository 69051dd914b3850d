/* The attributes of FBConfigs and visuals, and choosing by them. */
#include "gl/api.h"
#include "util/macros.h"
#include "winsys/glx/screen.h"

#include <stdlib.h>

static int own_value(const struct gl_config *gl, int name)
{
    const struct __GLXFBConfigRec *config = (const struct __GLXFBConfigRec *)gl;
    switch (name) {
    case GLX_FBCONFIG_ID: return config->id;
    case GLX_VISUAL_ID: return (int)config->visual;
    case GLX_SCREEN: return config->screen->number;
    case GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB: return gl_api_version(API_OPENGL) >= 21;
    default: return config->visual_type;
    }
}

enum { ANY = CONFIG_DONT_CARE, EVERY_DRAWABLE = GLX_WINDOW_BIT | GLX_PIXMAP_BIT | GLX_PBUFFER_BIT };

static const struct config_rule rule_list[] = {
    {GLX_FBCONFIG_ID, MATCH_EXACT, ANY, CONFIG_OWN, 0},
    {GLX_VISUAL_ID, MATCH_ANY, ANY, CONFIG_OWN, 0},
    {GLX_SCREEN, MATCH_ANY, ANY, CONFIG_OWN, 0},
    {GLX_X_VISUAL_TYPE, MATCH_EXACT, ANY, CONFIG_OWN, 0},
    {GLX_BUFFER_SIZE, MATCH_AT_LEAST, 0, CONFIG_BUFFER_BITS, 0},
    {GLX_RED_SIZE, MATCH_AT_LEAST, 0, CONFIG_FIXED, 8},
    {GLX_GREEN_SIZE, MATCH_AT_LEAST, 0, CONFIG_FIXED, 8},
    {GLX_BLUE_SIZE, MATCH_AT_LEAST, 0, CONFIG_FIXED, 8},
    {GLX_ALPHA_SIZE, MATCH_AT_LEAST, 0, CONFIG_ALPHA_BITS, 0},
    {GLX_DEPTH_SIZE, MATCH_AT_LEAST, 0, CONFIG_DEPTH_BITS, 0},
    {GLX_STENCIL_SIZE, MATCH_AT_LEAST, 0, CONFIG_STENCIL_BITS, 0},
    {GLX_ACCUM_RED_SIZE, MATCH_AT_LEAST, 0, CONFIG_ACCUM_BITS, 0},
    {GLX_ACCUM_GREEN_SIZE, MATCH_AT_LEAST, 0, CONFIG_ACCUM_BITS, 0},
    {GLX_ACCUM_BLUE_SIZE, MATCH_AT_LEAST, 0, CONFIG_ACCUM_BITS, 0},
    {GLX_ACCUM_ALPHA_SIZE, MATCH_AT_LEAST, 0, CONFIG_ACCUM_BITS, 0},
    {GLX_DOUBLEBUFFER, MATCH_EXACT, ANY, CONFIG_DOUBLE_BUFFERED, 0},
    {GLX_SAMPLE_BUFFERS, MATCH_AT_LEAST, 0, CONFIG_SAMPLE_BUFFERS, 0},
    {GLX_SAMPLES, MATCH_AT_LEAST, 0, CONFIG_SAMPLES, 0},
    {GLX_USE_GL, MATCH_ANY, ANY, CONFIG_FIXED, True},
    {GLX_RGBA, MATCH_ANY, ANY, CONFIG_FIXED, True},
    {GLX_LEVEL, MATCH_EXACT, 0, CONFIG_FIXED, 0},
    {GLX_STEREO, MATCH_EXACT, False, CONFIG_FIXED, False},
    {GLX_AUX_BUFFERS, MATCH_AT_LEAST, 0, CONFIG_FIXED, 0},
    {GLX_RENDER_TYPE, MATCH_MASK, GLX_RGBA_BIT, CONFIG_FIXED, GLX_RGBA_BIT},
    {GLX_DRAWABLE_TYPE, MATCH_MASK, GLX_WINDOW_BIT, CONFIG_FIXED, EVERY_DRAWABLE},
    {GLX_X_RENDERABLE, MATCH_EXACT, ANY, CONFIG_FIXED, True},
    {GLX_CONFIG_CAVEAT, MATCH_EXACT, ANY, CONFIG_FIXED, GLX_NONE},
    {GLX_TRANSPARENT_TYPE, MATCH_EXACT, GLX_NONE, CONFIG_FIXED, GLX_NONE},
    {GLX_TRANSPARENT_INDEX_VALUE, MATCH_ANY, ANY, CONFIG_FIXED, 0},
    {GLX_TRANSPARENT_RED_VALUE, MATCH_ANY, ANY, CONFIG_FIXED, 0},
    {GLX_TRANSPARENT_GREEN_VALUE, MATCH_ANY, ANY, CONFIG_FIXED, 0},
    {GLX_TRANSPARENT_BLUE_VALUE, MATCH_ANY, ANY, CONFIG_FIXED, 0},
    {GLX_TRANSPARENT_ALPHA_VALUE, MATCH_ANY, ANY, CONFIG_FIXED, 0},
    {GLX_MAX_PBUFFER_WIDTH, MATCH_ANY, ANY, CONFIG_FIXED, PIPE_MAX_IMAGE_SIZE},
    {GLX_MAX_PBUFFER_HEIGHT, MATCH_ANY, ANY, CONFIG_FIXED, PIPE_MAX_IMAGE_SIZE},
    {GLX_MAX_PBUFFER_PIXELS, MATCH_ANY, ANY, CONFIG_FIXED, PIPE_MAX_IMAGE_TEXELS},
    /* Nothing is converted until GL_FRAMEBUFFER_SRGB is enabled, so a request for False is met too. */
    {GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB, MATCH_AT_LEAST, False, CONFIG_OWN, 0},
    /* Toolkits name these without checking for their extensions. */
    {GLX_FLOAT_COMPONENTS_NV, MATCH_EXACT, ANY, CONFIG_FIXED, False},
    {GLX_BIND_TO_TEXTURE_RGB_EXT, MATCH_EXACT, ANY, CONFIG_FIXED, False},
    {GLX_BIND_TO_TEXTURE_RGBA_EXT, MATCH_EXACT, ANY, CONFIG_FIXED, False},
    {GLX_SWAP_METHOD_OML, MATCH_EXACT, ANY, CONFIG_FIXED, GLX_SWAP_COPY_OML},
};
_Static_assert(ARRAY_COUNT(rule_list) <= CONFIG_MAX_RULES, "a request must hold every rule");

static const struct config_rules rules = {rule_list, ARRAY_COUNT(rule_list), GLX_FBCONFIG_ID, own_value};

/* A NULL request matches all. */
static GLXFBConfig *list_configs(Display *display, int number, const struct config_request *request,
                                 int *count)
{
    struct glx_screen *screen = glx_screen_get(display, number);
    GLXFBConfig *list = screen ? calloc(screen->config_count + 1, sizeof(GLXFBConfig)) : NULL;
    *count = 0;
    for (int i = 0; list && i < screen->config_count; i++)
        if (!request || config_request_matches(request, &screen->configs[i].gl))
            list[(*count)++] = &screen->configs[i];
    if (*count)
        return list;
    free(list);
    return NULL;
}

GLXFBConfig *glx_get_fb_configs(Display *display, int screen, int *count)
{
    return list_configs(display, screen, NULL, count);
}

GLXFBConfig *glx_choose_fb_config(Display *display, int screen, const int *attributes, int *count)
{
    struct config_request request;
    config_request_init(&request, &rules);
    /* As in Mesa, an unknown attribute is ignored. */
    for (; attributes && *attributes != None; attributes += 2)
        config_request_set(&request, attributes[0], attributes[1]);
    return list_configs(display, screen, &request, count);
}

XVisualInfo *glx_get_visual_from_fb_config(Display *display, GLXFBConfig config)
{
    glx_reserve_visual(config);
    XVisualInfo wanted = {.visualid = config->visual, .screen = config->screen->number};
    return XGetVisualInfo(display, VisualIDMask | VisualScreenMask, &wanted, &(int){0});
}

XVisualInfo *glx_choose_visual(Display *display, int screen, int *attributes)
{
    struct config_request request;
    config_request_init(&request, &rules);
    config_request_set(&request, GLX_DOUBLEBUFFER, False);
    bool rgba = false;
    while (attributes && *attributes != None) {
        int name = *attributes++;
        bool stands_alone =
            name == GLX_USE_GL || name == GLX_RGBA || name == GLX_DOUBLEBUFFER || name == GLX_STEREO;
        int value = stands_alone ? True : *attributes++;
        rgba |= name == GLX_RGBA || (name == GLX_RENDER_TYPE && value & GLX_RGBA_BIT);
        config_request_set(&request, name, value);
    }
    GLXFBConfig *matches = rgba ? list_configs(display, screen, &request, &(int){0}) : NULL;
    XVisualInfo *visual = matches ? glx_get_visual_from_fb_config(display, matches[0]) : NULL;
    free(matches);
    return visual;
}

int glx_get_fb_config_attrib(UNUSED Display *display, GLXFBConfig config, int name, int *value)
{
    return config_get(&rules, &config->gl, name, value) ? Success : GLX_BAD_ATTRIBUTE;
}

int glx_get_config(Display *display, XVisualInfo *visual, int name, int *value)
{
    GLXFBConfig config = glx_config_of_visual(display, visual->screen, visual->visualid);
    if (!config && name != GLX_USE_GL)
        return GLX_BAD_VISUAL;
    if (config && name != GLX_VISUAL_ID)
        return glx_get_fb_config_attrib(display, config, name, value);
    *value = config ? (int)visual->visualid : False;
    return Success;
}
