#include "compiler/ir/ir.h"

static const char *name_of(const struct ir_node *node)
{
    static const char *const names[IR_KIND_COUNT] = {
        [IR_DDX] = "DDX",
        [IR_DDY] = "DDY",
        [IR_GATHER] = "GATHER",
        [IR_SAMPLE] = "SAMPLE",
        [IR_PART] = "PART",
        [IR_OUTPUT] = "OUTPUT",
        [IR_LOAD_ELEMENT] = "LOAD_ELEMENT",
        [IR_STORE_ELEMENT] = "STORE_ELEMENT",
        [IR_IF] = "IF",
        [IR_END_IF] = "END_IF",
        [IR_MERGE] = "MERGE",
        [IR_LOOP] = "LOOP",
        [IR_PHI] = "PHI",
        [IR_WHILE] = "WHILE",
        [IR_END_LOOP] = "END_LOOP",
    };
    return node->kind < IR_OPERATION_COUNT ? ir_operations[node->kind].name : names[node->kind];
}

static void print_word(FILE *file, const char *name, int word)
{
    fprintf(file, " %s%d.%c", name, word / 4, "xyzw"[word % 4]);
}

static void print_argument(FILE *file, const struct ir_builder *b, ir_value value)
{
    const struct ir_node *node = ir_node(b, value);
    float number;
    if (!value)
        fputs(" -", file);
    else if (node->kind == IR_CONSTANT || node->kind == IR_INPUT)
        print_word(file, node->kind == IR_INPUT ? "in" : "const", node->value);
    else if (!ir_is_float(b, value, &number))
        fprintf(file, " %%%d", value);
    else if (node->type == IR_FLOAT)
        fprintf(file, " %#.7g", number);
    else if (node->type == IR_INT)
        fprintf(file, " %d", node->value);
    else
        fputs(node->value ? " true" : " false", file);
}

static bool has_result(const struct ir_node *node)
{
    return node->kind < IR_OUTPUT || node->kind == IR_LOAD_ELEMENT || node->kind == IR_MERGE ||
           node->kind == IR_PHI;
}

static void print_node(FILE *file, const struct ir_builder *b, ir_value value, int depth)
{
    static const char *const types[] = {[IR_FLOAT] = "float", [IR_INT] = "int", [IR_BOOL] = "bool"};
    const struct ir_node *node = ir_node(b, value);
    fprintf(file, "%*s", 2 * MIN(depth, 20), "");
    if (has_result(node))
        fprintf(file, "%s%s %%%d = ", node->uniform ? "uniform " : "", types[node->type], value);
    fputs(node->kind == IR_SAMPLE && node->affine ? "AFFINE_SAMPLE" : name_of(node), file);
    if (node->kind == IR_OUTPUT && node->value == IR_DISCARD_PORT)
        fputs(" discard", file);
    else if (node->kind == IR_OUTPUT)
        print_word(file, "out", node->value);
    else if (node->kind >= IR_GATHER && node->kind < IR_IF)
        fprintf(file, "[%d]", node->value);
    int count = node->count;
    while (count && !node->args[count - 1])
        count--;
    for (int k = 0; k < count; k++)
        print_argument(file, b, node->args[k]);
    fputc('\n', file);
}

void ir_print(FILE *file, const struct ir_builder *b)
{
    for (int uniform = 1; uniform >= 0; uniform--)
        for (int i = 1, depth = 1; i < b->nodes.count; i++) {
            const struct ir_node *node = ir_node(b, i);
            bool leaf = node->kind == IR_LITERAL || node->kind == IR_CONSTANT || node->kind == IR_INPUT;
            if (leaf || node->uniform != uniform)
                continue;
            depth -= node->kind == IR_END_IF || node->kind == IR_END_LOOP;
            print_node(file, b, i, depth);
            depth += node->kind == IR_IF || node->kind == IR_LOOP;
        }
}
