/* A window's visual may have been chosen by a process on another driver. So each visual has at least the
 * buffers that the server's own GLX gives it, and a config of its own. Other configs borrow a visual. */
#include "winsys/glx/screen.h"

#include "util/macros.h"
#include "winsys/x11/format.h"

#include <X11/Xlib-xcb.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <xcb/xcbext.h>

/* Where GetVisualConfigs has these in each visual's record. Pairs of name and value follow. */
enum {
    FIELD_VISUAL = 0,
    FIELD_ALPHA = 6,
    FIELD_ACCUM_RED = 7,
    FIELD_DOUBLE_BUFFER = 11,
    FIELD_DEPTH = 14,
    FIELD_STENCIL = 15,
    FIELD_COUNT = 18,
};

static bool has_buffers_of(struct gl_config a, struct gl_config b)
{
    return a.double_buffered == b.double_buffered && a.alpha >= b.alpha && a.depth >= b.depth &&
           a.stencil >= b.stencil && a.accum >= b.accum && a.samples >= b.samples;
}

/* Whether a program that asked for `b` can use `a` unawares. Multisampling would change its picture. */
static bool serves(struct gl_config a, struct gl_config b)
{
    return has_buffers_of(a, b) && (a.samples > 1) == (b.samples > 1);
}

static int least_config(struct gl_config wanted)
{
    int index = 0;
    while (!serves(config_at(index), wanted))
        index++;
    return index;
}

static struct glx_visual *find_visual(struct glx_screen *screen, VisualID id)
{
    for (int i = 0; screen && i < screen->visual_count; i++)
        if (screen->visuals[i].id == id)
            return &screen->visuals[i];
    return NULL;
}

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
            visual->described = -1;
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

/* Returns NULL if the server has no GLX. */
static xGLXGetVisualConfigsReply *ask_for_visual_configs(Display *display, int number)
{
    static xcb_extension_t extension = {GLX_EXTENSION_NAME, 0};
    xGLXGetVisualConfigsReply *reply = NULL;
    xcb_generic_error_t *error = NULL;
    xcb_connection_t *xcb = XGetXCBConnection(display);
    XLockDisplay(display);
    const xcb_query_extension_reply_t *present = xcb_get_extension_data(xcb, &extension);
    if (present && present->present) {
        xGLXGetVisualConfigsReq request = {.screen = number};
        struct iovec parts[3] = {[2] = {&request, sizeof request}}; /* xcb uses the first two itself */
        xcb_protocol_request_t header = {.count = 1, .ext = &extension, .opcode = X_GLXGetVisualConfigs};
        reply =
            xcb_wait_for_reply(xcb, xcb_send_request(xcb, XCB_REQUEST_CHECKED, parts + 2, &header), &error);
    }
    XUnlockDisplay(display);
    free(error);
    return reply;
}

static void describe_visuals(Display *display, struct glx_screen *screen)
{
    xGLXGetVisualConfigsReply *reply = ask_for_visual_configs(display, screen->number);
    bool valid = reply && reply->numProps >= FIELD_COUNT &&
                 (uint64_t)reply->numVisuals * reply->numProps <= reply->length;
    for (size_t i = 0; valid && i < reply->numVisuals; i++) {
        const CARD32 *fields = (const CARD32 *)(reply + 1) + i * reply->numProps;
        struct glx_visual *visual = find_visual(screen, fields[FIELD_VISUAL]);
        if (!visual)
            continue;
        struct gl_config gl = {.double_buffered = fields[FIELD_DOUBLE_BUFFER],
                               .alpha = fields[FIELD_ALPHA] || visual->kind == VISUAL_TRANSLUCENT,
                               .depth = fields[FIELD_DEPTH],
                               .stencil = fields[FIELD_STENCIL],
                               .accum = fields[FIELD_ACCUM_RED],
                               .samples = 1};
        for (size_t at = FIELD_COUNT; at + 1 < reply->numProps; at += 2)
            if (fields[at] == GLX_SAMPLES)
                gl.samples = (int)CLAMP(fields[at + 1], 1, 4);
        visual->described = least_config(gl);
    }
    free(reply);
}

/* The default visual is what programs get without choosing, so it has every buffer. */
static void start_visuals(struct glx_screen *screen)
{
    for (int i = 0; i < screen->visual_count; i++) {
        struct glx_visual *visual = &screen->visuals[i];
        bool described = visual->described >= 0;
        struct gl_config gl = described ? config_at(visual->described)
                                        : (struct gl_config){.double_buffered = true, .samples = 1};
        if (!described || !i)
            gl.alpha = gl.accum = true;
        visual->index = least_config(gl);
    }
}

/* The visual of this kind with the least that serves; NULL if none does. */
static struct glx_visual *find_lender(struct glx_screen *screen, enum visual_kind kind, int index)
{
    struct glx_visual *best = NULL;
    for (struct glx_visual *visual = screen->visuals; visual < screen->visuals + screen->visual_count;
         visual++)
        if (visual->kind == kind && (!best || visual->index < best->index) &&
            serves(config_at(visual->index), config_at(index)))
            best = visual;
    return best;
}

