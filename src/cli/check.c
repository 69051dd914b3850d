#include "cli/commands.h"
#include "compiler/assemble.h"
#include "compiler/glsl/glsl.h"
#include "util/ascii.h"
#include "util/file.h"
#include "util/log.h"
#include "util/macros.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_usage_of(const char *path, enum program_language language,
                           const struct program_usage *usage)
{
    if (language == PROGRAM_VERTEX_UNIT)
        printf("%s: %d of %d steps, %d of %d patterns, %d of %d mad patterns\n", path, usage->instructions,
               VERTEX_UNIT_MAX_STEPS, usage->patterns, VERTEX_UNIT_MAX_PATTERNS, usage->mad_patterns,
               VERTEX_UNIT_MAX_MAD_PATTERNS);
    else
        printf("%s: %d of %d instructions, %d of %d temporaries, %d of %d parameters\n", path,
               usage->instructions, PROGRAM_MAX_INSTRUCTIONS, usage->temporaries, PROGRAM_MAX_TEMPORARIES,
               usage->parameters, PROGRAM_MAX_PARAMETERS);
}

static bool check_program(const char *path, enum program_language language)
{
    struct file_contents file = file_read_named(path, PROGRAM_MAX_TEXT_BYTES);
    if (!file.bytes)
        return false;

    struct text_error error;
    struct program *program = program_assemble(language, file.bytes, file.size, &error);
    bool good = program;
    if (good) {
        print_usage_of(path, language, &program->usage);
    } else {
        char report[TEXT_ERROR_REPORT_BYTES];
        text_error_describe(report, path, file.bytes, (int)file.size, &error);
        fputs(report, stderr);
    }
    ref_drop(program);
    free(file.bytes);
    return good;
}

static bool check_shader(const char *path, enum program_stage stage)
{
    struct file_contents file = file_read_named(path, GLSL_MAX_TEXT);
    if (!file.bytes)
        return false;

    struct glsl_shader *shader = glsl_compile(GLSL_API_DESKTOP, stage, file.bytes, file.size);
    bool good = shader && shader->compiled;
    if (good)
        printf("%s: compiles\n%s", path, shader->log);
    else if (shader)
        fprintf(stderr, "%s:%d:%d: %s\n", path, shader->error.line, shader->error.column,
                shader->error.message);
    else
        log_line("out of memory while compiling %s", path);
    ref_drop(shader);
    free(file.bytes);
    return good;
}

static bool check_vertex_shader(const char *path) { return check_shader(path, PROGRAM_VERTEX); }
static bool check_fragment_shader(const char *path) { return check_shader(path, PROGRAM_FRAGMENT); }
static bool check_vertex_unit(const char *path) { return check_program(path, PROGRAM_VERTEX_UNIT); }
static bool check_arb_vertex(const char *path) { return check_program(path, PROGRAM_ARB_VERTEX); }
static bool check_arb_fragment(const char *path) { return check_program(path, PROGRAM_ARB_FRAGMENT); }

static const struct kind {
    const char *suffix, *description;
    bool (*check)(const char *path);
} kinds[] = {
    {".pss", "an effect script", check_effect_script},
    {".vsh", "a vertex unit program", check_vertex_unit},
    {".pica", "the same", check_vertex_unit},
    {".vp", "an ARB vertex program", check_arb_vertex},
    {".fp", "an ARB fragment program", check_arb_fragment},
    {".vert", "a GLSL vertex shader", check_vertex_shader},
    {".frag", "a GLSL fragment shader", check_fragment_shader},
};

static bool check_file(const char *path)
{
    for (size_t i = 0; i < ARRAY_COUNT(kinds); i++)
        if (ascii_ends_with(path, kinds[i].suffix))
            return kinds[i].check(path);
    log_line("cannot tell the kind of %s from its name; `firefly check --help` lists the endings", path);
    return false;
}

int command_check(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-') {
        bool asked = is_help_flag(argv[1]);
        FILE *stream = asked ? stdout : stderr;
        fputs(
            "Usage: firefly check FILE...\n\n"
            "Prints what each file uses against its limits, or its first error. Fails if any has an error.\n"
            "The end of a file's name gives its kind:\n\n",
            stream);
        for (size_t i = 0; i < ARRAY_COUNT(kinds); i++)
            fprintf(stream, "  %-5s %s\n", kinds[i].suffix, kinds[i].description);
        return asked ? EXIT_SUCCESS : EXIT_USAGE;
    }
    bool good = true;
    for (int i = 1; i < argc; i++)
        good &= check_file(argv[i]);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
