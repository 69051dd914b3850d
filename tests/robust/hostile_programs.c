/* Hostile calls on assembly programs, shaders and uniforms. */
#include "robust/hostile_values.h"

#define PRECISION "#ifdef GL_ES\nprecision mediump float;\n#endif\n"

typedef const char *text;

void change_program(void)
{
    static const char *const texts[] = {
        "!!ARBvp1.0 ADDRESS a; PARAM p[4] = {program.env[0..3]}; ARL a.x, vertex.color.x;"
        "ADD result.position, vertex.position, p[a.x]; MOV result.pointsize, vertex.normal;"
        "LIT result.color.back, vertex.color; LOG result.texcoord, vertex.texcoord; END",
        "!!ARBvp1.0 OPTION ARB_position_invariant; POW result.color, vertex.color.x, program.env[0].y;"
        "EXP result.texcoord, vertex.texcoord.x; RSQ result.fogcoord, vertex.normal.x; END",
        "!!ARBfp1.0 TEMP t; TXB t, fragment.texcoord, texture, 2D; MUL t, t, program.env[0];"
        "TXP result.color, t, texture[1], CUBE; RCP result.depth.z, t.x; END",
        "!!ARBfp1.0 OPTION ARB_fog_exp; TEMP t; MAD t, fragment.position, program.env[0], fragment.texcoord;"
        "KIL t; TXB result.color, t, texture, 3D; END",
    };
    int which = below(ARRAY_COUNT(texts));
    GLenum target = which < 2 ? GL_VERTEX_PROGRAM_ARB : GL_FRAGMENT_PROGRAM_ARB;
    glProgramEnvParameter4fvARB(target, object(), reals(4));
    glProgramStringARB(target, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(texts[which]), texts[which]);
    set_enabled(target, flag());
}

/* Indices, loop counts and coordinates all come from uniforms and attributes. */
static const text vertex_texts[] = {
    NULL,
    "attribute vec4 position, extra; uniform vec4 u[4]; uniform int n; varying vec4 v;"
    "void main() { gl_Position = position + u[n] * extra; gl_PointSize = extra.x; v = u[int(extra.y)]; }",
    "uniform mat4 m; uniform sampler2D s; varying vec4 v; void main() { gl_Position = ftransform();"
    "gl_ClipVertex = m * gl_Vertex; v = texture2DLod(s, gl_Color.xy, gl_Normal.x); gl_FrontColor = v; }",
    "#version 120\n#extension GL_ARB_draw_instanced : enable\n"
    "attribute mat3x2 extra; uniform mat2x3 m[2]; uniform ivec3 b; varying vec4 v; void main() {"
    "v = vec4(m[gl_InstanceIDARB] * extra[b.x], b.y / b.z); gl_Position = gl_Vertex + v / 8; }",
};
static const text fragment_texts[] = {
    NULL,
    PRECISION "uniform vec4 u[4]; uniform int n; varying vec4 v;"
              "void main() { vec4 sum[3]; sum[0] = sum[1] = sum[2] = v;"
              "for (int i = 0; i < n && i < 9; i++) sum[int(v.x)] += u[i];"
              "if (v.y < -1.0) discard; gl_FragColor = sum[n]; }",
    "uniform samplerCube s; uniform bool b;"
    "void main() { vec4 c = textureCube(s, gl_TexCoord[0].xyz, gl_Color.a);"
    "gl_FragData[0] = b ? dFdx(c) : c; gl_FragDepth = gl_FragCoord.z / c.x; }",
    PRECISION "uniform sampler2D s[2]; uniform int n; varying vec4 v; void main() {"
              "gl_FragData[n] = texture2DProj(s[n], v, v.x); gl_FragData[1] += gl_PointCoord.xyxy / v; }",
    "#extension GL_ARB_shader_texture_lod : enable\n"
    "uniform sampler2DShadow s; uniform vec4 u[4]; varying vec4 v;"
    "void main() { gl_FragColor = shadow2DGradARB(s, v.xyz, u[0].xy, u[3].xy / v.w); }",
};

static void link_shaders(void)
{
    text vertex = vertex_texts[below(ARRAY_COUNT(vertex_texts))];
    GLuint program = link_program(vertex, fragment_texts[below(ARRAY_COUNT(fragment_texts))]);
    glUseProgram(program);
    if (flag())
        glDeleteProgram(program);
}

/* The text is cut anywhere, and may be for the other stage. */
static void compile_pieces(GLuint name)
{
    const text pieces[] = {vertex_texts[below(ARRAY_COUNT(vertex_texts))], fragment_texts[1]};
    const GLint lengths[] = {flag() ? -1 : integer(), integer()};
    GLuint shader = flag() ? name : glCreateShader(ENUM(GL_VERTEX_SHADER, GL_FRAGMENT_SHADER));
    glShaderSource(shader, below(4) - 1, pieces, flag() ? lengths : NULL);
    glCompileShader(shader);
}

static void ask_about(GLuint name)
{
    GLsizei size = integer(), length;
    GLint *numbers = (GLint *)results;
    GLchar *letters = (GLchar *)results;
    GLenum type, question = GL_DELETE_STATUS + below(12);
    glGetShaderiv(name, question, numbers);
    glGetProgramiv(name, question, numbers);
    glGetObjectParameterfvARB(name, question, results);
    glGetInfoLogARB(name, size, &length, letters);
    glGetShaderSource(name, size, &length, letters);
    glGetAttachedShaders(name, size, &length, (GLuint *)results);
    (flag() ? glGetActiveUniform : glGetActiveAttrib)(name, integer() % 4, size, &length, numbers, &type,
                                                      letters);
    glGetAttribLocation(name, ANY(text, "extra", "extra[1]", "gl_Vertex", ""));
    glGetShaderPrecisionFormat(GL_VERTEX_SHADER, GL_LOW_FLOAT + below(7), numbers, numbers + 2);
    glShaderBinary(1, &name, 0, memory, size);
}

static void set_uniform(void)
{
    GLint program = 0;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    GLint location = byte() < 230
                         ? glGetUniformLocation(program, ANY(text, "u", "u[3]", "u[-1]", "u[4294967296]", "n",
                                                             "m", "m[1]", "s", "s[1]", "b"))
                         : integer();
    GLsizei count = ANY(GLsizei, 1, 1, 1, 0, -1, 4, 50);
    glUniform4fv(location, count, reals(8));
    glUniform1i(location, flag() ? below(3) : integer());
    glUniformMatrix4fv(location, count, flag(), memory);
    glUniformMatrix2x3fv(location, count, flag(), memory);
    glUniform3iv(location, MIN(count, 1), (GLint[]){integer(), integer(), integer()});
    glUniform1iv(location, count, (const GLint *)memory);
    glUniform1f(location, real());
    glGetUniformiv(program, location, (GLint *)results);
}

/* Shaders and programs take the first names, so any small number may be either. */
void change_shaders(void)
{
    GLuint name = below(8), other = below(8);
    switch (below(16)) {
    case 0:
    case 1:
    case 2: link_shaders(); break;
    case 3: glUseProgram(0); break;
    case 4: glUseProgram(name); break;
    case 5: glDeleteObjectARB(name); break;
    case 6: (flag() ? glAttachShader : glDetachShader)(name, other); break;
    case 7: glBindAttribLocation(name, below(17), "extra"); break;
    case 8: (flag() ? glLinkProgram : glValidateProgram)(name); break;
    case 9: ask_about(name); break;
    case 10: glVertexAttrib4fv(1 + below(16), reals(4)); break;
    case 11: compile_pieces(name); break;
    default: set_uniform();
    }
}
