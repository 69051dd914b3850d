#include "glsl/checks.h"

#define POSITION "gl_Position = vec4(0.0);"

static void shaders_of_a_stage_share_functions_and_globals(UNUSED void **state)
{
    expect_text("[fragment] struct s { float f; }; s g; float a[]; float k; void set(s v); void main() { "
                "set(s(2.0)); gl_FragColor = vec4(g.f, a[1], k, 0.0); }"
                "[fragment] struct s { float f; }; s g; float a[3]; float k = 4.0; void set(s v) { g = v; "
                "a[1] = 3.0; }",
                2, 3, 4, 0);
}

static void faults_are_named(UNUSED void **state)
{
    static const char *const faults[][2] = {
        {"void f() {}", "no fragment shader defines main"},
        {"void f(); void main() { if (false) f(); @f(); }", "no shader defines it"},
        {"void g(); void f() { g(); } void @g() { f(); } void main() {}", "no recursion"},
        {"[fragment] void main() {} [fragment] void main() {}", "defined in two"},
        {"[fragment] int f(); void main() { f(); } [fragment] float f() { return 1.0; }", "another result"},
        {"[fragment] float a = 1.0; void main() {} [fragment] float a = 2.0;", "initializers"},
        {"[fragment] float a[2]; void main() {} [fragment] float a[]; void f() { a[2]; }",
         "uses the index 2"},
        {"[vertex] void main() {}", "does not write gl_Position"},
        {"[vertex] uniform int a; void main() {" POSITION "} [fragment] uniform float a; void main() {}",
         "int and float"},
        {"[vertex] varying vec2 a; void main() {" POSITION "} [fragment] varying vec3 a; void main() {}",
         "vec2 in the vertex"},
        {"[vertex] void main() {" POSITION "} [fragment] varying vec4 a; void main() { gl_FragColor = a; }",
         "does not declare"},
        {"[vertex] varying vec4 a; void main() {" POSITION
         "} [fragment] varying vec4 a; void main() { gl_FragColor = a; }",
         "does not write"},
        {"[vertex] void main() {" POSITION "} [fragment]#version 100\nvoid main() {}", "cannot be linked"},
        {"[vertex] attribute mat4 a, b, c, d; void main() { gl_Position = a * b * c * d * gl_Vertex; }",
         "no room for 'd'"},
        {"uniform sampler1D s[17]; uniform int i; void main() { gl_FragColor = texture1D(s[i], 0.0); }",
         "more than 16 samplers"},
        {"uniform vec4 a[4097]; void main() { gl_FragColor = a[4096]; }", "more than 16384 components"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(faults); i++)
        refuse_text(faults[i][0], faults[i][1]);
}

static void attributes_get_locations(UNUSED void **state)
{
    const struct glsl_attribute_binding bindings[] = {{"b", 7}, {"b", 2}, {"unused", 1}};
    const char *text =
        "[vertex] attribute float a, unused, b; attribute mat2 m; varying vec4 v; void never() { unused; }"
        "void main() { gl_Position = gl_Vertex; v = vec4(a, b, m[1].y, gl_Normal.z); }"
        "[fragment] varying vec4 v; void main() { gl_FragColor = v; }";
    struct glsl_program *program =
        link_with((struct glsl_link_request){.binding_count = 3, .bindings = bindings}, text);
    assert_int_equal(program->attribute_count, 5);
    assert_int_equal(glsl_attribute_location(program, "a"), 1);
    assert_int_equal(glsl_attribute_location(program, "b"), 2);
    assert_int_equal(glsl_attribute_location(program, "m"), 3);
    assert_int_equal(glsl_attribute_location(program, "unused"), -1);
    assert_int_equal(glsl_attribute_location(program, "gl_Normal"), -1);

    struct runner_constants constants = runner_constants(program);
    expect_color(run_everywhere(program, constants), text, runner_attribute(GLSL_SOURCE_GENERIC0 + 1, 0, 0),
                 runner_attribute(GLSL_SOURCE_GENERIC0 + 2, 0, 0),
                 runner_attribute(GLSL_SOURCE_GENERIC0 + 4, 1, 0),
                 runner_attribute(GLSL_SOURCE_NORMAL, 2, 0));
    runner_free_constants(constants);
    ref_drop(program);
}

static const struct glsl_uniform *uniform_named(const struct glsl_program *program, const char *name)
{
    int location = glsl_uniform_location(program, name);
    assert_true(location >= 0);
    return &program->uniforms[program->location_uniforms[location]];
}

static void uniforms_are_listed_where_they_are_used(UNUSED void **state)
{
    struct glsl_program *program =
        link_text("[vertex] uniform mat3 both; uniform vec4 a[100], unused; void main() { gl_Position = a[4] "
                  "* both[0].x; }"
                  "[fragment] uniform mat3 both; struct s { float f[2]; bool b; }; uniform s lights[2];"
                  "void main() { gl_FragColor = vec4(both[1], lights[1].f[0]) * gl_Fog.scale; }");
    assert_int_equal(uniform_named(program, "a")->count, 5);
    assert_int_equal(uniform_named(program, "a")->offsets[PROGRAM_FRAGMENT], -1);
    assert_true(uniform_named(program, "both")->offsets[PROGRAM_VERTEX] >= 0);
    assert_true(uniform_named(program, "both")->offsets[PROGRAM_FRAGMENT] >= 0);
    assert_int_equal(uniform_named(program, "lights[1].b")->shape.base, GLSL_BOOL);
    assert_int_equal(glsl_uniform_location(program, "a[0]"), glsl_uniform_location(program, "a"));
    assert_int_equal(glsl_uniform_location(program, "lights[1].f[1]"),
                     glsl_uniform_location(program, "lights[1].f") + 1);
    static const char *const absent[] = {"unused",  "a[5]", "a[-1]",  "a[01]",     "a[]",          "a[1] ",
                                         "both[0]", "bot",  "lights", "lights[1]", "gl_Fog.scale", ""};
    for (size_t i = 0; i < ARRAY_COUNT(absent); i++)
        assert_int_equal(glsl_uniform_location(program, absent[i]), -1);
    assert_int_equal(program->stages[PROGRAM_VERTEX].word_count, 32);
    assert_int_equal(program->stages[PROGRAM_FRAGMENT].state_count, 1);
    ref_drop(program);
}

static int count_components(const uint8_t *masks)
{
    int count = 0;
    for (int slot = 0; slot < PROGRAM_MAX_SLOTS; slot++)
        count += __builtin_popcount(masks[slot]);
    return count;
}

static void outputs_that_are_not_read_are_dropped(UNUSED void **state)
{
    const char *vertex =
        "[vertex] varying vec4 a, b; void main() { " POSITION
        " a = gl_Color; b = gl_SecondaryColor; gl_FrontColor = gl_BackColor = gl_TexCoord[1] = a; }";
    struct glsl_program *program = link_text(text_start(
        "%s[fragment] varying vec4 a, b; void main() { vec4 idle = b; gl_FragColor = a.yyyy * gl_Color.a; }",
        vertex));
    const struct program *code = program->stages[PROGRAM_VERTEX].program;
    assert_int_equal(count_components(code->output_masks), 4 + 3);
    assert_int_equal(count_components(code->input_masks), 2);
    ref_drop(program);

    program = link_text(vertex);
    assert_null(program->stages[PROGRAM_FRAGMENT].program);
    assert_int_equal(count_components(program->stages[PROGRAM_VERTEX].program->output_masks), 4 * 4);
    ref_drop(program);
}

static const char *passing(const char *type, int count)
{
    text_start("[vertex] varying %s v[%d]; void main() {" POSITION
               "for (int i = 0; i < %d; i++) v[i] = %s(i); }",
               type, count, count, type);
    return text_append("[fragment] varying %s v[%d]; void main() { gl_FragColor = vec4(0.0); for (int i = 0; "
                       "i < %d; i++) gl_FragColor += dot(v[i], %s(1.0)); }",
                       type, count, count, type);
}

static void varyings_fill_all_the_room(UNUSED void **state)
{
    static const char *const types[] = {"float", "vec2", "vec3", "vec4"};
    for (int size = 1; size <= 4; size++) {
        int count = GLSL_MAX_VARYING_FLOATS / size, sum = size * count * (count - 1) / 2;
        expect_text(passing(types[size - 1], count), sum, sum, sum, sum);
        refuse_text(passing(types[size - 1], count + 1), "varyings that are read have more than");
    }
}

static bool has_fixed_position(const char *body)
{
    struct glsl_program *program = link_text(text_start("[vertex] uniform bool b; void main() { %s }", body));
    bool fixed = program->stages[PROGRAM_VERTEX].program->position_invariant;
    assert_int_equal(program->stages[PROGRAM_VERTEX].state_count, fixed ? 0 : 4);
    ref_drop(program);
    return fixed;
}

static void the_usual_transform_is_left_to_the_fixed_function(UNUSED void **state)
{
    assert_true(has_fixed_position("gl_Position = ftransform();"));
    assert_true(has_fixed_position(
        "gl_FrontColor = gl_Color; gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;"));
    assert_false(has_fixed_position("gl_Position = ftransform(); gl_Position.z = 0.0;"));
    assert_false(has_fixed_position("if (b) gl_Position = ftransform();"));
    assert_false(has_fixed_position("if (b) return; gl_Position = ftransform();"));
    assert_false(has_fixed_position("gl_Position = ftransform(); gl_ClipVertex = gl_Vertex;"));
}

static void a_caller_can_supply_the_varyings(UNUSED void **state)
{
    struct glsl_program *program =
        link_with((struct glsl_link_request){.api = GLSL_API_ES, .supplies_varyings = true},
                  "varying lowp vec2 unused, at; void main() { gl_FragColor = at.xyxy; }");
    assert_int_equal(program->varying_count, 1);
    assert_string_equal(program->varyings[0].name, "at");
    assert_int_equal(program->stages[PROGRAM_FRAGMENT].program->input_masks[program->varyings[0].location],
                     3);
    ref_drop(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shaders_of_a_stage_share_functions_and_globals),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(attributes_get_locations),
        cmocka_unit_test(uniforms_are_listed_where_they_are_used),
        cmocka_unit_test(outputs_that_are_not_read_are_dropped),
        cmocka_unit_test(varyings_fill_all_the_room),
        cmocka_unit_test(the_usual_transform_is_left_to_the_fixed_function),
        cmocka_unit_test(a_caller_can_supply_the_varyings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
