/* Random GLSL, in the shapes that real shaders have. Its functions are smooth, so that a small difference
 * between drivers stays small. */
#include "text.h"

enum { UNIFORM_VECTORS = 4 };

struct shading {
    bool es, has_point_coord, filled;
    int buffers;
    GLenum targets[SCENE_UNITS];
};

static void begin(struct text *text, const struct shading *shading, bool fragment)
{
    add(text, "#version %s\n", shading->es ? "100" : "120");
    if (shading->es && fragment)
        add(text,
            "#extension GL_OES_standard_derivatives : require\n#extension GL_EXT_draw_buffers : require\n"
            "#extension GL_EXT_frag_depth : require\n#define DEPTH gl_FragDepthEXT\n");
    else
        add(text, "#define DEPTH gl_FragDepth\n");
    if (shading->es)
        add(text, "precision highp float; precision highp sampler2D; precision highp samplerCube;\n");
    add(text, "uniform vec4 u[%d]; varying vec4 shade; varying vec3 place, facing;\n", UNIFORM_VECTORS);
}

/* OpenGL ES has no built-in attributes or matrices. */
static void add_vertex_inputs(struct text *text, const struct shading *shading)
{
    if (shading->es)
        add(text, "attribute vec4 position, color; attribute vec3 normal, coords;\n"
                  "void main() { mat4 transform = mat4(1.7, u[1].x - 0.5, 0, 0, 0.5 - u[1].y, 2, 0, 0,"
                  " u[1].zw - 0.5, -1.5, -1, 0, 0, 0.1, 2.2);\n");
    else
        add(text, "void main() { vec4 position = gl_Vertex, color = gl_Color;\n"
                  "vec3 normal = gl_NormalMatrix * gl_Normal, coords = gl_MultiTexCoord0.xyz;\n"
                  "mat4 transform = gl_ModelViewProjectionMatrix; gl_ClipVertex = gl_ModelViewMatrix * "
                  "position;\n");
}

static void write_vertex_shader(struct text *text, const struct shading *shading)
{
    begin(text, shading, false);
    add_vertex_inputs(text, shading);
    if (!shading->es && one_in(2))
        add(text, "gl_Position = ftransform();\n");
    else
        add(text, "gl_Position = transform * %s;\n",
            PICK_TEXT("position", "(position + vec4(0.125 * normal * u[0].xyz, 0))"));
    add(text,
        "gl_PointSize = floor(1.0 + 9.0 * color.g); place = coords; facing = normal; shade = color;\n%s\n",
        PICK_TEXT(
            "", "shade *= u[int(3.9 * color.r)] + 0.5;", "if (normal.z < 0.0) shade = shade.bgra;",
            "for (int i = 0; i < 3; i++) shade.rgb += u[i].rgb * max(dot(normal, u[i + 1].xyz), 0.0) / 3.0;",
            "shade.rgb = pow(abs(normalize(normal)), u[2].rgb + 1.0);"));
    if (!shading->es && one_in(2))
        add(text, "%s\n",
            PICK_TEXT("shade *= gl_LightSource[0].diffuse;", "shade += gl_FrontLightProduct[1].specular;",
                      "shade = mix(shade, gl_Fog.color, gl_Fog.density);"));
    add(text, "}\n");
}

static void add_sample(struct text *text, const struct shading *shading, int unit)
{
    const char *at = PICK_TEXT("place", "(place + 0.2 * shade.rgb)", "place.zxy");
    if (shading->targets[unit] == GL_TEXTURE_CUBE_MAP)
        add(text, "t = textureCube(s%d, %s);\n", unit, at);
    else if (shading->targets[unit] == GL_TEXTURE_3D)
        add(text, "t = texture3D(s%d, %s);\n", unit, at);
    else if (one_in(3))
        add(text, "t = texture2DProj(s%d, vec3(%s.xy, 1.5 + 0.5 * place.z));\n", unit, at);
    else
        add(text, "t = texture2D(s%d, %s.xy%s);\n", unit, at, PICK_TEXT("", "", ", u[3].x"));
}

static void add_value(struct text *text, const struct shading *shading, int unit)
{
    if (shading->targets[unit])
        add_sample(text, shading, unit);
    else if (shading->has_point_coord && one_in(2))
        add(text, "t = gl_PointCoord.xyyx;\n");
    else if (shading->filled && one_in(4))
        add(text, "t = vec4(dFdx(place.xy), dFdy(place.z), fwidth(shade.r)) + 0.5;\n");
    else
        add(text, "t = %s;\n",
            PICK_TEXT("u[1]", "vec4(abs(facing), 1)", "gl_FragCoord / vec4(150, 130, 1, 1)",
                      "gl_FrontFacing ? u[2] : u[3]", "0.5 + 0.5 * sin(3.0 * place.xyzx)"));
}

