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

/* NULL for a surface with no pixels, and for a colour table. */
static struct pipe_image *find_image(struct machine *machine, struct image_name name)
{
    if (name.texture && !name.texture->image && !name.texture->table)
        upload(machine, name.texture);
    return name.texture   ? name.texture->image
           : name.surface ? name.surface->image
                          : machine->recording->state.back_buffer;
}

static int measure(struct machine *machine, struct image_name name, int axis)
{
    const struct pipe_image *image = find_image(machine, name);
    return image ? pipe_image_extent(image, axis) : name.texture ? name.texture->table->size : 0;
}

static double evaluate(struct machine *machine, const struct expression *expression)
{
    count(machine, &machine->steps, SCRIPT_MAX_STEPS, "steps");
    double operands[MAX_OPERANDS];
    switch (expression->kind) {
    case EXPRESSION_NUMBER: return expression->number;
    case EXPRESSION_VARIABLE: return *expression->variable;
    case EXPRESSION_RANDOM: return random_from_seed(machine->script->random_count++);
    case EXPRESSION_CALL:
        for (int i = 0; i < expression->function->operand_count; i++)
            operands[i] = evaluate(machine, expression->operands[i]);
        return expression->function->apply(operands);
    case EXPRESSION_SURFACE_SIZE:
        return measure(machine, (struct image_name){expression->surface, NULL}, expression->axis);
    case EXPRESSION_UNIT_SIZE:
        return measure(machine, machine->units[expression->unit].source, expression->axis);
    default: return measure(machine, machine->destination, expression->axis);
    }
}

/* A pixel of half floats counts twice. */
static int64_t count_words(const struct pipe_image_desc *desc)
{
    return (int64_t)desc->width * desc->height * pipe_format_info(desc->format)->words;
}

static struct pipe_image *create_surface_image(struct machine *machine, struct pipe_image_desc desc)
{
    if ((machine->surface_texels += count_words(&desc)) > SCRIPT_MAX_SURFACE_TEXELS)
        FAIL(machine, "a script's surfaces can have at most %d pixels in all", SCRIPT_MAX_SURFACE_TEXELS);
    struct pipe_image *image = pipe_image_create(machine->recording->screen, &desc);
    require_memory(machine, image);
    return image;
}

static void allocate(struct machine *machine, struct surface *surface, const double size[2],
                     enum pipe_format format)
{
    if (size[0] >= PIPE_MAX_IMAGE_SIZE + 1 || size[1] >= PIPE_MAX_IMAGE_SIZE + 1)
        FAIL(machine, "a surface can be at most %d pixels wide and high", PIPE_MAX_IMAGE_SIZE);
    struct pipe_rect wanted = {0, 0, (int)MAX(size[0], 0), (int)MAX(size[1], 0)};
    if (surface->image && rect_equal(rect_of_image(surface->image), wanted) &&
        surface->image->desc.format == format)
        return;
    surface_release(surface);
    if (!rect_is_empty(wanted))
        surface->image =
            create_surface_image(machine, (struct pipe_image_desc){format, wanted.x1, wanted.y1, 1, 1});
}

static int check_index(struct machine *machine, double index, int limit, const char *what)
{
    if (!(index >= 0 && index < limit))
        FAIL(machine, "the %s must be from 0 to %d", what, limit - 1);
    return (int)index;
}

static void set_constant(struct machine *machine, struct shader *shader, const double *values)
{
    int index = check_index(machine, values[0], shader ? PROGRAM_MAX_LOCALS : PROGRAM_MAX_ENV, "index");
    float *vector = (shader ? shader->locals : machine->script->shared_constants)[index];
    for (int c = 0; c < 4; c++)
        vector[c] = (float)values[c + 1];
}

static void set_uniform(struct machine *machine, const struct statement *statement, const double *values)
{
    const struct glsl_uniform *uniform = statement->uniform;
    if (!uniform)
        return;
    bool *is_set = &statement->shader->is_set[uniform - statement->shader->glsl->uniforms];
    if (statement->is_default && *is_set)
        return;
    *is_set = !statement->is_default;
    if (*is_set && uniform->shape.base == GLSL_SAMPLER)
        check_index(machine, values[1], PROGRAM_MAX_TEXTURES, "texture unit");
    /* The compiler drops an array's last elements if the shader does not read them. */
    int count = uniform->count * uniform->shape.columns,
        index =
            check_index(machine, values[0], uniform->is_array ? 4 * PROGRAM_MAX_PARAMETERS : count, "index");
    if (index < count)
        shader_set_uniform(statement->shader, uniform, index, values + 1);
}

static struct unit find_unit(const struct machine *machine, const struct shader *shader, unsigned sampler)
{
    if (sampler == SPLIT_KILLED_UNIT)
        return (struct unit){machine->destination, PIPE_FILTER_NEAREST, PIPE_WRAP_EDGE};
    int unit = shader_find_unit(shader, sampler);
    return unit >= 0 ? machine->units[unit]
                     : (struct unit){
                           {&machine->script->surfaces[-1 - unit], NULL}, PIPE_FILTER_LINEAR, PIPE_WRAP_EDGE};
}

