/* The state of a draw. Each look starts from GL's initial state, with the depth test on. */
#include "frames/frames.h"

#include <string.h>

enum { VERTEX_PROGRAM = 1, TINTING_PROGRAM, KILLING_PROGRAM, DEPTH_PROGRAM, SHADOW_PROGRAM };

#define PLAIN_VERTEX_SHADER                                                                                  \
    "void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color; gl_TexCoord[0] = "                  \
    "gl_MultiTexCoord0; }"

static const struct glsl_source {
    const char *vertex, *fragment;
    bool compares;
} glsl_sources[] = {
    {PLAIN_VERTEX_SHADER,
     "uniform sampler2D image; uniform vec4 bias;"
     "void main() { vec4 color = gl_Color;"
     "  for (float step = 0.; step < color.r; step += .4)"
     "    color.gb *= texture2D(image, gl_TexCoord[0].xy + step).gb;"
     "  if (color.b < bias.x / 4.) discard;"
     "  gl_FragColor = color + bias; }",
     false},
    {PLAIN_VERTEX_SHADER,
     "uniform sampler2DShadow image; uniform vec4 bias;"
     "void main() { gl_FragColor = gl_Color * shadow2DProj(image, gl_TexCoord[0]) + bias; }",
     true},
    {"uniform sampler2D image; varying vec4 shade;"
     "void main() { shade = texture2DLod(image, gl_MultiTexCoord0.xy, 0.);"
     "  gl_Position = gl_ModelViewProjectionMatrix * (gl_Vertex + vec4(shade.xyz / 5., 0)); }",
     "uniform vec4 bias; varying vec4 shade; void main() { gl_FragColor = shade + bias; }", false},
    {PLAIN_VERTEX_SHADER,
     "uniform sampler2D image; uniform vec4 bias;"
     "void main() { vec4 texel = texture2D(image, gl_TexCoord[0].xy);"
     "  if (texel.r < bias.x) discard;"
     "  gl_FragColor = pow(gl_Color, texel) * fract(gl_FragCoord / 9.) + sin(gl_TexCoord[0]) * bias; }",
     false},
};

/* Each is linked when a program first uses it, which most never do. */
static GLuint glsl_programs[ARRAY_COUNT(glsl_sources)];

static void create_program(GLenum target, GLuint name, const char *text)
{
    glBindProgramARB(target, name);
    glProgramStringARB(target, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(text), text);
}

void looks_create(void)
{
    memset(glsl_programs, 0, sizeof glsl_programs);
    create_program(GL_VERTEX_PROGRAM_ARB, VERTEX_PROGRAM,
                   "!!ARBvp1.0 PARAM m[4] = {state.matrix.mvp}; TEMP p;"
                   "MAD p, vertex.color, program.env[0], vertex.position;"
                   "DP4 result.position.x, m[0], p; DP4 result.position.y, m[1], p;"
                   "DP4 result.position.z, m[2], p; DP4 result.position.w, m[3], p;"
                   "MOV result.color, vertex.color; MOV result.texcoord[0], vertex.texcoord[0]; END");
    create_program(GL_FRAGMENT_PROGRAM_ARB, TINTING_PROGRAM,
                   "!!ARBfp1.0 TEMP t; TEX t, fragment.texcoord[0], texture[0], 2D;"
                   "TEX t, t, texture[0], 2D; MAD result.color, t, fragment.color, program.env[0]; END");
    create_program(GL_FRAGMENT_PROGRAM_ARB, KILLING_PROGRAM,
                   "!!ARBfp1.0 TEMP t; SUB t, fragment.color, program.env[0]; KIL t.x;"
                   "MOV result.color, t; END");
    create_program(GL_FRAGMENT_PROGRAM_ARB, DEPTH_PROGRAM,
                   "!!ARBfp1.0 ADD result.depth.z, fragment.color.x, program.env[0].x;"
                   "MOV result.color, fragment.color; END");
    create_program(GL_FRAGMENT_PROGRAM_ARB, SHADOW_PROGRAM,
                   "!!ARBfp1.0 OPTION ARB_fragment_program_shadow; TEMP t;"
                   "TXP t, fragment.texcoord[0], texture[0], SHADOW2D;"
                   "MAD result.color, t, fragment.color, program.env[0]; END");
}

/* Sampling what is being drawn to is undefined, so another texture then stands in. */
static void use_texture(GLuint texture, bool compares)
{
    if (texture == world_texture_of(world.target))
        texture = texture == TEXTURE_MAP ? TEXTURE_STENCIL_MAP : TEXTURE_MAP;
    glEnable(GL_TEXTURE_2D);
    glBindTexture(GL_TEXTURE_2D, texture);
    GLint filter = one_in(3) ? GL_NEAREST : GL_LINEAR,
          wrap = (GLint)PICK(GL_CLAMP_TO_EDGE, GL_CLAMP_TO_EDGE, GL_REPEAT, GL_CLAMP_TO_BORDER);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                    one_in(2) && texture < TEXTURE_TARGET ? GL_LINEAR_MIPMAP_LINEAR : filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, compares ? GL_COMPARE_R_TO_TEXTURE : GL_NONE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_FUNC,
                    one_in(6)        ? random_int(GL_NEVER, GL_ALWAYS)
                    : world.reversed ? GL_GEQUAL
                                     : GL_LEQUAL);
}

static void use_color_texture(void) { use_texture(random_int(TEXTURE_RGBA, TEXTURE_TARGET), false); }
static void use_map(bool compares) { use_texture(one_in(4) ? TEXTURE_STENCIL_MAP : TEXTURE_MAP, compares); }

