#include "util/file.h"

#include "util/log.h"
#include "util/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *too_large(size_t max_size)
{
    static _Thread_local char reason[48]; /* a library that is loaded late gets little of this storage */
    snprintf(reason, sizeof reason, "it is larger than the limit of %u MiB", (unsigned)(max_size >> 20));
    return reason;
}

static const char *read_open_file(int file, bool may_wait, size_t max_size, struct file_contents *contents)
{
    struct stat status;
    if (fstat(file, &status))
        return strerror(errno);
    bool ordinary = S_ISREG(status.st_mode);
    if (!ordinary && !may_wait)
        return "it is not an ordinary file";
    if (ordinary && (size_t)status.st_size > max_size)
        return too_large(max_size);

    /* A pipe shows that it is too long by giving one byte more. */
    size_t room = ordinary ? (size_t)status.st_size : max_size + 1;
    if (!(contents->bytes = calloc(room + 1, 1)))
        return "out of memory";
    while (contents->size < room) {
        ssize_t count =
            TEMP_FAILURE_RETRY(read(file, contents->bytes + contents->size, room - contents->size));
        if (count <= 0)
            return count ? strerror(errno) : NULL;
        contents->size += count;
    }
    return ordinary ? NULL : too_large(max_size);
}

static const char *read_file(const char *path, bool may_wait, size_t max_size, struct file_contents *contents)
{
    *contents = (struct file_contents){0};
    /* Even opening a pipe waits for its writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (may_wait ? 0 : O_NONBLOCK));
    if (file < 0)
        return strerror(errno);
    const char *problem = read_open_file(file, may_wait, max_size, contents);
    close(file);
    if (problem) {
        free(contents->bytes);
        *contents = (struct file_contents){0};
    }
    return problem;
}

const char *file_read(const char *path, size_t max_size, struct file_contents *contents)
{
    return read_file(path, false, max_size, contents);
}

struct file_contents file_read_named(const char *path, size_t max_size)
{
    struct file_contents contents;
    const char *problem = read_file(path, true, max_size, &contents);
    if (problem)
        log_line("cannot read %s: %s", path, problem);
    return contents;
}
