/* A display controller that stands in for the kernel's at the ioctl boundary, as drm_mode.h describes that.
 * Its device is a plain file, which holds the dumb buffers and the events. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CARD_WIDTH = 100, CARD_HEIGHT = 70, CARD_CONSOLE_FRAMEBUFFER = 99, CARD_REFRESH_RATE = 25 };

extern struct fake_card {
    /* For the test to set. Another screen is always lit: a `cloned` one by the same CRTC, and any other by
     * the only other CRTC that a `dark` output could have. */
    bool unplugged, state_unknown, dark, cloned, owned_by_another, cannot_flip;
    uint32_t framebuffer; /* on the screen, or about to be; 0 if it is off */
    int connector_count;  /* in the last mode that was set */
    int flips, live_objects;
    int violations; /* bad requests, and changes to a buffer while it was on the screen */
} card;

/* Makes the device, and names it in FIREFLY_KMS_DEVICE. */
void fake_card_create(void);

/* The pixel on the screen, as XRGB. Row 0 is the top one. */
uint32_t fake_card_pixel(int x, int y);
