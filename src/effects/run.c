/* Runs a script for one frame. This only records work; no pixel is touched on the calling thread. */
#include "effects/tree.h"
#include "pipe/rect.h"

#include <math.h>
#include <stdlib.h>

enum { FARTHEST_VERTEX = 1 << 20 };

struct unit {
    struct image_name source;
    enum pipe_filter filter;
    enum pipe_wrap wrap;
};

/* Each frame starts afresh with this. */
struct machine {
    struct script *script;
    struct recording *recording;
    const struct statement *statement;
    struct unit units[PROGRAM_MAX_TEXTURES];
    struct image_name destination;
    struct drawing pen;
    int steps, passes, drawings;
    int64_t surface_texels; /* of those that exist, or have in this frame */
};

#define FAIL(machine, ...)                                                                                   \
    compilation_fail(&(machine)->script->compilation, (machine)->statement->position, __VA_ARGS__)

static void require_memory(struct machine *machine, bool succeeded)
{
    if (!succeeded)
        FAIL(machine, "out of memory");
}

static void count(struct machine *machine, int *counter, int limit, const char *what)
{
    if (++*counter > limit)
        FAIL(machine, "a script can have at most %d %s in a frame", limit, what);
}

static void upload(struct machine *machine, struct loaded_texture *texture)
{
    texture->image = picture_upload(&texture->picture, machine->recording->screen, machine->recording->pipe);
    require_memory(machine, texture->image);
    free(texture->picture.words);
    texture->picture.words = NULL;
}

static bool is_back_buffer(struct image_name name) { return !name.surface && !name.texture; }

/* NULL for a surface with no pixels. */
static struct pipe_image *find_image(struct machine *machine, struct image_name name)
{
    if (name.texture && !name.texture->image)
        upload(machine, name.texture);
    return name.texture   ? name.texture->image
           : name.surface ? name.surface->image
                          : machine->recording->state.back_buffer;
}

static double evaluate(struct machine *machine, const struct expression *expression)
{
    count(machine, &machine->steps, SCRIPT_MAX_STEPS, "steps");
    double operands[MAX_OPERANDS];
    const struct pipe_image *image;
    switch (expression->kind) {
    case EXPRESSION_NUMBER: return expression->number;
    case EXPRESSION_VARIABLE: return *expression->variable;
    case EXPRESSION_RANDOM: return random_from_seed(machine->script->random_count++);
    case EXPRESSION_CALL:
        for (int i = 0; i < expression->function->operand_count; i++)
            operands[i] = evaluate(machine, expression->operands[i]);
        return expression->function->apply(operands);
    default:
        image = expression->kind == EXPRESSION_SURFACE_SIZE
                    ? expression->surface->image
                    : find_image(machine, machine->units[expression->unit].source);
        return image ? pipe_image_extent(image, expression->axis) : 0;
    }
}

static struct pipe_image *create_surface_image(struct machine *machine, int width, int height)
{
    if ((machine->surface_texels += (int64_t)width * height) > SCRIPT_MAX_SURFACE_TEXELS)
        FAIL(machine, "a script's surfaces can have at most %d pixels in all", SCRIPT_MAX_SURFACE_TEXELS);
    struct pipe_image *image = pipe_image_create(
        machine->recording->screen, &(struct pipe_image_desc){PIPE_FORMAT_RGBA8, width, height, 1, 1});
    require_memory(machine, image);
    return image;
}

static void allocate(struct machine *machine, struct surface *surface, const double size[2])
{
    if (size[0] >= PIPE_MAX_IMAGE_SIZE + 1 || size[1] >= PIPE_MAX_IMAGE_SIZE + 1)
        FAIL(machine, "a surface can be at most %d pixels wide and high", PIPE_MAX_IMAGE_SIZE);
    struct pipe_rect wanted = {0, 0, (int)MAX(size[0], 0), (int)MAX(size[1], 0)};
    if (surface->image && rect_equal(rect_of_image(surface->image), wanted))
        return;
    surface_release(surface);
    if (!rect_is_empty(wanted))
        surface->image = create_surface_image(machine, wanted.x1, wanted.y1);
}

static float *find_constant(struct script *script, struct shader *shader,
                            const struct program_binding *binding)
{
    return binding->kind == BINDING_LOCAL ? shader->locals[binding->index]
           : binding->kind == BINDING_ENV ? script->shared_constants[binding->index]
                                          : NULL;
}

