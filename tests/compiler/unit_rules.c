/* The rules that the assembler checks. unit_values.c has those about results. */
#include "unit_text.h"

static struct program_usage accept(const char *text)
{
    struct program *program = rig_assemble(PROGRAM_VERTEX_UNIT, unit_lines(text));
    struct program_usage usage = program->usage;
    ref_drop(program);
    return usage;
}

static void refuse(const char *text, const char *reason)
{
    rig_refuse(PROGRAM_VERTEX_UNIT, unit_lines(text), reason);
}

static void judge(bool good, const char *text, const char *reason)
{
    if (good)
        accept(text);
    else
        refuse(text, reason);
}

#define TEXTURE_MAP "#pragma output_map(texture0, o1.xy);"

static void each_rule_accepts_and_refuses(UNUSED void **state)
{
    static const struct {
        const char *rule, *good, *bad;
    } cases[] = {
        {"R1:", "before: nop; ret;" PROGRAM("call before"), "@start: mov o0, v0; end; ret"},
        {"R1:", PROGRAM("nop"), "@nop;" PROGRAM("nop")},
        {"R1:", PROGRAM("nop"), "@main:;" FINISH},
        {"R2:", MAIN("mov o0, v0; halt"), "main: mov o0, v0; @endmain:"},
        {"R2:", MAIN("ifb b0; mov o0, v0; end; else; mov o0, v1; end; endif"),
         "main: ifb b0; mov o0, v0; end; endif; @endmain:"},
        {"R3:", TEXTURE_MAP MAIN("mov o1, v1; end"), TEXTURE_MAP MAIN("mov o1.xy, v1; @end")},
        {"R4:", MAIN("mov o0, v0; nop; end"), MAIN("mov o0, v0; @mov r0, v0; end")},
        {"R4:", MAIN("ifb b0; mov o0, v0; else; mov o0, v1; endif; end"),
         MAIN("mov o0, v0; @ifb b0; nop; endif; end")},
        {"R4:", MAIN("call s; end") "s: mov o0, v0; ret", MAIN("mov o0, v0; call s; end") "s: @nop; ret"},
        {"R5:", MAIN("mov o0.xy, v0; mov o0.zw, v0; end"), MAIN("mov o0, v0; @mov o0.w, c0; end")},
        {"R5:", "defi i0, 0, 0, 1;" MAIN("loop i0; mov o0, v0; endloop; end"),
         "defi i0, 1, 0, 1;" MAIN("@loop i0; mov o0, v0; endloop; end")},
        {"R5:", MAIN("callb b0, s; call s; end") "s: mov o0, v0; ret",
         MAIN("call s; @call s; end") "s: mov o0, v0; ret"},
        {"R6:", MAIN("mov r0.x, v5; mov o0, c0; end"), MAIN("mov o0, c0; @end")},
        {"R13:", PROGRAM("ifb b0; nop; else; nop; endif"),
         PROGRAM("ifb b0; nop; else; nop; @else; nop; endif")},
        {"R13:", PROGRAM("ifc 0, 1, 3; nop; endif"), PROGRAM("@ifc 0, 1, 3; nop")},
        {"R13:", PROGRAM("nop"), PROGRAM("@endif")},
        {"R14:", PROGRAM("callc 1, 1, 0, s") "s: nop; ret", PROGRAM("callc 1, 1, 0, s") "@s: nop"},
        {"R14:", PROGRAM("jpb b0, true, s; s: nop"), PROGRAM("call @s; s: nop")},
        {"R14:", PROGRAM("call s") "s: nop; ret; nop; ends:", PROGRAM("call s") "s: nop; ret; @endt:"},
        {"R14:",
         "s: mov r8[1], r0[2]; ends:; def c0, 1, 2, 3, 4; t: nop; ret; endt:;" PROGRAM("call s; call t"),
         "@s: nop; endt:;" PROGRAM("call s")},
        {"R13:", "s: ifb b0; nop; endif; nop; ends:;" PROGRAM("call s"),
         "s: @ifb b0; nop; ends:;" PROGRAM("call s")},
        {"R21:", PROGRAM("call s") "s: jpb b0, true, ends; nop; ends: nop; ret",
         PROGRAM("call s") "s: jpb b0, true, @ends; nop; ends:"},
        {"same kind", "#pragma bind_symbol(m, c4, c7);" PROGRAM("nop"),
         "#pragma bind_symbol(m, c4@, i0);" PROGRAM("nop")},
        {"second value", "def c4[1], 1, 2, 3, 4; def c4, 1, 2, 3, 4;" PROGRAM("nop"),
         "def c4[1], 1, 2, 3, 4; def @c5, 1, 2, 3, 4;" PROGRAM("nop")},
        {"already mapped", "#pragma output_map(view, o1);" MAIN("mov o1, v1; end"),
         TEXTURE_MAP "#pragma output_map(@texcoord0, o2);" PROGRAM("nop")},
        {"never ends", "/* a; b */" PROGRAM("nop /* c */"), PROGRAM("nop") "@/* a"},
        {"cpp -P", PROGRAM("nop"), "#@include <a.h>;" PROGRAM("nop")},
        {"R15:", PROGRAM("loop i0; nop; endloop"), PROGRAM("@loop i0; nop")},
        {"R15:", PROGRAM("loop i0; ifb b0; nop; endif; nop; endloop"),
         PROGRAM("loop i0; ifb b0; nop; @endloop; endif")},
        {"R16:", PROGRAM("loop i0; jpb b0, false, a; nop; a: nop; endloop"),
         PROGRAM("loop i0; jpb b0, false, @a; nop; endloop; a:")},
        {"R16:", PROGRAM("jpc 1, 1, 1, a; ifb b0; nop; endif; a:"),
         PROGRAM("jpc 1, 1, 1, @a; ifb b0; a: nop; endif")},
        {"R16:", PROGRAM("ifb b0; a: jpb b1, true, a; nop; endif"),
         PROGRAM("ifb b0; jpb b1, true, @a; nop; else; a: nop; endif")},
        {"R17:", "s: ifb b0; nop; endif; nop; ret;" PROGRAM(""), "s: ifb b0; nop; @ret; endif;" PROGRAM("")},
        {"R18:", "s: call t; nop; ret; t: nop; ret;" PROGRAM(""),
         "s: @call t; ret; t: nop; ret;" PROGRAM("")},
        {"R19:", PROGRAM("jpb b0, true, main"), "s: nop; ret;" PROGRAM("jpb b0, true, @s")},
        {"R20:", "s: jpb b0, true, s; nop; ret;" PROGRAM(""),
         "s: jpb b0, true, @main; nop; ret;" PROGRAM("")},
        {"R21:", "s: jpb b0, true, a; nop; a: nop; ret;" PROGRAM(""),
         "s: jpb b0, true, @a; nop; a: ret;" PROGRAM("")},
        {"R22:", PROGRAM("add r0, c0, r0"), PROGRAM("add r0, c0, @c0")},
        {"R22:", PROGRAM("mad r0, c0, v0, r1"), PROGRAM("mad r0, c0, v0, @c1[aL]")},
        {"R23:", PROGRAM("add r0, v0, v0"), PROGRAM("add r0, v0, @v1")},
        {"R22:", PROGRAM("sub r0, c0, r1"), PROGRAM("sub r0, c0, @c1")},
        {"R22:", PROGRAM("abs r0, v0"), PROGRAM("abs r0, @c0")},
        {"R22:", PROGRAM("lrp r0, v0, c0, r1"), PROGRAM("m4x4 r0, c4, @c0")},
        {"H1:", "s: nop; ret;" PROGRAM("call s"), "s: call t; nop; ret; t: @call s; nop; ret;" PROGRAM("")},
        {"H2:", PROGRAM("loop i0; breakc 1, 1, 2; nop; endloop"), PROGRAM("@breakc 1, 1, 2")},
        {"H2:", PROGRAM("ifb b0; loop i0; breakc 1, 1, 2; nop; endloop; nop; endif"),
         PROGRAM("loop i0; ifb b0; @breakc 1, 1, 2")},
        {"H3:", PROGRAM("mova a0.x, v0; nop; mova a0.y, v0"), PROGRAM("mova a0.x, v0; @mova a0.y, v0")},
        {"H3:", PROGRAM("ifb b0; mova a0.x, v0; else; mova a0.x, v1; endif"),
         PROGRAM("loop i0; @mova a0.xy, v0; endloop")},
        {"H4:", PROGRAM("ifb b0; nop; endif"), PROGRAM("ifb b0; @endif")},
        {"H4:", PROGRAM("loop i0; call s; nop; endloop") "s: nop; ret",
         PROGRAM("loop i0; @call s; endloop") "s: nop; ret"},
        {"H4:", PROGRAM("loop i0; loop i1; nop; endloop; nop; endloop"),
         PROGRAM("loop i0; loop i1; nop; @endloop; endloop")},
        {"0 to 5", PROGRAM("cmp 0, 5, v0, r0"), PROGRAM("cmp 0, @6, v0, r0")},
        {"the last is c95", PROGRAM("mov r15, c95"), PROGRAM("mov r15, @c96")},
        {"past the last", PROGRAM("m4x4 r0, v0, c92"), PROGRAM("m4x4 r0, v0, @c93")},
        {"overwrite r0", PROGRAM("frc r0, r1"), PROGRAM("frc r0, @r0")},
        {"overwrite r1", PROGRAM("m3x3 r0, v0, r0"), PROGRAM("m3x3 r1, v0, @r0")},
        {"reads its destination", PROGRAM("pow r0, r0, r1"), PROGRAM("pow @o1, r0, r1")},
        {"must be .xyz", PROGRAM("m4x3 r0.xyz, v0, c0"), PROGRAM("m4x3 @r0.xy, v0, c0")},
        {"to read", PROGRAM("mov r0, v0"), PROGRAM("mov r0, @o0")},
        {"indexed", PROGRAM("mov r0, c1[a0.y - 1]"), PROGRAM("mov r0, r1@[aL]")},
        {"itself", "#define a b;#define b r0;" PROGRAM("mov a, v0"), "#define a a;" PROGRAM("mov @a, v0")},
        {"second value", "def c3, 1, 2, 3, 4;" PROGRAM(""),
         "#pragma bind(c0, state.matrix.mvp);def @c3, 1, 2, 3, 4"},
        {"no label", PROGRAM("x: nop"), PROGRAM("call @x")},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        accept(cases[i].good);
        refuse(cases[i].bad, cases[i].rule);
    }
}

