#include "program/split.h"
#include "program/lower.h"
#include "util/macros.h"

#include <stdlib.h>

enum dependence { ON_COLUMN = 1 << SPLIT_COLUMNS, ON_ROW = 1 << SPLIT_ROWS, ON_PIXEL = ON_COLUMN | ON_ROW };

struct splitter {
    struct graph *whole, pixels, axes[SPLIT_AXES];
    struct split *split;
    bool hoists;          /* false to compute only the inputs for each column and row */
    uint8_t *dependences; /* these are by node of the whole */
    bool *live;
    int *copies; /* in `pixels` */
};

static const struct node *node_of(const struct graph *graph, int node) { return &graph->nodes.items[node]; }

static int input(struct graph *graph, int port)
{
    return graph_leaf(graph, NODE_INPUT, CODE_PORT(inputs, port));
}

static void output(struct graph *graph, int port, int node)
{
    graph_store(graph, STORE_OUTPUT, CODE_PORT(outputs, port), node);
}

/* Channels that are not written are 0, and KIL becomes a choice between two colours. */
static void find_color(struct graph *graph, int color[4])
{
    for (int c = 0; c < 4; c++)
        color[c] = graph_float(graph, 0);
    for (int i = 0; i < graph->stores.count; i++) {
        struct graph_store store = graph->stores.items[i];
        for (int c = 0; c < 4; c++)
            if (store.index == (int)CODE_PORT(outputs, 4 * RESULT_COLOR + c))
                color[c] = store.node;
        if (store.index != (int)CODE_PORT(coverage, 0))
            continue;
        int killed = node_of(graph, store.node)->kind == OP_SELECT
                         ? node_of(graph, store.node)->arguments[0]
                         : graph_leaf(graph, NODE_LITERAL, GRAPH_TRUE);
        int position[4] = {input(graph, 4 * VARYING_POSITION), input(graph, 4 * VARYING_POSITION + 1)};
        int kept = graph_sample(graph, SPLIT_KILLED_UNIT, position);
        for (int c = 0; c < 4; c++)
            color[c] = graph_select(graph, killed, kept + c, color[c]);
    }
}

static unsigned input_dependence(const struct node *node)
{
    size_t port = (node->value - CODE_PORT(inputs, 0)) / sizeof(float *), slot = port / 4;
    return (slot == VARYING_POSITION || slot >= VARYING_TEXCOORD0) && port % 4 < SPLIT_AXES ? 1U << port % 4
                                                                                            : 0;
}

static void analyse(struct splitter *splitter, const int *color, int channels)
{
    const struct graph *whole = splitter->whole;
    for (int c = 0; c < channels; c++)
        splitter->live[color[c]] = true;
    for (int i = whole->nodes.count - 1; i > 0; i--) {
        const struct node *node = node_of(whole, i);
        /* There are no mipmaps for a bias to choose from. */
        for (int k = 0; k < 3 && splitter->live[i]; k++)
            splitter->live[node->arguments[k]] = true;
    }
    for (int i = 1; i < whole->nodes.count; i++) {
        const struct node *node = node_of(whole, i);
        unsigned dependence = node->kind == NODE_INPUT ? input_dependence(node) : 0;
        for (int k = 0; k < 3; k++)
            dependence |= splitter->dependences[node->arguments[k]];
        bool stays = !splitter->hoists && node->kind < OP_COUNT && !node->uniform;
        splitter->dependences[i] = stays || node->kind == NODE_SAMPLE ? ON_PIXEL : dependence;
    }
}

/* Returns the node of `pixels` for one of the whole, first passing it from its axis if it has one. */
static int use(struct splitter *splitter, int node)
{
    if (!node || splitter->copies[node])
        return splitter->copies[node];
    enum split_axis axis = splitter->dependences[node] == ON_COLUMN ? SPLIT_COLUMNS : SPLIT_ROWS;
    int value = splitter->split->value_counts[axis]++;
    output(&splitter->axes[axis], SPLIT_MAX_TAPS + value, node);
    return splitter->copies[node] = axis == SPLIT_COLUMNS
                                        ? input(&splitter->pixels, SPLIT_MAX_TAPS + value)
                                        : graph_leaf(&splitter->pixels, NODE_CONSTANT,
                                                     4 * splitter->whole->bindings.count + value);
}

static void copy_sample(struct splitter *splitter, int index)
{
    const struct node *node = node_of(splitter->whole, index);
    struct split *split = splitter->split;
    struct graph *pixels = &splitter->pixels;
    const int *at = node->arguments;
    int *parts = splitter->copies + index + 1;
    split->units |= 1U << node->value;
    split->alpha_units |= (uint32_t)splitter->live[index + 4] << node->value;

    if (split->tap_count == SPLIT_MAX_TAPS || at[2] || splitter->dependences[at[0]] & ON_ROW ||
        splitter->dependences[at[1]] & ON_COLUMN) {
        int coords[4] = {0};
        for (int k = 0; k < 3; k++)
            coords[k] = use(splitter, at[k]);
        int first = graph_sample(pixels, node->value, coords);
        for (int c = 0; c < 4; c++)
            parts[c] = first + c;
        return;
    }
    int tap = split->tap_count++;
    split->tap_units[tap] = node->value;
    for (int axis = 0; axis < SPLIT_AXES; axis++)
        output(&splitter->axes[axis], tap, at[axis] ? at[axis] : graph_float(splitter->whole, 0));
    for (int c = 0; c < 4; c++)
        parts[c] = graph_binary(pixels, OP_BYTE, input(pixels, tap), graph_leaf(pixels, NODE_LITERAL, 8 * c));
}

