#include "util/replace.h"

#include "util/clock.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int replace_file(const char *path, void (*write)(FILE *file, const void *data), const void *data)
{
    char target[PATH_MAX], temporary[PATH_MAX + 32];
    struct stat status;
    bool exists = !stat(path, &status);
    if (exists && !S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    if (exists && (!realpath(path, target) || access(target, W_OK)))
        return errno;
    path = exists ? target : path;
    /* In a container every run has the same process id, and a killed one may have left its file behind. */
    snprintf(temporary, sizeof temporary, "%s.%d.%" PRIx64, path, getpid(), clock_now());
    FILE *file = fopen(temporary, "wxe");
    if (!file)
        return errno;
    if (exists)
        fchmod(fileno(file), status.st_mode & ACCESSPERMS);
    write(file, data);
    int error = ferror(file) ? errno : 0;
    if (fclose(file) || (!error && rename(temporary, path)))
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}
