#include "harness.h"
#include "util/clock.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <png.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { WARM_UP_FRAMES = 6, FEWEST_FRAMES = 2 };

static const char usage[] =
    "Usage: %s [--seconds S] [--shots DIR] [--list] [REGEX]\n"
    "Times each row whose name matches, for S seconds (default 0.15) after a warm-up, and prints its name,\n"
    "frames per second, milliseconds of CPU time a frame and renderer, separated by tabs.\n"
    "--shots times nothing: it saves each row's sixth frame as DIR/NAME.png, and prints its name and\n"
    "renderer. --list prints the names alone.\n";

static double seconds = 0.15;
static const char *shot_folder;

static void save_shot(const struct row *row)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = row->width, .height = row->height, .format = PNG_FORMAT_RGBA};
    image.flags = PNG_IMAGE_FLAG_FAST;
    GLubyte *pixels = malloc(PNG_IMAGE_SIZE(image));
    char *path;
    if (!pixels || asprintf(&path, "%s/%s.png", shot_folder, row->name) < 0)
        errx(EXIT_FAILURE, "out of memory");
    glReadPixels(0, 0, row->width, row->height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    /* Windows have no alpha, and a viewer would hide colours behind that of a pbuffer. */
    for (size_t alpha = 3; alpha < PNG_IMAGE_SIZE(image); alpha += 4)
        pixels[alpha] = 255;
    if (!png_image_write_to_file(&image, path, 0, pixels, -4 * row->width, NULL))
        errx(EXIT_FAILURE, "cannot write %s: %s", path, image.message);
    free(path);
    free(pixels);
}

static void run_frame(const struct row *row, int frame)
{
    row->draw(row, frame);
    if (row->surface == ROW_PBUFFER) {
        GLuint pixel;
        glFinish();
        glReadPixels(row->width / 2, row->height / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    } else {
        window_swap();
    }
}

/* Returns how many it ran. The time starts after the first, in which a driver may compile. */
static int run_frames(const struct row *row, int first, int fewest, double least_seconds)
{
    run_frame(row, first);
    int count = 1;
    int64_t end = clock_now() + least_seconds * NANOSECONDS_PER_SECOND;
    while (count < fewest || clock_now() < end)
        run_frame(row, first + count++);
    glFinish();
    return count;
}

static void check_errors(const struct row *row)
{
    GLenum error = glGetError();
    if (error)
        errx(EXIT_FAILURE, "%s raised OpenGL error 0x%04X", row->name, error);
}

/* Not the first frame, since a driver may take other paths once it has seen a few. */
static void shoot_row(const struct row *row)
{
    row->draw(row, run_frames(row, 0, WARM_UP_FRAMES - 1, 0));
    if (row->reveal)
        row->reveal(row);
    save_shot(row);
    check_errors(row);
    printf("%s\t%s\n", row->name, glGetString(GL_RENDERER));
}

static void time_row(const struct row *row)
{
    int warm_up = run_frames(row, 0, WARM_UP_FRAMES, seconds / 3);

    int64_t start = clock_now();
    clock_t cpu_start = clock();
    int frames = run_frames(row, warm_up, FEWEST_FRAMES, seconds);
    double wall = (double)(clock_now() - start) / NANOSECONDS_PER_SECOND;
    double cpu = (double)(clock() - cpu_start) / CLOCKS_PER_SEC;

    check_errors(row);
    printf("%s\t%.2f\t%.4f\t%s\n", row->name, frames / wall, 1000 * cpu / frames, glGetString(GL_RENDERER));
}

static void prepare_row(const struct row *row)
{
    if (!context_is_es()) {
        glMatrixMode(GL_PROJECTION);
        glOrtho(0, row->width, 0, row->height, -1000, 1000);
        glMatrixMode(GL_MODELVIEW);
    }
    srand48(1);
    if (row->prepare)
        row->prepare(row);
}

static void run_row(struct row row, bool es)
{
    row.width = row.width ?: DEFAULT_WIDTH;
    row.height = row.height ?: DEFAULT_HEIGHT;
    if (row.surface == ROW_PBUFFER) {
        (es ? pbuffer_open_es : pbuffer_open)(row.width, row.height);
    } else if (getenv("DISPLAY")) {
        window_open(row.width, row.height, row.surface == ROW_ACCUMULATING_WINDOW ? 16 : 0);
    } else {
        warnx("%s is left out: it needs an X display", row.name);
        return;
    }
    if (!row.extension || strstr((const char *)glGetString(GL_EXTENSIONS), row.extension)) {
        prepare_row(&row);
        (shot_folder ? shoot_row : time_row)(&row);
        fflush(stdout);
    }
    (row.surface == ROW_PBUFFER ? pbuffer_close : window_close)();
}

/* Lists or runs the row through each of its APIs whose name is chosen, and returns how many those were. */
static int visit_row(const struct row *row, const regex_t *chosen, bool list)
{
    int matches = 0;
    for (int es = 0; es <= (row->apis == GL_AND_ES); es++) {
        char name[NAME_MAX];
        snprintf(name, sizeof name, "%s%s", row->name, es ? "-es" : "");
        if (regexec(chosen, name, 0, NULL, 0))
            continue;
        matches++;
        struct row named = *row;
        named.name = name;
        if (list)
            puts(name);
        else
            run_row(named, es);
    }
    return matches;
}

int bench_main(int argc, char **argv, const struct row *const *tables)
{
    static const struct option options[] = {{"seconds", required_argument, NULL, 's'},
                                            {"shots", required_argument, NULL, 'o'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool list = false;
    char *end;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 's':
            seconds = strtod(optarg, &end);
            if (end == optarg || *end || !(seconds >= 0))
                errx(EXIT_FAILURE, "--seconds wants a number, not '%s'", optarg);
            break;
        case 'o': shot_folder = optarg; break;
        case 'l': list = true; break;
        case 'h': printf(usage, argv[0]); return EXIT_SUCCESS;
        default: fprintf(stderr, usage, argv[0]); return EXIT_FAILURE;
        }
    }
    regex_t chosen;
    if (argc > optind + 1 || regcomp(&chosen, optind < argc ? argv[optind] : "", REG_EXTENDED | REG_NOSUB))
        errx(EXIT_FAILURE, "choose rows with one extended regular expression");
    if (shot_folder && mkdir(shot_folder, 0777) && errno != EEXIST)
        err(EXIT_FAILURE, "cannot make %s", shot_folder);

    int matches = 0;
    for (; *tables; tables++)
        for (const struct row *row = *tables; row->name; row++)
            matches += visit_row(row, &chosen, list);
    regfree(&chosen);
    if (!matches)
        errx(EXIT_FAILURE, "no row matches; --list shows them all");
    return EXIT_SUCCESS;
}
