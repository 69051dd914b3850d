#include "gl/topic.h"

#include <stdlib.h>

_Thread_local struct gl_context *gl_current;

const struct gl_topic *const gl_topics[] = {
    NULL,
};
