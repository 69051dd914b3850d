/* The process's one profile: when it starts, where frames end, and when it is saved. */
#include "model/model.h"

#include "model/profile.h"
#include "model/report.h"
#include "util/clock.h"
#include "util/fpu.h"
#include "util/log.h"
#include "util/path.h"
#include "util/settings.h"
#include "util/signals.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A program may be killed at any time, so the report is saved as it goes: often at first, then by the clock.
 */
enum { SAVING_SECONDS = 1 };

/* For the HUD alone, a counted frame is followed by a rest of this many times what it cost. */
enum { REST_FOR_COST = 30, LEAST_REST = NANOSECONDS_PER_SECOND / 2 };

static struct profile profile;

static struct {
    pthread_mutex_t lock;
    pid_t process;
    char path[2 * PATH_MAX]; /* absolute; empty for no report */
    locale_t locale;
    atomic_bool has_swapped;
    bool ended_without_swap, has_complained;
    double next_frame_to_save;
    int64_t next_time_to_save;
    _Atomic int64_t next_time_to_count, cost;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct profile *model_enter(struct surroundings *saved)
{
    saved->error = errno;
    block_signals(&saved->signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancel_state);
    saved->fpu_mode = fpu_enter();
    model_lock();
    saved->locale = uselocale(state.locale);
    return &profile;
}

void model_leave(const struct surroundings *saved)
{
    uselocale(saved->locale);
    model_unlock();
    fpu_leave(saved->fpu_mode);
    pthread_setcancelstate(saved->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &saved->signals, NULL);
    errno = saved->error;
}

static void save(bool complete)
{
    if (!*state.path)
        return;
    json_object *report = report_create(&profile, program_invocation_short_name, complete);
    int error = report ? report_save(report, state.path) : ENOMEM;
    json_object_put(report);
    if (error && !state.has_complained)
        log_line("cannot write the report %s: %s", state.path, strerror(error));
    state.has_complained |= error != 0;
    state.next_frame_to_save = 2 * profile.total.work.frames;
    state.next_time_to_save = clock_now() + (int64_t)SAVING_SECONDS * NANOSECONDS_PER_SECOND;
}

static void save_at_exit(void)
{
    if (getpid() != state.process)
        return;
    struct surroundings saved;
    model_enter(&saved);
    if (!state.has_swapped && profile.frame.draws)
        profile_end_frame(&profile);
    /* A helper process that drew nothing must not replace the program's report. */
    if (profile.total.work.frames || access(state.path, F_OK))
        save(true);
    *state.path = 0;
    model_leave(&saved);
}

static void start(void)
{
    const struct settings *settings = settings_get();
    state.locale = newlocale(LC_ALL_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(state.locale);
    constants_load(&profile.constants, settings->model_constants);
    uselocale(before);
    profile.is_rough = !settings->report;
    profile_init(&profile);
    tally_switch(true);
    if (!settings->report)
        return;
    path_resolve(state.path, settings->report);
    state.process = getpid();
    atexit(save_at_exit);
}

void model_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!settings_get()->counts)
        return;
    uint64_t fpu_mode = fpu_enter();
    pthread_once(&once, start);
    fpu_leave(fpu_mode);
}

struct profile *model_lock(void)
{
    pthread_mutex_lock(&state.lock);
    return &profile;
}

void model_unlock(void) { pthread_mutex_unlock(&state.lock); }

void model_add_cost(int64_t nanoseconds) { state.cost += nanoseconds; }

bool model_is_sampling(void) { return profile.sampling; }

static void rest(int64_t cost)
{
    state.cost = 0;
    state.next_time_to_count = clock_now() + MAX(REST_FOR_COST * cost, LEAST_REST);
    tally_switch(false);
}

void model_end_frame(struct pipe_context *pipe, enum frame_end end)
{
    if (!settings_get()->counts)
        return;
    bool swapped = end == FRAME_SWAPPED;
    int64_t start = clock_now();
    if (!tally_is_on()) {
        if (swapped)
            state.has_swapped = true;
        if (start >= state.next_time_to_count && (swapped || !state.has_swapped))
            tally_switch(true);
        return;
    }
    /* The wait includes the counting that it waits for. */
    int64_t cost = state.cost;
    pipe_finish(pipe, "the model counts a frame");
    struct surroundings saved;
    model_enter(&saved);
    bool has_work = profile.frame.commands;
    if (swapped ? has_work || !state.ended_without_swap : has_work && !state.has_swapped) {
        profile_end_frame(&profile);
        state.ended_without_swap = !swapped;
        if (profile.total.work.frames >= state.next_frame_to_save || clock_now() >= state.next_time_to_save)
            save(false);
        if (profile.is_rough)
            rest(cost + clock_now() - start);
    }
    if (swapped)
        state.has_swapped = true;
    state.ended_without_swap &= !swapped;
    model_leave(&saved);
}
