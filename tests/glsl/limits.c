/* Shaders past the limits are refused, on a small stack, in 1 GB and in 10 seconds. Large ones below them
 * work. */
#include "glsl/checks.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <sys/resource.h>
#include <time.h>

enum { DEEP = 200000, DOUBLINGS = 40 };

static const char *nested(const char *before, int depth, const char *open, const char *middle,
                          const char *close, const char *after)
{
    text_start("%s", before);
    text_repeated(depth, open);
    text_append("%s", middle);
    text_repeated(depth, close);
    return text_append("%s", after);
}

static const struct nesting {
    const char *before, *open, *middle, *close, *after;
} nestings[] = {
#define IN_MAIN                                                                                              \
    "uniform float u; uniform int n[1]; float f(float x) { return x; } void main() { float x = u; "
#define AFTER "; gl_FragColor = vec4(x + 1.0); }"
    {IN_MAIN "x = ", "(", "x", ")", AFTER},
    {IN_MAIN "x = ", "- ", "x", "", AFTER},
    {IN_MAIN "x = ", "f(", "x", ")", AFTER},
    {IN_MAIN "x = float(", "n[", "0", "]", ")" AFTER},
    {IN_MAIN "x = ", "", "x", "+u", AFTER},
    {IN_MAIN "x = vec2(x)", "", "", ".yx", ".x" AFTER},
    {IN_MAIN, "x=", "x", "", AFTER},
    {IN_MAIN, "{", "", "}", AFTER},
    {IN_MAIN, "if (x > u) x++; else ", "x = u", "", AFTER},
    {"#if ", "(", "1", ")", "\n" IN_MAIN AFTER "\n#endif"},
};

static void deep_nesting(UNUSED void **state)
{
    for (const struct nesting *n = nestings; n < nestings + ARRAY_COUNT(nestings); n++) {
        expect_text(nested(n->before, 1000, n->open, n->middle, n->close, n->after), 1, 1, 1, 1);
        refuse_text(
            nested(n->before, DEEP / (1 + (strlen(n->open) > 8)), n->open, n->middle, n->close, n->after),
            "nested more than");
    }
    refuse_text(nested("#define F(x) x\n", DEEP, "F(", "1", ")", ""), "macros expand");
    refuse_text(nested("", DEEP, "struct{", "int a;", "}a;", ""), "nested more than");
    accept_text(nested("", DEEP, "#if 1\n", "void main() {}\n", "#endif\n", ""));
}

static void doubling(UNUSED void **state)
{
    text_start("#define M0\n");
    for (int i = 0; i < DOUBLINGS; i++)
        text_append("#define M%d M%d M%d\n", i + 1, i, i);
    refuse_text(text_append("M%d", DOUBLINGS), "macros expand");
    refuse_text(nested("#define D(x) x x\n", DOUBLINGS, "D(", ";", ")", ""), "macros expand");
    refuse_text(nested("#define P(x) x##x\n#define D(x) P(x)\n", DOUBLINGS, "D(", "a", ")", ""), "too large");

    static const char *const innermost[] = {"", "gl_FragColor = sin(gl_FragColor + gl_FragCoord);"};
    for (size_t kind = 0; kind < ARRAY_COUNT(innermost); kind++) {
        text_start("void f0() { %s }", innermost[kind]);
        for (int i = 0; i < DOUBLINGS; i++)
            text_append("void f%d() { f%d(); f%d(); }", i + 1, i, i);
        refuse_text(text_append("void main() { f%d(); }", DOUBLINGS), "too ");
    }

    text_start("struct s0 { vec4 a; };");
    for (int i = 0; i < DOUBLINGS; i++)
        text_append("struct s%d { s%d a, b; };", i + 1, i);
    refuse_text(text_append("void main() {}"), "components");
}

static void large_arrays_and_texts(UNUSED void **state)
{
    refuse_text("vec4 a@[500000000];", "more than 131072 components");
    refuse_text("vec4 a[]; void main() { a[@500000000].x = 1.0; }", "out of range");
    refuse_text(nested("#version 120\nvoid main() { vec4 a[30000], b[30000];", DEEP, "a = b;", "", "", "}"),
                "too ");
    refuse_text(nested("", 5 << 16, "                ", "", "", ""), "longer than 4 MiB");
    expect_text(nested("uniform float u; void main() { float x = 0.0;", 20000, "x = max(x, u) + 1.0;", "", "",
                       "gl_FragColor = vec4(x); }"),
                20000, 20000, 20000, 20000);
}

/* All the values are made before any is used, since each use needs the last of them. */
static const char *many_values(int count, const char *between)
{
    text_start("uniform sampler2D s; void main() { float v0 = gl_FragCoord.x - 0.5;");
    for (int i = 1; i <= count; i++)
        text_append("float v%d = abs(v%d) + 1.0;", i, i - 1);
    text_append("float x = %svec2(v%d)).x;", between, count);
    for (int i = count; i > 0; i--)
        text_append("x = min(abs(x), v%d);", i);
    return text_append("gl_FragColor = vec4(x); }");
}

