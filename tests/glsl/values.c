/* What shaders compute. */
#include "glsl/checks.h"

#include <math.h>

/* The uniforms hide values from the compiler. */
static void expect_shader(const char *globals, const char *body, float r, float g, float b, float a)
{
    expect_text(text_start("#version 120\nuniform int zero = 0, one = 1, two = 2, far = 1000000; uniform "
                           "bool yes = true;\n%s\n"
                           "void main() { vec4 c = vec4(0); %s; gl_FragColor = c; }",
                           globals, body),
                r, g, b, a);
}

static void expect_body(const char *body, float r, float g, float b, float a)
{
    expect_shader("", body, r, g, b, a);
}

static void operators_and_constructors(UNUSED void **state)
{
    expect_body("c = vec4(-7 * one / two, 7 / two, int(-2.9 * one), bool(0.5 * one))", -3, 3, -2, 1);
    expect_body("c = vec4(mat2(1, 2, 3, 4) * vec2(one, 10), vec2(one, 10) * mat2(1, 2, 3, 4))", 31, 42, 21,
                43);
    expect_body("c = vec4(mat3x2(one, 2, 3, 4, 5, 6) * mat2x3(1, 0, 1, 0, 1, 0))", 6, 8, 3, 4);
    expect_body("mat3 m = mat3(mat2(two)); c = vec4(m[0][0], m[1][0], m[2][2], m[2][1])", 2, 0, 1, 0);
    expect_body("c = vec4(transpose(outerProduct(vec2(one, 2), vec2(3, 5))))", 3, 5, 6, 10);
    expect_body("c.wx = vec2(one, two); c.zyx.xy += 3; c.y++", 2, 4, 3, 1);
    expect_body("int i = one; c.x = i++; c.y = ++i; c.z = i--; c.w = i", 1, 3, 3, 2);
    expect_shader(
        "struct s { float a[2]; bool b; };",
        "s x = s(float[](1, two), yes); c = vec4(x == s(float[](1, 2), true), x != x, yes ^^ yes, !yes)", 1,
        0, 0, 0);
}

static void min_and_max(UNUSED void **state)
{
    expect_body("float x = gl_FragCoord.x, nan = sqrt(-x); c = vec4(min(x, nan), max(nan, x), min(2.0, nan), "
                "max(nan, one))",
                0.5F, 0.5F, 2, 1);
    expect_body(
        "int n = clamp(abs(-far), 0, 2); c.x = max(one, 0) / two; c[min(far, 3)] = n; c.y = sign(-far)", 0.5F,
        -1, 0, 2);
}

static void only_the_chosen_operand_has_effects(UNUSED void **state)
{
    expect_body("yes || c.x++ > 0; !yes || c.y++ > 0; yes && c.z++ > 0; !yes && c.w++ > 0", 0, 1, 1, 0);
    expect_body("c.x = yes ? c.y++ : c.z++; c.w = (c.x += 2, 5)", 2, 1, 0, 5);
}

static void control_flow(UNUSED void **state)
{
    expect_body("for (int i = 0; i < 10 * one; i++) { if (i == 2) continue; if (i == 5) break; c.x += i; }",
                8, 0, 0, 0);
    expect_body(
        "int i = 0; do { if (++i == two) continue; c.x++; } while (i < two); while (c.y < 3) c.y += two", 1,
        4, 0, 0);
    expect_shader("int find(int n) { for (int i = 0; i < 9; i++) for (int j = 0; j < 9; j++) if (i * j == n) "
                  "return 10 * i + j; return -1; }",
                  "c.xy = vec2(find(21 * one), find(11 * one))", 37, -1, 0, 0);
    expect_text("uniform bool no; void main() { gl_FragColor = vec4(1.0); if (!no) return; gl_FragColor = "
                "vec4(2.0); }",
                1, 1, 1, 1);

    struct glsl_program *program =
        link_text("void f() { if (gl_FragCoord.x > 2.0) discard; } void main() { f(); }");
    struct runner_constants constants = runner_constants(program);
    for (int lane = 0; lane < RUNNER_LANES; lane++)
        assert_int_equal(run_everywhere(program, constants)->discarded[lane], lane % 4 >= 2);
    runner_free_constants(constants);
    ref_drop(program);
}

static void arguments_are_copied(UNUSED void **state)
{
    expect_shader("float f(float a, inout float b, out int n) { a++; b += a; n = 7; return a; }",
                  "c.x = one; c.w = f(c.x, c.y, c.z)", 1, 2, 7, 2);
    expect_shader("float f(float a, float b) { return 10 * a + b; }", "c.x = f(f(one, 2), f(3, two))", 152, 0,
                  0, 0);
    expect_shader("void f(inout int i, out float x) { i = 3; x = 5; }", "int i = one; f(i, c[i]); c.w = i", 0,
                  5, 0, 3);
    expect_shader("float g = two; float f(float a) { g = 9; return a; }", "c.x = f(g); c.y = g", 2, 9, 0, 0);
}

