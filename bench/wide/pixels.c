/* Moving pixels. Most rows move one frame of them, as does the memcpy row that they are held against. */
#include "wide.h"

#include <string.h>

enum { WIDTH = DEFAULT_WIDTH, HEIGHT = DEFAULT_HEIGHT, SLACK = 64, GLYPH = 12 };

struct pixels {
    GLenum format, type; /* 0 for RGBA and unsigned bytes */
    GLbitfield buffers;
    float zoom;
    bool blended, through_buffer;
};

static uint32_t source[WIDTH * (HEIGHT + SLACK)], destination[WIDTH * HEIGHT];

static const uint32_t *scrolled_source(int frame) { return source + WIDTH * (frame % SLACK); }

static GLenum format_of(const struct row *row)
{
    return ((const struct pixels *)row->data)->format ?: GL_RGBA;
}

static GLenum type_of(const struct row *row)
{
    return ((const struct pixels *)row->data)->type ?: GL_UNSIGNED_BYTE;
}

/* Gives the rows that read depth and stencil something to see, and leaves the rest as it was cleared. */
static void draw_slope(void)
{
    glPushAttrib(GL_ENABLE_BIT | GL_STENCIL_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_STENCIL_TEST);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INVERT);
    glBegin(GL_TRIANGLES);
    glVertex3f(0, 0, 900);
    glVertex3f(WIDTH, 0, 0);
    glVertex3f(0.5F * WIDTH, HEIGHT, -900);
    glEnd();
    glPopAttrib();
}

static void prepare(const struct row *row)
{
    const struct pixels *pixels = row->data;
    memcpy(source, make_pattern(WIDTH, HEIGHT + SLACK, 0), sizeof source);
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, source);
    clear_frame(0, GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    /* Luminance is read as the sum of the channels, which would be white everywhere. */
    if (pixels->format == GL_LUMINANCE)
        glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
    glDrawPixels(WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, source);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    if (pixels->format == GL_DEPTH_COMPONENT || pixels->format == GL_STENCIL_INDEX)
        draw_slope();
    glPixelZoom(pixels->zoom ?: 1, pixels->zoom ?: 1);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    if (pixels->blended)
        glEnable(GL_BLEND);
    if (pixels->through_buffer) {
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 1);
        glBufferData(GL_PIXEL_PACK_BUFFER, sizeof destination, NULL, GL_STREAM_READ);
    }
}

/* Changes the picture at little cost, so that what follows is most of the frame. */
static void scribble(int frame)
{
    glColor3f(0.5F + 0.5F * swing(frame), 0.2F, 0.9F);
    glRecti(600 + frame % 32, 330, 680 + frame % 32, 400);
}

static void copy_memory(UNUSED const struct row *row, int frame)
{
    memcpy(destination, scrolled_source(frame), sizeof destination);
}

static void copy_to_texture(UNUSED const struct row *row, int frame)
{
    scribble(frame);
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, WIDTH, HEIGHT);
    show_thumbnail();
}

static void copy_pixels(UNUSED const struct row *row, int frame)
{
    scribble(frame);
    glWindowPos2i(3, 1);
    glCopyPixels(0, 0, WIDTH - 3, HEIGHT - 1, GL_COLOR);
}

static void bind_texture_as_target(GLenum target)
{
    glBindFramebufferEXT(target, 1);
    glFramebufferTexture2DEXT(target, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 1, 0);
}

static void blit(UNUSED const struct row *row, int frame)
{
    bind_texture_as_target(GL_READ_FRAMEBUFFER);
    glBlitFramebuffer(1 + frame % 8, 0, WIDTH, HEIGHT, 0, 0, WIDTH - 1 - frame % 8, HEIGHT,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebufferEXT(GL_READ_FRAMEBUFFER, 0);
}

static void render_to_texture(UNUSED const struct row *row, int frame)
{
    bind_texture_as_target(GL_FRAMEBUFFER);
    clear_frame(frame, 0);
    scribble(frame);
    glBindFramebufferEXT(GL_FRAMEBUFFER, 0);
    show_texture(0, 0, WIDTH, HEIGHT);
}

static void draw_pixels(const struct row *row, int frame)
{
    float zoom = ((const struct pixels *)row->data)->zoom ?: 1;
    glDrawPixels(WIDTH / zoom, HEIGHT / zoom, format_of(row), type_of(row), scrolled_source(frame));
}

static void draw_icons(UNUSED const struct row *row, int frame)
{
    for (int i = 0; i < 800; i++) {
        glWindowPos2i(i % 40 * 32, i / 40 * 36);
        glDrawPixels(32, 32, GL_RGBA, GL_UNSIGNED_BYTE, scrolled_source(frame) + i);
    }
}

static void draw_text(UNUSED const struct row *row, int frame)
{
    clear_frame(frame, 0);
    for (int line = 0; line < 40; line++) {
        glRasterPos2i(4, 4 + 18 * line);
        for (int i = 0; i < 100; i++)
            glBitmap(8, GLYPH, 0, 0, 10, 0, (const GLubyte *)(source + (frame + line + 7 * i) % 96 * GLYPH));
    }
}

static void draw_large_bitmap(UNUSED const struct row *row, int frame)
{
    clear_frame(frame, 0);
    glBitmap(WIDTH, HEIGHT, 0, 0, 0, 0, (const GLubyte *)scrolled_source(frame));
}

/* As picking by colour or depth does: each read follows a draw. */
static void read_single_pixels(const struct row *row, int frame)
{
    for (int i = 0; i < 20; i++) {
        scribble(20 * frame + i);
        glReadPixels(WIDTH / 2 + i, HEIGHT / 2, 1, 1, format_of(row), type_of(row), destination);
    }
}

static void read_frame(const struct row *row, int frame)
{
    bool through_buffer = ((const struct pixels *)row->data)->through_buffer;
    scribble(frame);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, through_buffer);
    glReadPixels(0, 0, WIDTH, HEIGHT, format_of(row), type_of(row), through_buffer ? NULL : destination);
    if (through_buffer)
        glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, sizeof *destination, destination);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static void clear(const struct row *row, int frame)
{
    clear_frame(frame, ((const struct pixels *)row->data)->buffers);
}