static void use_alpha_test(void)
{
    glEnable(GL_ALPHA_TEST);
    glAlphaFunc(GL_GREATER, 0.3F);
}

static void use_assembly(GLenum target, GLuint name)
{
    float values[3];
    random_floats(values, 3, 0, 0.3F);
    glProgramEnvParameter4fARB(target, 0, values[0], values[1], values[2], 0);
    glBindProgramARB(target, name);
    glEnable(target);
}

static void look_plain(UNUSED int layer)
{
    set_enabled(GL_POLYGON_OFFSET_FILL, one_in(3));
    glPolygonOffset(1, 4);
    glLineWidth((float)PICK(1, 1, 5));
    glPointSize((float)PICK(1, 7));
    if (one_in(8))
        glDepthFunc(random_int(GL_LESS, GL_ALWAYS));
    if (one_in(12)) {
        glEnable(GL_DEPTH_CLAMP);
        glDepthRange(0.3, 0.7);
        glScalef(1, 1, 2);
    }
    if (one_in(10))
        glPolygonMode(GL_BACK, GL_LINE);
    if (one_in(8)) {
        glEnable(GL_SCISSOR_TEST);
        glScissor(30, 21, world.sizes[world.target][0] / 2, world.sizes[world.target][1] / 2);
    }
}

static void look_textured(UNUSED int layer)
{
    use_color_texture();
    set_enabled(GL_DEPTH_TEST, !one_in(3));
}

static void look_shadowed(UNUSED int layer)
{
    use_map(!one_in(8));
    set_enabled(GL_DEPTH_TEST, one_in(2));
}

static void look_cut_out(UNUSED int layer)
{
    use_alpha_test();
    if (one_in(2))
        use_color_texture();
}

static void look_blended(UNUSED int layer)
{
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, PICK(GL_ONE, GL_ONE_MINUS_SRC_ALPHA));
    glDepthMask(one_in(2));
    if (one_in(2))
        use_color_texture();
}

/* The surface, and then a light that is added to it, and which reaches only some of it. */
static void look_lit_in_layers(int layer)
{
    if (!layer)
        return;
    glDepthFunc(world.reversed ? GL_GEQUAL : GL_LEQUAL);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (const float[4]){0});
    glLightfv(GL_LIGHT0, GL_POSITION, (const float[4]){0.3F, 0.2F, one_in(2) ? 0.1F : -1, 1});
    if (one_in(2)) {
        use_texture(TEXTURE_RGBA, false);
        use_alpha_test();
    } else if (one_in(2)) {
        use_map(true);
    }
}

static void look_programmed(UNUSED int layer)
{
    GLuint fragment = random_int(VERTEX_PROGRAM, SHADOW_PROGRAM);
    if (fragment == VERTEX_PROGRAM || one_in(3))
        use_assembly(GL_VERTEX_PROGRAM_ARB, VERTEX_PROGRAM);
    if (fragment != VERTEX_PROGRAM)
        use_assembly(GL_FRAGMENT_PROGRAM_ARB, fragment);
    if (fragment == SHADOW_PROGRAM)
        use_map(true);
    else
        use_color_texture();
}

static GLuint link_glsl(const struct glsl_source *source)
{
    GLuint program = glCreateProgram();
    for (int fragment = 0; fragment < 2; fragment++) {
        GLuint shader = glCreateShader(fragment ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, fragment ? &source->fragment : &source->vertex, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    return program;
}

static void look_glsl(UNUSED int layer)
{
    int index = random_int(0, ARRAY_COUNT(glsl_sources) - 1);
    if (!glsl_programs[index])
        glsl_programs[index] = link_glsl(&glsl_sources[index]);
    glUseProgram(glsl_programs[index]);
    float bias[4];
    random_floats(bias, 4, 0, 0.3F);
    glUniform4fv(glGetUniformLocation(glsl_programs[index], "bias"), 1, bias);
    if (glsl_sources[index].compares || one_in(3))
        use_map(glsl_sources[index].compares);
    else
        use_color_texture();
}

static void look_anyhow(UNUSED int layer)
{
    scene_set_vertex_state(false);
    scene_set_fragment_state(false);
    if (one_in(2))
        use_texture(random_int(TEXTURE_RGBA, TEXTURE_STENCIL_MAP), true);
}

static const struct look looks[] = {
    {look_plain, 1, .weight = 4, .weight_on_maps = 30},
    {look_textured, 1, .weight = 4, .weight_on_maps = 2},
    {look_shadowed, 1, .weight = 6, .weight_on_maps = 1},
    {look_cut_out, 1, .weight = 2, .weight_on_maps = 4},
    {look_blended, 1, .weight = 2, .weight_on_maps = 1},
    {look_lit_in_layers, 2, .weight = 3, .weight_on_maps = 1},
    {look_programmed, 1, .weight = 3, .weight_on_maps = 2},
    {look_glsl, 1, .weight = 4, .weight_on_maps = 3},
    {look_anyhow, 1, .weight = 4, .weight_on_maps = 3},
};

static int weight_of(const struct look *look)
{
    return is_map(world.target) ? look->weight_on_maps : look->weight;
}

const struct look *look_choose(void)
{
    int total = 0;
    for (size_t i = 0; i < ARRAY_COUNT(looks); i++)
        total += weight_of(&looks[i]);
    const struct look *look = looks;
    for (int drawn = random_int(0, total - 1); drawn >= weight_of(look); look++)
        drawn -= weight_of(look);
    return look;
}

void look_reset(void)
{
    glUseProgram(0);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
}
