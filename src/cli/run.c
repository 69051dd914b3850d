#include "cli/commands.h"
#include "cli/executable.h"
#include "cli/launch.h"
#include "cli/tools.h"
#include "util/log.h"
#include "util/settings.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As the shell reports them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };
enum { FIRST_SETTING_OPTION = 256 };

static int print_help(void)
{
    puts("Usage: firefly run [FLAG]... PROGRAM [ARGUMENT]...\n\n"
         "Runs an unmodified program, and any that it starts, on Firefly.\n"
         "Each flag sets the environment variable named beside it.\n");
    for (const struct setting *setting = setting_table; setting->variable; setting++)
        printf("  --%s %s  (%s)\n      %s\n      %s: %s\n", setting->flag, setting->argument,
               setting->variable, setting->summary, setting->argument, setting->choices);
    return EXIT_SUCCESS;
}

static struct option *create_options(void)
{
    int count = 0;
    while (setting_table[count].variable)
        count++;
    struct option *options = calloc(count + 2, sizeof *options);
    if (!options)
        return NULL;
    for (int i = 0; i < count; i++)
        options[i] =
            (struct option){setting_table[i].flag, required_argument, NULL, FIRST_SETTING_OPTION + i};
    options[count] = (struct option){"help", no_argument, NULL, 'h'};
    return options;
}

/* The driver would run the program without a script that it cannot load. */
static bool check_effects(const char *effects)
{
    const struct tools *tools = tools_load();
    return tools && tools->check_effects(effects);
}

static int run_with_options(int argc, char **argv, const struct option *options)
{
    struct settings checked = {0};
    argv[0] = "firefly run";
    for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;) {
        if (option == 'h')
            return print_help();
        if (option < FIRST_SETTING_OPTION)
            return EXIT_USAGE;
        const struct setting *setting = &setting_table[option - FIRST_SETTING_OPTION];
        if (!setting_apply(setting, optarg, &checked) || setenv(setting->variable, optarg, 1))
            return EXIT_USAGE;
    }
    if (optind == argc) {
        log_line("name a program to run, as in `firefly run glxgears`");
        return EXIT_USAGE;
    }
    if (!launch_prepare_environment())
        return EXIT_FAILURE;
    if (checked.effects && !check_effects(checked.effects))
        return EXIT_USAGE;
    enum executable_verdict verdict = executable_examine(argv[optind]);
    if (verdict == EXECUTABLE_FOREIGN || verdict == EXECUTABLE_PRIVILEGED)
        log_line("%s %s", argv[optind], executable_describe(verdict));
    execvp(argv[optind], argv + optind);
    int error = errno;
    log_line("cannot run %s: %s", argv[optind], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int command_run(int argc, char **argv)
{
    struct option *options = create_options();
    int status = options ? run_with_options(argc, argv, options) : EXIT_FAILURE;
    free(options);
    return status;
}