static const char *indexed_array(int length)
{
    return text_start("void main() { float a[%d]; int i = int(gl_FragCoord.x);"
                      "a[i] = 1.0; gl_FragColor = vec4(a[i * i]); }",
                      length);
}

static void values_alive_at_once(UNUSED void **state)
{
    expect_text(many_values(3500, "("), 1, 1, 1, 1);
    refuse_text(many_values(4000, "("), "too many values at once");
    expect_text(many_values(15000, "texture2D(s, "), 1, 1, 1, 1);
    refuse_text(many_values(17000, "texture2D(s, "), "too many values at once");
    expect_text(indexed_array(32000), 1, 1, 1, 1);
    refuse_text(indexed_array(33000), "too many values at once");
}

/* The process's clock only counts ticks once it has a limit. */
static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The least of a few tries, in CPU time, so that a busy machine does not count. */
static double seconds_to_build(const char *declaration, const char *statement, int count)
{
    text_start("uniform vec4 u[8]; uniform sampler2D s; vec4 v, a[4];");
    for (int i = 0; i < count; i++)
        text_append(declaration, i);
    text_append("void main() { vec4 x = v = gl_FragCoord;");
    for (int i = 0; i < count; i++)
        text_append(statement, i);
    const char *text = text_append("gl_FragColor = x; }");
    double least = INFINITY;
    for (int try = 0; try < 3; try++) {
        double start = thread_seconds();
        struct glsl_program *program = link_text(text);
        struct runner_constants constants = runner_constants(program);
        run_everywhere(program, constants);
        least = fmin(least, thread_seconds() - start);
        runner_free_constants(constants);
        ref_drop(program);
    }
    return least;
}

/* Time that grew with the square of the size would give a ratio of 100. */
static void time_grows_with_size(UNUSED void **state)
{
    static const char *const shapes[][2] = {
        {"", "x = x.yzwx * u[1] + %d.0;"},
        {"", "vec4 t%1$d = x * v; x = t%1$d.wxyz - x;"},
        {"", "if (x.x > %d.0) x = sqrt(x.yzwx); else x.y += v.x;"},
        {"", "for (float i = 0.0; i < min(x.x, 2.0); i++) x = x.yzwx * %d.0;"},
        {"", "x += texture2D(s, x.xy + %d.0);"},
        {"", "a[int(x.y)] = x; x = a[int(x.x)] + u[int(x.z) + %d];"},
        {"uniform vec4 u%d;", "x = x.yzwx * u%d;"},
        {"vec4 f%1$d(vec4 p) { if (p.x < %1$d.0) return p.yzwx; return p * v; }", "x = f%d(x);"},
        {"\n#define M%1$d(p) (p.yzwx * v + %1$d.0)\n", "x = M%d(x);"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(shapes); i++) {
        double usual = seconds_to_build(shapes[i][0], shapes[i][1], 100),
               large = seconds_to_build(shapes[i][0], shapes[i][1], 1000);
        print_message("%.1f times as long as %.2f ms: %s\n", large / usual, 1000 * usual, shapes[i][1]);
        assert_true(large < 25 * usual);
    }
}

static void the_locale_and_the_rounding_mode_change_nothing(UNUSED void **state)
{
    const char *text =
        "uniform float u; void main() { gl_FragColor = vec4(1.5, 0.1, 1.0 / 3.0, 25E-1) + u; }";
    struct glsl_program *usual = link_text(text);
    setenv("LOCPATH", getenv("TEST_LOCALES") ?: "", 1);
    assert_non_null(setlocale(LC_ALL, "dotless"));
    unsetenv("LOCPATH");
    fesetround(FE_TOWARDZERO);
    struct glsl_program *unusual = link_text(text);
    assert_int_equal(fegetround(), FE_TOWARDZERO);
    fesetround(FE_TONEAREST);
    setlocale(LC_ALL, "C");
    assert_memory_equal(usual->stages[PROGRAM_FRAGMENT].program->hash,
                        unusual->stages[PROGRAM_FRAGMENT].program->hash, 16);
    ref_drop(usual);
    ref_drop(unusual);
}

static void *run_all(void *failures)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deep_nesting),
        cmocka_unit_test(doubling),
        cmocka_unit_test(large_arrays_and_texts),
        cmocka_unit_test(values_alive_at_once),
        cmocka_unit_test(time_grows_with_size),
        cmocka_unit_test(the_locale_and_the_rounding_mode_change_nothing),
    };
    *(int *)failures = cmocka_run_group_tests(tests, NULL, NULL);
    return NULL;
}

/* A sanitizer needs more of both. */
int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    int failures = 1;
    pthread_attr_init(&attributes);
    if (!SANITIZED) {
        pthread_attr_setstacksize(&attributes, 256 << 10);
        setrlimit(RLIMIT_AS, &(struct rlimit){1000000000, 1000000000});
        setrlimit(RLIMIT_CPU, &(struct rlimit){10, 10});
    }
    if (pthread_create(&thread, &attributes, run_all, &failures) == 0)
        pthread_join(thread, NULL);
    return failures;
}
