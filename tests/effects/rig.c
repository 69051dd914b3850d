#include "effects/rig.h"

#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <unistd.h>

static char folder[] = "/tmp/firefly \xc3\xa9 (x)-XXXXXX";
static struct arena pictures;
static int real_stderr;

int rig_setup(UNUSED void **state)
{
    random_seed(5);
    return !mkdtemp(folder) || chdir(folder) || setenv("XDG_DATA_HOME", folder, 1);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *walk)
{
    return remove(path);
}

int rig_teardown(UNUSED void **state)
{
    arena_finish(&pictures);
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *name, const void *bytes, size_t size)
{
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

const char *write_text(const char *name, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    write_file(name, text, size);
    free(text);
    return name;
}

void write_png(const char *name, struct picture picture)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture.width,
                       .height = picture.height,
                       .format = PNG_FORMAT_RGBA};
    assert_true(png_image_write_to_file(&image, name, false, picture.words, 0, NULL));
}

struct picture flat_picture(int width, int height, uint32_t color)
{
    struct picture picture = {width, height, 1, arena_allocate(&pictures, sizeof color * width * height)};
    for (int i = 0; i < width * height; i++)
        picture.words[i] = color | 0xff000000;
    return picture;
}

struct picture random_picture(int width, int height)
{
    struct picture picture = flat_picture(width, height, 0);
    for (int i = 0; i < width * height; i++)
        picture.words[i] |= random_bits();
    return picture;
}

struct picture run_chain(struct effect_chain *chain, struct picture picture, struct effect_time time)
{
    struct picture result = flat_picture(picture.width, picture.height, 0);
    assert_true(effect_chain_apply(chain, &picture, result.words, time));
    return result;
}

struct picture run_effects(const char *effects, struct picture picture, struct effect_time time)
{
    struct effect_chain *chain = effect_chain_create(raster_screen(), effects);
    assert_non_null(chain);
    struct picture result = run_chain(chain, picture, time);
    effect_chain_destroy(chain);
    return result;
}

struct picture run_script(const char *text, struct picture picture)
{
    return run_effects(write_text("test.pss", "%s", text), picture, (struct effect_time){0});
}

void capture_begin(void)
{
    int file = open("stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    real_stderr = dup(STDERR_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
}

const char *capture_end(void)
{
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    struct file_contents contents;
    assert_null(file_read("stderr", 1 << 20, &contents));
    const char *text = arena_copy(&pictures, contents.bytes, contents.size + 1);
    free(contents.bytes);
    return text;
}

void assert_refused(const char *effects, const char *report)
{
    struct picture picture = flat_picture(4, 4, 0);
    capture_begin();
    struct effect_chain *chain = effect_chain_create(raster_screen(), effects);
    bool applied = chain && effect_chain_apply(chain, &picture, picture.words, (struct effect_time){0});
    effect_chain_destroy(chain);
    const char *printed = capture_end();
    if (applied || !strstr(printed, report))
        fail_msg("expected the report\n%s\nbut got\n%s", report, printed);
}

double channel_at(struct picture picture, int x, int y, int channel)
{
    int index = CLAMP(y, 0, picture.height - 1) * picture.width + CLAMP(x, 0, picture.width - 1);
    return (picture.words[index] >> 8 * channel & 255) / 255.0;
}

double filtered_at(struct picture picture, double x, double y, int channel)
{
    int left = (int)floor(x - 0.5), top = (int)floor(y - 0.5);
    double across = x - 0.5 - left, down = y - 0.5 - top, sum = 0;
    for (int corner = 0; corner < 4; corner++)
        sum += (corner & 1 ? across : 1 - across) * (corner & 2 ? down : 1 - down) *
               channel_at(picture, left + corner % 2, top + corner / 2, channel);
    return sum;
}

void assert_channel(struct picture picture, int x, int y, int channel, double expected, double tolerance)
{
    double found = 255 * channel_at(picture, x, y, channel), wanted = 255 * CLAMP(expected, 0, 1);
    if (fabs(found - wanted) > tolerance)
        fail_msg("channel %d at %d,%d of %dx%d is %g, not %g", channel, x, y, picture.width, picture.height,
                 found, wanted);
}

void assert_pictures_equal(struct picture a, struct picture b)
{
    FOR_EACH_CHANNEL (a, x, y, c)
        assert_channel(a, x, y, c, channel_at(b, x, y, c), 0.01);
}
