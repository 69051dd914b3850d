#include "winsys/kms/target.h"

#include "util/log.h"
#include "util/macros.h"
#include "util/path.h"
#include "util/settings.h"
#include "util/signals.h"
#include "winsys/kms/output.h"
#include "winsys/kms/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

enum {
    BUFFER_COUNT = 2,
    FLIP_TIMEOUT_MILLISECONDS = 1000,
    RETRY_MILLISECONDS = 100, /* while another program is slow to give the card back */
    AWAY_FRAME_MILLISECONDS = 16,
};

struct dumb_buffer {
    uint32_t handle, framebuffer, pitch;
    uint8_t *pixels;
    size_t size;
    bool has_frame;
};

/* Only a card's master may set a mode, and older kernels let only the thread that opened the card give up
 * that role and take it again. So one thread, the keeper, opens it, follows the terminal and closes it. */
struct kms_target {
    struct target base;
    pthread_t keeper;
    pid_t process; /* the one that has the keeper, or 0 */
    struct kms_terminal terminal;
    struct kms_output output;

    pthread_mutex_t lock; /* guards what follows */
    int device;           /* negative once closed */
    struct dumb_buffer buffers[BUFFER_COUNT];
    int shown;      /* the buffer with the latest frame */
    bool on_screen; /* false while the user is at another terminal */
    bool flip_pending, failure_told;
};

static void note_flip(UNUSED int device, UNUSED unsigned sequence, UNUSED unsigned seconds,
                      UNUSED unsigned microseconds, void *data)
{
    ((struct kms_target *)data)->flip_pending = false;
}

/* Gives up on a display that has stopped, as an unplugged one may. */
static void finish_flip(struct kms_target *target)
{
    drmEventContext handlers = {.version = 2, .page_flip_handler = note_flip};
    while (target->flip_pending) {
        int ready = poll(&(struct pollfd){target->device, POLLIN, 0}, 1, FLIP_TIMEOUT_MILLISECONDS);
        if (ready < 0 ? errno != EINTR : !ready || drmHandleEvent(target->device, &handlers))
            target->flip_pending = false;
    }
}

static void wait_for_flip(struct target *base)
{
    struct kms_target *target = (struct kms_target *)base;
    pthread_mutex_lock(&target->lock);
    finish_flip(target);
    pthread_mutex_unlock(&target->lock);
}

/* Frames are taken while the user is away too, so that the latest is there on their return. */
static bool acquire(struct pipe_presenter *presenter, struct pipe_frame *frame)
{
    struct kms_target *target = (struct kms_target *)presenter;
    pthread_mutex_lock(&target->lock);
    finish_flip(target);
    bool usable = target->device >= 0 && frame->width == target->output.mode.hdisplay &&
                  frame->height == target->output.mode.vdisplay;
    bool away = !target->on_screen;
    if (usable) {
        frame->slot = (target->shown + 1) % BUFFER_COUNT;
        struct dumb_buffer *buffer = &target->buffers[frame->slot];
        frame->slot_is_new = !buffer->has_frame;
        buffer->has_frame = true;
        frame->memory = (struct pipe_memory){buffer->pixels + (size_t)(frame->height - 1) * buffer->pitch,
                                             -(ptrdiff_t)buffer->pitch, PIPE_LAYOUT_BGRA};
    }
    pthread_mutex_unlock(&target->lock);
    /* There is no flip to hold the program back. */
    if (usable && away)
        poll(NULL, 0, AWAY_FRAME_MILLISECONDS);
    return usable;
}

static bool set_mode(struct kms_target *target)
{
    return kms_output_show(&target->output, target->device, target->buffers[target->shown].framebuffer);
}

static void set_mode_or_complain(struct kms_target *target)
{
    bool failed = !set_mode(target);
    if (failed && !target->failure_told)
        log_line("the display controller has stopped showing frames: %s", strerror(errno));
    target->failure_told = failed;
}

