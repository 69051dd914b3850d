/* #version and #extension, which choose the language's features. */
#include "compiler/glsl/preprocess/preprocessor.h"

static const struct extension {
    const char *name;
    unsigned needs, gives;
} extensions[] = {
    {"GL_ARB_draw_buffers", GLSL_DESKTOP, 0},
    {"GL_ARB_draw_instanced", GLSL_DESKTOP, GLSL_INSTANCES},
    {"GL_ARB_shader_texture_lod", GLSL_DESKTOP, GLSL_GRADIENTS | GLSL_EXPLICIT_LOD},
    {"GL_ARB_texture_rectangle", GLSL_DESKTOP, GLSL_RECTANGLES},
    {"GL_EXT_draw_buffers", GLSL_ES, 0},
    {"GL_EXT_frag_depth", GLSL_ES, GLSL_FRAG_DEPTH_EXT},
    {"GL_OES_standard_derivatives", GLSL_ES, GLSL_DERIVATIVES},
};

/* What no #extension takes away. */
static unsigned core_features(const struct glsl_language *language)
{
    return glsl_has(language, GLSL_VERTEX) ? GLSL_EXPLICIT_LOD : 0;
}

void glsl_set_version(struct glsl_preprocessor *pp, int version)
{
    struct glsl_language *language = &pp->language;
    language->version = version;
    language->features |= core_features(language);
    /* ARB_texture_rectangle is older than #extension, so it starts enabled. */
    language->features |=
        version == 100 ? GLSL_ES | GLSL_AFTER_110 : GLSL_DESKTOP | GLSL_DERIVATIVES | GLSL_RECTANGLES;
    language->features |= version >= 120 ? GLSL_120 | GLSL_AFTER_110 : 0;

    glsl_predefine_macros(pp);
    for (size_t i = 0; i < ARRAY_COUNT(extensions); i++)
        if (glsl_has(language, extensions[i].needs))
            glsl_predefine_macro(pp, extensions[i].name, 1);
}

void glsl_version_directive(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at)
{
    uint64_t version;
    if (pp->language.version)
        glsl_fail(pp->session, at, "#version must come before all but comments and white space");
    if (!line.count || line.items[0].kind != TOKEN_NUMBER || !glsl_token_integer(line.items, &version))
        glsl_fail(pp->session, at, "#version needs a number");
    if (version != 100 && (pp->api == GLSL_API_ES || (version != 110 && version != 120)))
        glsl_fail(pp->session, at, "GLSL version %s is not supported; use %s",
                  glsl_describe_token(pp->session, line.items),
                  pp->api == GLSL_API_ES ? "100" : "110, 120 or 100 (ES)");
    if (line.count > 1)
        glsl_fail(pp->session, line.items[1].at, "nothing may follow this version's number");
    glsl_set_version(pp, (int)version);
}

void glsl_extension_directive(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at)
{
    if (line.count != 3 || line.items[0].kind != TOKEN_NAME || line.items[1].kind != ':' ||
        line.items[2].kind != TOKEN_NAME)
        glsl_fail(pp->session, at, "expected '#extension NAME : BEHAVIOR'");
    if (pp->seen_code)
        glsl_fail(pp->session, at, "#extension must come before any declaration");
    const struct glsl_name *name = line.items[0].name, *behavior = line.items[2].name;
    bool require = glsl_name_is(behavior, "require"), enable = require || glsl_name_is(behavior, "enable");
    bool disable = glsl_name_is(behavior, "disable"), all = glsl_name_is(name, "all"), known = all;
    if (!enable && !disable && !glsl_name_is(behavior, "warn"))
        glsl_fail(pp->session, line.items[2].at, "the behavior must be require, enable, warn or disable");
    if (all && enable)
        glsl_fail(pp->session, at, "'all' takes only warn or disable");

    struct glsl_language *language = &pp->language;
    for (size_t i = 0; i < ARRAY_COUNT(extensions); i++) {
        const struct extension *extension = &extensions[i];
        if (glsl_has(language, extension->needs) && (all || glsl_name_is(name, extension->name))) {
            language->features =
                disable ? language->features & ~extension->gives : language->features | extension->gives;
            known = true;
        }
    }
    language->features |= core_features(language);
    if (!known && require)
        glsl_fail(pp->session, at, "the extension %.64s is not supported", name->text);
    if (!known)
        glsl_warn(pp->session, at, "the extension %.64s is not supported", name->text);
}
