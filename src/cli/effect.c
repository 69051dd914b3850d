/* `firefly effect`: applies effects to a picture. */
#include "cli/commands.h"
#include "cli/tools.h"
#include "util/ascii.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/replace.h"

#include <errno.h>
#include <getopt.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { MAX_FRAMES = 100000 };

static const char usage[] =
    "Usage: firefly effect [FLAG]... EFFECTS IN.png OUT.png\n\n"
    "Applies a chain of effects, such as 'sharpen(amount=0.5):crt', to a picture. It needs no display.\n"
    "`firefly effects` lists them. The picture keeps its alpha.\n\n"
    "  --time SECONDS    what the scripts' timer shows in the first frame (default 0)\n"
    "  --clock HH:MM:SS  their time of day in the first frame (default now)\n"
    "  --frames N        run N frames, a sixtieth of a second apart, and write the last (default 1)\n";

static bool parse_number(const char *text, double low, double high, double *result)
{
    char *end;
    *result = ascii_to_double(text, &end);
    return end != text && !*end && *result >= low && *result <= high;
}

static bool parse_clock(const char *text, double *result)
{
    struct tm parts = {0};
    const char *end = strptime(text, "%T", &parts) ?: strptime(text, "%R", &parts);
    *result = (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
    return end && !*end;
}

static void write_contents(FILE *file, const void *data)
{
    const struct file_contents *contents = data;
    fwrite(contents->bytes, 1, contents->size, file);
}

/* A file is replaced in one step, so that a full disk cannot cost its old contents. A pipe or a device, and
 * the file behind /dev/stdout, can only be written in place. */
static int write_output(const char *path, const struct file_contents *contents)
{
    struct stat status;
    bool is_descriptor = !strcmp(path, "/dev/stdout") || !strncmp(path, "/dev/fd/", strlen("/dev/fd/")) ||
                         !strncmp(path, "/proc/", strlen("/proc/"));
    if (!is_descriptor && (stat(path, &status) || S_ISREG(status.st_mode)))
        return replace_file(path, write_contents, contents);
    FILE *file = fopen(path, "wb");
    if (!file)
        return errno;
    write_contents(file, contents);
    int error = ferror(file) ? errno : 0;
    return fclose(file) ? errno : error;
}

static bool write_png(const char *path, const struct picture *picture)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture->width,
                       .height = picture->height,
                       .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = malloc(size);
    int error = bytes && png_image_write_to_memory(&image, bytes, &size, false, picture->words, 0, NULL)
                    ? write_output(path, &(struct file_contents){bytes, size})
                    : ENOMEM;
    if (error)
        log_line("cannot write %s: %s", path, strerror(error));
    free(bytes);
    return !error;
}

static bool names_another_format(const char *path)
{
    static const char *const endings[] = {".avif", ".bmp", ".exr", ".gif", ".heic", ".ico", ".jpeg",
                                          ".jpg",  ".jxl", ".pam", ".pdf", ".pgm",  ".pnm", ".ppm",
                                          ".qoi",  ".svg", ".tga", ".tif", ".tiff", ".webp"};
    for (size_t i = 0; i < ARRAY_COUNT(endings); i++)
        if (ascii_ends_with(path, endings[i]))
            return true;
    return false;
}

static bool convert(const struct effect_job *job, const char *output)
{
    const struct tools *tools = tools_load();
    struct picture result = {0};
    bool done = tools && tools->apply_effects(job, &result) && write_png(output, &result);
    free(result.words);
    return done;
}

int command_effect(int argc, char **argv)
{
    static const struct option flags[] = {{"time", required_argument, NULL, 't'},
                                          {"clock", required_argument, NULL, 'c'},
                                          {"frames", required_argument, NULL, 'f'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct effect_job job = {.clock = -1, .frames = 1};
    argv[0] = "firefly effect";
    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        if (flag == 'h') {
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
        if (flag == 't' && !parse_number(optarg, 0, 1e9, &job.time))
            log_line("--time is \"%s\", but must be a number of seconds", optarg);
        else if (flag == 'c' && !parse_clock(optarg, &job.clock))
            log_line("--clock is \"%s\", but must be a time such as 22:08:30", optarg);
        else if (flag == 'f' && !parse_number(optarg, 1, MAX_FRAMES, &job.frames))
            log_line("--frames is \"%s\", but must be a number from 1 to %d", optarg, MAX_FRAMES);
        else if (flag != '?')
            continue;
        return EXIT_USAGE;
    }
    if (argc - optind != 3) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (names_another_format(argv[optind + 2])) {
        log_line("%s would hold a PNG picture; end its name in .png", argv[optind + 2]);
        return EXIT_USAGE;
    }
    job.effects = argv[optind];
    job.input = argv[optind + 1];
    return convert(&job, argv[optind + 2]) ? EXIT_SUCCESS : EXIT_FAILURE;
}
