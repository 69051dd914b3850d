/* Runs each random program with the short cuts off and then on. All that it observes must agree in every bit.
 *
 *     frames [FIRST_SEED COUNT] */
#include "frames/frames.h"
#include "util/shortcuts.h"

#include <inttypes.h>
#include <signal.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MAX_STEPS = 40, MAX_FRAMES = 72, MAX_OBSERVATIONS = MAX_FRAMES * MAX_STEPS * 4 };

/* With fewer seeds, some short cut may have had no chance. */
enum { SEEDS_FOR_COUNTERS = 100 };

static const struct step_kind {
    void (*run)(const struct step *step);
    int weight;
} step_kinds[] = {
    {step_draw, 20},         {step_object, 10}, {step_query, 2},          {step_pixels, 4},
    {step_clear, 2},         {step_flush, 2},   {step_update_texture, 4}, {step_copy_to_texture, 1},
    {step_update_buffer, 2}, {step_blit, 2},    {step_read_target, 2},    {step_read_display, 1},
    {step_read_query, 1},    {step_es, 1},      {step_sprite, 3},         {step_several_buffers, 2},
    {step_crowd, 4},
};

struct script {
    int count;
    struct step steps[MAX_STEPS];
};

struct observation {
    const char *what;
    int frame, step;
    uint64_t hash;
};

struct transcript {
    int count;
    struct observation observations[MAX_OBSERVATIONS];
};

static unsigned first_seed = 1, seed_count = 200;
static struct transcript *transcript;
static unsigned current_seed;
static int current_frame, current_step;

void observe(const char *what, const void *bytes, size_t size)
{
    assert_true(transcript->count < MAX_OBSERVATIONS);
    transcript->observations[transcript->count++] =
        (struct observation){what, current_frame, current_step, XXH3_64bits(bytes, size)};
}

static void add_step(struct script *script, void (*run)(const struct step *step))
{
    assert_true(script->count < MAX_STEPS);
    script->steps[script->count++] = (struct step){.run = run, .seed = random_bits()};
}

static void add_random_step(struct script *script)
{
    int total = 0;
    for (size_t i = 0; i < ARRAY_COUNT(step_kinds); i++)
        total += step_kinds[i].weight;
    const struct step_kind *kind = step_kinds;
    for (int drawn = random_int(0, total - 1); drawn >= kind->weight; kind++)
        drawn -= kind->weight;
    add_step(script, kind->run);
}

/* A few passes, of which the last is on the window. */
static void write_script(struct script *script)
{
    script->count = 0;
    for (int passes = random_int(1, 4); passes; passes--) {
        add_step(script, passes == 1 || one_in(5) ? step_window_target
                         : one_in(3)              ? step_offscreen_target
                                                  : step_map_target);
        for (int steps = random_int(1, passes == 1 ? 8 : 4); steps; steps--)
            add_random_step(script);
    }
    add_step(script, step_end_frame);
    add_step(script, step_read_display);
}

static void edit_script(struct script *script)
{
    struct step *step = &script->steps[random_int(0, script->count - 1)];
    switch (random_int(0, 2)) {
    case 0: step->skipped = !step->skipped; break;
    case 1: step->variant = (step->variant + 1) % 3; break;
    default: step->shift = (step->shift + 1) % 3; break;
    }
}

/* Returns the number of frames. A few programs outlast the patience of tile reuse. */
static int write_frames(struct script frames[MAX_FRAMES])
{
    int count = one_in(20) ? MAX_FRAMES : random_int(20, 24);
    write_script(&frames[0]);
    for (int frame = 1; frame < count; frame++) {
        bool goes_back = one_in(4);
        frames[frame] = frames[goes_back ? random_int(MAX(frame - 4, 0), frame - 1) : frame - 1];
        for (int edits = goes_back ? 0 : random_int(0, 2); edits; edits--)
            edit_script(&frames[frame]);
    }
    return count;
}

