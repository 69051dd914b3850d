#pragma once

#include <stdio.h>

/* Replaces a regular file, or the one that a link names, with what `write` puts in the stream. On failure the
 * file is left as it was. Returns an errno value, or 0. */
int replace_file(const char *path, void (*write)(FILE *file, const void *data), const void *data);
