/* The presenter for a display controller: two dumb buffers, and page flips between them. */
#pragma once

#include "winsys/target.h"

/* Takes over the first connected output of FIREFLY_KMS_DEVICE, or of any card, in its preferred mode, and
 * puts back what it showed when the target goes. Returns NULL after a line on stderr. */
struct target *kms_target_create(void);