static const char *repeated(const char *before, int count, const char *piece, const char *after)
{
    text_clear();
    text_add("%s", before);
    text_repeat(count, piece);
    return text_add("%s", after);
}

static void steps_are_limited(UNUSED void **state)
{
    const char *start = "def c0, 1, 2, 3, 4; defi i0, 0, 0, 0; defb b0, true; main:;",
               *end = FINISH ";endmain:";
    assert_int_equal(accept(repeated(start, 510, "nop;", end)).instructions, 512);
    refuse(repeated(start, 511, "nop;", end), "R7:");
    /* R8 and R24 */
    assert_int_equal(
        accept("s: nop; ret;" PROGRAM("ifb b0; nop; else; nop; endif; loop i0; nop; endloop")).instructions,
        8);
    assert_int_equal(
        accept(PROGRAM("m4x4 r0, v0, c0; nrm r1, r0; lrp r2, r0, r1, r3; sub r0, r0, r1")).instructions, 12);

    for (int steps = 255; steps <= 256; steps++) {
        judge(steps == 255, repeated(PROGRAM("") "s:", steps, "nop;", "ret"), "H5:");
        judge(steps == 255, repeated("main: ifb b0; nop; else;", steps, "nop;", "endif;" FINISH ";endmain:"),
              "H5:");
    }
}

