/* Profiles each stand-in in a process of its own, as any program is profiled, and reads back its report. */
#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/paper/scenes.h"
#include "cli/summary.h"
#include "util/log.h"
#include "util/macros.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The command runs itself again with this flag, a scene's number and a file for its picture. */
static char scene_flag[] = "--scene";

static const char *const shader_names[] = {"vertex", "pixel"};
static const double paper_mean_energy[] = {61.2, 34.1};

struct result {
    double power[2], energy[2]; /* percentages saved, by enum shader */
    char bottleneck[16];
};

static double percent_saved(json_object *report, enum shader shader, const char *unit)
{
    char gated[64], never[64];
    snprintf(gated, sizeof gated, "modelled.gated_at_halts.%s_%s", shader_names[shader], unit);
    snprintf(never, sizeof never, "modelled.never_gated.%s_%s", shader_names[shader], unit);
    return 100 * (1 - summary_number(report, gated) / summary_number(report, never));
}

static bool profile_scene(int number, const char *folder, bool keep, struct result *result)
{
    char report_path[PATH_MAX + 32], picture_path[PATH_MAX + 32], digit[] = {(char)('0' + number), 0};
    snprintf(report_path, sizeof report_path, "%s/%s.html", folder, scenes[number].name);
    snprintf(picture_path, sizeof picture_path, "%s/%s.ppm", folder, scenes[number].name);
    char *arguments[] = {"firefly", "paper", scene_flag, digit, picture_path, NULL};
    pid_t child;
    int status = 0;
    bool ran = !setenv("FIREFLY_REPORT", report_path, 1) &&
               !posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) &&
               waitpid(child, &status, 0) == child && !status;
    json_object *report = ran ? summary_load(report_path) : NULL;
    if (!keep) {
        unlink(report_path);
        unlink(picture_path);
    }
    if (!report) {
        log_line("the scene %s could not be profiled", scenes[number].name);
        return false;
    }
    for (int shader = 0; shader < 2; shader++) {
        result->power[shader] = percent_saved(report, shader, "watts");
        result->energy[shader] = percent_saved(report, shader, "joules");
    }
    snprintf(result->bottleneck, sizeof result->bottleneck, "%s",
             summary_text(report, "modelled.bottleneck"));
    json_object_put(report);
    return true;
}

static void print_pair(double modelled, double paper)
{
    printf("  %8.1f %6.1f %+6.1f", modelled, paper, modelled - paper);
}

static void print_table(const struct result results[SCENE_COUNT])
{
    printf(
        "Power saved by clock gating, in percent. This is calibration, not validation.\n\n"
        "%-12s  %-22s  %-22s  %s\n%-12s  modelled  paper  error  modelled  paper  error  modelled  paper\n",
        "", "Vertex shader", "Pixel shader", "Bottleneck", "");
    struct result mean = {0}, paper = {0};
    for (int i = 0; i < SCENE_COUNT; i++) {
        printf("%-12s", scenes[i].name);
        for (int shader = 0; shader < 2; shader++) {
            print_pair(results[i].power[shader], scenes[i].saved[shader]);
            mean.power[shader] += results[i].power[shader] / SCENE_COUNT;
            mean.energy[shader] += results[i].energy[shader] / SCENE_COUNT;
            paper.power[shader] += scenes[i].saved[shader] / SCENE_COUNT;
        }
        printf("  %-8s  %s\n", results[i].bottleneck, scenes[i].bottleneck);
    }
    printf("%-12s", "Mean power");
    for (int shader = 0; shader < 2; shader++)
        print_pair(mean.power[shader], paper.power[shader]);
    printf("\n%-12s", "Mean energy");
    for (int shader = 0; shader < 2; shader++)
        print_pair(mean.energy[shader], paper_mean_energy[shader]);
    puts("");
}

static void print_bars(const struct result results[SCENE_COUNT])
{
    enum { COLUMNS = 33 };
    printf("\n%-12s  %-*s  Pixel shader (# modelled, | paper)\n", "", COLUMNS, "Vertex shader, 0 to 100%");
    for (int i = 0; i < SCENE_COUNT; i++) {
        printf("%-12s", scenes[i].name);
        for (int shader = 0; shader < 2; shader++) {
            fputs("  ", stdout);
            for (int column = 0; column < COLUMNS; column++)
                putchar(column == (int)(scenes[i].saved[shader] * COLUMNS / 100) ? '|'
                        : column < results[i].power[shader] * COLUMNS / 100      ? '#'
                                                                                 : '.');
        }
        puts("");
    }
}

