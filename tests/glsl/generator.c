#include "glsl/generator.h"

#include "support.h"

enum base { FLOAT, INT, BOOL };

struct type {
    enum base base;
    int size;
};

/* It is written as `name`, an index if it has a length, and then `member`. It holds numbers from -16 to 16.
 */
struct variable {
    char name[16];
    const char *member;
    struct type type;
    int length;
    bool writable, is_matrix;
};

struct function {
    struct type result, in, inout, out;
};

enum { MAX_VARIABLES = 256, MAX_FUNCTIONS = 3 };

static struct generator {
    FILE *out;
    struct variable variables[MAX_VARIABLES];
    struct function functions[MAX_FUNCTIONS];
    int variable_count, function_count, names, loops;
    struct type result;
    bool may_discard;
} g;

#define SAY(...) fprintf(g.out, __VA_ARGS__)
#define PICK(...)                                                                                            \
    ((const char *[]){__VA_ARGS__}[random_int(0, ARRAY_COUNT(((const char *[]){__VA_ARGS__})) - 1)])

static bool one_in(int n) { return random_int(1, n) == 1; }

static struct type any_type(void)
{
    enum base base = one_in(2) ? FLOAT : one_in(3) ? BOOL : INT;
    return (struct type){base, one_in(3) ? 1 : random_int(1, 4)};
}

static const char *name_of(struct type type)
{
    static const char *const names[][4] = {{"float", "vec2", "vec3", "vec4"},
                                           {"int", "ivec2", "ivec3", "ivec4"},
                                           {"bool", "bvec2", "bvec3", "bvec4"}};
    return names[type.base][type.size - 1];
}

static void expression(struct type type, int depth);

static void literal(struct type type)
{
    SAY("%s(", name_of(type));
    for (int i = 0, count = one_in(3) ? 1 : type.size; i < count; i++)
        SAY("%s%d", i ? ", " : "", one_in(3) ? random_int(0, 1) : random_int(-9, 9));
    SAY(")");
}

/* From -16 to 15. */
static void small(struct type type, int depth)
{
    if (!depth || type.base == BOOL) {
        expression(type, depth);
        return;
    }
    SAY("%s(mod(%s(", name_of(type), name_of((struct type){FLOAT, type.size}));
    expression(type, depth);
    SAY("), 32.0) - 16.0)");
}

static void index_below(int count, int depth)
{
    if (!depth || one_in(3)) {
        SAY("[%d]", random_int(0, count - 1));
        return;
    }
    SAY("[int(min(mod(");
    expression((struct type){FLOAT, 1}, depth - 1);
    SAY(", %d.0), %d.0))]", count <= 4 ? 4 : 8, count - 1);
}

static void element(const struct variable *variable, int depth)
{
    SAY("%s", variable->name);
    if (variable->length)
        index_below(variable->length, depth);
    SAY("%s", variable->member);
}

static const struct variable *any_variable(void) { return &g.variables[random_int(0, g.variable_count - 1)]; }

static void read_variable(struct type type, int depth)
{
    const struct variable *variable = any_variable();
    SAY("%s(", name_of(type));
    element(variable, depth);
    if (variable->type.size > 1 && one_in(4)) {
        index_below(variable->type.size, depth);
    } else if (variable->type.size > 1) {
        SAY(".");
        for (int i = 0; i < type.size; i++)
            SAY("%c", "xyzw"[random_int(0, variable->type.size - 1)]);
    }
    SAY(")");
}

typedef void operand_writer(struct type type, int depth);

static void pair(const char *before, const char *between, operand_writer *operand, struct type type,
                 int depth)
{
    SAY("%s(", before);
    operand(type, depth);
    SAY("%s", between);
    operand(type, depth);
    SAY(")");
}

static void truth(int size, int depth)
{
    struct type compared = {one_in(2) ? FLOAT : INT, size};
    if (size > 1) {
        pair(PICK("lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual"), ", ",
             expression, compared, depth);
    } else if (one_in(2)) {
        pair("", PICK(" < ", " <= ", " > ", " >= "), expression, compared, depth);
    } else if (one_in(2)) {
        SAY("%s", PICK("", "!"));
        pair("", PICK(" && ", " || ", " ^^ "), expression, (struct type){BOOL, 1}, depth);
    } else if (one_in(2)) {
        const char *operator_text = PICK(" == ", " != ");
        pair("", operator_text, expression, any_type(), depth);
    } else {
        SAY("%s(", PICK("any", "all"));
        expression((struct type){BOOL, random_int(2, 4)}, depth);
        SAY(")");
    }
}