static void show(struct pipe_presenter *presenter, const struct pipe_frame *frame,
                 UNUSED const struct pipe_rect *damage, UNUSED int damage_count)
{
    struct kms_target *target = (struct kms_target *)presenter;
    pthread_mutex_lock(&target->lock);
    target->shown = frame->slot;
    if (target->on_screen) {
        target->flip_pending =
            !drmModePageFlip(target->device, target->output.crtc, target->buffers[frame->slot].framebuffer,
                             DRM_MODE_PAGE_FLIP_EVENT, target);
        /* Some controllers cannot flip, and none can after another program has changed the mode. */
        if (!target->flip_pending)
            set_mode_or_complain(target);
    }
    pthread_mutex_unlock(&target->lock);
}

static void get_size(struct target *base, UNUSED enum target_check check, int *width, int *height)
{
    *width = ((struct kms_target *)base)->output.mode.hdisplay;
    *height = ((struct kms_target *)base)->output.mode.vdisplay;
}

static void leave_screen(struct kms_target *target)
{
    if (!target->on_screen)
        return;
    finish_flip(target);
    kms_output_restore(&target->output, target->device);
    drmDropMaster(target->device);
    target->on_screen = false;
}

static void enter_screen(struct kms_target *target)
{
    if (target->on_screen || drmSetMaster(target->device))
        return;
    target->on_screen = true;
    set_mode_or_complain(target);
}

static void follow_terminal(struct kms_target *target)
{
    bool wanted = true;
    enum kms_terminal_event event;
    do {
        event = kms_terminal_wait(&target->terminal, wanted && !target->on_screen ? RETRY_MILLISECONDS : -1);
        wanted = event == TERMINAL_TIMEOUT ? wanted : event == TERMINAL_ENTER;
        pthread_mutex_lock(&target->lock);
        if (wanted)
            enter_screen(target);
        else
            leave_screen(target);
        pthread_mutex_unlock(&target->lock);
        if (event == TERMINAL_LEAVE)
            kms_terminal_allow_switch(&target->terminal);
    } while (event != TERMINAL_STOP);
}

static bool create_buffer(struct kms_target *target, struct dumb_buffer *buffer)
{
    struct drm_mode_create_dumb create = {
        .width = target->output.mode.hdisplay, .height = target->output.mode.vdisplay, .bpp = 32};
    if (drmIoctl(target->device, DRM_IOCTL_MODE_CREATE_DUMB, &create))
        return false;
    *buffer = (struct dumb_buffer){.handle = create.handle, .pitch = create.pitch, .size = create.size};
    struct drm_mode_map_dumb map = {.handle = create.handle};
    if (drmModeAddFB(target->device, create.width, create.height, 24, 32, create.pitch, create.handle,
                     &buffer->framebuffer) ||
        drmIoctl(target->device, DRM_IOCTL_MODE_MAP_DUMB, &map))
        return false;
    void *pixels =
        mmap(NULL, create.size, PROT_READ | PROT_WRITE, MAP_SHARED, target->device, (off_t)map.offset);
    if (pixels == MAP_FAILED)
        return false;
    buffer->pixels = memset(pixels, 0, create.size);
    return true;
}

