/* What the tests of effects share. They run in a folder of their own, whose name has a space and an accent.
 */
#pragma once

#include "effects/chain.h"
#include "effects/picture.h"
#include "raster/screen.h"
#include "support.h"

int rig_setup(void **state);
int rig_teardown(void **state);

void write_file(const char *name, const void *bytes, size_t size);
/* Returns the name. */
const char *write_text(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
void write_png(const char *name, struct picture picture);

/* Pictures last until the tests end. */
struct picture flat_picture(int width, int height, uint32_t color);
struct picture random_picture(int width, int height);

/* These assert that there is no error. */
struct picture run_chain(struct effect_chain *chain, struct picture picture, struct effect_time time);
struct picture run_effects(const char *effects, struct picture picture, struct effect_time time);
struct picture run_script(const char *text, struct picture picture);

/* Between these, stderr is collected. */
void capture_begin(void);
const char *capture_end(void);
/* Asserts that the effects fail, with a report that has this text. */
void assert_refused(const char *effects, const char *report);

/* From 0 to 1. Places outside the picture take the nearest pixel. */
double channel_at(struct picture picture, int x, int y, int channel);
/* Linear filtering, at a place in pixels. */
double filtered_at(struct picture picture, double x, double y, int channel);

/* Asserts that a channel is within `tolerance` 255ths of the clamped value. */
void assert_channel(struct picture picture, int x, int y, int channel, double expected, double tolerance);
void assert_pictures_equal(struct picture a, struct picture b);

/* NOLINTBEGIN(bugprone-macro-parentheses): the names are declared here. */
#define FOR_EACH_CHANNEL(picture, x, y, c)                                                                   \
    for (int y = 0; y < (picture).height; y++)                                                               \
        for (int x = 0; x < (picture).width; x++)                                                            \
            for (int c = 0; c < 3; c++)
/* NOLINTEND(bugprone-macro-parentheses) */