static void computed_indices(UNUSED void **state)
{
    expect_body("c[two] = 5; c.wzyx[zero] = 7; c.x = c.zw[one]", 7, 0, 5, 7);
    expect_body(
        "mat3 m[3]; m[two][one][zero] = 4; m[one][two] = vec3(1, 2, 3); c = vec4(m[2][1].x, m[one][two].zyx)",
        4, 3, 2, 1);
    expect_shader("const int table[] = int[](9, 8, 7, 6, 5, 4);",
                  "c = vec4(table[two], table[5 * one], vec3(1, 2, 3)[two], table.length())", 7, 4, 3, 6);
    expect_shader("struct s { bool b; vec2 v[2]; }; uniform s u[2] = s[](s(false, vec2[](vec2(1), vec2(2))), "
                  "s(true, vec2[](vec2(3), vec2(4, 5))));",
                  "c = vec4(u[one].v[one], u[one].b, u[zero].v[one][zero])", 4, 5, 1, 2);
}

static void an_index_out_of_range_stays_in_its_array(UNUSED void **state)
{
    expect_body(
        "float a = 1, b[2] = float[](2, 2), d = 3; b[far] = 2; b[-far] = 2; c = vec4(a, b[far], b[-far], d)",
        1, 2, 2, 3);
    expect_shader("uniform float a = 1, b[2] = float[](2, 2), d = 3;", "c = vec4(a, b[far], b[-far], d)", 1,
                  2, 2, 3);
}

static void an_endless_loop_ends(UNUSED void **state)
{
    expect_body("float x = 0; while (yes) for (;;) x++; c.x = float(x >= 0)", 1, 0, 0, 0);
}

static void samplers_reach_their_units(UNUSED void **state)
{
    const char *text =
        "uniform sampler2D many[3]; uniform int i; struct s { float scale; sampler1D t; }; uniform s u[2];\n"
        "vec4 fetch(s from) { from.scale = 2.0; return texture1DProj(from.t, vec2(6.0, from.scale)); }\n"
        "void main() { vec2 at = vec2(0.0); float sum = 0.0;\n"
        "  for (int k = 0; k < 3; k++) sum += texture2D(many[k], at).w;\n"
        "  gl_FragColor = vec4(sum, texture2D(many[i], at, 0.5).w, fetch(u[i]).xw); }";
    struct glsl_program *program = link_text(text);
    struct runner_constants constants = runner_constants(program);
    runner_set_uniform(program, constants, "many", (int[]){1, 2, 4}, 3 * sizeof(int));
    runner_set_uniform(program, constants, "u[1].t", (int[]){9}, sizeof(int));
    runner_set_uniform(program, constants, "i", (int[]){1}, sizeof(int));
    expect_color(run_everywhere(program, constants), text, 7, 2.5F, 3, 9);
    runner_free_constants(constants);
    ref_drop(program);
}

static void state_comes_from_its_bindings(UNUSED void **state)
{
    expect_body(
        "c = vec4(gl_NormalMatrix[2][1], gl_LightSource[two].spotCosCutoff, "
        "gl_BackLightProduct[3].diffuse.g, gl_TextureMatrix[one][two].w)",
        runner_state(
            &(struct program_binding){BINDING_MATRIX_MODELVIEW, .row = 1, .inverse = true, .transpose = true},
            2),
        runner_state(&(struct program_binding){BINDING_LIGHT_SPOT, .index = 2}, 3),
        runner_state(
            &(struct program_binding){BINDING_LIGHT_PRODUCT, BINDING_DIFFUSE, .back = true, .index = 3}, 1),
        runner_state(&(struct program_binding){BINDING_MATRIX_TEXTURE, .row = 3, .index = 1}, 2));
}

static void derivatives(UNUSED void **state)
{
    expect_body(
        "float v = dot(gl_FragCoord.xy, vec2(2, -3)); c = vec4(dFdx(v), dFdy(v), fwidth(v), dFdx(1.0))", 2,
        -3, 5, 0);
}

static double fract(double x) { return x - floor(x); }
static double sign(double x) { return (x > 0) - (x < 0); }
static double inverse_sqrt(double x) { return 1 / sqrt(x); }
static double angle_left(double y) { return atan2(y, -1.5); }
static double angle_below(double x) { return atan2(-0.75, x); }
static double power(double x) { return pow(x, 2.2F); }
static double modulo(double x) { return x - 4 * floor(x / 4); }
static double smooth(double x) { return (x = CLAMP((x - 1) / 2, 0, 1), x * x * (3 - 2 * x)); }

