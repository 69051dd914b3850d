/* Hints are kept for glGet. None changes the picture: it is always the nicest. */
#include "gl/topic.h"

static const struct gl_row rows[] = {
    GET(GL_PERSPECTIVE_CORRECTION_HINT, hints.perspective),
    GET(GL_POINT_SMOOTH_HINT, hints.point_smooth),
    GET(GL_LINE_SMOOTH_HINT, hints.line_smooth),
    GET(GL_POLYGON_SMOOTH_HINT, hints.polygon_smooth),
    GET(GL_FOG_HINT, hints.fog),
    GET(GL_TEXTURE_COMPRESSION_HINT, hints.texture_compression),
    GET(GL_GENERATE_MIPMAP_HINT, hints.generate_mipmap, IN_ALL),
    GET(GL_FRAGMENT_SHADER_DERIVATIVE_HINT, hints.derivative, IN_GL_2_1 | IN_ES),
};

static GLenum *locate_hint(struct gl_context *context, const struct gl_row *row)
{
    return (GLenum *)((char *)context + row->offset);
}

void gl_Hint(struct gl_context *context, GLenum target, GLenum mode)
{
    if (mode != GL_DONT_CARE && mode != GL_FASTEST && mode != GL_NICEST)
        return gl_error_enum(context, "hint", mode);
    for (size_t i = 0; i < ARRAY_COUNT(rows); i++) {
        if (&rows[i] == gl_find_row(context, target)) {
            *locate_hint(context, &rows[i]) = mode;
            return;
        }
    }
    gl_error_enum(context, "hint target", target);
}

static bool init(struct gl_context *context)
{
    for (size_t i = 0; i < ARRAY_COUNT(rows); i++)
        *locate_hint(context, &rows[i]) = GL_DONT_CARE;
    return true;
}

static const struct gl_group groups[] = {GROUP(GL_HINT_BIT, hints, 0)};

const struct gl_topic gl_hints_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
