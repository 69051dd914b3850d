#include "cli/commands.h"
#include "cli/executable.h"
#include "cli/launch.h"
#include "cli/probe.h"
#include "util/cpu.h"
#include "util/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The command runs itself again with this flag, on Firefly, to see what any other program would. */
static char preloaded_flag[] = "--preloaded";

static int report(const char *program)
{
    const struct settings *settings = settings_get();
    printf("%-16s %s\n", "Version", FIREFLY_VERSION);
    printf("%-16s %s\n", "Driver folder", launch_driver_folder());
    printf("%-16s %s (this CPU has up to %s)\n", "Instruction set", simd_level_name(settings->simd),
           simd_level_name(cpu_simd_level()));
    printf("%-16s %d (CPUs allowed: %d)\n", "Worker threads", settings->threads, settings->cpus);
    bool good = probe_front_doors();
    if (program) {
        enum executable_verdict verdict = executable_examine(program);
        printf("%-16s %s %s\n", "Program", program, executable_describe(verdict));
        good &= verdict == EXECUTABLE_FINE || verdict == EXECUTABLE_SCRIPT;
    }
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_info(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], preloaded_flag))
        return report(argv[2]);
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        bool asked = is_help_flag(argv[1]);
        fputs("Usage: firefly info [PROGRAM]\n\n"
              "Shows the version, instruction set and threads, and tries GLX, EGL and OSMesa.\n"
              "With PROGRAM, also says whether it can load Firefly. Fails if something is in the way.\n",
              asked ? stdout : stderr);
        return asked ? EXIT_SUCCESS : EXIT_USAGE;
    }
    if (!launch_prepare_environment())
        return EXIT_FAILURE;
    execv("/proc/self/exe", (char *[]){"firefly", "info", preloaded_flag, argv[1], NULL});
    log_line("cannot run itself again: %s", strerror(errno));
    return EXIT_FAILURE;
}