static bool holds_floats(struct image_name name)
{
    return (name.texture && name.texture->table) ||
           (name.surface && name.surface->image && pipe_format_is_float(name.surface->image->desc.format));
}

static const struct split_program *find_form(struct machine *machine, struct shader *shader)
{
    uint32_t untapped = 0;
    FOR_EACH_BIT (sampler, shader->program->textures | 1U << SPLIT_KILLED_UNIT)
        untapped |= (uint32_t)holds_floats(find_unit(machine, shader, sampler).source) << sampler;
    struct text_error error;
    const struct split_program *form = shader_find_form(shader, untapped, &error);
    if (!form)
        FAIL(machine, "%s", error.message);
    return form;
}

static void apply(struct machine *machine, struct shader *shader)
{
    struct recording *recording = machine->recording;
    struct surface *surface = machine->destination.surface;
    count(machine, &machine->passes, SCRIPT_MAX_PASSES, "passes");
    if (surface && !surface->image)
        return;
    const struct split_program *form = find_form(machine, shader);
    const struct split *split = surface ? &form->with_alpha : &form->without_alpha;
    FOR_EACH_BIT (sampler, split->alpha_units)
        if (is_back_buffer(find_unit(machine, shader, sampler).source) &&
            recording->state.back_buffer->desc.format != PIPE_FORMAT_RGBX8)
            require_memory(machine, recording_own_back_buffer(recording));

    float(*constants)[4] =
        arena_allocate(&recording->arena, shader->program->constant_count * sizeof *constants);
    require_memory(machine, constants);
    shader_gather_constants(shader, machine->script->shared_constants, constants);
    struct pipe_filter_step step = {.program = form,
                                    .constants = (const float(*)[4])constants,
                                    .temporary = !surface,
                                    .from_bottom = shader->glsl};
    bool reads_itself = false;
    FOR_EACH_BIT (sampler, split->units) {
        struct unit unit = find_unit(machine, shader, sampler);
        step.sources[sampler] =
            (struct pipe_filter_source){find_image(machine, unit.source) ?: recording->blank, unit.filter,
                                        unit.wrap, unit.source.texture ? unit.source.texture->table : NULL};
        reads_itself |= surface && unit.source.surface == surface;
    }
    if (reads_itself) {
        struct pipe_image *read = surface->image;
        surface->image = surface->spare ?: create_surface_image(machine, read->desc);
        surface->spare = read;
    }
    step.destination = surface ? surface->image : recording_next_version(recording);
    require_memory(machine, step.destination && recording_add_filter(recording, &step, shader));
}

/* Shrinks the back buffer to one pixel. The first step samples it at 128 by 128 places. */
static void load_average(struct machine *machine, const struct statement *statement)
{
    static const double sides[AVERAGE_STEPS] = {32, 4, 1};
    struct unit first_unit = machine->units[0];
    struct image_name destination = machine->destination, source = {0};
    for (int step = 0; step < AVERAGE_STEPS; step++) {
        machine->units[0] = (struct unit){source, PIPE_FILTER_LINEAR, PIPE_WRAP_EDGE};
        source.surface = statement->image.surface - (AVERAGE_STEPS - 1) + step;
        machine->destination = source;
        allocate(machine, source.surface, (double[]){sides[step], sides[step]}, PIPE_FORMAT_RGBA8);
        set_constant(machine, statement->shader, (double[]){0, 1 / sides[step], 1 / sides[step], 0, 0});
        apply(machine, statement->shader);
    }
    machine->destination = destination;
    machine->units[0] = first_unit;
    machine->units[statement->unit].source = source;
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
    case STATEMENT_ALLOCATE: allocate(machine, statement->image.surface, values, statement->mode); break;
    case STATEMENT_FREE: surface_release(statement->image.surface); break;
    case STATEMENT_SOURCE: unit->source = statement->image; break;
    case STATEMENT_FILTER: unit->filter = statement->mode; break;
    case STATEMENT_WRAP: unit->wrap = statement->mode; break;
    case STATEMENT_DESTINATION: machine->destination = statement->image; break;
    case STATEMENT_CONSTANT: set_constant(machine, statement->shader, values); break;
    case STATEMENT_UNIFORM: set_uniform(machine, statement, values); break;
    case STATEMENT_APPLY:
        run_statements(machine, statement->body);
        apply(machine, statement->shader);
        break;
    case STATEMENT_AVERAGE: load_average(machine, statement); break;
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
            machine->surface_texels += count_words(&surface->image->desc) * (surface->spare ? 2 : 1);
    }
    built_ins[BUILT_IN_WIDTH] = size->width;
    built_ins[BUILT_IN_HEIGHT] = size->height;
    built_ins[BUILT_IN_DELTA] = built_ins[BUILT_IN_FRAME] > 0 ? time.elapsed - built_ins[BUILT_IN_TIME] : 0;
    built_ins[BUILT_IN_TIME] = time.elapsed;
    built_ins[BUILT_IN_HOUR] = floor(time.of_day / 3600);
    built_ins[BUILT_IN_MINUTE] = fmod(floor(time.of_day / 60), 60);
    built_ins[BUILT_IN_SECOND] = fmod(time.of_day, 60);
    for (int i = 0; i < script->summary.shader_count; i++)
        shader_reset(script->shaders[i], script->shared_constants);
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
