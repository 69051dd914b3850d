#include "winsys/context.h"

#include "raster/screen.h"
#include "util/log.h"
#include "util/macros.h"

#include <stdlib.h>
#include <string.h>

/* libglvnd does not say when a thread ends, so a key's destructor releases the thread's context. */
static pthread_key_t current_key;
static bool have_current_key;

static void unbind_drawable(struct drawable *drawable)
{
    if (drawable)
        drawable->bindings--;
    ref_drop(drawable);
}

static struct drawable *bind_drawable(struct drawable *drawable)
{
    if (drawable)
        drawable->bindings++;
    return ref_take(drawable);
}

static void set_drawables(struct context *context, struct drawable *draw, struct drawable *read)
{
    struct drawable *old_draw = context->draw, *old_read = context->read;
    context->draw = bind_drawable(draw);
    context->read = read == draw ? read : bind_drawable(read);
    unbind_drawable(old_draw);
    if (old_read != old_draw)
        unbind_drawable(old_read);
}

/* The thread's end comes straight here. */
static void unbind_context(void *object)
{
    struct context *context = object;
    if (context->door == CONTEXT_OSMESA) {
        gl_set_current(NULL);
    } else {
        gl_make_current(NULL, NULL, NULL);
        set_drawables(context, NULL, NULL);
        context->bound = false;
    }
    ref_drop(context);
}

static void release(struct context *context)
{
    if (context->door == CONTEXT_OSMESA) {
        pthread_mutex_lock(&context->adoption_lock);
        if (pthread_equal(context->adopter, pthread_self()))
            gl_current_flush();
        pthread_mutex_unlock(&context->adoption_lock);
    }
    unbind_context(context);
}

static void create_current_key(void) { have_current_key = !pthread_key_create(&current_key, unbind_context); }

static bool current_key_ready(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_current_key);
    return have_current_key;
}

struct context *context_current(void)
{
    return current_key_ready() ? pthread_getspecific(current_key) : NULL;
}

bool context_make_current(struct context *context, struct drawable *draw, struct drawable *read)
{
    struct context *previous = context_current();
    if (context && context != previous && atomic_exchange(&context->bound, true))
        return false;
    /* The first binding sets the viewport, so the sizes come first. */
    if (draw)
        drawable_update_size(draw, TARGET_CHECK_REQUESTS);
    if (read && read != draw)
        drawable_update_size(read, TARGET_CHECK_REQUESTS);
    /* A program that is done with GL may go on to look at its window, or to hand it over. */
    struct drawable *left =
        !context && previous && previous->door != CONTEXT_OSMESA ? ref_take(previous->draw) : NULL;
    if (context != previous) {
        if (previous)
            release(previous);
        pthread_setspecific(current_key, ref_take(context));
    }
    if (left)
        drawable_finish(left);
    ref_drop(left);
    if (!context)
        return true;
    gl_make_current(context->gl, (struct gl_drawable *)draw, (struct gl_drawable *)read);
    set_drawables(context, draw, read);
    return true;
}

void context_adopt(struct context *context)
{
    struct context *previous = context_current();
    if (context != previous) {
        if (previous)
            release(previous);
        pthread_setspecific(current_key, ref_take(context));
    }
    pthread_mutex_lock(&context->adoption_lock);
    context->adopter = pthread_self();
    pthread_mutex_unlock(&context->adoption_lock);
    gl_set_current(context->gl);
}

struct pipe_context *context_borrow_pipe(void)
{
    return context_current() ? gl_current_pipe() : pipe_context_create(raster_screen());
}

void context_return_pipe(struct pipe_context *pipe)
{
    if (!context_current())
        pipe_context_destroy(pipe);
}

static void wait_for_native(struct drawable *drawable)
{
    drawable_update_size(drawable, TARGET_CHECK_REQUESTS);
    drawable_fetch(drawable);
}

void context_wait_for_native(void)
{
    struct context *context = context_current();
    if (context->draw)
        wait_for_native(context->draw);
    if (context->read != context->draw)
        wait_for_native(context->read);
}

static void destroy_context(void *object)
{
    struct context *context = object;
    gl_context_destroy(context->gl);
    set_drawables(context, NULL, NULL);
    pthread_mutex_destroy(&context->adoption_lock);
    free(context);
}

void *context_create_for(enum gl_api api, size_t size, const struct gl_config *config, struct context *share,
                         bool debug)
{
    struct pipe_screen *screen = raster_screen();
    struct context *context = screen && current_key_ready() ? calloc(1, size) : NULL;
    if (!context)
        return NULL;
    context->gl = gl_context_create(screen, api, config, share ? share->gl : NULL, debug);
    if (!context->gl) {
        free(context);
        return NULL;
    }
    ref_init(&context->ref, destroy_context);
    context->api = api;
    pthread_mutex_init(&context->adoption_lock, NULL);
    return context;
}

void *context_create(size_t size, const struct gl_config *config, struct context *share, bool debug)
{
    return context_create_for(API_OPENGL, size, config, share, debug);
}

int context_gl_version(void) { return gl_api_version(API_OPENGL); }

bool context_version_offered(const char *api, int major, int minor)
{
    static atomic_bool told;
    if ((!strcmp(api, "OpenGL") && gl_api_serves(API_OPENGL, major, minor)) ||
        (!strcmp(api, "OpenGL ES") && gl_api_serves(API_OPENGL_ES, major, minor)))
        return true;
    bool is_es = !strcmp(api, "OpenGL ES") && gl_api_version(API_OPENGL_ES);
    int offered = gl_api_version(is_es ? API_OPENGL_ES : API_OPENGL);
    if (!atomic_exchange(&told, true))
        log_line("the program asked for %s %d.%d, but Firefly has %s %d.%d; it may now ask for less, "
                 "and FIREFLY_DISABLE=1 gives it the system's driver",
                 api, major, minor, is_es ? api : "OpenGL", offered / 10, offered % 10);
    return false;
}

bool context_version_defined(int major, int minor)
{
    static const int last_minor[] = {[1] = 5, [2] = 1, [3] = 3};
    return major >= 1 && minor >= 0 && (major >= (int)ARRAY_COUNT(last_minor) || minor <= last_minor[major]);
}
