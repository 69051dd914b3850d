#include "glsl/checks.h"

/* After `prelude`, the expression has the value. */
static void expect_after(const char *prelude, const char *expression, float value)
{
    expect_text(text_start("%s\nvoid main() { gl_FragColor = vec4(%s); }", prelude, expression), value, value,
                value, value);
}

static void macros_expand_as_in_c(UNUSED void **state)
{
    expect_after("#define A 1 + 2", "A * 3", 7);
    expect_after("#define F(x, y) ((x) * (y))", "F(F(1, 2), (3, 4))", 8);
    expect_after("#define F() 3\n#define G F", "G()", 3);
    expect_after("#define F(x) x\nconst int F = 5;", "F + F(1)", 6);
    expect_after("const int A = 2;\n#define A A * B\n#define B (A + 1)", "A", 6);
    expect_after("#define F(x) x + 1\n#define CALL(f, x) f(x)", "CALL(F, 2)", 3);
    expect_after("#define F(x, y) x y 2", "F(, -)", -2);
    expect_after("#define F(x) x", "F(\n1\n+\n2\n)", 3);
    expect_after("#define N (1)\n#undef N\n#define N (2)\n#define N  (2)", "N", 2);
    expect_after("#define MINUS -", "1 -MINUS 1", 2);
    expect_after("#define JOIN(a, b) a ## b\n#define X 7\nconst int X1 = 3;",
                 "JOIN(X, 1) + JOIN(, X) + JOIN(1, 0)", 20);
    expect_after("#define LONG 1 + \\\n 2", "LONG + __LINE__", 6);
}

static void conditions_choose_groups(UNUSED void **state)
{
    static const char *const truths[] = {
        "1 + 2 * 3 == 7",
        "(1 << 4 | 1) == 0x11 && 010 == 8",
        "-7 / 2 == -3 && 7 % 4 == 3",
        "~0 == -1 && !0",
        "1 || 1 / 0",
        "defined A && defined(A) && !defined B",
        "A == 2",
        "!B",
        "IS_DEFINED",
        "__VERSION__ == 110",
        "GL_ARB_texture_rectangle",
        "!defined GL_ES",
        "2 > 1 == 1",
    };
    for (size_t i = 0; i < ARRAY_COUNT(truths); i++)
        accept_text(text_start("#define A 2\n#define IS_DEFINED defined(A)\n#if %s\nvoid main() {}\n#endif",
                               truths[i]));
    expect_after("#if 0\n#if 1 ' \"\n#else\n#nonsense\n#endif\n#elif 1\n#define A 1\n#elif 1 / "
                 "0\n#else\n#error\n#endif",
                 "A", 1);
    expect_after("#ifndef A\n  #  define A 4 /* a\ncomment */ + 1 // another\n#endif", "A", 5);
    accept_text("#version 100\n#if GL_ES && GL_FRAGMENT_PRECISION_HIGH && GL_OES_standard_derivatives\nvoid "
                "main() {}\n#endif");
}

static void lines_are_counted(UNUSED void **state)
{
    expect_after("#line 40 3", "__LINE__ + __FILE__", 44);
    expect_after("#version 100\n#line 40", "__LINE__", 40);
    refuse_text("#line 9 2\n  oops", "2:10(3): error: ");
    refuse_text("/* one\ntwo */ float a; \\\n float b; @oops", "expected a type");
    refuse_text("#define BAD 1.0 * 1\nfloat a = @BAD;", "cannot take float and int");
}

static void text_may_be_saved_in_any_way(UNUSED void **state)
{
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < ARRAY_COUNT(endings); i++) {
        const char *end = endings[i];
        expect_text(text_start("\xef\xbb\xbf// caf\xc3\xa9%s#version 120%s#define A \\%s 1%svoid main() { "
                               "gl_FragColor = vec4(A, __LINE__, 0, 0); }",
                               end, end, end, end),
                    1, 5, 0, 0);
    }
    refuse_text("\xff\xfev", "save it as UTF-8");
    refuse_text("float @\xc2\xa0x;", "the byte 0xc2");
}

static void extensions_are_switched(UNUSED void **state)
{
    const char *uses = "uniform sampler2D s; void main() { gl_FragColor = texture2DLod(s, vec2(0.0), 1.0); }";
    refuse_text(uses, "no function texture2DLod");
    accept_text(text_start("#extension GL_ARB_shader_texture_lod : enable\n%s", uses));
    refuse_text(
        text_start("#extension GL_ARB_shader_texture_lod : enable\n#extension all : disable\n%s", uses),
        "no function");
    refuse_text("#version 100\nvoid main() { gl_FragColor = vec4(dFdx(1.0)); }", "no function dFdx");
    accept_text(
        "#version 100\n#extension GL_EXT_frag_depth : require\nvoid main() { gl_FragDepthEXT = 0.5; }");

    const char *text = "#extension GL_made_up : enable\n";
    struct glsl_shader *shader = glsl_compile(GLSL_API_DESKTOP, PROGRAM_VERTEX, text, strlen(text));
    assert_true(shader->compiled);
    assert_string_equal(shader->log, "0:1(2): warning: the extension GL_made_up is not supported\n");
    ref_drop(shader);
}

static void faults_are_named(UNUSED void **state)
{
    static const char *const faults[][2] = {
        {"#@error stop, now", "#error stop, now"},
        {"#@include <a>", "no directive #include"},
        {"#@if 1\n", "has no #endif"},
        {"#@endif", "has no #if"},
        {"#if 1\n#else\n#@elif 1\n#endif", "after #else"},
        {"#if 1 @/ 0\n#endif", "division by zero"},
        {"#if 1 @2\n#endif", "the end of the directive"},
        {"#version 100\n#if @A\n#endif", "'A' is not defined"},
        {"#define A 1\n#@define A 2", "defined differently"},
        {"#@define GL_MINE", "reserved"},
        {"#@undef __LINE__", "built in"},
        {"#define F(a, @a)", "two parameters"},
        {"#define F(a) @#a", "no strings"},
        {"#define F(a) a\n@F(1, 2)", "takes 1 arguments, not 2"},
        {"#define F(a) a\n@F(1", "have no end"},
        {"#define F(a) a ## +\n@F(1)", "not one token"},
        {"float a;\n#@version 110", "must come before"},
        {"#@version 330 core", "'330' is not supported"},
        {"float a;\n#@extension all : warn", "before any declaration"},
        {"#@extension GL_made_up : require", "not supported"},
        {"void main() {\n#@pragma optimize(off)\n}", "outside functions"},
        {"@/* never closed", "no end"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(faults); i++)
        refuse_text(faults[i][0], faults[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_expand_as_in_c),   cmocka_unit_test(conditions_choose_groups),
        cmocka_unit_test(lines_are_counted),       cmocka_unit_test(text_may_be_saved_in_any_way),
        cmocka_unit_test(extensions_are_switched), cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
