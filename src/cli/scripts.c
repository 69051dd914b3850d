/* `firefly effects`, and the part of `firefly check` that is for effect scripts. */
#include "cli/commands.h"
#include "cli/terminal.h"
#include "effects/script.h"
#include "raster/screen.h"
#include "util/log.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRIAL_WIDTH = 1280, TRIAL_HEIGHT = 720 };

/* Returns NULL after printing why. */
static struct script *load(const char *path)
{
    struct effect_error error;
    struct script_files files = {0};
    struct script *script = script_load(path, &(struct effect_choice){.name = path}, &files, &error);
    script_files_clear(&files);
    if (!script)
        fputs(error.text, stderr);
    return script;
}

/* Some limits show only in running. The work is recorded, and never done. */
static bool try_frame(struct script *script)
{
    struct effect_error error;
    struct recording recording;
    struct pipe_image *frame = pipe_image_create(
        raster_screen(), &(struct pipe_image_desc){PIPE_FORMAT_RGBX8, TRIAL_WIDTH, TRIAL_HEIGHT, 1, 1});
    bool good =
        recording_init(&recording, raster_screen()) && frame && recording_begin(&recording, frame, NULL)
            ? script_run(script, &recording, (struct effect_time){0}, &error)
            : effect_fail(&error, "out of memory");
    if (!good)
        fputs(error.text, stderr);
    recording_finish(&recording);
    ref_drop(frame);
    return good;
}

bool check_effect_script(const char *path)
{
    struct script *script = load(path);
    bool good = script && try_frame(script);
    if (good) {
        const struct script_summary *summary = script_summary(script);
        printf("%s: %d of %d shaders, %d of %d passes, %d of %d parameters\n", path, summary->shader_count,
               SCRIPT_MAX_SHADERS, summary->passes, SCRIPT_MAX_PASSES, summary->parameter_count,
               MAX_PARAMETERS);
    }
    script_destroy(script);
    return good;
}

static void print_padded(const char *text, int width)
{
    print_harmlessly(stdout, text, ' ');
    printf("%*s", MAX(width - (int)strlen(text), 0), "");
}

static void print_parameter(const struct script_parameter *parameter)
{
    int used = printf("    %s=", parameter->name);
    print_padded(parameter->fallback, 25 - used);
    putchar(' ');
    print_padded(parameter->description, 0);
    fputs(*parameter->description ? " (" : "(", stdout);
    print_padded(parameter->range, 0);
    puts(")");
}

static bool describe(const char *name)
{
    char path[PATH_MAX];
    struct effect_error error;
    if (!effect_find_script(name, path, &error)) {
        fputs(error.text, stderr);
        return false;
    }
    struct script *script = load(path);
    if (!script)
        return false;
    const struct script_summary *summary = script_summary(script);
    print_padded(name, 17);
    putchar(' ');
    print_padded(summary->description, 0);
    putchar('\n');
    for (int i = 0; i < summary->parameter_count; i++)
        print_parameter(&summary->parameters[i]);
    script_destroy(script);
    return true;
}

int command_effects(int argc, char **argv)
{
    if (argc > 1 && argv[1][0] == '-') {
        bool asked = is_help_flag(argv[1]);
        FILE *stream = asked ? stdout : stderr;
        fputs("Usage: firefly effects [EFFECT]...\n\n"
              "Lists the named effects, or all, with their parameters' defaults and ranges.\n"
              "A name is looked for in these folders, in order:\n\n",
              stream);
        for (int i = 0; i < EFFECT_FOLDERS; i++)
            if (*effect_folder(i))
                fprintf(stream, "  %s\n", effect_folder(i));
        return asked ? EXIT_SUCCESS : EXIT_USAGE;
    }
    char **known = argc > 1 ? NULL : effect_list_names(), **names = argc > 1 ? argv + 1 : known;
    bool good = names && *names;
    if (!good)
        log_line("no effects were found; `firefly effects --help` shows where they belong");
    for (; names && *names; names++)
        good &= describe(*names);
    effect_free_names(known);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
