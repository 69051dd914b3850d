/* Choosing a connector, a CRTC and a mode on a card, and putting back what that CRTC showed before. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <xf86drmMode.h>

enum { KMS_MAX_CONNECTORS = 32 }; /* the kernel's limit */

struct kms_output {
    uint32_t connector, crtc;
    drmModeModeInfo mode;
    drmModeCrtc previous;
    uint32_t previous_connectors[KMS_MAX_CONNECTORS];
    int previous_count;
};

/* Takes the first connected output, in its preferred mode. With `guess`, one of unknown state will do, as an
 * analogue output may be. */
bool kms_output_choose(struct kms_output *output, int device, bool guess);

/* Sets the mode. On failure errno says why. */
bool kms_output_show(struct kms_output *output, int device, uint32_t framebuffer);
void kms_output_restore(struct kms_output *output, int device);

/* Nanoseconds from one refresh to the next, or 0 if the mode has no timings. */
int64_t kms_output_period(const struct kms_output *output);
