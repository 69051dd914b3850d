/* Lets the back end's work use several threads. */
#pragma once

#include <stdint.h>

struct scratch;

typedef void workers_item(struct scratch *scratch, void *data, int index);

/* Does `count` items in any order, and returns when all are done. `pixels` estimates the whole, as pixels to
 * copy; small work is not worth waking anyone for. `scratch` may be NULL if the items need none. */
void workers_for(struct scratch *scratch, int count, int64_t pixels, workers_item *item, void *data);
