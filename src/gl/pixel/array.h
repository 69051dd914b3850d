/* Pixels in the program's memory: their format, type and placement, and their rows as pipe/'s words. */
#pragma once

#include "gl/pixel/pixel.h"
#include "gl/version.h"

#define GL_HALF_FLOAT_OES 0x8D61 /* OpenGL ES has a number of its own for it */

enum pixel_kind {
    PIXEL_COLOR,
    PIXEL_DEPTH,
    PIXEL_STENCIL,
    PIXEL_DEPTH_STENCIL,
    PIXEL_PLANE_COUNT = PIXEL_DEPTH_STENCIL, /* the kinds above this are those of single images */
    PIXEL_INDEX,
    /* No format has these two kinds. They ask for a bitmap's bits, and for depths as Z32F words. */
    PIXEL_MASK,
    PIXEL_FLOAT_DEPTH,
};

/* Bits, by enum pixel_kind, of the images that such pixels go to. */
static inline unsigned pixel_kind_planes(enum pixel_kind kind)
{
    return kind == PIXEL_DEPTH_STENCIL ? 1 << PIXEL_DEPTH | 1 << PIXEL_STENCIL
           : kind == PIXEL_INDEX       ? 1 << PIXEL_COLOR
                                       : 1u << kind;
}

/* The kind of words that a plane has in an image of this format. */
static inline enum pixel_kind pixel_kind_of_words(enum pixel_kind plane, enum pipe_format format)
{
    return plane == PIXEL_DEPTH && format == PIPE_FORMAT_Z32F ? PIXEL_FLOAT_DEPTH : plane;
}

enum { PIXEL_LUMINANCE = 4 };

struct pixel_format {
    GLenum name;
    unsigned versions;
    enum pixel_kind kind;
    uint8_t count;
    uint8_t channels[4]; /* what each component is: 0 to 3 for red to alpha, or PIXEL_LUMINANCE */
};

struct pixel_type {
    GLenum name;
    unsigned versions;
    uint8_t size;   /* of an element, in bytes; 0 for GL_BITMAP */
    uint8_t fields; /* components packed in an element, or 0 */
    uint8_t bits[4], shifts[4];
    bool is_signed, is_float;
};

/* The layouts that have row loops of their own, named by their bytes in memory. */
enum pixel_shortcut {
    SHORTCUT_NONE,
    SHORTCUT_RGBA,
    SHORTCUT_BGRA,
    SHORTCUT_RGB,
    SHORTCUT_BGR,
    SHORTCUT_ABGR,
    SHORTCUT_ARGB,
    SHORTCUT_LUMINANCE,
    SHORTCUT_LUMINANCE_ALPHA,
    SHORTCUT_ALPHA,
    SHORTCUT_SHORTS, /* any of the packed 16-bit types */
};

struct pixel_array {
    const struct pixel_format *format;
    const struct pixel_type *type;
    enum pixel_shortcut shortcut;
    int pixel_size; /* 0 for GL_BITMAP */
    bool swap_bytes, lsb_first;
    bool sum_luminance; /* packed luminance is red + green + blue, and not red */
    bool unclamped;     /* packed floats may be outside [0, 1] */
    size_t first_bit;   /* GL_BITMAP only: of each row */
    size_t row_stride, image_stride;
    uint8_t *pixels;                    /* the first one, or NULL for none */
    const struct pixel_state *transfer; /* NULL while no transfer operation would change these pixels */
};

/* Starts an array. Returns the error that this pair deserves in those versions, or GL_NO_ERROR. */
GLenum pixel_array_init(struct pixel_array *array, unsigned versions, GLenum format, GLenum type);

/* Sets the strides, and gives the offsets of the first byte used and of the one after the last. Returns false
 * if they overflow. */
bool pixel_array_place(struct pixel_array *array, const struct pixel_store *store, int dimensions,
                       const struct pipe_box *size, size_t *start, size_t *end);

/* An array with no gaps. The pair must be valid. */
struct pixel_array pixel_array_tight(GLenum format, GLenum type, void *pixels, int width, int height);
/* One row of the texels that a colour format is uploaded as. Not for S3TC. */
struct pixel_array pixel_array_of_texels(enum pipe_format format);

/* Makes the array's rows go through those of `state`'s transfer operations that are in force. */
void pixel_array_use_transfer(struct pixel_array *array, const struct pixel_state *state);
bool pixel_transfer_changes(const struct pixel_state *state, enum pixel_kind kind);

/* Whether the array's pixels are the bytes of this packed format, with nothing to convert. */
bool pixel_array_is_packed_as(const struct pixel_array *array, enum pipe_format format);

/* Moves the array's origin. */
void pixel_array_skip(struct pixel_array *array, size_t x, size_t y);

static inline uint8_t *pixel_array_row(const struct pixel_array *array, int y, int z)
{
    return array->pixels + (size_t)y * array->row_stride + (size_t)z * array->image_stride;
}

/* How a base format lives in RGBA8 words: (word & keep) | red * spread | set. */
struct pixel_expansion {
    uint32_t keep, spread, set;
};

#define PIXEL_UNCHANGED ((struct pixel_expansion){.keep = UINT32_MAX})

/* From any colour to a texel of this base format, and from such a texel to what reading it returns. */
struct pixel_expansion pixel_expansion_to_texel(GLenum base_format);
struct pixel_expansion pixel_expansion_from_texel(GLenum base_format);

/* As the first, but it changes nothing if unpacking the array gives such texels anyway. */
struct pixel_expansion pixel_expansion_for_upload(const struct pixel_array *array, GLenum base_format);

static inline bool pixel_expansion_changes(struct pixel_expansion expansion)
{
    return expansion.keep != UINT32_MAX;
}

/* The same as a swizzle for pipe_blit. Returns NULL if it changes nothing. */
const enum pipe_swizzle *pixel_expansion_swizzle(struct pixel_expansion expansion,
                                                 enum pipe_swizzle swizzle[4]);
