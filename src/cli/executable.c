#include "cli/executable.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { OWN_MACHINE = EM_X86_64 };
#else
enum { OWN_MACHINE = EM_AARCH64 };
#endif

static bool is_program(const char *path, struct stat *status)
{
    return !access(path, X_OK) && !stat(path, status) && S_ISREG(status->st_mode);
}

static bool find_program(const char *name, char path[PATH_MAX], struct stat *status)
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path, status);
    for (const char *folder = getenv("PATH") ?: "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name) < PATH_MAX &&
            is_program(path, status))
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

static enum executable_verdict examine_contents(int file)
{
    Elf64_Ehdr header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return EXECUTABLE_SCRIPT;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != OWN_MACHINE)
        return EXECUTABLE_FOREIGN;
    Elf64_Phdr segment;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) ==
                sizeof segment &&
            segment.p_type == PT_INTERP)
            return EXECUTABLE_FINE;
    return EXECUTABLE_STATIC;
}

enum executable_verdict executable_examine(const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    if (!find_program(name, path, &status))
        return EXECUTABLE_MISSING;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    enum executable_verdict verdict = file < 0 ? EXECUTABLE_FINE : examine_contents(file);
    if (file >= 0)
        close(file);
    bool privileged = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                      (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
                      (getuid() && getxattr(path, "security.capability", NULL, 0) > 0);
    return privileged && verdict == EXECUTABLE_FINE ? EXECUTABLE_PRIVILEGED : verdict;
}

const char *executable_describe(enum executable_verdict verdict)
{
    static const char *const descriptions[] = {
        [EXECUTABLE_FINE] = "can load Firefly",
        [EXECUTABLE_MISSING] = "is not a program that can be run",
        [EXECUTABLE_SCRIPT] = "is a script: what it starts gets Firefly, unless it clears the environment",
        [EXECUTABLE_STATIC] = "is linked statically, so it cannot load Firefly; what it starts can",
        [EXECUTABLE_FOREIGN] = "is 32-bit or for another processor, so it cannot load Firefly",
        [EXECUTABLE_PRIVILEGED] =
            "is setuid, setgid or has capabilities, so only a plain copy can load Firefly",
    };
    return descriptions[verdict];
}
