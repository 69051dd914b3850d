/* Random ARB programs, in the shapes that real ones have: direct and dependent reads, and some arithmetic. */
#include "text.h"

static void load(GLenum target, struct text *text)
{
    add(text, "END");
    glProgramStringARB(target, GL_PROGRAM_FORMAT_ASCII_ARB, text->length, text->bytes);
    float values[4];
    random_floats(values, 4, 0, 1);
    glProgramLocalParameter4fvARB(target, 0, values);
}

static void load_vertex_program(void)
{
    struct text text = {0};
    add(&text, "!!ARBvp1.0 TEMP p, l; MOV p, vertex.position;\n");
    if (one_in(2))
        add(&text, "MUL l, vertex.normal, program.local[0]; MAD p.xyz, l, 0.1, p;\n");
    for (int row = 0; row < 4; row++)
        add(&text, "DP4 result.position.%c, state.matrix.mvp.row[%d], p;\n", "xyzw"[row], row);
    add(&text, "DP3 l, vertex.normal, program.local[0]; MOV l.w, 7;\n");
    add(&text, "%s\n", PICK_TEXT("LIT l, l;", "EX2 l, l.x;", "ABS l, l;", "FRC l, l;"));
    add(&text, "MAD result.color, l, 0.3, vertex.color; MOV result.color.secondary, vertex.color.secondary;\n"
               "ABS result.fogcoord, p.z;\n");
    for (int unit = 0; unit < SCENE_UNITS; unit++)
        for (int row = 0; row < 4; row++)
            add(&text, "DP4 result.texcoord[%d].%c, state.matrix.texture[%d].row[%d], vertex.texcoord[%d];\n",
                unit, "xyzw"[row], unit, row, unit);
    load(GL_VERTEX_PROGRAM_ARB, &text);
}

/* Leaves the sample in `t`. */
static bool add_sample(struct text *text, int unit)
{
    static const char *const names[SCENE_TARGETS] = {"1D", "3D", "CUBE", "2D", "RECT"};
    glActiveTexture(GL_TEXTURE0 + unit);
    int k = 0;
    while (k < SCENE_TARGETS && !glIsEnabled(scene_targets[k]))
        k++;
    if (k == SCENE_TARGETS)
        return false;
    GLint mode;
    glGetTexParameteriv(scene_targets[k], GL_TEXTURE_COMPARE_MODE, &mode);
    const char *opcode = PICK_TEXT("TEX", "TEX", "TXP", "TXB"), *shadow = mode == GL_NONE ? "" : "SHADOW";
    if (one_in(2))
        add(text, "%s t, fragment.texcoord[%d], texture[%d], %s%s;\n", opcode, unit, unit, shadow, names[k]);
    else
        add(text, "MAD t, c, 0.3, fragment.texcoord[%d]; %s t, t, texture[%d], %s%s;\n", unit, opcode, unit,
            shadow, names[k]);
    return true;
}

static void load_fragment_program(void)
{
    struct text text = {0};
    add(&text, "!!ARBfp1.0 OPTION ARB_fragment_program_shadow; %s TEMP c, t; MOV c, fragment.color;\n",
        PICK_TEXT("", "", "", "OPTION ARB_fog_linear;", "OPTION ARB_fog_exp2;"));
    for (int unit = 0; unit < SCENE_UNITS; unit++) {
        if (!add_sample(&text, unit))
            add(&text, "ABS t, fragment.texcoord[%d];\n", unit);
        add(&text, "%s\n",
            PICK_TEXT("MUL c, c, t;", "MOV c, t;", "LRP c, program.local[0], c, t;", "MAD_SAT c, c, t, 0.2;",
                      "DP3_SAT c.xyz, c, t;", "POW c.x, t.x, c.y;", "SIN c.y, t.z;", "MAX c, c, t.wzyx;"));
    }
    if (one_in(5))
        add(&text, "SUB t, c, 0.15; KIL t;\n");
    if (one_in(8))
        add(&text, "MAD result.depth.z, c.x, 0.1, fragment.position.z;\n");
    add(&text, "MOV result.color, c;\n");
    load(GL_FRAGMENT_PROGRAM_ARB, &text);
}

void scene_set_programs(void)
{
    set_enabled(GL_VERTEX_PROGRAM_ARB, one_in(2));
    set_enabled(GL_FRAGMENT_PROGRAM_ARB, !one_in(4));
    load_vertex_program();
    load_fragment_program();
}
