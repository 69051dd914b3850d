#include "rig.h"

#include <fenv.h>
#include <string.h>

#define VP "!!ARBvp1.0\n"
#define FP "!!ARBfp1.0\n"

static enum program_language language_of(const char *text)
{
    return strstr(text, "!!ARBvp") ? PROGRAM_ARB_VERTEX : PROGRAM_ARB_FRAGMENT;
}

static struct program *assemble(const char *text) { return rig_assemble(language_of(text), text); }

static void what_real_programs_contain_is_accepted(UNUSED void **state)
{
    static const char *const texts[] = {
        "!!ARBfp1.0TEMP a;MOV result.color,a;END",
        "!!ARBfp1.0 OPTION ARB_precision_hint_fastest;\r\nMOV result.color, .2;\r\nEND\r\n",
        "\xef\xbb\xbf" FP "# caf\xc3\xa9\nEND and then \x01 anything",
        FP "TEMP a; TEX a, fragment.position, texture[1], RECT; TXP_SAT a, a, texture[2], 3D; END",
        FP "PARAM p[] = {program.env[0..3], {1, 2}, -3.}; RCP result.color, 0.0.x; POW result.depth, 2.x, "
           "{1e-2}.r; END",
        FP "TEMP ADDRESS, vertex, $a; SWZ $a.rga, fragment.fogcoord, -r, +0, 1, a; KIL -$a.x; END",
        VP "TEMP texture; ALIAS t = texture; ALIAS u = t; OUTPUT o = result.color.back.secondary; MOV o, +u; "
           "END",
    };
    for (size_t i = 0; i < ARRAY_COUNT(texts); i++)
        ref_drop(assemble(texts[i]));
}

static void errors_give_their_place_and_cause(UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"@", "!!ARBfp1.0"},
        {"@!!ARBfp2.0 END", "!!ARBfp1.0"},
        {FP "TEMP a;@", "END"},
        {FP "TEMP a @END", "';'"},
        {FP "@mov result.color, 1; END", "capitals"},
        {FP "@\xc2\xa0 END", "0xC2"},
        {FP "MOV result.color, @b; END", "'b' has not been declared"},
        {FP "TEMP a, @a; END", "already declared"},
        {FP "TEMP @MOV_SAT; END", "reserved"},
        {FP "TEMP a; @OPTION ARB_fog_exp; END", "before"},
        {FP "OPTION ARB_fog_exp; OPTION @ARB_fog_linear; END", "one fog"},
        {FP "TEMP a; MOV a, @result.color; END", "cannot be read"},
        {FP "MOV @fragment.color, 1; END", "cannot be written"},
        {FP "TEMP a; MOV a.@yx, 1; END", "in order"},
        {FP "TEMP a; MOV a, a.@xy; END", "one component or four"},
        {FP "TEMP a; MOV a, a.@xgba; END", "all from"},
        {FP "TEMP a; RCP a, a@; END", "scalar"},
        {FP "TEMP a; @KIL_SAT a; END", "instruction"},
        {FP "TEMP a; TEX a, a, texture[@16], 2D; END", "0 to 15"},
        {FP "TEMP a; TEX a, a, texture, 2D; TEX a, a, texture[0], @CUBE; END", "another target"},
        {FP "TEMP a; TEX a, a, texture, @SHADOW2D; END", "ARB_fragment_program_shadow"},
        {FP "PARAM a = state.@clip[0].plane; END", "one of"},
        {FP "PARAM a[] = {1, 2}; MOV result.color, a[@2]; END", "0 to 1"},
        {FP "PARAM a[@3] = {1, 2}; END", "given 2"},
        {FP "PARAM a = program.env[0@..1]; END", "range"},
        {FP "PARAM a[] = {program.env[3..@1]}; END", "range"},
        {FP "PARAM a = program.env[@99999999999999999999]; END", "0 to 255"},
        {VP "TEMP a; @SIN a, a.x; END", "not available in a vertex program"},
        {VP "TEMP a; MOV a, a.@r; END", "xyzw"},
        {VP "PARAM a = state.matrix.mvp@; END", "four vectors"},
        {VP "ATTRIB a = vertex.normal; ATTRIB b = @vertex.attrib[2]; END", "aliases"},
        {VP "OPTION ARB_position_invariant; MOV @result.position, 1; END", "invariant"},
        {VP "ADDRESS a, @b; END", "address registers"},
        {VP "ADDRESS a; PARAM p[] = {program.env[1], program.env[1]}; MOV result.color, p[@a.x]; END",
         "twice"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        rig_refuse(language_of(cases[i][0]), cases[i][0], cases[i][1]);
}

