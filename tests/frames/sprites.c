/* The step that draws a rectangle as 2D programs do: with a texture at its own size, or one of one colour. */
#include "frames/frames.h"

enum { SPRITE_TEXTURE = 32, MOST_SIDE = 48 };

static void define_sprite(const struct step *step, int width, int height, bool solid)
{
    static uint32_t texels[MOST_SIDE * MOST_SIDE];
    const uint32_t color = random_bits();
    for (int i = 0; i < width * height; i++)
        texels[i] = solid ? color : random_bits();
    if (step->variant)
        texels[step->variant == 1 ? 0 : width * height - 1] ^= 0x80808080;
    const GLint wrap = (GLint)PICK(GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP_TO_BORDER);
    glBindTexture(GL_TEXTURE_2D, SPRITE_TEXTURE);
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, GL_TRUE);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)PICK(GL_RGBA8, GL_RGBA8, GL_RGB8, GL_LUMINANCE8, GL_SRGB8), width,
                 height, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, one_in(4) ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                    (GLint)PICK(GL_NEAREST, GL_LINEAR, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY, one_in(5) ? 4 : 1);
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_LOD_BIAS, one_in(8) ? 0.6F : 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap);
}

/* Its taps are affine, but for the last. */
static GLuint use_blur(int width, int height)
{
    const GLuint program = use_program(
        NULL, "uniform sampler2D image; uniform vec2 step;"
              "void main() { vec2 at = gl_TexCoord[0].xy;"
              "  gl_FragColor = (texture2D(image, at + step) + texture2D(image, at - 2.0 * step) +"
              "                  texture2D(image, at * at)) / 3.0; }");
    const float reach = PICK(1, 2, 5) / 2.0F;
    glUniform2f(glGetUniformLocation(program, "step"), reach / (float)width,
                one_in(2) ? 0 : reach / (float)height);
    return program;
}

void step_sprite(const struct step *step)
{
    const bool solid = one_in(3);
    const int width = random_int(1, solid ? 16 : MOST_SIDE), height = random_int(1, solid ? 16 : MOST_SIDE);
    const float scale = solid && one_in(2) ? 3.3F : 1, up = one_in(2) ? 1 : -1;
    const float shift[2] = {one_in(2) ? 0 : random_float(-3, 3), one_in(2) ? 0 : random_float(-3, 3)};
    const int x = random_int(0, 60) + step->shift, y = random_int(0, 60);
    glPushAttrib(GL_ENABLE_BIT | GL_CURRENT_BIT);
    glEnable(GL_TEXTURE_2D);
    glDisable(GL_DEPTH_TEST);
    define_sprite(step, width, height, solid);
    const GLuint program = one_in(3) ? use_blur(width, height) : 0;
    glMatrixMode(GL_PROJECTION);
    glOrtho(0, world.sizes[world.target][0], 0, world.sizes[world.target][1], -1, 1);
    glColor4f(1, 1, 0.9F, 1);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        const float right = (float)(corner & 1), top = (float)(corner >> 1);
        glTexCoord2f(right + shift[0] / (float)width, 0.5F + up * (top - 0.5F) + shift[1] / (float)height);
        glVertex2f((float)x + right * scale * (float)width, (float)y + top * scale * (float)height);
    }
    glEnd();
    glPopAttrib();
    look_reset();
    glDeleteProgram(program);
}
