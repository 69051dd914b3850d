/* The driver's side of tools.h. */
#include "cli/tools.h"

#include "cli/commands.h"
#include "effects/chain.h"
#include "loader/load.h"
#include "raster/screen.h"
#include "util/log.h"

#include <stdlib.h>

enum { FRAMES_PER_SECOND = 60, SECONDS_PER_DAY = 24 * 60 * 60 };

static bool check_effects(const char *effects)
{
    struct effect_chain *chain = effect_chain_create(raster_screen(), effects);
    bool good = chain && !effect_chain_failed(chain);
    effect_chain_destroy(chain);
    return good;
}

static bool read_png(const char *path, struct picture *picture)
{
    struct file_contents contents;
    const char *problem =
        file_read(path, PICTURE_MAX_FILE_BYTES, &contents) ?: picture_from_png(picture, contents);
    free(contents.bytes);
    if (problem)
        log_line("cannot read %s: %s", path, problem);
    return !problem;
}

static bool run_frames(struct effect_chain *chain, const struct effect_job *job,
                       const struct picture *picture, uint32_t *result)
{
    double clock = job->clock < 0 ? effect_chain_now(chain).of_day : job->clock;
    for (int frame = 0; frame < (int)job->frames; frame++) {
        double passed = (double)frame / FRAMES_PER_SECOND, of_day = clock + passed;
        struct effect_time time = {job->time + passed,
                                   of_day < SECONDS_PER_DAY ? of_day : of_day - SECONDS_PER_DAY};
        if (!effect_chain_apply(chain, picture, result, time))
            return false;
    }
    return true;
}

static bool apply_effects(const struct effect_job *job, struct picture *result)
{
    struct effect_chain *chain = effect_chain_create(raster_screen(), job->effects);
    struct picture picture = {0};
    bool ready = chain && !effect_chain_failed(chain) && read_png(job->input, &picture);
    *result = picture;
    result->words = ready ? calloc((size_t)picture.width * picture.height, sizeof *result->words) : NULL;
    if (ready && !result->words)
        log_line("out of memory");
    bool done = result->words && run_frames(chain, job, &picture, result->words);
    free(picture.words);
    effect_chain_destroy(chain);
    return done;
}

EXPORTED const struct tools firefly_tools = {command_check, command_effects, check_effects, apply_effects};
