/* Takes the input as an effect script. What is refused must have a report, and what is accepted must run. */
#include "effects/script.h"
#include "fuzz.h"
#include "pipe/rect.h"
#include "raster/screen.h"

#include <stdlib.h>

/* Larger work is within the limits, but too slow to fuzz. */
enum { WIDTH = 70, HEIGHT = 21, MAX_PIXELS = 1 << 18 };

static bool is_quick(const struct recording *recording)
{
    int64_t pixels = 0;
    for (const struct operation *operation = recording->first; operation; operation = operation->next)
        pixels +=
            rect_area(rect_of_image(operation->kind == OPERATION_FILTER ? operation->step.destination
                                                                        : operation->drawing.destination));
    return pixels <= MAX_PIXELS;
}

static void run(struct script *script)
{
    static uint32_t words[WIDTH * HEIGHT];
    struct recording recording;
    struct effect_error error;
    struct pipe_image *frame =
        pipe_image_create(raster_screen(), &(struct pipe_image_desc){PIPE_FORMAT_RGBA8, WIDTH, HEIGHT, 1, 1});
    bool good = recording_init(&recording, raster_screen());
    for (int i = 0; i < 2 && good; i++) {
        good = recording_begin(&recording, frame, NULL) &&
               script_run(script, &recording, (struct effect_time){i, i}, &error) && is_quick(&recording);
        if (good)
            pipe_read(recording.pipe, (struct pipe_surface){.image = recording_submit(&recording)},
                      &(struct pipe_rect){0, 0, WIDTH, HEIGHT},
                      &(struct pipe_memory){words, sizeof *words * WIDTH, PIPE_LAYOUT_NATIVE});
    }
    recording_finish(&recording);
    ref_drop(frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct file_contents text = {memcpy(calloc(size + 1, 1), data, size), size};
    struct script_files files = {0};
    struct effect_error error;
    struct script *script =
        script_compile("fuzz.pss", text, &(struct effect_choice){.name = "fuzz"}, &files, &error);
    script_files_clear(&files);
    if (script)
        run(script);
    else if (!strchr(error.text, '\n'))
        abort();
    script_destroy(script);
    return 0;
}
