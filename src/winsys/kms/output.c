#include "winsys/kms/output.h"

#include "util/macros.h"

/* What a card's connectors are doing now. */
struct wiring {
    drmModeConnector *connectors[KMS_MAX_CONNECTORS];
    uint32_t crtcs[KMS_MAX_CONNECTORS]; /* the one that drives each, or 0 */
    int count;
};

static void read_wiring(struct wiring *wiring, int device, const drmModeRes *resources)
{
    wiring->count = 0;
    for (int i = 0; i < MIN(resources->count_connectors, KMS_MAX_CONNECTORS); i++) {
        drmModeConnector *connector = drmModeGetConnector(device, resources->connectors[i]);
        if (!connector)
            continue;
        drmModeEncoder *encoder =
            connector->encoder_id ? drmModeGetEncoder(device, connector->encoder_id) : NULL;
        wiring->connectors[wiring->count] = connector;
        wiring->crtcs[wiring->count++] = encoder ? encoder->crtc_id : 0;
        drmModeFreeEncoder(encoder);
    }
}

/* Lists the connectors that a CRTC drives, and returns how many. */
static int find_driven(const struct wiring *wiring, uint32_t crtc, uint32_t connectors[KMS_MAX_CONNECTORS])
{
    int count = 0;
    for (int i = 0; i < wiring->count; i++)
        if (wiring->crtcs[i] == crtc)
            connectors[count++] = wiring->connectors[i]->connector_id;
    return count;
}

/* For a connector that has none. Taking one that is in use blanks another screen, so that comes last. */
static uint32_t choose_crtc(int device, const drmModeRes *resources, const struct wiring *wiring,
                            const drmModeConnector *connector)
{
    uint32_t possible = 0, in_use = 0, driven[KMS_MAX_CONNECTORS];
    for (int i = 0; i < connector->count_encoders; i++) {
        drmModeEncoder *encoder = drmModeGetEncoder(device, connector->encoders[i]);
        possible |= encoder ? encoder->possible_crtcs : 0;
        drmModeFreeEncoder(encoder);
    }
    FOR_EACH_BIT (index, possible) {
        if ((int)index >= resources->count_crtcs)
            break;
        if (!find_driven(wiring, resources->crtcs[index], driven))
            return resources->crtcs[index];
        in_use = in_use ?: resources->crtcs[index];
    }
    return in_use;
}

static drmModeModeInfo preferred_mode(const drmModeConnector *connector)
{
    for (int i = 0; i < connector->count_modes; i++)
        if (connector->modes[i].type & DRM_MODE_TYPE_PREFERRED)
            return connector->modes[i];
    return connector->modes[0];
}

static void save(struct kms_output *output, int device, const struct wiring *wiring)
{
    drmModeCrtc *previous = drmModeGetCrtc(device, output->crtc);
    if (previous && previous->mode_valid) {
        output->previous = *previous;
        output->previous_count = find_driven(wiring, output->crtc, output->previous_connectors);
    }
    drmModeFreeCrtc(previous);
}

bool kms_output_choose(struct kms_output *output, int device, bool guess)
{
    *output = (struct kms_output){0};
    drmModeRes *resources = drmModeGetResources(device);
    if (!resources)
        return false;
    struct wiring wiring;
    read_wiring(&wiring, device, resources);
    for (int i = 0; !output->crtc && i < wiring.count; i++) {
        const drmModeConnector *connector = wiring.connectors[i];
        bool plugged_in = connector->connection == DRM_MODE_CONNECTED ||
                          (guess && connector->connection == DRM_MODE_UNKNOWNCONNECTION);
        if (!plugged_in || !connector->count_modes)
            continue;
        output->connector = connector->connector_id;
        output->crtc = wiring.crtcs[i] ?: choose_crtc(device, resources, &wiring, connector);
        output->mode = preferred_mode(connector);
    }
    if (output->crtc)
        save(output, device, &wiring);
    for (int i = 0; i < wiring.count; i++)
        drmModeFreeConnector(wiring.connectors[i]);
    drmModeFreeResources(resources);
    return output->crtc;
}

bool kms_output_show(struct kms_output *output, int device, uint32_t framebuffer)
{
    return !drmModeSetCrtc(device, output->crtc, framebuffer, 0, 0, &output->connector, 1, &output->mode);
}

/* The CRTC is switched off if it was off, or if the framebuffer that it showed has gone. */
void kms_output_restore(struct kms_output *output, int device)
{
    drmModeCrtc *previous = &output->previous;
    if (!output->previous_count ||
        drmModeSetCrtc(device, output->crtc, previous->buffer_id, previous->x, previous->y,
                       output->previous_connectors, output->previous_count, &previous->mode))
        drmModeSetCrtc(device, output->crtc, 0, 0, 0, NULL, 0, NULL);
}

int64_t kms_output_period(const struct kms_output *output)
{
    const drmModeModeInfo *mode = &output->mode;
    if (!mode->clock)
        return 0;
    /* The clock is in kHz. An interlaced mode refreshes with each field. */
    int64_t period = (int64_t)mode->htotal * mode->vtotal * 1000000 / mode->clock * MAX(mode->vscan, 1);
    return period * (mode->flags & DRM_MODE_FLAG_DBLSCAN ? 2 : 1) /
           (mode->flags & DRM_MODE_FLAG_INTERLACE ? 2 : 1);
}
