#include "effects/chain.h"

#include "effects/picture.h"
#include "pipe/rect.h"
#include "util/clock.h"
#include "util/fpu.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

enum { POLL_PERIOD = NANOSECONDS_PER_SECOND / 4 };

struct link {
    char path[PATH_MAX]; /* empty until the script is found */
    struct script_files files;
    struct script *script;
    struct script *successor;   /* takes over once it has run a frame */
    struct pipe_rect failed_at; /* a frame size that `script` cannot run at */
};

struct effect_chain {
    struct effect_selection *selection;
    struct recording recording;
    int64_t start, next_poll;
    bool failed, out_of_memory;
    struct link links[];
};

/* Every window has its own chain, and they all meet the same faults. A fault is new again when its files have
 * changed. */
static struct {
    pthread_mutex_t lock;
    unsigned count;
    struct report {
        uint64_t text, files;
    } items[2 * MAX_EFFECTS];
} reported = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void report(const struct effect_error *error, const struct script_files *files)
{
    struct report this = {XXH3_64bits(error->text, strlen(error->text)), 0};
    for (int i = 0; files && i < files->count; i++)
        this.files += files->items[i].stamp;
    pthread_mutex_lock(&reported.lock);
    bool is_new = true;
    for (size_t i = 0; i < ARRAY_COUNT(reported.items); i++)
        is_new &= reported.items[i].text != this.text || reported.items[i].files != this.files;
    if (is_new) {
        reported.items[reported.count++ % ARRAY_COUNT(reported.items)] = this;
        fputs(error->text, stderr);
    }
    pthread_mutex_unlock(&reported.lock);
}

static void report_out_of_memory(void)
{
    struct effect_error error;
    effect_fail(&error, "out of memory: the effects are off");
    report(&error, NULL);
}

static void fail(struct effect_chain *chain, const struct link *link, const struct effect_error *error)
{
    chain->failed = true;
    report(error, &link->files);
}

static void load(struct effect_chain *chain, struct link *link, const struct effect_choice *choice)
{
    struct effect_error error;
    script_files_clear(&link->files);
    if (!*link->path && !effect_find_script(choice->name, link->path, &error)) {
        *link->path = 0;
        fail(chain, link, &error);
        return;
    }
    script_destroy(link->successor);
    link->successor = script_load(link->path, choice, &link->files, &error);
    if (!link->successor)
        fail(chain, link, &error);
}

void effect_chain_reload(struct effect_chain *chain)
{
    for (int i = 0; i < chain->selection->count; i++) {
        struct link *link = &chain->links[i];
        if (!link->files.count || script_files_changed(&link->files))
            load(chain, link, &chain->selection->choices[i]);
    }
}

struct effect_chain *effect_chain_create(struct pipe_screen *screen, const char *effects)
{
    struct effect_error error;
    struct effect_selection *selection = effect_selection_parse(effects, &error);
    if (!selection) {
        report(&error, NULL);
        return NULL;
    }
    struct effect_chain *chain = calloc(1, sizeof *chain + selection->count * sizeof *chain->links);
    if (chain)
        chain->selection = selection;
    else
        free(selection);
    if (!chain || !recording_init(&chain->recording, screen)) {
        effect_chain_destroy(chain);
        report_out_of_memory();
        return NULL;
    }
    chain->start = clock_now();
    chain->next_poll = chain->start + POLL_PERIOD;
    effect_chain_reload(chain);
    return chain;
}

void effect_chain_destroy(struct effect_chain *chain)
{
    if (!chain)
        return;
    recording_finish(&chain->recording);
    for (struct link *link = chain->links; link < chain->links + chain->selection->count; link++) {
        script_destroy(link->script);
        script_destroy(link->successor);
        script_files_clear(&link->files);
    }
    free(chain->selection);
    free(chain);
}

bool effect_chain_failed(const struct effect_chain *chain) { return chain->failed; }

static void check_memory(struct effect_chain *chain, bool succeeded)
{
    if (succeeded && !(pipe_take_faults(chain->recording.pipe) & PIPE_FAULT_MEMORY))
        return;
    chain->failed = chain->out_of_memory = true;
    report_out_of_memory();
}