static void float_function(struct type type, int depth)
{
    const struct variable *variable = any_variable();
    if (variable->is_matrix && variable->length == type.size) {
        SAY(one_in(2) ? "(%s * " : "(transpose(%s) * ", variable->name);
        small(type, depth);
        SAY(")");
    } else if (one_in(3)) {
        pair(PICK("min", "max", "step"), ", ", expression, type, depth);
    } else if (type.size == 3 && one_in(2)) {
        pair("cross", ", ", small, type, depth);
    } else if (type.size == 1 && one_in(2)) {
        pair("dot", ", ", small, (struct type){FLOAT, random_int(1, 4)}, depth);
    } else {
        SAY("%s(0.25 * ", PICK("floor", "ceil", "sign", "4.0 * abs", "4.0 * fract"));
        expression(type, depth);
        SAY(")");
    }
}

static void int_function(struct type type, int depth)
{
    SAY("((16 + ");
    small(type, depth);
    SAY(") / (17 + ");
    small(type, depth);
    SAY("))");
}

static void number(struct type type, int depth)
{
    switch (random_int(0, 4)) {
    case 0: pair("", " * ", small, type, depth); break;
    case 1: pair("", PICK(" + ", " - "), expression, type, depth); break;
    case 2: pair("-", " + ", expression, type, depth); break;
    default: (type.base == FLOAT ? float_function : int_function)(type, depth);
    }
}

static void expression(struct type type, int depth)
{
    if (one_in(8)) {
        literal(type);
    } else if (!depth || one_in(4)) {
        read_variable(type, depth);
    } else if (one_in(8)) {
        SAY("(");
        expression((struct type){BOOL, 1}, depth - 1);
        SAY(" ? ");
        expression(type, depth - 1);
        SAY(" : ");
        expression(type, depth - 1);
        SAY(")");
    } else if (type.base == BOOL) {
        truth(type.size, depth - 1);
    } else {
        SAY("(");
        number(type, depth - 1);
        SAY(")");
    }
}

static struct variable *add_variable(int name, struct type type, int length, const char *member,
                                     bool writable)
{
    g.variable_count = MIN(g.variable_count + 1, MAX_VARIABLES);
    struct variable *variable = &g.variables[g.variable_count - 1];
    *variable = (struct variable){.member = member, .type = type, .length = length, .writable = writable};
    snprintf(variable->name, sizeof variable->name, "v%d", name);
    return variable;
}

static void initial_value(struct type type, bool constant)
{
    if (constant)
        literal(type);
    else
        small(type, random_int(0, 2));
}

/* Returns the number in its name. */
static int declare_plain(const char *qualifier, struct type type, bool constant)
{
    SAY("%s%s v%d = ", qualifier, name_of(type), ++g.names);
    initial_value(type, constant);
    SAY(";\n");
    add_variable(g.names, type, 0, "", !*qualifier);
    return g.names;
}

static void declare_structures(const char *qualifier, bool constant)
{
    const struct type vector = {FLOAT, 3}, scalar = {INT, 1};
    int length = random_int(1, 3);
    SAY("%sS v%d[] = S[](", qualifier, ++g.names);
    for (int i = 0; i < length; i++) {
        SAY("%sS(", i ? ", " : "");
        initial_value(scalar, constant);
        SAY(", ");
        initial_value(vector, constant);
        SAY(")");
    }
    SAY(");\n");
    add_variable(g.names, scalar, length, ".n", !*qualifier);
    add_variable(g.names, vector, length, ".v", !*qualifier);
}

static void declare(const char *qualifier, bool constant)
{
    struct type type = any_type();
    if (one_in(2)) {
        declare_plain(qualifier, type, constant);
        return;
    }
    if (one_in(4)) {
        declare_structures(qualifier, constant);
        return;
    }
    bool is_matrix = type.base == FLOAT && type.size > 1 && one_in(2);
    int length = is_matrix ? type.size : random_int(1, 7);
    if (is_matrix)
        SAY("%smat%d v%d = mat%d(", qualifier, length, ++g.names, length);
    else
        SAY("%s%s v%d[%d] = %s[](", qualifier, name_of(type), ++g.names, length, name_of(type));
    for (int i = 0; i < length; i++) {
        SAY("%s", i ? ", " : "");
        initial_value(type, constant);
    }
    SAY(");\n");
    add_variable(g.names, type, length, "", !*qualifier)->is_matrix = is_matrix;
}

static void assign(void)
{
    const struct variable *variable = any_variable();
    while (!variable->writable)
        variable = any_variable();
    struct type type = variable->type;
    element(variable, 2);
    if (type.size > 1 && one_in(4)) {
        index_below(type.size, 2);
        type.size = 1;
    } else if (type.size > 1 && one_in(2)) {
        int first = random_int(0, type.size - 1), count = random_int(1, type.size);
        SAY(".");
        for (int i = 0; i < count; i++)
            SAY("%c", "xyzw"[(first + i) % type.size]);
        type.size = count;
    }
    SAY(" = ");
    small(type, random_int(1, 3));
    SAY(";\n");
}

static void call(void)
{
    int which = random_int(0, g.function_count - 1);
    const struct function *function = &g.functions[which];
    int inout = declare_plain("", function->inout, false), out = declare_plain("", function->out, true);
    SAY("%s v%d = f%d(", name_of(function->result), ++g.names, which);
    small(function->in, 1);
    SAY(", v%d, v%d);\n", inout, out);
    add_variable(g.names, function->result, 0, "", true);
}

