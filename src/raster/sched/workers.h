/* Lets the back end's work use several threads. */
#pragma once

#include <stdint.h>

struct scratch;

typedef void workers_item(struct scratch *scratch, void *data, int index);

/* How many threads may share a loop, with the one that starts it. */
int workers_count(void);

/* Does `count` items in any order, and returns when all are done. `pixels` estimates the whole, as pixels to
 * copy; small work is not worth waking anyone for. `scratch` may be NULL if the items need none. An item may
 * start a loop of its own. */
void workers_for(struct scratch *scratch, int count, int64_t pixels, workers_item *item, void *data);
