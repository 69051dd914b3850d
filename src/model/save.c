#include "model/report.h"

#include "util/ascii.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char page[] = {
#include "page.inc"
    0};

static void write_page(FILE *file, const char *json)
{
    const char *rest = strstr(page, REPORT_IN_PAGE) + strlen(REPORT_IN_PAGE);
    fwrite(page, 1, rest - page, file);
    /* In JSON a '<' can only be inside a string, so escaped it means the same, and no text can end the
     * script. */
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1)
        fprintf(file, "%.*s\\u003c", (int)(bracket - json), json);
    fputs(json, file);
    fputs(rest, file);
}

/* `path` may be a link, whose target is then the file to replace. */
static int replace_file(const char *path, const char *json, bool as_page)
{
    char target[PATH_MAX], temporary[PATH_MAX + 16];
    struct stat status;
    bool exists = realpath(path, target) && !stat(target, &status);
    if (exists && !S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    if (exists && access(target, W_OK))
        return errno;
    path = exists ? target : path;
    snprintf(temporary, sizeof temporary, "%s.%d", path, getpid());
    FILE *file = fopen(temporary, "wxe");
    if (!file)
        return errno;
    if (exists)
        fchmod(fileno(file), status.st_mode & ACCESSPERMS);
    if (as_page)
        write_page(file, json);
    else
        fprintf(file, "%s\n", json);
    int error = ferror(file) ? errno : 0;
    if (fclose(file) || (!error && rename(temporary, path)))
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

int report_save(const cJSON *report, const char *path)
{
    bool as_page = !ascii_ends_with(path, ".json");
    char *json = cJSON_PrintBuffered(report, 1 << 16, !as_page);
    int error = json ? replace_file(path, json, as_page) : ENOMEM;
    cJSON_free(json);
    return error;
}