static void copy_node(struct splitter *splitter, int index)
{
    const struct node *node = node_of(splitter->whole, index);
    struct graph *pixels = &splitter->pixels;
    int *copy = &splitter->copies[index];
    if (node->kind == NODE_SAMPLE) {
        copy_sample(splitter, index);
    } else if (node->kind == NODE_LITERAL || node->kind == NODE_CONSTANT) {
        *copy = graph_leaf(pixels, node->kind, node->value);
    } else if (node->kind < OP_COUNT) {
        int a = use(splitter, node->arguments[0]), b = use(splitter, node->arguments[1]),
            c = use(splitter, node->arguments[2]);
        *copy = node->kind == OP_LOAD ? a
                : c                   ? graph_select(pixels, a, b, c)
                : b                   ? graph_binary(pixels, node->kind, a, b)
                                      : graph_unary(pixels, node->kind, a);
    }
}

static void store_color(struct splitter *splitter, const int *color, int channels)
{
    struct split *split = splitter->split;
    struct graph *pixels = &splitter->pixels;
    split->copies_tap = split->tap_count == 1;
    int results[4];
    for (int c = 0; c < channels; c++) {
        results[c] = use(splitter, color[c]);
        while (node_of(pixels, results[c])->kind == OP_SATURATE)
            results[c] = node_of(pixels, results[c])->arguments[0];
        const struct node *result = node_of(pixels, results[c]);
        split->copies_tap &=
            result->kind == OP_BYTE && node_of(pixels, result->arguments[1])->value == 8U * c;
        int port = 0;
        while (results[port] != results[c])
            port++;
        split->outputs[c] = port;
        if (port == c)
            output(pixels, c, results[c]);
    }
}

/* Returns false if the axes would have to pass too many values. */
static bool try_split(struct graph *whole, const int *color, int channels, bool hoists, struct split *split)
{
    struct compilation *compilation = whole->compilation;
    int count = whole->nodes.count;
    struct splitter splitter = {
        .whole = whole,
        .pixels = {.compilation = compilation},
        .axes = {{.compilation = compilation}, {.compilation = compilation}},
        .split = split,
        .hoists = hoists,
        .dependences = compilation_allocate(compilation, count, sizeof(uint8_t)),
        .live = compilation_allocate(compilation, count, sizeof(bool)),
        .copies = compilation_allocate(compilation, count, sizeof(int)),
    };
    *split = (struct split){0};
    graph_begin_block(&splitter.pixels, 0);
    analyse(&splitter, color, channels);
    for (int i = 1; i < count; i++)
        if (splitter.live[i] && (splitter.dependences[i] == ON_PIXEL || node_of(whole, i)->uniform))
            copy_node(&splitter, i);
    store_color(&splitter, color, channels);
    if (MAX(split->value_counts[SPLIT_COLUMNS], split->value_counts[SPLIT_ROWS]) > SPLIT_MAX_VALUES)
        return false;

    const struct program header = {.stage = PROGRAM_FRAGMENT};
    for (int axis = 0; axis < SPLIT_AXES; axis++) {
        struct graph part = *whole;
        part.stores.items = splitter.axes[axis].stores.items;
        part.stores.count = splitter.axes[axis].stores.count;
        split->axes[axis] = emit_program(&part, &header);
    }
    split->pixels = emit_program(&splitter.pixels, &header);
    return true;
}

static void destroy(void *object)
{
    struct split_program *program = object;
    ref_drop(program->whole);
    for (int alpha = 0; alpha < 2; alpha++) {
        const struct split *split = alpha ? &program->with_alpha : &program->without_alpha;
        ref_drop(split->pixels);
        for (int axis = 0; axis < SPLIT_AXES; axis++)
            ref_drop(split->axes[axis]);
    }
    free(program);
}

static void emit_split(struct graph *graph, const struct program *header, void *result)
{
    struct split_program *program = *(struct split_program **)result = calloc(1, sizeof *program);
    if (!program)
        compilation_out_of_memory(graph->compilation);
    ref_init(&program->ref, destroy);
    program->whole = emit_program(graph, header);

    int color[4];
    find_color(graph, color);
    for (int channels = 3; channels <= 4; channels++) {
        struct split *split = channels == 4 ? &program->with_alpha : &program->without_alpha;
        if (!try_split(graph, color, channels, true, split) &&
            !try_split(graph, color, channels, false, split))
            compilation_fail(graph->compilation, graph->compilation->length,
                             "the program reads too many of the fragment's attributes");
    }
}

struct split_program *program_assemble_split(const char *text, size_t length, struct text_error *error)
{
    struct split_program *program = NULL;
    if (compile_text(PROGRAM_ARB_FRAGMENT, text, length, error, emit_split, &program))
        return program;
    ref_drop(program);
    return NULL;
}