static void lines_and_columns_count_what_an_editor_shows(UNUSED void **state)
{
    struct text_error error = rig_refuse(PROGRAM_ARB_FRAGMENT, FP "# \xc3\xa9\r\n\r\n\tTEMP @1;", "name");
    assert_int_equal(error.line, 4);
    assert_int_equal(error.column, 7);
    assert_int_equal(rig_refuse(PROGRAM_ARB_FRAGMENT, "\xef\xbb\xbf!!ARBfp1.0 @;", "END").column, 12);
}

static void limits_are_exact(UNUSED void **state)
{
    static const struct {
        const char *before, *after;
        int limit;
    } cases[] = {
        {"TEMP t", ";", PROGRAM_MAX_TEMPORARIES},
        {"MOV result.color, 1; #", "\n", PROGRAM_MAX_INSTRUCTIONS},
        {"MOV result.color, ", ";", PROGRAM_MAX_PARAMETERS},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        for (int extra = 0; extra < 2; extra++) {
            text_clear();
            text_add(FP);
            for (int n = 0; n < cases[i].limit + extra; n++)
                text_add("%s%d%s", cases[i].before, n, cases[i].after);
            if (extra)
                rig_refuse(PROGRAM_ARB_FRAGMENT, text_add("END"), "too many");
            else
                ref_drop(assemble(text_add("END")));
        }
    }
}

static void every_temporary_can_live_across_a_sample(UNUSED void **state)
{
    text_clear();
    text_add(FP);
    for (int i = 0; i < PROGRAM_MAX_TEMPORARIES; i++)
        text_add("TEMP t%d; ADD t%d, fragment.color, %d;", i, i, i + 1);
    text_add("TEX t0, t0, texture, 1D;");
    for (int i = 1; i < PROGRAM_MAX_TEMPORARIES; i++)
        text_add("ADD t0, t0, t%d;", i);
    rig_set_input(VARYING_COLOR, 1, 0, 0, 0);
    rig_run_text(PROGRAM_ARB_FRAGMENT, text_add("MOV result.color, t0; END"));
    const float sum = 256.0F * 257 / 2;
    rig_expect(RESULT_COLOR, sum + 255, sum, sum, sum);
}

static void usage_counts_the_text_and_masks_count_what_is_left(UNUSED void **state)
{
    struct program *program =
        assemble(FP "OPTION ARB_fog_exp2; OPTION ARB_fragment_program_shadow; TEMP a, b, dead;"
                    "TEX a, fragment.texcoord[1], texture[3], SHADOWRECT;"
                    "TEX dead, fragment.texcoord[2], texture[4], CUBE;"
                    "MAD b, a, {1, 2}, program.local[7]; TEX a, b, texture[5], 1D;"
                    "MUL result.color.g, a, {1, 2}; END");
    struct program_usage usage = {.instructions = 5,
                                  .alu_instructions = 2,
                                  .texture_instructions = 3,
                                  .texture_indirections = 2,
                                  .temporaries = 3,
                                  .parameters = 2,
                                  .attribs = 2};
    assert_memory_equal(&program->usage, &usage, sizeof usage);
    assert_int_equal(program->fog, PROGRAM_FOG_EXP2);
    assert_int_equal(program->textures, 1 << 3 | 1 << 5);
    assert_int_equal(program->shadow_textures, 1 << 3);
    assert_int_equal(program->texture_targets[3], PROGRAM_TARGET_RECT);
    assert_int_equal(program->inputs, 1 << (VARYING_TEXCOORD0 + 1));
    assert_int_equal(program->input_masks[VARYING_TEXCOORD0 + 1], 0x7);
    assert_int_equal(program->output_masks[RESULT_COLOR], 0x2);
    assert_false(program->kills);
    ref_drop(program);
}