static void run_program(unsigned seed, unsigned shortcuts_off, struct transcript *result)
{
    static struct script frames[MAX_FRAMES];
    current_seed = seed;
    shortcuts.off = shortcuts_off;
    transcript = result;
    transcript->count = 0;
    /* Neighbouring seeds would start with much the same numbers. */
    random_seed((unsigned)XXH3_64bits(&seed, sizeof seed));
    int frame_count = write_frames(frames);
    world_create();
    for (current_frame = 0; current_frame < frame_count; current_frame++)
        for (current_step = 0; current_step < frames[current_frame].count; current_step++) {
            const struct step *step = &frames[current_frame].steps[current_step];
            random_seed(step->seed);
            if (!step->skipped)
                step->run(step);
            GLenum error = glGetError();
            if (error)
                fail_msg("Seed %u, frame %d, step %d: GL error %#x", seed, current_frame, current_step,
                         error);
        }
    world_observe_everything();
    later_finish();
    harness_close();
}

static const struct observation *find_difference(const struct transcript *a, const struct transcript *b)
{
    assert_int_equal(a->count, b->count);
    for (int i = 0; i < a->count; i++)
        if (a->observations[i].hash != b->observations[i].hash)
            return &a->observations[i];
    return NULL;
}

static bool program_agrees(unsigned seed)
{
    static struct transcript expected, actual;
    run_program(seed, ALL_SHORTCUTS, &expected);
    run_program(seed, 0, &actual);
    const struct observation *wrong = find_difference(&expected, &actual);
    if (!wrong)
        return true;
    print_error("Seed %u, frame %d, step %d: a difference in %s\n", seed, wrong->frame, wrong->step,
                wrong->what);
    for (int shortcut = 0; shortcut < SHORTCUT_COUNT; shortcut++) {
        run_program(seed, 1U << shortcut, &actual);
        if (!find_difference(&expected, &actual))
            print_error("  It goes away without %s\n", shortcut_table[shortcut].name);
    }
    return false;
}

static void report_crash(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): the process is about to end. */
    print_error("Seed %u, frame %d, step %d: a crash\n", current_seed, current_frame, current_step);
    signal(number, SIG_DFL);
}

static void short_cuts_change_no_bit(UNUSED void **state)
{
    /* cmocka would jump out of the pass that crashed, and the next test would wait for that for ever. */
    signal(SIGSEGV, report_crash);
    shortcuts.counting = true;
    unsigned failures = 0;
    for (unsigned seed = first_seed; seed < first_seed + seed_count; seed++)
        failures += !program_agrees(seed);
    assert_int_equal(failures, 0);
    for (int shortcut = 0; shortcut < SHORTCUT_COUNT; shortcut++) {
        print_message("%s: %" PRIu64 " %s\n", shortcut_table[shortcut].name, shortcuts.counters[shortcut],
                      shortcut_table[shortcut].counted);
        assert_true(shortcuts.counters[shortcut] || seed_count < SEEDS_FOR_COUNTERS);
    }
}

static void switches_stop_the_short_cuts(UNUSED void **state)
{
    static struct transcript ignored;
    shortcuts.counting = true;
    for (int shortcut = 0; shortcut < SHORTCUT_COUNT; shortcut++)
        shortcuts.counters[shortcut] = 0;
    for (unsigned seed = first_seed; seed < first_seed + MIN(seed_count, 10); seed++)
        run_program(seed, ALL_SHORTCUTS, &ignored);
    for (int shortcut = 0; shortcut < SHORTCUT_COUNT; shortcut++)
        if (shortcuts.counters[shortcut])
            fail_msg("%s fired while it was off", shortcut_table[shortcut].name);
}

/* The first context reads the settings, which set the switches. */
static int read_settings(void **state) { return harness_setup(state) || harness_teardown(state); }

int main(int argc, char **argv)
{
    setenv("FIREFLY_GL_VERSION", "2.1", true);
    setenv("FIREFLY_THREADS", "3", false); /* or a machine with one core would draw no bands */
    if (argc == 3) {
        first_seed = strtoul(argv[1], NULL, 10);
        seed_count = strtoul(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(short_cuts_change_no_bit),
                                       cmocka_unit_test(switches_stop_the_short_cuts)};
    return cmocka_run_group_tests(tests, read_settings, NULL);
}
