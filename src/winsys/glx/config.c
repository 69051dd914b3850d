/* FBConfigs and visuals. Every config is offered on each kind of visual that the screen has, and gets a
 * visual of its own while they last. Where configs must share one, it stands for whichever was last handed
 * out. */
#include "util/macros.h"
#include "winsys/glx/glx.h"
#include "winsys/x11/format.h"

#include <stdlib.h>

/* In order of preference: a compositor would show the desktop through a translucent window. */
enum visual_kind { VISUAL_TRUE_COLOR, VISUAL_DIRECT_COLOR, VISUAL_TRANSLUCENT, VISUAL_KINDS };

struct glx_visual {
    VisualID id;
    enum visual_kind kind;
    _Atomic(GLXFBConfig) config;
};

struct glx_screen {
    struct glx_screen *next;
    int number, config_count, visual_count;
    struct __GLXFBConfigRec configs[CONFIG_COUNT * VISUAL_KINDS];
    struct glx_visual visuals[];
};

static int own_value(const struct gl_config *gl, int name)
{
    const struct __GLXFBConfigRec *config = (const struct __GLXFBConfigRec *)gl;
    switch (name) {
    case GLX_FBCONFIG_ID: return config->id;
    case GLX_VISUAL_ID: return (int)config->visual;
    case GLX_SCREEN: return config->screen->number;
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
    /* Toolkits name these without checking for their extensions. */
    {GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB, MATCH_EXACT, ANY, CONFIG_FIXED, False},
    {GLX_SWAP_METHOD_OML, MATCH_EXACT, ANY, CONFIG_FIXED, GLX_SWAP_COPY_OML},
};
_Static_assert(ARRAY_COUNT(rule_list) <= CONFIG_MAX_RULES, "a request must hold every rule");

static const struct config_rules rules = {rule_list, ARRAY_COUNT(rule_list), GLX_FBCONFIG_ID, own_value};

/* The usable visuals, the default one first. */
static struct glx_screen *list_visuals(Display *display, int number)
{
    int count = 0;
    XVisualInfo *infos = XGetVisualInfo(display, VisualScreenMask, &(XVisualInfo){.screen = number}, &count);
    struct glx_screen *screen = infos ? calloc(1, sizeof *screen + count * sizeof screen->visuals[0]) : NULL;
    for (int pass = 0; screen && pass < 2; pass++) {
        for (const XVisualInfo *info = infos; info < infos + count; info++) {
            struct x11_format format;
            if ((info->visual == DefaultVisual(display, number)) != (pass == 0) ||
                !x11_format_init(&format, display, info->visual, info->depth) ||
                (info->depth == 32 && info->class != TrueColor))
                continue;
            struct glx_visual *visual = &screen->visuals[screen->visual_count++];
            visual->id = info->visualid;
            visual->kind = info->class == TrueColor ? VISUAL_TRUE_COLOR : VISUAL_DIRECT_COLOR;
            if (info->depth == 32)
                visual->kind = VISUAL_TRANSLUCENT;
        }
    }
    XFree(infos);
    if (screen)
        screen->number = number;
    return screen;
}

/* The next visual of a kind after `index`, going round; -1 if there is none. */
static int next_visual(const struct glx_screen *screen, enum visual_kind kind, int index)
{
    for (int step = 1; step <= screen->visual_count; step++)
        if (screen->visuals[(index + step) % screen->visual_count].kind == kind)
            return (index + step) % screen->visual_count;
    return -1;
}

/* What programs that take a visual without choosing it get. */
static bool is_standard(const struct gl_config *gl)
{
    return gl->double_buffered && gl->alpha && gl->accum && gl->samples == 1;
}

static void create_configs(struct glx_screen *screen)
{
    int first[VISUAL_KINDS], last[VISUAL_KINDS];
    for (int kind = 0; kind < VISUAL_KINDS; kind++)
        first[kind] = last[kind] = next_visual(screen, kind, -1);
    GLXFBConfig standard[VISUAL_KINDS] = {0};
    for (int i = 0; i < CONFIG_COUNT; i++) {
        struct gl_config gl = config_at(i);
        for (int kind = 0; kind < VISUAL_KINDS; kind++) {
            if (first[kind] < 0 || (kind == VISUAL_TRANSLUCENT && !gl.alpha))
                continue;
            GLXFBConfig config = &screen->configs[screen->config_count++];
            if (is_standard(&gl))
                standard[kind] = config;
            else
                last[kind] = next_visual(screen, kind, last[kind]);
            struct glx_visual *visual = &screen->visuals[is_standard(&gl) ? first[kind] : last[kind]];
            *config = (struct __GLXFBConfigRec){
                .gl = gl,
                .screen = screen,
                .id = screen->config_count,
                .visual_type = kind == VISUAL_DIRECT_COLOR ? GLX_DIRECT_COLOR : GLX_TRUE_COLOR,
                .visual = visual->id,
            };
            visual->config = config;
        }
    }
    for (int i = 0; i < screen->visual_count; i++)
        if (!screen->visuals[i].config || i == first[screen->visuals[i].kind])
            screen->visuals[i].config = standard[screen->visuals[i].kind];
}

static bool same_visuals(const struct glx_screen *a, const struct glx_screen *b)
{
    bool same = a->number == b->number && a->visual_count == b->visual_count;
    for (int i = 0; same && i < a->visual_count; i++)
        same = a->visuals[i].id == b->visuals[i].id && a->visuals[i].kind == b->visuals[i].kind;
    return same;
}

/* Connections to one server share their screens, so opening and closing displays uses no more memory. */
static struct glx_screen *intern_screen(struct glx_screen *listed)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct glx_screen *screens;
    pthread_mutex_lock(&lock);
    struct glx_screen *screen = screens;
    while (screen && !same_visuals(screen, listed))
        screen = screen->next;
    if (screen) {
        free(listed);
    } else {
        create_configs(listed);
        listed->next = screens;
        screens = screen = listed;
    }
    pthread_mutex_unlock(&lock);
    return screen;
}

