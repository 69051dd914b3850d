/* libOSMesa.so.8. Each function that it exports is one jump through a table, which is filled from the driver
 * when the library is loaded. It exports every command that OpenGL has, as Mesa's library does, because a
 * program may be linked to commands that it calls only after checking the version. */
#include "loader/load.h"
#include "loader/system.h"
#include "util/log.h"
#include "util/macros.h"

#include "osmesa_exports.h"

#include <dlfcn.h>
#include <stdint.h>

#define NUMBER(name) NUMBER_##name,
enum { OSMESA_EXPORTS(NUMBER) FUNCTION_COUNT };

__attribute__((used)) static void *targets[FUNCTION_COUNT] __asm__("osmesa_targets");

/* A jump leaves the arguments where they are, so it needs no prototype. */
#if defined(__x86_64__)
#define JUMP "endbr64\n jmp *osmesa_targets + .Loffset(%rip)\n"
#elif defined(__aarch64__)
#define JUMP                                                                                                 \
    "hint 34\n" /* bti c */                                                                                  \
    "adrp x16, osmesa_targets + .Loffset\n ldr x16, [x16, :lo12:osmesa_targets + .Loffset]\n br x16\n"
#endif

#define DEFINE(name) "define_jump " #name "\n"
__asm__(".pushsection .text\n"
        ".set .Loffset, 0\n"
        ".macro define_jump name\n"
        ".globl \\name\n .type \\name, %function\n .balign 16\n"
        "\\name:\n" JUMP ".size \\name, . - \\name\n"
        ".set .Loffset, .Loffset + 8\n"
        ".endm\n" OSMESA_EXPORTS(DEFINE) ".popsection");

static uintptr_t do_nothing(void) { return 0; }

static void *find_in_driver(void *find, const char *name) { return ((void *(*)(const char *))find)(name); }

/* `find` is like dlsym. */
static void fill_targets(void *(*find)(void *source, const char *name), void *source)
{
#define NAME(name) #name "\0"
    const char *name = OSMESA_EXPORTS(NAME);
    for (int i = 0; i < FUNCTION_COUNT; i++, name += strlen(name) + 1)
        targets[i] = (source ? find(source, name) : NULL) ?: (void *)do_nothing;
}

__attribute__((constructor)) static void start(void)
{
    void *driver = loader_open_own_driver();
    if (driver) {
        fill_targets(find_in_driver, dlsym(driver, "OSMesaGetProcAddress"));
        return;
    }
    /* Mesa's OSMesaGetProcAddress would answer with this library's jumps, which come first in its look-ups.
     */
    void *library = system_open_osmesa();
    if (!library && loader_is_disabled())
        log_line("FIREFLY_DISABLE is set, but the system has no libOSMesa.so.8");
    fill_targets(dlsym, library);
}