/* glXChooseVisual needs a TrueColor visual for every config. The others are not worth a disagreement with the
 * server, which often has no multisampled ones. */
static bool may_differ(const struct glx_visual *visual)
{
    return visual->described < 0 || visual->kind == VISUAL_TRUE_COLOR;
}

/* A visual that only repeats an earlier one, and would lose nothing by taking this config. */
static struct glx_visual *find_spare(struct glx_screen *screen, enum visual_kind kind, int index)
{
    struct glx_visual *best = NULL;
    bool seen[CONFIG_COUNT] = {0};
    for (struct glx_visual *visual = screen->visuals; visual < screen->visuals + screen->visual_count;
         visual++) {
        if (visual->kind != kind)
            continue;
        bool suits =
            (may_differ(visual) ? has_buffers_of : serves)(config_at(index), config_at(visual->index));
        if (seen[visual->index] && (!best || visual->index >= best->index) &&
            (suits || visual->described < 0))
            best = visual;
        seen[visual->index] = true;
    }
    return best;
}

/* The first visual of a kind; NULL if the kind cannot have this config. */
static struct glx_visual *find_first(struct glx_screen *screen, enum visual_kind kind, int index)
{
    for (int i = 0; i < screen->visual_count; i++)
        if (screen->visuals[i].kind == kind && (kind != VISUAL_TRANSLUCENT || config_at(index).alpha))
            return &screen->visuals[i];
    return NULL;
}

static GLXFBConfig add_config(struct glx_screen *screen, const struct glx_visual *visual, int index)
{
    GLXFBConfig config = &screen->configs[screen->config_count++];
    *config = (struct __GLXFBConfigRec){
        .gl = config_at(index),
        .screen = screen,
        .id = screen->config_count,
        .visual_type = visual->kind == VISUAL_DIRECT_COLOR ? GLX_DIRECT_COLOR : GLX_TRUE_COLOR,
        .visual = visual->id,
    };
    return config;
}

static void add_configs(struct glx_screen *screen, enum visual_kind kind, int index)
{
    int before = screen->config_count;
    for (struct glx_visual *visual = screen->visuals; visual < screen->visuals + screen->visual_count;
         visual++)
        if (visual->kind == kind && visual->index == index)
            visual->config = add_config(screen, visual, index);
    struct glx_visual *first = find_first(screen, kind, index);
    if (!first || screen->config_count > before)
        return;
    struct gl_config plain = config_at(index);
    plain.samples = 1;
    add_config(screen, find_lender(screen, kind, index) ?: find_lender(screen, kind, least_config(plain)) ?: first, index);
}

static bool create_configs(struct glx_screen *screen)
{
    screen->configs = calloc(screen->visual_count + CONFIG_COUNT * VISUAL_KINDS, sizeof screen->configs[0]);
    if (!screen->configs)
        return false;
    start_visuals(screen);
    /* The largest first, since its visual can serve smaller ones. */
    for (int index = CONFIG_COUNT - 1; index >= 0; index--) {
        for (int kind = 0; kind < VISUAL_KINDS; kind++) {
            bool lacks_visual = find_first(screen, kind, index) && !find_lender(screen, kind, index);
            struct glx_visual *spare = lacks_visual ? find_spare(screen, kind, index) : NULL;
            if (spare)
                spare->index = index;
        }
    }
    for (int index = 0; index < CONFIG_COUNT; index++)
        for (int kind = 0; kind < VISUAL_KINDS; kind++)
            add_configs(screen, kind, index);
    return true;
}

static bool same_visuals(const struct glx_screen *a, const struct glx_screen *b)
{
    bool same = a->number == b->number && a->visual_count == b->visual_count;
    for (int i = 0; same && i < a->visual_count; i++)
        same = a->visuals[i].id == b->visuals[i].id && a->visuals[i].kind == b->visuals[i].kind &&
               a->visuals[i].described == b->visuals[i].described;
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
    if (!screen && create_configs(listed)) {
        listed->next = screens;
        screens = screen = listed;
    } else {
        free(listed);
    }
    pthread_mutex_unlock(&lock);
    return screen;
}

struct glx_screen *glx_screen_get(Display *display, int number)
{
    struct glx_display *owner = glx_display_get(display);
    if (!owner || number < 0 || number >= ScreenCount(display))
        return NULL;
    struct glx_screen *listed = owner->screens[number] ? NULL : list_visuals(display, number);
    if (listed) {
        describe_visuals(display, listed);
        owner->screens[number] = intern_screen(listed);
    }
    return owner->screens[number];
}

void glx_reserve_visual(GLXFBConfig config)
{
    struct glx_visual *visual = find_visual(config->screen, config->visual);
    GLXFBConfig current = visual ? visual->config : NULL;
    if (current && may_differ(visual) && !serves(current->gl, config->gl))
        visual->config = config;
}

GLXFBConfig glx_config_of_visual(Display *display, int screen, VisualID visual)
{
    struct glx_visual *found = find_visual(glx_screen_get(display, screen), visual);
    return found ? found->config : NULL;
}

int glx_config_screen(GLXFBConfig config) { return config->screen->number; }
