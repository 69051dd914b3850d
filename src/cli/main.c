#include "cli/commands.h"
#include "cli/tools.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int run_check(int argc, char **argv)
{
    const struct tools *tools = tools_load();
    return tools ? tools->command_check(argc, argv) : EXIT_FAILURE;
}

static int run_effects(int argc, char **argv)
{
    const struct tools *tools = tools_load();
    return tools ? tools->command_effects(argc, argv) : EXIT_FAILURE;
}

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "run a program on Firefly", command_run},
    {"info", "show the driver, and why a program might not get it", command_info},
    {"effects", "list the post-process effects and their parameters", run_effects},
    {"effect", "apply effects to a PNG picture", command_effect},
    {"check", "check a program or script for errors", run_check},
    {"report", "summarise a report of the Firefly1 model, or compare two", command_report},
    {"paper", "set the model's power savings beside the Firefly1 paper's", command_paper},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: firefly COMMAND [ARGUMENT]...\n\nFirefly is a fast software OpenGL driver.\n\n", stream);
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`firefly COMMAND --help` describes a command, and `firefly --version` gives the version.\n",
          stream);
}

static int run_command(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (is_help_flag(argv[1]) || !strcmp(argv[1], "help")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(argv[1], "--version")) {
        puts("firefly " FIREFLY_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        if (!strcmp(argv[1], commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
    log_line("there is no command \"%s\"; `firefly --help` lists them", argv[1]);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    /* This command is a new start: its paths are from the current folder, whatever started it. */
    unsetenv(PATH_START_VARIABLE);
    int status = run_command(argc, argv);
    if (!fflush(stdout) && !ferror(stdout))
        return status;
    log_line("cannot write the output: %s", strerror(errno));
    return EXIT_FAILURE;
}