static void state_items_become_bindings(UNUSED void **state)
{
    static const struct {
        const char *text;
        struct program_binding binding;
    } cases[] = {
        {"material.back.shininess", {.kind = BINDING_MATERIAL, .back = true, .property = BINDING_SHININESS}},
        {"light[2].specular", {.kind = BINDING_LIGHT_COLOR, .index = 2, .property = BINDING_SPECULAR}},
        {"light[1].position", {.kind = BINDING_LIGHT_POSITION, .index = 1}},
        {"light[7].spot.direction", {.kind = BINDING_LIGHT_SPOT, .index = 7}},
        {"light[0].half", {.kind = BINDING_LIGHT_HALF}},
        {"lightmodel.ambient", {.kind = BINDING_LIGHT_MODEL_AMBIENT}},
        {"lightmodel.back.scenecolor", {.kind = BINDING_SCENE_COLOR, .back = true}},
        {"lightprod[3].front.diffuse",
         {.kind = BINDING_LIGHT_PRODUCT, .index = 3, .property = BINDING_DIFFUSE}},
        {"texgen[4].object.r", {.kind = BINDING_TEXGEN_OBJECT, .index = 4, .row = 2}},
        {"fog.params", {.kind = BINDING_FOG_PARAMS}},
        {"clip[5].plane", {.kind = BINDING_CLIP_PLANE, .index = 5}},
        {"point.attenuation", {.kind = BINDING_POINT_ATTENUATION}},
        {"matrix.mvp.transpose.row[1]", {.kind = BINDING_MATRIX_MVP, .row = 1, .transpose = true}},
        {"matrix.program[6].invtrans.row[3]",
         {.kind = BINDING_MATRIX_PROGRAM, .index = 6, .row = 3, .inverse = true, .transpose = true}},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        text_clear();
        struct program *program = assemble(text_add(VP "MOV result.color, state.%s; END", cases[i].text));
        assert_int_equal(program->constant_count, 1);
        assert_memory_equal(program->bindings, &cases[i].binding, sizeof cases[i].binding);
        ref_drop(program);
    }
}

static bool same_hash(const char *first, const char *second)
{
    struct program *a = assemble(first), *b = assemble(second);
    bool same = !memcmp(a->hash, b->hash, sizeof a->hash);
    ref_drop(a);
    ref_drop(b);
    return same;
}

static void the_optimiser_makes_equal_programs_identical(UNUSED void **state)
{
    const char *plain = FP "MUL result.color, fragment.color, 6; END";
    assert_true(same_hash(plain, FP "TEMP a, b; MUL a, 2, 3; MOV b, -fragment.color.wzyx; SIN a.x, a.x;"
                                    "MAD result.color, b.wzyx, -a.y, 0; END"));
    assert_false(same_hash(plain, FP "MUL result.color, fragment.color, 7; END"));
}

static void the_callers_rounding_mode_changes_nothing(UNUSED void **state)
{
    const char *text = FP "MUL result.color, {0.1, 0.7, 1e-3}, 0.3; END";
    struct program *usual = assemble(text);
    fesetround(FE_DOWNWARD);
    struct program *rounded = assemble(text);
    assert_int_equal(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    assert_memory_equal(usual->hash, rounded->hash, sizeof usual->hash);
    ref_drop(usual);
    ref_drop(rounded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_real_programs_contain_is_accepted),
        cmocka_unit_test(errors_give_their_place_and_cause),
        cmocka_unit_test(lines_and_columns_count_what_an_editor_shows),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(every_temporary_can_live_across_a_sample),
        cmocka_unit_test(usage_counts_the_text_and_masks_count_what_is_left),
        cmocka_unit_test(state_items_become_bindings),
        cmocka_unit_test(the_optimiser_makes_equal_programs_identical),
        cmocka_unit_test(the_callers_rounding_mode_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