bool effect_chain_poll(struct effect_chain *chain)
{
    int64_t now = clock_now();
    if (now >= chain->next_poll) {
        chain->next_poll = now + POLL_PERIOD;
        effect_chain_reload(chain);
    }
    check_memory(chain, true);
    for (int i = 0; i < chain->selection->count; i++)
        if (chain->links[i].script || chain->links[i].successor)
            return !chain->out_of_memory;
    return false;
}

struct effect_time effect_chain_now(const struct effect_chain *chain)
{
    struct timespec now;
    struct tm local = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &local);
    uint64_t fpu = fpu_enter();
    volatile struct effect_time time = {
        (double)(clock_now() - chain->start) / NANOSECONDS_PER_SECOND,
        (local.tm_hour * 60 + local.tm_min) * 60 + local.tm_sec +
            (double)now.tv_nsec / NANOSECONDS_PER_SECOND,
    };
    fpu_leave(fpu);
    return time;
}

static void run_link(struct effect_chain *chain, struct link *link, struct effect_time time)
{
    struct effect_error error;
    struct pipe_rect size = rect_of_image(chain->recording.state.back_buffer);
    struct script *successor = link->successor;
    link->successor = NULL;
    if (successor) {
        bool good = script_run(successor, &chain->recording, time, &error);
        if (!good)
            fail(chain, link, &error);
        if (good || !link->script) {
            script_destroy(link->script);
            link->script = successor;
            link->failed_at = good ? (struct pipe_rect){0} : size;
            return;
        }
        script_destroy(successor);
    }
    if (link->script && !rect_equal(link->failed_at, size) &&
        !script_run(link->script, &chain->recording, time, &error)) {
        link->failed_at = size;
        fail(chain, link, &error);
    }
}

struct recording *effect_chain_record(struct effect_chain *chain, struct pipe_image *frame,
                                      struct pipe_image *copy, struct effect_time time)
{
    if (!recording_begin(&chain->recording, frame, copy))
        return NULL;
    for (int i = 0; i < chain->selection->count; i++)
        run_link(chain, &chain->links[i], time);
    return &chain->recording;
}

static struct pipe_image *run(struct effect_chain *chain, struct pipe_image *frame, struct pipe_image *copy,
                              struct effect_time time)
{
    uint64_t fpu = fpu_enter();
    struct recording *recording = effect_chain_record(chain, frame, copy, time);
    struct pipe_image *result = recording ? recording_submit(recording) : NULL;
    fpu_leave(fpu);
    check_memory(chain, result);
    return result;
}

uint64_t effect_chain_present(struct effect_chain *chain, struct pipe_image *frame, struct pipe_image *copy,
                              struct pipe_presenter *presenter, struct effect_time time)
{
    struct pipe_image *result = run(chain, frame, copy, time);
    if (result)
        pipe_present(chain->recording.pipe, result, NULL, presenter);
    uint64_t fence = pipe_flush(chain->recording.pipe, "effects");
    return result ? fence : 0;
}

bool effect_chain_apply(struct effect_chain *chain, const struct picture *picture, uint32_t *result,
                        struct effect_time time)
{
    struct pipe_image *frame = picture_upload(picture, chain->recording.screen, chain->recording.pipe);
    struct pipe_image *image = frame ? run(chain, frame, NULL, time) : NULL;
    size_t width = picture->width, count = width * picture->height;
    if (image) {
        struct pipe_rect whole = rect_of_image(image);
        pipe_read(chain->recording.pipe, (struct pipe_surface){.image = image}, &whole,
                  &(struct pipe_memory){result + count - width, -(ptrdiff_t)(width * sizeof *result),
                                        PIPE_LAYOUT_NATIVE});
        for (size_t i = 0; i < count; i++)
            result[i] = (result[i] & 0xffffff) | (picture->words[i] & 0xff000000);
    }
    ref_drop(frame);
    check_memory(chain, image);
    return !chain->failed;
}
