#include "winsys/fake_card.h"

#include <drm.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OTHER_CRTC = 10, CRTC, OTHER_ENCODER = 20, ENCODER, OTHER_CONNECTOR = 30, CONNECTOR };
enum { FIRST_FRAMEBUFFER = 40 };
enum { CONNECTED = 1, DISCONNECTED, UNKNOWN };
/* Rows are padded, as real ones are. Handle N's buffer is the Nth span of the file, after the events. */
enum { PITCH = 512, SIZE = PITCH * CARD_HEIGHT, SPAN = 65536, HANDLES = 2 };

struct fake_card card = {.framebuffer = CARD_CONSOLE_FRAMEBUFFER};

static uint8_t *memory, screen[SIZE];
static unsigned handles_in_use;
static off_t events_end;

static const struct drm_mode_modeinfo modes[] = {
    {.hdisplay = 64, .vdisplay = 48},
    {.hdisplay = CARD_WIDTH,
     .vdisplay = CARD_HEIGHT,
     .htotal = 200,
     .vtotal = 200,
     .clock = 200 * 200 * CARD_REFRESH_RATE / 1000,
     .type = DRM_MODE_TYPE_PREFERRED},
};

void fake_card_create(void)
{
    char path[32];
    int file = memfd_create("card", 0);
    if (ftruncate(file, SPAN * (HANDLES + 1)))
        abort();
    memory = mmap(NULL, SPAN * (HANDLES + 1), PROT_READ, MAP_SHARED, file, 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    setenv("FIREFLY_KMS_DEVICE", path, 1);
}

uint32_t fake_card_pixel(int x, int y) { return ((const uint32_t *)(screen + y * PITCH))[x]; }

static const uint8_t *contents(uint32_t framebuffer)
{
    return memory + (framebuffer - FIRST_FRAMEBUFFER) * SPAN;
}

static int refuse(int error)
{
    card.violations++;
    return error;
}

static int scan_out(uint32_t crtc, uint32_t framebuffer)
{
    bool is_console = !framebuffer || framebuffer == CARD_CONSOLE_FRAMEBUFFER;
    if (crtc != CRTC || (!is_console && !(handles_in_use >> ((framebuffer - FIRST_FRAMEBUFFER) & 31) & 1)))
        return refuse(ENOENT);
    if (card.framebuffer && card.framebuffer != CARD_CONSOLE_FRAMEBUFFER &&
        memcmp(screen, contents(card.framebuffer), SIZE) != 0)
        card.violations++;
    card.framebuffer = framebuffer;
    if (!is_console)
        memcpy(screen, contents(framebuffer), SIZE);
    return 0;
}

/* A list is filled only if the caller has room for it, and its length is always returned. */
static void fill(__u64 address, __u32 *count, const void *items, uint32_t actual, size_t size)
{
    if (actual && *count >= actual)
        memcpy((void *)address, items, actual * size);
    *count = actual;
}

static int get_resources(struct drm_mode_card_res *resources)
{
    events_end = 0;
    fill(resources->crtc_id_ptr, &resources->count_crtcs, (uint32_t[]){OTHER_CRTC, CRTC}, 2, 4);
    fill(resources->encoder_id_ptr, &resources->count_encoders, (uint32_t[]){OTHER_ENCODER, ENCODER}, 2, 4);
    fill(resources->connector_id_ptr, &resources->count_connectors, (uint32_t[]){OTHER_CONNECTOR, CONNECTOR},
         2, 4);
    return 0;
}

/* The other screen is on a connector that cannot tell what is plugged in. */
static int get_connector(struct drm_mode_get_connector *connector)
{
    bool is_other = connector->connector_id == OTHER_CONNECTOR;
    uint32_t encoder = is_other ? OTHER_ENCODER : ENCODER;
    bool has_modes = !card.unplugged && !(is_other && card.state_unknown);
    connector->connection = card.unplugged                   ? DISCONNECTED
                            : is_other || card.state_unknown ? UNKNOWN
                                                             : CONNECTED;
    connector->encoder_id = is_other || !card.dark ? encoder : 0;
    connector->count_props = 0;
    fill(connector->modes_ptr, &connector->count_modes, modes, has_modes ? 2 : 0, sizeof modes[0]);
    fill(connector->encoders_ptr, &connector->count_encoders, &encoder, 1, 4);
    return 0;
}

static int get_encoder(struct drm_mode_get_encoder *encoder)
{
    encoder->possible_crtcs = 3;
    if (encoder->encoder_id == OTHER_ENCODER)
        encoder->crtc_id = card.cloned ? CRTC : OTHER_CRTC;
    else
        encoder->crtc_id = card.dark ? 0 : CRTC;
    return 0;
}

static int create_dumb(struct drm_mode_create_dumb *dumb)
{
    dumb->handle = handles_in_use & 2 ? 2 : 1;
    if (dumb->width != CARD_WIDTH || dumb->height != CARD_HEIGHT || dumb->bpp != 32 || dumb->flags ||
        handles_in_use >> dumb->handle & 1)
        return refuse(EINVAL);
    handles_in_use |= 1U << dumb->handle;
    card.live_objects++;
    dumb->pitch = PITCH;
    dumb->size = SIZE;
    return 0;
}

static int add_framebuffer(struct drm_mode_fb_cmd *framebuffer)
{
    if (framebuffer->pitch != PITCH || framebuffer->depth != 24 || framebuffer->bpp != 32)
        return refuse(EINVAL);
    card.live_objects++;
    framebuffer->fb_id = FIRST_FRAMEBUFFER + framebuffer->handle;
    return 0;
}

static int set_crtc(const struct drm_mode_crtc *crtc)
{
    if (card.owned_by_another)
        return EACCES;
    const uint32_t *connectors = (const uint32_t *)crtc->set_connectors_ptr;
    uint32_t count = crtc->count_connectors;
    if (crtc->fb_id ? !crtc->mode_valid || !count || connectors[count - 1] != CONNECTOR : count)
        return refuse(EINVAL);
    card.connector_count = (int)count;
    return scan_out(crtc->crtc_id, crtc->fb_id);
}

/* A flip is pending until its event has been read, and another is refused meanwhile. */
static int page_flip(int device, const struct drm_mode_crtc_page_flip *flip)
{
    if (card.cannot_flip)
        return EINVAL;
    if (lseek(device, 0, SEEK_CUR) < events_end || flip->fb_id == card.framebuffer ||
        flip->flags != DRM_MODE_PAGE_FLIP_EVENT)
        return refuse(EBUSY);
    /* The reader takes as much as it can, so the event is padded to fill its read. */
    enum { READ_SIZE = 1024 };
    struct drm_event_vblank event = {{DRM_EVENT_FLIP_COMPLETE, READ_SIZE}, .user_data = flip->user_data};
    if (lseek(device, 0, SEEK_SET) || pwrite(device, &event, sizeof event, 0) != sizeof event)
        return refuse(EIO);
    events_end = sizeof event;
    card.flips++;
    return scan_out(flip->crtc_id, flip->fb_id);
}

static int serve(int device, unsigned long request, void *data)
{
    switch (request) {
    case DRM_IOCTL_MODE_GETRESOURCES: return get_resources(data);
    case DRM_IOCTL_MODE_GETCONNECTOR: return get_connector(data);
    case DRM_IOCTL_MODE_CREATE_DUMB: return create_dumb(data);
    case DRM_IOCTL_MODE_ADDFB: return add_framebuffer(data);
    case DRM_IOCTL_MODE_SETCRTC: return set_crtc(data);
    case DRM_IOCTL_MODE_PAGE_FLIP: return page_flip(device, data);
    case DRM_IOCTL_DROP_MASTER: return 0;
    case DRM_IOCTL_MODE_GETENCODER: return get_encoder(data);
    case DRM_IOCTL_MODE_GETCRTC:
        *(struct drm_mode_crtc *)data = (struct drm_mode_crtc){.crtc_id = CRTC,
                                                               .fb_id = card.framebuffer,
                                                               .mode_valid = card.framebuffer != 0,
                                                               .mode = modes[0]};
        return 0;
    case DRM_IOCTL_MODE_MAP_DUMB:
        ((struct drm_mode_map_dumb *)data)->offset = ((struct drm_mode_map_dumb *)data)->handle * SPAN;
        return 0;
    case DRM_IOCTL_MODE_RMFB:
        card.live_objects--;
        return *(uint32_t *)data == card.framebuffer ? refuse(0) : 0;
    case DRM_IOCTL_MODE_DESTROY_DUMB:
        card.live_objects--;
        handles_in_use &= ~(1U << ((struct drm_mode_destroy_dumb *)data)->handle);
        return 0;
    default: return refuse(ENOTTY);
    }
}

__attribute__((visibility("default"))) int ioctl(int device, unsigned long request, ...);

int ioctl(int device, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *data = va_arg(arguments, void *);
    va_end(arguments);
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
        return (int)syscall(SYS_ioctl, device, request, data);
    errno = serve(device, request, data);
    return errno ? -1 : 0;
}