static void nesting_is_limited(UNUSED void **state)
{
    for (int extra = 0; extra < 2; extra++) {
        repeated("main:;", 8 + extra, "ifb b0;", "");
        text_repeat(8 + extra, "nop; endif;");
        judge(!extra, text_add(FINISH ";endmain:"), "H1:");

        repeated("s: loop i0; nop; endloop; nop; ret; main:;", 3 + extra, "loop i0;", "call s;");
        text_repeat(3 + extra, "nop; endloop;");
        judge(!extra, text_add(FINISH ";endmain:"), "H1:");

        text_clear();
        for (int i = 1; i < 4 + extra; i++)
            text_add("s%d: call s%d; nop; ret;", i, i + 1);
        judge(!extra, text_add("s%d: nop; ret;" PROGRAM("call s1"), 4 + extra), "H1:");
    }
}

/* The last instruction shares the first one's pattern. */
static const char *with_patterns(const char *instruction, int count)
{
    text_clear();
    text_add("main:;");
    for (int i = 0; i < count; i++)
        text_add("%s.%c%c%c%c;", instruction, "xyzw"[i & 3], "xyzw"[i >> 2 & 3], "xyzw"[i >> 4 & 3],
                 "xyzw"[i >> 6]);
    return text_add(FINISH ";endmain:");
}

