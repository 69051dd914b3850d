#include "compiler/split.h"

#include "compiler/passes/passes.h"
#include "exec/build.h"

#include <stdlib.h>

enum dependence { ON_COLUMN = 1 << SPLIT_COLUMNS, ON_ROW = 1 << SPLIT_ROWS, ON_PIXEL = ON_COLUMN | ON_ROW };

/* One of the three programs that are being made. */
struct piece {
    struct ir_builder *b;
    ir_value *copies; /* by node of the whole */
};

struct splitter {
    const struct ir_builder *whole;
    struct piece pixels, axes[SPLIT_AXES];
    struct split *split;
    uint32_t untapped_units;
    int first_row_word;
    const int *uses;
    uint8_t *dependences;
};

static ir_value input(struct ir_builder *b, enum ir_type type, int port)
{
    return ir_input(b, type, port / 4, port % 4);
}
static void output(struct ir_builder *b, int port, ir_value value)
{
    ir_output(b, port / 4, port % 4, value);
}

/* A copy of the program whose only outputs are the first `channels` of its colour. Channels that are not
 * written are 0, and a discard becomes a choice between two colours. */
static struct ir_builder *copy_whole(struct compilation *compilation, const struct program *program,
                                     int channels)
{
    struct ir_builder *b = ir_builder_create(compilation);
    const int slot = program->output_masks[RESULT_COLOR] ? RESULT_COLOR : RESULT_DATA0;
    ir_value color[4] = {0}, killed = 0, kept[4];
    b->element_words = program->code->layout.element_count;
    for (int i = 1; i < program->code->node_count; i++) {
        struct ir_node node = program->code->nodes[i];
        if (node.kind == IR_OUTPUT && node.value / 4 == slot)
            color[node.value % 4] = node.args[0];
        if (node.kind == IR_OUTPUT && node.value == IR_DISCARD_PORT)
            killed = node.args[0];
        /* There are no mipmaps to choose from. */
        if (node.kind == IR_SAMPLE)
            memset(node.args + SAMPLE_LOD, 0, (SAMPLE_ARGUMENTS - SAMPLE_LOD) * sizeof *node.args);
        ir_append(b, node.kind == IR_OUTPUT ? *ir_node(b, 0) : node);
    }
    struct ir_sampling position = {.sampler = SPLIT_KILLED_UNIT, .target = PROGRAM_TARGET_RECT};
    for (int axis = 0; axis < SPLIT_AXES; axis++)
        position.coords[axis] = ir_input(b, IR_FLOAT, VARYING_POSITION, axis);
    ir_sample(b, &position, kept);
    for (int c = 0; c < channels; c++) {
        color[c] = color[c] ?: ir_float(b, 0);
        color[c] = killed ? ir_select(b, killed, kept[c], color[c]) : color[c];
    }
    for (int c = 0; c < channels; c++)
        output(b, c, color[c]);
    remove_dead_code(b);
    return b;
}

static unsigned input_dependence(int port)
{
    int slot = port / 4;
    if (slot >= VARYING_GENERIC0 && slot < VARYING_POINT_COORD)
        return 1U << port % 2;
    bool is_place = slot == VARYING_POSITION || (slot >= VARYING_TEXCOORD0 && slot < VARYING_GENERIC0);
    return is_place && port % 4 < SPLIT_AXES ? 1U << port % 4 : 0;
}

/* Without `hoists`, only the inputs are found for each column and row. */
static void find_dependences(struct splitter *splitter, bool hoists)
{
    for (int i = 1; i < splitter->whole->nodes.count; i++) {
        const struct ir_node *node = ir_node(splitter->whole, i);
        unsigned dependence = node->kind == IR_INPUT ? input_dependence(node->value) : 0;
        for (int k = 0; k < node->count; k++)
            dependence |= splitter->dependences[node->args[k]];
        bool stays = node->kind == IR_SAMPLE || node->kind >= IR_OUTPUT || (!hoists && !ir_floats(node));
        splitter->dependences[i] = stays ? ON_PIXEL : dependence;
    }
}