static void set_constant(struct machine *machine, struct shader *shader, const double *values)
{
    int limit = shader ? PROGRAM_MAX_LOCALS : PROGRAM_MAX_ENV;
    if (!(values[0] >= 0 && values[0] < limit))
        FAIL(machine, "the index must be from 0 to %d", limit - 1);
    float *vector = (shader ? shader->locals : machine->script->shared_constants)[(int)values[0]];
    for (int c = 0; c < 4; c++)
        vector[c] = (float)values[c + 1];
}

static const void *gather_constants(struct machine *machine, struct shader *shader)
{
    const struct program *program = shader->program->whole;
    float(*constants)[4] =
        arena_allocate(&machine->recording->arena, program->constant_count * sizeof *constants);
    require_memory(machine, constants);
    for (int i = 0; i < program->constant_count; i++)
        memcpy(constants[i],
               find_constant(machine->script, shader, &program->bindings[i]) ?: program->bindings[i].value,
               sizeof *constants);
    return constants;
}

static struct unit find_unit(const struct machine *machine, unsigned unit)
{
    return unit == SPLIT_KILLED_UNIT
               ? (struct unit){machine->destination, PIPE_FILTER_NEAREST, PIPE_WRAP_EDGE}
               : machine->units[unit];
}

static void apply(struct machine *machine, struct shader *shader)
{
    struct recording *recording = machine->recording;
    struct surface *surface = machine->destination.surface;
    count(machine, &machine->passes, SCRIPT_MAX_PASSES, "passes");
    if (surface && !surface->image)
        return;
    const struct split *split = surface ? &shader->program->with_alpha : &shader->program->without_alpha;
    FOR_EACH_BIT (unit, split->alpha_units)
        if (is_back_buffer(find_unit(machine, unit).source) &&
            recording->state.back_buffer->desc.format != PIPE_FORMAT_RGBX8)
            require_memory(machine, recording_own_back_buffer(recording));

    struct pipe_filter_step step = {
        .program = shader->program, .constants = gather_constants(machine, shader), .temporary = !surface};
    bool reads_itself = false;
    FOR_EACH_BIT (index, split->units) {
        struct unit unit = find_unit(machine, index);
        step.sources[index] = (struct pipe_filter_source){
            find_image(machine, unit.source) ?: recording->blank, unit.filter, unit.wrap, NULL};
        reads_itself |= surface && unit.source.surface == surface;
    }
    if (reads_itself) {
        struct pipe_image *read = surface->image;
        surface->image = surface->spare ?: create_surface_image(machine, read->desc.width, read->desc.height);
        surface->spare = read;
    }
    step.destination = surface ? surface->image : recording_next_version(recording);
    require_memory(machine, step.destination && recording_add_filter(recording, &step, shader->text));
}

static void set_color(float color[4], const double *values)
{
    for (int c = 0; c < 4; c++)
        color[c] = (float)CLAMP(values[c], 0, 1);
}

static void draw(struct machine *machine, const struct statement *statement, const double *values)
{
    count(machine, &machine->drawings, SCRIPT_MAX_DRAWINGS, "shapes");
    struct drawing drawing = machine->pen;
    if (statement->kind == STATEMENT_CLEAR) {
        set_color(drawing.color, values);
    } else {
        drawing.vertex_count = statement->value_count / 2;
        for (int i = 0; i < statement->value_count; i++) {
            if (!(fabs(values[i]) <= FARTHEST_VERTEX))
                return;
            drawing.vertices[i / 2][i % 2] = (float)values[i];
        }
    }
    if (is_back_buffer(machine->destination))
        require_memory(machine, recording_own_back_buffer(machine->recording));
    enum operation_kind kind = statement->kind == STATEMENT_CLEAR ? OPERATION_CLEAR : OPERATION_DRAW;
    if ((drawing.destination = find_image(machine, machine->destination)))
        require_memory(machine, recording_add_drawing(machine->recording, kind, &drawing));
}

static void run_statements(struct machine *machine, struct statement *statement);

static void run_loop(struct machine *machine, const struct statement *loop, const double range[2])
{
    for (int turn = 0; range[0] + turn <= range[1]; turn++) {
        machine->statement = loop;
        count(machine, &machine->steps, SCRIPT_MAX_STEPS, "steps");
        *loop->variable = range[0] + turn;
        run_statements(machine, loop->body);
    }
}

