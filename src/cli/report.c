#include "cli/commands.h"
#include "cli/summary.h"
#include "model/constants.h"
#include "util/settings.h"

#include <stdlib.h>
#include <string.h>

static int print_constants(void)
{
    struct model_constants constants;
    if (!constants_load(&constants, settings_get()->model_constants))
        return EXIT_FAILURE;
    for (int row = 0; row < CONSTANT_COUNT; row++)
        printf("%-20s %8g  %-10s  %s\n", constant_rows[row].name, constant_value(&constants, row),
               constant_origin(&constants, row), constant_rows[row].meaning);
    return EXIT_SUCCESS;
}

int command_report(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "--constants"))
        return print_constants();
    if (argc < 2 || argc > 3 || argv[1][0] == '-') {
        bool asked = is_help_flag(argv[1]);
        fputs("Usage: firefly report A [B]\n       firefly report --constants\n\n"
              "Summarises a report, or compares two. `firefly run --report A.json PROGRAM` makes one.\n"
              "--constants lists the model's constants, with any that FIREFLY_CONSTANTS overrides.\n",
              asked ? stdout : stderr);
        return asked ? EXIT_SUCCESS : EXIT_USAGE;
    }
    json_object *first = summary_load(argv[1]), *second = first && argc == 3 ? summary_load(argv[2]) : NULL;
    bool good = first && (second || argc == 2);
    if (good)
        summary_print(stdout, first, second);
    json_object_put(first);
    json_object_put(second);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