/* The error is relative to the result, or to 1 if that is larger. docs/glsl.md promises these. */
static const struct accuracy {
    const char *call;
    double (*reference)(double);
    float low, high, error;
} accuracies[] = {
    {"sin(x)", sin, -100, 100, 1e-6F},
    {"cos(x)", cos, -100, 100, 1e-6F},
    {"tan(x)", tan, -1.4F, 1.4F, 2e-6F},
    {"asin(x)", asin, -1, 1, 1e-6F},
    {"acos(x)", acos, -1, 1, 1e-6F},
    {"atan(x)", atan, -8, 8, 1e-6F},
    {"atan(x, -1.5)", angle_left, -8, 8, 1e-6F},
    {"atan(-0.75, x)", angle_below, -8, 8, 1e-6F},
    {"exp(x)", exp, -10, 10, 2e-6F},
    {"log(x)", log, 0.001F, 10, 1e-6F},
    {"exp2(x)", exp2, -10, 10, 1e-6F},
    {"log2(x)", log2, 0.001F, 10, 1e-6F},
    {"pow(x, 2.2)", power, 0, 10, 2e-6F},
    {"inversesqrt(x)", inverse_sqrt, 0.001F, 10, 1e-6F},
    {"smoothstep(1.0, 3.0, x)", smooth, 0, 4, 1e-6F},
    {"mod(x, 4.0)", modulo, -10, 10, 1e-6F},
    {"fract(x)", fract, -4, 4, 1e-7F},
    {"ceil(x)", ceil, -4, 4, 0},
    {"sign(x)", sign, -4, 4, 0},
};

static float run_for(const char *text, float x)
{
    struct glsl_program *program = link_text(text);
    struct runner_constants constants = runner_constants(program);
    runner_set_uniform(program, constants, "x", &x, sizeof x);
    float result = run_everywhere(program, constants)->outputs[PROGRAM_FRAGMENT][RESULT_COLOR][0][0];
    runner_free_constants(constants);
    ref_drop(program);
    return result;
}

static void functions_are_accurate_and_fold_to_the_same_value(UNUSED void **state)
{
    enum { STEPS = 200 };
    for (const struct accuracy *row = accuracies; row < accuracies + ARRAY_COUNT(accuracies); row++) {
        for (int step = 0; step <= STEPS; step++) {
            float x = row->low + (row->high - row->low) * (float)step / STEPS;
            float found = run_for(
                text_start("uniform float x; void main() { gl_FragColor = vec4(%s); }", row->call), x);
            float folded = run_for(
                text_start(
                    "#version 120\nconst float x = %.9e, y = %s; void main() { gl_FragColor = vec4(y); }", x,
                    row->call),
                0);
            double expected = row->reference(x);
            if (found != folded || !(fabs(found - expected) <= row->error * fmax(fabs(expected), 1)))
                fail_msg("%s at %.9g is %.9g, or %.9g when folded, and not %.9g", row->call, x, found, folded,
                         expected);
        }
    }
}

static void geometric_functions(UNUSED void **state)
{
    expect_body("vec2 v = vec2(3, 4) * one; c = vec4(length(v), distance(v, vec2(3, 1)), normalize(v))", 5, 3,
                0.6F, 0.8F);
    expect_body("c = vec4(cross(vec3(one, 2, 3), vec3(4, 5, 6)), faceforward(2.0, 1.0 * one, 1.0))", -3, 6,
                -3, -2);
    expect_body(
        "vec2 v = vec2(0.6, -0.8) * one; c = vec4(reflect(v, vec2(0, 1)), refract(v, vec2(0, 1), 0.5))", 0.6F,
        0.8F, 0.3F, -sqrtf(0.91F));
    expect_body("c = vec4(refract(vec2(0.8, -0.6) * one, vec2(0, 1), 2.0), step(1.0, vec2(0.5, one)))", 0, 0,
                0, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_and_constructors),
        cmocka_unit_test(only_the_chosen_operand_has_effects),
        cmocka_unit_test(min_and_max),
        cmocka_unit_test(control_flow),
        cmocka_unit_test(arguments_are_copied),
        cmocka_unit_test(computed_indices),
        cmocka_unit_test(an_index_out_of_range_stays_in_its_array),
        cmocka_unit_test(an_endless_loop_ends),
        cmocka_unit_test(samplers_reach_their_units),
        cmocka_unit_test(state_comes_from_its_bindings),
        cmocka_unit_test(derivatives),
        cmocka_unit_test(functions_are_accurate_and_fold_to_the_same_value),
        cmocka_unit_test(geometric_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