static void patterns_are_limited(UNUSED void **state)
{
    assert_int_equal(accept(with_patterns("add r0, r1, r2", 128)).patterns, 128);
    struct text_error error =
        rig_refuse(PROGRAM_VERTEX_UNIT, unit_lines(with_patterns("add r0, r1, r2", 129)), "R9:");
    assert_int_equal(error.line, 130);
    assert_int_equal(accept(with_patterns("mad r0, r1, r2, r3", 32)).mad_patterns, 32);
    refuse(with_patterns("mad r0, r1, r2, r3", 33), "R10:");
}

static void patterns_are_counted_exactly(UNUSED void **state)
{
    /* Each program ends in a write whose pattern it already has. */
    static const struct {
        const char *body;
        int patterns, mad_patterns;
    } cases[] = {
        /* R11 and R12 */
        {"add r0, r1.xy, -r2.zw; add r2, r0.x, r3; mul r3, r2.xy, -r3.zw; add r4, r2.xxxx, r5.xyzw; mov o0, "
         "v0.x",
         2, 0},
        {"add r0, r1.xy, -r2.zw; mul r2.xy, r0.x, c2.y; mad r3, r2.xy, -r3.zw, r1.w; cmp 0, 1, r1.x, c0.y; "
         "mov o0, v0.xy",
         2, 1},
        {"mov r0.xy, r1; cmp 0, 0, r1, r2; add r0.xy, r1, r2.x; add r0, r1, r2; mov o0, v0", 2, 0},
        {"mad r0, r1, r2, r3; mad r0, r1, r2, -r3; add r0, r1, r2; mov o0, v0", 2, 2},
        {"mov r0.x, r1; cmp 0, 0, r1, r2.x; mov o1.y, v1", 2, 0},
        {"m4x4 o0, v0, c0; mov o1, v1", 5, 0},
        {"add r0.x, r1.x, r2.x; add o1.x, v1.xy, r2.x", 2, 0},
        {"cmp 0, 0, r1, r2.x; cmp 0, 0, r1, r2.y; cmp 0, 0, r1, r2.x; mova a0.x, r1; mov o0, v0", 2, 0},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        text_clear();
        struct program_usage usage = accept(text_add(MAIN("%s; end"), cases[i].body));
        assert_int_equal(usage.patterns, cases[i].patterns);
        assert_int_equal(usage.mad_patterns, cases[i].mad_patterns);
    }
}

static void other_spellings_assemble_alike(UNUSED void **state)
{
    static const char *const texts[] = {
        "#pragma output_map(position, o1)\nmain:\nadd o1, -v0.xy, c8[a0.x+2]\nend\nendmain:\n",
        "\xef\xbb\xbf#pragma output_map(position,o1)\r\n\r\nmain:\r\n\tadd\to1,-v0.xyyy,c10[a0.x] // "
        "\xc3\xa9\r\nhalt\r\nendmain:",
        "#PRAGMA OUTPUT_MAP(POSITION, O1)\rMAIN: ADD O1.XYZW, -V0.XY, C8[A0.X + 2]\rEND\rENDMAIN:\r",
        "#define POSITION v0\n#define OUT o1\n#define BONE c8\n#define ROW 2\n#define INDEX a0.x\n"
        "#pragma output_map(position, OUT)\nmain:\nadd out, -POSITION.xy, BONE[INDEX + ROW]\nend\nendmain:\n",
    };
    struct program *plain = rig_assemble(PROGRAM_VERTEX_UNIT, texts[0]);
    for (size_t i = 1; i < ARRAY_COUNT(texts); i++) {
        struct program *other = rig_assemble(PROGRAM_VERTEX_UNIT, texts[i]);
        assert_memory_equal(plain->hash, other->hash, sizeof plain->hash);
        ref_drop(other);
    }
    ref_drop(plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_accepts_and_refuses),
        cmocka_unit_test(steps_are_limited),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(patterns_are_limited),
        cmocka_unit_test(patterns_are_counted_exactly),
        cmocka_unit_test(other_spellings_assemble_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
