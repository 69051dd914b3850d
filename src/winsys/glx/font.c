/* glXUseXFont: the server draws each glyph into a bitmap, which is read back into a display list. */
#define GL_GLEXT_PROTOTYPES
#include "util/macros.h"
#include "winsys/entry.h"
#include "winsys/glx/glx.h"

#include <stdlib.h>

static const struct {
    GLenum name;
    GLint tight;
} unpack_state[] = {
    {GL_UNPACK_LSB_FIRST, GL_FALSE}, {GL_UNPACK_ROW_LENGTH, 0}, {GL_UNPACK_SKIP_ROWS, 0},
    {GL_UNPACK_SKIP_PIXELS, 0},      {GL_UNPACK_ALIGNMENT, 1},
};

struct glyph_canvas {
    Display *display;
    XFontStruct *font;
    Pixmap pixmap;
    GC gc;
};

/* NULL for a character that the font lacks. */
static const XCharStruct *find_glyph(const XFontStruct *font, unsigned code)
{
    bool linear = !font->min_byte1 && !font->max_byte1;
    unsigned row = linear ? 0 : code >> 8, column = linear ? code : code & 0xff;
    if (row < font->min_byte1 || row > font->max_byte1 || column < font->min_char_or_byte2 ||
        column > font->max_char_or_byte2)
        return NULL;
    unsigned columns = font->max_char_or_byte2 - font->min_char_or_byte2 + 1;
    return font->per_char
               ? &font->per_char[(row - font->min_byte1) * columns + column - font->min_char_or_byte2]
               : &font->max_bounds;
}

/* Rows of whole bytes, the bottom one first. */
static GLubyte *draw_glyph(const struct glyph_canvas *canvas, unsigned code, const XCharStruct *glyph,
                           int width, int height)
{
    XSetForeground(canvas->display, canvas->gc, 0);
    XFillRectangle(canvas->display, canvas->pixmap, canvas->gc, 0, 0, width, height);
    XSetForeground(canvas->display, canvas->gc, 1);
    XDrawString16(canvas->display, canvas->pixmap, canvas->gc, -glyph->lbearing, glyph->ascent,
                  &(XChar2b){code >> 8, code & 0xff}, 1);
    XImage *image = XGetImage(canvas->display, canvas->pixmap, 0, 0, width, height, 1, XYPixmap);
    if (!image)
        return NULL;
    int row_bytes = DIVIDE_UP(width, 8);
    GLubyte *bits = calloc(height, row_bytes);
    for (int y = 0; bits && y < height; y++)
        for (int x = 0; x < width; x++)
            bits[y * row_bytes + x / 8] |= XGetPixel(image, x, height - 1 - y) << (7 - x % 8);
    XDestroyImage(image);
    return bits;
}

static void compile_glyph(const struct glyph_canvas *canvas, unsigned code, GLuint list)
{
    const XCharStruct *glyph = find_glyph(canvas->font, code);
    GL_ENTRY(glNewList)(list, GL_COMPILE);
    if (glyph) {
        int width = glyph->rbearing - glyph->lbearing, height = glyph->ascent + glyph->descent;
        GLubyte *bits = width > 0 && height > 0 ? draw_glyph(canvas, code, glyph, width, height) : NULL;
        GL_ENTRY(glBitmap)
        (bits ? width : 0, bits ? height : 0, -glyph->lbearing, glyph->descent, glyph->width, 0, bits);
        free(bits);
    }
    GL_ENTRY(glEndList)();
}

static void compile_glyphs(const struct glyph_canvas *canvas, int first, int count, int list_base)
{
    GLint saved[ARRAY_COUNT(unpack_state)], buffer = 0;
    for (size_t i = 0; i < ARRAY_COUNT(unpack_state); i++) {
        GL_ENTRY(glGetIntegerv)(unpack_state[i].name, &saved[i]);
        GL_ENTRY(glPixelStorei)(unpack_state[i].name, unpack_state[i].tight);
    }
    if (context_gl_version() >= 15)
        GL_ENTRY(glGetIntegerv)(GL_PIXEL_UNPACK_BUFFER_BINDING, &buffer);
    if (buffer)
        GL_ENTRY(glBindBuffer)(GL_PIXEL_UNPACK_BUFFER, 0);
    for (int i = 0; i < count; i++)
        compile_glyph(canvas, (unsigned)first + i, (GLuint)list_base + i);
    if (buffer)
        GL_ENTRY(glBindBuffer)(GL_PIXEL_UNPACK_BUFFER, buffer);
    for (size_t i = 0; i < ARRAY_COUNT(unpack_state); i++)
        GL_ENTRY(glPixelStorei)(unpack_state[i].name, saved[i]);
}

void glx_use_x_font(Font font, int first, int count, int list_base)
{
    GLXContext context = glx_current_context();
    if (!context)
        return;
    Display *display = context->current_display;
    GLint open_list = 0;
    GL_ENTRY(glGetIntegerv)(GL_LIST_INDEX, &open_list);
    struct glyph_canvas canvas = {.display = display, .font = open_list ? NULL : XQueryFont(display, font)};
    if (!canvas.font) {
        glx_report_error(display, open_list ? GLX_ERROR(GLXBadContextState) : BadFont, font, X_GLXUseXFont);
        return;
    }
    int width = canvas.font->max_bounds.rbearing - canvas.font->min_bounds.lbearing;
    int height = canvas.font->max_bounds.ascent + canvas.font->max_bounds.descent;
    canvas.pixmap = XCreatePixmap(display, DefaultRootWindow(display), MAX(width, 1), MAX(height, 1), 1);
    canvas.gc = XCreateGC(display, canvas.pixmap, GCFont, &(XGCValues){.font = font});
    if (canvas.gc) {
        compile_glyphs(&canvas, first, count, list_base);
        XFreeGC(display, canvas.gc);
    }
    XFreePixmap(display, canvas.pixmap);
    XFreeFontInfo(NULL, canvas.font, 1);
}