static struct glx_screen *get_screen(Display *display, int number)
{
    struct glx_display *owner = glx_display_get(display);
    if (!owner || number < 0 || number >= ScreenCount(display))
        return NULL;
    struct glx_screen *listed = owner->screens[number] ? NULL : list_visuals(display, number);
    if (listed)
        owner->screens[number] = intern_screen(listed);
    return owner->screens[number];
}

static struct glx_visual *find_visual(struct glx_screen *screen, VisualID id)
{
    for (int i = 0; screen && i < screen->visual_count; i++)
        if (screen->visuals[i].id == id)
            return &screen->visuals[i];
    return NULL;
}

GLXFBConfig glx_config_of_visual(Display *display, int screen, VisualID visual)
{
    struct glx_visual *found = find_visual(get_screen(display, screen), visual);
    return found ? found->config : NULL;
}

int glx_config_screen(GLXFBConfig config) { return config->screen->number; }

/* A NULL request matches all. */
static GLXFBConfig *list_configs(Display *display, int number, const struct config_request *request,
                                 int *count)
{
    struct glx_screen *screen = get_screen(display, number);
    GLXFBConfig *list = screen ? calloc(ARRAY_COUNT(screen->configs), sizeof(GLXFBConfig)) : NULL;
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
    *count = 0;
    for (; attributes && *attributes != None; attributes += 2)
        if (!config_request_set(&request, attributes[0], attributes[1]))
            return NULL;
    return list_configs(display, screen, &request, count);
}

XVisualInfo *glx_get_visual_from_fb_config(Display *display, GLXFBConfig config)
{
    find_visual(config->screen, config->visual)->config = config;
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
        if (!config_request_set(&request, name, value))
            return NULL;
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