static void run_statement(struct machine *machine, struct statement *statement, const double *values)
{
    struct unit *unit = &machine->units[statement->unit];
    switch (statement->kind) {
    case STATEMENT_INITIALIZE:
    case STATEMENT_ASSIGN: *statement->variable = values[0]; break;
    case STATEMENT_IF:
        run_statements(machine, values[0] != 0 ? statement->body : statement->otherwise);
        break;
    case STATEMENT_FOR: run_loop(machine, statement, values); break;
    case STATEMENT_ALLOCATE: allocate(machine, statement->image.surface, values); break;
    case STATEMENT_FREE: surface_release(statement->image.surface); break;
    case STATEMENT_SOURCE: unit->source = statement->image; break;
    case STATEMENT_FILTER: unit->filter = statement->mode; break;
    case STATEMENT_WRAP: unit->wrap = statement->mode; break;
    case STATEMENT_DESTINATION: machine->destination = statement->image; break;
    case STATEMENT_CONSTANT: set_constant(machine, statement->shader, values); break;
    case STATEMENT_APPLY: apply(machine, statement->shader); break;
    case STATEMENT_PEN_COLOR: set_color(machine->pen.color, values); break;
    case STATEMENT_PEN_SIZE: machine->pen.size = (float)CLAMP(values[0], 1, PIPE_MAX_POINT_SIZE); break;
    case STATEMENT_CLEAR:
    case STATEMENT_DRAW: draw(machine, statement, values); break;
    }
}

static void run_statements(struct machine *machine, struct statement *statement)
{
    for (; statement; statement = statement->next) {
        machine->statement = statement;
        count(machine, &machine->steps, SCRIPT_MAX_STEPS, "steps");
        if (statement->kind == STATEMENT_INITIALIZE && statement->has_run)
            continue;
        double values[MAX_VALUES] = {0};
        for (int i = 0; i < statement->value_count; i++)
            values[i] = evaluate(machine, statement->values[i]);
        statement->has_run = true;
        run_statement(machine, statement, values);
    }
}

static void clear_constants(struct script *script)
{
    for (int i = 0; i < script->summary.shader_count; i++) {
        const struct program *program = script->shaders[i]->program->whole;
        for (int k = 0; k < program->constant_count; k++) {
            float *vector = find_constant(script, script->shaders[i], &program->bindings[k]);
            if (vector)
                memset(vector, 0, sizeof(float[4]));
        }
    }
}

struct frame {
    struct machine machine;
    struct effect_time time;
};

static void run_frame(UNUSED struct compilation *compilation, void *data)
{
    struct machine *machine = &((struct frame *)data)->machine;
    struct effect_time time = ((struct frame *)data)->time;
    struct script *script = machine->script;
    double *built_ins = script->built_ins;
    const struct pipe_image_desc *size = &machine->recording->state.back_buffer->desc;
    bool resized = built_ins[BUILT_IN_WIDTH] != size->width || built_ins[BUILT_IN_HEIGHT] != size->height;
    for (struct surface *surface = script->surfaces; surface < script->surfaces + script->surface_count;
         surface++) {
        if (resized)
            surface_release(surface);
        if (surface->image)
            machine->surface_texels += rect_area(rect_of_image(surface->image)) * (surface->spare ? 2 : 1);
    }
    built_ins[BUILT_IN_WIDTH] = size->width;
    built_ins[BUILT_IN_HEIGHT] = size->height;
    built_ins[BUILT_IN_DELTA] = built_ins[BUILT_IN_FRAME] > 0 ? time.elapsed - built_ins[BUILT_IN_TIME] : 0;
    built_ins[BUILT_IN_TIME] = time.elapsed;
    built_ins[BUILT_IN_HOUR] = floor(time.of_day / 3600);
    built_ins[BUILT_IN_MINUTE] = fmod(floor(time.of_day / 60), 60);
    built_ins[BUILT_IN_SECOND] = fmod(time.of_day, 60);
    clear_constants(script);
    run_statements(machine, script->statements);
    built_ins[BUILT_IN_FRAME]++;
}

bool script_run(struct script *script, struct recording *recording, struct effect_time time,
                struct effect_error *error)
{
    struct frame frame = {
        {.script = script, .recording = recording, .pen = {.color = {1, 1, 1, 1}, .size = 1}}, time};
    for (int unit = 0; unit < PROGRAM_MAX_TEXTURES; unit++)
        frame.machine.units[unit] = (struct unit){.filter = PIPE_FILTER_LINEAR, .wrap = PIPE_WRAP_EDGE};
    struct recording_state before = recording->state;
    bool done = compilation_attempt(&script->compilation, run_frame, &frame);
    script->summary.passes = frame.machine.passes;
    if (!done) {
        recording_rewind(recording, before);
        script_describe_error(script, error);
    }
    return done;
}