static void clear_panels(const struct row *row, int frame)
{
    glEnable(GL_SCISSOR_TEST);
    for (int i = 0; i < 16; i++) {
        glScissor(i % 4 * WIDTH / 4 + 3, i / 4 * HEIGHT / 4 + 3, WIDTH / 4 - 6, HEIGHT / 4 - 6);
        clear(row, frame + i);
    }
}

static void accumulate(UNUSED const struct row *row, int frame)
{
    for (int i = 0; i < 4; i++) {
        clear_frame(frame + i, 0);
        scribble(frame + 7 * i);
        glAccum(i ? GL_ACCUM : GL_LOAD, 0.25F);
    }
    glAccum(GL_RETURN, 1);
}

static void reveal_destination(const struct row *row)
{
    if (((const struct pixels *)row->data)->through_buffer) {
        glBindBuffer(GL_COPY_READ_BUFFER, 1);
        glGetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof destination, destination);
    }
    show_pixels(format_of(row), type_of(row), destination);
}

/* A cleared frame is one colour, so this draws a shape that the cleared depth must let through. */
static void reveal_cleared(const struct row *row)
{
    glDisable(GL_SCISSOR_TEST);
    if (((const struct pixels *)row->data)->buffers & GL_DEPTH_BUFFER_BIT)
        glEnable(GL_DEPTH_TEST);
    scribble(0);
}

#define ROW(title, function, shown, ...)                                                                     \
    {                                                                                                        \
        .name = "pixels-" title, .prepare = prepare, .draw = (function), .reveal = (shown),                  \
        .data = &(struct pixels)                                                                             \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define PIXELS(title, function, ...) ROW(title, function, NULL, __VA_ARGS__)
#define READ(title, ...) ROW("read-" title, read_frame, reveal_destination, __VA_ARGS__)

const struct row pixel_rows[] = {
    ROW("memcpy", copy_memory, reveal_destination, 0),
    PIXELS("copy-to-texture", copy_to_texture, 0),
    PIXELS("copy-pixels", copy_pixels, 0),
    PIXELS("blit", blit, 0),
    PIXELS("render-to-texture", render_to_texture, 0),
    PIXELS("draw-rgba", draw_pixels, 0),
    PIXELS("draw-rgb", draw_pixels, .format = GL_RGB),
    PIXELS("draw-luminance", draw_pixels, .format = GL_LUMINANCE),
    PIXELS("draw-blended", draw_pixels, .blended = true),
    PIXELS("draw-zoomed", draw_pixels, .zoom = 2),
    PIXELS("draw-icons", draw_icons, .blended = true),
    PIXELS("bitmap-text", draw_text, 0),
    PIXELS("bitmap-large", draw_large_bitmap, 0),
    PIXELS("read-one", read_single_pixels, 0),
    PIXELS("read-one-depth", read_single_pixels, .format = GL_DEPTH_COMPONENT, .type = GL_FLOAT),
    READ("rgba", 0),
    READ("bgra", .format = GL_BGRA),
    READ("rgb", .format = GL_RGB),
    READ("depth", .format = GL_DEPTH_COMPONENT, .type = GL_FLOAT),
    READ("depth-integers", .format = GL_DEPTH_COMPONENT, .type = GL_UNSIGNED_INT),
    READ("depth-shorts", .format = GL_DEPTH_COMPONENT, .type = GL_UNSIGNED_SHORT),
    READ("stencil", .format = GL_STENCIL_INDEX),
    READ("luminance", .format = GL_LUMINANCE),
    READ("565", .format = GL_RGB, .type = GL_UNSIGNED_SHORT_5_6_5),
    READ("buffer", .through_buffer = true),
    ROW("clear-color", clear, reveal_cleared, 0),
    ROW("clear-all", clear, reveal_cleared, .buffers = GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT),
    ROW("clear-scissored", clear_panels, reveal_cleared, .buffers = GL_DEPTH_BUFFER_BIT),
    /* EGL has no accumulation buffers. */
    {.name = "pixels-accumulation", .draw = accumulate, .surface = ROW_ACCUMULATING_WINDOW},
    {0},
};