static void write_fragment_shader(struct text *text, const struct shading *shading)
{
    begin(text, shading, true);
    for (int unit = 0; unit < SCENE_UNITS; unit++) {
        GLenum target = shading->targets[unit];
        add(text, "uniform sampler%s s%d;\n",
            target == GL_TEXTURE_CUBE_MAP ? "Cube"
            : target == GL_TEXTURE_3D     ? "3D"
                                          : "2D",
            unit);
    }
    add(text, "void main() { vec4 c = shade, t;\n");
    for (int unit = 0; unit < SCENE_UNITS; unit++) {
        add_value(text, shading, unit);
        add(text, "%s\n",
            PICK_TEXT("c *= t + 0.3;", "c = mix(c, t, u[0]);", "c = c + t - 0.5;",
                      "c = smoothstep(-0.2, 1.5, c + 0.5 * t);", "if (facing.x > 0.0) c = max(c, t.wzyx);",
                      "c.rgb = 0.5 + 0.3 * reflect(c.rgb, t.rgb);",
                      "for (float i = 0.; i < 4. * min(facing.y, 1.); i++) c = mix(c, t * u[int(i)], .3);",
                      "c = exp(-abs(c - t));"));
    }
    if (one_in(5))
        add(text, "if (length(place.xy) < 0.4) discard;\n");
    if (one_in(8))
        add(text, "DEPTH = 0.2 + 0.3 * (place.z + 1.0);\n");
    if (one_in(3))
        add(text, "gl_FragColor = c;\n");
    else
        for (int i = 0; i < shading->buffers; i++)
            add(text, "gl_FragData[%d] = c; c = mix(c.gbar, t, 0.3);\n", i);
    add(text, "}\n");
}

static void attach(GLuint program, GLenum type, const struct shading *shading)
{
    struct text text = {0};
    (type == GL_VERTEX_SHADER ? write_vertex_shader : write_fragment_shader)(&text, shading);
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, (const char *[]){text.bytes}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

/* If it does not link, using it leaves an error. */
static GLuint use_new_program(const struct shading *shading)
{
    static const char *const attributes[] = {[SCENE_POSITION] = "position",
                                             [SCENE_NORMAL] = "normal",
                                             [SCENE_COLOR] = "color",
                                             [SCENE_COORDS] = "coords"};
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, shading);
    attach(program, GL_FRAGMENT_SHADER, shading);
    for (size_t i = 0; i < ARRAY_COUNT(attributes); i++)
        glBindAttribLocation(program, i, attributes[i]);
    glLinkProgram(program);
    glUseProgram(program);
    return program;
}

static void set_desktop_state(const struct shading *shading)
{
    float color[4];
    set_enabled(GL_POINT_SPRITE, shading->has_point_coord);
    set_enabled(GL_VERTEX_PROGRAM_POINT_SIZE, one_in(2));
    /* A material that follows a colour array is undefined in a shader. */
    glDisable(GL_COLOR_MATERIAL);
    random_floats(color, 4, 0, 0.5F);
    glMaterialfv(GL_FRONT, GL_SPECULAR, color);
}

void scene_set_shaders(GLenum mode, int buffers, bool portable)
{
    /* With multisampling, llvmpipe's gl_PointCoord is half a pixel out. */
    struct shading shading = {.es = scene_is_es(),
                              .has_point_coord = mode == GL_POINTS && !(portable && scene_is_multisampled()),
                              .filled = mode >= GL_TRIANGLES,
                              .buffers = buffers};
    for (int unit = 0; unit < SCENE_UNITS; unit++) {
        if (!one_in(2 + unit))
            continue;
        shading.targets[unit] =
            PICK(GL_TEXTURE_2D, GL_TEXTURE_CUBE_MAP, shading.es ? GL_TEXTURE_2D : GL_TEXTURE_3D);
        glActiveTexture(GL_TEXTURE0 + unit);
        scene_bind_texture(unit, shading.targets[unit], portable);
    }
    if (!shading.es)
        set_desktop_state(&shading);

    float values[4 * UNIFORM_VECTORS];
    random_floats(values, ARRAY_COUNT(values), 0, 1);
    GLuint program = use_new_program(&shading);
    glUniform4fv(glGetUniformLocation(program, "u"), UNIFORM_VECTORS, values);
    for (int unit = 0; unit < SCENE_UNITS; unit++)
        glUniform1i(glGetUniformLocation(program, (const char[]){'s', (char)('0' + unit), 0}), unit);
    glDeleteProgram(program);
}
