/* What each version of the language takes and refuses. */
#include "glsl/checks.h"

enum { V110 = 1, V120 = 2, ES = 4, DESKTOP = V110 | V120, ALL = DESKTOP | ES };

/* A text, the versions that take it, and what the others say. */
static const struct rule {
    const char *text;
    unsigned versions;
    const char *reason;
} rules[] = {
    {"void main() { float a = @1; }", V120, "must be float, not int"},
    {"void main() { vec2 a = vec2(1.0) @* 2; }", V120, "cannot take vec2 and int"},
    {"void main() { int a = @1.0; }", 0, "must be int, not float"},
    {"void main() { float a = @pow(1, 2); }", V120, "no function pow(int, int)"},
    {"void main() { int a = max(1, @abs(2)); }", DESKTOP, "no function"},
    {"void main() { int a = 1 @% 2; }", 0, "reserved"},
    {"void main() { float a = @1.0.0; }", 0, "not a number"},
    {"void main() { float a = 1.0f + .5e+1 + 2. + 1e3 + float(0xe+1); }", ALL, NULL},
    {"void main() { float @class; }", 0, "reserved word"},
    {"void main() { float centroid; }", V110 | ES, "expected a name"},
    {"void main() { float lowp; }", V110, "lowp"},
    {"void main() { float @gl_mine; }", 0, "reserved"},
    {"void main() { const float a = @sin(1.0); }", V120 | ES, "constant expression"},
    {"uniform int n; float a[@n]; void main() {}", 0, "constant int"},
    {"void main() { float a[2]; a[@2] = 1.0; }", 0, "out of range"},
    {"void main() { float a[2], b[2]; @a = b; }", V120, "cannot be assigned"},
    {"void main() { float a[]; a[3] = 1.0; float a[4]; }", DESKTOP, "needs a size"},
    {"void main() { float a[2]; int n = a.@length(); }", V120, "needs GLSL 1.20"},
    {"void main() { mat3 a = mat3(@mat4(1.0)); }", V120 | ES, "needs GLSL 1.20"},
    {"void main() { vec2 a = vec2(1.0, 2.0, @3.0); }", 0, "all its components"},
    {"void main() { vec3 a = @vec3(1.0, 2.0); }", 0, "needs 3 components"},
    {"void main() { vec2 a; a.@xx = a; }", 0, "repeats a component"},
    {"void main() { vec2 a; a.@xg; }", 0, "does not name components"},
    {"void main() { vec3 a; mat2 m; a @* m; }", 0, "cannot take vec3 and mat2"},
    {"void main() { float a; a @*= vec2(1.0); }", 0, "cannot take float and vec2"},
    {"void main() { if (@1) ; }", 0, "must be bool"},
    {"void main() { while (bool more = false) more; }", ALL, NULL},
    {"void main() { for (int i = 0; i < 2; i++) ; @i; }", 0, "not declared"},
    {"void main() { @break; }", 0, "outside any loop"},
    {"uniform float a; void main() { @a++; }", 0, "is a uniform"},
    {"varying float a; void main() { @a = 1.0; }", 0, "is an input"},
    {"varying int @a; void main() {}", 0, "a varying must be"},
    {"@attribute float a; void main() {}", 0, "only a vertex shader"},
    {"uniform float a = @1.0; void main() {}", V120, "needs GLSL 1.20"},
    {"uniform float a; float b = @a; void main() {}", DESKTOP, "constant expression"},
    {"void main() { sampler2D @s; }", 0, "must be a uniform"},
    {"struct a { @struct b { int i; } c; }; void main() {}", V110, "inside another"},
    {"struct a { int i; float @i; }; void main() {}", 0, "two fields"},
    {"struct a { int i; }; void main() { a a = a(1); a.i++; }", ALL, NULL},
    {"float f; void @f() {} void main() {}", V110, "already declared"},
    {"void main() { void @f(); }", V110, "inside another"},
    {"float sin(int a) { return 0.0; } void main() { @sin(1.0); }", ES, "no function sin(float)"},
    {"float @sin(float a) { return a; } void main() {}", DESKTOP, "built-in function"},
    {"void f(in float a); void @f(out float a) {} void main() {}", 0, "other qualifiers"},
    {"void f(out float a) {} void main() { f(@1.0); }", 0, "constant cannot be written"},
    {"void f(float a, int b) {} void f(int a, float b) {} void main() { @f(1, 1); }", 0, "f"},
    {"float f() { @return 1; } void main() {}", 0, "returns float, not int"},
    {"int @main() { return 0; }", 0, "void main()"},
    {"void f() {}; void main(void) { f(void); }", ALL, NULL},
    {"void main() { gl_FragColor = vec4(0.0); gl_FragData[0] = vec4(0.0); }", 0, "both"},
    {"void main() { gl_FragColor = @gl_Color; }", DESKTOP, "not declared"},
    {"float f(gl_DepthRangeParameters r) { return r.far; } void main() { f(gl_DepthRange); }", ALL, NULL},
};

static void each_version_has_its_rules(UNUSED void **state)
{
    static const char *const headers[] = {"#version 110", "#version 120",
                                          "#version 100\nprecision mediump float;"};
    for (const struct rule *rule = rules; rule < rules + ARRAY_COUNT(rules); rule++) {
        for (size_t version = 0; version < ARRAY_COUNT(headers); version++) {
            size_t mark = strcspn(rule->text, "@");
            if (rule->versions >> version & 1)
                accept_text(text_start("%s\n%.*s%s", headers[version], (int)mark, rule->text,
                                       rule->text + mark + !!rule->text[mark]));
            else
                refuse_text(text_start("%s\n%s", headers[version], rule->text), rule->reason);
        }
    }
}

static void es_needs_a_precision_for_floats(UNUSED void **state)
{
    refuse_text("#version 100\n@vec2 a;", "needs a precision");
    refuse_text("#version 100\nvoid f() { precision lowp float; }\n@float a;", "needs a precision");
    refuse_text("#version 100\n@lowp bool a;", "takes no precision");
    accept_text("#version 100\nint a; highp float b; void main() {}");
    accept_text("[vertex]#version 100\nfloat a; void main() {}");
}

static void an_es_context_takes_only_es(UNUSED void **state)
{
    struct glsl_link_request request = {.api = GLSL_API_ES};
    ref_drop(link_with(request, "[vertex] void main() {} [fragment] lowp float a; void main() {}"));
    struct glsl_shader *shader = glsl_compile(GLSL_API_ES, PROGRAM_VERTEX, "#version 110", 12);
    assert_false(shader->compiled);
    assert_int_equal(shader->error.line, 1);
    ref_drop(shader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_has_its_rules),
        cmocka_unit_test(es_needs_a_precision_for_floats),
        cmocka_unit_test(an_es_context_takes_only_es),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
