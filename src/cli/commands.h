/* The subcommands of `firefly`. Each is given its own name as argv[0], and returns the exit status. */
#pragma once

#include <stdbool.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

/* NULL is allowed. */
static inline bool is_help_flag(const char *argument)
{
    return argument && (!strcmp(argument, "--help") || !strcmp(argument, "-h"));
}

int command_check(int argc, char **argv);
int command_effect(int argc, char **argv);
int command_effects(int argc, char **argv);
int command_info(int argc, char **argv);
int command_paper(int argc, char **argv);
int command_report(int argc, char **argv);
int command_run(int argc, char **argv);

/* Prints what the script uses, or its first error. */
bool check_effect_script(const char *path);
