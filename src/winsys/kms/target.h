/* The presenter for a display controller: two dumb buffers, and page flips between them. */
#pragma once

#include "winsys/target.h"

/* Takes over the first connected output of FIREFLY_KMS_DEVICE, or of any card, in its preferred mode. Returns
 * NULL after a line on stderr. */
struct target *kms_target_create(void);

/* Puts back what the output showed, and closes the card, without waiting for the last reference to go. Later
 * frames are dropped. */
void kms_target_close(struct target *base);