static void statements(int depth);

static void block(int depth)
{
    int outer = g.variable_count;
    SAY("{\n");
    statements(depth);
    SAY("}\n");
    g.variable_count = outer;
}

static void condition(void)
{
    SAY("if (");
    expression((struct type){BOOL, 1}, 2);
    SAY(") ");
}

static void loop(int depth)
{
    int counter = ++g.names, outer = g.variable_count, form = random_int(0, 3), turns = random_int(1, 5);
    if (form < 2) {
        SAY("for (int v%d = 0; v%d < %d", counter, counter, turns);
        if (form) {
            SAY(" && v%d <= 3 + ", counter);
            small((struct type){INT, 1}, 1);
        }
        SAY("; v%d++) ", counter);
    } else {
        SAY("int v%d = %d;\n", counter, turns);
        SAY(form == 2 ? "while (v%d-- > 0) " : "do ", counter);
    }
    add_variable(counter, (struct type){INT, 1}, 0, "", false);
    g.loops++;
    block(depth);
    g.loops--;
    g.variable_count = outer;
    if (form == 3)
        SAY("while (--v%d > 0);\n", counter);
}

static void jump(void)
{
    if (g.loops && !one_in(4)) {
        condition();
        SAY("%s;\n", PICK("break", "continue"));
    } else if (g.result.size) {
        condition();
        SAY("return ");
        small(g.result, 1);
        SAY(";\n");
    } else if (g.may_discard) {
        condition();
        SAY("if (at.x == %d.0) discard;\n", random_int(0, 7));
    }
}

static void statements(int depth)
{
    for (int count = random_int(1, 2 + depth); count; count--) {
        int kind = random_int(0, 9);
        if (kind == 0) {
            declare("", false);
        } else if (kind == 1 && g.function_count && g.loops < 2) {
            call();
        } else if (kind == 2) {
            jump();
        } else if (kind <= 4 && depth) {
            condition();
            block(depth - 1);
            if (one_in(2)) {
                SAY("else ");
                block(depth - 1);
            }
        } else if (kind <= 6 && depth && g.loops < 2) {
            loop(depth - 1);
        } else {
            assign();
        }
    }
}

static void define_function(void)
{
    struct function function;
    int outer = g.variable_count;
    g.result = function.result = any_type();
    function.in = any_type();
    function.inout = any_type();
    function.out = any_type();
    SAY("%s f%d(%s v%d, inout %s v%d, out %s v%d) {\n", name_of(function.result), g.function_count,
        name_of(function.in), g.names + 1, name_of(function.inout), g.names + 2, name_of(function.out),
        g.names + 3);
    add_variable(++g.names, function.in, 0, "", one_in(2));
    add_variable(++g.names, function.inout, 0, "", true);
    SAY("v%d = ", ++g.names);
    small(function.out, 1);
    SAY(";\n");
    add_variable(g.names, function.out, 0, "", true);
    statements(2);
    SAY("return ");
    small(function.result, 2);
    SAY(";\n}\n");
    g.variable_count = outer;
    g.functions[g.function_count++] = function;
}

/* Every variable that can be written counts towards the result. */
static void sum_up(void)
{
    SAY("vec4 sum = vec4(0.0);\n");
    for (const struct variable *variable = g.variables; variable < g.variables + g.variable_count;
         variable++) {
        for (int i = 0; variable->writable && i < MAX(variable->length, 1); i++) {
            SAY("sum = mod(3.0 * sum.yzwx + vec4(%s", variable->name);
            if (variable->length)
                SAY("[%d]", i);
            SAY("%s%s), 256.0);\n", variable->member,
                (const char *[]){"", ".xyxy", ".xyzx", ""}[variable->type.size - 1]);
        }
    }
    SAY("return sum;\n");
}

void generate_glsl(FILE *out, unsigned seed, bool may_discard)
{
    random_seed(seed);
    g = (struct generator){.out = out, .may_discard = may_discard};
    SAY("#version 120\nstruct S { int n; vec3 v; };\n");
    declare_plain("", any_type(), true);
    for (int count = random_int(2, 5); count; count--)
        declare(PICK("uniform ", "uniform ", "const ", ""), true);
    for (int count = random_int(0, MAX_FUNCTIONS); count; count--)
        define_function();

    g.result = (struct type){0};
    SAY("vec4 compute(vec2 at) {\n");
    for (int i = 0; i < 3; i++) {
        SAY("vec4 v%d = mod(at.xyxy * %d.0 + at.yxxy, 16.0) - 8.0;\n", ++g.names, random_int(1, 7));
        add_variable(g.names, (struct type){FLOAT, 4}, 0, "", true);
    }
    statements(3);
    statements(2);
    sum_up();
    SAY("}\n");
}