/* Makes sure that the pixels' program has a value of the whole, by passing it from its axis if need be. */
static ir_value use(struct splitter *splitter, ir_value value)
{
    struct piece *pixels = &splitter->pixels;
    if (!value || pixels->copies[value])
        return pixels->copies[value];
    enum split_axis axis = splitter->dependences[value] == ON_COLUMN ? SPLIT_COLUMNS : SPLIT_ROWS;
    enum ir_type type = ir_node(splitter->whole, value)->type;
    /* Past the limit the split is thrown away. */
    int index = splitter->split->value_counts[axis]++ % SPLIT_MAX_VALUES;
    output(splitter->axes[axis].b, SPLIT_MAX_TAPS + index, splitter->axes[axis].copies[value]);
    return pixels->copies[value] = axis == SPLIT_COLUMNS
                                       ? input(pixels->b, type, SPLIT_MAX_TAPS + index)
                                       : ir_constant(pixels->b, type, splitter->first_row_word + index);
}

/* Returns false if the sample cannot be a tap. */
static bool make_tap(struct splitter *splitter, ir_value sample)
{
    const struct ir_node *node = ir_node(splitter->whole, sample);
    struct split *split = splitter->split;
    const ir_value *at = node->args;
    split->units |= 1U << node->value;
    split->alpha_units |= (uint32_t)(splitter->uses[sample + 4] != 0) << node->value;
    if (split->tap_count == SPLIT_MAX_TAPS || splitter->untapped_units >> node->value & 1 || at[2] ||
        splitter->dependences[at[0]] & ON_ROW || splitter->dependences[at[1]] & ON_COLUMN)
        return false;

    int tap = split->tap_count++;
    split->tap_units[tap] = node->value;
    for (int axis = 0; axis < SPLIT_AXES; axis++) {
        const struct piece *piece = &splitter->axes[axis];
        output(piece->b, tap, piece->copies[at[axis]] ?: ir_float(piece->b, 0));
    }
    struct ir_builder *b = splitter->pixels.b;
    ir_value word = input(b, IR_INT, tap);
    for (int c = 0; c < 4; c++)
        splitter->pixels.copies[sample + 1 + c] = ir_binary(b, IR_FBYTE, word, ir_int(b, 8 * c));
    return true;
}

static void copy_ordered(struct splitter *splitter, ir_value value)
{
    struct ir_builder *b = splitter->pixels.b;
    ir_value *copies = splitter->pixels.copies;
    struct ir_node node = *ir_node(splitter->whole, value);
    for (int k = 0; k < node.count; k++)
        node.args[k] = node.kind == IR_PHI && k ? 0 : use(splitter, node.args[k]);
    for (ir_value phi = node.value + 1;
         node.kind == IR_END_LOOP && ir_node(splitter->whole, phi)->kind == IR_PHI; phi++) {
        ir_value next = use(splitter, ir_node(splitter->whole, phi)->args[1]);
        b->nodes.items[copies[phi]].args[1] = next;
    }
    if (node.kind >= IR_END_IF)
        node.value = copies[node.value];
    if (node.kind == IR_END_IF || node.kind == IR_END_LOOP)
        ir_close_region(b);
    copies[value] = ir_append(b, node);
    if (node.kind == IR_IF || node.kind == IR_WHILE)
        ir_open_region(b);
}

static void store_channel(struct splitter *splitter, int channel, ir_value value, ir_value results[4])
{
    struct split *split = splitter->split;
    struct ir_builder *b = splitter->pixels.b;
    value = use(splitter, value);
    bool is_clamped_later = !(splitter->untapped_units >> SPLIT_KILLED_UNIT & 1);
    while (is_clamped_later && ir_node(b, value)->kind == IR_FSAT)
        value = ir_node(b, value)->args[0];
    const struct ir_node *node = ir_node(b, results[channel] = value);
    split->copies_tap &= node->kind == IR_FBYTE && ir_has_bits(b, node->args[1], 8U * channel);
    int port = 0;
    while (results[port] != value)
        port++;
    split->outputs[channel] = port;
    if (port == channel)
        output(b, channel, value);
}