static void plot_bar(FILE *file, int x, int y, double percent, const char *color)
{
    double width = 3 * MAX(percent, 0);
    fprintf(file,
            "<rect x='%d' y='%d' width='%.1f' height='13' fill='%s'/>"
            "<text x='%.1f' y='%d' font-size='11'>%.1f</text>\n",
            x, y, width, color, x + width + 4, y + 11, percent);
}

static bool save_plot(const char *path, const struct result results[SCENE_COUNT])
{
    enum { LEFT = 90, PANEL = 350, TOP = 84, ROW = 36 };
    static const char modelled[] = "#d97706", paper[] = "#64748b";
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    fprintf(
        file,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' "
        "font-size='13'>\n"
        "<rect width='100%%' height='100%%' fill='white'/>\n"
        "<text x='10' y='24' font-size='16'>Power saved by clock gating, in percent: "
        "<tspan fill='%s'>modelled</tspan> beside <tspan fill='%s'>the paper</tspan></text>\n"
        "<text x='10' y='44'>The constants and the scenes were fitted to these figures: this is calibration, "
        "not validation.</text>\n",
        LEFT + 2 * PANEL, TOP + SCENE_COUNT * ROW, modelled, paper);
    for (int shader = 0; shader < 2; shader++)
        fprintf(file, "<text x='%d' y='%d' font-weight='bold'>In the %s shader</text>\n",
                LEFT + shader * PANEL, TOP - 8, shader_names[shader]);
    for (int i = 0, y = TOP; i < SCENE_COUNT; i++, y += ROW) {
        fprintf(file, "<text x='10' y='%d'>%s</text>\n", y + 18, scenes[i].name);
        for (int shader = 0; shader < 2; shader++) {
            plot_bar(file, LEFT + shader * PANEL, y, results[i].power[shader], modelled);
            plot_bar(file, LEFT + shader * PANEL, y + 14, scenes[i].saved[shader], paper);
        }
    }
    fputs("</svg>\n", file);
    return !fclose(file);
}

static bool profile_scenes(const char *kept, struct result results[SCENE_COUNT])
{
    char temporary[PATH_MAX];
    snprintf(temporary, sizeof temporary, "%s/firefly-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (kept ? mkdir(kept, ACCESSPERMS) && errno != EEXIST : !mkdtemp(temporary)) {
        log_line("cannot make the folder %s: %s", kept ?: temporary, strerror(errno));
        return false;
    }
    bool good = launch_prepare_environment();
    for (int i = 0; good && i < SCENE_COUNT; i++)
        good = profile_scene(i, kept ?: temporary, kept, &results[i]);
    if (!kept)
        rmdir(temporary);
    return good;
}

static int print_usage(bool asked)
{
    fputs(
        "Usage: firefly paper [--plot FILE.svg] [--keep FOLDER]\n\n"
        "Renders stand-ins for the nine programs of the Firefly1 paper, and sets the model's power savings\n"
        "beside the paper's. This is calibration, not validation.\n\n"
        "  --plot FILE.svg  saves the plot\n"
        "  --keep FOLDER    keeps each scene's report and picture\n",
        asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : EXIT_USAGE;
}

int command_paper(int argc, char **argv)
{
    static const struct option options[] = {{"plot", required_argument, NULL, 'p'},
                                            {"keep", required_argument, NULL, 'k'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    if (argc == 4 && !strcmp(argv[1], scene_flag))
        return scene_render(&scenes[strtoul(argv[2], NULL, 10) % SCENE_COUNT], argv[3]) ? EXIT_SUCCESS
                                                                                        : EXIT_FAILURE;
    const char *plot = NULL, *kept = NULL;
    argv[0] = "firefly paper";
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option != 'p' && option != 'k')
            return print_usage(option == 'h');
        *(option == 'p' ? &plot : &kept) = optarg;
    }
    if (optind != argc)
        return print_usage(false);

    struct result results[SCENE_COUNT];
    if (!profile_scenes(kept, results))
        return EXIT_FAILURE;
    print_table(results);
    print_bars(results);
    if (!plot || save_plot(plot, results))
        return EXIT_SUCCESS;
    log_line("cannot write %s: %s", plot, strerror(errno));
    return EXIT_FAILURE;
}