/* A mapping would keep the card open, but a frame may still be using it. So plain memory takes its place. */
static void release_buffer(struct kms_target *target, const struct dumb_buffer *buffer)
{
    if (buffer->pixels)
        (void)mmap(buffer->pixels, buffer->size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (buffer->framebuffer)
        drmModeRmFB(target->device, buffer->framebuffer);
    if (buffer->handle)
        drmIoctl(target->device, DRM_IOCTL_MODE_DESTROY_DUMB,
                 &(struct drm_mode_destroy_dumb){buffer->handle});
}

static void close_card(struct kms_target *target)
{
    if (target->device < 0)
        return;
    pthread_mutex_lock(&target->lock);
    for (int i = 0; i < BUFFER_COUNT; i++)
        release_buffer(target, &target->buffers[i]);
    close(target->device);
    target->device = -1;
    pthread_mutex_unlock(&target->lock);
}

/* What the keeper is to try, and how it went. */
struct attempt {
    struct kms_target *target;
    const char *path;
    bool guess;
    const char *problem; /* NULL for success */
    sem_t done;
};

static const char *open_card(struct kms_target *target, const struct attempt *attempt)
{
    target->device = open(attempt->path, O_RDWR | O_CLOEXEC);
    if (target->device < 0)
        return strerror(errno);
    if (!kms_output_choose(&target->output, target->device, attempt->guess))
        return "it has no connected output";
    if (drmGetNodeTypeFromFd(target->device) == DRM_NODE_PRIMARY && drmIsMaster(target->device))
        kms_terminal_follow(&target->terminal);
    for (int i = 0; i < BUFFER_COUNT; i++)
        if (!create_buffer(target, &target->buffers[i]))
            return "it cannot make a dumb buffer";
    target->base.refresh_period = kms_output_period(&target->output);
    target->on_screen = set_mode(target);
    return target->on_screen ? NULL : "it refuses to set a mode, as it does while a display server has it";
}

static void *run_keeper(void *data)
{
    struct attempt *attempt = data;
    struct kms_target *target = attempt->target;
    attempt->problem = open_card(target, attempt);
    sem_post(&attempt->done);
    if (target->on_screen)
        follow_terminal(target);
    close_card(target);
    return NULL;
}

/* After a fork, the screen remains the parent's. */
void kms_target_close(struct target *base)
{
    struct kms_target *target = (struct kms_target *)base;
    if (target->process != getpid())
        return;
    target->process = 0;
    kms_terminal_stop(&target->terminal);
    pthread_join(target->keeper, NULL);
    kms_terminal_finish(&target->terminal);
}

static void destroy_target(void *object)
{
    struct kms_target *target = object;
    kms_target_close(&target->base);
    for (int i = 0; i < BUFFER_COUNT; i++)
        if (target->buffers[i].pixels)
            munmap(target->buffers[i].pixels, target->buffers[i].size);
    pthread_mutex_destroy(&target->lock);
    free(target->base.presenter.history);
    free(target);
}

static void start_keeper(struct attempt *attempt)
{
    struct kms_target *target = attempt->target;
    if (!kms_terminal_init(&target->terminal)) {
        attempt->problem = strerror(errno);
        return;
    }
    sem_init(&attempt->done, 0, 0);
    sigset_t before;
    block_signals(&before);
    int error = pthread_create(&target->keeper, NULL, run_keeper, attempt);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        attempt->problem = strerror(error);
        kms_terminal_finish(&target->terminal);
    } else {
        target->process = getpid();
        TEMP_FAILURE_RETRY(sem_wait(&attempt->done));
    }
    sem_destroy(&attempt->done);
}

static struct target *try_card(struct attempt *attempt, const char *path)
{
    struct kms_target *target = attempt->target = calloc(1, sizeof *target);
    attempt->path = path;
    if (!target) {
        attempt->problem = strerror(ENOMEM);
        return NULL;
    }
    target->base = (struct target){
        .presenter = {.acquire = acquire, .show = show}, .get_size = get_size, .wait = wait_for_flip};
    ref_init(&target->base.presenter.ref, destroy_target);
    pthread_mutex_init(&target->lock, NULL);
    start_keeper(attempt);
    if (!attempt->problem)
        return &target->base;
    ref_drop(target);
    return NULL;
}

struct target *kms_target_create(void)
{
    const char *pattern = settings_get()->kms_device ?: "/dev/dri/card*";
    struct attempt attempt = {.path = pattern, .problem = strerror(ENOENT)};
    struct target *target = NULL;
    glob_t cards = {0};
    char found[PATH_MAX];
    bool is_named = settings_get()->kms_device;
    if (!is_named)
        glob(pattern, 0, NULL, &cards);
    /* An output of unknown state is tried only if no card has a connected one. */
    for (int round = 0; !target && round < 2; round++) {
        attempt.guess = round;
        if (is_named)
            target = try_card(&attempt, path_resolve(found, pattern));
        for (size_t i = 0; !target && i < cards.gl_pathc; i++)
            target = try_card(&attempt, cards.gl_pathv[i]);
    }
    if (!target)
        log_line("cannot show frames on %s: %s", attempt.path, attempt.problem);
    globfree(&cards);
    return target;
}