static void distribute(struct splitter *splitter)
{
    struct piece *pixels = &splitter->pixels;
    ir_value results[4];
    splitter->split->copies_tap = true;
    for (int i = 1; i < splitter->whole->nodes.count; i++) {
        const struct ir_node *node = ir_node(splitter->whole, i);
        for (int axis = 0; axis < SPLIT_AXES && splitter->dependences[i] != ON_PIXEL; axis++)
            splitter->axes[axis].copies[i] =
                ir_copy(splitter->axes[axis].b, node, splitter->axes[axis].copies);
        if ((splitter->dependences[i] != ON_PIXEL && !node->uniform) || pixels->copies[i] ||
            (node->kind == IR_SAMPLE && make_tap(splitter, i)))
            continue;
        if (node->kind == IR_OUTPUT) {
            store_channel(splitter, node->value, node->args[0], results);
        } else if (node->kind > IR_OUTPUT) {
            copy_ordered(splitter, i);
        } else {
            for (int k = 0; k < node->count; k++)
                use(splitter, node->args[k]);
            pixels->copies[i] = ir_copy(pixels->b, node, pixels->copies);
        }
    }
    splitter->split->copies_tap &= splitter->split->tap_count == 1;
}

static struct piece start_piece(const struct ir_builder *whole)
{
    return (struct piece){ir_builder_create(whole->compilation),
                          compilation_allocate(whole->compilation, whole->nodes.count, sizeof(ir_value))};
}

struct request {
    struct split_program *program;
    uint32_t untapped_units;
};

/* Returns false if the axes would have to pass too many values. */
static bool try_split(const struct request *request, const struct ir_builder *whole, bool hoists,
                      struct split *split)
{
    struct splitter splitter = {
        .whole = whole,
        .pixels = start_piece(whole),
        .axes = {start_piece(whole), start_piece(whole)},
        .split = split,
        .untapped_units = request->untapped_units,
        .first_row_word = 4 * request->program->whole->constant_count,
        .uses = count_uses(whole),
        .dependences = compilation_allocate(whole->compilation, whole->nodes.count, sizeof(uint8_t)),
    };
    *split = (struct split){0};
    splitter.pixels.b->element_words = whole->element_words;
    find_dependences(&splitter, hoists);
    distribute(&splitter);
    if (MAX(split->value_counts[SPLIT_COLUMNS], split->value_counts[SPLIT_ROWS]) > SPLIT_MAX_VALUES)
        return false;

    const struct program declared = {.stage = PROGRAM_FRAGMENT};
    for (int axis = 0; axis < SPLIT_AXES; axis++)
        split->axes[axis] = exec_build(splitter.axes[axis].b, &declared);
    split->pixels = exec_build(splitter.pixels.b, &declared);
    if (split->pixels->code->layout.max_lanes < EXEC_MAX_LANES)
        compilation_fail(whole->compilation, 0, "the program's arrays are too large for an effect");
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

static void split_both(struct compilation *compilation, void *data)
{
    const struct request *request = data;
    struct split_program *program = request->program;
    if (!program)
        compilation_out_of_memory(compilation);
    for (int channels = 3; channels <= 4; channels++) {
        struct split *split = channels == 4 ? &program->with_alpha : &program->without_alpha;
        const struct ir_builder *whole = copy_whole(compilation, program->whole, channels);
        if (!try_split(request, whole, true, split) && !try_split(request, whole, false, split))
            compilation_fail(compilation, 0, "the program reads too many of the fragment's attributes");
    }
}

struct split_program *split_program_create(const struct program *whole, uint32_t untapped_units,
                                           struct text_error *error)
{
    struct split_program *program = calloc(1, sizeof *program);
    if (program) {
        ref_init(&program->ref, destroy);
        program->whole = ref_take(whole);
    }
    struct compilation compilation = {.error = error};
    bool done = compilation_attempt(&compilation, split_both, &(struct request){program, untapped_units});
    compilation_finish(&compilation);
    if (done)
        return program;
    ref_drop(program);
    return NULL;
}
