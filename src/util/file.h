/* Reading whole files. Limits are whole numbers of MiB. */
#pragma once

#include <stddef.h>

struct file_contents {
    char *bytes; /* for free(); a null byte follows them */
    size_t size;
};

/* Returns NULL, or the reason for failing. It never waits, so it takes only ordinary files. */
const char *file_read(const char *path, size_t max_size, struct file_contents *contents);
/* For a file that the user named, which may be a pipe. On failure `bytes` is NULL, after a line on stderr. */
struct file_contents file_read_named(const char *path, size_t max_size);
